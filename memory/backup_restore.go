package memory

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/backend/sqlite"
	"github.com/companion-go/companion/internal/files"
)

// Restored says what a restore did.
type Restored struct {
	Messages int    `json:"messages"`
	Memories int    `json:"memories"`
	Kept     string `json:"kept,omitempty"`    // the path of the copy of what was replaced; empty if that was nothing
	Damaged  bool   `json:"damaged,omitempty"` // Kept is a damaged file, which cannot be restored
	// These count what the backup has, but was not restored, for it has been forgotten or deleted since.
	HeldMessages int `json:"held_messages,omitempty"`
	HeldMemories int `json:"held_memories,omitempty"`
	// Unchecked is set if the replaced store was too damaged to say what has been forgotten since the backup.
	Unchecked bool `json:"unchecked,omitempty"`
}

// Restore replaces everything in the store by the backup, or kept copy, in file. It needs [Options.Exclusive].
//
// The file is verified first, a copy of the store is kept, and the change is one transaction. What the store
// has forgotten stays forgotten. Its tokens, and its record of what has been sent, stay as they are now.
// For a store that [Admin.Check] finds damaged, use [Recover].
func (a Admin) Restore(ctx context.Context, file string) (r Restored, err error) {
	defer func() { err = wrap("restore "+file, err) }()
	if !a.store.exclusive {
		return r, errShared
	}
	if info, err := os.Stat(file); err == nil && a.store.isOwnFile(info) {
		return r, invalid("it is the store's own file")
	}
	if err := a.store.finishForgets(ctx); err != nil {
		return r, err
	}
	staged, err := a.store.stageBackup(ctx, file)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, staged.discard()) }()
	whole, err := staged.count(ctx)
	if err != nil {
		return r, err
	}
	if err := staged.reconcile(ctx, a.store); err != nil {
		return r, err
	}
	if r, err = staged.count(ctx); err != nil {
		return r, err
	}
	r.HeldMessages, r.HeldMemories = max(whole.Messages-r.Messages, 0), max(whole.Memories-r.Memories, 0)
	if r.Kept, err = a.store.keepCopy(ctx, "before-restore"); err != nil {
		return r, err
	}
	if err := replaceRows(ctx, a.store.db(), staged.db()); err != nil {
		return r, err
	}
	a.store.epoch.Add(1)
	return r, errors.Join(a.store.dropStaleIndexes(ctx), a.store.db().Compact(ctx))
}

// Recover is [Admin.Restore] for a SQLite store at path that is damaged. It reads what it still can
// of the store's forgetting and tokens, and moves the file among the copies, where the next
// forget deletes it. The store must not be open.
func Recover(ctx context.Context, path, file string, opts *Options) (r Restored, err error) {
	defer func() { err = wrap("restore "+file, err) }()
	opts = fileOptions(path, opts)
	opts.Exclusive = true
	host := newStore(nil, opts)
	staged, err := host.stageBackup(ctx, file)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, staged.discard()) }()
	damaged, err := Open(ctx, path, opts)
	if err == nil {
		_ = damaged.Admin().Rebuild(ctx) // if only indexes are damaged, all can then be read; if not, reading says so
		err = errors.Join(staged.reconcile(ctx, damaged), damaged.Close())
	}
	unchecked := errors.Is(err, ErrDamaged)
	if err != nil && !unchecked {
		return r, err
	}
	if r, err = staged.count(ctx); err != nil {
		return r, err
	}
	r.Damaged, r.Unchecked = true, unchecked
	if err := errors.Join(staged.db().Scrub(ctx), staged.Close()); err != nil {
		return r, err
	}
	if r.Kept, err = sqlite.NewFile(host.copies, host.now(), "damaged"); err != nil {
		return r, err
	}
	for _, suffix := range sqlite.Suffixes {
		if err := files.Rename(path+suffix, r.Kept+suffix); err != nil && !errors.Is(err, os.ErrNotExist) {
			return r, err
		}
	}
	return r, files.Rename(staged.path, path)
}

// stageBackup unpacks file into a scratch store of the current format, checks it, and drops what no backup may bring
// back.
func (s *Store) stageBackup(ctx context.Context, file string) (*Store, error) {
	path, err := sqlite.NewFile(s.copies, s.now(), staging)
	if err != nil {
		return nil, err
	}
	var db *sqlite.DB
	if err = unpack(ctx, file, path); err == nil {
		db, err = sqlite.Open(ctx, path, sqlite.Options{Exclusive: true})
	}
	if err != nil {
		return nil, errors.Join(err, sqlite.Remove(path))
	}
	staged := newStore(db, &Options{Now: s.now})
	staged.path = path
	if err = db.Check(ctx); err == nil {
		err = staged.dropPresent(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, staged.discard())
	}
	return staged, nil
}

func (s *Store) discard() error { return errors.Join(s.Close(), sqlite.Remove(s.path)) }

// Some records speak of the present, and winding them back would do harm.
var (
	// presentKinds never come from a backup, where a token may since have been revoked or a message sent.
	presentKinds = []string{backend.OwnKinds + "token", backend.OwnKinds + "outbox"}
	// newestKinds come from a backup only where the store has no record under the same key.
	newestKinds = []string{backend.OwnKinds + "usage"}
)

func (s *Store) dropPresent(ctx context.Context) error {
	return s.db().Write(ctx, "", s.within(View{}, func(t *tx) error {
		for _, kind := range presentKinds {
			t.exec(`DELETE FROM records WHERE kind = ?`, kind)
		}
		return nil
	}))
}

// reconcile brings into s, a staged backup, what must outlast a restore of live.
func (s *Store) reconcile(ctx context.Context, live *Store) error {
	err := live.readAll(ctx, func(t *tx) error {
		t.query(`SELECT owner, hash_key, seq, forgets FROM owners`, nil, func(r backend.Row) {
			// One more forget tells every cache, and every plan in progress, that its copies are void.
			t.fail(s.catchUp(ctx, r.Text(0), r.Bytes(1), r.Int(2), r.Int(3)+1))
		})
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.forgetAllLike(ctx, live); err != nil {
		return err
	}
	owners, err := live.strings(ctx, `SELECT owner FROM owners`)
	for _, owner := range owners {
		if err := s.takePresent(ctx, live, owner); err != nil {
			return err
		}
	}
	return err
}

// takePresent copies an owner's records of the present from live, but none with words that s lacks.
func (s *Store) takePresent(ctx context.Context, live *Store, owner string) error {
	v := Scope{Owner: owner}.Everything()
	var records []Record
	err := live.read(ctx, v, func(t *tx) error {
		for _, kind := range slices.Concat(presentKinds, newestKinds) {
			records = append(records, t.records(`owner = ? AND kind = ?`, owner, kind)...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range records {
		v.Scope = r.Scope
		if r.Version, err = s.Admin().RecordVersion(ctx, v, r.Kind, r.Key); err == nil {
			_, err = s.PutRecord(ctx, v, r)
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

func (s *Store) count(ctx context.Context) (r Restored, err error) {
	scopes, err := s.Admin().Scopes(ctx)
	for _, scope := range scopes {
		r.Messages, r.Memories = r.Messages+scope.Messages, r.Memories+scope.Memories
	}
	return r, err
}
