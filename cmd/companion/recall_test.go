package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
)

func TestALargeImportLeavesTheIndexReady(t *testing.T) {
	is, u := is.New(t), newUser(t)
	saved := func() string {
		paths, err := filepath.Glob(filepath.Join(u.data, "copies", "search", "*"))
		is.NoErr(err)
		is.Equal(len(paths), 1)
		data, err := os.ReadFile(paths[0])
		is.NoErr(err)
		return string(data)
	}
	var lines strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&lines, `{"id":"m%d","session":"s%d","text":"第 %[1]d 句 line"}`+"\n", i, i/10)
	}
	lean := newUser(t)
	lean.ok("import", "--no-index", lean.file("chat.jsonl", lines.String()))
	_, err := os.Stat(filepath.Join(lean.data, "copies", "search"))
	is.True(os.IsNotExist(err))

	u.ok("import", u.file("chat.jsonl", lines.String()+`{"id":"z","session":"z","text":"我喜欢榴莲 zanzibar"}`))
	is.True(strings.Contains(saved(), "zanzibar"))
	contains(t, u.ok("recall", "榴莲"), "zanzibar")
	contains(t, u.ok("chat", "--dry-run", "Do I like zanzibar?"), "我喜欢榴莲")

	u.ok("memory", "forget", "--yes", "--session", "z")
	is.True(!strings.Contains(saved(), "zanzibar")) // and the next start is as quick
}
