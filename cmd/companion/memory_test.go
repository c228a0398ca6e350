package main

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

// oneMemory runs a memory command that prints one memory.
func (u *user) oneMemory(args ...string) memory.Memory {
	u.t.Helper()
	found := jsonLines[memory.Memory](u.t, u.ok(append(append([]string{"memory"}, args...), "--json")...))
	if len(found) != 1 {
		u.t.Fatalf("%q printed %d memories", args, len(found))
	}
	return found[0]
}

func TestTheLifeOfAMemory(t *testing.T) {
	is, u := is.New(t), newUser(t)
	old := u.oneMemory("add", "我住在成都")
	current := u.oneMemory("correct", old.ID, "I moved", "to Xiamen")
	is.Equal(u.oneMemory("list", "--status", "superseded").ID, old.ID)
	is.Equal(u.oneMemory("list", "--status", "Active").Summary, "I moved to Xiamen")
	contains(t, u.ok("memory", "show", current.ID), "supersedes: "+old.ID, "> I moved to Xiamen")

	for range 2 { // the same change can be made again
		is.True(u.oneMemory("protect", current.ID).Protected)
		is.True(!u.oneMemory("protect", "--off", current.ID).Protected)
	}
	is.Equal(u.oneMemory("label", current.ID, "sensitive", "work").Labels, memory.Sensitive|memory.Work)
	is.Equal(u.oneMemory("label", "--off", current.ID, "work").Labels, memory.Sensitive)
	is.Equal(u.oneMemory("reject", current.ID).Status, memory.Rejected)
	is.Equal(u.oneMemory("accept", current.ID).Status, memory.Active)

	u.fails(1, []string{"--scope", "阿杰", "memory", "forget", current.ID}, "not found")
	u.ok("memory", "forget", current.ID)
	is.True(!strings.Contains(u.ok("export"), "Xiamen"))
	for _, args := range []string{"add", "show", "correct x", "label x", "label work", "list --status odd", "forget", "forget --phrase=", "forget x --all"} {
		u.fails(2, strings.Fields("memory "+args))
	}
}

func TestProfileShowsItsEvidence(t *testing.T) {
	u := userWithHistory(t)
	u.ok("memory", "add", "not of the profile")
	u.ok("review", "apply", u.file("plan.json", `{"ops":[{"op":"add","kind":"profile","summary":"膝盖有旧伤","evidence":[{"message":"m1","quote":"复查膝盖"}]}]}`))
	is.New(t).Equal(u.oneMemory("profile").Summary, "膝盖有旧伤")
	contains(t, u.ok("memory", "profile"), "> 复查膝盖  (user, 2024-03-01, m1)")
}

func TestAWideForgetShowsTheCountAndNeedsYes(t *testing.T) {
	for target, left := range map[string]int{"--message m2": 1, "--message m2 --session b": 1, "--session c": 1, "--phrase miso": 0, "--all": 0} {
		is, u, args := is.New(t), userWithHistory(t), strings.Fields("memory forget "+target)
		u.stdin = "y\n" // not a terminal, so nobody was asked
		r := u.run(args...)
		is.Equal(r.status, 1)
		contains(t, r.stderr, "--yes")
		is.Equal(strings.Count(u.ok("export"), "Miso"), 2)
		is.Equal(u.ok(append(args, "--yes")...), strings.Replace(r.stdout, "would erase", "erased", 1))
		is.Equal(strings.Count(u.ok("export"), "Miso"), left)
	}
}

func TestStoredTextCannotSteerTheTerminal(t *testing.T) {
	u := newUser(t)
	u.ok("memory", "add", "red \x1b[31m text")
	is.New(t).True(!strings.Contains(u.ok("memory", "list")+u.ok("recall", "red"), "\x1b"))
}
