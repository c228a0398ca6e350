package model

import (
	"context"
	"encoding/json"
)

// A Model answers a conversation. Implementations are safe for concurrent use.
type Model interface {
	// Generate makes one call and returns the whole answer. If emit is not nil,
	// it receives each piece as it arrives, on the calling goroutine, and an error
	// from it ends the call. An answer that was cut off on the way is an error,
	// never a short Response. Generate does not change req.
	Generate(ctx context.Context, req *Request, emit func(Delta) error) (*Response, error)
}

// Func adapts a function to a [Model].
type Func func(ctx context.Context, req *Request, emit func(Delta) error) (*Response, error)

// Generate calls f.
func (f Func) Generate(ctx context.Context, req *Request, emit func(Delta) error) (*Response, error) {
	return f(ctx, req, emit)
}

// Extra holds the JSON fields that this package does not know, so that they pass through unchanged.
// Unknown fields of a known inner object, such as an image's "detail", stand in an object under that object's key.
type Extra map[string]json.RawMessage

// A Request is one call to a model. As JSON it is an OpenAI chat completions body.
type Request struct {
	Model       string // if empty, the adapter's own
	Messages    []Message
	Tools       []Tool
	Temperature *float64 // if nil, the provider's default; 0 is sent as 0
	TopP        *float64 // if nil, the provider's default
	MaxTokens   int      // if 0, the provider's default
	Effort      Effort   // how long the model may think before it answers
	JSON        *Format  // if not nil, the answer must be JSON
	Extra       Extra
}

// Effort says how much a model may reason. Adapters map it to the nearest level that their provider has.
type Effort string

// The levels of reasoning. The empty Effort leaves the choice to the provider.
const (
	EffortNone   Effort = "none"
	EffortLow    Effort = "low"
	EffortMedium Effort = "medium"
	EffortHigh   Effort = "high"
	EffortMax    Effort = "max"
)

// A Format asks for JSON output. Where a provider takes no schema, the adapter
// asks for any JSON object, so the prompt should also show an example.
type Format struct {
	Name   string
	Schema json.RawMessage // a JSON Schema; if nil, any object will do
	Extra  Extra
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string
	Description string
	Parameters  json.RawMessage // a JSON Schema
	Extra       Extra           // a tool of another type than "function" is all here, and has no Name
}

// A Response is a model's whole answer. As JSON it is an OpenAI chat completion with one choice.
type Response struct {
	Message Message
	Finish  Finish
	Usage   Usage
	Model   string // the name that the provider reported, if any
	Extra   Extra
}

// Finish says why an answer ended. Providers may use further values.
type Finish string

// The usual reasons for an answer to end.
const (
	FinishStop   Finish = "stop"
	FinishLength Finish = "length"
	FinishTools  Finish = "tool_calls"
)

// Usage counts the tokens of one or more calls. It is zero if the provider reported none.
type Usage struct {
	Input     int `json:"input"`               // all prompt tokens, cached ones included
	Cached    int `json:"cached,omitempty"`    // the part of Input that the provider's cache served
	Output    int `json:"output"`              // all generated tokens, reasoning included
	Reasoning int `json:"reasoning,omitempty"` // the part of Output spent on thinking
}

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Cached + v.Cached, u.Output + v.Output, u.Reasoning + v.Reasoning}
}

// A Delta is one piece of an answer in progress.
type Delta struct {
	Text      string
	Reasoning string
	ToolCalls []ToolCallDelta
	Extra     Extra
}

// IsZero reports whether d carries nothing.
func (d Delta) IsZero() bool {
	return d.Text == "" && d.Reasoning == "" && len(d.ToolCalls) == 0 && len(d.Extra) == 0
}

// A Chunk is one event of an OpenAI chat completions stream, and has that shape as JSON.
type Chunk struct {
	Role   Role // set on a stream's first chunk
	Delta  Delta
	Finish Finish // set on the chunk that ends the answer
	Usage  Usage  // a chunk with nothing else has no choices
	Model  string
	Extra  Extra
}

// A ToolCallDelta is a piece of the tool call at Index. Its Arguments continue those of the earlier pieces.
type ToolCallDelta struct {
	Index int
	ToolCall
}
