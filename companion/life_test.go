package companion_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func TestANewSessionSeesHowTheLastOneEnded(t *testing.T) {
	w := newWorld(t, companion.Options{})
	_, err := w.store.Append(t.Context(), lin.View(), memory.Message{Session: "import", Text: "imported gossip", Time: w.now()})
	w.is.NoErr(err)
	has(t, w.say("first", "hello"), "Now:")
	lacks(t, w.prompt(), "gossip")
	for _, text := range []string{"the oven broke", "my password is Tr0ub4dor&3x", "off to bed"} {
		w.say("a", text)
	}
	has(t, w.say("b", "morning"), "the oven broke", "off to bed")
	lacks(t, w.prompt(), "Tr0ub4dor", "hello")
	w.say("b", "mm")
	lacks(t, w.say("b", "mm"), "off to bed") // the session is no longer new

	c, err := w.Continuity(t.Context(), companion.Input{Scope: lin, Session: "b"})
	w.is.NoErr(err)
	w.is.Equal(c.Recent[2].Text, "off to bed")
	lacks(t, c.Recent[1].Text, "Tr0ub4dor")
}

func TestNotesKnowWhatWasRecalled(t *testing.T) {
	var recalled []int64
	w := newWorld(t, companion.Options{Notes: []companion.NoteSource{{
		Note: func(_ context.Context, q companion.NoteQuery) (companion.Note, error) {
			recalled = q.Recalled
			return companion.Note{}, nil
		}}}})
	w.say("a", "the oven broke")
	prompt := w.say("b", "what happened to the oven?")
	w.is.True(len(recalled) > 0)
	w.is.Equal(strings.Count(prompt, "the oven broke"), 1) // not again as the end of the last session
}

func TestContinuityDoesNotBypassReview(t *testing.T) {
	for name, c := range map[string]struct {
		opts    companion.Options
		card    persona.Card
		pending bool
	}{
		"switched off":  {opts: companion.Options{NoContinuity: true}},
		"reviewed only": {opts: companion.Options{ReviewedOnly: true}},
		"no raw recall": {card: persona.Card{NoRawRecall: true}},
		"pending":       {pending: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.opts)
			w.chat(companion.Input{Session: "a", ID: "m", Text: "I think I might have ADHD"})
			if c.pending {
				w.apply(memory.Op{Op: memory.OpAdd, Pending: true, Content: memory.Content{Summary: "May have ADHD", Evidence: []memory.Evidence{{Message: "m", Quote: "ADHD"}}}})
			}
			c.card.Name = "Ada"
			w.chat(companion.Input{Session: "b", Persona: &c.card, Text: "hi"})
			lacks(t, w.prompt(), "ADHD")
		})
	}
}

func TestAPassedPlanIsAskedAboutNotAssumed(t *testing.T) {
	w := newWorld(t, companion.Options{})
	op := kind(memory.Thread, "Interview at the clinic")
	op.Planned = memory.Span{From: w.now().Add(24 * time.Hour), To: w.now().Add(25 * time.Hour)}
	thread := w.learn("I have an interview", op)
	has(t, w.say("", "hi"), "Interview at the clinic", "planned for 2026-03-07")
	lacks(t, w.prompt(), "has passed")
	w.say("", "mm")
	w.say("", "mm")
	lacks(t, w.tail(), "Interview") // it is not raised on every turn
	w.pass(48 * time.Hour)
	has(t, w.say("", "hi"), "has passed")
	w.apply(memory.Op{Op: memory.OpClose, ID: thread.ID})
	has(t, w.say("new", "hi"), "[closed] [planned for 2026-03-07] Interview")
	lacks(t, w.tail(), "Interview")
}

func (w *world) mood(in companion.Input) companion.MoodState {
	w.is.Helper()
	in.Scope = lin
	state, err := w.Mood(w.t.Context(), in)
	w.is.NoErr(err)
	return state
}

