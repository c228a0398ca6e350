// Package remind keeps reminders in the store, and works out when they are due. The chat
// tools set them, package care sends them, and the engine carries those that were not sent.
package remind

import (
	"context"
	"fmt"
	"time"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

// Records holds the reminders, by id. One is due when it is to be sent, tried again or, once it is over, deleted.
const Records record.Kind[Reminder] = backend.ReminderKind

const (
	// OnTime is how long after its time a reminder is not yet late.
	OnTime = 5 * time.Second
	// Interval is the time between two looks for due reminders.
	Interval = 500 * time.Millisecond
	// kept is how long one that is over stays, so that the promise to send it is not taken for a broken one.
	kept = 30 * 24 * time.Hour
)

// A Reminder is something that the user has asked to be told at a time.
type Reminder struct {
	Text   string    `json:"text,omitempty"` // dropped once nothing more is to be said
	At     time.Time `json:"at,omitzero"`    // the next time; zero once it is over
	Repeat string    `json:"repeat,omitempty"`
	Start  time.Time `json:"start"` // the wall time from which Repeat counts
	Zone   string    `json:"zone"`  // in which it was set

	Persona   string    `json:"persona,omitempty"`
	SpeakerID string    `json:"speaker_id,omitempty"` // the group member who asked; empty for the owner
	Turn      string    `json:"turn,omitempty"`       // that set it, which stays the same when its reply is made anew
	Asked     time.Time `json:"asked"`

	Tried  time.Time `json:"tried,omitzero"`  // when At first could not be sent
	Busy   time.Time `json:"busy,omitzero"`   // until then, a scheduler is sending it
	Missed time.Time `json:"missed,omitzero"` // a time that may not have reached the user, and that no turn has been told of
	// Refused says that a channel was there for the last try, and did not take it.
	Refused bool `json:"refused,omitempty"`
}

// An Item is a reminder with its record, whose key is its id and whose sources are the messages that asked for it.
type Item = record.Item[Reminder]

// A requestError says what is wrong with a request. It matches [memory.ErrInvalid].
type requestError string

func (r requestError) Error() string { return string(r) }
func (r requestError) Unwrap() error { return memory.ErrInvalid }

func invalid(format string, args ...any) error { return requestError(fmt.Sprintf(format, args...)) }

// Location returns the zone in which r repeats: the owner's, or else the one in which it was set, or else fallback.
func (r Reminder) Location(owner memory.Owner, fallback *time.Location) *time.Location {
	return owner.Location(memory.Owner{Zone: r.Zone}.Location(fallback))
}

// Around returns r's last time up to now, which is At if none is later, and its first after now, or the zero time.
func (r Reminder) Around(now time.Time, zone *time.Location) (last, next time.Time) {
	last = r.At
	rule, err := parseRule(r.Repeat, r.Start, zone)
	if err != nil || r.Start.Year() < 2000 { // it does not repeat, or an edited export would have it count for ages
		return last, next
	}
	for t := range rule.times(zone) {
		if t.After(now) {
			return last, t
		} else if t.After(last) {
			last = t
		}
	}
	return last, next
}

// Postponed returns when a repeating reminder goes instead of At, now that the user lives in a zone where
// that hour comes later. Otherwise it returns the zero time.
func (r Reminder) Postponed(zone *time.Location) time.Time {
	sameHour := dates.Instant(dates.Wall(r.At.In(r.Location(memory.Owner{}, zone))), zone)
	if !sameHour.After(r.At) { // as for nearly all, which spares a walk through the rule
		return time.Time{}
	}
	_, next := r.Around(r.At.Add(-time.Second), zone)
	if !next.After(r.At) || next.After(sameHour) {
		return time.Time{}
	}
	return next
}

// schedule sets when r goes: at, or the first time of its rule from then on.
func (r *Reminder) schedule(at, now time.Time) error {
	const slack = time.Minute // the prompt's clock has no seconds
	zone := now.Location()
	at = at.In(zone).Add(time.Second - 1).Truncate(time.Second)
	r.At, r.Start, r.Zone, r.Tried, r.Busy = at, dates.Wall(at), zone.String(), time.Time{}, time.Time{}
	switch {
	case at.After(now.AddDate(100, 0, 0)):
		return invalid("that time is more than 100 years away")
	case r.Repeat == "" && at.Before(now.Add(-slack)), at.Before(now.AddDate(-1, 0, 0)):
		return invalid("that time has passed: it is now %s", now.Format("2006-01-02 15:04"))
	case r.Repeat == "":
		return nil
	}
	if _, err := parseRule(r.Repeat, r.Start, zone); err != nil {
		return err
	}
	if _, r.At = r.Around(now.Add(-OnTime), zone); r.At.IsZero() {
		return invalid("repeat has no time that is still to come")
	}
	return nil
}

// Advance moves a reminder on to its next time, which is zero if there is none. The caller saves it.
func Advance(it *Item, next, now time.Time) {
	r := &it.Value
	r.At, r.Tried, r.Busy, it.Due = next, time.Time{}, time.Time{}, next
	if !next.IsZero() {
		return
	}
	if it.Due = now.Add(kept); r.Missed.IsZero() {
		r.Text = ""
	}
}

// Change alters a reminder as it is now stored. One that has been forgotten meanwhile stays so.
func Change(ctx context.Context, store *memory.Store, scope memory.Scope, id string, change func(*Item) error) (Item, error) {
	return Records.Update(ctx, store, scope.Everything(), id, func(it *Item) error {
		if it.Version == 0 {
			return memory.ErrNotFound
		}
		return change(it)
	})
}

// Hidden reports whether the user has asked to forget the words that set a reminder. Until
// they are erased, or taken back, it is neither sent nor shown to a model.
func Hidden(ctx context.Context, store *memory.Store, it Item) (bool, error) {
	for _, num := range it.Sources {
		for m, err := range store.Memories(ctx, it.Scope.Everything(), memory.MemoryQuery{Quoting: num}) {
			if err != nil || m.Forgetting {
				return true, err
			}
		}
	}
	return false, nil
}

// Keeps reports whether a promise of the companion's is one that a reminder keeps, or kept until it was cancelled:
// it was made as the reminder was set, or for the same time.
func Keeps(ctx context.Context, store *memory.Store, owner string, promise memory.Memory) (bool, error) {
	const turn = 2 * time.Minute
	for it, err := range Records.List(ctx, store, memory.Scope{Owner: owner}.Everything(), memory.RecordQuery{}) {
		if err != nil || promise.Mentioned.Sub(it.Value.Asked).Abs() <= turn || dates.Wall(promise.Planned.From).Equal(it.Value.Start) {
			return err == nil, err
		}
	}
	return false, nil
}

// Labels returns the labels of a reminder's record or its letter's, with those that review has since given to its
// sources, and whether review has yet to read one of them.
func Labels(ctx context.Context, store *memory.Store, it memory.Record) (labels memory.Labels, unreviewed bool, err error) {
	if labels = it.Labels; len(it.Sources) == 0 {
		return labels, false, nil
	}
	messages, _, err := store.Index().Fetch(ctx, it.Scope.Everything(), it.Sources)
	for _, m := range messages {
		labels, unreviewed = labels|m.Labels, unreviewed || m.Review != memory.Reviewed
	}
	return labels, unreviewed, err
}
