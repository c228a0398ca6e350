package main

import (
	"testing"

	"github.com/matryer/is"
)

func TestSettingRetentionNamesTheUnitAndCounts(t *testing.T) {
	is, u := is.New(t), newUser(t)
	u.ok("import", u.file("chat.jsonl", `{"text":"去年的事","time":"2020-01-01T00:00:00Z"}`))
	// It was stored only now, so nothing but the shortest time makes it old.
	contains(t, u.run("config", "set", "retention", "1ns").stderr, "that old: 1")
	contains(t, u.run("config", "set", "retention", "6m").stderr, "6 minutes", "that old: 0")
	is.Equal(u.ok("config", "get", "retention"), "6m\n") // off a terminal nothing is asked
}
