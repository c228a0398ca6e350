package companion

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	moodKind       = "mood"
	moodChangeKind = "mood-change"
	moodChangeLife = 365 * 24 * time.Hour
	shownChanges   = 200
)

// A MoodState is how a persona feels now, overall and toward one person.
type MoodState struct {
	persona.Feeling
	Off     bool         `json:"off,omitempty"`   // the engine or the persona has no mood
	Words   string       `json:"words,omitempty"` // what a prompt would say of it
	Changes []MoodChange `json:"changes"`         // the newest 200, newest first; nothing is filled in between them
}

// A MoodChange is a message that moved the mood.
type MoodChange struct {
	Time    time.Time       `json:"time"`
	Cause   string          `json:"cause"`   // as [persona.React] names it
	Message int64           `json:"message"` // its Num; forgetting it removes the change
	After   persona.Feeling `json:"after"`
}

// A feltAt is a feeling as it stood at some time. Of an overall record only Mood counts, and of a person's only Bond.
type feltAt struct {
	persona.Feeling
	At time.Time `json:"at"`
}

type cachedFeeling struct {
	feltAt
	forgets int64
}

// A moodMove is what one message did to the mood. It is stored once the message is.
type moodMove struct {
	Keys  [2]string `json:"keys"` // of the overall record and the person's
	After feltAt    `json:"after"`
	Cause string    `json:"cause,omitempty"`
}

// moodKeys names the records. All who read the main scene share a mood. A group has its own, so that no private talk colours it.
func (t *turn) moodKeys() [2]string {
	place := ""
	if v := t.view; len(v.Scenes) > 0 && sceneOf(v) != memory.MainScene && !slices.Contains(v.Scenes, memory.MainScene) {
		place = t.view.Scene
	}
	overall := fmt.Sprintf("%q %q", t.view.Persona, place)
	return [2]string{overall, fmt.Sprintf("%s %q", overall, t.in.Speaker.ID)}
}

func feelingKey(scope memory.Scope, key string) string { return scope.View().Key() + key }

func (t *turn) moodOff() bool { return t.e.opts.NoMood || t.card.NoMood || t.card.MemoryOnly }

// feeling returns the feeling now, before this turn's message moves it.
func (t *turn) feeling(ctx context.Context) (now persona.Feeling, err error) {
	baseline := t.card.Baseline.Add(persona.Feeling{}) // within bounds
	var felt [2]feltAt
	for i, key := range t.moodKeys() {
		readErr := t.read(ctx, func(ctx context.Context) error {
			r, err := t.e.store.Record(ctx, t.view.Scope.View(), moodKind, key)
			if err != nil {
				return err
			}
			return json.Unmarshal(r.Data, &felt[i])
		})
		if readErr != nil && !errors.Is(readErr, memory.ErrNotFound) {
			err = readErr
		}
		if c, ok := t.e.feelings.Get(feelingKey(t.view.Scope, key)); ok && c.forgets == t.owner.Forgets && !c.At.Before(felt[i].At) {
			felt[i] = c.feltAt
		}
		if felt[i].At.IsZero() {
			felt[i] = feltAt{baseline, t.now}
		}
	}
	return persona.Feeling{Mood: felt[0].Mood.After(t.now.Sub(felt[0].At), baseline.Mood),
		Bond: felt[1].Bond.After(t.now.Sub(felt[1].At), baseline.Bond)}, err
}

// feel lets the message move the mood, and words the result.
func (t *turn) feel(ctx context.Context, said string, l lang.Lang) string {
	began := t.e.opts.Now()
	if t.moodOff() {
		t.note("mood", began, errOff, "")
		return ""
	}
	now, err := t.feeling(ctx)
	if t.card.NoTime || len(t.talk.Said) == 0 {
		now.Bond.Longing = 0 // it would tell of a gap, or of a return that has not happened
	}
	// Neither the host's words nor a regenerated turn move it.
	repeated := t.keep.Placed != nil && t.keep.Placed.Said[len(t.keep.Placed.Said)-1].Num != 0
	if len(t.talk.Said) > 0 && !repeated && err == nil {
		shift, cause := persona.React(said, t.now)
		now = now.Add(shift)
		t.keep.Mood = &moodMove{Keys: t.moodKeys(), After: feltAt{now, t.now}, Cause: cause}
		t.keep.Mood.After.Bond.Longing = 0
	}
	detail := ""
	if t.keep.Mood != nil && t.keep.Mood.Cause != "" {
		detail = "moved by " + t.keep.Mood.Cause
	}
	t.note("mood", began, err, detail)
	return now.Words(string(l))
}

func (e *Engine) storeMood(x *exchange, saved []memory.Message) {
	move := x.Mood
	if move == nil || len(saved) == 0 {
		return
	}
	v := x.View.Scope.View()
	for _, key := range move.Keys {
		cacheKey := feelingKey(v.Scope, key)
		if c, ok := e.feelings.Get(cacheKey); ok && c.At.After(move.After.At) {
			continue // a later turn has finished first
		}
		e.feelings.Add(cacheKey, cachedFeeling{move.After, x.Forgets})
		e.later(v, func(ctx context.Context) error {
			return e.put(ctx, v, x.Forgets, memory.Record{Kind: moodKind, Key: key}, move.After)
		})
	}
	if move.Cause == "" {
		return
	}
	change := MoodChange{Time: x.Time, Cause: move.Cause, Message: saved[0].Num, After: move.After.Feeling}
	r := memory.Record{Kind: moodChangeKind, Key: fmt.Sprintf("%s %020d", move.Keys[1], change.Message),
		Sources: []int64{change.Message}, Due: x.Time.Add(moodChangeLife)}
	e.later(v, func(ctx context.Context) error { return e.put(ctx, v, x.Forgets, r, change) })
}

// Mood returns how the persona that would answer in feels toward its speaker. It needs no Text, and changes nothing.
func (e *Engine) Mood(ctx context.Context, in Input) (MoodState, error) {
	in.Request = nil
	state := MoodState{Changes: []MoodChange{}}
	t, err := e.begin(ctx, in)
	if err != nil {
		return state, err
	}
	if state.Off = t.passive || t.moodOff(); state.Off {
		return state, nil
	}
	if state.Feeling, err = t.feeling(ctx); err != nil {
		return state, fmt.Errorf("read the mood: %w", err)
	}
	state.Words = state.Feeling.Words(t.setLanguage())
	v := t.view
	v.Pools = nil
	for r, err := range e.store.Records(ctx, v, memory.RecordQuery{Kind: moodChangeKind, Prefix: t.moodKeys()[1] + " ", Descending: true, Limit: shownChanges}) {
		var change MoodChange
		if err == nil {
			err = json.Unmarshal(r.Data, &change)
		}
		if err != nil {
			return state, fmt.Errorf("read the mood: %w", err)
		}
		state.Changes = append(state.Changes, change)
	}
	return state, nil
}