func TestMoodMovesWithinTheTurnAndSettles(t *testing.T) {
	w := newWorld(t, companion.Options{})
	lacks(t, w.say("", "今天吃了面条"), "心情")
	w.chat(companion.Input{ID: "sad", Text: "外婆去世了，我好难过"})
	_, line, _ := strings.Cut(w.tail(), "你的心情：")
	line, _, _ = strings.Cut(line, "\n")
	has(t, line, "语气放轻")
	w.is.True(!strings.ContainsAny(line, "0123456789"))
	w.is.Equal(w.model.Calls(), 2)

	w.restart()
	state := w.mood(companion.Input{})
	w.is.True(state.Bond.Sadness > 0.3)
	w.is.Equal(len(state.Changes), 1)
	w.is.Equal(state.Changes[0].Cause, "distress")
	w.is.Equal(w.mood(companion.Input{Persona: &persona.Card{Name: "Ada"}}).Bond.Sadness, 0.0) // each persona has its own

	w.pass(10 * 24 * time.Hour)
	state = w.mood(companion.Input{})
	w.is.True(state.Bond.Sadness < 0.01 && state.Bond.Longing > 0.3)
	has(t, w.say("", "我回来了"), "你很高兴", "不要借此让对方内疚")
	lacks(t, w.say("", "今天吃了饺子"), "你很高兴")

	w.forget(memory.Target{Messages: []memory.MessageRef{{ID: "sad"}}})
	w.is.Equal(len(w.mood(companion.Input{}).Changes), 0)
	for range w.store.Memories(t.Context(), lin.Everything(), memory.MemoryQuery{}) {
		t.Fatal("mood became a memory")
	}
}

func TestReviewCorrectsTheMoodOnceAndForgettingEndsIt(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(companion.Input{ID: "cause", Text: "the vet could do nothing more"})
	w.is.Equal(w.mood(companion.Input{}).Bond.Sadness, 0.0) // no word list hears that

	aux := modeltest.NewModel(modeltest.Reply{Text: `{"ops":[{"op":"mood","summary":"heavy","quote":"the vet could do nothing more"}]}`})
	_, err := review.New(w.store, aux, &review.Options{Now: w.now}).Review(t.Context(), lin, nil)
	w.is.NoErr(err)
	judged := w.mood(companion.Input{}).Bond.Sadness
	has(t, w.say("", "anyway, the bus is here"), "hold the jokes")
	w.restart()
	w.is.True(judged > 0.5 && w.mood(companion.Input{}).Bond.Sadness <= judged)
	w.is.Equal(w.mood(companion.Input{Persona: &persona.Card{Name: "Ada"}}).Bond.Sadness, 0.0)

	w.forget(memory.Target{Messages: []memory.MessageRef{{ID: "cause"}}})
	w.is.Equal(w.mood(companion.Input{}).Bond.Sadness, 0.0)
}

func TestARegeneratedTurnDoesNotMoveTheMoodAgain(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(request(user("I got the job!")))
	once := w.mood(companion.Input{})
	w.chat(request(user("I got the job!")))
	w.is.True(once.Mood.Valence > 0 && w.mood(companion.Input{}).Mood.Valence <= once.Mood.Valence)
}

func TestMoodCanBeSwitchedOff(t *testing.T) {
	w := newWorld(t, companion.Options{NoMood: true})
	reply := w.chat(companion.Input{Text: "I am so sad"})
	lacks(t, w.tail(), "mood")
	w.is.Equal(stage(t, reply.Trace, "mood").Status, companion.Skipped)
	w.is.True(w.mood(companion.Input{}).Off)
}

func TestATurnDatedYearsAheadDoesNotFreezeTheMood(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(companion.Input{Text: "太好了", Time: w.now().AddDate(10, 0, 0)})
	w.say("s", "我好难过")
	w.restart()
	mood, err := w.Mood(t.Context(), companion.Input{Scope: lin})
	w.is.NoErr(err)
	w.is.True(mood.Bond.Sadness > 0.2)
}

func TestACorrectionKeepsWhatItDoesNotCorrectAndItsUndoLeavesNothing(t *testing.T) {
	w := newWorld(t, companion.Options{})
	op := kind(memory.Thread, "要和妹妹小雨去面试")
	op.Planned, op.Edge = memory.Span{From: w.now().Add(time.Hour), To: w.now().Add(2 * time.Hour)}, &memory.Edge{From: "user", Type: "妹妹", To: "小雨"}
	old := w.learn("一会儿去面试", op)
	corrected, err := w.store.Correct(t.Context(), lin.View(), old.ID, "要陪妹妹小雨去试镜")
	w.is.NoErr(err)
	w.is.True(corrected.Planned.From.Equal(old.Planned.From) && corrected.Edge != nil)
	_, err = w.store.Undo(t.Context(), lin.View(), 0)
	w.is.NoErr(err)
	lacks(t, w.say("s", "小雨要去干嘛"), "试镜")
}
