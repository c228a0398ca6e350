package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// A Shelf is one owner's part of a [Catalog]. Where a method takes a ref, that
// is a persona's ID, name or alias, in any letter case.
type Shelf struct {
	catalog  *Catalog
	view     memory.View
	language string
}

// For returns an owner's shelf. Language is that of the built-in persona, such as "zh".
func (c *Catalog) For(owner, language string) *Shelf {
	return &Shelf{c, memory.Scope{Owner: owner}.View(), language}
}

func (s *Shelf) owner() string { return s.view.Scope.Owner }

func (s *Shelf) builtin(id string) *persona.Card {
	switch {
	case id == persona.MemoryID:
		return persona.Memory()
	case s.catalog.own != nil:
		return new(*s.catalog.own)
	}
	return persona.Default(s.language)
}

// entry returns the entry of a persona that the index offers, with the names of a built-in one filled in.
func (s *Shelf) entry(ix *index, id string) entry {
	e, _ := ix.stored(id)
	if e.Body == "" {
		e.state = stateOf(s.builtin(id))
	}
	return e
}

// entries returns the built-in personas, then the house's, then the owner's from the oldest.
func (s *Shelf) entries(ix *index) []entry {
	entries := []entry{s.entry(ix, persona.DefaultID), s.entry(ix, persona.MemoryID)}
	for _, e := range slices.Concat(ix.borrowed(), ix.Personas) {
		if !isBuiltin(e.ID) {
			entries = append(entries, e)
		}
	}
	return entries
}

// find tries IDs, then names, then aliases. An owner's persona wins over a built-in one.
func (s *Shelf) find(ix *index, ref string) (entry, error) {
	name := fold(ref)
	if name == defaultAlias {
		name = persona.DefaultID
	}
	if name != None && ix.offers(name) {
		return s.entry(ix, name), nil
	}
	entries := s.entries(ix)
	slices.Reverse(entries)
	if i := slices.IndexFunc(entries, byName(name)); i >= 0 {
		return entries[i], nil
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		return !slices.ContainsFunc(e.Aliases, func(alias string) bool { return fold(alias) == name })
	})
	switch {
	case len(entries) == 0:
		return entry{}, fmt.Errorf("%w: %.80q", ErrNotFound, ref)
	case len(entries) > 1 && !isBuiltin(entries[1].ID):
		return entry{}, fmt.Errorf("%w: %.80q is an alias of both %s and %s; use a name", ErrNotFound, ref, entries[1].Name, entries[0].Name)
	}
	return entries[0], nil
}

func (e entry) edited() bool {
	if e.Original != nil {
		return e.Hash != e.Original.Hash
	}
	return isBuiltin(e.ID) && e.Body != ""
}

func info(ix *index, e entry) Info {
	return Info{
		ID: e.ID, Name: e.Name, Aliases: slices.Clone(e.Aliases), Tags: slices.Clone(e.Tags), Version: e.Version,
		Builtin: isBuiltin(e.ID), Edited: e.edited(), Default: e.ID == ix.defaultID(), House: e.lent,
	}
}

// List returns the built-in personas, then the house's and the owner's, from the oldest. If the
// store cannot be read, it returns the built-in ones together with the error.
func (s *Shelf) List(ctx context.Context) ([]Info, error) {
	ix := &index{}
	err := s.read(ctx, func(current *index) error {
		ix = current
		return nil
	})
	return lists.Map(s.entries(ix), func(e entry) Info { return info(ix, e) }), wrap("list personas", err)
}

// Get returns a persona. Here "companion" and "xi" are the built-in character, whichever persona is the default.
func (s *Shelf) Get(ctx context.Context, ref string) (p *Persona, err error) {
	err = s.read(ctx, func(ix *index) error {
		e, err := s.find(ix, ref)
		if err == nil {
			p, err = s.persona(ctx, ix, e)
		}
		return err
	})
	return p, wrap("read persona", err)
}

func wrap(operation string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", operation, err)
}
