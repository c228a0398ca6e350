package care

import (
	"context"
	"fmt"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/memory"
)

// A Reminder is something that the user has asked to be told at a time.
type Reminder struct {
	ID        string        `json:"id"`
	Text      string        `json:"text"`
	At        time.Time     `json:"at"`               // the next time, in the user's zone; past, while it cannot be delivered
	Repeat    string        `json:"repeat,omitempty"` // as it was given
	Pool      string        `json:"pool,omitempty"`
	Scene     string        `json:"scene"`
	Persona   string        `json:"persona,omitempty"`    // that was asked; if empty, the one in use speaks
	SpeakerID string        `json:"speaker_id,omitempty"` // the group member who asked; empty for the owner
	Labels    memory.Labels `json:"labels,omitempty"`
}

// A ReminderRequest describes a new reminder, or what is to change of one.
type ReminderRequest struct {
	Text string `json:"text,omitempty"` // at most 500 characters
	// At is a time in the user's zone, such as 2026-12-28T07:00:00, or one in RFC 3339. It can
	// also be a delay, such as +30m, or the next 07:00 or "lunar 08-15T09:00".
	At string `json:"at,omitempty"`
	// Repeat is "daily", "weekly", "monthly", "yearly", "none", or an RRULE of RFC 5545 that counts from At, such as
	// FREQ=WEEKLY;INTERVAL=2;BYDAY=TU. With RSCALE=CHINESE, months and years are lunar.
	Repeat string        `json:"repeat,omitempty"`
	Labels memory.Labels `json:"labels,omitempty"` // added to those that it has
}

func (s *Scheduler) book(ctx context.Context, v memory.View) (remind.Book, error) {
	u, err := s.user(ctx, v)
	return remind.Book{Store: s.store, View: v, Now: s.now(u)}, err
}

func reminderOf(it remind.Item, zone *time.Location) Reminder {
	r := it.Value
	return Reminder{ID: it.Key, Text: r.Text, At: r.At.In(zone), Repeat: r.Repeat, Pool: it.Scope.Pool, Scene: it.Scene,
		Persona: r.Persona, SpeakerID: r.SpeakerID, Labels: it.Labels}
}

// AddReminder sets a reminder in v's pool and scene. Any scheduler on the store may send it, whether or
// not check-ins are on. A time that has passed or cannot be read gives [memory.ErrInvalid].
func (s *Scheduler) AddReminder(ctx context.Context, v memory.View, req ReminderRequest) (Reminder, error) {
	return s.setReminder(ctx, v, "", req)
}

// ChangeReminder moves or rewords a reminder. What req leaves empty stays as it is.
// One that is over, or that v may not see, gives [memory.ErrNotFound].
func (s *Scheduler) ChangeReminder(ctx context.Context, v memory.View, id string, req ReminderRequest) (Reminder, error) {
	if id == "" {
		return Reminder{}, fmt.Errorf("change a reminder: %w", memory.ErrNotFound)
	}
	return s.setReminder(ctx, v, id, req)
}

func (s *Scheduler) setReminder(ctx context.Context, v memory.View, id string, req ReminderRequest) (Reminder, error) {
	q := remind.Request{ID: id, Text: req.Text, Repeat: req.Repeat, Labels: req.Labels}
	b, err := s.book(ctx, v)
	if err == nil && req.At != "" {
		err = q.SetTime(req.At, b.Now)
	}
	var it remind.Item
	if err == nil {
		it, err = b.Set(ctx, q)
	}
	if err != nil {
		return Reminder{}, fmt.Errorf("set a reminder: %w", err)
	}
	return reminderOf(it, b.Now.Location()), nil
}

// CancelReminder ends a reminder. One that is over, or that v may not see, gives [memory.ErrNotFound].
func (s *Scheduler) CancelReminder(ctx context.Context, v memory.View, id string) error {
	b, err := s.book(ctx, v)
	if err == nil {
		_, err = b.Cancel(ctx, id)
	}
	return err
}

// Reminders returns those that v may see and that are still to be sent, the next first.
func (s *Scheduler) Reminders(ctx context.Context, v memory.View) ([]Reminder, error) {
	b, err := s.book(ctx, v)
	var all []remind.Item
	if err == nil {
		all, err = b.List(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("list reminders: %w", err)
	}
	return lists.NotNil(lists.Map(all, func(it remind.Item) Reminder { return reminderOf(it, b.Now.Location()) })), nil
}

// Reaches reports whether a channel can carry a message to owner now. An engine's options take it.
func (s *Scheduler) Reaches(owner string) bool { return len(s.channels(owner)) > 0 }
