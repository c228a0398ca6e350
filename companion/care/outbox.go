package care

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

const (
	deliverTimeout = 30 * time.Second
	outcomeTimeout = 10 * time.Second // for writing down what became of a message, even while stopping
	failedKept     = 7 * day
)

// A Letter is a [Message] in the outbox. Its Text is empty once what it was written from is forgotten.
type Letter struct {
	Message
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"` // why it failed, or is unknown
	Trace  string `json:"trace,omitempty"`  // the id of the last try's trace
}

// send delivers m, unless something has come between while it was written.
func (s *Scheduler) send(ctx context.Context, u user, p *pace, t *topic, m Message, written time.Time, tr *trace) error {
	cursor := p.Cursor
	if err := s.readNewMessages(ctx, u, p); err != nil {
		return err
	}
	forgot, err := s.forgotSince(ctx, u)
	if err != nil {
		return err
	}
	if why, _ := p.wait(m.Time); why != "" || forgot || p.Cursor != cursor || s.store.Chat().Replying(u.id) {
		tr.add(stage{Name: "delivery", Status: skipped, Reason: "the moment passed while it was written"})
		return s.finish(ctx, p, tr)
	}
	// Only the scheduler whose save of the pace succeeds may send.
	// From here on, a crash leaves the message counted and unknown.
	p.countSend(t.key, m.Time)
	p.Draft = nil
	if err := s.savePace(ctx, p); err != nil {
		return err
	}
	filed, err := outboxRecords.Version(ctx, s.store, m.Scope.View(), letterPrefix+m.ID)
	if err != nil {
		return err
	}
	sources, _ := t.sources()
	letter, err := s.post(ctx, m, filed, append(sources, t.known.DrawnOn(m.Text)...), tr)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outcomeTimeout)
	defer cancel()
	if t.about == AboutAgenda && (letter.Status == Sent || letter.Status == Confirmed) {
		if err := talk.Settle(ctx, s.store, u.id, t.memory.Num, talk.Promise(*t.memory)); err != nil {
			return err
		}
	}
	err = s.updatePace(ctx, u, func(p *pace) error {
		if p.record.Version == 0 {
			return memory.ErrNotFound // the owner has been erased
		}
		switch letter.Status {
		case Failed:
			p.uncountSend(t.key, m.Time)
			p.fail(s.opts.Now(), letter.Reason)
			p.Draft = &draft{ID: m.ID, Topic: t.key, Time: written}
		case Sent, Confirmed, Unknown:
			p.Failures, p.Problem = 0, letter.Reason
		}
		return nil
	})
	if err != nil {
		return unlessGone(err)
	}
	return s.storeTrace(ctx, tr)
}

// post files m in the outbox, delivers it, and writes down what became of it. Filed is the version of an earlier
// try's letter, or 0: if another scheduler has filed it since, the error is [memory.ErrStale], and nothing is sent.
func (s *Scheduler) post(ctx context.Context, m Message, filed int64, sources []int64, tr *trace) (l Letter, err error) {
	r := memory.Record{Scope: m.Scope, Key: letterPrefix + m.ID, Version: filed, Scene: m.Scene, Labels: m.Labels}
	text := memory.Record{Scope: m.Scope, Key: textPrefix + m.ID, Scene: m.Scene, Labels: m.Labels, Sources: sources}
	if text.Version, err = outboxRecords.Version(ctx, s.store, m.Scope.View(), text.Key); err == nil && text.Version == 0 {
		err = textRecords.Save(ctx, s.store, &text, m.Text)
	}
	l = Letter{Message: m, Status: Unknown, Reason: "the program stopped during delivery, or it is under way", Trace: tr.ID}
	if l.Text = ""; err == nil {
		err = letterRecords.Save(ctx, s.store, &r, l)
	}
	if err != nil {
		return l, err
	}
	began := s.opts.Now()
	l.Status, l.Reason = s.deliver(ctx, m)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outcomeTimeout)
	defer cancel()
	if err = s.recordOutcome(ctx, &r, l); errors.Is(err, memory.ErrStale) {
		l.Status, l.Reason, err = Confirmed, "", nil // its receipt came first
	}
	tr.delivered(l, s.opts.Now().Sub(began))
	return l, err
}

// deliver tries the channels in order, for as long as m has certainly not arrived.
func (s *Scheduler) deliver(ctx context.Context, m Message) (Status, string) {
	ctx, cancel := context.WithTimeout(ctx, deliverTimeout)
	defer cancel()
	var reasons []string
	for _, c := range s.channels(m.Scope.Owner) {
		if ctx.Err() != nil {
			break
		}
		switch confirmed, err := c.Deliver(ctx, m); {
		case err == nil && confirmed:
			return Confirmed, ""
		case err == nil:
			return Sent, ""
		case errors.Is(err, ErrUndelivered):
			reasons = append(reasons, reason(err, m.Text))
		default:
			return Unknown, reason(err, m.Text)
		}
	}
	if reasons == nil {
		return Failed, "no channel reaches the user"
	}
	return Failed, strings.Join(reasons, "; ")
}

