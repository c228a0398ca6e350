package companion

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/usage"
)

// Chat answers one input and remembers the exchange.
//
// If emit is not nil, it receives the reply piece by piece, on the calling goroutine, and an error from it ends
// the turn. Chat returns once the exchange is stored, or marks the reply Unsaved after two seconds. A failing
// store, recall, planner or replyer never fails the turn: the reply's trace says what was missing. A turn that
// fails stores no message, so it can simply be tried again. The exception is a turn in which the model
// set out to change memory: the user's message is the evidence, and stays with the change.
func (e *Engine) Chat(ctx context.Context, in Input, emit func(model.Delta) error) (*Reply, error) {
	s, err := e.resolveMessage(ctx, in)
	switch {
	case err != nil:
		return nil, err
	case s.passive:
		return e.passOn(ctx, s, emit)
	case e.model == nil:
		return nil, e.fail(s, "model", ErrNoModel)
	}
	unlock, err := e.sessions.lock(ctx, s.view.Scope, s.session)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if e.store != nil {
		defer e.store.Chat().BeginReply(s.view.Scope.Owner)()
	}
	p, err := e.prepare(ctx, s)
	if err != nil {
		return nil, e.fail(s, "input", err)
	}
	stop := e.catchUp(ctx)
	answer, err := e.generate(ctx, p, emit)
	stop()
	if err != nil {
		return nil, e.fail(p.setting, "model", err)
	}
	if len(answer.Message.ToolCalls) > 0 {
		e.briefs.Add(p.key(), p.brief)
	}
	answer.Usage = s.trace.total()
	s.trace.add(Stage{Name: "delivery", Status: OK, Reason: "handed to the caller"})
	// The reply is out, so a refusal to store it shows in the reply and is no error.
	reply, _ := e.commit(ctx, p.state.Keep.withRisk(e.riskNow(ctx, p.state.Keep, false)), answer, s.trace)
	return reply, nil
}

// A prepared turn is ready for the model.
type prepared struct {
	setting
	conversation
	*brief
}

// prepare runs the steps that come before the model. A client's tool step reuses the brief of its first step.
func (e *Engine) prepare(ctx context.Context, s setting) (prepared, error) {
	p := prepared{setting: s, conversation: e.read(s)}
	var earlier *brief
	if p.Steps() > 0 {
		earlier, _ = e.briefs.Get(p.key())
	}
	if earlier != nil && earlier.state.Keep.Forgets == s.owner.Forgets {
		p.brief, p.session = earlier, earlier.state.Keep.session()
		s.trace.add(Stage{Name: "input", Status: OK, Reason: "a tool step: the snapshot is reused"})
		s.trace.Session = p.session
		return p, nil
	}
	x, err := e.place(ctx, s, p.conversation, earlier)
	if err != nil {
		return p, err
	}
	p.session, s.trace.Session = x.session(), x.session()
	k, err := e.gather(ctx, p.setting, p.conversation, x)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return p, err
	}
	p.conversation, p.brief = k.conversation, compose(k, x)
	return p, ctx.Err()
}

// Prepare is the first half of [Engine.Chat], for a caller that makes the model call itself. It stores
// no message, and calls a model only for the planner. The caller keeps a session's turns in order.
// Review gives way to the reply until [Engine.Record], or for a minute.
func (e *Engine) Prepare(ctx context.Context, in Input) (*Turn, error) {
	s, err := e.resolveMessage(ctx, in)
	if err != nil {
		return nil, err
	}
	if s.passive {
		return &Turn{Request: s.passiveRequest(), Passive: true, Session: s.session, View: s.view}, nil
	}
	p, err := e.prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	call, layout, err := e.fit(p, p.settings, nil)
	if err != nil {
		return nil, err
	}
	if s.hasClientTools() {
		e.briefs.Add(p.key(), p.brief)
	}
	s.trace.close(e.opts.Now())
	t := &Turn{Request: call.Request, System: plain.Paragraphs(p.system, layout.Pinned), Context: layout.Context(),
		Rewrite: p.state.Style.wanted(call.Request), Tools: append(e.toolDefinitions(), e.memoryTools(s)...),
		Persona: s.view.Persona, Session: p.session, View: s.view, Trace: s.trace.Trace}
	state := p.state
	if !t.Rewrite {
		state.Style = style{}
	}
	e.hosted.begin(e.store, sessionKey{s.view.Scope, p.session})
	t.State, err = json.Marshal(state)
	return t, err
}

