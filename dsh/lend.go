package dsh

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
)

// idleLimit is the longest that a borrowed model may be silent.
const idleLimit = 2 * time.Minute

// These types are DSH's shapes for a model call.
type (
	call struct {
		Model       string        `json:"model,omitempty"`
		Effort      model.Effort  `json:"effort,omitempty"`
		System      string        `json:"system,omitempty"`
		Messages    []callMessage `json:"messages"`
		Tools       []tool        `json:"tools,omitempty"`
		Temperature *float64      `json:"temperature,omitempty"`
		MaxTokens   int           `json:"maxTokens,omitempty"`
	}
	callMessage struct {
		Role    model.Role        `json:"role"`
		Content []block           `json:"content"`
		Source  map[string]string `json:"source"`
	}
	block struct {
		Type       string  `json:"type"`
		Text       *string `json:"text,omitempty"`
		ID         string  `json:"id,omitempty"`
		Name       string  `json:"name,omitempty"`
		Arguments  string  `json:"arguments,omitempty"`
		ToolCallID string  `json:"toolCallId,omitempty"`
		Content    []block `json:"content,omitempty"`
	}
	tool struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}
	chunk struct {
		Type   string
		Text   string
		Block  block
		Usage  struct{ InputTokens, OutputTokens, CacheReadTokens, CacheWriteTokens, ReasoningTokens int }
		Reason struct {
			Kind    string
			Failure failure
		}
	}
	failure struct {
		Code, Message string
		Status        int
	}
)

// sessionModel is the context key of the model that a turn's session uses.
type sessionModel struct{}

// Generate implements [model.Model]. DSH's calls have no top-p and no JSON mode, so those are
// left out, and a request with a picture is refused. While DSH is closed it returns [ErrClosed].
func (l *Link) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
	c, err := newCall(req)
	if err != nil {
		return nil, err
	}
	if name, ok := ctx.Value(sessionModel{}).(string); ok {
		c.Model = cmp.Or(c.Model, name)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(idleLimit, func() { cancel(model.ErrTimeout) })
	defer idle.Stop()
	body, err := l.post(ctx, "/generate", c)
	if err != nil {
		return nil, err
	}
	defer body.Close()

	resp := &model.Response{Message: model.Message{Role: model.Assistant}}
	var text, reasoning strings.Builder
	for chunks := json.NewDecoder(io.LimitReader(body, maxBody)); ; idle.Reset(idleLimit) {
		var ch chunk
		if err := chunks.Decode(&ch); err != nil {
			return nil, cmp.Or(context.Cause(ctx), model.ErrCut)
		}
		var delta model.Delta
		switch u := ch.Usage; {
		case ch.Type == "text-delta":
			delta.Text = ch.Text
			text.WriteString(ch.Text)
		case ch.Type == "reasoning-delta":
			delta.Reasoning = ch.Text
			reasoning.WriteString(ch.Text)
		case ch.Block.Type == "tool-call":
			toolCall := model.ToolCall{ID: ch.Block.ID, Name: ch.Block.Name, Arguments: ch.Block.Arguments}
			delta.ToolCalls = []model.ToolCallDelta{{Index: len(resp.Message.ToolCalls), ToolCall: toolCall}}
			resp.Message.ToolCalls = append(resp.Message.ToolCalls, toolCall)
		case ch.Type == "usage":
			resp.Usage = model.Usage{Input: u.InputTokens + u.CacheReadTokens + u.CacheWriteTokens,
				Cached: u.CacheReadTokens, Output: u.OutputTokens, Reasoning: u.ReasoningTokens}
		case ch.Type == "finish":
			resp.Message.Text, resp.Message.Reasoning = text.String(), reasoning.String()
			if resp.Finish = finishes[ch.Reason.Kind]; resp.Finish == "" {
				return nil, ch.Reason.Failure.err()
			}
			return resp, nil
		}
		if emit != nil && !delta.IsZero() {
			if err := emit(delta); err != nil {
				return nil, err
			}
		}
	}
}

var finishes = map[string]model.Finish{"stop": model.FinishStop, "tool-calls": model.FinishTools, "max-tokens": model.FinishLength}

var failureStatus = map[string]int{"RATE_LIMIT": 429, "QUOTA": 402, "AUTH": 401, "MISSING_CREDENTIAL": 401, "INVALID_REQUEST": 400}

func (f failure) err() error {
	switch f.Code {
	case "TIMEOUT":
		return model.ErrTimeout
	case "TRANSPORT":
		return model.ErrCut
	case "EMPTY_RESPONSE":
		return model.ErrBlank
	case "CONTEXT_WINDOW_EXCEEDED":
		return &model.StatusError{Status: http.StatusBadRequest, Code: "context_length_exceeded", Message: f.Message}
	}
	return &model.StatusError{Status: cmp.Or(f.Status, failureStatus[f.Code], http.StatusBadGateway), Code: f.Code, Message: f.Message}
}

func newCall(req *model.Request) (*call, error) {
	c := &call{Model: req.Model, Effort: req.Effort, Temperature: req.Temperature, MaxTokens: req.MaxTokens, Tools: newTools(req.Tools)}
	var system []string
	for _, m := range req.Messages {
		if slices.ContainsFunc(m.Parts, func(p model.Part) bool { return p.Type != model.TextPart }) {
			return nil, &model.StatusError{Status: http.StatusBadRequest, Message: "a model borrowed from DSH takes text only, no image"}
		}
		content := []block{{Type: "text", Text: new(m.Content())}}
		switch m.Role {
		case model.System:
			system = append(system, m.Content())
		case model.ToolResult:
			c.Messages = append(c.Messages, callMessage{model.User, []block{{Type: "tool-result", ToolCallID: m.ToolCallID, Content: content}},
				map[string]string{"kind": "tool", "callId": m.ToolCallID}})
		case model.Assistant:
			if m.Reasoning != "" {
				content = slices.Insert(content, 0, block{Type: "reasoning", Text: &m.Reasoning})
			}
			for _, t := range m.ToolCalls {
				content = append(content, block{Type: "tool-call", ID: t.ID, Name: t.Name, Arguments: cmp.Or(t.Arguments, "{}")})
			}
			c.Messages = append(c.Messages, callMessage{model.Assistant, content, map[string]string{"kind": "model"}})
		default:
			c.Messages = append(c.Messages, callMessage{model.User, content, map[string]string{"kind": "plugin:companion"}})
		}
	}
	c.System = strings.Join(system, "\n\n")
	return c, nil
}

func newTools(tools []model.Tool) (list []tool) {
	for _, t := range tools {
		if t.Parameters == nil {
			t.Parameters = json.RawMessage(`{"type":"object"}`)
		}
		list = append(list, tool{t.Name, t.Description, t.Parameters})
	}
	return list
}
