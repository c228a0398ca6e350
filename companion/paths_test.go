package companion_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/fake"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/langchain"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// A path takes one message through a turn. It calls meanwhile while the model writes, and returns the prompt.
type path func(w *world, v memory.View, text, reply string, meanwhile func()) string

var paths = map[string]path{
	"Chat with text": func(w *world, v memory.View, text, reply string, meanwhile func()) string {
		return chatPath(w, companion.Input{View: &v, Text: text}, reply, meanwhile)
	},
	"Chat with a request": func(w *world, v memory.View, text, reply string, meanwhile func()) string {
		return chatPath(w, companion.Input{View: &v, Request: request(user(text)).Request}, reply, meanwhile)
	},
	"Prepare and Record": func(w *world, v memory.View, text, reply string, meanwhile func()) string {
		return hostedPath(w, companion.Input{View: &v, Text: text}, reply, meanwhile, w.Engine)
	},
	"a host agent, recorded by a new engine": func(w *world, v memory.View, text, reply string, meanwhile func()) string {
		return hostedPath(w, companion.Input{View: &v, Text: text, Agent: true}, reply, meanwhile, companion.New(nil, w.store, &w.opts))
	},
	"a langchain memory": func(w *world, v memory.View, text, reply string, meanwhile func()) string {
		m, inputs := langchain.New(w.store, v, &langchain.Options{Now: w.now}), map[string]any{"input": text}
		loaded, err := m.LoadMemoryVariables(w.t.Context(), inputs)
		w.is.NoErr(err)
		meanwhile()
		w.is.NoErr(m.SaveContext(w.t.Context(), inputs, map[string]any{"text": reply}))
		return loaded["history"].(string)
	},
	"a wrapped langchain model": func(w *world, v memory.View, text, reply string, meanwhile func()) string {
		llm := &spy{LLM: fake.NewFakeLLM([]string{reply}), meanwhile: meanwhile}
		_, err := llms.GenerateFromSinglePrompt(w.t.Context(), langchain.New(w.store, v, &langchain.Options{Now: w.now}).Wrap(llm), text)
		w.is.NoErr(err)
		return llm.prompt
	},
}

func chatPath(w *world, in companion.Input, reply string, meanwhile func()) string {
	w.model.Respond(func(*model.Request) modeltest.Reply {
		meanwhile()
		return modeltest.Say(reply)
	})
	w.chat(in)
	w.flush()
	return w.prompt()
}

func hostedPath(w *world, in companion.Input, reply string, meanwhile func(), recorder *companion.Engine) string {
	turn, err := w.Prepare(w.t.Context(), in)
	w.is.NoErr(err)
	meanwhile()
	_, err = recorder.Record(w.t.Context(), throughJSON(w, turn), &model.Response{Message: assistant(reply)})
	w.is.NoErr(err)
	return modeltest.Prompt(turn.Request)
}

func throughJSON(w *world, turn *companion.Turn) (again *companion.Turn) {
	data, err := json.Marshal(turn)
	w.is.NoErr(errors.Join(err, json.Unmarshal(data, &again)))
	return again
}

type spy struct {
	*fake.LLM
	meanwhile func()
	prompt    string
}

func (s *spy) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	s.prompt = fmt.Sprint(messages)
	s.meanwhile()
	return s.LLM.GenerateContent(ctx, messages, options...)
}

func (w *world) learnSensitive() memory.Memory {
	op := kind(memory.Fact, "用户在吃舍曲林")
	op.Labels = memory.Sensitive
	return w.learn("我在吃舍曲林", op)
}

// labelsOf returns the labels of the stored message with that text.
func (w *world) labelsOf(text string) memory.Labels {
	for m, err := range w.store.Messages(w.t.Context(), lin.Everything(), memory.MessageQuery{}) {
		if w.is.NoErr(err); m.Text == text {
			return m.Labels
		}
	}
	w.t.Fatalf("%q is not stored", text)
	return 0
}

