package companion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/recall"
)

// The bounds of one trace.
const (
	maxStages    = 64
	reasonTokens = 100
)

// A Trace says what each stage of one turn did. It is stored without anyone's words:
// [Engine.Trace] looks them up, so it shows only what its caller's view may see at that time.
type Trace struct {
	ID      string        `json:"id"` // sorts by time
	Time    time.Time     `json:"time"`
	Status  Status        `json:"status"`           // [OK], [Degraded] or [Failed]
	Reason  string        `json:"reason,omitempty"` // of the stage that decided a status other than OK
	Session string        `json:"session,omitempty"`
	Persona string        `json:"persona,omitempty"`
	Took    time.Duration `json:"took_ns"`
	Usage   model.Usage   `json:"usage"`
	Stages  []Stage       `json:"stages"`
	Given   []Given       `json:"given,omitempty"` // what the last prompt held; [Engine.Traces] leaves it out
	Risk    bool          `json:"risk,omitempty"`  // the stage risk says why

	Input string `json:"input,omitempty"` // the start of what was said
	Reply string `json:"reply,omitempty"` // the start of the answer
}

// A Stage is one step of a turn: persona, pictures, standing, input, risk, plan, recall, mood, care, continuity, group, prompt,
// model, tools, replyer, delivery, save, hook, review, or the name of a [NoteSource]. Some come more than once. The trace
// of a diary entry starts with the stage diary, and that of a check-in with care.
type Stage struct {
	Name       string        `json:"name"`
	Status     Status        `json:"status"`
	Reason     string        `json:"reason,omitempty"`
	Took       time.Duration `json:"took_ns,omitempty"`
	Usage      model.Usage   `json:"usage,omitzero"`
	Candidates []Candidate   `json:"candidates,omitempty"` // what recall put in the prompt; core facts come last, with no score
}

// A Candidate is a message or a memory that was recalled.
type Candidate struct {
	Num    int64          `json:"num"`
	Memory string         `json:"memory,omitempty"` // the memory's id; empty for a message
	Score  float64        `json:"score"`
	Why    []recall.Share `json:"why,omitempty"`
	Text   string         `json:"text,omitempty"`
}

// Status says how a turn or a stage went.
type Status string

// The statuses. A whole turn has one of the first three.
const (
	OK       Status = "ok"
	Degraded Status = "degraded" // it went on with less
	Failed   Status = "failed"
	Skipped  Status = "skipped" // switched off, or not needed
	Pending  Status = "pending" // not done yet
	Unknown  Status = "unknown"
)

// errOff marks a stage that did not run.
var errOff = errors.New("switched off")

// A tracer collects the stages of one turn. One goroutine uses it.
type tracer struct {
	*Trace
	now    func() time.Time
	called []Given // the results of tools so far
}

func (e *Engine) newTrace() *tracer {
	now := e.opts.Now()
	id := fmt.Sprintf("%s-%04x%s", now.UTC().Format("20060102-150405.000"), e.turns.Add(1)&0xffff, e.tag)
	return e.resumeTrace(&Trace{ID: id, Time: now})
}

// resumeTrace returns a tracer that adds to a copy of trace.
func (e *Engine) resumeTrace(trace *Trace) *tracer {
	own := *trace
	own.Stages = slices.Clone(own.Stages)
	return &tracer{Trace: &own, now: e.opts.Now}
}

// add appends a stage and returns it, to be filled in before the next is added.
func (tr *Trace) add(s Stage) *Stage {
	if len(tr.Stages) >= maxStages {
		return &s
	}
	s.Reason = tokens.Head(s.Reason, reasonTokens)
	tr.Stages = append(tr.Stages, s)
	return &tr.Stages[len(tr.Stages)-1]
}

func (tr *Trace) total() (u model.Usage) {
	for _, s := range tr.Stages {
		u = u.Add(s.Usage)
	}
	return u
}

// close sums up the stages.
func (tr *Trace) close(now time.Time) {
	tr.Took, tr.Usage, tr.Status, tr.Reason = now.Sub(tr.Time), tr.total(), OK, ""
	for _, status := range []Status{Degraded, Failed} {
		if i := slices.IndexFunc(tr.Stages, func(s Stage) bool { return s.Status == status }); i >= 0 {
			tr.Status, tr.Reason = status, tr.Stages[i].Name+": "+tr.Stages[i].Reason
		}
	}
}

// note adds a stage that began then and ended with err. The turn goes on whatever err is.
func (t *tracer) note(name string, began time.Time, err error, detail string) *Stage {
	s := Stage{Name: name, Status: OK, Reason: detail, Took: t.now().Sub(began)}
	switch {
	case errors.Is(err, errOff):
		s.Status = Skipped
	case err != nil:
		s.Status, s.Reason = Degraded, reason(err)
	}
	return t.add(s)
}

// fail ends a turn with err, and keeps its trace.
func (e *Engine) fail(s setting, name string, err error) error {
	if t := s.trace; !slices.ContainsFunc(t.Stages, func(s Stage) bool { return s.Status == Failed }) {
		t.add(Stage{Name: name, Status: Failed, Reason: reason(err)})
	}
	s.trace.close(e.opts.Now())
	e.storeTrace(s.view, s.owner.Forgets, s.trace, nil)
	return err
}

// reason words err for a trace.
func reason(err error) string {
	if errors.Is(err, context.Canceled) {
		return "cancelled"
	}
	return secret.Mask(redact.Reason(err))
}
