package memory

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/internal/backend/sqlite"
	"github.com/companion-go/companion/internal/files"
)

// A backup is a zip archive, for its checksum, of one SQLite store, whose header has the format version.
const backupEntry = "companion.db"

// Backup writes one consistent snapshot of the whole store to file, private to the user, while others go on
// using it. A backup from either back end can be restored into either. An earlier backup at file is replaced
// only once the new one is whole, and any other file there is refused.
func (a Admin) Backup(ctx context.Context, file string) error {
	return wrap("back up to "+file, a.store.backup(ctx, file))
}

func (s *Store) backup(ctx context.Context, file string) error {
	if err := s.checkTarget(file); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".companion-backup-")
	if err != nil {
		return err
	}
	defer func() {
		if err := files.Remove(scratch); err != nil {
			s.log.Warn("a scratch folder with a copy of the store could not be removed; please delete it", "folder", scratch, "error", err)
		}
	}()
	plain, packed := filepath.Join(scratch, backupEntry), filepath.Join(scratch, "backup.zip")
	if err := s.snapshot(ctx, plain); err != nil {
		return err
	}
	if err := writeFile(packed, func(w io.Writer) error { return s.pack(w, plain) }); err != nil {
		return err
	}
	return files.Rename(packed, file)
}

// checkTarget keeps a mistyped name from destroying the store itself, or anything else.
func (s *Store) checkTarget(file string) error {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return invalid("it is a folder or a device: name a file")
	case s.isOwnFile(info):
		return invalid("it is the store's own file")
	case info.Size() == 0:
		return nil
	}
	if archive, err := zip.OpenReader(file); err == nil {
		defer archive.Close()
		if len(archive.File) == 1 && archive.File[0].Name == backupEntry {
			return nil
		}
	}
	return invalid("it exists and is not a backup: choose another name")
}

// isOwnFile must be asked before a file is opened: closing any handle on the store's files drops the process's locks.
func (s *Store) isOwnFile(info os.FileInfo) bool {
	for _, suffix := range sqlite.Suffixes {
		if own, err := os.Stat(s.path + suffix); s.path != "" && err == nil && os.SameFile(own, info) {
			return true
		}
	}
	return false
}

// snapshot writes the store, checked, as a SQLite file at path, which must be missing or empty.
func (s *Store) snapshot(ctx context.Context, path string) (err error) {
	live, isFile := s.db().(*sqlite.DB)
	if isFile {
		if err := live.CopyInto(ctx, path); err != nil {
			return err
		}
	}
	db, err := sqlite.Open(ctx, path, sqlite.Options{Exclusive: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if isFile {
		return db.Check(ctx)
	}
	return replaceRows(ctx, db, s.db())
}

func (s *Store) pack(w io.Writer, path string) error {
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	header := &zip.FileHeader{Name: backupEntry, Method: zip.Deflate, Modified: s.now()}
	header.SetMode(0o600)
	entry, err := archive.CreateHeader(header)
	if err != nil {
		return err
	}
	if _, err := io.Copy(entry, in); err != nil {
		return err
	}
	return archive.Close()
}

// writeFile fills a private file and syncs it.
func writeFile(path string, fill func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(fill(f), f.Sync(), f.Close())
}

// unpack writes the store that file holds, as a backup or as a plain copy, to path.
func unpack(ctx context.Context, file, path string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(f, 16))
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	switch {
	case bytes.HasPrefix(head, []byte("SQLite format 3")):
		return sqlite.CopyFile(ctx, file, path)
	case !bytes.HasPrefix(head, []byte("PK")):
		return invalid("it is not a backup (an export is read by import)")
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return fmt.Errorf("%w, or was cut short: %w", ErrDamaged, err)
	}
	defer archive.Close()
	entry, err := archive.Open(backupEntry)
	if errors.Is(err, os.ErrNotExist) {
		return invalid("it is not a backup: the archive holds no %s", backupEntry)
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	defer entry.Close()
	return writeFile(path, func(w io.Writer) error {
		n, err := io.Copy(w, entry)
		if _, onDisk := errors.AsType[*os.PathError](err); err != nil && !onDisk {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		} else if err == nil && n == 0 {
			return invalid("it holds no store")
		}
		return err
	})
}
