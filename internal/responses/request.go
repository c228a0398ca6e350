// Package responses translates between OpenAI's Responses protocol and package model. It keeps no state,
// so a client sends its whole conversation each time.
package responses

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/companion-go/companion/companion/model"
)

// A Request is the body of POST /v1/responses. Fields that are not listed are ignored.
type Request struct {
	Model           string            `json:"model,omitempty"`
	Instructions    string            `json:"instructions,omitempty"`
	Input           json.RawMessage   `json:"input"` // a text, or a list of items
	Tools           []Tool            `json:"tools,omitempty"`
	ToolChoice      json.RawMessage   `json:"tool_choice,omitempty"`
	Parallel        json.RawMessage   `json:"parallel_tool_calls,omitempty"`
	Temperature     *float64          `json:"temperature,omitempty"`
	TopP            *float64          `json:"top_p,omitempty"`
	MaxOutputTokens int               `json:"max_output_tokens,omitempty"`
	Stream          bool              `json:"stream,omitempty"`
	Reasoning       reasoningSettings `json:"reasoning,omitzero"`
	Text            textSettings      `json:"text,omitzero"`

	// These need a server that keeps responses, and are refused.
	Previous     string `json:"previous_response_id,omitempty"`
	Conversation any    `json:"conversation,omitempty"`
	Background   bool   `json:"background,omitempty"`
}

// A Tool is a function that the client runs.
type Tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

type reasoningSettings struct {
	Effort model.Effort `json:"effort,omitempty"`
}

type textSettings struct {
	Format struct {
		Type   string          `json:"type,omitempty"`
		Name   string          `json:"name,omitempty"`
		Schema json.RawMessage `json:"schema,omitempty"`
	} `json:"format,omitzero"`
}

type inputItem struct {
	Type, Role, Name, Arguments string
	CallID                      string `json:"call_id"`
	Content, Summary, Output    json.RawMessage
}

// Chat returns the same request for a chat model. Its errors name the field at fault.
func (r *Request) Chat() (q model.Request, err error) {
	if r.Previous != "" || r.Conversation != nil || r.Background {
		return q, errors.New("previous_response_id, conversation and background are not served: send the whole conversation as input")
	}
	q = model.Request{Model: r.Model, Temperature: r.Temperature, TopP: r.TopP, MaxTokens: r.MaxOutputTokens,
		Effort: r.Reasoning.Effort, Extra: model.Extra{}}
	if f := r.Text.Format; f.Type == "json_object" || f.Type == "json_schema" {
		q.JSON = &model.Format{Name: f.Name, Schema: f.Schema}
	}
	for i, t := range r.Tools {
		if t.Type != "function" {
			return q, fmt.Errorf("tools[%d] has the type %.40q; only function tools are served", i, t.Type)
		}
		q.Tools = append(q.Tools, model.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters})
	}
	if len(q.Tools) > 0 && r.Parallel != nil {
		q.Extra["parallel_tool_calls"] = r.Parallel
	}
	if len(q.Tools) > 0 && r.ToolChoice != nil {
		q.Extra["tool_choice"] = toolChoice(r.ToolChoice)
	}
	if q.Messages, err = messages(r.Input); err == nil && r.Instructions != "" {
		q.Messages = slices.Insert(q.Messages, 0, model.Message{Role: model.System, Text: r.Instructions})
	}
	return q, err
}

func toolChoice(choice json.RawMessage) json.RawMessage {
	var named Tool
	if json.Unmarshal(choice, &named) == nil && named.Name != "" {
		choice, _ = json.Marshal(map[string]any{"type": "function", "function": map[string]string{"name": named.Name}})
	}
	return choice
}

func messages(input json.RawMessage) (all []model.Message, err error) {
	var text string
	if json.Unmarshal(input, &text) == nil && text != "" {
		return []model.Message{{Role: model.User, Text: text}}, nil
	}
	var items []inputItem
	if json.Unmarshal(input, &items) != nil || len(items) == 0 {
		return nil, errors.New("input must be a text or a list of items, and not empty")
	}
	for i, item := range items {
		m, err := item.message()
		if err != nil {
			return nil, fmt.Errorf("input[%d]: %w", i, err)
		}
		// The reasoning, text and calls of one step are separate items here, and one message there.
		n := len(all) - 1
		if n < 0 || all[n].Role != model.Assistant || m.Role != model.Assistant || all[n].Text != "" && m.ToolCalls == nil {
			all = append(all, m)
			continue
		}
		all[n].Text, all[n].Reasoning = all[n].Text+m.Text, all[n].Reasoning+m.Reasoning
		all[n].ToolCalls = append(all[n].ToolCalls, m.ToolCalls...)
	}
	return all, nil
}

func (item inputItem) message() (model.Message, error) {
	switch cmp.Or(item.Type, "message") {
	case "message":
		m, err := content(item.Content)
		if m.Role = model.Role(item.Role); item.Role == "developer" {
			m.Role = model.System
		}
		if !slices.Contains([]model.Role{model.System, model.User, model.Assistant}, m.Role) {
			return m, errors.New("role must be system, developer, user or assistant")
		}
		if m.Role != model.User {
			m.Text, m.Parts = m.Content(), nil
		}
		return m, err
	case "reasoning":
		m, err := content(item.Summary)
		return model.Message{Role: model.Assistant, Reasoning: m.Content()}, err
	case "function_call":
		call := model.ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments}
		return model.Message{Role: model.Assistant, ToolCalls: []model.ToolCall{call}}, nil
	case "function_call_output":
		m, err := content(item.Output)
		return model.Message{Role: model.ToolResult, ToolCallID: item.CallID, Text: m.Content()}, err
	}
	return model.Message{}, fmt.Errorf("items of the type %.40q are not served; if it refers to a stored item, set store to false", item.Type)
}

// content reads a text or a list of parts.
func content(raw json.RawMessage) (m model.Message, err error) {
	if raw == nil || json.Unmarshal(raw, &m.Text) == nil {
		return m, nil
	}
	var parts []struct {
		Type, Text, Refusal string
		ImageURL            string `json:"image_url"`
	}
	if json.Unmarshal(raw, &parts) != nil {
		return m, errors.New("content must be a text or a list of parts")
	}
	for _, p := range parts {
		switch {
		case slices.Contains([]string{"input_text", "output_text", "summary_text", "text", "refusal"}, p.Type):
			m.Parts = append(m.Parts, model.Part{Type: model.TextPart, Text: p.Text + p.Refusal})
		case p.Type == "input_image" && p.ImageURL != "":
			m.Parts = append(m.Parts, model.Part{Type: model.ImagePart, ImageURL: p.ImageURL})
		default:
			return m, fmt.Errorf("a part of the type %.40q is not served; send text, or a picture with an image_url", p.Type)
		}
	}
	return m, nil
}
