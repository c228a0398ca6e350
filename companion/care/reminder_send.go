package care

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/memory"
)

const (
	reminderBatch = 256
	othersTurn    = 2 * time.Second // for which a reminder stays due where no channel reaches, for a server that has one
	stopGrace     = 5 * time.Second // that a reminder under way gets once the program stops
	triedFor      = 7 * day         // after which only a turn can carry it
)

// SendReminders sends the reminders that are due, side by side, and returns when they have gone or failed.
// Calls may overlap, here or in other processes. Its error is the store's.
func (s *Scheduler) SendReminders(ctx context.Context) error {
	due, err := remind.Records.Due(ctx, s.store, s.opts.Now(), reminderBatch)
	if len(due) == 0 {
		return err
	}
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
	errs := make([]error, len(due))
	var all sync.WaitGroup
	for i, it := range due {
		all.Go(func() {
			// A stale one is in another scheduler's hands, or the user has just changed it.
			if err := unlessGone(s.remind(sending, it)); !errors.Is(err, memory.ErrStale) {
				errs[i] = err
			}
		})
	}
	all.Wait()
	return errors.Join(append(errs, err)...)
}

// A ringing is one time of a reminder that has come. Of several that were missed, it is the last.
type ringing struct {
	remind.Item
	user     user
	at, next time.Time
}

// id names its message. The outbox outlasts a restore, so no time is sent twice even if the reminder is wound back.
func (r ringing) id() string { return r.at.UTC().Format(idLayout) + r.Key }

// remind deals with a due reminder.
func (s *Scheduler) remind(ctx context.Context, it remind.Item) error {
	if it.Value.At.IsZero() {
		return record.Discard(ctx, s.store, it.Record)
	}
	u, err := s.user(ctx, it.Scope.View())
	if err != nil {
		return err
	}
	u.zone = it.Value.Location(u.Owner, u.zone)
	if later := it.Value.Postponed(u.zone); !later.IsZero() {
		it.Value.Zone = u.zone.String()
		remind.Advance(&it, later, s.now(u))
		return remind.Records.Save(ctx, s.store, &it.Record, it.Value)
	}
	r, now := ringing{Item: it, user: u}, s.now(u)
	r.at, r.next = it.Value.Around(now, u.zone)
	earlier, err := letterRecords.Find(ctx, s.store, it.Scope.Everything(), letterPrefix+r.id())
	if err != nil {
		return err
	}
	hidden, err := remind.Hidden(ctx, s.store, it)
	switch {
	case err != nil:
		return err
	case earlier.Version != 0 && earlier.Value.Status != Failed: // a crash came before it was moved on
		r.moveOn(&it, earlier.Value.Status, now, 0)
		return remind.Records.Save(ctx, s.store, &it.Record, it.Value) // stale if another scheduler is still delivering it
	case !hidden && s.Reaches(u.id):
		return s.ring(ctx, r, earlier.Version)
	case now.Sub(it.Due) < othersTurn:
		return nil
	}
	r.moveOn(&it, Failed, now, time.Minute)
	return remind.Records.Save(ctx, s.store, &it.Record, it.Value)
}

// hold keeps other schedulers off a reminder for a while. It fails if the reminder has changed.
func (s *Scheduler) hold(ctx context.Context, r *ringing, d time.Duration) error {
	r.Due = s.opts.Now().Add(d)
	r.Value.Busy = r.Due
	return remind.Records.Save(ctx, s.store, &r.Record, r.Value)
}

// ring words a reminder and sends it. Filed is the version of the letter of an earlier try that failed, or 0.
func (s *Scheduler) ring(ctx context.Context, r ringing, filed int64) error {
	if err := s.hold(ctx, &r, remind.OnTime); err != nil {
		return err
	}
	m, tr, err := s.wordReminder(ctx, r, filed == 0)
	if err == nil { // the pace follows up forgetting for what is sent
		err = s.ensurePace(ctx, r.user)
	}
	if err == nil {
		err = s.hold(ctx, &r, deliverTimeout+outcomeTimeout)
	}
	if err == nil && filed != 0 { // its words now say that it is late
		err = textRecords.Delete(ctx, s.store, r.Scope, textPrefix+m.ID)
	}
	if err != nil {
		return err
	}
	letter, err := s.post(ctx, m, filed, r.Sources, tr)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), outcomeTimeout)
	defer cancel()
	if err := s.settle(ctx, r, letter.Status); err != nil || filed != 0 && letter.Status == Failed {
		return err
	}
	return s.storeTrace(ctx, tr)
}

// settle writes down what became of a ringing, unless the user has moved or cancelled the reminder meanwhile.
func (s *Scheduler) settle(ctx context.Context, r ringing, status Status) error {
	_, err := remind.Change(ctx, s.store, r.Scope, r.Key, func(it *remind.Item) error {
		if !it.Value.At.Equal(r.Value.At) {
			return record.ErrUnchanged
		}
		it.Value.Refused = status == Failed
		r.moveOn(it, status, s.opts.Now(), 10*time.Minute)
		return nil
	})
	return err
}

// moveOn has a reminder tried again if it failed, and else moves it to its next time. What may not have arrived is left for a turn.
func (r ringing) moveOn(it *remind.Item, status Status, now time.Time, longestPause time.Duration) {
	v := &it.Value
	if r.at.After(v.At) {
		if !v.Tried.IsZero() { // an earlier time never got through
			v.Missed = v.At
		}
		v.At, v.Tried = r.at, time.Time{}
	}
	if v.Tried = cmp.Or(v.Tried, now); status == Failed && now.Sub(v.Tried) < triedFor {
		v.Busy, it.Due = time.Time{}, now.Add(min(max(now.Sub(v.Tried)/4, remind.OnTime), longestPause))
		if !r.next.IsZero() && r.next.Before(it.Due) {
			it.Due = r.next
		}
		return
	}
	if status == Failed || status == Unknown {
		v.Missed = r.at
	}
	remind.Advance(it, r.next, now)
}
