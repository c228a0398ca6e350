package langchain

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms/ollama"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

// NewOllama returns the model called name behind Ollama's own API at baseURL, such as
// http://127.0.0.1:11434. Unlike Ollama's /v1, it can set the context size. It makes no call.
func NewOllama(baseURL, name string, opts *Options) (*Model, error) {
	base, err := call.BaseURL(baseURL)
	if err != nil {
		return nil, err
	}
	if name = strings.TrimSpace(name); name == "" {
		return nil, errors.New("the model's name is empty")
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/v1"), "/api")
	m := New(nil, opts)
	m.llm, err = ollama.New(ollama.WithServerURL(base.String()), ollama.WithModel(name),
		ollama.WithRunnerNumCtx(cmp.Or(opts, &Options{}).Context), ollama.WithHTTPClient(m.client(opts, "")))
	if err != nil {
		return nil, err
	}
	m.dialect = dialectOf(m.llm)
	m.dialect.patch, m.dialect.observe = patchOllama, observeOllama
	return m, nil
}

// patchOllama adds what langchaingo's client has no fields for: tools, schemas and the thinking switch.
func patchOllama(body map[string]any, req *model.Request) {
	options, _ := body["options"].(map[string]any)
	delete(options, "think")
	if req.Temperature == nil {
		delete(options, "temperature") // the client sends 0 for none
	}
	if req.Effort != "" {
		body["think"] = req.Effort != model.EffortNone
	}
	if req.JSON == nil {
		delete(body, "format")
	} else if req.JSON.Schema != nil {
		body["format"] = req.JSON.Schema
	}
	if tools := toolsOf(req); tools != nil && string(req.Extra["tool_choice"]) != `"none"` {
		body["tools"] = tools
	}
	messages, _ := body["messages"].([]any) // one for each of req.Messages
	names := map[string]string{}
	for i, item := range messages {
		message, _ := item.(map[string]any)
		var calls []any
		for _, c := range req.Messages[i].ToolCalls {
			names[c.ID] = c.Name
			arguments := json.RawMessage(c.Arguments)
			if !json.Valid(arguments) {
				arguments = json.RawMessage(`{}`)
			}
			calls = append(calls, map[string]any{"function": map[string]any{"name": c.Name, "arguments": arguments}})
		}
		if calls != nil {
			message["tool_calls"] = calls
		}
		if req.Messages[i].Role == model.ToolResult {
			message["tool_name"] = names[req.Messages[i].ToolCallID]
		}
	}
}

func observeOllama(line []byte, x *exchange) error {
	event := gjson.ParseBytes(line)
	d := model.Delta{Reasoning: event.Get("message.thinking").Str}
	for _, c := range event.Get("message.tool_calls").Array() {
		whole := model.ToolCall{ID: c.Get("id").Str, Name: c.Get("function.name").Str, Arguments: cmp.Or(c.Get("function.arguments").Raw, "{}")}
		d.ToolCalls = append(d.ToolCalls, model.ToolCallDelta{Index: x.calls, ToolCall: whole})
		x.calls++
	}
	x.done, x.finish = event.Get("done").Bool(), finishOf(event.Get("done_reason").Str)
	if d.IsZero() {
		return nil
	}
	return x.send(d)
}
