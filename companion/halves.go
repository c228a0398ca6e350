package companion

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/internal/usage"
)

// turnState is the part of a [Turn] that only the engine reads.
type turnState struct {
	Keep   exchange `json:"keep"`
	Style  style    `json:"style"`
	Search search   `json:"search"`
}

func (t *Turn) state() (s turnState, err error) {
	if t == nil || t.Trace == nil || t.Request == nil || json.Unmarshal(t.State, &s) != nil {
		return s, invalid("the turn did not come from Prepare")
	}
	s.Keep.View = t.View // the one view that a caller has to check
	return s, nil
}

// Prepare is the first half of [Engine.Chat], for a caller that makes the model call itself. It stores
// no message, and calls a model only for the planner. The caller keeps a session's turns in order.
func (e *Engine) Prepare(ctx context.Context, in Input) (*Turn, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	t, err := e.begin(ctx, in)
	if err != nil {
		return nil, err
	}
	if t.passive {
		return &Turn{Request: t.passiveRequest(), Passive: true, Session: t.session, View: t.view}, nil
	}
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	call, layout, err := t.build(t.request, nil)
	if err != nil {
		return nil, err
	}
	if t.agentic() {
		e.snapshots.Add(t.key(), t.snapshot)
	}
	t.trace.close(e.opts.Now())
	req := call.Request
	out := &Turn{Request: req, System: plain.Paragraphs(t.system, layout.Pinned), Context: layout.Context(),
		Rewrite: t.style.wanted(req), Persona: t.view.Persona, Session: t.session, View: t.view, Trace: t.trace}
	if !e.opts.NoTools && !t.card.MemoryOnly && t.down == nil {
		out.Tools = tools.Definitions()
	}
	state := turnState{t.keep, t.style, t.search}
	if !out.Rewrite {
		state.Style = style{}
	}
	out.State, err = json.Marshal(state)
	return out, err
}

// RunTool answers a model's call to one of t.Tools. The text is for the model, also beside an error.
func (e *Engine) RunTool(ctx context.Context, t *Turn, call model.ToolCall) (string, error) {
	s, err := t.state()
	if err != nil {
		return "", err
	}
	return e.runTool(ctx, &s.Keep, e.query(s.Search, s.Keep.Time), call)
}

// Rewrite turns a host's draft into what the persona would say, and returns what the user is to see, with the
// usage of both calls. RanTools says that the host ran tools in this turn, so that all is checked before any
// of it is emitted. Where t.Rewrite is false, or the rewrite fails a check, the draft's text is emitted and returned.
func (e *Engine) Rewrite(ctx context.Context, t *Turn, draft *model.Response, ranTools bool, emit func(model.Delta) error) (*model.Response, error) {
	if t == nil || draft == nil {
		return nil, invalid("a rewrite needs a turn and a draft")
	}
	text := func(text string) error {
		if emit == nil || text == "" {
			return nil
		}
		return emit(model.Delta{Text: text})
	}
	if !t.Rewrite {
		return draft, text(draft.Message.Content())
	}
	s, err := t.state()
	if err != nil {
		return nil, err
	}
	answer, stage, err := e.rewrite(ctx, s.Keep, s.Style, t.Request, draft, ranTools, text)
	if err != nil {
		return nil, err
	}
	e.counted.Add(t.Trace.ID, []Stage{e.hostCall(t, s, draft)[0], stage})
	return answer, nil
}

// hostCall returns the stages that follow Prepare, and enters the host's call in the ledger the first time.
func (e *Engine) hostCall(t *Turn, s turnState, answer *model.Response) []Stage {
	stages := []Stage{{Name: "model", Status: OK, Reason: "called by the host", Usage: answer.Usage}}
	if earlier, ok, _ := e.counted.PeekOrAdd(t.Trace.ID, stages); ok {
		return earlier
	}
	e.usage.Add(t.View.Scope.Owner, s.Keep.Time, usage.Reply, answer.Usage)
	return stages
}

// Record is the second half of [Engine.Chat]: it stores the exchange, with seen as the reply that the
// user saw. If seen is nil or calls tools, it stores the user's message alone, and a reply may be recorded
// later. Recording the same again changes nothing. A blank reply gives [ErrBlank].
func (e *Engine) Record(ctx context.Context, t *Turn, seen *model.Response) (*Reply, error) {
	if t != nil && t.Passive {
		return newReply(seen, t.Session), nil
	}
	s, err := t.state()
	if err != nil {
		return nil, err
	}
	if seen = withoutNotes(seen); seen != nil && blank(seen) {
		return nil, ErrBlank
	}
	trace := *t.Trace
	trace.Stages = slices.Clone(trace.Stages)
	if seen == nil {
		trace.add(Stage{Name: "model", Status: Failed, Reason: "the host had no reply"})
	} else {
		trace.Stages = append(trace.Stages, e.hostCall(t, s, seen)...)
		trace.add(Stage{Name: "delivery", Status: Unknown, Reason: "left to the host"})
	}
	reply, err := e.finish(ctx, s.Keep, seen, &trace)
	if err != nil {
		return nil, err
	}
	return reply, nil
}
