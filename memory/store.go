package memory

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/backend/sqlite"
)

// Options configures a [Store]. A nil *Options means all defaults.
type Options struct {
	Rules []LabelRule      // labels for new messages, by scene or pool
	Now   func() time.Time // if nil, time.Now
	Rand  io.Reader        // the source of ids and hash keys; if nil, crypto/rand

	// Copies is the folder for the copies that the store makes of itself before a migration, a restore
	// or a move. Forgetting reaches them. For SQLite it defaults to the file's path with ".copies" added.
	Copies string
	// Scratch is a folder of the program's for files on their way in or out. A forget deletes what a crash has left there.
	Scratch string
	// Exclusive keeps every other process out while the store is open, as restoring
	// and moving need. Opening gives [ErrInUse] if the store is open elsewhere.
	Exclusive bool
	// Logger is told of what went wrong in a call that succeeded all the same. If nil, nothing is logged.
	Logger *slog.Logger
}

// A Store holds messages, memories and records for any number of owners. It is
// safe for concurrent use, and several processes may open the same one. A write
// that returns nil is durable.
type Store struct {
	keeper    atomic.Pointer[backend.Keeper]
	connect   func(context.Context) (backend.Keeper, error) // opens the database
	path      string                                        // of the SQLite file, if there is one
	copies    string
	scratch   string
	exclusive bool
	rules     []LabelRule
	now       func() time.Time
	log       *slog.Logger
	replies   replies
	epoch     atomic.Int64 // see [Changes.Epoch]
	synced    atomic.Int64 // how many forgets, of all owners, the copies are known to have had

	randMu sync.Mutex
	rand   io.Reader
}

// Open opens the SQLite store in the file at path. A missing file and its folder
// are created, private to the user. A file from a newer version gives [ErrNewer].
func Open(ctx context.Context, path string, opts *Options) (*Store, error) {
	opts = fileOptions(path, opts)
	s, err := OpenBackend(ctx, func(ctx context.Context) (backend.Keeper, error) {
		return sqlite.Open(ctx, path, sqlite.Options{Copies: opts.Copies, Exclusive: opts.Exclusive})
	}, opts)
	if err != nil {
		return nil, fmt.Errorf("open store %s: %w", path, err)
	}
	s.path = path
	return s, nil
}

// OpenBackend opens a store on the database that connect opens. It serves this module's back ends,
// such as package postgres; other callers use [Open].
func OpenBackend(ctx context.Context, connect func(context.Context) (backend.Keeper, error), opts *Options) (*Store, error) {
	db, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	s := newStore(db, opts)
	s.connect = connect
	_ = s.finishForgets(ctx) // the store is of use meanwhile, and SyncCopies tries again and says why
	return s, nil
}

// Reopen opens a closed store again, so that whoever holds it can go on after a restore. If it fails, the store stays
// closed.
func (a Admin) Reopen(ctx context.Context) error {
	s := a.store
	db, err := s.connect(ctx)
	if err == nil {
		s.keeper.Store(&db)
		s.synced.Store(0)
		s.epoch.Add(1)
	}
	return wrap("open store", err)
}

func (s *Store) db() backend.Keeper { return *s.keeper.Load() }

// fileOptions returns a copy of opts with the defaults of a store at path.
func fileOptions(path string, opts *Options) *Options {
	o := *cmp.Or(opts, &Options{})
	o.Copies = cmp.Or(o.Copies, path+".copies")
	return &o
}

func newStore(db backend.Keeper, opts *Options) *Store {
	opts = cmp.Or(opts, &Options{})
	s := &Store{rules: slices.Clone(opts.Rules), now: opts.Now, rand: opts.Rand, copies: opts.Copies,
		scratch: opts.Scratch, exclusive: opts.Exclusive}
	s.log = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	s.keeper.Store(&db)
	if s.now == nil {
		s.now = time.Now
	}
	s.rand = cmp.Or(s.rand, rand.Reader)
	return s
}

// Close waits for the calls in progress and releases the store.
func (s *Store) Close() error { return s.db().Close() }

// Ping returns an error if the store cannot be read, and [ErrDamaged] from when a call has met damage until [Admin.Rebuild].
func (a Admin) Ping(ctx context.Context) error {
	if file, ok := a.store.db().(*sqlite.DB); ok {
		if err := file.Damage(ctx); err != nil {
			return wrap("read store", err)
		}
	}
	return wrap("read store", a.store.readAll(ctx, func(t *tx) error {
		t.int(`SELECT num FROM messages LIMIT 1`)
		return nil
	}))
}

// random returns n random bytes.
func (t *tx) random(n int) []byte {
	t.store.randMu.Lock()
	defer t.store.randMu.Unlock()
	data := make([]byte, n)
	_, err := io.ReadFull(t.store.rand, data)
	t.fail(err)
	return data
}

func (t *tx) newID() string { return hex.EncodeToString(t.random(6)) }
