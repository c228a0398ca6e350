package companion

import (
	"cmp"
	"context"
	"fmt"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/internal/usage"
)

// The caps on one turn's own loop.
const (
	maxRounds  = 3 // of memory tool calls
	maxCalls   = 4 // that are run in a round
	maxShrinks = 4 // of a prompt that the provider found too long
)

// generate calls the model, and runs the memory tools for it, until it has an answer for the client.
func (t *turn) generate(ctx context.Context, out *stream) (*model.Response, error) {
	ours := t.ownTools // they stay ours even once they are no longer offered
	out.ours = func(name string) bool { return ours && tools.Has(name) }
	var steps []model.Message
	var text, reasoning string
	for round := 1; ; round++ {
		answer, err := t.call(ctx, steps, out)
		if err != nil {
			return nil, err
		}
		step := answer.Message
		text, reasoning = text+out.lead+step.Content(), reasoning+step.Reasoning
		var own, theirs []model.ToolCall
		for i, call := range step.ToolCalls {
			if !out.ours(call.Name) {
				theirs = append(theirs, call)
				continue
			}
			call.ID = cmp.Or(call.ID, fmt.Sprintf("memory_%d_%d", round, i))
			own = append(own, call)
		}
		if len(own) > 0 && round <= maxRounds {
			step.ToolCalls = own
			steps = append(append(steps, step), t.runTools(ctx, own)...)
			if round == maxRounds {
				t.dropTools()
			}
			if len(theirs) == 0 {
				continue
			}
		}
		final := *answer
		if round > 1 || len(own) > 0 {
			final.Message = model.Message{Role: model.Assistant, Text: text, Reasoning: reasoning, ToolCalls: theirs, Extra: step.Extra}
		}
		if len(theirs) == 0 && final.Finish == model.FinishTools {
			final.Finish = model.FinishStop
		}
		if blank(&final) {
			return nil, ErrBlank
		}
		if len(theirs) > 0 {
			// The client resends the text that it was given, so our steps keep none.
			for i := range steps {
				if steps[i].Role == model.Assistant {
					steps[i].Text, steps[i].Parts = "", nil
				}
			}
			t.steps.set(t.talk.Steps(), steps)
		}
		return &final, nil
	}
}

// call makes one model call. Where the provider refuses our tools or the prompt's length, it tries again with less.
func (t *turn) call(ctx context.Context, steps []model.Message, out *stream) (*model.Response, error) {
	limit, learned, shrinks := t.budget().Input, t.habits(), 0
	before := learned
	for {
		req, layout, err := t.build(steps, limit)
		if err != nil {
			return nil, err
		}
		began := t.e.opts.Now()
		answer, err := t.e.model.Generate(ctx, req, out.begin())
		if err == nil {
			t.count(usage.Reply, answer.Usage)
			t.note("model", began, nil, string(answer.Finish)).Usage = answer.Usage
			if shrinks > 0 {
				learned.context = max(requestCost(req), limit)
			}
			if learned != before {
				learned.until = t.e.opts.Now().Add(habitLife)
				t.e.habits.Add(req.Model, learned)
			}
			return answer, out.rest(answer)
		}
		switch long := refusedFor(err, tooLong); {
		case out.started:
			return nil, err
		case long && shrinks < maxShrinks && len(layout.Past) > 0 && !t.agentic():
			limit, shrinks = requestCost(req)/2, shrinks+1
			t.trace.add(Stage{Name: "model", Status: Degraded, Reason: "the provider found the prompt too long: set the context size"})
		case !long && t.ownTools && refusedFor(err, noTools):
			t.dropTools()
			learned.noTools = true
			t.trace.add(Stage{Name: "tools", Status: Degraded, Reason: "the provider refuses tools, so the memory tools are left out"})
		default:
			return nil, err
		}
	}
}

// runTools answers one round of calls to the memory tools.
func (t *turn) runTools(ctx context.Context, calls []model.ToolCall) (results []model.Message) {
	q := t.e.query(t.search, t.now)
	for i, call := range calls {
		text := "Too many calls at once."
		if i < maxCalls {
			began := t.e.opts.Now()
			var err error
			text, err = t.e.runTool(ctx, &t.keep, q, call)
			t.note("tools", began, err, call.Name)
		}
		results = append(results, model.Message{Role: model.ToolResult, ToolCallID: call.ID, Text: prompt.Defuse(text)})
	}
	return results
}
