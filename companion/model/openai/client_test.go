package openai_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/internal/modeltest"
)

func hello() *model.Request {
	return &model.Request{Messages: []model.Message{{Role: model.User, Text: "早"}}}
}

func open(t *testing.T, opts openai.Options, replies ...modeltest.Reply) (*openai.Client, *modeltest.Server) {
	t.Helper()
	server := modeltest.NewServer(t, replies...)
	opts.Retries = -1
	client, err := openai.New(server.URL, "m", &opts)
	is.New(t).NoErr(err)
	return client, server
}

func events(data ...string) modeltest.Reply {
	return modeltest.Reply{Raw: "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}

func TestStream(t *testing.T) {
	is := is.New(t)
	t.Setenv("OPENAI_API_KEY", "from-the-environment")
	usage := model.Usage{Input: 9, Cached: 4, Output: 3, Reasoning: 1}
	client, server := open(t, openai.Options{Header: http.Header{"X-A": {"1"}}},
		modeltest.Reply{Reasoning: "嗯", Chunks: []string{"早", strings.Repeat("呀", 40_000)}, Usage: usage})
	var pieces int
	req := hello()
	resp, err := client.Generate(model.WithHeader(t.Context(), "X-B", "2"), req, func(model.Delta) error { pieces++; return nil })
	is.NoErr(err)
	is.Equal(pieces, 3)
	is.Equal(resp.Message.Text, "早"+strings.Repeat("呀", 40_000))
	is.Equal(resp.Message.Reasoning, "嗯")
	is.Equal(resp.Usage, usage)
	is.Equal(req, hello()) // the request is not changed
	h := server.Headers()[0]
	is.Equal([]string{h.Get("X-A"), h.Get("X-B"), h.Get("Authorization")}, []string{"1", "2", ""})
}

func TestFormsOfAWholeAnswer(t *testing.T) {
	const piece = `{"choices":[{"delta":{"content":"早"},"finish_reason":"length"}]}`
	for name, reply := range map[string]modeltest.Reply{
		"plain JSON":      {Raw: "\n\n" + `{"choices":[{"message":{"content":"早"},"finish_reason":"length"}]}`},
		"comments, CRLF":  {Raw: ": keep-alive\r\n\r\ndata:" + piece + "\r\n\r\n"},
		"a later choice":  events(piece, `{"choices":[{"delta":{},"finish_reason":null}],"error":null}`, "[DONE]"),
		"cut in the tail": events(piece, `{"usage":{"prom`),
	} {
		t.Run(name, func(t *testing.T) {
			client, _ := open(t, openai.Options{}, reply)
			resp, err := client.Generate(t.Context(), hello(), nil)
			is.New(t).NoErr(err)
			is.New(t).Equal([]any{resp.Message.Text, resp.Finish}, []any{"早", model.FinishLength})
		})
	}
}

func TestToolCallsAreJoined(t *testing.T) {
	is := is.New(t)
	piece := func(s string) string { return `{"choices":[{"delta":{"tool_calls":[` + s + `]}}]}` }
	client, _ := open(t, openai.Options{}, events(
		piece(`{"index":0,"id":"a","function":{"name":"f","arguments":"{\"x\""}}`),
		piece(`{"index":1,"id":"b","function":{"name":"g","arguments":"{"}}`),
		piece(`{"index":0,"id":"a","type":"function","function":{"name":"f","arguments":":1}"}}`),
		piece(`{"index":1,"function":{"arguments":"}"}}`),
		piece(`{"id":"c","function":{"name":"h","arguments":{}}}`),
		`{"choices":[{"delta":{"refusal":"n","notes":[1]}}]}`, `{"choices":[{"delta":{"refusal":"o","notes":[2]}}]}`, "[DONE]"))
	resp, err := client.Generate(t.Context(), hello(), nil)
	is.NoErr(err)
	is.Equal(resp.Finish, model.FinishTools)
	is.Equal(resp.Message.ToolCalls, []model.ToolCall{
		{ID: "a", Name: "f", Arguments: `{"x":1}`}, {ID: "b", Name: "g", Arguments: "{}"}, {ID: "c", Name: "h", Arguments: "{}"},
	})
	is.Equal(resp.Message.Extra, model.Extra{"refusal": []byte(`"no"`), "notes": []byte(`[1,2]`)})
}

func TestFailures(t *testing.T) {
	const key = "sk-0123456789"
	for name, c := range map[string]struct {
		reply modeltest.Reply
		want  string
	}{
		"cut":          {modeltest.Reply{Text: "早", Cut: true}, "cut off"},
		"cut JSON":     {modeltest.Reply{Raw: `{"choices":[{"mess`}, "cut off"},
		"out of room":  {modeltest.Reply{Text: "早", Finish: "insufficient_system_resource"}, "cut off"},
		"Zhipu's cut":  {modeltest.Reply{Text: "早", Finish: "network_error"}, "cut off"},
		"error event":  {events(`{"choices":[{"delta":{"content":"早"}}]}`, `{"error":{"message":"busy"}}`, "[DONE]"), "502 Bad Gateway: busy"},
		"error as 200": {modeltest.Reply{Raw: `{"error":{"code":429,"message":"slow"}}`}, "429 Too Many Requests: slow"},
		"echoed key":   {modeltest.Fail(401, "bad key "+key), "401 Unauthorized: bad key [key]"},
		"text body":    {modeltest.Reply{Status: 404, Raw: "404 page not found"}, "page not found"},
		"web page":     {modeltest.Reply{Raw: "<html>"}, "check the model's URL"},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := open(t, openai.Options{Key: key})
			server.Respond(func(*model.Request) modeltest.Reply { return c.reply })
			if _, err := client.Generate(t.Context(), hello(), nil); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Fatalf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestRefusalIsTyped(t *testing.T) {
	client, _ := open(t, openai.Options{}, modeltest.Reply{Status: 429, Error: "slow", RetryAfter: 3})
	_, err := client.Generate(t.Context(), hello(), nil)
	refusal, _ := errors.AsType[*model.StatusError](err)
	is.New(t).Equal(refusal, &model.StatusError{Status: 429, Message: "slow", RetryAfter: 3 * time.Second})
}

func TestCancelEndsTheCall(t *testing.T) {
	is := is.New(t)
	client, server := open(t, openai.Options{}, modeltest.Reply{Chunks: []string{"早", "呀"}, Hold: make(chan struct{})})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := client.Generate(ctx, hello(), func(model.Delta) error { cancel(); return nil })
	is.True(errors.Is(err, context.Canceled))
	is.NoErr(server.WaitCancelled(t.Context(), 1))
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestKeepAlivesResetNoDeadline(t *testing.T) {
	for first, want := range map[string]time.Duration{
		"\n": 3 * time.Minute, `data: {"choices":[{"delta":{"content":"早"}}]}` + "\n\n": time.Minute,
	} {
		synctest.Test(t, func(t *testing.T) {
			is, start := is.New(t), time.Now()
			client, err := openai.New("http://provider.invalid/v1", "m", &openai.Options{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
				body, w := io.Pipe()
				go func() {
					for text := first; r.Context().Err() == nil; text = ": keep-alive\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"\"}}]}\n\n" {
						_, _ = io.WriteString(w, text)
						select {
						case <-time.After(7 * time.Second):
						case <-r.Context().Done():
						}
					}
					w.CloseWithError(r.Context().Err())
				}()
				return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
			})})
			is.NoErr(err)
			_, err = client.Generate(t.Context(), hello(), nil)
			is.True(errors.Is(err, model.ErrTimeout))
			is.Equal(time.Since(start), want)
		})
	}
}

func TestSetUpErrors(t *testing.T) {
	is := is.New(t)
	for _, args := range [][2]string{{"", "m"}, {"localhost:8080/v1", "m"}, {"http://provider.invalid/v1", " "}} {
		_, err := openai.New(args[0], args[1], nil)
		is.True(err != nil) // there is no default address or model
	}
}

func TestEmbedKeepsOrderAcrossBatches(t *testing.T) {
	is, server := is.New(t), modeltest.NewServer(t)
	embedder, err := openai.NewEmbedder(server.URL+"/embeddings/", "e", &openai.Options{Batch: 2})
	is.NoErr(err)
	vectors, err := embedder.Embed(t.Context(), []string{"猫", "狗", "fish"})
	is.NoErr(err)
	is.Equal(vectors, [][]float32{modeltest.Vector("猫"), modeltest.Vector("狗"), modeltest.Vector("fish")})
	is.Equal(len(server.Embedded()), 2)
}

func TestRerank(t *testing.T) {
	is := is.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"results":[{"index":1,"relevance_score":0.9},{"index":0,"relevance_score":-2}]}`)
	}))
	defer server.Close()
	reranker, err := openai.NewReranker(server.URL+"/v1", "r", nil)
	is.NoErr(err)
	scores, err := reranker.Rerank(t.Context(), "猫", []string{"狗", "猫"})
	is.NoErr(err)
	is.Equal(scores, []float64{-2, 0.9})
	_, err = reranker.Rerank(t.Context(), "猫", []string{"狗", "猫", "鱼"})
	is.True(err != nil) // a missing score is not a zero
}
