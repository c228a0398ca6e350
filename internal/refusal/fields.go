package refusal

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
)

// Fields is a set of changes that may get a refused request accepted.
// Where either of two would do, the later one is kept.
type Fields uint32

// These leave something out.
const (
	Tools         Fields = 1 << iota // the last [Call.OwnTools] tools
	Limit                            // MaxTokens
	JSONMode                         // JSON is asked for in words alone
	Schema                           // the schema is given in words
	Effort                           // the reasoning effort
	EffortNone                       // the effort "none" becomes "low"
	Sampling                         // temperature and top_p
	BlankThinking                    // an empty reasoning in place of a missing one
	Switch                           // a provider's own field for thinking
	StreamOptions                    // the request for a stream's usage
	LateSystem                       // system messages after the first become the user's
	CacheMark                        // the mark for a prompt cache

	// These say something in another way, which other providers refuse. Each is tried alone.

	CompletionTokens // max_completion_tokens for max_tokens
	Reasoning        // earlier reasoning is not sent back
	OtherThinking    // the adapter's other way to ask for thinking
	ToolEffort       // no thinking beside tools

	thinkingRoom // no change of spelling: the model thinks though it was asked not to

	omissions = CompletionTokens - 1
)

// Helper is what a call can do without if no user chose its settings.
const Helper = Sampling | Effort | Limit

// roomTokens is added to a limit of our own when the model cannot be kept from thinking.
const roomTokens = 4096

var names = []string{"the memory tools", "max_tokens", "JSON mode", "the JSON schema", "reasoning_effort",
	`reasoning_effort "none"`, "temperature and top_p", "empty reasoning", "the thinking switch", "stream_options",
	"late system messages", "cache_control", "the name max_tokens", "earlier reasoning", "the usual thinking fields",
	"reasoning_effort beside tools", "a limit with no room to think"}

// String names what the provider did not get.
func (f Fields) String() string {
	var list []string
	for i, name := range names {
		if f.Has(1 << i) {
			list = append(list, name)
		}
	}
	return strings.Join(list, ", ")
}

// Has reports whether f holds any of g.
func (f Fields) Has(g Fields) bool { return f&g != 0 }

// If returns f if ok, and else the empty set.
func (f Fields) If(ok bool) Fields {
	if ok {
		return f
	}
	return 0
}

func (f Fields) each() iter.Seq[Fields] {
	return func(yield func(Fields) bool) {
		for ; f != 0 && yield(f&-f); f &= f - 1 {
		}
	}
}

// A Try is one attempt, as an adapter sees it.
type Try struct {
	Without Fields // the adapter makes those of these changes that concern its protocol
	Offered Fields // the adapter adds the changes that it could make to this request
	Neutral bool   // the call only tests the fields, and is not worth repeating
}

type tryKey struct{}

// Current returns the attempt that ctx belongs to, or nil if no [Model] made the call.
func Current(ctx context.Context) *Try {
	try, _ := ctx.Value(tryKey{}).(*Try)
	return try
}

// optional returns the changes that apply to c in any protocol.
func (c Call) optional() Fields {
	q := c.Request
	ours := Sampling.If(q.Temperature != nil || q.TopP != nil) | Limit.If(q.MaxTokens > 0) | Effort.If(q.Effort != "")
	return ours&c.Ours | Tools.If(c.OwnTools > 0) | (Effort | EffortNone).If(q.Effort == model.EffortNone) |
		ToolEffort.If(len(q.Tools) > 0 && q.Effort != model.EffortNone)
}

// without returns a copy of c's request with those of the changes that no adapter has to make.
func (c Call) without(f Fields) *model.Request {
	q := *c.Request
	if f.Has(Tools) {
		q.Tools = slices.Clip(q.Tools[:len(q.Tools)-c.OwnTools])
	}
	if f.Has(Sampling) {
		q.Temperature, q.TopP = nil, nil
	}
	switch {
	case f.Has(ToolEffort):
		q.Effort = model.EffortNone
	case f.Has(Effort):
		q.Effort = ""
	case f.Has(EffortNone):
		q.Effort = model.EffortLow
	}
	switch {
	case f.Has(Limit):
		q.MaxTokens = 0
	case f.Has(Effort|EffortNone|Switch|thinkingRoom) && c.optional().Has(Limit):
		q.MaxTokens += roomTokens
	}
	return &q
}

// neutral returns a small call of the same shape as c, with none of a user's text or values.
// What a provider says to it holds for everyone who sends that shape.
func (c Call) neutral() Call {
	q := c.Request
	n := &model.Request{Model: q.Model, Effort: q.Effort, Messages: []model.Message{
		{Role: model.System, Text: "This is a test of the connection. Answer with the JSON object {}."},
		{Role: model.User, Text: "Hello."}, {Role: model.Assistant, Text: "{}"}, {Role: model.User, Text: "Again."}}}
	for i, m := range q.Messages {
		if m.Reasoning != "" {
			n.Messages[2].Reasoning = "A test."
		}
		if i > 0 && m.Role == model.System && len(n.Messages) == 4 {
			n.Messages = slices.Insert(n.Messages, 3, model.Message{Role: model.System, Text: "Be brief."})
		}
	}
	if c.Ours.Has(Sampling) && q.Temperature != nil {
		n.Temperature = new(0.5)
	}
	if c.Ours.Has(Sampling) && q.TopP != nil {
		n.TopP = new(0.5)
	}
	if q.MaxTokens > 0 {
		n.MaxTokens = 64
	}
	object := json.RawMessage(`{"type":"object","properties":{}}`)
	if len(q.Tools) > c.OwnTools {
		n.Tools = []model.Tool{{Name: "wait", Description: "Does nothing.", Parameters: object}}
	}
	n.Tools = append(n.Tools, q.Tools[len(q.Tools)-c.OwnTools:]...)
	if n.JSON = q.JSON; q.JSON != nil && c.Ours != Helper {
		if n.JSON = (&model.Format{}); q.JSON.Schema != nil {
			n.JSON.Schema = object
		}
	}
	return Call{Request: n, Ours: c.Ours, OwnTools: c.OwnTools}
}
