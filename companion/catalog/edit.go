package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// cardState checks a card and gives it a body. The ID is no part of that, so that equal cards have equal hashes.
func (c *change) cardState(card *persona.Card) (state, error) {
	if card == nil {
		card = new(persona.Card)
	}
	if err := card.Validate(); err != nil {
		return state{}, err
	}
	stored := *card
	stored.ID = ""
	return c.body(stateOf(card), &stored)
}

// checkName refuses a name that would not lead to the persona with this ID.
func (ix *index) checkName(id, name string) error {
	folded := fold(name)
	if folded == defaultAlias {
		folded = persona.DefaultID
	}
	if folded != id && ix.offers(folded) {
		return fmt.Errorf("%w: %.80q is reserved", ErrExists, name)
	}
	// One of the owner's may share its name with a built-in one, which is still found by its ID.
	rival := func(e entry) bool { return byName(name)(e) && e.ID != id && isBuiltin(e.ID) == isBuiltin(id) }
	if name != "" && slices.ContainsFunc(ix.Personas, rival) {
		return fmt.Errorf("%w: there is a persona called %.80q", ErrExists, name)
	}
	return nil
}

func (c *change) setPersona(e entry, next state) error {
	if err := c.checkName(e.ID, next.Name); err != nil {
		return err
	}
	return c.advance(&c.Personas, e, next)
}

// writePersona is write for a change to one persona, whose ID fn returns. It returns that persona as it then is.
func (s *Shelf) writePersona(ctx context.Context, operation string, fn func(*change) (string, error)) (*Persona, error) {
	id := ""
	if err := s.write(ctx, func(c *change) (err error) { id, err = fn(c); return err }); err != nil {
		return nil, wrap(operation, err)
	}
	return s.Get(ctx, id)
}

// findOwn is find for a change: it refuses a persona of the house's.
func (s *Shelf) findOwn(ix *index, ref string) (entry, error) {
	e, err := s.find(ix, ref)
	if e.lent {
		err = fmt.Errorf("%w: %.80q belongs to whoever runs this server; change a copy of it", ErrRefused, e.Name)
	}
	return e, err
}

// edit replaces the state of the persona ref with what fn returns.
func (s *Shelf) edit(ctx context.Context, operation, ref string, fn func(*change, entry) (state, error)) (*Persona, error) {
	return s.writePersona(ctx, operation, func(c *change) (string, error) {
		e, err := s.findOwn(c.index, ref)
		if err != nil {
			return "", err
		}
		next, err := fn(c, e)
		if err != nil || next.Hash == e.Hash {
			return e.ID, cmp.Or(err, errNoChange)
		}
		return e.ID, c.setPersona(e, next)
	})
}

// Create stores card as a new persona with a new ID. A name that is in use gives [ErrExists].
func (s *Shelf) Create(ctx context.Context, card *persona.Card) (*Persona, error) {
	return s.writePersona(ctx, "create persona", func(c *change) (string, error) {
		next, err := c.cardState(card)
		if err != nil {
			return "", err
		}
		e := entry{ID: newID()}
		return e.ID, c.setPersona(e, next)
	})
}

// Copy creates a persona like ref, without its other names, its workspace or its
// private memory. If name is empty, the copy's is the original's with a number.
func (s *Shelf) Copy(ctx context.Context, ref, name string) (*Persona, error) {
	original, err := s.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	card := *original.Card
	card.Name, card.Nickname, card.Aliases, card.Workspace = name, "", nil, ""
	for n := 2; card.Name == ""; n++ {
		numbered := original.Name + " " + strconv.Itoa(n)
		if s.catalog.lastIndex(s.owner()).checkName("", numbered) == nil {
			card.Name = numbered
		}
	}
	return s.Create(ctx, &card)
}