func TestTheRulesOfATurnHoldOnEveryPath(t *testing.T) {
	const question, answer = "舍曲林该几点吃", "舍曲林早上吃"
	nothing := func() {}
	rules := map[string]func(w *world, through path){
		"a reply takes the labels of what it draws on": func(w *world, through path) {
			w.learnSensitive()
			has(w.t, through(w, lin.View(), question, answer, nothing), "用户在吃舍曲林")
			w.is.Equal(w.labelsOf(answer), memory.Sensitive)
		},
		"a reply that draws on nothing has no label": func(w *world, through path) {
			w.learnSensitive()
			through(w, lin.View(), question, "问问医生吧", nothing)
			w.is.Equal(w.labelsOf("问问医生吧"), memory.Labels(0))
		},
		"a view hides what it denies": func(w *world, through path) {
			w.learnSensitive()
			lacks(w.t, through(w, memory.View{Scope: lin, Deny: memory.Sensitive}, question, answer, nothing), "在吃舍曲林")
		},
		"a hidden memory is not shown": func(w *world, through path) {
			w.apply(memory.Op{Op: memory.OpHide, ID: w.learnSensitive().ID})
			lacks(w.t, through(w, lin.View(), question, answer, nothing), "在吃舍曲林")
		},
		"a forget reaches the reply in flight": func(w *world, through path) {
			m := w.learnSensitive()
			through(w, lin.View(), question, answer, func() { w.forget(memory.Target{Memories: []string{m.ID}}) })
			w.is.Equal(w.texts(lin), []string{question})
		},
		"what follows a turn is written": func(w *world, through path) {
			m := w.learn("年糕是我的猫", kind(memory.Episode, "用户带猫年糕去打疫苗"))
			through(w, lin.View(), "年糕的疫苗", "打过了", nothing)
			m, err := w.store.Memory(w.t.Context(), lin.View(), m.ID)
			w.is.NoErr(err)
			w.is.True(!m.Used.IsZero())
		},
		"review gives way to the reply": func(w *world, through path) {
			replying := false
			through(w, lin.View(), question, answer, func() { replying = w.store.Chat().Replying(lin.Owner) })
			w.is.True(replying)
		},
	}
	for name, through := range paths {
		for rule, check := range rules {
			t.Run(name+"/"+rule, func(t *testing.T) { check(newWorld(t, companion.Options{}), through) })
		}
	}
}

func TestRecordLetsReviewGoOnAndNeedsNoFlush(t *testing.T) {
	w := newWorld(t, companion.Options{})
	hostedPath(w, companion.Input{Scope: lin, Text: "早"}, "早呀", func() {}, w.Engine)
	w.is.True(!w.store.Chat().Replying(lin.Owner))
	traces, err := w.Traces(t.Context(), lin.View(), 0)
	w.is.NoErr(err)
	w.is.Equal(len(traces), 1)
}

func TestAToolsLabelsOutliveTheEngine(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learnSensitive()
	turn, err := w.Prepare(t.Context(), companion.Input{View: &memory.View{Scope: lin}, Text: "hello"})
	w.is.NoErr(err)
	found, err := w.RunTool(t.Context(), throughJSON(w, turn), model.ToolCall{Name: "recall_memory", Arguments: `{"query":"舍曲林"}`})
	w.is.NoErr(err)
	has(t, found, "舍曲林")
	w.restart()
	_, err = w.Record(t.Context(), turn, &model.Response{Message: assistant("Take your pills.")})
	w.is.NoErr(err)
	w.is.Equal(w.labelsOf("Take your pills."), memory.Sensitive)
}

func TestATurnOfFormat1StillRecords(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learnSensitive()
	var turn *companion.Turn
	data, err := os.ReadFile("testdata/turn-format-1.json")
	w.is.NoErr(errors.Join(err, json.Unmarshal(data, &turn)))
	_, err = w.Record(t.Context(), turn, &model.Response{Message: assistant("舍曲林早上吃")})
	w.is.NoErr(err)
	w.is.Equal(w.labelsOf("舍曲林早上吃"), memory.Sensitive)
	mood, err := w.Mood(t.Context(), companion.Input{Scope: lin})
	w.is.NoErr(err)
	w.is.Equal(len(mood.Changes), 1) // the thanks that it held

	turn.State = []byte(`{"version":99}`)
	_, err = w.Record(t.Context(), turn, nil)
	w.is.True(errors.Is(err, companion.ErrInvalid) && strings.Contains(err.Error(), "format 99"))
}

func TestTheLastWriterDoesNotWin(t *testing.T) {
	w := newWorld(t, companion.Options{})
	slow := companion.New(w.model, w.store, &w.opts)
	_, err := slow.Chat(t.Context(), companion.Input{Scope: lin, Session: "a", Text: "你真笨，讨厌你"}, nil)
	w.is.NoErr(err)
	w.pass(time.Minute)
	w.say("b", "谢谢你，最喜欢你了")
	w.flush()
	want, err := w.Mood(t.Context(), companion.Input{Scope: lin})
	w.is.NoErr(errors.Join(err, slow.Flush(t.Context())))
	w.restart()
	got, err := w.Mood(t.Context(), companion.Input{Scope: lin})
	w.is.NoErr(err)
	w.is.Equal(got.Feeling, want.Feeling) // the older turn's mood was written last
}
