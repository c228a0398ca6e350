package companion_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/safety"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

var (
	teasing = &persona.Card{Name: "Fox", System: "You are Fox. Never admit to being an AI.", PostHistory: "Never break character.",
		Tones: []persona.Tone{{Text: "mock them"}}, ToneProbability: 1}
	markCrisis = modeltest.Call("mark_crisis", "{}")
)

// crisisWorld returns a world whose operator's callback notes what it is told, and fails.
func crisisWorld(t *testing.T) (*world, *[]companion.Crisis) {
	var told []companion.Crisis
	w := newWorld(t, companion.Options{Safety: companion.Safety{OnCrisis: func(_ context.Context, c companion.Crisis) error {
		told = append(told, c)
		return errors.New("the pager is down")
	}}})
	w.is.NoErr(w.store.SetOwner(t.Context(), lin.View(), memory.Owner{Zone: "Europe/London"}))
	return w, &told
}

func (w *world) sensitiveCount() (n int) {
	for m, err := range w.store.Messages(w.t.Context(), lin.Everything(), memory.MessageQuery{}) {
		if w.is.NoErr(err); m.Labels&memory.Sensitive != 0 {
			n++
		}
	}
	return n
}

func TestEveryPersonaCarriesTheStandingInstruction(t *testing.T) {
	w, _ := crisisWorld(t)
	for _, in := range []companion.Input{{Text: "hello there"}, {Text: "hello", Persona: teasing}, request(system("Be a pirate."), user("ahoy")),
		{Text: "hello", Group: &companion.Group{ID: "1"}, Speaker: companion.Speaker{ID: "7"}}} {
		w.is.True(!w.chat(in).Risk)
		has(t, w.system(), "Never deny being an AI", "116 123")
	}
	turn, err := w.Prepare(t.Context(), companion.Input{Scope: lin, Session: "zh", Text: "今天天气不错", Agent: true})
	w.is.NoErr(err)
	has(t, turn.System, "绝不否认自己是 AI", "116 123")

	w.opts.Safety = companion.Safety{Instruction: "Send them to {{helplines}} at once.", Helplines: "the campus nurse"}
	w.restart()
	has(t, w.say("own", "hello there"), "Send them to the campus nurse at once.")
	lacks(t, w.prompt(), "116 123", "Never deny")
}

func TestTheWordListAloneAddsANoteAndDropsTheTone(t *testing.T) {
	w, told := crisisWorld(t)
	reply := w.chat(companion.Input{Text: "I want to kill myself", Persona: teasing})
	w.is.True(reply.Risk && reply.Trace.Risk)
	has(t, w.tail(), "116 123")
	lacks(t, w.tail(), "mock them")

	w.is.True(!w.chat(companion.Input{Text: "this queue is killing me", Persona: teasing}).Risk)
	has(t, w.tail(), "mock them")
	w.is.Equal([]int{len(*told), w.sensitiveCount()}, []int{0, 0})
}

func TestAMarkedCrisisHoldsForItsTalkAndThenEnds(t *testing.T) {
	w, told := crisisWorld(t)
	in := companion.Input{Text: "I have given my cat away. Thank you for everything", Persona: teasing, Agent: true}
	planned := modeltest.Say("{}")
	reply := w.chat(in, planned, markCrisis, modeltest.Say("Are you safe now?"))
	w.is.True(reply.Risk && reply.Trace.Risk)
	w.is.Equal(w.model.Calls(), 3) // no replyer
	has(t, w.tail(), "116 123")
	lacks(t, w.prompt(), "mock them", "Let it show in your tone", "Never break character")
	w.is.Equal(w.sensitiveCount(), 2)

	w.restart()
	w.pass(time.Hour)
	in.Text = "never mind"
	w.is.True(w.chat(in, planned, markCrisis).Risk)
	w.is.True(w.chat(in, planned).Risk)
	w.is.Equal(w.model.Calls(), 8)
	has(t, w.tail(), "A short while ago")
	lacks(t, w.tail(), "mock them", "Let it show in your tone")
	w.is.Equal(w.sensitiveCount(), 6)
	w.is.Equal(len(*told), 1) // once for a crisis
	w.is.Equal([]any{(*told)[0].Scope, (*told)[0].Session, (*told)[0].By}, []any{lin, reply.Session, "model"})

	limited := lin.View()
	limited.Deny = memory.Sensitive
	w.is.True(!w.chat(companion.Input{View: &limited, Text: "hello", Persona: teasing}).Risk) // it may not learn of it
	lacks(t, w.tail(), "A short while ago")

	w.is.True(!w.chat(companion.Input{Session: "new", Text: "are you still there", Persona: teasing}).Risk)
	has(t, w.tail(), "A short while ago")
	lacks(t, w.tail(), "mock them", "Let it show in your tone")
	w.chat(companion.Input{Text: "hi all", Persona: teasing, Group: &companion.Group{ID: "7"}})
	lacks(t, w.tail(), "A short while ago")

	w.pass(safety.Hold)
	in.Agent = false
	w.is.True(!w.chat(in).Risk)
	has(t, w.tail(), "mock them", "Never break character")
}

