package remind

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

// Limits on reminders.
const (
	maxText     = 500 // characters
	maxOfOwner  = 200 // that are still to come
	maxOfMember = 10
)

// Once, as a request's Repeat, ends the repeating of the reminder that it changes.
const Once = "none"

// A Book is the reminders that one caller may read and change.
type Book struct {
	Store     *memory.Store
	View      memory.View
	Now       time.Time // in the user's zone
	SpeakerID string    // a group's member, who has only their own; empty for the owner
	ForModel  bool      // leave out those that are [Hidden]
}

// A Request sets a reminder or, with an ID, changes what it names of one.
type Request struct {
	ID, Text, Repeat string
	At               time.Time
	Labels           memory.Labels

	// These are known in a chat.
	Source   int64   // the Num of the message that asks
	Turn     string  // see [Reminder]
	Replaces []int64 // the messages that it is an edit of
}

// SetTime reads At from text. A lunar date repeats by the lunar calendar.
func (q *Request) SetTime(text string, now time.Time) (err error) {
	q.At, err = ParseTime(text, now)
	if rule, bad := parseRule(q.Repeat, now, now.Location()); bad == nil && !rule.lunar && lunarTime.MatchString(strings.TrimSpace(text)) {
		if rule.lunar = true; rule.check() == nil {
			q.Repeat = strings.TrimRight(q.Repeat, "; ") + ";" + lunarScale
		}
	}
	return err
}

// all returns the caller's reminders, those that are over too, if they fit.
func (b Book) all(ctx context.Context, fits func(Reminder) bool) (found []Item, err error) {
	for it, err := range Records.List(ctx, b.Store, b.View, memory.RecordQuery{}) {
		mine := err == nil && (b.SpeakerID == "" || it.Value.SpeakerID == b.SpeakerID) && fits(it.Value)
		hidden := false
		if mine && b.ForModel {
			hidden, err = Hidden(ctx, b.Store, it)
		}
		if err != nil {
			return nil, err
		} else if mine && !hidden {
			found = append(found, it)
		}
	}
	slices.SortStableFunc(found, func(a, b Item) int { return a.Value.At.Compare(b.Value.At) })
	return found, nil
}

// List returns the reminders that are still to be sent, the next first.
func (b Book) List(ctx context.Context) ([]Item, error) {
	return b.all(ctx, func(r Reminder) bool { return !r.At.IsZero() })
}

func (b Book) scene() string { return cmp.Or(b.View.Scene, memory.MainScene) }

func (b Book) writes(it Item) bool {
	return (b.View.EveryPool || it.Scope == b.View.Scope) && (len(b.View.Scenes) == 0 || it.Scene == b.scene())
}

// Set carries out a request. Asking for the same again changes nothing.
func (b Book) Set(ctx context.Context, q Request) (Item, error) {
	q.Text, q.Repeat = strings.TrimSpace(q.Text), strings.TrimSpace(q.Repeat)
	switch {
	case q.ID == "" && (plain.Blank(q.Text) || q.At.IsZero()):
		return Item{}, invalid("a reminder needs a text and a time")
	case !utf8.ValidString(q.Text) || utf8.RuneCountInString(q.Text) > maxText:
		return Item{}, invalid("a reminder's text is UTF-8 of at most %d characters", maxText)
	case q.ID != "":
		return b.change(ctx, q.ID, func(it *Item) error { return b.fill(it, q) })
	}
	it := Item{Record: memory.Record{Scope: b.View.Scope, Key: strings.ToLower(rand.Text()[:8]), Scene: b.scene()},
		Value: Reminder{Persona: b.View.Persona, SpeakerID: b.SpeakerID, Turn: q.Turn}}
	if err := b.fill(&it, q); err != nil {
		return it, err
	}
	if same, err := b.makeRoom(ctx, it, q); err != nil || same.Version != 0 {
		return same, err
	}
	return Records.Put(ctx, b.Store, b.View, it)
}

func (b Book) fill(it *Item, q Request) error {
	r := &it.Value
	if q.Text != "" && q.Text != r.Text {
		if r.Text = q.Text; q.Source != 0 {
			it.Sources = append(it.Sources, q.Source)
		}
	}
	if it.Labels, r.Asked = it.Labels|q.Labels, b.Now; q.At.IsZero() && q.Repeat == "" {
		return nil
	}
	if q.Repeat == "" && r.Repeat != "" {
		var err error
		if q.Repeat, err = movedRule(r.Repeat, q.At.In(b.Now.Location())); err != nil {
			return err
		}
	}
	if r.Repeat = q.Repeat; strings.EqualFold(r.Repeat, Once) {
		r.Repeat = ""
	}
	err := r.schedule(cmp.Or(q.At, r.At), b.Now)
	it.Due = r.At
	return err
}

