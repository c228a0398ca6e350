package catalog

import (
	"context"
	"fmt"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

// None is the ref that chooses no persona for a session or a workspace, so that its requests are left untouched.
const None = "none"

// choose returns the ID to store for ref, which may be empty or [None].
func (s *Shelf) choose(ix *index, ref string) (string, error) {
	if name := fold(ref); name == "" || name == None {
		return name, nil
	}
	e, err := s.find(ix, ref)
	return e.ID, err
}

// Use makes ref the persona that speaks where no other was chosen.
func (s *Shelf) Use(ctx context.Context, ref string) error {
	return wrap("use persona", s.write(ctx, func(c *change) error {
		if fold(ref) == None {
			return fmt.Errorf(`%w: only a session or a workspace can have none; "memory" adds no character`, ErrRefused)
		}
		e, err := s.find(c.index, ref)
		c.Default = e.ID
		return err
	}))
}

// SetWorkspace makes ref, or [None], the default of a workspace. An empty ref removes the choice.
func (s *Shelf) SetWorkspace(ctx context.Context, workspace, ref string) error {
	return wrap("choose for workspace", s.write(ctx, func(c *change) error {
		if workspace == "" || len(workspace) > 8*memory.MaxName {
			return fmt.Errorf("%w: the workspace must have 1 to %d bytes", memory.ErrInvalid, 8*memory.MaxName)
		}
		id, err := s.choose(c.index, ref)
		if c.Workspaces[workspace] = id; id == "" {
			delete(c.Workspaces, workspace)
		}
		return err
	}))
}

// Select makes ref, or [None], the persona of one session. An empty ref removes the choice.
func (s *Shelf) Select(ctx context.Context, session, ref string) error {
	store, id := s.catalog.store, ""
	err := s.read(ctx, func(ix *index) (err error) {
		id, err = s.choose(ix, ref)
		return err
	})
	switch {
	case err != nil:
	case store == nil:
		err = ErrNoStore
	case session == "":
		err = fmt.Errorf("%w: the session is missing", memory.ErrInvalid)
	case id == "":
		err = choiceRecords.Delete(ctx, store, s.view.Scope, session)
	default:
		_, err = choiceRecords.Update(ctx, store, s.view, session, func(choice *record.Item[[]byte]) error {
			choice.Value = []byte(id)
			return nil
		})
	}
	return wrap("choose for session", err)
}

// Selection returns the ID of the persona that was chosen for a session, [None], or "" if there is no choice.
func (s *Shelf) Selection(ctx context.Context, session string) (id string, err error) {
	err = s.read(ctx, func(ix *index) (err error) {
		if id, err = s.sessionChoice(ctx, session); !ix.offers(id) {
			id = ""
		}
		return err
	})
	return id, wrap("read choice", err)
}

func (s *Shelf) sessionChoice(ctx context.Context, session string) (string, error) {
	if session == "" || s.catalog.store == nil {
		return "", nil
	}
	choice, err := choiceRecords.Find(ctx, s.catalog.store, s.view, session)
	return string(choice.Value), err
}

func (s *Shelf) dropSessionChoices(ctx context.Context, id string) error {
	for choice, err := range choiceRecords.List(ctx, s.catalog.store, s.view, memory.RecordQuery{}) {
		if err == nil && string(choice.Value) == id {
			err = record.Discard(ctx, s.catalog.store, choice.Record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
