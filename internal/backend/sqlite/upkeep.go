package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/files"
	"github.com/companion-go/companion/internal/plain"
)

// Options configures [Open].
type Options struct {
	Copies    string // the folder for scratch files and the copy made before a migration; if empty, none is made
	Exclusive bool   // keep other connections out, and fail with [backend.ErrInUse] if there is one
	// Frozen leaves a file in its format, which works because all formats have the same tables.
	// An empty file gives [ErrEmpty].
	Frozen bool
}

// ErrEmpty is returned under [Options.Frozen] for a file that has no tables.
var ErrEmpty = errors.New("the file holds no store")

// explain marks the errors that mean a damaged file.
func explain(err error) error {
	if code := sqlite.ErrCode(err).ToPrimary(); (code == sqlite.ResultCorrupt || code == sqlite.ResultNotADB) && !errors.Is(err, backend.ErrDamaged) {
		return fmt.Errorf("%w: %w", backend.ErrDamaged, err)
	}
	return err
}

// lockOthersOut keeps the file's lock until conn closes. Every connection
// that has read from the file holds a shared lock, and so makes this fail.
func lockOthersOut(conn *sqlite.Conn) error {
	for _, statement := range []string{"PRAGMA main.locking_mode = EXCLUSIVE", "BEGIN IMMEDIATE", "COMMIT"} {
		if err := sqlitex.ExecuteTransient(conn, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

// NewFile makes an empty, private file in dir, named for the time and the reason, and returns its path.
func NewFile(dir string, at time.Time, reason string) (string, error) {
	if dir == "" {
		return "", errors.New("no folder is set for copies of the store")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(dir, at.UTC().Format("20060102-150405-")+reason+"-*.db")
	if err != nil {
		return "", err
	}
	return f.Name(), f.Close()
}

// Suffixes end the names of a database's files. The main one is last.
var Suffixes = []string{"-journal", "-wal", "-shm", ""}

// Remove deletes a database that no one has open, with its side files.
func Remove(path string) (err error) {
	for _, suffix := range Suffixes {
		err = errors.Join(err, files.Remove(path+suffix))
	}
	return err
}

// copyInto writes a snapshot of conn's database to path, which must be missing or empty.
func copyInto(conn *sqlite.Conn, path string) error {
	path, err := filepath.Abs(path) // a relative name could pass for a URI
	if err != nil {
		return err
	}
	return sqlitex.ExecuteTransient(conn, "VACUUM INTO ?", &sqlitex.ExecOptions{Args: []any{path}})
}

// keepBeforeMigration copies a file that is about to change its format.
func keepBeforeMigration(conn *sqlite.Conn, dir string, version int) error {
	path, err := NewFile(dir, time.Now(), fmt.Sprint("format", version))
	if err == nil {
		if err = copyInto(conn, path); err != nil {
			err = errors.Join(err, Remove(path))
		}
	}
	if err != nil {
		return fmt.Errorf("copy the store before upgrading it: %w", err)
	}
	return nil
}

// CopyInto writes one consistent snapshot to path, which must be missing or empty. Writers go on meanwhile.
func (db *DB) CopyInto(ctx context.Context, path string) error {
	return db.with(ctx, db.readers, func(conn *sqlite.Conn) error { return copyInto(conn, path) })
}

// CopyFile checks the store at from, which may have any known format, and copies it as it is.
func CopyFile(ctx context.Context, from, to string) (err error) {
	conn, err := sqlite.OpenConn(from, sqlite.OpenReadOnly)
	if err != nil {
		return explain(err)
	}
	defer func() { err = errors.Join(explain(err), conn.Close()) }()
	conn.SetInterrupt(ctx.Done())
	if version, err := formatOf(conn); err != nil {
		return err
	} else if version == 0 {
		return errors.New("it holds no store")
	}
	if err := check(conn); err != nil {
		return err
	}
	return copyInto(conn, to)
}

// Check implements [backend.Keeper].
func (db *DB) Check(ctx context.Context) error { return db.with(ctx, db.readers, check) }

func check(conn *sqlite.Conn) error {
	return sqlitex.ExecuteTransient(conn, "PRAGMA integrity_check(1)", &sqlitex.ExecOptions{ResultFunc: func(s *sqlite.Stmt) error {
		if finding := s.ColumnText(0); finding != "ok" {
			return fmt.Errorf("%w: %s", backend.ErrDamaged, plain.OneLine(finding))
		}
		return nil
	}})
}

// Rebuild implements [backend.Keeper]. REINDEX has to walk an old index to free it, and so fails on a
// damaged one. Instead the rows go into a fresh file, whose pages then replace this one's in one transaction.
func (db *DB) Rebuild(ctx context.Context) (err error) {
	path, err := NewFile(db.opts.Copies, time.Now(), "scratch")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, Remove(path)) }()
	fresh, err := connect(path, Options{Exclusive: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, fresh.Close()) }()
	fill := func(conn *sqlite.Conn) error { return copyRows(conn, fresh) }
	return db.with(ctx, db.writer, func(conn *sqlite.Conn) (err error) {
		if db.opts.Exclusive { // there is only this connection, and it cannot read while it takes pages
			if err := fill(conn); err != nil {
				return err
			}
		}
		backup, err := sqlite.NewBackup(conn, "main", fresh, "main")
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, backup.Close()) }()
		if !db.opts.Exclusive {
			// A step of no pages takes the write lock, so that no one adds a row that the fresh file would lack.
			if _, err := whileBusy(ctx, func() (bool, error) { return backup.Step(0) }); err != nil {
				return err
			}
			if err := db.with(ctx, db.readers, fill); err != nil {
				return err
			}
		}
		more, err := backup.Step(-1)
		if more && err == nil {
			err = errBusy
		}
		return err
	})
}

