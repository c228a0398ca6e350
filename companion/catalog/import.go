package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/persona"
)

// Outcome says what an import did.
type Outcome string

// The outcomes of an import.
const (
	Added     Outcome = "added"
	Replaced  Outcome = "replaced"  // Undo brings the earlier version back
	Unchanged Outcome = "unchanged" // the same was there already
	Kept      Outcome = "kept"      // the same file was imported before, and the edits since then stay
)

// Import adds a card from a file, or updates the persona of the same name. Without
// overwrite, it replaces only an unedited import from the same creator; any other
// persona of that name gives [ErrExists].
func (s *Shelf) Import(ctx context.Context, card *persona.Card, overwrite bool) (p *Persona, outcome Outcome, err error) {
	p, err = s.writePersona(ctx, "import persona", func(c *change) (string, error) {
		next, err := c.cardState(card)
		if err != nil {
			return "", err
		}
		e, err := s.importTarget(c, card)
		switch outcome = Replaced; {
		case err != nil:
			return "", err
		case e.Hash == "":
			outcome = Added
		case e.Hash == next.Hash:
			outcome = Unchanged
			return e.ID, errNoChange
		case overwrite:
		case e.Original != nil && e.Original.Hash == next.Hash:
			outcome = Kept
			return e.ID, errNoChange
		case e.edited():
			return "", fmt.Errorf("%w: %.80q has edits that the import would replace", ErrExists, e.Name)
		case e.Original == nil || e.Creator != next.Creator:
			return "", fmt.Errorf("%w: there is another persona called %.80q", ErrExists, e.Name)
		}
		if !isBuiltin(e.ID) && card.ID != e.ID { // a file with the persona's own ID is an edit of it
			e.Original = &next
		}
		return e.ID, c.setPersona(e, next)
	})
	if err != nil {
		return nil, "", err
	}
	return p, outcome, nil
}

// importTarget returns the entry that card would replace, or a new one, which has no hash.
func (s *Shelf) importTarget(c *change, card *persona.Card) (entry, error) {
	// A persona that was renamed here is still the one that the file made.
	importedAs := func(e entry) bool { return e.Original != nil && fold(e.Original.Name) == fold(card.Name) }
	alike := func(e entry) bool { return byName(card.Name)(e) && isBuiltin(e.ID) == isBuiltin(card.ID) }
	for _, match := range []func(entry) bool{alike, byName(card.Name), importedAs} {
		if i := slices.IndexFunc(c.Personas, match); i >= 0 {
			return c.Personas[i], nil
		}
	}
	if isBuiltin(card.ID) {
		if e := s.entry(c.index, card.ID); e.Body == "" && byName(card.Name)(e) {
			builtin, err := c.cardState(s.builtin(e.ID))
			e.Hash = builtin.Hash
			return e, err
		}
	}
	return entry{ID: newID()}, nil
}

// Attach adds a world book to the persona ref, or to all personas if ref is empty.
// Another book of the same name gives [ErrExists], unless overwrite is set.
func (s *Shelf) Attach(ctx context.Context, ref string, book *persona.Book, overwrite bool) (outcome Outcome, err error) {
	if err := book.Validate(); err != nil {
		return "", wrap("attach book", err)
	}
	name := strings.TrimSpace(book.Name)
	if name == "" {
		return "", fmt.Errorf("attach book: %w: the book has no name", persona.ErrInvalid)
	}
	decide := func(old, next state) error {
		switch outcome = Replaced; {
		case old.Hash == "":
			outcome = Added
		case old.Hash == next.Hash:
			outcome = Unchanged
			return errNoChange
		case !overwrite:
			return fmt.Errorf("%w: there is another book called %.80q", ErrExists, name)
		}
		return nil
	}
	if ref != "" {
		err = s.editBooks(ctx, "attach book", ref, name, func(c *change, books []persona.Book, i int) ([]persona.Book, error) {
			var old state
			next, _ := c.body(state{}, book) // a valid book encodes
			if i < 0 {
				return append(books, *book), decide(old, next)
			}
			old, _ = c.body(state{}, &books[i])
			books[i] = *book
			return books, decide(old, next)
		})
		return outcome, err
	}
	err = s.write(ctx, func(c *change) error {
		e := entry{ID: newID()}
		if i := slices.IndexFunc(c.Books, byName(name)); i >= 0 {
			e = c.Books[i]
		}
		next, _ := c.body(state{Name: name}, book)
		if err := decide(e.state, next); err != nil {
			return err
		}
		return c.advance(&c.Books, e, next)
	})
	return outcome, wrap("attach book", err)
}

