package langchain_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/langchain"
	"github.com/companion-go/companion/internal/refusal"
)

// strict streams an answer, unless the path refused finds anything in the request. Last reads the newest request.
func strict(t *testing.T, refused, stream string) (url string, last func(path string) string) {
	var newest atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if newest.Store(body); gjson.GetBytes(body, refused).Exists() {
			http.Error(w, `{"type":"error","error":{"message":"no"}}`, http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, stream)
	}))
	t.Cleanup(server.Close)
	return server.URL, func(path string) string { return gjson.GetBytes(newest.Load().([]byte), path).Raw }
}

func ask(effort model.Effort) *model.Request {
	return &model.Request{Effort: effort, Temperature: new(0.2), MaxTokens: 4000,
		Messages: []model.Message{{Role: model.System, Text: "s"}, {Role: model.User, Text: "早"}}}
}

func TestEachGenerationOfClaudeGetsWhatItTakes(t *testing.T) {
	for name, c := range map[string]struct {
		effort        model.Effort
		refused, want string
	}{
		"adaptive only":  {model.EffortHigh, `thinking.budget_tokens`, `[{"type":"adaptive"},"high",4000]`},
		"budget only":    {model.EffortLow, `output_config`, `[{"budget_tokens":1024,"type":"enabled"},4000]`},
		"no temperature": {model.EffortNone, `temperature`, `[{"type":"disabled"},4000]`},
		"always thinks":  {model.EffortNone, `[thinking].#(type=="disabled")`, `[{"type":"adaptive"},"low",8096]`},
		"no cache":       {"", `system.0.cache_control`, `[0.2,4000]`},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			url, last := strict(t, c.refused, anthropicStream)
			m, err := langchain.NewAnthropic(url, "m", "key", nil)
			is.NoErr(err)
			_, err = refusal.ForHelpers(m, nil, nil).Generate(t.Context(), ask(c.effort), nil)
			is.NoErr(err)
			is.Equal(last(`[thinking,output_config.effort,temperature,max_tokens]`), c.want)
		})
	}
}

func TestClaudesThinkingGoesBackWithItsToolCalls(t *testing.T) {
	is := is.New(t)
	url, last := strict(t, "thinking.budget_tokens", `
data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}
data: {"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"嗯"}}
data: {"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2ln"}}
data: {"type":"content_block_stop","index":0}
data: {"type":"content_block_start","index":1,"content_block":{"type":"redacted_thinking","data":"eA=="}}
data: {"type":"content_block_stop","index":1}
data: {"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"t","name":"f","input":{}}}
data: {"type":"content_block_stop","index":2}
data: {"type":"message_stop"}`)
	m, err := langchain.NewAnthropic(url, "m", "key", nil)
	is.NoErr(err)
	req := ask(model.EffortMedium)
	req.Tools = []model.Tool{{Name: "f"}}
	resp, err := m.Generate(t.Context(), req, nil)
	is.NoErr(err)
	is.Equal(resp.Message.Reasoning, "嗯")
	is.Equal(resp.Message.ToolCalls, []model.ToolCall{{ID: "t", Name: "f", Arguments: "{}"}})

	req.Messages = append(req.Messages, resp.Message, model.Message{Role: model.ToolResult, ToolCallID: "t", Text: "猫"})
	_, err = m.Generate(t.Context(), req, nil)
	is.NoErr(err)
	is.Equal(last(`messages.1.content.[0.signature,0.thinking,1.data,2.id]`), `["c2ln","嗯","eA==","t"]`)
}

func TestOllamaIsAskedForAContextThatFits(t *testing.T) {
	is := is.New(t)
	url, last := strict(t, "none", ollamaStream)
	m, err := langchain.NewOllama(url, "m", &langchain.Options{ExtraBody: `{"options":{"seed":7}}`})
	is.NoErr(err)
	for words, want := range map[int]string{5600: `[16384,7]`, 20000: `[32768,7]`} {
		req := ask("")
		req.Messages[1].Text = strings.Repeat("tea ", words)
		_, err = m.Generate(t.Context(), req, nil)
		is.NoErr(err)
		is.Equal(last(`options.[num_ctx,seed]`), want)
	}
}
