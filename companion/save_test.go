package companion_test

import (
	"encoding/json"
	"errors"
	"strconv"
	"testing"
	"time"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestALockedStoreDelaysTheSaveAndLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, companion.Options{})
	w.chat(companion.Input{Text: "one"}, modeltest.Say("1"))
	other, err := sqlite.OpenConn(w.path)
	w.is.NoErr(err)
	defer other.Close()
	w.is.NoErr(sqlitex.ExecuteTransient(other, "BEGIN IMMEDIATE", nil))

	reply := w.chat(companion.Input{Text: "two"}, modeltest.Say("2"))
	w.is.True(reply.Unsaved)
	w.is.Equal(stage(t, reply.Trace, "save").Status, companion.Degraded)
	w.is.True(w.chat(companion.Input{Text: "three"}, modeltest.Say("3")).Unsaved)
	w.is.Equal(w.model.Last().Messages[3:5], []model.Message{user("two"), assistant("2")}) // the talk goes on
	w.is.Equal(w.Health(t.Context()).Unsaved, 2)

	w.is.NoErr(sqlitex.ExecuteTransient(other, "ROLLBACK", nil))
	w.flush()
	w.flush()
	w.is.Equal(w.texts(lin), []string{"one", "1", "two", "2", "three", "3"})
	w.is.Equal(w.Health(t.Context()), companion.Health{Model: true, Memory: true})
}

func TestABrokenStoreStillAnswers(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.is.NoErr(w.store.Close())
	reply := w.chat(companion.Input{Text: "我叫小林"}, modeltest.Say("记住了"))
	w.is.True(reply.Unsaved)
	w.is.Equal(reply.Trace.Status, companion.Degraded)
	has(t, w.say("", "在吗"), "小曦", "我叫小林", "记住了")
	w.is.True(w.Flush(t.Context()) != nil)
	w.is.True(!w.Health(t.Context()).Memory)
}

func TestAnExchangeThatCannotWaitIsMarkedLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t, companion.Options{})
	w.is.NoErr(w.store.Close())
	for i := range 1001 {
		reply := w.chat(companion.Input{Text: "hello", Session: strconv.Itoa(i)}, modeltest.Say("hi"))
		w.is.True(reply.Unsaved)
		w.is.Equal(reply.Lost, i == 1000)
	}
	w.is.Equal(w.Health(t.Context()).Lost, 1)
}

// prepared returns a turn as a host has it: after a trip through JSON.
func (w *world) prepared(in companion.Input) (turn *companion.Turn) {
	w.is.Helper()
	in.Scope = lin
	made, err := w.Prepare(w.t.Context(), in)
	w.is.NoErr(err)
	data, err := json.Marshal(made)
	w.is.NoErr(err)
	w.is.NoErr(json.Unmarshal(data, &turn))
	return turn
}

func answer(text string) *model.Response {
	return &model.Response{Message: assistant(text), Finish: model.FinishStop, Usage: model.Usage{Input: 100, Output: 10}}
}

func TestPrepareGivesExactlyWhatChatSends(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learn("我在厦门当护士", kind(memory.Profile, "小林在厦门当护士"))
	w.learn("我对花生过敏", kind(memory.Fact, "小林对花生过敏"))
	in := request(system("You are a coding agent."), user("花生酱我能吃吗"))
	turn := w.prepared(in)
	w.flush()
	w.is.Equal(len(w.texts(lin)), 2) // preparing stores nothing
	w.chat(in)
	want, _ := json.Marshal(w.model.Last())
	got, _ := json.Marshal(turn.Request)
	w.is.Equal(string(got), string(want))
	has(t, turn.System, "小曦", "护士", "小林对花生过敏")
	lacks(t, turn.System, "coding agent")
	has(t, turn.Context, "现在：")
	lacks(t, turn.Context, "我能吃吗")
}

func TestRecordIsIdempotentAlsoAfterARestart(t *testing.T) {
	w, ctx := newWorld(t, companion.Options{}), t.Context()
	turn := w.prepared(companion.Input{Session: "s", Text: "hello there"})
	_, err := w.Record(ctx, turn, nil)
	w.is.NoErr(err)
	w.is.Equal(w.texts(lin), []string{"hello there"})
	_, err = w.Record(ctx, turn, answer(" "))
	w.is.True(errors.Is(err, companion.ErrBlank))
	for range 2 {
		_, err = w.Record(ctx, turn, answer("hi"))
		w.is.NoErr(err)
	}
	spent, err := w.Usage(ctx, lin.Owner, time.Time{})
	w.is.NoErr(err)
	w.is.Equal(spent, []companion.Spend{{Date: "2026-03-06", Purpose: "reply", Calls: 1, Usage: answer("").Usage}})
	w.restart()
	_, err = w.Record(ctx, turn, answer("hi"))
	w.is.NoErr(err)
	w.is.Equal(w.texts(lin), []string{"hello there", "hi"})
	_, err = w.Record(ctx, &companion.Turn{}, answer("hi"))
	w.is.True(errors.Is(err, companion.ErrInvalid))
}

