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

func TestARefusedSpellingIsLearnedWhateverTheWords(t *testing.T) {
	const schema = `"response_format":{"type":"json_schema","json_schema":{"schema":{}}}`
	// The provider refuses a body in which the path refused finds anything.
	for _, c := range []struct{ fields, refused, path, want string }{
		{schema, `response_format.json_schema`, `response_format.type`, `"json_object"`},
		{schema, `response_format`, `messages.0.role`, `"system"`},
		{`"reasoning_effort":"none"`, `reasoning_effort`, `stream_options.include_usage`, `true`},
		{`"reasoning_effort":"none"`, `[reasoning_effort].#(=="none")`, `reasoning_effort`, `"low"`},
		{`"reasoning_effort":"none"`, `chat_template_kwargs`, `reasoning_effort`, `"none"`},
		{`"temperature":0.3`, `stream_options`, `temperature`, `0.3`},
		{`"max_tokens":5`, `max_tokens`, `max_completion_tokens`, `5`},
		{withTools, `[[thinking]].#(#==0)`, `thinking.type`, `"disabled"`},
		{`"messages":[{"role":"assistant","reasoning_content":"r"}]`, `messages.#(reasoning_content%"*")`, `messages.#`, `1`},
		{`"messages":[{"role":"user"},{"role":"system"}]`, `[messages.1,messages.3].#(role=="system")`, `messages.1.role`, `"user"`},
	} {
		t.Run(c.refused, func(t *testing.T) {
			is := is.New(t)
			client, server := open(t, openai.Options{})
			last := func() string { return server.Bodies()[len(server.Bodies())-1] }
			server.Refuse(400, "参数有误", func(*model.Request) bool { return gjson.Get(last(), c.refused).Exists() })
			_, err := client.Generate(t.Context(), request(t, c.fields), nil)
			is.NoErr(err)
			calls := server.Calls()
			is.True(calls > 1 && calls <= 12)
			_, err = client.Generate(t.Context(), request(t, c.fields), nil)
			is.NoErr(err)
			is.Equal(server.Calls(), calls+1)
			is.Equal(gjson.Get(last(), c.path).Raw, c.want)
		})
	}
}

func TestARefusalOfEverythingTeachesNothing(t *testing.T) {
	is := is.New(t)
	client, server := open(t, openai.Options{}, modeltest.Say(" \n"))
	server.Refuse(400, "no", nil)
	req := hello()
	req.JSON = &model.Format{Schema: []byte(`{}`)}
	_, err := client.Generate(t.Context(), req, nil)
	is.True(err != nil)
	server.Enforce(nil)
	_, err = client.Generate(t.Context(), req, nil)
	is.True(errors.Is(err, model.ErrBlank))
	is.True(server.Last().JSON.Schema != nil) // the schema was not to blame
}

func TestAModelThatCannotThinkBesideTools(t *testing.T) {
	for name, refused := range map[string]func(model.Effort) bool{
		"an effort is refused": func(e model.Effort) bool { return e != "" && e != model.EffortNone },
		"so is the default":    func(e model.Effort) bool { return e != model.EffortNone },
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			client, server := open(t, openai.Options{})
			server.Refuse(400, "use /v1/responses", func(q *model.Request) bool { return len(q.Tools) > 0 && refused(q.Effort) })
			_, err := client.Generate(t.Context(), request(t, withTools+`,"reasoning_effort":"low"`), nil)
			is.NoErr(err)
			is.Equal(server.Last().Tools[0].Name, "f")
			_, err = client.Generate(t.Context(), request(t, `"reasoning_effort":"low"`), nil)
			is.NoErr(err)
			is.Equal(server.Last().Effort, model.EffortLow) // it still thinks where there are no tools
		})
	}
}
