package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"

	"bufio"
	"encoding/json"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/responses"
)

const responsesPath = "/v1/responses"

func TestResponsesRunsFunctionToolsAndStreams(t *testing.T) {
	is := is.New(t)
	m := modeltest.NewModel(modeltest.Call("weather", `{"city":"厦门"}`),
		modeltest.Reply{Reasoning: "嗯", Chunks: []string{"晴", "天"}, Usage: model.Usage{Input: 9, Cached: 4}}, modeltest.Reply{Text: "半", Cut: true})
	s := serve(t, m, nil)
	const start = `{"instructions":"Be brief.","tools":[{"type":"function","name":"weather"}],` +
		`"input":[{"role":"user","content":[{"type":"input_text","text":"厦门天气怎样"}]}`
	status, first := s.call(responsesPath, start+`]}`)
	is.Equal(status, http.StatusOK)
	call := first.Get("output.0")
	is.Equal(call.Get("arguments").Str, `{"city":"厦门"}`)
	is.True(strings.Contains(m.Last().Messages[0].Text, "Be brief."))

	resp := s.send(t.Context(), responsesPath,
		start+","+call.Raw+`,{"type":"function_call_output","call_id":`+call.Get("call_id").Raw+`,"output":"sunny"}],"stream":true}`)
	_, all := events{bufio.NewScanner(resp.Body)}.rest()
	is.Equal(all.Get("0.type").Str, "response.created")
	is.Equal(all.Get(`#(type="response.output_text.delta")#.delta`).Raw, `["晴","天"]`)
	done := all.Get(`#(type="response.completed").response`)
	is.Equal(done.Get("output.#.type").Raw, `["reasoning","message"]`)
	is.Equal(done.Get("usage.input_tokens_details.cached_tokens").Int(), int64(4))
	is.Equal(m.Last().Messages[len(m.Last().Messages)-1].Text, "sunny")
	is.Equal(s.stored(), []string{"厦门天气怎样", "晴天"})

	_, all = events{bufio.NewScanner(s.send(t.Context(), responsesPath, `{"input":"再说","stream":true}`).Body)}.rest()
	is.Equal(all.Get("@reverse.0.type").Str, "response.failed") // a cut answer is no short one
}

func TestResponsesNamesWhatItCannotServe(t *testing.T) {
	is, s := is.New(t), serve(t, modeltest.NewModel(), nil)
	for body, want := range map[string]string{
		`{"input":"a","previous_response_id":"r"}`:       "previous_response_id",
		`{"input":"a","tools":[{"type":"web_search"}]}`:  "tools[0]",
		`{"input":[{"type":"item_reference","id":"m"}]}`: "input[0]",
		`{"model":"xi"}`: "input must",
	} {
		status, answer := s.call(responsesPath, body)
		is.Equal(status, http.StatusBadRequest)
		is.True(strings.Contains(answer.Get("error.message").Str, want))
	}
}

func TestAForeignOriginIsToldTheSetting(t *testing.T) {
	_, answer := serve(t, nil, nil).call("/v1/models", "", "Origin", "tauri://localhost")
	is.New(t).True(strings.Contains(answer.Get("error.message").Str, "config set origins"))
}

func FuzzResponsesRequest(f *testing.F) {
	f.Add(`{"input":[{"type":"reasoning","summary":[]},{"role":"assistant","content":"好"},{"type":"function_call"}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		var r responses.Request
		if json.Unmarshal([]byte(body), &r) == nil {
			if q, err := r.Chat(); err == nil && len(q.Messages) == 0 {
				t.Fatal("a request with no messages was taken")
			}
		}
	})
}