// makeRoom returns the reminder that is the same as it, if there is one. Otherwise it
// drops those of an earlier answer to the same message, or to one that this is an edit of.
func (b Book) makeRoom(ctx context.Context, it Item, q Request) (same Item, err error) {
	r := it.Value
	others, err := b.all(ctx, func(o Reminder) bool { return !o.At.IsZero() && o.SpeakerID == r.SpeakerID })
	if err != nil {
		return same, err
	}
	n := 0
	for _, other := range others {
		o := other.Value
		redone := q.Turn != "" && o.Turn == q.Turn && !o.Asked.Equal(r.Asked) ||
			slices.ContainsFunc(other.Sources, func(num int64) bool { return slices.Contains(q.Replaces, num) })
		switch {
		case redone && b.writes(other):
			if err := record.Discard(ctx, b.Store, other.Record); err != nil {
				return same, err
			}
		case o.Text == r.Text && o.At.Equal(r.At) && o.Repeat == r.Repeat && other.Scene == it.Scene:
			return other, nil
		default:
			n++
		}
	}
	most := maxOfOwner
	if b.SpeakerID != "" {
		most = maxOfMember
	}
	if n >= most {
		return same, invalid("there are %d reminders, which is the limit; cancel one first", most)
	}
	return same, nil
}

// Cancel ends a reminder, and returns it as it was.
func (b Book) Cancel(ctx context.Context, id string) (was Item, err error) {
	_, err = b.change(ctx, id, func(it *Item) error {
		was, it.Value.Missed = *it, time.Time{}
		Advance(it, time.Time{}, b.Now)
		return nil
	})
	return was, err
}

func (b Book) change(ctx context.Context, id string, change func(*Item) error) (Item, error) {
	all, err := b.List(ctx)
	if err != nil {
		return Item{}, err
	}
	i := slices.IndexFunc(all, func(it Item) bool { return it.Key == id })
	if i < 0 {
		return Item{}, fmt.Errorf("reminder %.40q: %w", id, memory.ErrNotFound)
	} else if !b.writes(all[i]) {
		return Item{}, invalid("that reminder was set elsewhere, and can be changed there or with the command remind")
	}
	return Change(ctx, b.Store, all[i].Scope, id, func(it *Item) error {
		if it.Value.At.IsZero() {
			return invalid("that reminder has just been sent")
		}
		return change(it)
	})
}

// Overdue reports whether r should have gone by now, and no scheduler is sending it.
func (r Reminder) Overdue(now time.Time) bool {
	return !r.At.IsZero() && now.Sub(r.At) > OnTime && !r.Busy.After(now)
}

// Failing reports whether a reminder waits to be tried again because its channel did not take it.
func (b Book) Failing(ctx context.Context) bool {
	failing, _ := b.all(ctx, func(r Reminder) bool { return r.Refused && !r.Tried.IsZero() }) // setting one reports a failing store
	return len(failing) > 0
}

// Owed returns a few of the speaker's own reminders that are overdue, or have been missed.
func (b Book) Owed(ctx context.Context) ([]Item, error) {
	const most = 5
	owed, err := b.all(ctx, func(r Reminder) bool {
		return r.SpeakerID == b.SpeakerID && (r.Overdue(b.Now) || !r.Missed.IsZero())
	})
	return lists.First(owed, most), err
}

// Carried notes that a turn which began at b.Now has passed on an owed reminder, which is then not sent too.
// Zone is that of owners who have none.
func (b Book) Carried(ctx context.Context, pool, id string, zone *time.Location) error {
	owner, err := b.Store.Owner(ctx, b.View)
	if err != nil {
		return err
	}
	_, err = Change(ctx, b.Store, memory.Scope{Owner: b.View.Scope.Owner, Pool: pool}, id, func(it *Item) error {
		r := &it.Value
		if r.Missed = (time.Time{}); r.At.IsZero() || b.Now.Sub(r.At) > OnTime {
			var next time.Time
			if !r.At.IsZero() {
				_, next = r.Around(b.Now, r.Location(owner, zone))
			}
			Advance(it, next, b.Now)
		}
		return nil
	})
	return err
}
