//go:build integration && unix

package main

import (
	"path/filepath"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/pgtest"
)

func TestMoveToPostgreSQLAndBack(t *testing.T) {
	is, u := is.New(t), newUser(t)
	server, err := pgtest.Start()
	is.NoErr(err)
	defer server.Close()
	u.ok("memory", "add", "我对花生过敏")
	u.ok("import", u.file("history.jsonl", `{"id":"m1","text":"My sister has a dog named Biscuit"}`))
	want := u.ok("export")

	u.env["COMPANION_STORE"] = server.URL(t)
	u.ok("move", "postgres")
	is.Equal(u.ok("export"), want)
	contains(t, u.ok("recall", "sister's dog"), "Biscuit")
	u.fails(1, []string{"move", "postgres"}, "already holds")
	file := filepath.Join(t.TempDir(), "backup.zip")
	u.ok("backup", file)
	u.ok("move", "sqlite")

	delete(u.env, "COMPANION_STORE")
	is.Equal(u.ok("export"), want)
	elsewhere := newUser(t)
	elsewhere.ok("restore", file)
	is.Equal(elsewhere.ok("export"), want) // a backup of one back end restores into the other
}
