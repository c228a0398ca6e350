//go:build integration && unix

// Package pgtest runs a private PostgreSQL server for tests.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// A Server is a PostgreSQL on a loopback port, with its data in a temporary folder.
type Server struct {
	bin, dir string
	port     int
	user     *syscall.Credential // PostgreSQL refuses to run as root
	schemas  atomic.Int64
}

// Start makes and starts a server with the programs on PATH, or else Debian's. The caller must close it.
func Start() (_ *Server, err error) {
	s := &Server{}
	if s.bin, err = programs(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "pgtest"); err != nil {
		return nil, err
	}
	for _, step := range []func() error{s.leaveRoot, s.choosePort, s.initialize, s.Resume} {
		if err := step(); err != nil {
			return nil, errors.Join(err, os.RemoveAll(s.dir))
		}
	}
	return s, nil
}

func programs() (string, error) {
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin"); len(found) > 0 {
		return found[len(found)-1], nil
	}
	return "", errors.New("pg_ctl is not on PATH: install PostgreSQL from Debian or conda-forge")
}

func (s *Server) leaveRoot() error {
	if os.Getuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(nobody.Uid) // always numbers on Unix
	gid, _ := strconv.Atoi(nobody.Gid)
	s.user = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(s.dir, uid, gid)
}

func (s *Server) choosePort() error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.port = l.Addr().(*net.TCPAddr).Port
	return l.Close()
}

func (s *Server) initialize() error {
	return s.run("initdb", "--username=test", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
}

func (s *Server) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(s.bin, program), append(args, "-D", filepath.Join(s.dir, "data"))...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.user}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// Crash stops the server at once, with no checkpoint.
func (s *Server) Crash() error { return s.run("pg_ctl", "stop", "--mode=immediate") }

// Resume starts the server again, and waits until it takes connections.
func (s *Server) Resume() error {
	return s.run("pg_ctl", "start", "--wait", "--log=log", "-o",
		fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -c max_connections=300", s.port))
}

// Close stops the server, if it runs, and deletes its data.
func (s *Server) Close() (err error) {
	if s.run("pg_ctl", "status") == nil {
		err = s.Crash()
	}
	return errors.Join(err, os.RemoveAll(s.dir))
}

// PublicURL returns the address of the database's default schema.
func (s *Server) PublicURL() string {
	return fmt.Sprintf("postgres://test@127.0.0.1:%d/postgres?sslmode=disable", s.port)
}

// URL makes an empty schema and returns the address that leads to it.
func (s *Server) URL(tb testing.TB) string {
	tb.Helper()
	schema := fmt.Sprint("store", s.schemas.Add(1))
	url := s.PublicURL() + "&search_path=" + schema
	Exec(tb, url, "CREATE SCHEMA "+schema)
	return url
}

// Exec runs statements on a connection of their own.
func Exec(tb testing.TB, url, statements string) {
	tb.Helper()
	ctx := context.WithoutCancel(tb.Context())
	conn, err := pgx.Connect(ctx, url)
	if err == nil {
		_, err = conn.Exec(ctx, statements)
		err = errors.Join(err, conn.Close(ctx))
	}
	if err != nil {
		tb.Fatal(err)
	}
}
