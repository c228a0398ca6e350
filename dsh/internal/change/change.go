// Package change edits files in DSH's home so that the user sees each edit
// first and can take it back.
package change

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/companion-go/companion/internal/files"
)

const maxFile = 32 << 20

// A File is one file's content before and after. A nil content means that there is no such file.
type File struct {
	Path   string `json:"path"` // relative to the home, with forward slashes
	Before []byte `json:"before"`
	After  []byte `json:"after"`
	Quiet  bool   `json:"quiet,omitempty"` // a diff names it but shows no line: it is long, or holds keys
}

// A Set is edits that are applied together. Nothing is written before [Set.Apply].
// It keeps the first error that planning meets, and cannot be applied after one.
type Set struct {
	home  string
	kind  Kind
	files []*File
	err   error
}

// New starts an empty set of edits below the folder home.
func New(home string, kind Kind) *Set { return &Set{home: home, kind: kind} }

// Err returns the first error.
func (s *Set) Err() error { return s.err }

// Fail notes err, which may be nil.
func (s *Set) Fail(err error) { s.err = cmp.Or(s.err, err) }

// Read returns a file as it will be after the edits so far, or nil if it will not exist.
func (s *Set) Read(path string) []byte {
	content, err := s.TryRead(path)
	s.Fail(err)
	return content
}

// TryRead is like Read, but leaves the error to its caller.
func (s *Set) TryRead(path string) ([]byte, error) {
	f, err := s.file(path)
	return f.After, err
}

// Write sets a file's new content. A nil content removes the file.
func (s *Set) Write(path string, content []byte) { s.write(path, content, false) }

// WriteQuietly is like Write, but the content stays out of the diff.
func (s *Set) WriteQuietly(path string, content []byte) { s.write(path, content, true) }

func (s *Set) write(path string, content []byte, quiet bool) {
	f, err := s.file(path)
	s.Fail(err)
	f.After, f.Quiet = content, f.Quiet || quiet
}

// file returns the set's entry for path or, with an error, one that is no part of it.
func (s *Set) file(path string) (*File, error) {
	if i := slices.IndexFunc(s.files, func(f *File) bool { return f.Path == path }); i >= 0 {
		return s.files[i], nil
	}
	if !filepath.IsLocal(path) {
		return &File{}, fmt.Errorf("%s is outside %s", path, s.home)
	}
	content, err := read(filepath.Join(s.home, path))
	f := &File{Path: path, Before: content, After: content}
	if err == nil {
		s.files = append(s.files, f)
	}
	return f, err
}

func (s *Set) changed() (files []File) {
	for _, f := range s.files {
		if !same(f.Before, f.After) {
			files = append(files, *f)
		}
	}
	return files
}

// Empty reports whether applying s would change nothing.
func (s *Set) Empty() bool { return len(s.changed()) == 0 }

// Diff shows the edits as a unified diff, after one line for each quiet file.
func (s *Set) Diff() string {
	var list, diff strings.Builder
	for _, f := range s.changed() {
		switch {
		case !f.Quiet:
			diff.WriteString(udiff.Unified(f.Path, f.Path, string(f.Before), string(f.After)))
		case f.Before == nil:
			list.WriteString("add    " + f.Path + "\n")
		case f.After == nil:
			list.WriteString("remove " + f.Path + "\n")
		default:
			list.WriteString("change " + f.Path + "\n")
		}
	}
	return list.String() + diff.String()
}

// Apply saves a backup and then writes the files: all of them or, after an error, none.
// It returns the backup's path, or "" if there was nothing to change. It refuses
// if a file has changed since it was read.
func (s *Set) Apply() (backup string, err error) {
	files := s.changed()
	if s.err != nil || len(files) == 0 {
		return "", s.err
	}
	for _, f := range files {
		now, err := read(filepath.Join(s.home, f.Path))
		if err != nil {
			return "", err
		}
		if !same(now, f.Before) {
			return "", fmt.Errorf("%s has changed meanwhile; run the command again", f.Path)
		}
	}
	if backup, err = save(s.home, entry{Kind: s.kind, Files: files}); err != nil {
		return "", fmt.Errorf("back up: %w", err)
	}
	for i, f := range files {
		if err := put(s.home, f.Path, f.After); err != nil {
			var failed error
			for _, done := range files[:i] {
				failed = errors.Join(failed, put(s.home, done.Path, done.Before))
			}
			if failed != nil {
				return backup, fmt.Errorf("write %s: %w; putting back the other files failed too: %w", f.Path, err, failed)
			}
			return "", errors.Join(fmt.Errorf("write %s: %w; nothing was changed", f.Path, err), os.Remove(backup))
		}
	}
	return backup, nil
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Size() > maxFile:
		return nil, fmt.Errorf("%s is larger than the limit of 32 MiB", path)
	}
	return os.ReadFile(path)
}

// put replaces or removes a file. A new file is private, and an old one keeps its mode.
func put(home, name string, content []byte) error {
	path := filepath.Join(home, name)
	if content == nil {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		removeEmptyParents(home, name)
		return nil
	}
	// Settings are often links into a dotfiles folder, and a rename would cut the link.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return files.Write(path, content)
}

func removeEmptyParents(home, name string) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		path := filepath.Join(home, dir)
		if info, err := os.Lstat(path); err != nil || !info.IsDir() || os.Remove(path) != nil {
			return
		}
	}
}
