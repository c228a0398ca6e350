package companion

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/companion-go/companion/companion/internal/generate"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/replyer"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/internal/usage"
)

// generate produces all that the user sees: it calls the model, runs tools for it, and has the answer rewritten.
func (e *Engine) generate(ctx context.Context, p prepared, emit func(model.Delta) error) (*model.Response, error) {
	whole := p.card.Model.Stream != nil && !*p.card.Model.Stream
	rewrite := p.state.Style.wanted(&p.settings.Request)
	out := &generate.Stream{Settings: p.settings, Hold: whole || rewrite}
	if emit != nil {
		out.Emit = func(d model.Delta) error {
			err := emit(d)
			if err != nil {
				p.trace.add(Stage{Name: "delivery", Status: Failed, Reason: "the caller stopped reading"})
			}
			return err
		}
	}
	ranTools := slices.ContainsFunc(p.Turn, func(m model.Message) bool { return m.Role == model.ToolResult })
	answer, steps, err := generate.Run(ctx, out, generate.Input{
		Ask: func(ctx context.Context, s generate.Settings, steps []model.Message, emit func(model.Delta) error) (*model.Response, error) {
			return e.ask(ctx, p, s, steps, emit)
		},
		Tool: func(ctx context.Context, call model.ToolCall) string {
			began := e.opts.Now()
			result, err := e.runTool(ctx, p.state, call)
			if !errors.Is(err, tools.ErrCall) { // else the name may be anything that the model wrote
				p.trace.noteCalled(call.Name, result.Nums)
			}
			if !tools.Has(call.Name) {
				if ranTools = true; err != nil { // the caller's error may hold anyone's words
					err = fmt.Errorf("%.64s failed", call.Name)
				}
			}
			p.trace.note("tools", began, err, call.Name)
			return result.Text
		},
	})
	if err != nil {
		return nil, err
	}
	if answer = withoutNotes(answer); blank(answer) {
		return nil, ErrBlank
	}
	if len(answer.Message.ToolCalls) > 0 {
		p.steps.Keep(p.Steps(), steps)
	}
	stage := Stage{Name: "replyer", Status: Skipped}
	if rewrite && !e.riskNow(ctx, p.state.Keep, false).crisis() {
		out.Hold = whole
		if answer, stage, err = e.rewrite(ctx, p.state, &p.settings.Request, answer, ranTools, out.Rewritten); err != nil {
			return nil, err
		}
	}
	p.trace.add(stage)
	return answer, out.End(answer)
}

// ask makes one model call, and notes what it took and what was given up for it.
func (e *Engine) ask(
	ctx context.Context, p prepared, s generate.Settings, steps []model.Message, emit func(model.Delta) error,
) (*model.Response, error) {
	call, _, err := e.fit(p, s, steps)
	if err != nil {
		return nil, err
	}
	began := e.opts.Now()
	result, err := e.chat.Ask(ctx, call, emit)
	if err != nil {
		return nil, err
	}
	if result.Without != 0 {
		p.trace.add(Stage{Name: "model", Status: Degraded, Reason: "the provider refused: " + result.Without.String()})
	}
	if result.Cut > 0 {
		p.trace.add(Stage{Name: "model", Status: Degraded, Reason: fmt.Sprintf(
			"the provider took the prompt only without its oldest %d messages: set the context size", result.Cut)})
	}
	e.usage.Add(p.view.Scope.Owner, p.now, usage.Reply.By(p.caller()), result.Usage)
	p.trace.note("model", began, nil, string(result.Finish)).Usage = result.Usage
	return result.Response, nil
}

// passOn sends a request to the model with no persona and no memory.
func (e *Engine) passOn(ctx context.Context, s setting, emit func(model.Delta) error) (*Reply, error) {
	if e.model == nil {
		return nil, ErrNoModel
	}
	answer, err := e.chat.Generate(ctx, s.passiveRequest(), emit)
	if err != nil {
		return nil, err
	}
	e.usage.Add(s.view.Scope.Owner, s.now, usage.Side.By(s.caller()), answer.Usage)
	return newReply(answer, s.session), nil
}

func (s style) wanted(req *model.Request) bool {
	return s.Voice != "" && replyer.Wanted(req, s.Message)
}

// rewrite turns a draft into what the persona would say. The answer's usage includes the draft's.
func (e *Engine) rewrite(
	ctx context.Context, state turnState, req *model.Request, draft *model.Response, ranTools bool, emit func(string) error,
) (*model.Response, Stage, error) {
	began, s, m := e.opts.Now(), state.Style, e.model
	if m == nil {
		m = model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
			return nil, ErrNoModel
		})
	}
	result, err := replyer.Rewrite(ctx, m, replyer.Input{Request: req, Draft: draft, Message: s.Message, Voice: s.Voice,
		Recent: s.Recent, Known: s.Known, Memories: s.Memories, Expressions: s.Expressions, Tone: s.Tone, Task: s.Task,
		RanTools: ranTools, Model: s.Model}, emit)
	both, d := result.Usage, draft.Usage
	spent := model.Usage{Input: both.Input - d.Input, Cached: both.Cached - d.Cached,
		Output: both.Output - d.Output, Reasoning: both.Reasoning - d.Reasoning}
	if spent != (model.Usage{}) || result.Outcome != replyer.Passed && result.Err == nil {
		e.usage.Add(state.Keep.View.Scope.Owner, state.Keep.Time, usage.Replyer.By(state.Keep.Caller), spent)
	}
	if err != nil {
		return nil, Stage{}, err
	}
	stage := Stage{Name: "replyer", Status: OK, Reason: string(result.Reason), Took: e.opts.Now().Sub(began), Usage: spent}
	answer := *draft
	answer.Usage = both
	switch result.Outcome {
	case replyer.Passed:
		stage.Status = Skipped
		return &answer, stage, nil
	case replyer.FellBack:
		stage.Status = Degraded
		if result.Err != nil {
			stage.Reason += ": " + reason(result.Err)
		}
	}
	answer.Message.Text, answer.Message.Parts = result.Text, nil
	return &answer, stage, nil
}

// withoutNotes returns answer without any copy of the private notes.
func withoutNotes(answer *model.Response) *model.Response {
	if answer == nil {
		return nil
	}
	clean := *answer
	if text := prompt.WithoutEcho(answer.Message.Content()); text != answer.Message.Content() {
		clean.Message.Text, clean.Message.Parts = text, nil
	}
	return &clean
}

// blank reports whether an answer holds nothing for the user or the client.
func blank(answer *model.Response) bool {
	m := answer.Message
	declined := answer.Finish == "content_filter" || len(m.Extra["refusal"]) > len("null")
	return plain.Blank(m.Content()) && len(m.ToolCalls) == 0 && m.Extra["function_call"] == nil && !declined &&
		!slices.ContainsFunc(m.Parts, func(p model.Part) bool { return p.Type != model.TextPart })
}
