package review_test

import (
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestRememberThisIsHonouredAtOnce(t *testing.T) {
	for text, want := range map[string][]string{
		"记住：我对青霉素过敏":                           {"我对青霉素过敏"},
		"请记住我不吃辣":                              {"我不吃辣"},
		"Please remember that I hate lilies.":  {"I hate lilies."},
		"Remember this!":                       {"my locker is by the door"},
		"remember that time we got lost":       nil,
		"Do you remember that I hate lilies?":  nil,
		"Remember that I told you about Oslo?": nil,
		"记住了吗？":                                nil,
	} {
		t.Run(text, func(t *testing.T) {
			w := newWorld(t, review.Options{})
			w.say("my locker is by the door", ">Right", text, ">Noted")
			w.pass(time.Second) // the model finds nothing
			w.holds(want...)
		})
	}
}

func TestRememberThisPrefersTheModelsWording(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.say("记住：我对青霉素过敏")
	w.will(fact("我对青霉素过敏", "用户对青霉素过敏", ""))
	w.pass(time.Second)
	w.holds("用户对青霉素过敏")
}

func TestForgetThatHidesWithoutAModel(t *testing.T) {
	for _, ask := range []string{"Actually, forget that.", "忘掉刚才那句话吧", "把刚才说的忘了"} {
		w := newWorld(t, review.Options{})
		w.r = review.New(w.store, nil, &w.opts)
		w.say("I owe Zebulon money", ">Oh dear", ask, ">Of course")
		w.pass(0)
		w.holds("~I owe Zebulon money")

		w.restart()
		w.will(fact("I owe Zebulon money", "Owes Zebulon money", ""), op{"op": "forget", "quote": ask})
		w.pass(0)
		w.holds("~I owe Zebulon money") // review learns nothing from hidden words
		w.user(memory.OpAccept, "Zebulon")
		w.holds()
		w.True(!w.onDisk("Zebulon"))
	}
}

func TestADeclinedErasureIsNotAskedAgain(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("I row", "Rows", "")
	w.r = review.New(w.store, nil, &w.opts)
	w.say("forget that")
	w.pass(time.Second)
	w.holds("~Rows")
	w.clock.Add(int64(time.Second))
	w.user(memory.OpReject, "Rows")
	w.restart()
	w.pass(time.Second)
	w.holds("Rows")
}

func TestAProposedForgetWaitsForTheUser(t *testing.T) {
	w := newWorld(t, review.Options{Confirm: review.ConfirmNone})
	w.learn("I have shingles", "Has shingles", "")
	w.say("nice weather")
	w.review(op{"op": "forget", "id": "shingles", "quote": "nice weather"})
	w.holds("Has shingles") // nobody asked

	w.say("please forget that I ever had shingles")
	w.will(op{"op": "forget", "id": "shingles", "quote": "I ever had shingles"})
	w.pass(time.Second)
	w.holds("~Has shingles")
	w.say("hello")
	w.review()
	w.True(!strings.Contains(w.prompt(), "shingles")) // hidden from review as well
	w.user(memory.OpAccept, "shingles")
	w.True(!w.onDisk("shingles"))
}

func TestTheModelJudgesWhatAsksToForget(t *testing.T) {
	for said, want := range map[string]string{
		"把欠钱那条记忆清除": "~欠老周钱", "能不能忘掉欠钱的事": "~欠老周钱",
		"别忘了我还欠着钱": "欠老周钱", "別忘了欠錢的事": "欠老周钱", "Don't forget the debt": "欠老周钱", "我欠钱给老周": "欠老周钱",
	} {
		w := newWorld(t, review.Options{})
		w.learn("我欠钱给老周", "欠老周钱", "")
		w.say(said)
		w.review(op{"op": "forget", "id": "欠老周钱", "quote": said})
		w.holds(want)
	}
}

func TestAForgetTakesEarlierVersions(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("I take sertraline", "Takes sertraline", "")
	for m, err := range w.store.Memories(t.Context(), scope.View(), memory.MemoryQuery{Limit: 1}) {
		w.NoErr(err)
		_, err = w.store.Correct(t.Context(), scope.View(), m.ID, "Stopped the medicine")
		w.NoErr(err)
	}
	w.say("please forget all about the medicine")
	w.review(op{"op": "forget", "id": "Stopped", "quote": "forget all about the medicine"})
	hidden := 0
	for m, err := range w.store.Memories(t.Context(), scope.View(), memory.MemoryQuery{}) {
		w.NoErr(err)
		w.True(m.Forgetting)
		hidden++
	}
	w.Equal(hidden, 2)
}

func TestDerivedTextIsRebuiltAfterAForget(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.say("I hiked the Alps", "Zebulon came along")
	w.review(op{"kind": "episode", "summary": "Hiked the Alps with Zebulon", "evidence": []string{"I hiked the Alps", "Zebulon came along"}})
	_, err := w.store.Forget(t.Context(), scope.Everything(), memory.Target{Messages: []memory.MessageRef{{ID: "id2"}}})
	w.NoErr(err)
	w.model.Respond(echo)
	w.pass(5 * time.Minute)
	w.holds("I hiked the Alps")
	w.True(!w.onDisk("Zebulon"))
}

func TestForgetDuringACallBringsNothingBack(t *testing.T) {
	for name, c := range map[string]struct {
		target memory.Target
		want   []string
	}{"phrase": {memory.Target{Phrase: "I owe Zebulon"}, []string{"I row"}}, "owner": {memory.Target{Owner: true}, nil}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, review.Options{})
			w.say("I owe Zebulon", "I row")
			w.model.Respond(func(req *model.Request) modeltest.Reply {
				if w.model.Calls() == 1 {
					_, err := w.store.Forget(t.Context(), scope.Everything(), c.target)
					w.NoErr(err)
				}
				return echo(req)
			})
			w.pass(5 * time.Minute)
			w.pass(time.Hour)
			w.holds(c.want...)
			w.True(!w.onDisk("Zebulon"))
		})
	}
}

func TestForgetClearsAPreviewedPlan(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.say("I owe Zebulon")
	w.model.Respond(echo)
	draft, err := w.r.Preview(t.Context(), scope, nil)
	w.NoErr(err)
	_, err = w.store.Forget(t.Context(), scope.Everything(), memory.Target{Phrase: "Zebulon"})
	w.NoErr(err)
	w.True(!w.onDisk("Zebulon"))
	_, err = w.r.Apply(t.Context(), scope.View(), draft.Plan)
	w.True(err != nil) // nor can a saved copy bring it back
}
