package companion

import (
	"context"
	"fmt"

	"github.com/companion-go/companion/companion/internal/generate"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/usage"
)

// generate calls the model, and runs the memory tools for it, until it has an answer for the client.
func (t *turn) generate(ctx context.Context, out *stream) (*model.Response, error) {
	out.ours = t.request.Owns
	answer, steps, err := generate.Run(ctx, generate.Input{
		Settings: t.request,
		Prompt: func(s generate.Settings, steps []model.Message) (refusal.Call, error) {
			call, _, err := t.build(s, steps)
			return call, err
		},
		Ask: func(ctx context.Context, call refusal.Call) (*model.Response, string, error) {
			answer, err := t.ask(ctx, call, out.begin())
			if err == nil {
				err = out.rest(answer)
			}
			return answer, out.lead, err
		},
		Tool: func(ctx context.Context, call model.ToolCall) string {
			began := t.e.opts.Now()
			text, err := t.e.runTool(ctx, &t.keep, t.e.query(t.search, t.now), call)
			t.note("tools", began, err, call.Name)
			return text
		},
	})
	switch {
	case err != nil:
		return nil, err
	case blank(answer):
		return nil, ErrBlank
	case len(answer.Message.ToolCalls) > 0:
		t.steps.set(t.talk.Steps(), steps)
	}
	return answer, nil
}

// ask makes one model call, and notes what it took and what was given up for it.
func (t *turn) ask(ctx context.Context, call refusal.Call, emit func(model.Delta) error) (*model.Response, error) {
	began := t.e.opts.Now()
	result, err := t.e.chat.Ask(ctx, call, emit)
	if err != nil {
		return nil, err
	}
	if result.Without != 0 {
		t.trace.add(Stage{Name: "model", Status: Degraded, Reason: "the provider refused: " + result.Without.String()})
	}
	if result.Cut > 0 {
		t.trace.add(Stage{Name: "model", Status: Degraded, Reason: fmt.Sprintf(
			"the provider took the prompt only without its oldest %d messages: set the context size", result.Cut)})
	}
	t.count(usage.Reply, result.Usage)
	t.note("model", began, nil, string(result.Finish)).Usage = result.Usage
	return result.Response, nil
}
