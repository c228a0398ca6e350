package langchain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

var roles = map[model.Role]llms.ChatMessageType{
	model.System: llms.ChatMessageTypeSystem, model.User: llms.ChatMessageTypeHuman,
	model.Assistant: llms.ChatMessageTypeAI, model.ToolResult: llms.ChatMessageTypeTool,
}

func (d dialect) messages(in []model.Message) ([]llms.MessageContent, error) {
	var out []llms.MessageContent
	toolNames := map[string]string{}
	for i, m := range in {
		role, ok := roles[m.Role]
		if !ok {
			return nil, fmt.Errorf("message %d has a role that this model does not take", i)
		}
		parts, err := d.content(m)
		if err != nil {
			return nil, fmt.Errorf("message %d: %w", i, err)
		}
		if !d.textOnly {
			for _, c := range m.ToolCalls {
				toolNames[c.ID] = c.Name
				function := &llms.FunctionCall{Name: c.Name, Arguments: cmp.Or(c.Arguments, "{}")}
				parts = append(parts, llms.ToolCall{ID: c.ID, Type: "function", FunctionCall: function})
			}
			if m.Role == model.ToolResult {
				parts = []llms.ContentPart{llms.ToolCallResponse{ToolCallID: m.ToolCallID, Name: toolNames[m.ToolCallID], Content: m.Content()}}
			}
		}
		switch {
		case d.onePart && m.Role == model.Assistant:
			for _, part := range parts {
				out = append(out, llms.MessageContent{Role: role, Parts: []llms.ContentPart{part}})
			}
		case len(parts) > 0 || d.textOnly:
			out = append(out, llms.MessageContent{Role: role, Parts: parts})
		}
	}
	return out, nil
}

// content returns a message's images and then its text, as one part, which is all that some clients take.
func (d dialect) content(m model.Message) (parts []llms.ContentPart, err error) {
	if d.binaryImages {
		images, err := call.Images(m)
		if err != nil {
			return nil, err
		}
		for _, image := range images {
			parts = append(parts, llms.BinaryPart(image.Type, image.Data))
		}
	}
	for _, p := range m.Parts {
		switch {
		case p.Type == model.TextPart || d.binaryImages:
		case p.Type != model.ImagePart:
			return nil, errors.New("this model takes only text and images")
		default:
			parts = append(parts, llms.ImageURLPart(p.ImageURL))
		}
	}
	if text := m.Content(); text != "" {
		parts = append(parts, llms.TextPart(text))
	}
	return parts, nil
}

var thinkingModes = map[model.Effort]llms.ThinkingMode{
	"minimal": llms.ThinkingModeLow, model.EffortLow: llms.ThinkingModeLow, model.EffortMedium: llms.ThinkingModeMedium,
	model.EffortHigh: llms.ThinkingModeHigh, "xhigh": llms.ThinkingModeHigh, model.EffortMax: llms.ThinkingModeHigh,
}

func callOptions(req *model.Request, send func(model.Delta) error) []llms.CallOption {
	opts := []llms.CallOption{llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
		// langchaingo's OpenAI client streams its tool calls here too.
		if len(chunk) == 0 || len(req.Tools) > 0 && len(chunk) > 1 && chunk[0] == '[' && gjson.GetBytes(chunk, "0.function").IsObject() {
			return nil
		}
		return send(model.Delta{Text: string(chunk)})
	}), llms.WithStreamingReasoningFunc(func(_ context.Context, reasoning, _ []byte) error {
		return send(model.Delta{Reasoning: string(reasoning)})
	})}
	if req.Model != "" {
		opts = append(opts, llms.WithModel(req.Model))
	}
	if req.Temperature != nil {
		opts = append(opts, llms.WithTemperature(*req.Temperature))
	}
	if req.TopP != nil {
		opts = append(opts, llms.WithTopP(*req.TopP))
	}
	if req.MaxTokens > 0 {
		opts = append(opts, llms.WithMaxTokens(req.MaxTokens))
	}
	if req.JSON != nil {
		opts = append(opts, llms.WithJSONMode())
	}
	if mode, ok := thinkingModes[req.Effort]; ok {
		opts = append(opts, llms.WithThinkingMode(mode))
	}
	if stops := call.Stops(req); len(stops) > 0 {
		opts = append(opts, llms.WithStopWords(stops))
	}
	if tools := toolsOf(req); tools != nil {
		opts = append(opts, llms.WithTools(tools))
		var choice any
		if json.Unmarshal(req.Extra["tool_choice"], &choice) == nil && choice != nil {
			opts = append(opts, llms.WithToolChoice(choice))
		}
	}
	return opts
}

func toolsOf(req *model.Request) (tools []llms.Tool) {
	for _, t := range req.Tools {
		if t.Name == "" {
			continue
		}
		schema, ok := gjson.ParseBytes(t.Parameters).Value().(map[string]any) // several clients insist on a map
		if !ok {
			schema = map[string]any{"type": "object", "properties": map[string]any{}}
		}
		function := &llms.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: schema}
		tools = append(tools, llms.Tool{Type: "function", Function: function})
	}
	return tools
}
