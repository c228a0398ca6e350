package langchain

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/ollama"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

// anthropicAnswer is the token limit of an answer when the request has none. Anthropic insists on one.
const anthropicAnswer = 4096

// NewAnthropic returns the model called name behind Anthropic's messages API at baseURL,
// such as https://api.anthropic.com/v1. It makes no call.
func NewAnthropic(baseURL, name, key string, opts *Options) (*Model, error) {
	base, err := call.BaseURL(baseURL)
	if err != nil {
		return nil, err
	}
	if name, key = strings.TrimSpace(name), strings.TrimSpace(key); name == "" || key == "" {
		return nil, errors.New("an Anthropic model needs a name and an API key")
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/messages"), "/v1") + "/v1"
	m := New(nil, opts)
	m.llm, err = anthropic.New(anthropic.WithBaseURL(base.String()), anthropic.WithModel(name), anthropic.WithToken(key),
		anthropic.WithHTTPClient(m.client(opts, key)))
	if err != nil {
		return nil, err
	}
	m.dialect = dialectOf(m.llm)
	m.dialect.patch, m.dialect.observe = patchAnthropic, observeAnthropic
	return m, nil
}

func (m *Model) client(opts *Options, key string) *http.Client {
	transport := &call.Transport{Base: cmp.Or(opts, &Options{}).Transport, Key: key}
	return &http.Client{Transport: wire{transport, &m.dialect}}
}

func dialectOf(llm llms.Model) dialect {
	switch llm.(type) {
	case *anthropic.LLM:
		return dialect{binaryImages: true, onePart: true}
	case *ollama.LLM:
		return dialect{binaryImages: true, textOnly: true}
	}
	return dialect{}
}

func emptyAnswer(err error) bool { return errors.Is(err, anthropic.ErrEmptyResponse) }

var thinkingBudgets = map[llms.ThinkingMode]int{llms.ThinkingModeLow: 1024, llms.ThinkingModeMedium: 4096, llms.ThinkingModeHigh: 16384}

func patchAnthropic(body map[string]any, req *model.Request) {
	limit := cmp.Or(req.MaxTokens, anthropicAnswer)
	delete(body, "temperature") // the client sends 0 for none
	// Beside tools, thinking would have to be sent back with its signature, which OpenAI's shape has no place for.
	budget := thinkingBudgets[thinkingModes[req.Effort]]
	if req.MaxTokens > 0 {
		budget = min(budget, req.MaxTokens/2)
	} else if len(req.Tools) == 0 {
		limit += budget
	}
	switch {
	case budget >= 1024 && len(req.Tools) == 0:
		body["thinking"] = map[string]any{"type": "enabled", "budget_tokens": budget}
		delete(body, "top_p")
	case req.Temperature != nil:
		body["temperature"] = min(*req.Temperature, 1)
		delete(body, "top_p") // newer models refuse the two together
	}
	body["max_tokens"] = limit
	if body["tools"] == nil {
		return
	}
	switch choice := gjson.ParseBytes(req.Extra["tool_choice"]); {
	case choice.Str == "none":
		body["tool_choice"] = map[string]any{"type": "none"}
	case choice.Str == "required":
		body["tool_choice"] = map[string]any{"type": "any"}
	case choice.IsObject():
		body["tool_choice"] = map[string]any{"type": "tool", "name": choice.Get("function.name").Str}
	}
}

func observeAnthropic(line []byte, x *exchange) error {
	switch gjson.GetBytes(line, "type").Str {
	case "content_block_delta":
		return x.send(model.Delta{}) // a tool call's arguments reach no callback
	case "message_stop":
		x.done = true
	}
	return nil
}
