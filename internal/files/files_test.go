package files_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/files"
)

func TestAFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "设置", "config.json")
	is.NoErr(files.Write(path, []byte("old")))
	is.Equal(files.Replace(path, func(io.Writer) error { return errors.New("no") }).Error(), "no")
	data, err := os.ReadFile(path)
	is.NoErr(err)
	is.Equal(string(data), "old")
	entries, err := os.ReadDir(filepath.Dir(path))
	is.NoErr(err)
	is.Equal(len(entries), 1)
}

// Only Windows refuses to replace or delete an open file.
func TestAChangeWaitsForWhoeverHoldsTheFile(t *testing.T) {
	for name, change := range map[string]func(string) error{
		"replace": func(path string) error { return files.Write(path, []byte("new")) },
		"remove":  files.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				is, path := is.New(t), filepath.Join(t.TempDir(), "config.json")
				is.NoErr(files.Write(path, []byte("old")))
				held, err := os.Open(path)
				is.NoErr(err)
				done := make(chan error, 1)
				go func() { done <- change(path) }()
				synctest.Wait() // it has ended, or waits to try again
				is.NoErr(held.Close())
				is.NoErr(<-done)
				data, _ := os.ReadFile(path)
				is.True(string(data) != "old")
			})
		})
	}
}