// RunTool answers a model's call to one of t.Tools. The text is for the model, also beside an error.
func (e *Engine) RunTool(ctx context.Context, t *Turn, call model.ToolCall) (string, error) {
	state, err := t.state()
	if err != nil {
		return "", err
	}
	result, err := e.runTool(ctx, state, call)
	return result.Text, err
}

// Rewrite turns a host's draft into what the persona would say, and returns what the user is to see, with the
// usage of both calls. RanTools says that the host ran tools in this turn, so that all is checked before any
// of it is emitted. Where t.Rewrite is false, in a crisis, or if the rewrite fails a check, the draft's text is emitted and returned.
func (e *Engine) Rewrite(
	ctx context.Context, t *Turn, draft *model.Response, ranTools bool, emit func(model.Delta) error,
) (*model.Response, error) {
	if t == nil || draft == nil {
		return nil, invalid("a rewrite needs a turn and a draft")
	}
	text := func(text string) error {
		if emit == nil || text == "" {
			return nil
		}
		return emit(model.Delta{Text: text})
	}
	if draft = withoutNotes(draft); !t.Rewrite {
		return draft, text(draft.Message.Content())
	}
	state, err := t.state()
	if err != nil {
		return nil, err
	}
	if e.riskNow(ctx, state.Keep, true).crisis() {
		return draft, text(draft.Message.Content())
	}
	answer, stage, err := e.rewrite(ctx, state, t.Request, draft, ranTools, text)
	if err != nil {
		return nil, err
	}
	e.counted.Add(t.Trace.ID, []Stage{e.countHostCall(t, state, draft)[0], stage})
	return answer, nil
}

// Record is the second half of [Engine.Chat]: it stores the exchange, with seen as the reply that the
// user saw. If seen is nil or calls tools, it stores the user's message alone, and a reply may be recorded
// later. Recording the same again changes nothing. A blank reply gives [ErrBlank].
func (e *Engine) Record(ctx context.Context, t *Turn, seen *model.Response) (*Reply, error) {
	if t != nil && t.Passive {
		return newReply(seen, t.Session), nil
	}
	state, err := t.state()
	if err != nil {
		return nil, err
	}
	e.hosted.end(sessionKey{t.View.Scope, t.Session})
	if seen = withoutNotes(seen); seen != nil && blank(seen) {
		return nil, ErrBlank
	}
	trace := e.resumeTrace(t.Trace)
	if seen == nil {
		trace.add(Stage{Name: "model", Status: Failed, Reason: "the host had no reply"})
	} else {
		trace.Stages = slices.Concat(trace.Stages, e.countHostCall(t, state, seen))
		trace.add(Stage{Name: "delivery", Status: Unknown, Reason: "left to the host"})
	}
	reply, err := e.commit(ctx, state.Keep.withRisk(e.riskNow(ctx, state.Keep, true)), seen, trace)
	if err != nil {
		return nil, err
	}
	if !reply.Unsaved || e.store == nil {
		e.flushBriefly(ctx) // the user has the reply, and this engine may never wait for a model
	}
	return reply, nil
}

// countHostCall returns the stages that follow Prepare, and enters the host's call in the ledger the first time.
func (e *Engine) countHostCall(t *Turn, state turnState, answer *model.Response) []Stage {
	stages := []Stage{{Name: "model", Status: OK, Reason: "called by the host", Usage: answer.Usage}}
	if earlier, ok, _ := e.counted.PeekOrAdd(t.Trace.ID, stages); ok {
		return earlier
	}
	e.usage.Add(t.View.Scope.Owner, state.Keep.Time, usage.Reply.By(state.Keep.Caller), answer.Usage)
	return stages
}
