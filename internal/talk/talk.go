// Package talk holds what the engine and the care scheduler agree on. The engine notes each day
// on which a persona really talked with its user. Imported history leaves no such note, and
// so gets neither a diary nor a check-in.
package talk

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

// Days holds each [Day]. One is due when its diary entry is.
const Days record.Kind[Day] = "talk"

// CareSession is the session of the messages that the companion sent first.
const CareSession = "care"

// Traces of turns, diary entries and check-ins are records of one kind, and are kept equally long.
const (
	TraceKind = "trace"
	TraceLife = 30 * 24 * time.Hour
)

// reviewDelay is how long after midnight a day is left to review.
const reviewDelay = 15 * time.Minute

// A Day is a date on which a persona talked with the owner, in one pool.
type Day struct {
	Date    string    `json:"date"` // where the user was, as 2006-01-02
	Persona string    `json:"persona"`
	Queued  time.Time `json:"queued"`            // when its entry became due
	Written bool      `json:"written,omitempty"` // it has an entry, unless a forget has taken that
	Tries   int       `json:"tries,omitempty"`   // failed calls since it was queued
	Strikes int       `json:"strikes,omitempty"` // of those, unusable answers
}

// Key returns the key of the day on which m was said.
func Key(m memory.Message) string { return m.Time.Format(time.DateOnly) + " " + m.Persona }

// Personal reports whether m is the owner's own word to a persona, in private and outside any story.
func Personal(m memory.Message) bool {
	return m.Origin == memory.Human && m.SpeakerID == "" && m.Persona != "" && !m.Fiction && !InGroup(m.Scene)
}

// InGroup reports whether scene is a group's.
func InGroup(scene string) bool { return strings.HasPrefix(scene, "group:") }

// Note records the day of m, unless that has been done. Zone is the user's.
func Note(ctx context.Context, store *memory.Store, scope memory.Scope, m memory.Message, zone *time.Location) error {
	v := scope.View()
	if version, err := Days.Version(ctx, store, v, Key(m)); err != nil || version != 0 {
		return err
	}
	if live, _, err := store.Index().Fetch(ctx, v, []int64{m.Num}); err != nil || len(live) == 0 {
		return err // it has been forgotten meanwhile, perhaps with its whole owner
	}
	year, month, day := m.Time.Date()
	due := time.Date(year, month, day+1, 0, 0, 0, 0, zone).Add(reviewDelay)
	d := Day{Date: m.Time.Format(time.DateOnly), Persona: m.Persona, Queued: due}
	err := Days.Save(ctx, store, &memory.Record{Scope: scope, Key: Key(m), Due: due}, d)
	if errors.Is(err, memory.ErrStale) {
		return nil // another process came first
	}
	return err
}

// Stops holds, under [StopKey] in an owner's default pool, when they asked in a chat for no more check-ins.
// It stands until check-ins are turned on again.
const (
	Stops   record.Kind[time.Time] = "stop"
	StopKey string                 = "check-ins"
)

// Stop records that owner asked for no more check-ins.
func Stop(ctx context.Context, store *memory.Store, owner string, at time.Time) error {
	_, err := Stops.Update(ctx, store, memory.Scope{Owner: owner}.View(), StopKey, func(it *record.Item[time.Time]) error {
		it.Value = at
		return nil
	})
	return err
}
