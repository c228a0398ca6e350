package review_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
)

// live stores n memories, one a day up to now. Every tenth is a fact, and every seventh is sensitive.
func (w *world) live(n int) {
	var messages []memory.Message
	var ops []memory.Op
	for i := range n {
		id, text := fmt.Sprint("day-", i), fmt.Sprintf("小林去了第%d个集市", i)
		messages = append(messages, memory.Message{ID: id, Text: text, Time: w.now().AddDate(0, 0, i-n), Review: memory.Reviewed})
		c := memory.Content{Kind: memory.Episode, Summary: text, Evidence: []memory.Evidence{{Message: id, Quote: text}}}
		if i%10 == 0 {
			c.Kind = memory.Fact
		} else if i%7 == 0 {
			c.Labels = memory.Sensitive
		}
		ops = append(ops, memory.Op{Op: memory.OpAdd, Content: c})
	}
	_, err := w.store.Append(w.t.Context(), scope.View(), messages...)
	w.NoErr(err)
	_, err = w.store.Apply(w.t.Context(), scope.View(), memory.Plan{Ops: ops})
	w.NoErr(err)
}

func (w *world) chapters() (all []memory.Memory) {
	for _, m := range w.memories() {
		if m.Kind == memory.Chapter {
			all = append(all, m)
		}
	}
	return all
}

func chapterWriter(req *model.Request) modeltest.Reply {
	text := strings.Repeat("那阵子小林常常逛集市。", 5)
	if strings.Contains(material(req), "[概述]") {
		text = "总之，" + text
	}
	return modeltest.Say(`{"chapter":"` + text + `"}`)
}

func TestALifeThatFitsGetsNoChapter(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.live(200)
	report, err := w.r.Review(t.Context(), scope, nil)
	w.NoErr(err)
	w.Equal(report.Calls, 0)
}

func TestALongLifeIsCondensedUntilEveryPeriodIsCovered(t *testing.T) {
	w := newWorld(t, review.Options{Standing: 4000, Context: 16000})
	w.live(900)
	w.model.Respond(chapterWriter)
	w.NoErr(w.r.Step(t.Context()))
	calls := w.model.Calls()
	w.pass(7 * time.Hour)
	w.NoErr(w.r.Step(t.Context()))
	w.Equal(w.model.Calls(), calls) // the work ends

	byID := map[string]memory.Memory{}
	for _, m := range w.memories() {
		byID[m.ID] = m
	}
	for _, chapter := range w.chapters() {
		for _, id := range chapter.DerivedFrom {
			m := byID[id]
			w.True(m.Kind != memory.Fact && w.now().Sub(m.Mentioned) > 30*24*time.Hour) // these stay word for word
			w.Equal(m.Labels, chapter.Labels)                                           // a secret hides no other memory from the pet
		}
	}
	for _, v := range []memory.View{scope.View(), {Scope: scope, Deny: memory.Sensitive}} {
		page, err := standing.New(w.store).Page(t.Context(), standing.Rules{View: v, Tokens: 4000, Now: w.now(), Sensitive: true})
		w.NoErr(err)
		w.True(strings.Contains(page.Text, "常常逛集市") && page.Tokens <= 4000)
		w.Equal(len(page.LeftOut), 0)
	}

	first := w.chapters()[0]
	_, err := w.store.Forget(t.Context(), scope.Everything(), memory.Target{Memories: first.DerivedFrom[:1]})
	w.NoErr(err)
	w.True(w.chapters()[0].ID != first.ID) // it goes with any of its sources
}

func TestChaptersAreJoinedWhenTheyOutgrowTheirShare(t *testing.T) {
	w := newWorld(t, review.Options{Standing: 1000, Context: 6000})
	w.live(700)
	w.model.Respond(chapterWriter)
	for range 3 {
		_, err := w.r.Review(t.Context(), scope, nil)
		w.NoErr(err)
	}
	joined := 0
	for _, chapter := range w.chapters() {
		if strings.HasPrefix(chapter.Summary, "总之") {
			joined++
		}
	}
	w.True(joined > 0)
}

func TestAChapterCanBePreviewedAndUndone(t *testing.T) {
	w := newWorld(t, review.Options{Standing: 1000})
	w.live(100)
	w.model.Respond(chapterWriter)
	draft, err := w.r.Preview(t.Context(), scope, nil)
	w.NoErr(err)
	w.Equal([]int{len(draft.Changes), len(w.chapters())}, []int{1, 0})
	for _, write := range []func(){
		func() { _, err = w.r.Apply(t.Context(), scope.View(), draft.Plan) },
		func() { _, err = w.r.Review(t.Context(), scope, nil) },
	} {
		write()
		w.NoErr(err)
		w.Equal(len(w.chapters()), 1)
		_, err = w.store.Undo(t.Context(), scope.View(), 0)
		w.NoErr(err)
	}
	w.NoErr(w.r.Step(t.Context()))
	w.Equal(len(w.chapters()), 0) // what the user undid is not written again at once
}

func TestAnInventedChapterChangesNothing(t *testing.T) {
	for _, answer := range []string{`{"chapter":"小林花了98765元"}`, `{"chapter":""}`, `{"ops":[]}`, "好的", `{"chapter":"` + strings.Repeat("长", 900) + `"}`} {
		w := newWorld(t, review.Options{Standing: 1000})
		w.live(100)
		w.model.Respond(func(*model.Request) modeltest.Reply { return modeltest.Say(answer) })
		for range 2 {
			_, err := w.r.Review(t.Context(), scope, nil)
			w.NoErr(err)
		}
		w.Equal([]int{len(w.chapters()), w.model.Calls()}, []int{0, 1})
	}
}

func TestReviewSeesEveryMemoryAndKeepsSituations(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.live(200)
	w.say("医生说我有胃炎")
	w.review(fact("我有胃炎", "小林有胃炎", "").and("situations", []string{"想吃火锅", "Pick a restaurant, tonight"}))
	w.Equal(strings.Count(w.prompt(), "个集市"), 200)
	w.Equal(w.memory("胃炎").Situations, []string{"想吃火锅", "Pick a restaurant, tonight"})
}

func TestACorrectionTakesTheChapterThatRetoldIt(t *testing.T) {
	w := newWorld(t, review.Options{Standing: 1000})
	w.live(100)
	w.model.Respond(chapterWriter)
	w.NoErr(w.r.Step(t.Context()))
	_, err := w.store.Correct(t.Context(), scope.View(), w.chapters()[0].DerivedFrom[0], "那天其实是去爬山")
	w.NoErr(err)
	w.Equal(len(w.chapters()), 0)
	_, err = w.store.Undo(t.Context(), scope.View(), 0)
	w.NoErr(err)
	w.Equal(len(w.chapters()), 1)
}
