package companion

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/safety"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/memory"
)

// A risk says why a turn is treated with care, in the words of its trace.
type risk string

const (
	riskWords  risk = "the word list flagged the message"
	riskAfter  risk = "the talk was marked as a crisis"
	riskMarked risk = "the model marked a crisis"
)

// crisis reports whether a model has judged so, which does more than the word list can.
func (r risk) crisis() bool { return r == riskAfter || r == riskMarked }

func (x exchange) crisis() Crisis {
	return Crisis{Scope: x.View.Scope, Scene: sceneOf(x.View), Session: x.info().Session, Speaker: x.Speaker.ID,
		Persona: x.View.Persona, Time: x.Time, By: safety.ByModel}
}

func (x exchange) mark() safety.Mark {
	return safety.Mark{At: x.Time, Speaker: x.Speaker.ID, Turn: x.replyKey(), Reader: viewKey(x.View, "")}
}

// crisisTools returns the tool for marking a crisis, unless the caller has one of that name.
func (e *Engine) crisisTools(s setting) []model.Tool {
	if slices.ContainsFunc(e.callerTools(s), func(t model.Tool) bool { return t.Name == tools.Crisis }) {
		return nil
	}
	return []model.Tool{tools.CrisisDefinition()}
}

// assess returns the risk that is known before the model answers.
func (e *Engine) assess(ctx context.Context, s setting, x exchange) (r risk) {
	began := e.opts.Now()
	var m safety.Mark
	err := s.reads.do(ctx, func(ctx context.Context) (err error) {
		m, err = e.findMark(ctx, x)
		return err
	})
	if err != nil && s.reads.down == nil {
		s.trace.note("safety", began, err, "")
	}
	switch {
	case m.Holds(x.Time) && (x.View.Deny&memory.Sensitive == 0 || m.Reader == x.mark().Reader):
		r = riskAfter
	case safety.Flags(x.Text):
		r = riskWords
	}
	s.trace.noteRisk(r)
	return r
}

// troubledElsewhere reports whether a mark still holds on another of the owner's private talks that the view sees.
func (e *Engine) troubledElsewhere(ctx context.Context, s setting) (troubled bool) {
	if s.in.Group != nil {
		return false
	}
	_ = s.reads.do(ctx, func(ctx context.Context) error { // assess has reported a failing store
		for it, err := range safety.Marks.List(ctx, e.store, s.view, memory.RecordQuery{}) {
			if err != nil {
				return err
			}
			troubled = troubled || it.Value.Speaker == "" && it.Value.Holds(s.now)
		}
		return nil
	})
	return troubled
}

func (e *Engine) findMark(ctx context.Context, x exchange) (safety.Mark, error) {
	it, err := safety.Marks.Find(ctx, e.store, x.View.Scope.Everything(), x.crisis().Key())
	return it.Value, err
}

func (tr *Trace) noteRisk(r risk) {
	if r != "" && !slices.ContainsFunc(tr.Stages, func(s Stage) bool { return s.Reason == string(r) }) {
		tr.Risk = true
		tr.add(Stage{Name: "risk", Status: OK, Reason: string(r)})
	}
}

// markCrisis runs the tool. The model gets its guidance, and the operator hears, even if the store fails.
func (e *Engine) markCrisis(ctx context.Context, x exchange) (string, error) {
	if len(x.History.Said) == 0 {
		err := fmt.Errorf("%w: the user has said nothing in this turn", tools.ErrCall)
		return err.Error(), err
	}
	again, _ := e.marked.ContainsOrAdd(x.replyKey(), true)
	ctx = context.WithoutCancel(ctx)
	begins, zone, err := false, e.zone(), errNoStore
	if e.store != nil {
		ctx, cancel := context.WithTimeout(ctx, saveTimeout)
		defer cancel()
		owner, _ := e.store.Owner(ctx, x.View) // a turn that has been through JSON has only the offset of its zone
		zone = owner.Location(zone)
		begins, err = safety.Save(ctx, e.store, x.crisis(), x.mark())
	}
	if tell := e.opts.Safety.OnCrisis; tell != nil && (begins || err != nil && !again) {
		if _, err := guard(ctx, readTimeout, func(ctx context.Context) (any, error) { return nil, tell(ctx, x.crisis()) }); err != nil {
			e.opts.Logger.Warn("the operator was not told of a crisis", "error", err)
		}
	}
	return e.safetyWriter(lang.FromTag(x.Language), zone).Marked(), err
}

// riskNow returns the turn's risk once the model has run. A hosted turn's tools may have been run by another engine.
func (e *Engine) riskNow(ctx context.Context, x exchange, hosted bool) risk {
	if hosted && e.store != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryTimeout)
		defer cancel()
		if m, _ := e.findMark(ctx, x); m.Turn == x.replyKey() { // saving reports a failing store
			return riskMarked
		}
	}
	if e.marked.Contains(x.replyKey()) {
		return riskMarked
	}
	return x.Risk
}

// withRisk returns x as it is to be stored: sensitive, in a crisis.
func (x exchange) withRisk(r risk) exchange {
	if x.Risk = r; !r.crisis() {
		return x
	}
	label := func(said []memory.Message) []memory.Message {
		said = slices.Clone(said)
		for i := range said {
			said[i].Labels |= memory.Sensitive
		}
		return said
	}
	if x.History.Said = label(x.History.Said); x.Placed != nil {
		placed := *x.Placed
		placed.Said, x.Placed = label(placed.Said), &placed
	}
	return x
}

// settleCrisis ties the mark to its message, and labels what an earlier step of the turn had stored without the label.
func (e *Engine) settleCrisis(x exchange, saved []memory.Message) {
	if !x.Risk.crisis() || len(saved) == 0 {
		return
	}
	label := memory.Op{Op: memory.OpLabel, Content: memory.Content{Labels: memory.Sensitive}}
	for _, m := range saved {
		if m.Labels&memory.Sensitive == 0 {
			label.Evidence = append(label.Evidence, memory.Evidence{Num: m.Num})
		}
	}
	if label.Evidence != nil {
		e.later(x.View, func(ctx context.Context) error {
			_, err := e.store.Apply(ctx, x.View.Scope.Everything(), memory.Plan{Ops: []memory.Op{label}})
			return err
		})
	}
	if x.Risk == riskMarked {
		e.later(x.View, func(ctx context.Context) error {
			_, err := safety.Save(ctx, e.store, x.crisis(), x.mark(), saved[0].Num)
			if errors.Is(err, memory.ErrNotFound) { // the message has been forgotten meanwhile
				return safety.Marks.Delete(ctx, e.store, x.View.Scope, x.crisis().Key())
			}
			return err
		})
	}
}
