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

// Binding returns the boundaries that hold in what is said to one speaker: the owner's, and the speaker's own.
// They may be hidden from v and still decide, so they must not be shown.
func Binding(ctx context.Context, store *memory.Store, v memory.View, speakerID string) (Boundaries, error) {
	all, err := BoundariesIn(ctx, store, v.Scope.Everything())
	return all.For(speakerID), err
}

// For returns the owner's boundaries and those of one member of a group.
func (bs Boundaries) For(speakerID string) Boundaries {
	return slices.DeleteFunc(slices.Clone(bs), func(b memory.Memory) bool {
		return b.SpeakerID != "" && b.SpeakerID != speakerID
	})
}

// Cover reports whether m is under one of the boundaries, and so must not be raised unprompted: it is linked
// to one, replaces or sums up a memory that is, was replaced by such a memory, or names what one is about.
func (bs Boundaries) Cover(m memory.Memory) bool {
	if len(bs) == 0 || m.Kind == memory.Boundary {
		return false
	}
	texts := []string{m.Summary, m.Detail, m.Subject}
	for _, e := range m.Entities {
		texts = append(append(texts, e.Name), e.Aliases...)
	}
	if m.Edge != nil {
		texts = append(texts, m.Edge.From, m.Edge.To)
	}
	ids := slices.Concat([]string{m.ID, m.SupersededBy}, m.Supersedes, m.DerivedFrom)
	return bs.Named(strings.Join(texts, "\n")) || slices.ContainsFunc(bs, func(b memory.Memory) bool {
		return slices.ContainsFunc(b.Links, func(id string) bool { return slices.Contains(ids, id) })
	})
}

// Free reports whether a message may be shown unasked and with no warning: it is [Plain], names nothing that
// a boundary is about, and is quoted neither by a boundary nor by a memory under one.
func (bs Boundaries) Free(ctx context.Context, store *memory.Store, v memory.View, m memory.Message) (bool, error) {
	if bs.Named(m.Text) {
		return false, nil
	}
	// Those memories may be hidden from v, and still decide.
	for rests, err := range store.Memories(ctx, v.Scope.Everything(), memory.MemoryQuery{Quoting: m.Num}) {
		if err != nil || Of(rests) != Current || bs.Has(rests.ID) || bs.Cover(rests) {
			return false, err
		}
	}
	return true, nil
}

// Has reports whether the memory with this id is one of the boundaries.
func (bs Boundaries) Has(id string) bool {
	return slices.ContainsFunc(bs, func(b memory.Memory) bool { return b.ID == id })
}

// Named reports whether text names someone or something that a boundary is about.
func (bs Boundaries) Named(text string) bool {
	if len(bs) == 0 {
		return false
	}
	text = terms.Fold(text)
	named := func(name string) bool { return holds(text, terms.Fold(name)) }
	for _, b := range bs {
		for _, e := range b.Entities {
			// No boundary is about all that concerns the two who talk.
			if e.Name != memory.AboutUser && e.Name != memory.AboutCompanion && (named(e.Name) || slices.ContainsFunc(e.Aliases, named)) {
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
