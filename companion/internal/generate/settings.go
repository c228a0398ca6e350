package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/persona"
)

// Settings are a turn's request without its messages.
type Settings struct {
	model.Request
	Ours        refusal.Fields // the settings that the client did not send
	MemoryTools int            // how many of the last tools are the memory tools

	run   []string // the names of the tools that we run
	alone bool     // the client has none, so a call to an unknown tool is ours to refuse
}

// Choose decides a turn's settings. Those of the client's request, which may be nil, win over the persona's.
// The bot's tools and the memory tools are added wherever they can do no harm.
func Choose(client *model.Request, card *persona.Card, botTools, memoryTools []model.Tool) Settings {
	var q model.Request
	if client != nil {
		q = *client
	}
	own := card.Model
	ours := refusal.Sampling.If(q.Temperature == nil && q.TopP == nil) | refusal.Effort.If(!setsThinking(&q))
	q.Model, q.Messages = own.Name, nil
	q.Temperature, q.TopP = cmp.Or(q.Temperature, own.Temperature), cmp.Or(q.TopP, own.TopP)
	q.MaxTokens = cmp.Or(q.MaxTokens, own.MaxTokens)
	if ours.Has(refusal.Effort) {
		q.Effort = cmp.Or(model.Effort(strings.ToLower(own.Effort)), model.EffortNone)
	}
	s := Settings{Request: q, Ours: ours}
	choice := string(q.Extra["tool_choice"])
	if q.JSON != nil || q.Extra["functions"] != nil || choice != "" && choice != `"auto"` && choice != "null" {
		return s
	}
	add := func(tool model.Tool) {
		if !slices.ContainsFunc(s.Tools, func(t model.Tool) bool { return t.Name == tool.Name }) {
			s.Tools, s.run = append(slices.Clip(s.Tools), tool), append(s.run, tool.Name)
		}
	}
	for _, tool := range botTools {
		add(tool)
	}
	// With tools, DeepSeek wants the reasoning of every earlier reply, and only a client that has tools keeps it.
	harmless := q.Effort == model.EffortNone || len(s.Tools) > 0
	if harmless && !slices.ContainsFunc(q.Tools, func(t model.Tool) bool { return tools.Has(t.Name) }) {
		for _, tool := range memoryTools {
			add(tool)
			s.MemoryTools++
		}
	}
	s.alone = len(q.Tools) == 0 && len(s.run) > 0
	return s
}

// Runs reports whether a call to the named tool is ours to answer.
func (s Settings) Runs(tool string) bool { return s.alone || slices.Contains(s.run, tool) }

// Passive returns a client's request as the model gets it with no persona. A side call, such as for a title,
// is made without thinking, which would use up its few tokens.
func Passive(client *model.Request, side bool) *model.Request {
	q := *client
	q.Model = "" // it named a persona
	if side && !setsThinking(&q) {
		q.Effort = model.EffortNone
	}
	return &q
}

// WithoutMemoryTools returns s without the memory tools.
func (s Settings) WithoutMemoryTools() Settings {
	s.Tools, s.MemoryTools = slices.Clip(s.Tools[:len(s.Tools)-s.MemoryTools]), 0
	return s
}

func (s Settings) withoutOurTools() Settings {
	s.Tools, s.MemoryTools = slices.DeleteFunc(slices.Clone(s.Tools), func(t model.Tool) bool { return s.Runs(t.Name) }), 0
	return s
}

// setsThinking reports whether a client has said, in any provider's words, how much the model may think.
func setsThinking(q *model.Request) bool {
	has := func(key string) bool { return q.Extra[key] != nil }
	return q.Effort != "" || strings.Contains(string(q.Extra["chat_template_kwargs"]), "thinking") ||
		slices.ContainsFunc([]string{"thinking", "enable_thinking", "reasoning", "think"}, has)
}
