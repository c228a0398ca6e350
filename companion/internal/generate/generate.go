// Package generate gets one answer for a client: it chooses the request's settings, calls the model and
// runs the memory tools for it. It knows nothing of the store or the persona's prompt.
package generate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/tools"
)

const (
	maxRounds = 3 // of memory tool calls
	maxCalls  = 4 // that are run in a round
)

// Input is what [Run] needs.
type Input struct {
	Settings Settings
	// Prompt returns the call that ends in our tool steps so far.
	Prompt func(s Settings, steps []model.Message) (refusal.Call, error)
	// Ask makes one call. It returns the answer, and what parts its text from that of earlier calls.
	Ask func(context.Context, refusal.Call) (answer *model.Response, lead string, err error)
	// Tool answers one call to a memory tool.
	Tool func(context.Context, model.ToolCall) string
}

// Owns reports whether a call to the named tool is ours to answer.
func (s Settings) Owns(tool string) bool { return s.OwnTools > 0 && tools.Has(tool) }

// Run calls the model until it has an answer for the client, which holds the text of all rounds and only the
// client's tool calls. If there are such calls, keep the steps for [Splice].
func Run(ctx context.Context, in Input) (*model.Response, Steps, error) {
	var steps Steps
	var text, reasoning string
	for round, settings := 1, in.Settings; ; round++ {
		if round > maxRounds {
			settings = settings.WithoutOwnTools()
		}
		call, err := in.Prompt(settings, steps.before)
		if err != nil {
			return nil, Steps{}, err
		}
		answer, lead, err := in.Ask(ctx, call)
		if err != nil {
			return nil, Steps{}, err
		}
		step := answer.Message
		text, reasoning = text+lead+step.Content(), reasoning+step.Reasoning
		var theirs []model.ToolCall
		var results []model.Message
		step.ToolCalls = nil
		for i, call := range answer.Message.ToolCalls {
			switch {
			case !in.Settings.Owns(call.Name):
				theirs = append(theirs, call)
			case round > maxRounds:
				continue
			default:
				call.ID = cmp.Or(call.ID, fmt.Sprintf("memory_%d_%d", round, i))
				found := "Too many calls at once."
				if len(results) < maxCalls {
					found = prompt.Defuse(in.Tool(ctx, call))
				}
				results = append(results, model.Message{Role: model.ToolResult, ToolCallID: call.ID, Text: found})
			}
			step.ToolCalls = append(step.ToolCalls, call)
		}
		if results != nil && theirs == nil {
			steps.before = append(append(steps.before, step), results...)
			continue
		}
		final := *answer
		if round > 1 || results != nil {
			final.Message = model.Message{
				Role: model.Assistant, Text: text, Reasoning: reasoning, ToolCalls: theirs, Extra: step.Extra,
			}
		}
		if theirs == nil && final.Finish == model.FinishTools {
			final.Finish = model.FinishStop
		}
		for i, m := range steps.before {
			if m.Role == model.Assistant { // the client resends the text that it was given
				steps.before[i].Text, steps.before[i].Parts = "", nil
			}
		}
		steps.shared, steps.results = step, results
		return &final, steps, nil
	}
}
