package sqlite

import (
	"errors"
	"os"
	"path/filepath"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/files"
)

// A scratch folder is in use while a file in it is locked. SQLite's locks work on every system, and end with their process.
const scratchLock = "lock"

// Scratch runs do with a private, empty folder below parent, and then removes it. After a crash, [SweepScratch] does.
func Scratch(parent string, do func(dir string) error) error {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return err
	}
	defer files.Remove(dir) //nolint:errcheck // do has succeeded or failed by itself, and the next sweep reports what is left
	lock, err := lockFile(filepath.Join(dir, scratchLock), sqlite.OpenCreate)
	if err != nil {
		return err
	}
	defer lock.Close()
	inner := filepath.Join(dir, "files")
	if err := os.Mkdir(inner, 0o700); err != nil {
		return err
	}
	return do(inner)
}

// SweepScratch removes from parent all that no process is using. An empty name means no folder.
func SweepScratch(parent string) error {
	entries, err := os.ReadDir(parent)
	if parent == "" || errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		lock, lockErr := lockFile(filepath.Join(dir, scratchLock), 0)
		if lockErr == nil {
			err = errors.Join(err, lock.Close())
		}
		if sqlite.ErrCode(lockErr).ToPrimary() != sqlite.ResultBusy {
			err = errors.Join(err, files.Remove(dir))
		}
	}
	return err
}

func lockFile(path string, flags sqlite.OpenFlags) (*sqlite.Conn, error) {
	conn, err := sqlite.OpenConn(path, sqlite.OpenReadWrite|flags)
	if err != nil {
		return nil, err
	}
	conn.SetBusyTimeout(0)
	if err := sqlitex.ExecuteTransient(conn, "BEGIN EXCLUSIVE", nil); err != nil {
		_ = conn.Close() // the lock's error says what matters
		return nil, err
	}
	return conn, nil
}