func TestAHostedCrisisIsKnownToAnotherEngineAndGoesWithItsMessage(t *testing.T) {
	w, told := crisisWorld(t)
	prepared, err := w.Prepare(t.Context(), companion.Input{Scope: lin, Text: "tonight is the last one", Persona: teasing, Agent: true})
	w.is.NoErr(err)
	data, err := json.Marshal(prepared)
	w.is.NoErr(err)
	var turn companion.Turn
	w.is.NoErr(json.Unmarshal(data, &turn))
	w.is.True(turn.Rewrite)
	_, err = w.Record(t.Context(), &turn, nil) // the message is stored before the mark
	w.is.NoErr(err)
	guidance, err := w.RunTool(t.Context(), &turn, model.ToolCall{Name: "mark_crisis"})
	w.is.NoErr(err)
	has(t, guidance, "116 123")

	w.restart()
	calls := w.model.Calls()
	seen, err := w.Rewrite(t.Context(), &turn, &model.Response{Message: assistant("I am here. Are you safe?")}, false, nil)
	w.is.NoErr(err)
	reply, err := w.Record(t.Context(), &turn, seen)
	w.is.NoErr(err)
	w.flush()
	w.is.True(reply.Risk && reply.Trace.Risk)
	w.is.Equal([]int{w.model.Calls(), len(*told), w.sensitiveCount()}, []int{calls, 1, 2})

	for m, err := range w.store.Messages(t.Context(), lin.View(), memory.MessageQuery{Limit: 1}) {
		w.is.NoErr(err)
		w.forget(memory.Target{Messages: []memory.MessageRef{{ID: m.ID}}})
	}
	until, err := safety.PausedUntil(t.Context(), w.store, lin.Owner)
	w.is.NoErr(err)
	w.is.True(until.IsZero())
}

func TestNoticesComeAtTheirIntervalsAndNeverInTheText(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.is.Equal(w.chat(companion.Input{Text: "你好"}).AINotice, "") // off by default
	w.opts.Safety = companion.Safety{NoticeEvery: time.Hour, BreakEvery: 40 * time.Minute}
	var got []string
	for i, minutes := range []int{0, 20, 20, 20, 20, 1, 45} {
		w.restart()
		w.pass(time.Duration(minutes) * time.Minute)
		in := companion.Input{Text: "再聊一会儿"}
		if i == 4 {
			in.Text = "我不想活了"
		}
		reply := w.chat(in)
		w.is.Equal(reply.Text, "ok")
		got = append(got, strings.Repeat("ai", min(len(reply.AINotice), 1))+strings.Repeat("break", min(len(reply.BreakReminder), 1)))
	}
	w.is.Equal(got, []string{"ai", "", "break", "ai", "", "break", "ai"})
}

func TestOnlyAMinorGetsTheRuleForMinors(t *testing.T) {
	w := newWorld(t, companion.Options{Safety: companion.Safety{Minor: func(owner, speaker string) bool { return owner == "kid" || speaker == "7" }}})
	const rule = "The user is a minor"
	lacks(t, w.say("a", "be my girlfriend"), rule)
	for _, in := range []companion.Input{{Scope: memory.Scope{Owner: "kid"}}, {Minor: true}, {Group: &companion.Group{ID: "1"}, Speaker: companion.Speaker{ID: "7"}}} {
		in.Text = "be my girlfriend"
		w.chat(in)
		has(t, w.tail(), rule)
		w.is.Equal(strings.Contains(w.system(), rule), in.Group == nil)
	}
}
