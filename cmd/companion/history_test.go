package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

const history = `{"id":"m1","session":"a","time":"2024-03-01 14:20","text":"下周三要去医院复查膝盖"}
{"id":"m2","session":"b","time":"2024-05-01 09:00","text":"My cat Miso caught a moth"}
{"id":"m3","session":"c","time":"2024-06-01 09:00","text":"My cat Miso caught a cold"}
`

type answer struct {
	ID   any
	Hits []recall.Hit
}

func userWithHistory(t *testing.T) *user {
	u := newUser(t)
	u.ok("import", u.file("history.jsonl", history))
	return u
}

func TestImportThenRecall(t *testing.T) {
	is, u := is.New(t), userWithHistory(t)
	contains(t, u.ok("recall", "--explain", "膝盖复查是哪天"), "1. 下周三要去医院复查膝盖", "2024-03-01 14:20", " = words ", "%")

	u.stdin = "\uFEFF" + `{"id":"q1","query":"膝盖"}` + "\r\n\r\n" + `{"id":2,"query":"what did Miso catch yesterday"}` + "\n" + `{"id":"q3","query":""}`
	answers := jsonLines[answer](t, u.ok("recall", "--json", "--limit", "1", "--at", "2024-05-02", "--queries", "-"))
	is.Equal([]any{answers[0].ID, answers[0].Hits[0].Sources}, []any{"q1", []string{"m1"}})
	is.Equal([]any{answers[1].ID, len(answers[1].Hits), answers[1].Hits[0].Sources}, []any{2.0, 1, []string{"m2"}})
	is.Equal(answers[2].Hits, []recall.Hit{})

	is.Equal(u.ok("--scope", "阿杰", "recall", "--json", "膝盖"), `{"id":"","hits":[]}`+"\n") // another owner
	u.fails(1, []string{"recall", "--queries", u.file("q.jsonl", `{"query":"a"}`+"\n"+`{"question":"b"}`)}, "q.jsonl:2")
	for _, args := range [][]string{{"recall"}, {"recall", "a", "--queries", "-"}, {"recall", "a", "--limit", "0"}, {"recall", "a", "--at", "soon"},
		{"import"}, {"import", "x", "--zone", "Mars"}, {"import", "x", "--encoding", "morse"}, {"export", "--markdown"}, {"export", "x"}} {
		u.fails(2, args)
	}
}

func TestImportExpandsWildcardsAndNamesABadLine(t *testing.T) {
	is, u := is.New(t), newUser(t)
	u.file("[旧] a.jsonl", history)
	bad := u.file("[旧] b.jsonl", `{"text":"好"}`+"\n{oops}")
	pattern := filepath.Join(filepath.Dir(bad), "[旧] *.jsonl")
	u.fails(1, []string{"import", pattern}, "b.jsonl:2", "nothing was imported")
	is.Equal(u.ok("export"), "")
	u.fails(1, []string{"import", pattern + "x"}, "no file matches")

	contains(t, u.run("import", u.file("empty.txt", "\r\n")).stderr, "empty.txt: the file is empty")

	u.locale = "zh"
	r := u.run("import", "--skip-bad", pattern)
	is.Equal(r.stdout, "导入消息：4，有问题：1\n")
	contains(t, r.stderr, "b.jsonl:2")
}

func TestExportMovesAScope(t *testing.T) {
	is, u := is.New(t), userWithHistory(t)
	u.ok("memory", "add", "我对花生过敏")
	out := u.file("out.jsonl", "an older export")
	is.Equal(u.ok("export", "--out", out), "")
	u.ok("--scope", "copy", "import", out)
	is.Equal(u.ok("--scope", "copy", "export"), u.ok("export"))
	scopes := jsonLines[memory.ScopeInfo](t, u.ok("scope", "list", "--json"))
	is.Equal([]any{len(scopes), scopes[0].Owner, scopes[0].Messages, scopes[0].Memories}, []any{2, "copy", 4, 1})

	pages := filepath.Join(t.TempDir(), "pages")
	u.ok("export", "--markdown", pages)
	page, err := os.ReadFile(filepath.Join(pages, "memories.md"))
	is.NoErr(err)
	contains(t, string(page), "我对花生过敏")
}

func TestRecallFillsVectorsAndSaysWhenItCannot(t *testing.T) {
	is, u, embedder := is.New(t), userWithHistory(t), modeltest.NewServer(t)
	u.env["COMPANION_EMBED_URL"], u.env["COMPANION_EMBED_MODEL"] = embedder.URL, "e"
	r := u.run("recall", "--explain", "Miso")
	is.Equal(r.stderr, "")
	is.Equal(len(embedder.Embedded()[0]), 3)
	contains(t, r.stdout, "vectors")

	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	u.env["COMPANION_EMBED_URL"], u.env["COMPANION_EMBED_MODEL"] = refusing.URL+"/v1", "other"
	r = u.run("recall", "Miso")
	is.Equal(r.status, 0)
	contains(t, r.stderr, "degraded", "404")
	contains(t, r.stdout, "Miso")
}
