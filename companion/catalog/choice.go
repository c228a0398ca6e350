package catalog

import (
	"context"
	"errors"
	"fmt"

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
		if c.Workspaces == nil {
			c.Workspaces = map[string]string{}
		}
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
		if err = store.DeleteRecord(ctx, s.view, choiceKind, session, 0); errors.Is(err, memory.ErrNotFound) {
			err = nil
		}
	default:
		err = s.putSessionChoice(ctx, session, id)
	}
	return wrap("choose for session", err)
}

func (s *Shelf) putSessionChoice(ctx context.Context, session, id string) (err error) {
	record := memory.Record{Kind: choiceKind, Key: session, Data: []byte(id)}
	for range maxTries {
		if record.Version, err = s.catalog.store.RecordVersion(ctx, s.view, choiceKind, session); err == nil {
			_, err = s.catalog.store.PutRecord(ctx, s.view, record)
		}
		if !errors.Is(err, memory.ErrStale) {
			break
		}
	}
	return err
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
	record, err := s.catalog.store.Record(ctx, s.view, choiceKind, session)
	if errors.Is(err, memory.ErrNotFound) {
		return "", nil
	}
	return string(record.Data), err
}

func (s *Shelf) dropSessionChoices(ctx context.Context, id string) error {
	for record, err := range s.catalog.store.Records(ctx, s.view, memory.RecordQuery{Kind: choiceKind}) {
		if err == nil && string(record.Data) == id {
			err = s.catalog.store.DeleteRecord(ctx, s.view, choiceKind, record.Key, record.Version)
		}
		if err != nil && !errors.Is(err, memory.ErrStale) && !errors.Is(err, memory.ErrNotFound) {
			return err
		}
	}
	return nil
}
