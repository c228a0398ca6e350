package companion

import (
	"context"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/usage"
)

// Chat answers one input and remembers the exchange.
//
// If emit is not nil, it receives the reply piece by piece, on the calling goroutine, and an error from it ends
// the turn. Chat returns once the exchange is stored, or marks the reply Unsaved after two seconds. A failing
// store, recall, planner or replyer never fails the turn: the reply's trace says what was missing. A turn that
// fails stores no message, so it can simply be tried again.
func (e *Engine) Chat(ctx context.Context, in Input, emit func(model.Delta) error) (*Reply, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	t, err := e.begin(ctx, in)
	if err != nil {
		return nil, err
	}
	if t.passive {
		return t.pass(ctx, emit)
	}
	if e.model == nil {
		return nil, t.fail("model", ErrNoModel)
	}
	unlock, err := e.sessions.lock(ctx, t.view.Scope, t.session)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if e.store != nil {
		defer e.store.BeginReply(t.view.Scope.Owner)()
	}
	if err := t.prepare(ctx); err != nil {
		return nil, t.fail("input", err)
	}
	stop := e.catchUp(ctx)
	answer, err := t.answer(ctx, emit)
	stop()
	if err != nil {
		return nil, t.fail("model", err)
	}
	if len(answer.Message.ToolCalls) > 0 {
		e.snapshots.Add(t.key(), t.snapshot)
	}
	answer.Usage = t.trace.total()
	t.trace.add(Stage{Name: "delivery", Status: OK, Reason: "handed to the caller"})
	// The reply is out, so a refusal to store it shows in the reply and is no error.
	reply, _ := e.finish(ctx, t.keep, answer, t.trace)
	return reply, nil
}

// pass sends a request on with no persona and no memory.
func (t *turn) pass(ctx context.Context, emit func(model.Delta) error) (*Reply, error) {
	if t.e.model == nil {
		return nil, ErrNoModel
	}
	answer, err := t.e.chat.Generate(ctx, t.passiveRequest(), emit)
	if err != nil {
		return nil, err
	}
	t.count(usage.Side, answer.Usage)
	return &Reply{Text: answer.Message.Content(), Response: answer, Session: t.session}, nil
}

// answer produces all that the user sees.
func (t *turn) answer(ctx context.Context, emit func(model.Delta) error) (*model.Response, error) {
	var echo prompt.EchoFilter
	deliver := func(d model.Delta) error {
		if d.Text = echo.Write(d.Text); emit == nil || d.IsZero() {
			return nil
		}
		err := emit(d)
		if err != nil {
			t.trace.add(Stage{Name: "delivery", Status: Failed, Reason: "the caller stopped reading"})
		}
		return err
	}
	whole := t.card.Model.Stream != nil && !*t.card.Model.Stream
	rewrite := t.style.wanted(&t.request.Request)
	out := &stream{emit: deliver, hold: whole || rewrite}
	out.unwatched = emit == nil || out.hold && t.request.Effort == model.EffortNone
	answer, err := t.generate(ctx, out)
	if err != nil {
		return nil, err
	}
	if rewrite {
		out.hold = whole
		ranTools := slices.ContainsFunc(t.talk.Turn, func(m model.Message) bool { return m.Role == model.ToolResult })
		var stage Stage
		if answer, stage, err = t.e.rewrite(ctx, t.keep, t.style, &t.request.Request, answer, ranTools, out.rewritten); err != nil {
			return nil, err
		}
		t.trace.add(stage)
	} else {
		t.trace.add(Stage{Name: "replyer", Status: Skipped})
	}
	if err := out.end(answer); err != nil {
		return nil, err
	}
	if answer = withoutNotes(answer); blank(answer) {
		return nil, ErrBlank
	}
	if rest := echo.Flush(); rest != "" && emit != nil {
		return answer, emit(model.Delta{Text: rest})
	}
	return answer, nil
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
