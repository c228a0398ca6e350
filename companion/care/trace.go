package care

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

const traceRecords record.Kind[trace] = talk.TraceKind

// idLayout starts the id of a trace or a message, so that they sort by time.
const idLayout = "20060102-150405.000-"

// The statuses of a stage.
const (
	ok       = "ok"
	degraded = "degraded"
	failed   = "failed"
	skipped  = "skipped"
	pending  = "pending"
	unknown  = "unknown"
)

// A trace is stored in the shape of the engine's, which lists it among the turns. It holds no one's words.
type trace struct {
	ID      string        `json:"id"`
	Time    time.Time     `json:"time"`
	Status  string        `json:"status"`
	Reason  string        `json:"reason,omitempty"`
	Session string        `json:"session"`
	Persona string        `json:"persona"`
	Took    time.Duration `json:"took_ns"`
	Usage   model.Usage   `json:"usage"`
	Stages  []stage       `json:"stages"`

	record memory.Record
}

type stage struct {
	Name   string        `json:"name"`
	Status string        `json:"status"`
	Reason string        `json:"reason,omitempty"`
	Took   time.Duration `json:"took_ns,omitempty"`
	Usage  model.Usage   `json:"usage,omitzero"`
}

// newTrace starts the trace of a job, "care" or "diary".
func (s *Scheduler) newTrace(u user, p place, job, detail string) *trace {
	now := s.now(u)
	id := now.UTC().Format(idLayout) + strings.ToLower(rand.Text()[:8])
	return &trace{ID: id, Time: now, Session: job, Persona: p.persona, Stages: []stage{{Name: job, Status: ok, Reason: detail}},
		record: memory.Record{Scope: p.scope, Key: id, Scene: p.scene, Due: now.Add(talk.TraceLife)}}
}

func (tr *trace) add(s stage) { tr.Stages = append(tr.Stages, s) }

// delivered notes what became of a letter, in place of what was known before.
func (tr *trace) delivered(l Letter, took time.Duration) {
	s := stage{Name: "delivery", Reason: l.Reason, Took: took}
	if s.Status = map[Status]string{Confirmed: ok, Sent: pending, Failed: failed, Unknown: unknown}[l.Status]; l.Status == Sent {
		s.Reason = "sent, and no receipt has come"
	}
	tr.Stages = append(slices.DeleteFunc(tr.Stages, func(o stage) bool { return o.Name == s.Name }), s)
}

func (s *Scheduler) storeTrace(ctx context.Context, tr *trace) error {
	tr.Status, tr.Reason, tr.Took, tr.Usage = ok, "", 0, model.Usage{}
	for _, st := range tr.Stages {
		tr.Took, tr.Usage = tr.Took+st.Took, tr.Usage.Add(st.Usage)
		switch st.Status {
		case failed:
			tr.Status, tr.Reason = failed, st.Name+": "+st.Reason
		case degraded, pending, unknown:
			tr.Status, tr.Reason = degraded, st.Name+": "+st.Reason
		}
	}
	if tr.Status == failed {
		s.opts.Logger.WarnContext(ctx, "background work failed", "work", tr.Session, "error", tr.Reason)
	}
	if s.opts.NoTrace {
		return nil
	}
	return traceRecords.Save(ctx, s.store, &tr.record, *tr)
}

// traceReceipt brings a letter's trace up to date, if it has one.
func (s *Scheduler) traceReceipt(ctx context.Context, l Letter) error {
	r, err := traceRecords.Get(ctx, s.store, l.Scope.Everything(), l.Trace)
	if err != nil {
		return unlessGone(err)
	}
	tr := r.Value
	tr.record = r.Record
	tr.delivered(l, 0)
	if err = s.storeTrace(ctx, &tr); errors.Is(err, memory.ErrStale) {
		return nil
	}
	return err
}
