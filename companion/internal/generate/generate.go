// Package generate gets one answer for a client: it chooses the request's settings, calls the model and
// runs the memory tools and the bot's own for it. It knows nothing of the store or the persona's prompt.
package generate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tools"
)

const (
	maxMemoryRounds = 3  // of calls to the memory tools
	maxRounds       = 10 // of calls to any tools that we run
	maxMemoryCalls  = 4  // that are run in a round
	maxCalls        = 16
)

// Input is what [Run] needs.
type Input struct {
	// Ask makes one call, whose prompt ends in our tool steps so far.
	Ask func(ctx context.Context, s Settings, steps []model.Message, emit func(model.Delta) error) (*model.Response, error)
	// Tool answers one call to a tool that we run.
	Tool func(context.Context, model.ToolCall) string
}

// Run calls the model until it has an answer for the client, which holds the text of all rounds and only the
// client's tool calls. If there are such calls, keep the steps in a [History].
func Run(ctx context.Context, out *Stream, in Input) (*model.Response, Steps, error) {
	var steps Steps
	var text, reasoning string
	for round, memoryRounds, settings := 1, 0, out.Settings; ; round++ {
		if round > maxRounds {
			settings = settings.withoutOurTools()
		} else if memoryRounds == maxMemoryRounds {
			settings = settings.WithoutMemoryTools()
		}
		answer, err := in.Ask(ctx, settings, steps.before, out.begin())
		if err == nil {
			err = out.rest(answer)
		}
		if err != nil {
			return nil, Steps{}, err
		}
		step := answer.Message
		text, reasoning = text+out.lead+step.Content(), reasoning+step.Reasoning
		var theirs []model.ToolCall
		var results []model.Message
		step.ToolCalls = nil
		for i, call := range answer.Message.ToolCalls {
			switch {
			case !out.Settings.Runs(call.Name):
				theirs = append(theirs, call)
			case round > maxRounds, tools.Has(call.Name) && settings.MemoryTools == 0:
				continue // it is no longer offered
			default:
				call.ID = cmp.Or(call.ID, fmt.Sprintf("memory_%d_%d", round, i))
				found := "Too many calls at once."
				if len(results) < maxMemoryCalls || len(results) < maxCalls && !tools.Has(call.Name) {
					found = prompt.Defuse(in.Tool(ctx, call))
				}
				results = append(results, model.Message{Role: model.ToolResult, ToolCallID: call.ID, Text: found})
			}
			step.ToolCalls = append(step.ToolCalls, call)
		}
		if slices.ContainsFunc(step.ToolCalls, func(c model.ToolCall) bool { return tools.Has(c.Name) }) {
			memoryRounds++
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
