package server_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/persona"
)

func TestPlainAnswer(t *testing.T) {
	is := is.New(t)
	m := modeltest.NewModel(modeltest.Reply{Text: "好名字", Usage: model.Usage{Input: 9, Cached: 4, Output: 3}})
	s := serve(t, m, nil)
	status, answer := s.call(chatPath, `{"seed":7,"n":1,`+plain[1:], "X-Companion-Session", "s1")
	is.Equal(status, http.StatusOK)
	is.Equal(answer.Get(`[object,model,choices.0.message.content,choices.0.finish_reason,usage.total_tokens,companion.session]`).Raw,
		`["chat.completion","companion","好名字","stop",12,"s1"]`)
	is.Equal(string(m.Last().Extra["seed"]), "7") // unknown fields go upstream
	is.Equal(s.stored(), []string{"我家猫叫年糕", "好名字"})
}

func TestTokensArriveAsTheyComeAndFinishFollowsTheSave(t *testing.T) {
	is, hold := is.New(t), make(chan struct{})
	s := serve(t, modeltest.NewModel(modeltest.Reply{Chunks: []string{"好", "名字"}, Hold: hold, Usage: model.Usage{Input: 9, Output: 3}}), nil)
	stream := s.stream(t.Context(), streamed)
	is.Equal(gjson.Get(stream.next(), "choices.0.delta").Raw, `{"content":"好","role":"assistant"}`)
	close(hold)
	is.Equal(gjson.Get(stream.next(), "choices.0.delta.content").Str, "名字")
	is.Equal(gjson.Get(stream.next(), "choices.0.finish_reason").Str, "stop")
	is.Equal(s.stored(), []string{"我家猫叫年糕", "好名字"})
	_, tail := stream.rest()
	is.Equal(tail.Get(`[0.choices,0.usage.total_tokens,1]`).Raw, `[[],12,"[DONE]"]`)
}

func TestClientToolCallIsSentOnce(t *testing.T) {
	s := serve(t, modeltest.NewModel(modeltest.Call("weather", `{"city":"厦门"}`)), nil)
	_, all := s.stream(t.Context(), `{"tools":[{"type":"function","function":{"name":"weather"}}],`+streamed[1:]).rest()
	is.New(t).Equal(all.Get(`#.choices.0.delta.tool_calls.0.function`).Raw, `[{"arguments":"{\"city\":\"厦门\"}","name":"weather"}]`)
	is.New(t).True(strings.Contains(all.Raw, `"finish_reason":"tool_calls"`))
}

func TestIdenticalRequestJoinsTheCallInFlight(t *testing.T) {
	is, hold := is.New(t), make(chan struct{})
	m := modeltest.NewModel(modeltest.Reply{Chunks: []string{"好", "名字"}, Hold: hold}, modeltest.Say("给阿杰"), modeltest.Say("再答"))
	s := serve(t, m, nil)
	ctx, hangUp := context.WithCancel(t.Context())
	s.stream(ctx, streamed).next()
	second := s.stream(t.Context(), streamed)
	hangUp() // the call lives on for the second client

	text, _ := s.stream(t.Context(), streamed, "Authorization", "Bearer guest").rest()
	is.Equal(text, "给阿杰") // another owner never joins
	close(hold)
	text, _ = second.rest()
	is.Equal(text, "好名字")
	is.Equal(s.stored(), []string{"我家猫叫年糕", "好名字"})
	text, _ = s.stream(t.Context(), streamed).rest()
	is.Equal(text, "再答") // once delivered, it is answered afresh
}

func TestLastClientHangingUpCancelsTheModel(t *testing.T) {
	is := is.New(t)
	m := modeltest.NewModel(modeltest.Reply{Chunks: []string{"好", "名字"}, Hold: make(chan struct{})})
	s := serve(t, m, nil)
	ctx, hangUp := context.WithCancel(t.Context())
	s.stream(ctx, streamed).next()
	hangUp()
	is.NoErr(m.WaitCancelled(t.Context(), 1))
}

func TestCutStreamIsAnError(t *testing.T) {
	is, cut := is.New(t), modeltest.Reply{Text: "好", Cut: true}
	s := serve(t, modeltest.NewModel(cut, cut), nil)
	_, all := s.stream(t.Context(), streamed).rest()
	is.Equal(all.Get(`[#,0.choices.0.finish_reason,1.error.code]`).Raw, `[2,null,"upstream_cut"]`)
	status, _ := s.call(chatPath, plain)
	is.Equal(status, http.StatusBadGateway)
	is.True(!strings.Contains(strings.Join(s.stored(), ""), "好")) // half an answer is not remembered
}

