package sight

import (
	"slices"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

// Loss returns a death or an ended relation in the shape of a boundary, which covers what is about the one who is gone.
func Loss(m memory.Memory) memory.Memory {
	m.Entities, m.Links = whoIsGone(m), m.Supersedes
	return m
}

// whoIsGone returns the one who has died, or with whom the user's relation has ended.
func whoIsGone(m memory.Memory) []memory.Entity {
	isUser := func(e memory.Entity) bool { return e.Name == memory.AboutUser }
	named := slices.DeleteFunc(slices.Clone(m.Entities), isUser)
	if e := m.Edge; e != nil && (!m.Died || len(named) == 0) {
		if e.From != memory.AboutUser && e.To != memory.AboutUser && !m.Died {
			return nil // two others have parted, and both are still in the user's life
		}
		named = slices.DeleteFunc(named, func(n memory.Entity) bool { return n.Name != e.From && n.Name != e.To })
		named = slices.DeleteFunc(append(named, memory.Entity{Name: e.To}, memory.Entity{Name: e.From}), isUser)
	}
	return lists.First(append(named, memory.Entity{Name: m.Subject}), 1)
}
