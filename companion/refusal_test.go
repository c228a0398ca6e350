package companion_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

var jie = memory.Scope{Owner: "阿杰"}

func hasTools(req *model.Request) bool { return len(req.Tools) > 0 }

// callsOf returns how many model calls a turn takes.
func (w *world) callsOf(in companion.Input) int {
	before := w.model.Calls()
	w.chat(in)
	return w.model.Calls() - before
}

func longTalk() (messages []model.Message) {
	for i := range 200 {
		messages = append(messages, user(fmt.Sprint("question ", i, " about the weather")), assistant("It is sunny today."))
	}
	return append(messages, user("and now?"))
}

func TestAConfirmedRefusalHoldsForAnHour(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.model.Refuse(400, "请求参数有误", hasTools)
	reply := w.chat(companion.Input{Text: "我的银行卡丢了"})
	has(t, stage(t, reply.Trace, "model").Reason+reply.Trace.Reason, "refused: the memory tools")
	w.is.Equal(w.model.Last().Effort, model.EffortNone) // only the field to blame is left out
	for _, neutral := range w.model.Requests()[1 : w.model.Calls()-1] {
		lacks(t, modeltest.Prompt(neutral), "银行卡")
	}
	w.is.Equal(w.callsOf(companion.Input{Scope: jie, Text: "hi"}), 1)

	w.model.Enforce(nil)
	w.pass(time.Hour)
	w.say("", "again")
	w.is.True(hasTools(w.model.Last()))
}

func TestOneUsersFailureLeavesTheOthersTheirTools(t *testing.T) {
	for name, fail := range map[string]func(*world){
		"once": func(w *world) { w.model.Push(modeltest.Fail(500, "tool worker crashed")) },
		"for a moment": func(w *world) {
			w.model.Push(modeltest.Fail(500, "tool worker crashed"), modeltest.Fail(500, "tool worker crashed"))
		},
		"for that text": func(w *world) {
			w.model.Refuse(500, "cannot parse the tool call", func(req *model.Request) bool {
				return hasTools(req) && strings.Contains(modeltest.Prompt(req), "{{{")
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, companion.Options{})
			fail(w)
			w.say("", "{{{")
			w.is.Equal(w.callsOf(companion.Input{Scope: jie, Text: "hi"}), 1)
			w.is.True(hasTools(w.model.Last()))
			w.is.Equal(w.model.Last().Effort, model.EffortNone)
		})
	}
}

func TestALongPromptIsTrimmedWhateverTheWords(t *testing.T) {
	for _, words := range []string{
		"Range of input length should be [1, 30720]", "Your request exceeded model token limit: 8192", "Prompt 超长",
		"The input token count (9000) exceeds the maximum number of tokens allowed (8192).", "",
	} {
		w := newWorld(t, companion.Options{})
		w.model.Refuse(400, words, func(req *model.Request) bool { return prompt.Cost(req.Messages...) > 1500 })
		w.is.Equal(w.chat(request(longTalk()...)).Trace.Status, companion.Degraded)
		has(t, w.prompt(), "question 199", "and now?")
		w.is.True(hasTools(w.model.Last()))
		next := append(longTalk(), assistant("ok"), user("and then?"))
		w.is.Equal(w.callsOf(request(next...)), 1)

		_, err := w.Chat(t.Context(), agent(longTalk()...), nil)
		w.is.True(err != nil) // an agent is told, so that it compacts

		w.model.Enforce(nil)
		w.pass(time.Hour)
		w.chat(request(append(next, assistant("ok"), user("and later?"))...))
		has(t, w.prompt(), "question 0 ") // the smaller size has expired
	}
}

func TestOneUsersLimitShortensNoOtherConversation(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.model.Refuse(400, "maximum context length is 8192 tokens", func(req *model.Request) bool {
		return prompt.Cost(req.Messages...)+req.MaxTokens > 8192
	})
	other := func(text string) int {
		w.chat(companion.Input{Scope: jie, Text: text})
		return len(w.model.Last().Messages)
	}
	sent := 0
	for i := range 15 {
		sent = other(fmt.Sprint("第", i, "句", strings.Repeat("很长", 30)))
	}
	greedy := request(longTalk()...)
	greedy.Request.MaxTokens = 7200
	w.chat(greedy)
	w.is.Equal(w.model.Last().MaxTokens, 7200)
	w.is.Equal(other("还在吗"), sent+2)
	w.restart()
	w.is.Equal(other("重启之后呢"), sent+4)
}

func TestAClientsOwnFieldIsNeverDropped(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.model.Refuse(400, "bad temperature", func(req *model.Request) bool { return req.Temperature != nil })
	in := request(longTalk()...)
	in.Request.Temperature = new(0.7)
	_, err := w.Chat(t.Context(), in, nil)
	refusal, _ := errors.AsType[*model.StatusError](err)
	w.is.Equal(refusal.Message, "bad temperature")
	w.is.True(w.model.Calls() <= 8) // the tries are bounded

	card := &persona.Card{Name: "Ada", Model: persona.ModelSettings{Temperature: new(0.7)}}
	reply := w.chat(companion.Input{Persona: card, Text: "hi"})
	has(t, reply.Trace.Reason, "temperature") // a persona's is left out, and the trace says so
}
