package sight

import (
	"context"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// Boundaries are what a user has asked not to be brought up.
type Boundaries []memory.Memory

// BoundariesIn returns the boundaries in force that v may see.
func BoundariesIn(ctx context.Context, store *memory.Store, v memory.View) (found Boundaries, err error) {
	for m, err := range store.Memories(ctx, v, memory.MemoryQuery{Kinds: []memory.Kind{memory.Boundary}}) {
		if err != nil {
			return nil, err
		}
		if Of(m) == Current {
			found = append(found, m)
		}
	}
	return found, nil
}

// Cover reports whether m is under one of the boundaries, and so must not be raised unprompted.
func (bs Boundaries) Cover(m memory.Memory) bool {
	if len(bs) == 0 || m.Kind == memory.Boundary {
		return false
	}
	text := m.Summary + "\n" + m.Subject
	for _, e := range m.Entities {
		text += "\n" + e.Name
	}
	return bs.Named(text) || slices.ContainsFunc(bs, func(b memory.Memory) bool {
		return slices.Contains(b.Links, m.ID) || slices.Contains(b.Links, m.SupersededBy) ||
			slices.ContainsFunc(m.Supersedes, func(id string) bool { return slices.Contains(b.Links, id) })
	})
}

// Named reports whether text names someone or something that a boundary is about.
func (bs Boundaries) Named(text string) bool {
	if len(bs) == 0 {
		return false
	}
	text = terms.Fold(text)
	for _, b := range bs {
		for _, e := range b.Entities {
			if slices.ContainsFunc(append([]string{e.Name}, e.Aliases...), func(name string) bool { return holds(text, terms.Fold(name)) }) {
				return true
			}
		}
	}
	return false
}

// holds reports whether name is in text, and not as a part of a longer Latin word.
func holds(text, name string) bool {
	latin := func(s string, i int) bool { return i >= 0 && i < len(s) && s[i] >= 'a' && s[i] <= 'z' }
	for from := 0; name != ""; {
		i := strings.Index(text[from:], name)
		if i < 0 {
			break
		}
		i += from
		if (!latin(name, 0) || !latin(text, i-1)) && (!latin(name, len(name)-1) || !latin(text, i+len(name))) {
			return true
		}
		from = i + 1
	}
	return false
}
