package companion_test

import (
	"sync"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func TestATurnUnderWayStoresNothingThatIsForgottenMeanwhile(t *testing.T) {
	for _, l := range []struct{ said, word, asked, reworded string }{
		{"my therapist is Plazmund", "Plazmund", "who was that again?", "A Doctor Plaz, I think."},
		{"我的医生叫欧阳锋", "欧阳锋", "是谁来着？", "好像是欧阳大夫。"},
	} {
		phrase := func(w *world) { w.forget(memory.Target{Phrase: l.word}) }
		for name, c := range map[string]struct {
			session, asked, persona string
			forget                  func(*world)
			kept                    bool // the user's message
		}{
			"history":      {"a", l.asked, "", phrase, true},
			"continuity":   {"b", l.asked, "", phrase, true},
			"its own text": {"b", l.word, "", phrase, false},
			"conversation": {"a", l.asked, "", func(w *world) { w.forget(memory.Target{Session: "a"}) }, false},
			"everything":   {"a", l.asked, "", func(w *world) { w.forget(memory.Target{Owner: true}) }, false},
			"persona":      {"a", l.asked, "Momo", func(w *world) { w.is.NoErr(w.shelf().Delete(w.t.Context(), "Momo")) }, false},
		} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, companion.Options{})
				w.create(persona.Card{Name: "Momo", PrivateMemory: true})
				w.chat(companion.Input{Session: "a", PersonaName: c.persona, Text: l.said})
				w.model.Push(modeltest.Reply{Chunks: []string{l.reworded}})
				forget := sync.OnceFunc(func() { c.forget(w) })
				_, err := w.Chat(t.Context(), companion.Input{Scope: lin, Session: c.session, PersonaName: c.persona, Text: c.asked},
					func(model.Delta) error { forget(); return nil })
				w.is.NoErr(err)
				has(t, w.prompt(), l.said)
				if lacks(t, w.stored(), l.word, l.reworded); c.kept {
					has(t, w.stored(), c.asked)
				} else {
					lacks(t, w.stored(), c.asked)
				}
				w.say("a", l.said)
				has(t, w.stored(), l.said) // said anew, it is a new message
			})
		}
	}
}

func TestAnUndoneCorrectionIsNotRecalled(t *testing.T) {
	for _, l := range []struct{ fact, wrong, word, asked string }{
		{"Tomas is my brother", "No, Tomas is my dentist", "dentist", "who is Tomas?"},
		{"阿杰是我哥哥", "不对，阿杰是我的牙医", "牙医", "阿杰是谁？"},
	} {
		w := newWorld(t, companion.Options{})
		old := w.learn(l.fact, kind(memory.Fact, l.fact))
		w.chat(companion.Input{Session: "s", Text: l.wrong}, changeCall("correct", l.wrong, l.wrong, old.ID), modeltest.Say(l.word+"!"))
		w.say("s", "it rains 下雨了")
		_, err := w.store.Undo(t.Context(), lin.View(), 0)
		w.is.NoErr(err)
		prompt := w.say("new", l.asked)
		has(t, prompt, l.fact)
		lacks(t, prompt, l.word)
		has(t, w.stored(), "下雨了") // the talk after it stays
	}
}

func TestAForgetInTheChatOffersAnEarlierFact(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.illness()
	has(t, w.change("把我停药的事忘掉吧", "forget", "", "停药"), "earlier facts stay", "确诊中度抑郁")
	w.change("嗯，删吧", "erase", "")
	w.upkeep(25 * time.Hour)
	lacks(t, w.stored(), "停药")
	has(t, w.stored(), "确诊中度抑郁")
}
