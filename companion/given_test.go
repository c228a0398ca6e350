package companion_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// given returns the parts of a reply's stored trace, by source.
func (w *world) given(v memory.View, reply *companion.Reply) map[string]companion.Given {
	w.is.Helper()
	w.flush()
	trace, err := w.Trace(w.t.Context(), v, reply.Trace.ID)
	w.is.NoErr(err)
	parts := map[string]companion.Given{}
	for _, g := range trace.Given {
		parts[g.Source] = g
	}
	return parts
}

func TestATraceListsWhatTheModelWasGiven(t *testing.T) {
	w := newWorld(t, companion.Options{Notes: []companion.NoteSource{source("weather", false, companion.Note{Text: "今天下雨"}, nil)}})
	allergy := w.learn("我对花生过敏", kind(memory.Fact, "小林对花生过敏"))
	w.say("earlier", "明早去钓鱼")
	keeper := w.create(persona.Card{Name: "守塔人", Books: []persona.Book{{Entries: []persona.Entry{{Name: "灯塔往事", Keys: []string{"灯塔"}, Content: "灯塔建于百年前"}}}}})
	reply := w.chat(companion.Input{Session: "s", PersonaName: keeper.ID, Text: "太开心了，谢谢你！去灯塔带点什么", Images: []string{dataURL(w.photo())}},
		modeltest.Call("read_memory", `{"id":"`+allergy.ID+`"}`), modeltest.Say("带伞"))

	given := w.given(lin.View(), reply)
	w.is.Equal(given["standing"].Nums, []int64{allergy.Num})
	w.is.Equal(given["read_memory"].Nums, []int64{allergy.Num})
	w.is.True(len(given["continuity"].Nums) > 0)
	w.is.Equal(given["lore"].Lore, []string{"灯塔往事"})
	w.is.Equal(given["pictures"].Count, 1)
	w.is.Equal(given["weather"], companion.Given{Source: "weather"}) // named, and its words are not kept
	w.is.True(given["mood"].Text != "" && strings.Contains(w.prompt(), given["mood"].Text))

	w.apply(memory.Op{Op: memory.OpLabel, ID: allergy.ID, Content: memory.Content{Labels: memory.Work}})
	w.is.Equal(w.given(memory.View{Scope: lin, Deny: memory.Work, Unreviewed: true}, reply)["standing"].Nums, nil)
	w.is.NoErr(w.shelf().Delete(t.Context(), keeper.ID))
	w.is.Equal(w.given(lin.View(), reply)["lore"].Lore, nil) // a name does not outlive its book
}

func TestWhatDidNotFitWasNotGiven(t *testing.T) {
	w := newWorld(t, companion.Options{Context: 4000, Notes: []companion.NoteSource{
		source("almanac", false, companion.Note{Text: strings.Repeat("宜出行。", 3000)}, nil)}})
	reply := w.chat(companion.Input{Text: "你好"})
	lacks(t, w.prompt(), "宜出行")
	w.is.True(len(reply.Trace.Given) > 0)
	w.is.True(!slices.ContainsFunc(reply.Trace.Given, func(g companion.Given) bool { return g.Source == "almanac" }))
}
