package companion

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

const (
	owningSource = "owning-up"
	owedFor      = 14 * 24 * time.Hour // after which a slip is not brought up
	promiseGrace = 15 * time.Minute    // in which a check-in may still keep a promise
	maxSlips     = 3                   // in one turn
	replyScan    = 200                 // the messages before a correction in which a reply that relied on it is looked for
)

// An account is what one turn is told that the companion owes. Its hook settles it, once there is a reply.
type account struct {
	Reminders [][2]string      `json:"reminders,omitempty"` // by pool and id
	Settled   map[string]int64 `json:"settled,omitempty"`   // the Num of a memory, by its key in package talk

	reminders, slips []string
	quotes           []Quote
}

// owningNote words the reminders that did not arrive, the promises that lapsed and the mistakes that were corrected.
func (e *Engine) owningNote(ctx context.Context, q NoteQuery) (Note, error) {
	if q.MemoryErr != nil || q.Text == "" || q.Persona.MemoryOnly {
		return Note{}, nil //nolint:nilerr // the input stage reports it
	}
	a := &account{Settled: map[string]int64{}}
	err := e.owedReminders(ctx, q, a)
	if err == nil && !q.Fiction {
		err = errors.Join(e.lapsedPromises(ctx, q, a), e.correctedReplies(ctx, q, a))
	}
	if err != nil || len(a.Reminders)+len(a.Settled) == 0 {
		return Note{}, err
	}
	keep, err := json.Marshal(a)
	return Note{Text: plain.Paragraphs(q.writer().OwedReminders(a.reminders), q.writer().Slips(a.slips)), Quotes: a.quotes, Keep: keep,
		Detail: fmt.Sprintf("reminders carried: %d; slips to admit: %d", len(a.reminders), len(a.slips))}, err
}

func (e *Engine) owedReminders(ctx context.Context, q NoteQuery, a *account) error {
	owed, err := e.book(q.TurnInfo).Owed(ctx)
	for _, it := range owed {
		r := it.Value
		if it.Scene != sceneOf(q.View) && (q.Group != nil || talk.InGroup(it.Scene)) {
			continue
		}
		labels, _, err := remind.Labels(ctx, e.store, it.Record)
		if err != nil {
			return err
		}
		at, overdue := r.Missed, r.Overdue(q.Time)
		if overdue {
			at, _ = r.Around(q.Time, q.Time.Location())
		}
		a.Reminders = append(a.Reminders, [2]string{it.Scope.Pool, it.Key})
		a.reminders = append(a.reminders, q.writer().OwedReminder(r.Text, at, overdue))
		a.quotes = append(a.quotes, Quote{Labels: labels, Text: r.Text})
		for _, num := range it.Sources {
			a.quotes = append(a.quotes, Quote{Num: num})
		}
	}
	return err
}

// unsettledSlip reports whether a slip is the speaker's to hear, has not been settled, and fits in this turn.
func (e *Engine) unsettledSlip(ctx context.Context, q NoteQuery, a *account, m memory.Memory, keys ...string) (bool, error) {
	for _, key := range keys {
		if settled, err := talk.Settled(ctx, e.store, q.View.Scope.Owner, key); settled || err != nil {
			return false, err
		}
	}
	return m.SpeakerID == q.Speaker.ID && len(a.slips) < maxSlips, nil
}

func (e *Engine) lapsedPromises(ctx context.Context, q NoteQuery, a *account) error {
	promises, err := e.library.Promises(ctx, q.rules, q.Time.Add(-owedFor))
	for _, m := range promises {
		// A promise for an hour is due at that hour. One for a day is open all day, and talking on that day was the chance to keep it.
		due, byDay := m.Planned.From.Add(promiseGrace), m.Planned.To.Sub(m.Planned.From) > 2*time.Hour
		if byDay {
			due = m.Planned.To
		}
		if q.Time.Before(due) {
			continue
		}
		open, err := e.unsettledSlip(ctx, q, a, m, talk.Promise(m))
		kept := byDay && q.Last.After(m.Planned.From)
		if open && !kept {
			kept, err = remind.Keeps(ctx, e.store, q.View.Scope.Owner, m)
		}
		if err != nil {
			return err
		}
		if open {
			a.Settled[talk.Promise(m)] = m.Num
		}
		if open && !kept {
			a.slips, a.quotes = append(a.slips, q.writer().Lapsed(m)), append(a.quotes, Quote{m.Num, m.Labels, m.Summary})
		}
	}
	return err
}