// recordOutcome writes down what became of a letter. A confirmed one is stored as said first, which does no harm twice.
func (s *Scheduler) recordOutcome(ctx context.Context, r *memory.Record, l Letter) error {
	if l.Status == Confirmed {
		if err := s.storeAsSaid(ctx, l.Message); err != nil {
			return err
		}
	}
	if l.Text, r.Due = "", (time.Time{}); l.Status == Failed {
		r.Due = l.Time.Add(failedKept)
	}
	return letterRecords.Save(ctx, s.store, r, l)
}

// storeAsSaid stores m as a message, unless its words have been forgotten on the way.
// The outbox's copy then goes with that message too.
func (s *Scheduler) storeAsSaid(ctx context.Context, m Message) error {
	v := m.Scope.Everything()
	r, err := textRecords.Get(ctx, s.store, v, textPrefix+m.ID)
	if err != nil {
		return unlessGone(err)
	}
	m.Text = r.Value
	if m.About == AboutReminder {
		if m.Labels, m.unreviewed, err = remind.Labels(ctx, s.store, r.Record); err != nil {
			return err
		}
	}
	if _, err := s.store.Append(ctx, v, m.said()); err != nil {
		return err
	}
	said, err := s.store.Message(ctx, m.Scope.View(), Session, m.ID)
	if err != nil {
		return unlessGone(err)
	}
	r.Sources = append(r.Sources, said.Num)
	if err = textRecords.Save(ctx, s.store, &r.Record, m.Text); errors.Is(err, memory.ErrStale) {
		return nil // a second receipt has done the same
	}
	return unlessGone(err)
}

// textOf returns a letter's words, or nothing if they are forgotten or hidden from v, whose pool is the letter's.
func (s *Scheduler) textOf(ctx context.Context, v memory.View, id string) (string, error) {
	r, err := textRecords.Get(ctx, s.store, v, textPrefix+id)
	return r.Value, unlessGone(err)
}

// discard removes a failed letter that has been kept long enough, with its words.
func (s *Scheduler) discard(ctx context.Context, r memory.Record) error {
	if err := textRecords.Delete(ctx, s.store, r.Scope, textPrefix+strings.TrimPrefix(r.Key, letterPrefix)); err != nil {
		return err
	}
	return record.Discard(ctx, s.store, r)
}

// letters returns, without their words, those that v may see whose id starts with prefix, newest first.
func (s *Scheduler) letters(ctx context.Context, v memory.View, prefix string) ([]record.Item[Letter], error) {
	all, err := letterRecords.Newest(ctx, s.store, v, memory.RecordQuery{Prefix: letterPrefix + prefix})
	return slices.DeleteFunc(all, func(r record.Item[Letter]) bool { return !r.Value.VisibleTo(v) }), err
}

// withText returns a letter with its words, if v may see all that they were written from.
func (s *Scheduler) withText(ctx context.Context, v memory.View, l Letter) (_ Letter, err error) {
	v.Scope = l.Scope
	l.Text, err = s.textOf(ctx, v, l.ID)
	return l, err
}

// Outbox returns the letters that v may see, newest first, at most limit if that is positive. Failed ones are kept for a week.
func (s *Scheduler) Outbox(ctx context.Context, v memory.View, limit int) ([]Letter, error) {
	all, err := s.letters(ctx, v, "")
	all = lists.First(all, limit)
	letters := make([]Letter, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		letters[i], err = s.withText(ctx, v, all[i].Value)
	}
	if err != nil {
		return nil, fmt.Errorf("read the outbox: %w", err)
	}
	return letters, nil
}

// Confirm takes the receipt for a sent or unknown message, which then counts as said. A second receipt changes
// nothing. A failed message gives [memory.ErrInvalid], and one that v may not see [memory.ErrNotFound].
func (s *Scheduler) Confirm(ctx context.Context, v memory.View, id string) (Letter, error) {
	for {
		l, err := s.confirm(ctx, v, id)
		if errors.Is(err, memory.ErrStale) {
			continue
		}
		if err != nil {
			return Letter{}, fmt.Errorf("confirm message %.60q: %w", id, err)
		}
		return s.withText(ctx, v, l)
	}
}

func (s *Scheduler) confirm(ctx context.Context, v memory.View, id string) (Letter, error) {
	found, err := s.letters(ctx, v, id)
	switch {
	case err != nil:
		return Letter{}, err
	case len(found) == 0 || found[0].Value.ID != id:
		return Letter{}, memory.ErrNotFound
	case found[0].Value.Status == Failed:
		return Letter{}, fmt.Errorf("%w: it was never delivered", memory.ErrInvalid)
	case found[0].Value.Status == Confirmed:
		return found[0].Value, nil
	}
	l := found[0].Value
	l.Status, l.Reason = Confirmed, ""
	if err := s.recordOutcome(ctx, &found[0].Record, l); err != nil {
		return Letter{}, err
	}
	return l, s.traceReceipt(ctx, l)
}
