package memory

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"

	"github.com/companion-go/companion/internal/backend/sqlite"
)

// copyName matches the files that [sqlite.NewFile] makes. Nothing else in the folder is touched.
var copyName = regexp.MustCompile(`^(\d{8}-\d{6}-([a-z0-9-]+)-\d+\.db)(?:-journal|-wal|-shm)?$`)

// staging is the reason in the name of a backup that is being restored.
const staging = "scratch"

// keepCopy puts a copy of the store among the copies and returns its path, or "" if the store is empty.
func (s *Store) keepCopy(ctx context.Context, reason string) (string, error) {
	if owners, err := s.strings(ctx, `SELECT owner FROM owners LIMIT 1`); len(owners) == 0 {
		return "", err
	}
	path, err := sqlite.NewFile(s.copies, s.now(), reason)
	if err != nil {
		return "", wrap("keep a copy", err)
	}
	if err := s.snapshot(ctx, path); err != nil {
		return "", wrap("keep a copy", errors.Join(err, sqlite.Remove(path)))
	}
	return path, nil
}

// eachCopy lets erase work on every copy that has been kept, and then scrubs it. Outdated search indexes are deleted.
// A copy that this version cannot change, being damaged or in a newer format, is deleted.
func (s *Store) eachCopy(ctx context.Context, erase func(kept *Store) error) error {
	if s.copies == "" {
		return nil
	}
	entries, err := os.ReadDir(s.copies)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	err = errors.Join(err, s.dropStaleIndexes(ctx))
	for _, entry := range entries {
		name := copyName.FindStringSubmatch(entry.Name())
		if name == nil {
			continue
		}
		// A restore has the store to itself, so what it staged is left from a crash, as is a log without its file.
		path := filepath.Join(s.copies, name[1])
		if _, missing := os.Stat(path); name[2] == staging || errors.Is(missing, os.ErrNotExist) {
			err = errors.Join(err, sqlite.Remove(path))
		} else if name[0] == name[1] {
			err = errors.Join(err, wrap("copy "+path, s.eraseIn(ctx, path, erase)))
		}
	}
	return err
}

func (s *Store) eraseIn(ctx context.Context, path string, erase func(*Store) error) error {
	db, err := sqlite.Open(ctx, path, sqlite.Options{Frozen: true})
	if err == nil {
		// Damage can hide rows from a query, so only a sound copy can be trusted to lose them.
		if err = db.Check(ctx); err == nil {
			err = erase(newStore(db, &Options{Now: s.now}))
		}
		if err == nil {
			err = db.Scrub(ctx)
		}
		err = errors.Join(err, db.Close())
	}
	if errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer) || errors.Is(err, sqlite.ErrEmpty) {
		return sqlite.Remove(path)
	}
	return err
}

// forgetInCopies makes a forget that the store has committed hold for the copies.
func (s *Store) forgetInCopies(ctx context.Context, done *erasure) error {
	return s.eachCopy(ctx, func(kept *Store) error {
		if err := kept.forgetLike(ctx, s, done.View.Scope.Owner); err != nil {
			return err
		}
		// A copy can also hold the words in messages that the store does not have.
		e := &erasure{View: done.View, Words: done.Words, Cuts: map[int64]*cut{},
			Target: Target{Session: done.Target.Session, Pool: done.Target.Pool, Owner: done.Target.Owner}}
		if err := kept.search(ctx, e); err != nil {
			return err
		}
		// Nothing waits for a copy, so one transaction may do it all.
		return kept.write(ctx, e.View, func(t *tx) error {
			e.commit(t, e.sweep(t, e.nums(), true), true)
			return nil
		})
	})
}