func (e *Engine) correctedReplies(ctx context.Context, q NoteQuery, a *account) error {
	corrections, err := e.library.Corrections(ctx, q.rules, q.Time.Add(-owedFor))
	for _, c := range corrections {
		// Each persona admits its own words once. A view that sees none of them need not look again.
		told := fmt.Sprintf("told %s %s", c.Wrong.ID, q.View.Persona)
		looked := fmt.Sprintf("looked %s %.8x", c.Wrong.ID, sha256.Sum256([]byte(q.View.Key())))
		open, err := e.unsettledSlip(ctx, q, a, c.Wrong, told, looked)
		var reply *memory.Message
		if open {
			reply, err = e.reliedOn(ctx, q, c)
		}
		switch {
		case err != nil:
			return err
		case reply != nil:
			a.Settled[told], a.slips = c.Wrong.Num, append(a.slips, q.writer().Corrected(*reply, c.Wrong, c.Right))
			a.quotes = append(a.quotes, Quote{reply.Num, reply.Labels, reply.Text},
				Quote{c.Wrong.Num, c.Wrong.Labels, c.Wrong.Summary}, Quote{c.Right.Num, c.Right.Labels, c.Right.Summary})
		case open:
			a.Settled[looked] = c.Wrong.Num
		}
	}
	return err
}

// reliedOn returns the last reply, while a memory stood, that repeats what its correction took out:
// a distinctive term, or a third of them all. The model judges the rest.
func (e *Engine) reliedOn(ctx context.Context, q NoteQuery, c standing.Correction) (*memory.Message, error) {
	right, telling := terms.Of(c.Right.Summary), terms.Distinctive(c.Wrong.Summary)
	wrong := slices.DeleteFunc(terms.Of(c.Wrong.Summary), func(term string) bool { return slices.Contains(right, term) })
	repeats := func(text string) bool {
		said := terms.Of(text)
		shared := slices.DeleteFunc(slices.Clone(wrong), func(term string) bool { return !slices.Contains(said, term) })
		return len(shared) > 0 && 3*len(shared) >= len(wrong) || slices.ContainsFunc(shared, func(term string) bool { return slices.Contains(telling, term) })
	}
	for m, err := range e.store.Messages(ctx, q.View, memory.MessageQuery{ByTime: true, Newest: true,
		Since: c.Wrong.Created, Until: c.Right.Mentioned, Limit: replyScan}) {
		if err != nil {
			return nil, err
		}
		if m.Origin != memory.Companion || m.Fiction || m.Labels&memory.Sensitive != 0 && !q.rules.Sensitive || !repeats(m.Text) {
			continue
		}
		if ok, err := sight.Plain(ctx, e.store, q.View, m); ok || err != nil {
			return &m, err
		}
	}
	return nil, nil
}

// owningHook settles what the turn was told, so that no later turn is.
func (e *Engine) owningHook(ctx context.Context, x Exchange) error {
	kept := x.Kept[owningSource]
	if kept == nil || x.Reply == "" {
		return nil
	}
	var a account
	errs := []error{json.Unmarshal(kept, &a)}
	book := e.book(x.TurnInfo)
	for _, r := range a.Reminders {
		if err := book.Carried(ctx, r[0], r[1], e.zone()); !errors.Is(err, memory.ErrNotFound) {
			errs = append(errs, err)
		}
	}
	for key, num := range a.Settled {
		errs = append(errs, talk.Settle(ctx, e.store, x.View.Scope.Owner, num, key))
	}
	return errors.Join(errs...)
}