func TestProviderRefusals(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel()
	s := serve(t, m, nil)
	for upstream, want := range map[int]int{400: 400, 402: 402, 429: 429, 503: 503, 401: 502, 301: 502} {
		m.Respond(func(*model.Request) modeltest.Reply {
			return modeltest.Reply{Status: upstream, Error: "why", RetryAfter: 7}
		})
		resp := s.send(t.Context(), chatPath, streamed)
		is.Equal(resp.StatusCode, want)
		is.Equal(resp.Header.Get("Retry-After"), "7")
	}
}

func TestModelURLThatLeadsBackIsRefused(t *testing.T) {
	is := is.New(t)
	a, b := serve(t, nil, nil), serve(t, nil, nil)
	point := func(from, to *site, key string) *openai.Client {
		client, err := openai.New(to.url+"/v1", "companion", &openai.Options{Key: key})
		is.NoErr(err)
		from.Engine = companion.New(client, from.Store, nil)
		return client
	}
	looped := func() {
		status, answer := a.call(chatPath, plain)
		is.Equal(status, http.StatusLoopDetected)
		is.True(strings.Contains(answer.Get("error.message").Str, "leads back to this server"))
	}
	client := point(a, a, "a-wrong-key")
	looped()
	_, err := client.Generate(a.server.Mark(t.Context()), &model.Request{}, nil)
	is.True(strings.Contains(err.Error(), "leads back")) // background work too
	point(a, b, token)
	point(b, a, token)
	looped()
}

func TestWithoutAModel(t *testing.T) {
	is := is.New(t)
	s := serve(t, nil, &server.Options{NoModel: "set COMPANION_MODEL_URL"})
	status, answer := s.call(chatPath, streamed)
	is.Equal(status, http.StatusServiceUnavailable)
	is.Equal(answer.Get("error.message").Str, "set COMPANION_MODEL_URL")
	_, health := s.call("/health", "")
	is.Equal(health.Get(`[status,reasons]`).Raw, `["degraded",["model: set COMPANION_MODEL_URL"]]`)
}

func TestPersonaAnswersWithoutAStore(t *testing.T) {
	for name, breakIt := range map[string]func(*site){
		"broken": func(s *site) { _ = s.Store.Close() },
		"absent": func(s *site) { s.Backend = server.Backend{Engine: companion.New(modeltest.NewModel(), nil, nil)} },
	} {
		t.Run(name, func(t *testing.T) {
			is, s := is.New(t), serve(t, modeltest.NewModel(), nil)
			breakIt(s)
			_, answer := s.call(chatPath, plain)
			is.Equal(answer.Get("choices.0.message.content").Str, "ok")
			status, health := s.call("/health", "")
			is.Equal(status, http.StatusOK)
			is.Equal(health.Get("status").Str, "degraded")
			is.True(len(health.Get("checks.memory").Str) > len("ok"))
			_, models := s.call("/v1/models", "")
			is.Equal(models.Get("data.0.id").Str, "companion")
			status, _ = s.call("/v1/ingest", `{"messages":[{"text":"早"}]}`)
			is.True(status >= http.StatusInternalServerError)
		})
	}
}

func TestModelNamesAPersona(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel()
	s := serve(t, m, nil)
	_, err := s.Personas.For("小林", "zh").Create(t.Context(), &persona.Card{Name: "老周", Background: "修钟表的"})
	is.NoErr(err)
	_, list := s.call("/v1/models", "")
	is.True(list.Get(`data.#(id=="memory")`).Exists())
	is.True(list.Get(`data.#(id=="老周")`).Exists())
	for _, id := range list.Get("data.#.id").Array() {
		status, _ := s.call("/v1/models/"+id.Str, "")
		is.Equal(status, http.StatusOK)
		status, _ = s.call(chatPath, strings.Replace(plain, "companion", id.Str, 1))
		is.Equal(status, http.StatusOK) // whatever is listed answers
		is.Equal(strings.Contains(modeltest.Prompt(m.Last()), "修钟表的"), id.Str == "老周")
	}
	status, answer := s.call(chatPath, strings.Replace(plain, "companion", "老周", 1), "Authorization", "Bearer guest")
	is.Equal(status, http.StatusNotFound) // a persona belongs to its owner
	is.Equal(answer.Get("error.code").Str, "model_not_found")
}

func TestPanicEndsOnlyItsTurn(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel()
	s := serve(t, m, nil)
	m.Respond(func(*model.Request) modeltest.Reply { panic("fault") })
	status, _ := s.call(chatPath, plain)
	is.Equal(status, http.StatusInternalServerError)
	m.Respond(nil)
	status, _ = s.call(chatPath, plain)
	is.Equal(status, http.StatusOK)
}
