package companion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/planner"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// A search holds the rules for every search of one turn.
type search struct {
	Session    string `json:"session,omitempty"`
	SpeakerID  string `json:"speaker_id,omitempty"`
	NoMessages bool   `json:"no_messages,omitempty"`
	Tokens     int    `json:"tokens"`
	Language   string `json:"language"`
}

func (e *Engine) query(s search, now time.Time) recall.Query {
	return recall.Query{Now: now, Session: s.Session, SpeakerID: s.SpeakerID, NoMessages: s.NoMessages,
		ReviewedOnly: e.opts.ReviewedOnly, Tokens: s.Tokens, Language: s.Language}
}

// plan asks the planner what kind of message this is, and what to search for.
func (t *turn) plan(ctx context.Context, said string) (plan planner.Result) {
	began := t.e.opts.Now()
	if !t.card.UsesPlanner(t.in.Agent) || t.card.MemoryOnly || t.e.opts.Aux == nil || plain.Blank(said) {
		t.note("plan", began, errOff, "")
		return plan
	}
	plan = planner.Plan(ctx, t.e.opts.Aux, planner.Input{Message: said, Recent: t.style.Recent})
	t.count(usage.Planner, plan.Usage)
	t.style.Task = plan.Intent == planner.Task
	var err error
	if plan.Failure != "" {
		err = errors.New(plan.Failure)
	}
	t.note("plan", began, err, fmt.Sprintf("%s; queries: %d", plan.Intent, len(plan.Queries))).Usage = plan.Usage
	return plan
}

// recall returns what memory holds on the message, worded for the model.
func (t *turn) recall(ctx context.Context, said string, also, shown []string) string {
	began := t.e.opts.Now()
	if t.down != nil {
		t.note("recall", began, t.down, "")
		return ""
	}
	q := t.e.query(t.search, t.now)
	q.Text, q.Also, q.Shown = said, also, shown
	// A replaced turn stays in the store until this one is saved, and must not be recalled into its own edit.
	q.History = t.replaced(ctx)
	live := t.talk.Past
	if t.in.Request == nil {
		live = t.talk.Earlier // the same messages, as stored
	}
	for _, m := range live[t.start:] {
		if t.in.Request == nil {
			q.History = append(q.History, m.Content())
		} else if own, human := t.e.wordings.Own(m, t.e.injected); human || m.Role == model.Assistant {
			q.History = append(q.History, own.Content())
		}
	}
	ctx, cancel := context.WithTimeout(ctx, recallTimeout)
	defer cancel()
	found, err := t.e.opts.Ranker.Recall(ctx, t.view, q)
	if err == nil && len(found.Degraded) > 0 {
		err = errors.New(strings.Join(found.Degraded, "; "))
	}
	stage := t.note("recall", began, err, fmt.Sprintf("hits: %d; core facts: %d", len(found.Hits), len(found.Background)))
	t.recalled = map[int64]bool{}
	for _, hit := range found.Hits {
		t.recalled[hit.Num] = true
		stage.Candidates = append(stage.Candidates, Candidate{Num: hit.Num, Memory: hit.Memory, Score: hit.Score, Why: hit.Why})
		if hit.Memory != "" {
			t.keep.Used = append(t.keep.Used, hit.Memory)
		}
	}
	for _, hit := range found.Background {
		stage.Candidates = append(stage.Candidates, Candidate{Num: hit.Num, Memory: hit.Memory})
	}
	for _, hit := range slices.Concat(found.Hits, found.Background) {
		t.keep.Shown = append(t.keep.Shown, hit.Num)
		t.keep.shows(hit.Labels, hit.Text+"\n"+hit.Quote)
	}
	if found.Text != "" {
		t.style.Memories = []string{found.Text}
	}
	return found.Text
}

// runTool answers one call to a memory tool. A failure is worded for the model too, so that it can go on.
func (e *Engine) runTool(ctx context.Context, x *exchange, q recall.Query, call model.ToolCall) (string, error) {
	err := errNoStore
	if e.store != nil {
		ctx, cancel := context.WithTimeout(ctx, recallTimeout)
		defer cancel()
		var result tools.Result
		result, err = tools.Box{Store: e.store, Ranker: e.opts.Ranker, View: x.View, Query: q}.Run(ctx, call.Name, call.Arguments)
		if err == nil {
			e.touch(x.View, result.Used)
			e.consult(x, result.Labels)
			return result.Text, nil
		}
	}
	if errors.Is(err, tools.ErrCall) {
		return err.Error(), err
	}
	return "Memory is unavailable just now. Answer without it.", err
}

// touch marks memories as used, later.
func (e *Engine) touch(v memory.View, ids []string) {
	if len(ids) > 0 {
		e.later(v, func(ctx context.Context) error { return e.store.Touch(ctx, v, ids...) })
	}
}
