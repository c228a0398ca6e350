package catalog

import (
	"context"
	"slices"
)

// house returns the shelf that s borrows from, or nil.
func (s *Shelf) house() *Shelf {
	if name := s.catalog.house; name != "" && name != s.owner() {
		return s.catalog.For(name, s.language)
	}
	return nil
}

// houseIndex returns the current index of the shelf that s borrows from, or nil.
func (s *Shelf) houseIndex(ctx context.Context) (ix *index, err error) {
	if house := s.house(); house != nil {
		ix, err = house.current(ctx)
	}
	return ix, err
}

// keeper returns the shelf that stores e's body.
func (s *Shelf) keeper(e entry) *Shelf {
	if e.lent {
		return s.house()
	}
	return s
}

// within returns a copy of ix that borrows from house.
func (ix *index) within(house *index) *index {
	joined := *ix
	joined.house = house
	return &joined
}

// stored returns the owner's entry for id, or else the house's, or else a blank one.
func (ix *index) stored(id string) (e entry, ok bool) {
	if i := slices.IndexFunc(ix.Personas, byID(id)); i >= 0 {
		return ix.Personas[i], true
	}
	if ix.house != nil {
		if e, _ = ix.house.stored(id); e.Body != "" {
			e.lent = true
			return e, true
		}
	}
	return entry{ID: id}, false
}

// borrowed returns the house's personas, but for those whose ID or name one of the owner's has.
func (ix *index) borrowed() []entry {
	if ix.house == nil {
		return nil
	}
	return slices.DeleteFunc(lent(ix.house.Personas), func(e entry) bool {
		return slices.ContainsFunc(ix.Personas, byID(e.ID)) || slices.ContainsFunc(ix.Personas, byName(e.Name))
	})
}

// booksFor returns the shared books of a persona. The house's go with all but the owner's own personas.
func (ix *index) booksFor(e entry) []entry {
	if ix.house == nil || e.Body != "" && !e.lent {
		return ix.Books
	}
	return append(lent(ix.house.Books), ix.Books...)
}

func lent(entries []entry) []entry {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].lent = true
	}
	return entries
}