// damage is an error that a transaction met, and the version of the file's schema then. A rebuild raises that.
type damage struct {
	err    error
	schema int64
}

func schemaVersion(conn *sqlite.Conn) (version int64) {
	_ = sqlitex.ExecuteTransient(conn, "PRAGMA schema_version", &sqlitex.ExecOptions{ResultFunc: func(s *sqlite.Stmt) error {
		version = s.ColumnInt64(0)
		return nil
	}}) // 0 if even that is damaged
	return version
}

// Damage returns the damage that a transaction has met since the file was opened or, by any process, rebuilt.
func (db *DB) Damage(ctx context.Context) error {
	met := db.damage.Load()
	if met == nil {
		return nil
	}
	return db.with(ctx, db.readers, func(conn *sqlite.Conn) error {
		if schemaVersion(conn) == met.schema {
			return met.err
		}
		db.damage.CompareAndSwap(met, nil)
		return nil
	})
}

// copyRows reads the tables themselves, and no index.
func copyRows(from, to *sqlite.Conn) (err error) {
	tables, err := Tables()
	if err != nil {
		return err
	}
	defer sqlitex.Transaction(to)(&err)
	for _, table := range tables {
		keyed, err := sqlitex.ResultBool(to.Prep(`SELECT wr FROM pragma_table_list('` + table.Name + `')`))
		if err != nil {
			return err
		}
		insert, scan := table.Insert(1), " NOT INDEXED"
		if keyed { // a table WITHOUT ROWID is its primary key, and NOT INDEXED does not hold the planner to it
			scan = " INDEXED BY sqlite_autoindex_" + table.Name + "_1"
		}
		err = sqlitex.ExecuteTransient(from, table.Select()+scan, &sqlitex.ExecOptions{ResultFunc: func(s *sqlite.Stmt) error {
			return sqlitex.Execute(to, insert, &sqlitex.ExecOptions{Args: table.Values(row{s})})
		}})
		if err != nil {
			return fmt.Errorf("table %s: %w", table.Name, err)
		}
	}
	return nil
}

// Compact implements [backend.Keeper]. Each transaction gives a few megabytes back.
func (db *DB) Compact(ctx context.Context) error {
	for freed := true; freed; {
		freed = false
		err := db.Write(ctx, "", func(t backend.Tx) error {
			return t.Query("PRAGMA incremental_vacuum(1024)", nil, func(backend.Row) { freed = true })
		})
		if err != nil {
			return err
		}
	}
	return db.Scrub(ctx)
}