// editBooks changes a persona's own books. Fn gets the place of the named one, or -1.
func (s *Shelf) editBooks(ctx context.Context, operation, ref, name string, fn func(*change, []persona.Book, int) ([]persona.Book, error)) error {
	_, err := s.edit(ctx, operation, ref, func(c *change, e entry) (state, error) {
		card, _, err := s.card(ctx, e)
		if err != nil {
			return state{}, err
		}
		i := slices.IndexFunc(card.Books, func(b persona.Book) bool { return fold(b.Name) == fold(name) })
		if card.Books, err = fn(c, slices.Clone(card.Books), i); err != nil {
			return state{}, err
		}
		return c.cardState(card)
	})
	return err
}

// Detach removes the named book from the persona ref, or from those shared by all if ref is empty.
func (s *Shelf) Detach(ctx context.Context, ref, name string) error {
	if ref == "" {
		return s.editShared(ctx, "detach book", name, func(c *change, i int) error {
			c.Books = slices.Delete(c.Books, i, i+1)
			return nil
		})
	}
	return s.editBooks(ctx, "detach book", ref, name, func(_ *change, books []persona.Book, i int) ([]persona.Book, error) {
		if i < 0 {
			return nil, fmt.Errorf("%w: %.80q", ErrNotFound, name)
		}
		return slices.Delete(books, i, i+1), nil
	})
}

// UndoBook takes back the last overwrite of a shared book.
func (s *Shelf) UndoBook(ctx context.Context, name string) error {
	return s.editShared(ctx, "undo", name, func(c *change, i int) error {
		previous, err := c.Books[i].previous()
		if err != nil {
			return err
		}
		return c.advance(&c.Books, c.Books[i], previous)
	})
}

func (s *Shelf) editShared(ctx context.Context, operation, name string, fn func(*change, int) error) error {
	return wrap(operation, s.write(ctx, func(c *change) error {
		i := slices.IndexFunc(c.Books, byName(name))
		if i < 0 {
			return fmt.Errorf("%w: %.80q", ErrNotFound, name)
		}
		return fn(c, i)
	}))
}

// Books returns the world books that all of the owner's personas share.
func (s *Shelf) Books(ctx context.Context) (books []persona.Book, err error) {
	err = s.read(ctx, func(ix *index) error {
		books = make([]persona.Book, len(ix.Books))
		for i, e := range ix.Books {
			if _, err := s.load(ctx, e.Body, &books[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, wrap("list books", err)
	}
	return books, nil
}

// Book returns the named book of the persona ref, or a shared one if ref is empty. Its entries must not be changed.
func (s *Shelf) Book(ctx context.Context, ref, name string) (*persona.Book, error) {
	var books []persona.Book
	var p *Persona
	var err error
	if ref == "" {
		books, err = s.Books(ctx)
	} else if p, err = s.Get(ctx, ref); err == nil {
		books = p.Card.Books
	}
	if err != nil {
		return nil, err
	}
	for _, book := range books {
		if fold(book.Name) == fold(name) {
			return &book, nil
		}
	}
	return nil, fmt.Errorf("read book: %w: %.80q", ErrNotFound, name)
}
