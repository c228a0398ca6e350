package langchain_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/embeddings"
	"github.com/tmc/langchaingo/llms"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/langchain"
	"github.com/companion-go/companion/internal/modeltest"
)

func toolTurn(t *testing.T) *model.Request {
	t.Helper()
	req := &model.Request{}
	is.New(t).NoErr(json.Unmarshal([]byte(`{"reasoning_effort":"none","tools":[{"function":{"name":"f"}}],"messages":[
		{"role":"system","content":"s"},
		{"role":"user","content":[{"type":"text","text":"看"},{"type":"text","text":"这个"},{"type":"image_url","image_url":{"url":"data:image/png;base64,AA=="}}]},
		{"role":"assistant","content":"等等","tool_calls":[{"id":"1","function":{"name":"f","arguments":"{\"x\":1}"}}]},
		{"role":"tool","tool_call_id":"1","content":"猫"}]}`), req))
	return req
}

// provider answers every request at path with status and body, and hands over what it was sent.
func provider(t *testing.T, path string, status int, body string) (string, <-chan string) {
	t.Helper()
	sent := make(chan string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		sent <- string(data)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL, sent
}

const anthropicStream = `event: message_start
data: {"type":"message_start","message":{"usage":{"input_tokens":5,"cache_read_input_tokens":4}}}

data: {"type":"content_block_start","index":0,"content_block":{"type":"text"}}

data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"是猫"}}

data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"2","name":"f"}}

data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"x\":2}"}}

data: {"type":"content_block_stop","index":1}

data: {"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":3}}

data: {"type":"message_stop"}
`

const ollamaStream = `{"message":{"role":"assistant","content":"是猫"}}
{"message":{"role":"assistant","content":"","tool_calls":[{"id":"2","function":{"name":"f","arguments":{"x":2}}}]}}
{"message":{"role":"assistant","content":""},"done":true,"done_reason":"stop","prompt_eval_count":9,"eval_count":3}
`

func TestNativeProviders(t *testing.T) {
	opts := &langchain.Options{Retries: -1, Context: 8192}
	for name, c := range map[string]struct {
		open                    func(url string) (*langchain.Model, error)
		path, stream, ask, want string
		cached                  int
	}{
		"anthropic": {
			func(url string) (*langchain.Model, error) {
				return langchain.NewAnthropic(url, "m", "sk-0123456789", opts)
			},
			"/v1/messages", anthropicStream,
			`[system.0.text,system.0.cache_control.type,temperature,tools.0.name,messages.#.content.0.type,messages.0.content.1.text]`,
			`["s","ephemeral","f",["image","text","tool_result"],"看\n这个"]`, 4,
		},
		"ollama": {
			func(url string) (*langchain.Model, error) { return langchain.NewOllama(url+"/v1/", "m", opts) },
			"/api/chat", ollamaStream,
			`[think,options,tools.0.function.name,messages.1.images,messages.2.tool_calls.0.function.arguments,messages.3.tool_name]`,
			`[false,{"num_ctx":8192},"f",["AA=="],{"x":1},"f"]`, 0,
		},
	} {
		generate := func(t *testing.T, status int, body string) (resp *model.Response, shown, sent string, err error) {
			t.Helper()
			url, requests := provider(t, c.path, status, body)
			m, err := c.open(url)
			is.New(t).NoErr(err)
			resp, err = m.Generate(t.Context(), toolTurn(t), func(d model.Delta) error { shown += d.Text; return nil })
			return resp, shown, <-requests, err
		}
		t.Run(name+" answers", func(t *testing.T) {
			is := is.New(t)
			resp, shown, sent, err := generate(t, 200, c.stream)
			is.NoErr(err)
			is.Equal(gjson.Get(sent, c.ask).Raw, c.want)
			is.Equal([]string{shown, resp.Message.Text}, []string{"是猫", "是猫"})
			is.Equal(resp.Message.ToolCalls, []model.ToolCall{{ID: "2", Name: "f", Arguments: `{"x":2}`}})
			is.Equal(resp.Finish, model.FinishTools)
			is.Equal(resp.Usage, model.Usage{Input: 9, Cached: c.cached, Output: 3})
		})
		t.Run(name+" is cut", func(t *testing.T) {
			for _, end := range []int{0, len(c.stream) - 5, strings.LastIndex(c.stream, "\n{") + 1} {
				_, _, _, err := generate(t, 200, c.stream[:end])
				is.New(t).True(errors.Is(err, model.ErrCut))
			}
		})
		t.Run(name+" refuses", func(t *testing.T) {
			_, _, _, err := generate(t, 429, `{"error":{"message":"slow"}}`)
			refusal, _ := errors.AsType[*model.StatusError](err)
			is.New(t).Equal(refusal, &model.StatusError{Status: 429, Message: "slow"})
		})
	}
}

type llmFunc func(ctx context.Context, opts llms.CallOptions) (string, error)

func (f llmFunc) GenerateContent(ctx context.Context, _ []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var opts llms.CallOptions
	for _, option := range options {
		option(&opts)
	}
	text, err := f(ctx, opts)
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: text}}}, err
}

func (f llmFunc) Call(ctx context.Context, _ string, _ ...llms.CallOption) (string, error) {
	return f(ctx, llms.CallOptions{})
}

func TestStatusInTextIsRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is, calls := is.New(t), 0
		m := langchain.New(llmFunc(func(_ context.Context, opts llms.CallOptions) (string, error) {
			if calls++; calls == 1 || !opts.JSONMode {
				return "", errors.New("API returned unexpected status code: 503")
			}
			return "hm</think>{}", nil
		}), nil)
		resp, err := m.Generate(t.Context(), &model.Request{JSON: &model.Format{}}, nil)
		is.NoErr(err)
		is.Equal(resp.Message.Text, "{}")
	})
}

func TestHalfAReplyAfterCancelIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := langchain.New(llmFunc(func(context.Context, llms.CallOptions) (string, error) { cancel(); return "半", nil }), nil)
	_, err := m.Generate(ctx, &model.Request{}, nil)
	is.New(t).True(errors.Is(err, context.Canceled))
}

func TestEmbedderLeavesTextsAlone(t *testing.T) {
	is := is.New(t)
	inner, err := embeddings.NewEmbedder(embeddings.EmbedderClientFunc(modeltest.Embedder{}.Embed))
	is.NoErr(err)
	texts := []string{"猫\n狗"}
	vectors, err := langchain.NewEmbedder(inner).Embed(t.Context(), texts)
	is.NoErr(err)
	is.Equal(vectors, [][]float32{modeltest.Vector("猫狗")})
	is.Equal(texts[0], "猫\n狗")
}
