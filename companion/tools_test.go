package companion_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

var shell = model.Tool{Name: "shell", Parameters: json.RawMessage(`{"type":"object"}`)}

func agent(messages ...model.Message) companion.Input {
	in := request(messages...)
	in.Request.Tools = []model.Tool{shell}
	return in
}

func toolNames(req *model.Request) (names []string) {
	for _, tool := range req.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func result(id, text string) model.Message {
	return model.Message{Role: model.ToolResult, ToolCallID: id, Text: text}
}

func TestTheEngineRunsItsOwnTools(t *testing.T) {
	w := newWorld(t, companion.Options{})
	op := kind(memory.Episode, "爸爸在公交车上道歉了")
	op.Detail = "十年来第一次"
	m := w.learn("今天在 9 路车上，爸爸跟我说了对不起", op)
	search := modeltest.Call("recall_memory", `{"query":"爸爸道歉"}`)
	search.Text, search.Reasoning, search.Usage = "我想想。", "先查", model.Usage{Input: 10}
	reply := w.chat(companion.Input{Text: "还记得吗"}, search,
		modeltest.Call("read_memory", `{"id":"`+m.ID+`","original":true}`), modeltest.Reply{Text: "记得。", Usage: model.Usage{Input: 20}})

	calls := w.model.Requests()
	has(t, calls[1].Messages[3].Text, "爸爸在公交车上道歉了", m.ID)
	w.is.Equal(calls[1].Messages[2].Reasoning, "先查") // DeepSeek wants it back
	has(t, w.tail(), "十年来第一次", "9 路车")
	w.is.Equal(reply.Text, "我想想。\n\n记得。")
	w.is.Equal(len(reply.Response.Message.ToolCalls), 0)
	w.is.Equal(reply.Response.Usage.Input, 30)
	w.is.Equal(w.texts(lin)[2], reply.Text)
}

func TestToolsShowNothingThatAPromptMayNot(t *testing.T) {
	w := newWorld(t, companion.Options{})
	op := kind(memory.Fact, "The user may have ADHD")
	op.Pending = true
	m := w.learn("I think I might have ADHD", op)
	for _, call := range []modeltest.Reply{
		modeltest.Call("read_memory", `{"id":"`+m.ID+`"}`), modeltest.Call("recall_memory", `{"query":"adhd"}`),
		modeltest.Call("recall_memory", `{"query":`), modeltest.Call("read_memory", `{}`),
	} {
		w.is.Equal(w.chat(companion.Input{Text: "hm"}, call).Text, "ok") // a bad call does not end the turn
		lacks(t, w.prompt(), "ADHD")
	}
}

func TestTheToolLoopIsCapped(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if len(req.Tools) == 0 {
			return modeltest.Say("no idea")
		}
		return modeltest.Call("recall_memory", `{"query":"x"}`)
	})
	w.is.Equal(w.chat(companion.Input{Text: "hm"}).Text, "no idea")
	w.is.Equal(w.model.Calls(), 4)

	w.model.Respond(func(*model.Request) modeltest.Reply { return modeltest.Call("recall_memory", `{"query":"x"}`) })
	_, err := w.Chat(t.Context(), companion.Input{Scope: lin, Text: "hm"}, nil)
	w.is.True(errors.Is(err, companion.ErrBlank))
	w.is.Equal(w.model.Calls(), 8)
}

func TestOurToolsAndTheClientsInOneStep(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learn("my project lives in /srv/koi", kind(memory.Fact, "The project lives in /srv/koi"))
	ours := model.ToolCall{ID: "a", Name: "recall_memory", Arguments: `{"query":"project"}`,
		Extra: model.Extra{"extra_content": []byte(`{"google":{"thought_signature":"c2ln"}}`)}}
	theirs := model.ToolCall{ID: "b", Name: "shell", Arguments: `{"run":"ls"}`}
	w.model.Push(modeltest.Reply{ToolCalls: []model.ToolCall{ours, theirs}})
	var streamed model.ToolCall
	reply, err := w.Chat(t.Context(), agent(user("list the files")), func(d model.Delta) error {
		for _, piece := range d.ToolCalls {
			w.is.Equal(piece.Index, 0)
			streamed.ID, streamed.Name, streamed.Arguments = streamed.ID+piece.ID, streamed.Name+piece.Name, streamed.Arguments+piece.Arguments
		}
		return nil
	})
	w.is.NoErr(err)
	w.is.Equal(streamed, theirs)
	w.is.Equal(reply.Response.Message.ToolCalls, []model.ToolCall{theirs})
	first := w.model.Last()
	w.is.Equal(toolNames(first), []string{"shell", "recall_memory", "read_memory", "list_memories", "change_memory",
		"set_reminder", "list_reminders", "cancel_reminder", "mark_crisis"})

	w.pass(time.Hour)
	w.chat(agent(user("list the files"), reply.Response.Message, result("b", "main.go"), user("<reminder> policy")), modeltest.Say("One file."))
	second := w.model.Last().Messages
	w.is.Equal(second[:2], first.Messages)                          // the snapshot, and so its clock, is reused
	w.is.Equal(second[2].ToolCalls, []model.ToolCall{ours, theirs}) // one message, as Gemini signed it
	has(t, second[3].Text, "/srv/koi")
	w.is.Equal(second[4], result("b", "main.go"))
	w.is.Equal(w.texts(lin)[1:], []string{"list the files", "One file."})
}

