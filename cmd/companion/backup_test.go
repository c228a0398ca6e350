package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

func TestBackupAndRestore(t *testing.T) {
	is, u := is.New(t), newUser(t)
	file, path := filepath.Join(t.TempDir(), "新", "backup.zip"), filepath.Join(u.data, "companion.db")
	u.ok("memory", "add", "对花生过敏")
	want := u.ok("memory", "list", "--json")

	held, err := memory.Open(t.Context(), path, nil) // as a server holds it
	is.NoErr(err)
	u.ok("backup", file)
	u.ok("backup", file)
	u.ok("compact")
	u.fails(1, []string{"restore", file}, "has the store open", "companion serve")
	u.fails(1, []string{"rebuild", "--vectors"}, "has the store open")
	is.NoErr(held.Close())

	u.ok("memory", "add", "喜欢猫")
	out := u.ok("restore", file)
	contains(t, out, "1 messages and 1 memories")
	is.Equal(u.ok("memory", "list", "--json"), want)
	_, kept, _ := strings.Cut(strings.TrimSpace(out), "back, restore ")
	u.ok("restore", kept)
	u.ok("rebuild", "--vectors")
	contains(t, u.ok("memory", "list"), "喜欢猫")

	is.NoErr(os.WriteFile(path, []byte(strings.Repeat("rubbish ", 999)), 0o600))
	u.fails(1, []string{"memory", "list"}, "damaged", "companion restore")
	r := u.run("restore", file)
	contains(t, r.stdout+r.stderr, "The damaged store is now", "forget it again")
	is.Equal(u.ok("memory", "list", "--json"), want)
}

func TestStoreCommandsSayWhatIsWrong(t *testing.T) {
	u := newUser(t)
	notes := u.file("notes.txt", "my notes")
	u.fails(2, []string{"backup"}, "FILE")
	u.fails(2, []string{"restore", ""}, "FILE")
	u.fails(2, []string{"move", "mysql"}, "postgres|sqlite")
	u.fails(1, []string{"backup", notes}, "is not a backup")
	u.fails(1, []string{"restore", notes}, "is not a backup")
	u.fails(1, []string{"restore", notes + ".missing"}, "notes.txt.missing")
	u.fails(1, []string{"move", "postgres"}, "COMPANION_STORE")
	u.fails(1, []string{"compact", "--vectors"}, "no embedding model")
}

func TestNoOutputReplacesAFileOfTheDataFolder(t *testing.T) {
	u := newUser(t)
	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"] = "http://127.0.0.1:0/v1", "m" // nothing waits, so it is not called
	u.ok("memory", "add", "我不吃辣")
	for _, command := range []string{"export --out", "backup", "persona export companion --out", "review preview --out"} {
		for _, name := range []string{"companion.db", "companion.db-wal", "Config.json", "token.txt"} {
			u.fails(1, append(strings.Fields(command), filepath.Join(u.data, name)), "own files")
		}
	}
	u.ok("export", "--out", filepath.Join(u.data, "mine.jsonl"))
	u.ok("export", "--out", u.file("config.json", ""))
	contains(t, u.ok("memory", "list"), "我不吃辣")
}
