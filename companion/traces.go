package companion

import (
	"context"
	"fmt"
	"slices"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

const (
	traceRecords record.Kind[Trace] = talk.TraceKind

	keptTraces    = 500 // of a scope
	pruneInterval = 50  // traces written between two looks at how many there are
	shownTokens   = 200 // of each text in a trace
)

// storeTrace writes a trace later. It goes when one of the turn's messages is forgotten.
func (e *Engine) storeTrace(v memory.View, forgets int64, trace *tracer, saved []memory.Message) {
	if e.opts.NoTrace || trace == nil {
		return
	}
	updateLater(e, traceRecords, v, forgets, trace.ID, func(it *record.Item[Trace]) error {
		it.Value, it.Scene, it.Due = *trace.Trace, sceneOf(v), trace.Time.Add(talk.TraceLife)
		it.Value.Given = withLoreMarks(trace.Given)
		for _, m := range saved {
			it.Sources = append(it.Sources, m.Num)
		}
		return nil
	})
	e.later(v, func(ctx context.Context) error { return e.prune(ctx, v.Scope) })
}

// prune keeps a scope's newest traces.
func (e *Engine) prune(ctx context.Context, scope memory.Scope) error {
	key := scope.View().Key()
	if n, ok := e.traced.Get(key); ok && n < pruneInterval {
		e.traced.Add(key, n+1)
		return nil
	}
	kept := 0
	for r, err := range traceRecords.List(ctx, e.store, scope.Everything(), memory.RecordQuery{Descending: true}) {
		if err == nil && r.Scope == scope {
			if kept++; kept > keptTraces {
				err = record.Discard(ctx, e.store, r.Record)
			}
		}
		if err != nil {
			return err
		}
	}
	e.traced.Add(key, 1)
	return nil
}

// Traces returns the newest stored traces that v may see, newest first, at most limit if that is positive.
// A scope keeps about 500, for 30 days. The newest turns appear after [Engine.Flush].
func (e *Engine) Traces(ctx context.Context, v memory.View, limit int) ([]Trace, error) {
	records, err := e.storedTraces(ctx, v, "")
	if err != nil {
		return nil, err
	}
	if limit > 0 {
		records = records[:min(len(records), limit)]
	}
	traces := make([]Trace, len(records))
	for i, r := range records {
		r.Value.Given = nil
		if traces[i], err = e.show(ctx, v, r); err != nil {
			return nil, err
		}
	}
	return traces, nil
}

// Trace returns one stored trace. One that v may not see gives [memory.ErrNotFound], as an unknown one does.
func (e *Engine) Trace(ctx context.Context, v memory.View, id string) (Trace, error) {
	records, err := e.storedTraces(ctx, v, id)
	if err != nil {
		return Trace{}, err
	}
	if len(records) == 0 || records[0].Key != id {
		return Trace{}, fmt.Errorf("trace %.60q: %w", id, memory.ErrNotFound)
	}
	return e.show(ctx, v, records[0])
}

// TraceOf returns the trace of the newest turn that stored the message with the given Num, or [memory.ErrNotFound].
func (e *Engine) TraceOf(ctx context.Context, v memory.View, message int64) (Trace, error) {
	records, err := e.storedTraces(ctx, v, "")
	if err != nil {
		return Trace{}, err
	}
	i := slices.IndexFunc(records, func(r record.Item[Trace]) bool { return slices.Contains(r.Sources, message) })
	if i < 0 {
		return Trace{}, fmt.Errorf("trace of message %d: %w", message, memory.ErrNotFound)
	}
	return e.show(ctx, v, records[i])
}

func (e *Engine) storedTraces(ctx context.Context, v memory.View, prefix string) ([]record.Item[Trace], error) {
	if e.store == nil {
		return nil, errNoStore
	}
	return traceRecords.Newest(ctx, e.store, v, memory.RecordQuery{Prefix: prefix})
}

// show fills a stored trace in with what v may see now.
func (e *Engine) show(ctx context.Context, v memory.View, r record.Item[Trace]) (tr Trace, err error) {
	tr = r.Value
	if tr.Given, err = e.showGiven(ctx, v, tr); err != nil {
		return tr, err
	}
	nums := slices.Clone(r.Sources)
	for _, s := range tr.Stages {
		for _, c := range s.Candidates {
			nums = append(nums, c.Num)
		}
	}
	messages, memories, err := e.store.Index().Fetch(ctx, v, nums)
	if err != nil {
		return tr, err
	}
	text := func(text string) string {
		if e.opts.NoTraceText {
			return ""
		}
		return tokens.Head(secret.Mask(tokens.Head(text, 2*shownTokens)), shownTokens)
	}
	for i, s := range tr.Stages {
		tr.Stages[i].Candidates = nil
		for _, c := range s.Candidates {
			if c.Text = messages[c.Num].Text + memories[c.Num].Summary; c.Text != "" {
				c.Text = text(c.Text)
				tr.Stages[i].Candidates = append(tr.Stages[i].Candidates, c)
			}
		}
	}
	review := Stage{Name: "review", Status: Skipped}
	for _, num := range r.Sources {
		if m, ok := messages[num]; ok && m.Role == memory.Assistant {
			tr.Reply = text(m.Text)
		} else if ok {
			tr.Input, review = text(m.Text), reviewStage(m.Review)
		}
	}
	tr.Stages = append(tr.Stages, review)
	if review.Status == Failed && tr.Status == OK {
		tr.Status, tr.Reason = Degraded, "review: "+review.Reason
	}
	return tr, nil
}

func reviewStage(state memory.ReviewState) Stage {
	switch state {
	case memory.Reviewed:
		return Stage{Name: "review", Status: OK}
	case memory.Waiting:
		return Stage{Name: "review", Status: Pending}
	case memory.SetAside:
		return Stage{Name: "review", Status: Failed, Reason: "it kept failing, and the message was set aside"}
	}
	return Stage{Name: "review", Status: Skipped}
}