func TestAForgetBetweenToolStepsDropsTheSnapshot(t *testing.T) {
	w := newWorld(t, companion.Options{})
	m := w.learn("my project lives in /srv/koi", kind(memory.Fact, "The project lives in /srv/koi"))
	asked := user("where does my project live, by the way?")
	step := w.chat(agent(asked), modeltest.Call("shell", `{}`)).Response.Message
	has(t, w.prompt(), "/srv/koi")
	w.forget(memory.Target{Memories: []string{m.ID}})
	w.forget(memory.Target{Phrase: "by the way"})
	w.chat(agent(asked, step, result(step.ToolCalls[0].ID, "done")))
	lacks(t, w.prompt(), "/srv/koi")
	w.is.True(!slices.Contains(w.texts(lin), asked.Text)) // nor does the step store its message again
}

func TestAReplyUnderWayDoesNotBringForgottenWordsBack(t *testing.T) {
	const question, answer = "who is my therapist?", "Doctor Plazmund."
	for name, c := range map[string]struct {
		target func(memory.Memory) memory.Target
		kept   bool
	}{
		"the memory":     {target: func(m memory.Memory) memory.Target { return memory.Target{Memories: []string{m.ID}} }},
		"a phrase":       {target: func(memory.Memory) memory.Target { return memory.Target{Phrase: "plazmund"} }},
		"something else": {target: func(memory.Memory) memory.Target { return memory.Target{Phrase: "年糕"} }, kept: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, companion.Options{})
			m := w.learn("my therapist is Doctor Plazmund", kind(memory.Fact, "Their therapist is Doctor Plazmund"))
			_, err := w.store.Append(t.Context(), lin.View(), memory.Message{Session: "cats", Text: "我家猫叫年糕"})
			w.is.NoErr(err)
			w.model.Push(modeltest.Reply{Chunks: []string{answer}})
			forget := sync.OnceFunc(func() { w.forget(c.target(m)) })
			_, err = w.Chat(t.Context(), companion.Input{Scope: lin, Session: "now", Text: question}, func(model.Delta) error {
				forget()
				return nil
			})
			w.is.NoErr(err)
			has(t, w.prompt(), "Plazmund")
			w.is.True(slices.Contains(w.texts(lin), question))
			w.is.Equal(slices.Contains(w.texts(lin), answer), c.kept)
		})
	}
}

func TestAToolStepAfterARestartIsNotANewMessage(t *testing.T) {
	w := newWorld(t, companion.Options{})
	step := w.chat(agent(user("build it")), modeltest.Call("shell", `{}`)).Response.Message
	w.restart()
	w.chat(agent(user("build it"), step, result(step.ToolCalls[0].ID, "done")), modeltest.Say("Built."))
	w.is.Equal(w.texts(lin), []string{"build it", "Built."})
}

func TestOurToolsAreLeftOutWhereTheyWouldHarm(t *testing.T) {
	w := newWorld(t, companion.Options{})
	for name, change := range map[string]func(*model.Request){
		"thinking":           func(q *model.Request) { q.Effort = model.EffortHigh },
		"DeepSeek's switch":  func(q *model.Request) { q.Extra = model.Extra{"thinking": []byte(`{"type":"enabled"}`)} },
		"JSON":               func(q *model.Request) { q.JSON = &model.Format{} },
		"a forced tool":      func(q *model.Request) { q.Extra = model.Extra{"tool_choice": []byte(`"required"`)} },
		"the memory persona": func(q *model.Request) { q.Model = "memory" },
	} {
		in := request(user("a"), assistant("b"), user("c"))
		change(in.Request)
		if w.chat(in); len(w.model.Last().Tools) > 0 {
			t.Errorf("tools were added beside %s", name)
		}
	}
	in := request(user("hi"))
	in.Request.Tools = []model.Tool{{Name: "recall_memory"}}
	reply := w.chat(in, modeltest.Call("recall_memory", `{}`))
	w.is.Equal(len(reply.Response.Message.ToolCalls), 1) // a client's tool of that name is the client's
}

func TestAModelThatDoesNotStreamStillReachesEmit(t *testing.T) {
	is := is.New(t)
	want := model.Message{Role: model.Assistant, Text: "On it.", ToolCalls: []model.ToolCall{{ID: "1", Name: "shell", Arguments: "{}"}}}
	m := model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
		return &model.Response{Message: want, Finish: model.FinishTools}, nil
	})
	got := model.Message{Role: model.Assistant}
	_, err := companion.New(m, nil, nil).Chat(t.Context(), agent(user("go")), func(d model.Delta) error {
		got.Text += d.Text
		for _, piece := range d.ToolCalls {
			got.ToolCalls = append(got.ToolCalls, piece.ToolCall)
		}
		return nil
	})
	is.NoErr(err)
	is.Equal(got, want)
}
