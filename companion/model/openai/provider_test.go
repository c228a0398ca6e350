package openai_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/internal/modeltest"
)

const withTools = `"tools":[{"function":{"name":"f"}}],"messages":[{"role":"user","content":"a"},{"role":"assistant","content":"b"},{"role":"user","content":"c"}]`

func request(t *testing.T, fields string) *model.Request {
	t.Helper()
	req := &model.Request{}
	is.New(t).NoErr(json.Unmarshal([]byte("{"+fields+"}"), req))
	return req
}

func TestSpellingPerProvider(t *testing.T) {
	const deepSeek, ollama, local, official = "https://api.deepseek.com", "http://localhost:11434/v1", "http://127.0.0.1:8080/v1", "https://api.openai.com/v1"
	const thinking = `[thinking.type,reasoning_effort,chat_template_kwargs]`
	for _, c := range []struct{ url, fields, path, want string }{
		{deepSeek, `"reasoning_effort":"none"`, thinking, `["disabled"]`},
		{deepSeek, `"reasoning_effort":"medium"`, thinking, `["high"]`},
		{deepSeek, `"reasoning_effort":"none","thinking":{"type":"enabled"}`, thinking, `["enabled"]`},
		{deepSeek, withTools, thinking, `["disabled"]`},
		{deepSeek, withTools + `,"reasoning_effort":"max"`, `[reasoning_effort,messages.1.reasoning_content]`, `["max",""]`},
		{deepSeek, `"response_format":{"type":"json_schema","json_schema":{"schema":{}}}`, `[response_format,messages.0.role]`, `[{"type":"json_object"},"system"]`},
		{ollama, `"reasoning_effort":"none","max_completion_tokens":5`, `[reasoning_effort,max_tokens,chat_template_kwargs]`, `["none",5]`},
		{ollama, `"messages":[{"role":"assistant","reasoning_content":"r"}]`, `messages.0`, `{"content":"","reasoning":"r","role":"assistant"}`},
		{local, `"reasoning_effort":"none"`, thinking, `["none",{"enable_thinking":false}]`},
		{local, `"reasoning_effort":"max","seed":7,"temperature":0`, `[reasoning_effort,seed,temperature,top_p]`, `["high",7,0]`},
		{official, `"max_tokens":5`, `{max_tokens,max_completion_tokens}`, `{"max_completion_tokens":5}`},
	} {
		is := is.New(t)
		var sent []byte
		client, err := openai.New(c.url, "m", &openai.Options{Transport: transportFunc(func(r *http.Request) (*http.Response, error) {
			sent, _ = io.ReadAll(r.Body) // nothing leaves the process
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"choices":[{"message":{"content":"{}"}}]}`))}, nil
		})})
		is.NoErr(err)
		req := request(t, c.fields)
		_, err = client.Generate(t.Context(), req, nil)
		is.NoErr(err)
		is.Equal(req, request(t, c.fields)) // the caller's request is untouched
		is.Equal(gjson.GetBytes(sent, c.path).Raw, c.want)
	}
}

func TestRefusalIsLearnedOnce(t *testing.T) {
	for _, c := range []struct{ fields, refusal, path, want string }{
		{`"response_format":{"type":"json_schema","json_schema":{"schema":{}}}`, "bad request", `response_format.type`, `"json_object"`},
		{`"reasoning_effort":"none"`, "Unsupported value for reasoning_effort", `reasoning_effort`, ``},
		{`"reasoning_effort":"none"`, "unknown field chat_template_kwargs", `chat_template_kwargs`, ``},
		{`"max_tokens":5`, "'max_tokens' is not supported. Use 'max_completion_tokens'", `max_completion_tokens`, `5`},
		{withTools, "The `reasoning_content` in the thinking mode must be passed back", `thinking.type`, `"disabled"`},
		{`"messages":[{"role":"user"},{"role":"system"}]`, "System message must be at the beginning", `messages.1.role`, `"user"`},
	} {
		t.Run(c.refusal, func(t *testing.T) {
			is := is.New(t)
			client, server := open(t, openai.Options{}, modeltest.Fail(400, c.refusal))
			for range 2 {
				_, err := client.Generate(t.Context(), request(t, c.fields), nil)
				is.NoErr(err)
			}
			bodies := server.Bodies()
			is.Equal(len(bodies), 3)
			is.True(gjson.Get(bodies[0], c.path).Raw != c.want)
			is.Equal(gjson.Get(bodies[2], c.path).Raw, c.want)
		})
	}
}

func TestCureThatFailedIsForgotten(t *testing.T) {
	is := is.New(t)
	client, server := open(t, openai.Options{}, modeltest.Fail(400, "no"), modeltest.Fail(400, "no"), modeltest.Say(" \n"))
	req := hello()
	req.JSON = &model.Format{Schema: []byte(`{}`)}
	_, err := client.Generate(t.Context(), req, nil)
	is.True(err != nil)
	_, err = client.Generate(t.Context(), req, nil)
	is.True(errors.Is(err, model.ErrBlank))
	is.True(server.Last().JSON.Schema != nil) // the schema was not to blame
}
