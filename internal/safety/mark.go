// Package safety holds what the engine, review and check-ins share for someone who may harm themselves:
// the word list, the helplines, the wording, and the mark that a crisis leaves on a talk.
package safety

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

// How long a mark has its effects.
const (
	Hold  = 3 * time.Hour  // on its talk
	Pause = 72 * time.Hour // on check-ins; then it is removed
)

// Who can mark a crisis.
const (
	ByModel  = "model"
	ByReview = "review"
)

// Marks holds the latest mark of each talk. It has nobody's words, and goes when its message is forgotten.
const Marks record.Kind[Mark] = "crisis"

// A Mark says that a talk was a crisis.
type Mark struct {
	At      time.Time `json:"at"`
	Speaker string    `json:"speaker,omitempty"`
	Turn    string    `json:"turn,omitempty"`   // the one in which the model marked it
	Reader  string    `json:"reader,omitempty"` // the view of that turn, which knows of it even if it denies what is sensitive
}

// Holds reports whether a talk is still treated as a crisis at now.
func (m Mark) Holds(now time.Time) bool { return now.Sub(m.At).Abs() < Hold }

// A Crisis tells an operator that someone may be in danger. It holds no message text.
type Crisis struct {
	Scope   memory.Scope `json:"scope"`
	Scene   string       `json:"scene"`
	Session string       `json:"session,omitempty"`
	Speaker string       `json:"speaker,omitempty"` // their id, in a group
	Persona string       `json:"persona,omitempty"`
	Time    time.Time    `json:"time"` // when it was said
	By      string       `json:"by"`   // "model" or "review"
}

// Key names the talk within its scope.
func (c Crisis) Key() string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", c.Scene, c.Session, c.Speaker)))
}

// Save marks the talk of c, and reports whether that begins a crisis, of which the operator has yet to hear.
func Save(ctx context.Context, store *memory.Store, c Crisis, m Mark, sources ...int64) (begins bool, err error) {
	_, err = Marks.Update(ctx, store, c.Scope.Everything(), c.Key(), func(it *record.Item[Mark]) error {
		begins = !it.Value.Holds(m.At)
		if it.Value.At.After(m.At) || c.By == ByReview && it.Value.At.Equal(m.At) {
			begins = false
			return record.ErrUnchanged
		}
		if !begins && m.Reader == "" {
			m.Reader = it.Value.Reader
		}
		it.Value, it.Sources = m, slices.Clone(sources)
		it.Scene, it.Labels, it.Due = c.Scene, memory.Sensitive, m.At.Add(Pause)
		return nil
	})
	return begins, err
}

// PausedUntil returns when the pause after the owner's own latest crisis ends, or the zero time.
func PausedUntil(ctx context.Context, store *memory.Store, owner string) (until time.Time, err error) {
	for it, err := range Marks.List(ctx, store, memory.Scope{Owner: owner}.Everything(), memory.RecordQuery{}) {
		if err != nil {
			return until, err
		}
		if end := it.Value.At.Add(Pause); it.Value.Speaker == "" && end.After(until) {
			until = end
		}
	}
	return until, nil
}
