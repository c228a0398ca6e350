package langchain

import (
	"context"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
)

// Wrap returns llm with a memory. Each call puts the standing memory in the system message and what is recalled
// before the newest human message, and records that message and the reply. Every other message, every option, the stream and the response pass through unchanged.
// A store that fails is logged, and never fails the call.
//
// The human message is stored as the user's own words. A chain that renders
// a long template into it should take m as its schema.Memory instead.
func (m *Memory) Wrap(llm llms.Model) llms.Model { return wrapped{m, llm} }

type wrapped struct {
	memory *Memory
	llm    llms.Model
}

func (w wrapped) Call(ctx context.Context, text string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, w, text, options...)
}

func (w wrapped) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	newest := -1
	for i, message := range messages {
		if message.Role == llms.ChatMessageTypeHuman {
			newest = i
		}
	}
	if newest < 0 {
		return w.llm.GenerateContent(ctx, messages, options...)
	}
	m := w.memory
	turn, err := m.engine.Prepare(ctx, companion.Input{View: &m.view, Persona: m.card, Request: requestOf(messages, options)})
	if err != nil {
		return nil, err
	}
	messages = slices.Clone(messages)
	messages[newest].Parts = withNotes(messages[newest].Parts, turn.Context)
	response, err := w.llm.GenerateContent(ctx, withStanding(messages, turn.System), options...)
	// Some clients return half a reply and no error when they are cancelled.
	if err == nil && ctx.Err() == nil && response != nil {
		m.record(ctx, turn, response)
	}
	return response, err
}

// withStanding adds the standing memory to the system message, or makes one of it. It may change messages.
func withStanding(messages []llms.MessageContent, known string) []llms.MessageContent {
	if known == "" {
		return messages
	}
	if first := messages[0]; first.Role == llms.ChatMessageTypeSystem && len(first.Parts) == 1 {
		if text, ok := first.Parts[0].(llms.TextContent); ok {
			messages[0] = llms.TextParts(first.Role, plain.Paragraphs(text.Text, known))
			return messages
		}
	}
	return slices.Insert(messages, 0, llms.TextParts(llms.ChatMessageTypeSystem, known))
}

// withNotes joins the notes to the first text, since some clients take only one text part.
func withNotes(parts []llms.ContentPart, notes string) []llms.ContentPart {
	parts = slices.Clone(parts)
	for i, part := range parts {
		if text, ok := part.(llms.TextContent); ok {
			parts[i], notes = llms.TextPart(plain.Paragraphs(notes, prompt.Defuse(text.Text))), ""
		}
	}
	if notes != "" {
		parts = append(parts, llms.TextPart(notes))
	}
	return parts
}

func (m *Memory) record(ctx context.Context, turn *companion.Turn, response *llms.ContentResponse) {
	seen := &model.Response{Message: model.Message{Role: model.Assistant}}
	// Anthropic's client makes a choice of each block, so the reply may not be the first.
	for _, choice := range response.Choices {
		if choice == nil {
			continue
		}
		if seen.Message.Text == "" {
			seen.Message.Text = choice.Content
		}
		if len(choice.ToolCalls) > 0 || choice.FuncCall != nil {
			seen.Message.ToolCalls = []model.ToolCall{{}} // it only matters that the turn goes on
		}
	}
	if _, err := m.engine.Record(ctx, turn, seen); err != nil {
		m.kit.Logger.WarnContext(ctx, "the exchange may not be stored", "error", err)
	}
}

var roles = map[llms.ChatMessageType]model.Role{
	llms.ChatMessageTypeHuman: model.User, llms.ChatMessageTypeAI: model.Assistant,
	llms.ChatMessageTypeTool: model.ToolResult, llms.ChatMessageTypeFunction: model.ToolResult,
}

// requestOf returns as much of a call as tells the engine who said what. It is never sent.
func requestOf(messages []llms.MessageContent, options []llms.CallOption) *model.Request {
	var set llms.CallOptions
	for _, option := range options {
		option(&set)
	}
	req := &model.Request{}
	if len(set.Tools)+len(set.Functions) > 0 {
		req.Tools = []model.Tool{{}} // so that the steps of one turn share one recall
	}
	for _, message := range messages {
		role, ok := roles[message.Role]
		if !ok {
			continue
		}
		out := model.Message{Role: role}
		for _, part := range message.Parts {
			switch part := part.(type) {
			case llms.TextContent:
				out.Parts = append(out.Parts, model.Part{Type: model.TextPart, Text: part.Text})
			case llms.ImageURLContent, llms.BinaryContent:
				out.Parts = append(out.Parts, model.Part{Type: model.ImagePart})
			case llms.ToolCall:
				out.ToolCalls = append(out.ToolCalls, model.ToolCall{ID: part.ID})
			case llms.ToolCallResponse:
				out.ToolCallID = part.ToolCallID
			}
		}
		req.Messages = append(req.Messages, out)
	}
	return req
}
