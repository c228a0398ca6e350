package model

import "strings"

// Role says who wrote a [Message].
type Role string

// The roles of a conversation. OpenAI's "developer" is read as [System].
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// A Message is one entry of a conversation. As JSON it has OpenAI's shape.
type Message struct {
	Role       Role
	Name       string
	Text       string // the content, unless Parts is set
	Parts      []Part // the content, if it is a list of parts
	Reasoning  string
	ToolCalls  []ToolCall
	ToolCallID string // the call that a [ToolResult] answers
	Extra      Extra
}

// Content returns the message's text, with text parts joined by line breaks.
func (m Message) Content() string {
	if m.Parts == nil {
		return m.Text
	}
	var texts []string
	for _, p := range m.Parts {
		if p.Type == TextPart {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// PartType names the kind of a [Part]. Other values pass through in Extra.
type PartType string

// The kinds of part that every adapter understands.
const (
	TextPart  PartType = "text"
	ImagePart PartType = "image_url"
)

// A Part is a piece of a message's content.
type Part struct {
	Type     PartType
	Text     string
	ImageURL string // usually a data URL
	Extra    Extra
}

// A ToolCall is the model's request to run a [Tool].
type ToolCall struct {
	ID        string
	Name      string
	Arguments string // JSON, as the model wrote it
	Extra     Extra
}