func TestAHostsDraftIsPlannedForAndRewritten(t *testing.T) {
	w, ctx := newWorld(t, companion.Options{}), t.Context()
	w.learn("My cat is called Miso", kind(memory.Fact, "The user's cat is called Miso"))
	w.model.Push(modeltest.Reply{Text: `{"intent":"chat","queries":["cat called"]}`, Usage: model.Usage{Input: 7}})
	turn := w.prepared(companion.Input{Session: "s", Text: "She knocked my mug over again", Agent: true})
	w.is.True(turn.Rewrite)
	has(t, turn.Context, "Miso") // found by the planner's query
	lacks(t, turn.Context, "queries")
	found, err := w.RunTool(ctx, turn, model.ToolCall{Name: turn.Tools[0].Name, Arguments: `{"query":"cat"}`})
	w.is.NoErr(err)
	has(t, found, "Miso")

	w.model.Push(modeltest.Reply{Text: "Ah, cats do love a mug.", Usage: model.Usage{Input: 30, Cached: 20, Output: 5}})
	seen, err := w.Rewrite(ctx, turn, answer("Cats frequently knock objects over."), false, nil)
	w.is.NoErr(err)
	w.is.Equal(seen.Usage, model.Usage{Input: 130, Cached: 20, Output: 15})
	reply, err := w.Record(ctx, turn, seen)
	w.is.NoErr(err)
	w.is.Equal(stage(t, reply.Trace, "replyer").Status, companion.OK)
	w.is.Equal(w.texts(lin)[2], "Ah, cats do love a mug.")

	w.restart()
	spent, err := w.Usage(ctx, lin.Owner, w.now())
	w.is.NoErr(err)
	w.is.Equal(spent, []companion.Spend{
		{Date: "2026-03-06", Purpose: "planner", Calls: 1, Usage: model.Usage{Input: 7}},
		{Date: "2026-03-06", Purpose: "reply", Calls: 1, Usage: model.Usage{Input: 100, Output: 10}},
		{Date: "2026-03-06", Purpose: "replyer", Calls: 1, Usage: model.Usage{Input: 30, Cached: 20, Output: 5}},
	})
}

func TestPlannerAndReplyerMayFail(t *testing.T) {
	w := newWorld(t, companion.Options{})
	in := companion.Input{Text: "How was the weather", Agent: true}
	reply := w.chat(in, modeltest.Fail(503, "down"), modeltest.Say("It was sunny."), modeltest.Fail(503, "down"))
	w.is.Equal(reply.Text, "It was sunny.")
	w.is.Equal(stage(t, reply.Trace, "plan").Status, companion.Degraded)
	w.is.Equal(stage(t, reply.Trace, "replyer").Status, companion.Degraded)

	reply = w.chat(in, modeltest.Say(`{"intent":"chat"}`), modeltest.Say("The weather was sunny."), modeltest.Say("Lovely and sunny."))
	w.is.Equal(reply.Text, "Lovely and sunny.")
	w.is.Equal(w.texts(lin)[3], reply.Text) // memory sees only what the user saw

	w.say("", "and plain chat?")
	w.is.Equal(w.model.Calls(), 7) // it takes one call
}

func TestUsedMemoriesAreTouchedAfterTheReply(t *testing.T) {
	w := newWorld(t, companion.Options{})
	m := w.learn("我对花生过敏", kind(memory.Fact, "小林对花生过敏"))
	w.apply(memory.Op{Op: memory.OpFreeze, ID: m.ID})
	w.chat(companion.Input{Text: "嗯"}, modeltest.Call("recall_memory", `{"query":"花生过敏"}`))
	w.flush()
	m, err := w.store.Memory(t.Context(), lin.View(), m.ID)
	w.is.NoErr(err)
	w.is.True(!m.Frozen && !m.Used.IsZero())
}

func TestNothingQueuedOutlivesItsErasedOwner(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.say("a", "谢谢你，我今天很开心")
	w.forget(memory.Target{Owner: true})
	w.flush()
	for r, err := range w.store.Records(t.Context(), lin.Everything(), memory.RecordQuery{}) {
		w.is.NoErr(err)
		w.is.Equal(r.Kind, backend.OwnKinds+"usage") // the calls were still paid for
	}
}
