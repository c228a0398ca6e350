package companion_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func (w *world) traces(v memory.View) ([]companion.Trace, string) {
	w.is.Helper()
	w.flush()
	traces, err := w.Traces(w.t.Context(), v, 0)
	w.is.NoErr(err)
	data, err := json.Marshal(traces)
	w.is.NoErr(err)
	return traces, string(data)
}

func TestEveryTurnLeavesATrace(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learn("我对花生过敏", kind(memory.Fact, "小林对花生过敏"))
	good := w.chat(companion.Input{Text: "花生酱我能吃吗"}, modeltest.Say("不能"))
	w.model.Refuse(400, "no", hasTools)
	w.chat(companion.Input{Text: "好吧"})
	for _, refusal := range []string{"no such model", "cannot process 我的银行卡丢了"} {
		w.model.Refuse(404, refusal, nil)
		_, err := w.Chat(t.Context(), companion.Input{Scope: lin, Text: "我的银行卡丢了"}, nil)
		w.is.True(err != nil)
	}
	w.restart()

	traces, all := w.traces(lin.View())
	var statuses []companion.Status
	for _, trace := range traces {
		statuses = append(statuses, trace.Status)
	}
	w.is.Equal(statuses, []companion.Status{companion.Failed, companion.Failed, companion.Degraded, companion.OK})
	has(t, traces[1].Reason, "the provider answered 404")
	lacks(t, all, "银行卡") // a failed turn stored no message, so nothing could forget it

	trace, err := w.Trace(t.Context(), lin.View(), good.Trace.ID)
	w.is.NoErr(err)
	var names []string
	for _, s := range trace.Stages {
		names = append(names, s.Name)
	}
	w.is.Equal(names, []string{"standing", "input", "plan", "recall", "mood", "continuity", "prompt", "model", "replyer", "delivery", "save", "review"})
	w.is.Equal([]string{trace.Input, trace.Reply}, []string{"花生酱我能吃吗", "不能"})
	found := stage(t, &trace, "recall").Candidates[0]
	w.is.True(found.Score > 0 && found.Text == "小林对花生过敏")
	w.is.Equal(stage(t, &trace, "review").Status, companion.Pending)
}

func TestTracesObeyViewsAndForgetting(t *testing.T) {
	w := newWorld(t, companion.Options{})
	m := w.learn("我对花生过敏", kind(memory.Fact, "小林对花生过敏"))
	reply := w.chat(companion.Input{Session: "s", Text: "花生酱我能吃吗"})
	for _, v := range []memory.View{{Scope: memory.Scope{Owner: "阿杰"}}, {Scope: lin, Scene: "pet", Deny: memory.Work}, {Scope: lin, Scene: "pet", Scenes: []string{"pet"}}} {
		traces, _ := w.traces(v)
		w.is.Equal(len(traces), 0)
	}
	w.apply(memory.Op{Op: memory.OpLabel, ID: m.ID, Content: memory.Content{Labels: memory.Sensitive}})
	_, all := w.traces(memory.View{Scope: lin, Deny: memory.Sensitive})
	has(t, all, "花生酱")
	lacks(t, all, "过敏")

	w.forget(memory.Target{Memories: []string{m.ID}})
	_, all = w.traces(lin.Everything())
	lacks(t, all, "过敏")
	w.forget(memory.Target{Session: "s"})
	_, err := w.Trace(t.Context(), lin.Everything(), reply.Trace.ID)
	w.is.True(errors.Is(err, memory.ErrNotFound))
}

func TestTracesWithoutTextAndNoTraces(t *testing.T) {
	w := newWorld(t, companion.Options{NoTraceText: true})
	w.say("a", "我对花生过敏")
	w.say("b", "花生酱我能吃吗")
	traces, all := w.traces(lin.View())
	w.is.Equal(len(traces), 2)
	lacks(t, all, "花生")

	w = newWorld(t, companion.Options{NoTrace: true})
	w.say("a", "hi")
	traces, _ = w.traces(lin.View())
	w.is.Equal(len(traces), 0)
}

func TestTracesAreBoundedInNumberAndAge(t *testing.T) {
	t.Parallel()
	w := newWorld(t, companion.Options{})
	for i := range 520 {
		_, err := w.store.PutRecord(t.Context(), lin.View(), memory.Record{Kind: backend.OwnKinds + "trace", Key: fmt.Sprint("2025", i), Data: []byte("{}")})
		w.is.NoErr(err)
	}
	reply := w.chat(companion.Input{Text: "hi"})
	traces, _ := w.traces(lin.View())
	w.is.Equal(len(traces), 500)
	w.is.Equal(traces[0].ID, reply.Trace.ID)
	w.pass(31 * 24 * time.Hour)
	traces, _ = w.traces(lin.View())
	w.is.Equal(traces[0].ID, "")
}

func TestAProgramThatNeverFlushesStaysOneTurnBehind(t *testing.T) {
	w := newWorld(t, companion.Options{})
	first := w.chat(companion.Input{Text: "one"})
	slow := make(chan struct{})
	go func() {
		defer close(slow)
		for t.Context().Err() == nil {
			if _, err := w.Trace(t.Context(), lin.View(), first.Trace.ID); err == nil {
				return
			}
		}
	}()
	w.chat(companion.Input{Text: "two"}, modeltest.Reply{Text: "ok", Wait: slow}) // it ends only once the first trace is stored
}
