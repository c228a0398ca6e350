package change_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/dsh/internal/change"
)

func content(t *testing.T, home, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(home, name))
	if os.IsNotExist(err) {
		return "(none)"
	}
	is.New(t).NoErr(err)
	return string(data)
}

func install(t *testing.T, home, name, text string) {
	t.Helper()
	is, s := is.New(t), change.New(home, change.Install)
	s.Write(name, []byte(text))
	_, err := s.Apply()
	is.NoErr(err)
}

func TestUnwindKeepsLaterEdits(t *testing.T) {
	is, home := is.New(t), t.TempDir()
	is.NoErr(os.WriteFile(filepath.Join(home, "empty"), nil, 0o600))
	install(t, home, "empty", "one")
	install(t, home, "empty", "two")
	install(t, home, "new/file", "ours")
	install(t, home, "edited", "ours")
	is.NoErr(os.WriteFile(filepath.Join(home, "edited"), []byte("ours, 和我的"), 0o600))

	s := change.New(home, change.Uninstall)
	is.NoErr(s.Unwind(func(string) bool { return true }))
	_, err := s.Apply()
	is.NoErr(err)
	is.Equal(content(t, home, "empty"), "")     // an empty file is not a missing one
	is.Equal(content(t, home, "new"), "(none)") // the folder goes with its last file
	is.Equal(content(t, home, "edited"), "ours, 和我的")
}

func TestFailedWriteChangesNothing(t *testing.T) {
	is, home := is.New(t), t.TempDir()
	install(t, home, "a", "old")
	s := change.New(home, change.Install)
	s.Write("a", []byte("new"))
	s.Write("b", []byte("a file"))
	s.Write("b/c", []byte("cannot be below a file"))
	_, err := s.Apply()
	is.True(err != nil)
	is.Equal(content(t, home, "a"), "old")
	is.Equal(content(t, home, "b"), "(none)")
}

func TestApplyRefusesAFileEditedAfterTheDiff(t *testing.T) {
	is, home := is.New(t), t.TempDir()
	s := change.New(home, change.Install)
	s.Write("a", []byte("ours"))
	install(t, home, "a", "theirs")
	_, err := s.Apply()
	is.True(err != nil)
	is.Equal(content(t, home, "a"), "theirs")
}

func TestDiffHidesQuietFiles(t *testing.T) {
	is, s := is.New(t), change.New(t.TempDir(), change.Install)
	s.WriteQuietly("keys", []byte("hunter2\n"))
	s.Write("settings", []byte("on: true\n"))
	is.NoErr(s.Err())
	s.Write("../elsewhere", nil)
	_, err := s.Apply()
	is.True(err != nil) // a set that has failed is not applied
	diff := s.Diff()
	is.True(strings.Contains(diff, "add    keys") && strings.Contains(diff, "+on: true"))
	is.True(!strings.Contains(diff, "hunter2"))
}
