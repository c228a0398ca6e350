// Package change edits files in DSH's home so that the user sees each edit
// first and can take it back.
package change

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"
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
type Set struct {
	home  string
	kind  Kind
	files []File
}

// New starts an empty set of edits below the folder home.
func New(home string, kind Kind) *Set { return &Set{home: home, kind: kind} }

// Read returns a file as it will be after the edits so far, or nil if it will not exist.
func (s *Set) Read(path string) ([]byte, error) {
	f, err := s.file(path)
	if err != nil {
		return nil, err
	}
	return f.After, nil
}

// Write sets a file's new content. A nil content removes the file.
func (s *Set) Write(path string, content []byte) error { return s.write(path, content, false) }

// WriteQuietly is like Write, but the content stays out of the diff.
func (s *Set) WriteQuietly(path string, content []byte) error { return s.write(path, content, true) }

func (s *Set) write(path string, content []byte, quiet bool) error {
	f, err := s.file(path)
	if err != nil {
		return err
	}
	f.After, f.Quiet = content, f.Quiet || quiet
	return nil
}

func (s *Set) file(path string) (*File, error) {
	for i := range s.files {
		if s.files[i].Path == path {
			return &s.files[i], nil
		}
	}
	if !filepath.IsLocal(path) {
		return nil, fmt.Errorf("%s is outside %s", path, s.home)
	}
	content, err := read(filepath.Join(s.home, path))
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, File{Path: path, Before: content, After: content})
	return &s.files[len(s.files)-1], nil
}

func (s *Set) changed() []File {
	var files []File
	for _, f := range s.files {
		if !same(f.Before, f.After) {
			files = append(files, f)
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
	if len(files) == 0 {
		return "", nil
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
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(content))
}

func removeEmptyParents(home, name string) {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		path := filepath.Join(home, dir)
		if info, err := os.Lstat(path); err != nil || !info.IsDir() || os.Remove(path) != nil {
			return
		}
	}
}
