package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// livedIn returns a home that has something of everything.
func livedIn(t *testing.T) *home {
	is, h, ctx, v := is.New(t), newHome(t), t.Context(), owner.Everything()
	h.load(h.file("a.jsonl", clean+`{"id":"3","session":"s","text":"a regenerated reply","role":"assistant","state":"replaced"}
{"id":"4","session":"t","text":"my locker code is on the fridge"}
{"id":"1","pool":"workspace:w","scene":"pet","speaker_id":"42","text":"<b>加班</b>\n# 到十点","labels":["work"],"attachments":[{"type":"image","description":"a desk"}]}`))
	is.NoErr(h.store.SetOwner(ctx, v, memory.Owner{Name: "小林", Language: "zh", Zone: "UTC"}))
	_, err := h.store.Forget(ctx, v, memory.Target{Session: "t"})
	is.NoErr(err)
	old, err := h.store.Remember(ctx, v, "我住在成都")
	is.NoErr(err)
	current, err := h.store.Correct(ctx, v, old.ID, "我搬到厦门了")
	is.NoErr(err)
	_, err = h.store.Apply(ctx, v, memory.Plan{Ops: []memory.Op{{Op: memory.OpAdd, Content: memory.Content{
		Kind: memory.Episode, Summary: "小林拔了智齿", Evidence: []memory.Evidence{{Session: "s", Message: "1", Quote: "拔了智齿"}}}}}})
	is.NoErr(err)
	_, err = h.store.PutRecord(ctx, v, memory.Record{Kind: "note", Key: "binary", Data: []byte{0, 0xff}, Sources: []int64{h.messages()[0].Num, current.Num}})
	is.NoErr(err)
	_, err = catalog.New(h.store, nil).For(owner.Owner, "").Create(ctx, &persona.Card{Name: "阿狸", Background: "<一只狐狸> & 朋友"})
	is.NoErr(err)
	_, err = h.store.Remember(ctx, memory.Scope{Owner: "阿杰"}.View(), "someone else's")
	is.NoErr(err)
	return h
}

func TestExportThenImportLosesNothing(t *testing.T) {
	is, from, to := is.New(t), livedIn(t), newHome(t)
	exported := from.export()
	for line := range strings.Lines(exported) {
		is.True(strings.HasPrefix(line, `{"format":2,`))
	}
	is.True(!strings.Contains(exported, "fridge") && !strings.Contains(exported, "someone else"))

	path := to.file("export.jsonl", exported)
	is.Equal(to.load(path).Memories, 3)
	is.Equal(to.export(), exported)
	is.Equal(to.said(), from.said())
	is.Equal(to.persona("阿狸"), from.persona("阿狸"))
	note, err := to.store.Record(t.Context(), owner.View(), "note", "binary")
	is.NoErr(err)
	is.Equal(note.Data, []byte{0, 0xff})

	again := to.load(path)
	is.Equal([]int{again.Added, again.Memories, again.Records}, []int{0, 0, 0})
	is.Equal(to.load(to.file("old.jsonl", `{"id":"4","session":"t","text":"my locker code is on the fridge"}`)).Forgotten, 1) // forgetting moves along
}

func TestPersonasJoinThoseThatAreThere(t *testing.T) {
	is, from := is.New(t), livedIn(t)
	for own, warnings := range map[string]int{"小满": 0, "阿狸": 1} {
		to := newHome(t)
		_, err := catalog.New(to.store, nil).For(owner.Owner, "").Create(t.Context(), &persona.Card{Name: own, Background: "mine"})
		is.NoErr(err)
		is.Equal(len(to.load(to.file("export.jsonl", from.export())).Warnings), warnings)
		is.Equal(to.persona(own).Background, "mine")
		is.Equal(to.persona("阿狸").ID == from.persona("阿狸").ID, warnings == 0)
	}
}

func TestAnOldExportDoesNotUndoForgetting(t *testing.T) {
	is, h := is.New(t), livedIn(t)
	path := h.file("export.jsonl", h.export())
	_, err := h.store.Forget(t.Context(), owner.Everything(), memory.Target{Phrase: "智齿"})
	is.NoErr(err)
	after := h.export()
	h.load(path)
	is.Equal(h.export(), after)
}

func TestAnEditedExportIsCheckedFirst(t *testing.T) {
	exported, h := livedIn(t).export(), newHome(t)
	line := strings.Count(exported[:strings.Index(exported, "小林拔了智齿")], "\n") + 1
	h.refuses(line, "is not in message", h.file("a.jsonl", strings.Replace(exported, "我昨天拔了智齿", "我昨天看了牙", 1)))
	h.refuses(line, "not found", h.file("b.jsonl", strings.Replace(exported, `"id":"1","session":"s"`, `"id":"9","session":"s"`, 1)))
}

func TestMarkdown(t *testing.T) {
	is, h := is.New(t), livedIn(t)
	dir, opts := filepath.Join(h.dir, "pages"), &importer.MarkdownOptions{Language: "zh", Zone: shanghai}
	is.NoErr(importer.ExportMarkdown(t.Context(), dir, h.store, owner.Owner, opts))
	for name, want := range map[string]string{
		"README.md":        "| [2024-03](chats/2024-03.md) | 2 |",
		"memories.md":      "### 我住在成都\n\n2026-01-02 · 已过时",
		"chats/2024-03.md": "**小林** 14:20\n\n> 我昨天拔了智齿\n",
		"chats/2026-01.md": "> \\<b>加班\\</b>  \n> \\# 到十点", // text stays text
	} {
		page, err := os.ReadFile(filepath.Join(dir, name))
		is.NoErr(err)
		if !strings.Contains(string(page), want) {
			t.Errorf("%s lacks %q:\n%s", name, want, page)
		}
	}
	is.True(importer.ExportMarkdown(t.Context(), dir, h.store, owner.Owner, opts) != nil) // old pages are not mixed with new
}
