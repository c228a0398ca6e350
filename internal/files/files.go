// Package files replaces files in one step. On Windows a virus scanner, an indexer or a sync program
// often holds a file for a moment, so each step there is tried again for two seconds.
package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Replace gives path what write produces, once write has succeeded. A new file is private to the user, and an old one keeps its mode.
func Replace(path string, write func(io.Writer) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	defer Remove(f.Name()) //nolint:errcheck // it is gone unless an earlier step has failed
	if old, err := os.Stat(path); err == nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err := errors.Join(write(f), f.Sync(), f.Close()); err != nil {
		return err
	}
	return Rename(f.Name(), path)
}

// Write is [Replace] with data. It makes the folder, private to the user, if there is none.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Rename moves a file, over any that is there.
func Rename(from, to string) error { return robustio.Rename(from, to) }

// Remove deletes a file, or a folder with all that it holds. It is no error if there is none.
func Remove(path string) error { return robustio.RemoveAll(path) }
