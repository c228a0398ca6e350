// Package sqlite keeps the memory store in one SQLite file.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/backend"
)

const (
	readers = 4
	// lockWait bounds the wait for another process's transaction.
	lockWait = 30 * time.Second
)

var errClosed = errors.New("the store is closed")

// DB is a [backend.DB] on a file. Several processes may have the file open at once.
type DB struct {
	writer, readers *pool
	opts            Options
	closed          chan struct{}
	close           func() error
	damage          atomic.Pointer[damage]
}

// Open opens the file at path, creating it and its folder, private to the user, if need be.
func Open(ctx context.Context, path string, opts Options) (*DB, error) {
	if err := create(path); err != nil {
		return nil, err
	}
	db := &DB{writer: newPool(1), readers: newPool(readers), closed: make(chan struct{})}
	db.close = sync.OnceValue(db.closeAll)
	if db.opts = opts; opts.Exclusive {
		db.readers = db.writer // one connection does all
	}
	for _, idle := range []*pool{db.writer, db.readers} {
		for ; idle.size < cap(idle.turns); idle.size++ {
			conn, err := whileBusy(ctx, func() (*sqlite.Conn, error) { return connect(path, opts) })
			if err != nil {
				return nil, errors.Join(explain(err), db.Close())
			}
			idle.put(conn)
		}
	}
	return db, nil
}

// create makes the file ourselves, because SQLite gives the log the mode of the file.
// It never opens an existing one: closing any handle drops the process's POSIX locks.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

func connect(path string, opts Options) (_ *sqlite.Conn, err error) {
	conn, err := sqlite.OpenConn(path, sqlite.OpenReadWrite)
	if err != nil {
		return nil, err
	}
	defer func() {
		if opts.Exclusive && sqlite.ErrCode(err).ToPrimary() == sqlite.ResultBusy {
			err = backend.ErrInUse
		}
		if err != nil {
			err = errors.Join(err, conn.Close())
		}
	}()
	// SQLite's own waits ignore the context and grow long, so whileBusy does most of the waiting.
	conn.SetBusyTimeout(20 * time.Millisecond)
	version, err := formatOf(conn)
	if err != nil {
		return nil, err
	}
	if opts.Frozen && version == 0 {
		return nil, ErrEmpty
	}
	outdated := version < len(migrations) && !opts.Frozen
	pragmas := []string{"journal_mode = WAL", "synchronous = FULL", "secure_delete = ON",
		"temp_store = MEMORY", "cache_size = -8000", "journal_size_limit = 16777216", "max_page_count = " + maxPages}
	if version == 0 {
		// This lets Compact work in steps, and can only be chosen before the first page is written.
		pragmas = append([]string{"auto_vacuum = INCREMENTAL"}, pragmas...)
	}
	for _, pragma := range pragmas {
		if err := sqlitex.ExecuteTransient(conn, "PRAGMA "+pragma, nil); err != nil {
			return nil, err
		}
	}
	if version > 0 && outdated && opts.Copies != "" {
		if err := keepBeforeMigration(conn, opts.Copies, version); err != nil {
			return nil, err
		}
	}
	if outdated {
		err = migrate(conn)
	}
	if opts.Exclusive && err == nil {
		err = lockOthersOut(conn)
	}
	return conn, err
}

var errBusy = errors.New("another process holds the store's lock")

// whileBusy repeats try for as long as another connection holds the lock that it needs.
func whileBusy[T any](ctx context.Context, try func() (T, error)) (T, error) {
	return backoff.Retry(ctx, func() (T, error) {
		result, err := try()
		if sqlite.ErrCode(err).ToPrimary() == sqlite.ResultBusy {
			err = errBusy
		}
		if err != nil && !errors.Is(err, errBusy) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Millisecond)), backoff.WithMaxElapsedTime(lockWait))
}

// with lends fn a connection that ctx interrupts.
func (db *DB) with(ctx context.Context, idle *pool, fn func(*sqlite.Conn) error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-db.closed:
		return errClosed
	case <-idle.turns:
		conn := idle.take()
		conn.SetInterrupt(ctx.Done())
		defer func() {
			conn.SetInterrupt(nil)
			if !conn.AutocommitEnabled() {
				_ = sqlitex.Execute(conn, "ROLLBACK", nil) // fn's own error says what went wrong
			}
			idle.put(conn)
		}()
		err := fn(conn)
		if sqlite.ErrCode(err) == sqlite.ResultInterrupt && ctx.Err() != nil {
			return ctx.Err()
		}
		if err = explain(err); errors.Is(err, backend.ErrDamaged) {
			db.damage.Store(&damage{err, schemaVersion(conn)})
		}
		return err
	}
}

// Read implements [backend.DB].
func (db *DB) Read(ctx context.Context, fn func(backend.Tx) error) error {
	return db.with(ctx, db.readers, func(conn *sqlite.Conn) error {
		// The first read takes the snapshot, and is the only one that can find the file busy.
		if err := sqlitex.Execute(conn, "BEGIN", nil); err != nil {
			return err
		}
		if err := execWhileBusy(ctx, conn, "SELECT 1 FROM owners LIMIT 0"); err != nil {
			return err
		}
		return fn(tx{conn})
	})
}

// Write implements [backend.DB]. SQLite has one lock for all owners.
func (db *DB) Write(ctx context.Context, _ string, fn func(backend.Tx) error) error {
	return db.with(ctx, db.writer, func(conn *sqlite.Conn) error {
		// Lock now: a reader that turns writer fails at once if another process wrote first.
		if err := execWhileBusy(ctx, conn, "BEGIN IMMEDIATE"); err != nil {
			return err
		}
		if err := fn(tx{conn}); err != nil {
			return err
		}
		conn.SetInterrupt(nil) // so that an error always means that nothing was committed
		return sqlitex.Execute(conn, "COMMIT", nil)
	})
}

func execWhileBusy(ctx context.Context, conn *sqlite.Conn, statement string) error {
	_, err := whileBusy(ctx, func() (any, error) { return nil, sqlitex.Execute(conn, statement, nil) })
	return err
}

// Scrub implements [backend.DB]. Deletion zeroes data in the newest copy of a
// page; this moves those copies into the file and empties the log of the older ones.
func (db *DB) Scrub(ctx context.Context) error {
	if err := db.wipeGaps(ctx); err != nil {
		return fmt.Errorf("wipe unused space: %w", err)
	}
	_, err := whileBusy(ctx, func() (any, error) {
		return nil, db.with(ctx, db.writer, func(conn *sqlite.Conn) error {
			busy, err := sqlitex.ResultBool(conn.Prep("PRAGMA wal_checkpoint(TRUNCATE)"))
			if busy {
				return errBusy
			}
			return err
		})
	})
	if err != nil {
		return fmt.Errorf("empty the write-ahead log: %w", err)
	}
	return nil
}

// Close waits for the transactions in progress, and closes the file.
func (db *DB) Close() error { return db.close() }

func (db *DB) closeAll() error {
	close(db.closed)
	return errors.Join(db.writer.close(), db.readers.close())
}
