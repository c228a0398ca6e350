package model_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
)

const fullRequest = `{"model":"m","seed":9007199254740993,"store":false,"temperature":0,"top_p":0.5,"max_tokens":9,"reasoning_effort":"xhigh",
"response_format":{"type":"json_schema","x":1,"json_schema":{"name":"n","strict":true,"schema":{"type":"object"}}},
"tools":[{"type":"function","x":1,"function":{"name":"f","description":"d","strict":false,"parameters":{"type":"object"}}},{"type":"web_search","depth":2}],
"messages":[{"role":"system","content":""},
{"role":"user","name":"小林","x":null,"content":[{"type":"text","text":"看","cache_control":{"type":"ephemeral"}},
  {"type":"image_url","image_url":{"url":"data:image/png;base64,AA==","detail":"low"}},{"type":"input_audio","input_audio":{"data":"AA=="}}]},
{"role":"assistant","content":null,"reasoning_content":"嗯","tool_calls":[{"id":"1","type":"function","x":1,"function":{"name":"f","arguments":"{ }","y":2}},
  {"id":"2","type":"custom","custom":{"input":"i"}}]},
{"role":"tool","tool_call_id":"1","content":"ok"},{"role":"assistant","content":"好","reasoning_content":""}]}`

func tree(t *testing.T, text string) (v any) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	is.New(t).NoErr(decoder.Decode(&v))
	return v
}

func TestRoundTrip(t *testing.T) {
	for name, c := range map[string]struct {
		into     any
		in, want string
	}{
		"request":     {into: &model.Request{}, in: fullRequest},
		"text format": {into: &model.Request{}, in: `{"messages":[],"response_format":{"type":"text"}}`},
		"response": {into: &model.Response{}, in: `{"id":"a","object":"chat.completion","model":"m",
			"choices":[{"index":0,"logprobs":{"content":[]},"finish_reason":"stop","message":{"role":"assistant","content":"好","refusal":null}}],
			"usage":{"prompt_tokens":5,"completion_tokens":2,"total_tokens":7,"cost":1,"prompt_tokens_details":{"cached_tokens":3,"audio_tokens":1}}}`},
		"chunk": {into: &model.Chunk{}, in: `{"object":"chat.completion.chunk","choices":[{"index":0,"finish_reason":null,
			"delta":{"role":"assistant","x":1,"tool_calls":[{"index":1,"function":{"arguments":"{"}}]}}]}`},
		"other spellings": {
			&model.Request{},
			`{"max_completion_tokens":5,"temperature":null,"messages":[{"role":"developer","content":"a"},{"role":"assistant","content":null,"reasoning":"r"}]}`,
			`{"max_tokens":5,"messages":[{"role":"system","content":"a"},{"role":"assistant","content":"","reasoning_content":"r"}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			if c.want == "" {
				c.want = c.in
			}
			is.NoErr(json.Unmarshal([]byte(c.in), c.into))
			out, err := json.Marshal(c.into)
			is.NoErr(err)
			is.Equal(tree(t, string(out)), tree(t, c.want))
		})
	}
}

func TestKnownFieldsAreTyped(t *testing.T) {
	is := is.New(t)
	var req model.Request
	is.NoErr(json.Unmarshal([]byte(fullRequest), &req))
	is.Equal(*req.Temperature, 0.0)
	is.Equal(req.JSON.Name, "n")
	is.Equal(req.Tools[0].Name, "f")
	is.Equal(req.Messages[1].Content(), "看")
	is.Equal(req.Messages[1].Parts[1].ImageURL, "data:image/png;base64,AA==")
	is.Equal(req.Messages[2].ToolCalls[0].Arguments, "{ }")
}

func TestCacheHitsInEachProvidersWords(t *testing.T) {
	for _, body := range []string{
		`{"usage":{"prompt_tokens":9,"prompt_tokens_details":{"cached_tokens":4}}}`,
		`{"usage":{"prompt_tokens":9,"prompt_cache_hit_tokens":4,"prompt_tokens_details":null}}`,
		`{"usage":{"prompt_tokens":9},"timings":{"cache_n":4}}`,
	} {
		var chunk model.Chunk
		is.New(t).NoErr(json.Unmarshal([]byte(body), &chunk))
		is.New(t).Equal(chunk.Usage, model.Usage{Input: 9, Cached: 4})
	}
}

func TestErrorNamesTheFieldAndNoText(t *testing.T) {
	err := json.Unmarshal([]byte(`{"messages":[{"role":"user","content":{"text":"秘密"}}]}`), &model.Request{})
	is.New(t).Equal(err.Error(), "messages: content: cannot be a JSON object")
}

func FuzzRequest(f *testing.F) {
	f.Add([]byte(fullRequest))
	f.Add([]byte(`{"messages":[null,{"content":[null,{"type":"image_url","image_url":null}]}],"tools":[null]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		is := is.New(t)
		var req, again model.Request
		if json.Unmarshal(data, &req) != nil {
			return
		}
		out, err := json.Marshal(req)
		is.NoErr(err)
		is.NoErr(json.Unmarshal(out, &again)) // what we write, we can read
		is.Equal(len(again.Messages), len(req.Messages))
		for i, m := range req.Messages {
			is.Equal(again.Messages[i].Content(), m.Content())
		}
	})
}
