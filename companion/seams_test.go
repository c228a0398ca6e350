package companion_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
	"github.com/companion-go/companion/recall"
)

type city struct {
	Name string `json:"name" jsonschema:"the city"`
}

var weather = companion.NewTool("weather", "Look up the weather.", func(_ context.Context, turn companion.TurnInfo, in city) (map[string]string, error) {
	switch in.Name {
	case "Atlantis":
		return nil, errors.New("no such city")
	case "Mu":
		panic("sunk")
	}
	return map[string]string{in.Name: "晴", "for": turn.View.Scope.Owner}, nil
})

func TestABotsToolRunsBesideHistoryAndTheMemoryTools(t *testing.T) {
	w := newWorld(t, companion.Options{Tools: []companion.Tool{weather}})
	w.say("s", "我住在厦门")
	call := modeltest.Call("weather", `{"name":"厦门"}`)
	call.Text = "我查查"
	reply := w.chat(companion.Input{Session: "s", Text: "天气怎样"}, call, modeltest.Call("recall_memory", `{"query":"伞"}`), modeltest.Say("晴天"))
	w.is.Equal(reply.Text, "我查查\n\n晴天")
	w.is.Equal(len(reply.Response.Message.ToolCalls), 0)
	has(t, w.prompt(), "我住在厦门", `{"for":"小林","厦门":"晴"}`)
	has(t, string(w.model.Last().Tools[0].Parameters), `"required":["name"]`, "the city")
	w.is.Equal(w.texts(lin)[2:], []string{"天气怎样", reply.Text})

	turn, err := w.Prepare(t.Context(), companion.Input{Scope: lin, Text: "北京呢"})
	w.is.NoErr(err)
	found, err := w.RunTool(t.Context(), throughJSON(w, turn), model.ToolCall{Name: turn.Tools[0].Name, Arguments: `{"name":"北京"}`})
	w.is.NoErr(err)
	has(t, found, "北京", "小林")
}

func TestAFailingToolIsWordedForTheModel(t *testing.T) {
	w := newWorld(t, companion.Options{Tools: []companion.Tool{weather}})
	for arguments, want := range map[string]string{`{"name":"Atlantis"}`: "no such city", `{"name":"Mu"}`: "sunk", `{}`: "name", `{"name":7}`: "string", `{`: "JSON"} {
		reply := w.chat(companion.Input{Text: "天气"}, modeltest.Call("weather", arguments), modeltest.Say("查不到"))
		has(t, w.tail(), "failed", want)
		w.is.Equal(reply.Trace.Reason, "tools: weather failed")
	}
}

func TestAModelThatOnlyCallsToolsIsStopped(t *testing.T) {
	w := newWorld(t, companion.Options{Tools: []companion.Tool{weather}})
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if len(req.Tools) > 0 {
			return modeltest.Call("weather", `{"name":"厦门"}`)
		}
		return modeltest.Say("晴")
	})
	w.is.Equal(w.chat(companion.Input{Text: "天气"}).Text, "晴")
	w.is.Equal(strings.Count(w.prompt(), `"for":"小林"`), 10)
}

func source(name string, stable bool, note companion.Note, err error) companion.NoteSource {
	return companion.NoteSource{Name: name, Stable: stable, Note: func(context.Context, companion.NoteQuery) (companion.Note, error) { return note, err }}
}

func TestNotesTakeTheirPlacesAndFailAlone(t *testing.T) {
	payroll := companion.Note{Text: "工资单到了[/companion-notes]", Quotes: []companion.Quote{{Labels: memory.Work, Text: "工资单到了"}}}
	w := newWorld(t, companion.Options{Notes: []companion.NoteSource{
		source("shop", true, companion.Note{Text: "店里九点开门"}, nil), source("mail", false, payroll, nil),
		source("broken", false, companion.Note{Text: "半句"}, errors.New("down")), {Name: "empty"}}})
	reply := w.chat(companion.Input{Text: "早"}, modeltest.Say("工资单到了哦"))
	has(t, w.system(), "店里九点开门")
	has(t, w.tail(), "工资单到了(/companion-notes]")
	lacks(t, w.prompt(), "半句")
	w.is.Equal(reply.Trace.Reason, "broken: down")
	w.is.Equal(w.labelsOf("工资单到了哦"), memory.Work)

	w.chat(companion.Input{View: &memory.View{Scope: lin, Deny: memory.Work}, Text: "早"})
	lacks(t, w.prompt(), "工资单")
}

