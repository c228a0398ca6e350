package main

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/backend/sqlite"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/storetest"
	"github.com/companion-go/companion/memory"
)

var writeFormat = flag.Bool("write-format", false, "make the sample store of the current format anew; never for a released format")

// formatViews are the commands that show what a sample store holds.
var formatViews = []string{"export", "export --scope 阿杰", "token list --json", "review jobs --json"}

// Each format has a sample store, as a backup, and a record of what it showed when it was made.
// Every later version must show all of that, both after opening the file in place and after restoring it.
func TestEveryFormatOpensWhole(t *testing.T) {
	for format := 1; format <= sqlite.Format(); format++ {
		sample := filepath.Join("testdata", fmt.Sprint("format", format))
		if *writeFormat && format == sqlite.Format() {
			makeSample(t, sample)
		}
		t.Run(fmt.Sprint(format, " in place"), func(t *testing.T) {
			is, u := is.New(t), newUser(t)
			archive, err := zip.OpenReader(sample + ".zip")
			is.NoErr(err)
			defer archive.Close()
			is.NoErr(os.CopyFS(u.data, archive))
			checkSample(u, sample)
			copies, _ := filepath.Glob(filepath.Join(u.data, "copies", "*-format*.db"))
			is.Equal(len(copies) == 1, format < sqlite.Format()) // a copy came before the migration
		})
		t.Run(fmt.Sprint(format, " restored"), func(t *testing.T) {
			u := newUser(t)
			u.ok("restore", sample+".zip")
			checkSample(u, sample, "token list --json") // a restore revives no token
		})
	}
}

// asLin runs a command line as the sample's main owner, unless it names another.
func (u *user) asLin(line string, more ...string) string {
	u.t.Helper()
	args := append(strings.Fields(line), more...)
	if !strings.Contains(line, "--scope") {
		args = append([]string{"--scope", "小林"}, args...)
	}
	return u.ok(args...)
}

func (u *user) openStore() *memory.Store {
	store, err := memory.Open(u.t.Context(), filepath.Join(u.data, "companion.db"),
		&memory.Options{Copies: filepath.Join(u.data, "copies")})
	is.New(u.t).NoErr(err)
	return store
}

func makeSample(t *testing.T, sample string) {
	is, u := is.New(t), newUser(t)
	store := u.openStore()
	storetest.Fill(t, store)
	is.NoErr(store.Close())
	u.asLin("persona import", u.file("card.json", `{"name":"阿狸","description":"一只住在灯塔里的狐狸"}`))
	u.asLin("persona use 阿狸")
	u.asLin("token create pet --pet")
	u.useModel(modeltest.Say("好可爱"))
	u.asLin("chat 我养了一只猫叫团子")
	u.asLin("memory add 周三要复查膝盖")
	store = u.openStore()
	_, err := store.ReviewQueue().StartJob(t.Context(), memory.Scope{Owner: "小林"}, true)
	is.NoErr(err)
	is.NoErr(store.Close())
	u.ok("backup", sample+".zip")

	shown := map[string][]any{}
	for _, view := range formatViews {
		shown[view] = jsonLines[any](t, u.asLin(view))
		is.True(len(shown[view]) > 0)
	}
	data, err := json.MarshalIndent(shown, "", " ")
	is.NoErr(err)
	is.NoErr(os.WriteFile(sample+".json", append(data, '\n'), 0o600))
}

func checkSample(u *user, sample string, without ...string) {
	t, is := u.t, is.New(u.t)
	store := u.openStore()
	defer store.Close()
	is.NoErr(store.Admin().SyncCopies(t.Context())) // it must not cost the copy from before the migration
	is.NoErr(store.Admin().Check(t.Context()))

	data, err := os.ReadFile(sample + ".json")
	is.NoErr(err)
	var shown map[string][]any
	is.NoErr(json.Unmarshal(data, &shown))
	for _, view := range without {
		shown[view] = nil
	}
	for _, view := range formatViews { // the export first, before any command has tidied old traces away
		if got := jsonLines[any](t, u.asLin(view)); !covers(got, shown[view]) {
			t.Errorf("%s shows\n%v\nbut once showed\n%v", view, got, shown[view])
		}
	}
	page, err := store.Index().Vectors(t.Context(), "小林", "sample", 0, 100)
	is.NoErr(err)
	is.True(len(page.Vectors) > 0)

	// It also still works: the persona speaks, the tombstone holds, and the journal undoes.
	contains(t, u.asLin("chat --dry-run 我对什么过敏"), "灯塔里的狐狸", "花生")
	u.asLin("import", u.file("again.jsonl", `{"id":"other","time":"2026-05-01T09:00:00+08:00","text":"I moved to Chengdu, code word tulip"}`))
	is.True(!strings.Contains(u.asLin("export"), "tulip"))
	contains(t, u.asLin("memory list"), "膝盖")
	u.asLin("review undo")
	is.True(!strings.Contains(u.asLin("memory list"), "膝盖"))
}

// covers reports whether got is want, but for fields that a later version has added and for the format's number.
func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key := range want {
			ok = ok && (key == "format" || covers(got[key], want[key]))
		}
		return ok
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for _, item := range want { // an upgrade may change the order of records
			ok = ok && slices.ContainsFunc(got, func(other any) bool { return covers(other, item) })
		}
		return ok
	}
	return got == want
}