// Update replaces the card of the persona ref, from the next turn on. Version
// must be the one that was read: otherwise the error is [memory.ErrStale].
func (s *Shelf) Update(ctx context.Context, ref string, version int64, card *persona.Card) (*Persona, error) {
	return s.edit(ctx, "edit persona", ref, func(c *change, e entry) (state, error) {
		if e.Version != version {
			return state{}, fmt.Errorf("%w: it has changed since it was read; load it again", memory.ErrStale)
		}
		return c.cardState(card)
	})
}

// Reset returns a persona to the card that was built in or imported. [Shelf.Undo] takes that back.
func (s *Shelf) Reset(ctx context.Context, ref string) (*Persona, error) {
	return s.edit(ctx, "reset persona", ref, func(_ *change, e entry) (state, error) {
		switch {
		case isBuiltin(e.ID):
			return state{}, nil
		case e.Original == nil:
			return state{}, fmt.Errorf("%w: %.80q was neither built in nor imported, so it has no default", ErrRefused, e.Name)
		}
		return *e.Original, nil
	})
}

// Undo takes back the last edit, overwrite or reset of a persona. A second Undo takes back the first.
func (s *Shelf) Undo(ctx context.Context, ref string) (*Persona, error) {
	return s.edit(ctx, "undo", ref, func(_ *change, e entry) (state, error) { return e.previous() })
}

func (e entry) previous() (state, error) {
	if e.Previous == nil {
		return state{}, fmt.Errorf("%w: %.80q has no earlier version", ErrRefused, e.Name)
	}
	return *e.Previous, nil
}

// Delete removes a persona, every choice of it, and its private memory. That is
// final. What it remembered in shared pools stays. A built-in persona gives [ErrRefused].
func (s *Shelf) Delete(ctx context.Context, ref string) error {
	id := ""
	was, _ := s.Get(ctx, ref) // one that cannot be read can still be deleted
	err := s.write(ctx, func(c *change) error {
		e, err := s.findOwn(c.index, ref)
		if err != nil {
			return err
		}
		if id = e.ID; isBuiltin(id) {
			return fmt.Errorf("%w: %.80q is built in; reset it instead", ErrRefused, e.Name)
		}
		// The memory goes first: after a failure, the persona is still there to be deleted again.
		if _, err := s.forgetPools(ctx, id, false); err != nil {
			return err
		}
		if was != nil && !was.Card.OwnsMemory() {
			c.noteDeleted(id, e.Name)
		}
		c.Personas = slices.DeleteFunc(c.Personas, byID(id))
		maps.DeleteFunc(c.Workspaces, func(_, chosen string) bool { return chosen == id })
		if c.Default == id {
			c.Default = ""
		}
		return nil
	})
	if err == nil {
		err = s.dropSessionChoices(ctx, id)
	}
	return wrap("delete persona", err)
}

// Private counts what [Shelf.Delete] would erase with the persona ref.
func (s *Shelf) Private(ctx context.Context, ref string) (n memory.Forgotten, err error) {
	p, err := s.Get(ctx, ref)
	if err != nil || s.catalog.store == nil {
		return n, err
	}
	n, err = s.forgetPools(ctx, p.ID, true)
	return n, wrap("count private memory", err)
}

// forgetPools erases a persona's own pool, and those that it has inside other pools, such as a workspace's.
func (s *Shelf) forgetPools(ctx context.Context, id string, dryRun bool) (total memory.Forgotten, err error) {
	store, own := s.catalog.store, memory.PersonaPool(id)
	scopes, err := store.Admin().Pools(ctx, s.owner())
	if err != nil {
		return total, err
	}
	pools := []string{own}
	for _, scope := range scopes {
		if strings.HasSuffix(scope.Pool, "/"+own) {
			pools = append(pools, scope.Pool)
		}
	}
	for _, pool := range pools {
		view := memory.Scope{Owner: s.owner(), Pool: pool}.View()
		n, err := store.Forget(ctx, view, memory.Target{Pool: true, DryRun: dryRun})
		if err != nil && !errors.Is(err, memory.ErrNotFound) {
			return total, err
		}
		total.Messages, total.Memories = total.Messages+n.Messages, total.Memories+n.Memories
	}
	return total, nil
}
