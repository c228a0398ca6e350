package change

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Kind says what a set of edits was for.
type Kind string

// The kinds of edit.
const (
	Install   Kind = "install" // adds something of ours: the plugin or the pet's settings
	Uninstall Kind = "uninstall"
	Restore   Kind = "restore"
)

const (
	backupDir     = "companion-backups"
	backupVersion = 1
)

// An entry is one backup. It is kept as backupDir/N.json, counting from 1.
type entry struct {
	Version int    `json:"version"`
	Kind    Kind   `json:"kind"`
	Files   []File `json:"files"`
}

// numbers lists the backups, newest first.
func numbers(home string) ([]int, error) {
	names, err := os.ReadDir(filepath.Join(home, backupDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []int
	for _, name := range names {
		if n, err := strconv.Atoi(strings.TrimSuffix(name.Name(), ".json")); err == nil && name.Name() == backupName(n) {
			found = append(found, n)
		}
	}
	slices.Sort(found)
	slices.Reverse(found)
	return found, nil
}

func backupName(n int) string { return strconv.Itoa(n) + ".json" }

func save(home string, e entry) (string, error) {
	found, err := numbers(home)
	if err != nil {
		return "", err
	}
	e.Version = backupVersion
	data, err := json.Marshal(e)
	if err != nil {
		return "", err
	}
	name := filepath.Join(backupDir, backupName(slices.Max(append(found, 0))+1))
	return filepath.Join(home, name), put(home, name, data)
}

func load(home string, n int) (entry, error) {
	var e entry
	path := filepath.Join(home, backupDir, backupName(n))
	data, err := os.ReadFile(path)
	if err != nil {
		return e, err
	}
	if err := json.Unmarshal(data, &e); err != nil {
		return e, fmt.Errorf("the backup %s is damaged (%w); move it away to go on", path, err)
	}
	if e.Version > backupVersion {
		return e, fmt.Errorf("the backup %s was made by a newer version of companion", path)
	}
	return e, nil
}

// Restore puts back the files as they were before backup n, whatever has happened to them since.
// If n is 0, it takes the newest backup.
func (s *Set) Restore(n int) error {
	found, err := numbers(s.home)
	switch {
	case err != nil:
		return err
	case len(found) == 0:
		return fmt.Errorf("there is no backup in %s", filepath.Join(s.home, backupDir))
	case n == 0:
		n = found[0]
	case !slices.Contains(found, n):
		return fmt.Errorf("there is no backup %d; the newest is %d", n, found[0])
	}
	e, err := load(s.home, n)
	if err != nil {
		return err
	}
	for _, f := range e.Files {
		s.write(f.Path, f.Before, f.Quiet)
	}
	return s.err
}

// Unwind takes back every [Install] of the files that match, byte for byte, as far as
// nobody else has edited them since. Where it does, that replaces the edits made to s so far.
func (s *Set) Unwind(match func(path string) bool) error {
	found, err := numbers(s.home)
	if err != nil {
		return err
	}
	unwound := map[string][]byte{}
	for _, n := range found {
		e, err := load(s.home, n)
		if err != nil {
			return err
		}
		for _, f := range e.Files {
			if e.Kind != Install || !match(f.Path) {
				continue
			}
			file, err := s.file(f.Path)
			s.Fail(err)
			now, known := unwound[f.Path]
			if !known {
				now = file.Before
			}
			if same(now, f.After) {
				unwound[f.Path] = f.Before
				s.write(f.Path, f.Before, f.Quiet)
			}
		}
	}
	return s.err
}
