//go:build integration && linux

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"
	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"
)

// inOwnMounts runs the test again in a process that may mount, and whose mounts end with it. It reports whether this is that process.
func inOwnMounts(t *testing.T) bool {
	const inside = "COMPANION_TEST_OWN_MOUNTS"
	if os.Getenv(inside) != "" {
		return true
	}
	cmd := exec.CommandContext(t.Context(), "unshare", "--map-root-user", "--mount", os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-full=", *full))
	cmd.Env = append(os.Environ(), inside+"=1")
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	is.New(t).NoErr(err)
	return false
}

// refused runs a command that must fail, and returns what it printed.
func (c *companion) refused(args ...string) string {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), need(c.t, "COMPANION_BIN"), args...)
	cmd.Env = c.env
	out, _ := cmd.CombinedOutput() // the status is checked
	if cmd.ProcessState.ExitCode() != 1 {
		c.t.Fatalf("%q ended with %v: %s", args, cmd.ProcessState, out)
	}
	return string(out)
}

func (c *companion) health() string {
	_, text, _ := send(http.MethodGet, c.url+"/health", nil) // empty if it is down
	return text
}

// The data folder is a small file system of its own, which another program fills to the last byte.
func TestFaultFullDisk(t *testing.T) {
	t.Parallel()
	if !inOwnMounts(t) {
		return
	}
	is, s := is.New(t), newSite(t, "")
	before := s.data + ".before"
	is.NoErr(errors.Join(os.Rename(s.data, before), os.Mkdir(s.data, 0o700), syscall.Mount("tmpfs", s.data, "tmpfs", 0, "size=128m")))
	t.Cleanup(func() { is.NoErr(syscall.Unmount(s.data, syscall.MNT_DETACH)) })
	is.NoErr(os.CopyFS(s.data, os.DirFS(before)))
	ballast, backup := filepath.Join(s.data, "ballast"), filepath.Join(s.data, "backup.zip")
	fill := func() {
		is.True(errors.Is(os.WriteFile(ballast, make([]byte, 128<<20), 0o600), syscall.ENOSPC))
	}

	server := s.serve()
	noLeak := s.countGoroutines(s.companion)
	for range size(1, 5) {
		stop := s.crowd(s.companion, 50)
		s.talk.await(20, saved)
		s.run("backup", backup)
		fill()
		s.talk.await(20, unsaved) // users still get their replies, and are told
		stop()
		is.True(strings.Contains(s.health(), `"degraded"`))
		is.True(strings.Contains(s.refused("backup", backup), "back up"))
		is.NoErr(os.Remove(ballast))
		eventually(t, "the unsaved exchanges", func() bool { return s.metrics()["companion_unsaved_exchanges"] == 0 })
	}
	s.settle(s.companion)
	noLeak()
	is.Equal(s.talk.count(broken), 0)
	is.True(strings.Contains(newCompanion(t, "").run("restore", backup), "Restored")) // the failed backup spared the good one

	shutDown(t, server)
	fill()
	s.serve()
	is.NoErr(os.Remove(ballast))
	eventually(t, "a server that started on a full disk", func() bool { return s.say(t.Context(), s.companion, 1, nil) == saved })
	s.settle(s.companion)
	s.audit(unsaved)
}

// Each of several indexes is overwritten in turn. The server goes on replying, and rebuild brings all back.
func TestFaultDamagedIndex(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newSite(t, "")
	for _, index := range []string{"messages_id", "messages_seq", "memories_num", "messages_waiting"}[:size(2, 4)] {
		server := s.serve()
		stop := s.crowd(s.companion, 10)
		s.talk.await(20, saved)
		stop()
		s.settle(s.companion)
		shutDown(t, server)
		ruin(t, s.file(), index)

		server = s.serve()
		for user := range 10 {
			is.True(s.say(t.Context(), s.companion, user, nil) != broken)
		}
		eventually(t, "/health to name the fix for "+index, func() bool { return strings.Contains(s.health(), "companion rebuild") })
		s.run("rebuild") // beside the server, which holds the exchanges that it could not save
		s.settle(s.companion)
		is.True(!strings.Contains(s.health(), "damaged"))
		shutDown(t, server)
	}
	s.audit(unsaved)
}

// ruin overwrites the root page of an index in a closed store.
func ruin(t *testing.T, path, index string) {
	is := is.New(t)
	conn, err := sqlite.OpenConn(path, sqlite.OpenReadWrite)
	is.NoErr(err)
	page, err := sqlitex.ResultInt64(conn.Prep(`SELECT rootpage FROM sqlite_schema WHERE name = '` + index + `'`))
	is.NoErr(errors.Join(err, conn.Close()))
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	is.NoErr(err)
	_, err = f.WriteAt(bytes.Repeat([]byte{0xee}, 4096), (page-1)*4096)
	is.NoErr(errors.Join(err, f.Close()))
}
