package importer_test

import (
	"fmt"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func TestALaterExportKeepsTheRegeneratedReply(t *testing.T) {
	is, h, scope := is.New(t), newHome(t), memory.Scope{Owner: "小林"}
	node := func(id, parent, role, text string) string {
		return fmt.Sprintf(`%q:{"parent":%q,"message":{"author":{"role":%q},"create_time":1700000000,"content":{"content_type":"text","parts":[%q]}}}`,
			id, parent, role, text)
	}
	load := func(current, nodes string) []string {
		file := h.file("conversations.json", `[{"id":"c","current_node":"`+current+`","mapping":{`+nodes+`}}]`)
		_, err := importer.Import(t.Context(), h.store, scope, []string{file}, nil)
		is.NoErr(err)
		live, err := lists.Collect(h.store.Messages(t.Context(), scope.View(), memory.MessageQuery{}))
		is.NoErr(err)
		return lists.Map(live, func(m memory.Message) string { return m.Text })
	}
	first := node("q", "", "user", "晚饭吃什么") + "," + node("a", "q", "assistant", "面条")
	both := first + "," + node("b", "q", "assistant", "饺子")
	is.Equal(load("a", first), []string{"晚饭吃什么", "面条"})
	is.Equal(load("b", both), []string{"晚饭吃什么", "饺子"})
	is.Equal(load("a", first), []string{"晚饭吃什么", "饺子"}) // the older export changes nothing
	is.Equal(load("a", both), []string{"晚饭吃什么", "饺子"})  // and a reply always remains
}

func TestAnImportSaysWhatAnotherPoolHasAlready(t *testing.T) {
	is, h, scope := is.New(t), newHome(t), memory.Scope{Owner: "小林"}
	_, err := catalog.New(h.store, nil).For(scope.Owner, "zh").Create(t.Context(), &persona.Card{Name: "树洞", PrivateMemory: true})
	is.NoErr(err)
	file := h.file("chat.jsonl", numbered(3))
	for _, step := range []struct {
		persona          string
		added, elsewhere int
	}{{"", 3, 0}, {"树洞", 3, 3}, {"树洞", 0, 0}} {
		report, err := importer.Import(t.Context(), h.store, scope, []string{file}, &importer.Options{Persona: step.persona})
		is.NoErr(err)
		is.Equal([]int{report.Added, report.Elsewhere}, []int{step.added, step.elsewhere})
	}
}