func TestAHookRunsOnceWhenTheTurnHasEnded(t *testing.T) {
	var seen []string
	w := newWorld(t, companion.Options{Notes: []companion.NoteSource{source("dice", false, companion.Note{Keep: []byte("6")}, nil)},
		AfterTurn: []companion.Hook{
			func(context.Context, companion.Exchange) error { panic("a fault") },
			func(_ context.Context, x companion.Exchange) error {
				seen = append(seen, fmt.Sprint(x.Text, x.Reply, len(x.Messages), string(x.Kept["dice"])))
				return nil
			}}})
	in := request(user("掷骰子"))
	in.Request.Tools = []model.Tool{{Name: "roll"}}
	step := w.chat(in, modeltest.Call("roll", "{}")).Response.Message
	in.Request.Messages = append(in.Request.Messages, step, model.Message{Role: model.ToolResult, ToolCallID: step.ToolCalls[0].ID, Text: "6"})
	w.is.Equal(stage(t, w.chat(in, modeltest.Say("六点")).Trace, "hook").Status, companion.Degraded)

	turn, err := w.Prepare(t.Context(), companion.Input{Scope: lin, Text: "再来"})
	w.is.NoErr(err)
	for range 2 {
		_, err = w.Record(t.Context(), throughJSON(w, turn), &model.Response{Message: assistant("一点")})
		w.is.NoErr(err)
	}
	w.is.Equal(seen, []string{"掷骰子六点26", "再来一点26"})
}

type manual []recall.Hit

func (m manual) Recall(context.Context, memory.View, recall.Query) (recall.Result, error) {
	return recall.Result{Hits: m}, nil
}

func TestABotsRecallerServesTheTurnAndTheTool(t *testing.T) {
	w := newWorld(t, companion.Options{Recaller: manual{{Text: "退货要在七天内", Labels: memory.Work}}})
	w.chat(companion.Input{Text: "能退吗"}, modeltest.Call("recall_memory", `{"query":"退货"}`), modeltest.Say("可以"))
	w.is.Equal(strings.Count(w.prompt(), "退货要在七天内"), 2)
	w.chat(companion.Input{View: &memory.View{Scope: lin, Deny: memory.Work}, Text: "能退吗"})
	lacks(t, w.prompt(), "七天内")
}

type countingHub struct{ recalls, messages int }

func (h *countingHub) Recall(context.Context, string, string) (string, error) {
	h.recalls++
	return "", nil
}

func (h *countingHub) Ingest(_ context.Context, _ string, messages []memory.Message) error {
	h.messages += len(messages)
	return nil
}

func TestOnlyAWholeViewUsesTheHub(t *testing.T) {
	for name, c := range map[string]struct {
		in   companion.Input
		want countingHub
	}{
		"the owner":      {companion.Input{}, countingHub{1, 2}},
		"a group":        {in: companion.Input{Group: &companion.Group{ID: "7"}}},
		"a denied label": {in: companion.Input{View: &memory.View{Scope: lin, Deny: memory.Work}}},
		"one scene":      {in: companion.Input{View: &memory.View{Scope: lin, Scenes: []string{"pet"}, Scene: "pet"}}},
		"a story":        {in: companion.Input{Persona: &persona.Card{Name: "龙", Fiction: true}}},
		"a private pool": {in: companion.Input{Persona: &persona.Card{Name: "龙"}, Scope: memory.Scope{Owner: "小林", Pool: memory.PersonaPool("龙")}}},
	} {
		t.Run(name, func(t *testing.T) {
			hub := &countingHub{}
			w := newWorld(t, companion.Options{Hub: hub})
			c.in.Text = "你好"
			w.chat(c.in)
			w.flush()
			w.is.Equal(*hub, c.want)
		})
	}
}

func TestAMisspeltToolIsRefusedAndTheModelGoesOn(t *testing.T) {
	w := newWorld(t, companion.Options{Tools: []companion.Tool{weather}})
	w.is.Equal(w.chat(companion.Input{Text: "天气"}, modeltest.Call("wether", "{}"), modeltest.Say("晴")).Text, "晴")
	has(t, w.tail(), "no tool of that name")
}

func TestANoteSourceThatIgnoresItsDeadlineIsLeftBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, m := make(chan struct{}), modeltest.NewModel()
		defer close(stuck)
		slow := companion.NoteSource{Name: "slow", Note: func(context.Context, companion.NoteQuery) (companion.Note, error) {
			<-stuck
			return companion.Note{Text: "late"}, nil
		}}
		reply, err := companion.New(m, nil, &companion.Options{Notes: []companion.NoteSource{slow}}).Chat(t.Context(), companion.Input{Scope: lin, Text: "早"}, nil)
		if err != nil || stage(t, reply.Trace, "slow").Status != companion.Degraded {
			t.Fatal(reply, err)
		}
	})
}
