package care

import (
	"context"
	"errors"
	"time"

	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

// A Channel carries a message to the user.
//
// It may also have a method Reaches(owner string) bool, which says whether anyone is there. While
// no channel reaches an owner, nothing is written for them. A channel without it always does.
type Channel interface {
	// Deliver sends m once. It reports confirmed only if the other side said that it has the
	// message; otherwise m counts as [Sent], and [Scheduler.Confirm] can follow. An error that
	// wraps [ErrUndelivered] means that m certainly did not arrive, and the next channel is
	// tried. After any other error m is [Unknown], and is never sent again.
	Deliver(ctx context.Context, m Message) (confirmed bool, err error)
}

// ChannelFunc adapts a function to a [Channel].
type ChannelFunc func(ctx context.Context, m Message) (confirmed bool, err error)

// Deliver calls f.
func (f ChannelFunc) Deliver(ctx context.Context, m Message) (bool, error) { return f(ctx, m) }

// ErrUndelivered is a [Channel]'s word that a message did not reach the user.
var ErrUndelivered = errors.New("not delivered")

// A Message is something that the companion says first.
type Message struct {
	ID      string        `json:"id"` // sorts by time
	Scope   memory.Scope  `json:"scope"`
	Scene   string        `json:"scene"`   // where its subject came up
	Persona string        `json:"persona"` // the id of the persona that speaks
	Name    string        `json:"name"`    // and its name
	About   Subject       `json:"about"`
	Labels  memory.Labels `json:"labels,omitempty"` // of what it was written from
	Time    time.Time     `json:"time"`
	Text    string        `json:"text"`

	// These are set if About is [AboutReminder].
	Reminder  string    `json:"reminder,omitempty"` // its id
	Due       time.Time `json:"due,omitzero"`
	Late      bool      `json:"late,omitempty"`       // Text says so too
	SpeakerID string    `json:"speaker_id,omitempty"` // the group member who asked for it; empty for the owner

	unreviewed bool // what it was written from may yet get labels
}

// VisibleTo reports whether v may see m. A channel that shows messages in a place with a view of its own asks this first.
func (m Message) VisibleTo(v memory.View) bool {
	return v.Scope.Owner == m.Scope.Owner && v.Allows(m.said().Access())
}

// said returns m as it is stored once it is confirmed.
func (m Message) said() memory.Message {
	review := memory.Reviewed
	if m.unreviewed { // which keeps it from the views that deny a label
		review = memory.Held
	}
	return memory.Message{ID: m.ID, Session: Session, Pool: m.Scope.Pool, Scene: m.Scene, Persona: m.Persona, Role: memory.Assistant,
		Origin: memory.Companion, Time: m.Time, Text: m.Text, Labels: m.Labels, Review: review}
}

// Session is the session in which confirmed messages are stored.
const Session = talk.CareSession

// A Subject says what a [Message] is about.
type Subject string

// The subjects, the most pressing first.
const (
	AboutReminder Subject = "reminder" // what the user asked to be told; all the others are check-ins
	AboutDay      Subject = "day"      // a birthday or an anniversary
	AboutThread   Subject = "thread"   // something that is open in the user's life
	AboutAgenda   Subject = "agenda"   // something that the companion meant to do
	AboutDiary    Subject = "diary"    // after a silence: the last day on which they talked
	AboutSomeone  Subject = "someone"  // after a silence: a person or an animal in the user's life
	AboutSilence  Subject = "silence"  // after a silence: nothing more
)

// A Status says what became of a [Message].
type Status string

// The statuses.
const (
	Sent      Status = "sent"      // a channel took it, and no receipt has come
	Confirmed Status = "confirmed" // it arrived; only these count as said
	Failed    Status = "failed"    // it certainly did not arrive
	Unknown   Status = "unknown"   // it may have arrived
)
