package companion

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/tone"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	moodSource                             = "mood"
	moodRecords    record.Kind[feltAt]     = "mood"
	moodChanges    record.Kind[MoodChange] = "mood-change"
	moodChangeLife                         = 365 * 24 * time.Hour
	shownChanges                           = 200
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
	At      time.Time `json:"at"`
	Judged  time.Time `json:"judged,omitzero"`   // of the last [tone.Judged] that it includes
	Forgets int64     `json:"forgets,omitempty"` // the owner's count then
}

// A moodMove is what one message did to the mood. It is stored once the message is.
type moodMove struct {
	Keys  [2]string `json:"keys"` // of the overall record and the person's
	After feltAt    `json:"after"`
	Cause string    `json:"cause,omitempty"`
}

// moodKeys names the records. All who read the main scene share a mood. A group has its own, so that no private talk colours it.
func moodKeys(turn TurnInfo) [2]string {
	v, place := turn.View, ""
	if len(v.Scenes) > 0 && sceneOf(v) != memory.MainScene && !slices.Contains(v.Scenes, memory.MainScene) {
		place = v.Scene
	}
	overall := fmt.Sprintf("%q %q", v.Persona, place)
	return [2]string{overall, fmt.Sprintf("%s %q", overall, turn.Speaker.ID)}
}

func (e *Engine) moodOff(card *persona.Card) bool {
	return e.opts.NoMood || card.NoMood || card.MemoryOnly
}

// feeling returns the feeling now, before this turn's message moves it.
func (e *Engine) feeling(ctx context.Context, q NoteQuery) (now feltAt, err error) {
	if q.MemoryErr != nil {
		return now, q.MemoryErr
	}
	baseline, v := q.Persona.Baseline.Add(persona.Feeling{}), q.View.Scope.View() // Add keeps it within bounds
	keys, felt := moodKeys(q.TurnInfo), [2]feltAt{}
	for i, key := range keys {
		stored, err := moodRecords.Find(ctx, e.store, v, key)
		if err != nil {
			return now, err
		}
		f := stored.Value
		if c, ok := e.feelings.Get(v.Key() + key); ok && c.Forgets == q.Forgets && !c.At.Before(f.At) {
			f = c
		}
		if f.At.IsZero() {
			f = feltAt{Feeling: baseline, At: q.Time}
		} else if f.Forgets != q.Forgets { // its cause may be forgotten, so only what grew over weeks stays
			f.Mood, f.Bond.Sadness, f.Bond.Playfulness = baseline.Mood, baseline.Bond.Sadness, baseline.Bond.Playfulness
		}
		felt[i] = f
	}
	now = feltAt{At: q.Time, Judged: felt[1].Judged, Forgets: q.Forgets}
	now.Mood = felt[0].Mood.After(q.Time.Sub(felt[0].At), baseline.Mood)
	now.Bond = felt[1].Bond.After(q.Time.Sub(felt[1].At), baseline.Bond)
	if keys != moodKeys(TurnInfo{View: memory.View{Persona: q.View.Persona}}) { // review judges only the owner's own talks
		return now, nil
	}
	judged, err := tone.Records.Find(ctx, e.store, v, q.View.Persona)
	if j := judged.Value; j.At.After(now.Judged) && !j.At.After(q.Time) {
		now.Feeling, now.Judged = now.Add(j.Shift(q.Time)), j.At
	}
	return now, err
}

// moodNote lets the message move the mood, and words the result. [Engine.moodHook] stores the move.
func (e *Engine) moodNote(ctx context.Context, q NoteQuery) (note Note, err error) {
	if q.Persona.MemoryOnly {
		return note, nil
	} else if e.moodOff(q.Persona) {
		return note, errOff
	}
	now, err := e.feeling(ctx, q)
	if err != nil {
		return note, err
	}
	if q.Persona.NoTime || q.Text == "" {
		now.Bond.Longing = 0 // it would tell of a gap, or of a return that has not happened
	}
	if q.Text != "" && !q.Repeated { // neither the host's words nor a regenerated turn move it
		shift, cause := persona.React(q.Text, q.Time)
		now.Feeling = now.Add(shift)
		if clock := e.opts.Now(); now.At.After(clock) { // a turn that is dated ahead must not outrank all later ones
			now.At = clock
		}
		move := moodMove{Keys: moodKeys(q.TurnInfo), After: now, Cause: cause}
		if move.After.Bond.Longing = 0; cause != "" {
			note.Detail = "moved by " + cause
		}
		note.Keep, err = json.Marshal(move)
	}
	note.Text = now.Words(q.Language)
	return note, err
}

func (e *Engine) moodHook(_ context.Context, x Exchange) error {
	var move moodMove
	if x.Kept[moodSource] == nil || len(x.Messages) == 0 {
		return nil
	} else if err := json.Unmarshal(x.Kept[moodSource], &move); err != nil {
		return err
	}
	v := x.View.Scope.View()
	for _, key := range move.Keys {
		if c, ok := e.feelings.Get(v.Key() + key); !ok || !c.At.After(move.After.At) {
			e.feelings.Add(v.Key()+key, move.After)
		}
		updateLater(e, moodRecords, v, x.Forgets, key, func(it *record.Item[feltAt]) error {
			if it.Value.At.After(move.After.At) {
				return record.ErrUnchanged // a later turn has finished first
			}
			it.Value = move.After
			return nil
		})
	}
	if num := x.Messages[0].Num; move.Cause != "" {
		updateLater(e, moodChanges, v, x.Forgets, fmt.Sprintf("%s %020d", move.Keys[1], num), func(it *record.Item[MoodChange]) error {
			it.Value = MoodChange{Time: x.Time, Cause: move.Cause, Message: num, After: move.After.Feeling}
			it.Sources, it.Due = []int64{num}, x.Time.Add(moodChangeLife)
			return nil
		})
	}
	return nil
}

// Mood returns how the persona that would answer in feels toward its speaker. It needs no Text, and changes nothing.
func (e *Engine) Mood(ctx context.Context, in Input) (MoodState, error) {
	in.Request = nil
	state := MoodState{Changes: []MoodChange{}}
	s, err := e.resolve(ctx, in)
	if err != nil {
		return state, err
	}
	if state.Off = s.passive || e.moodOff(s.card); state.Off {
		return state, nil
	}
	now, err := e.feeling(ctx, NoteQuery{TurnInfo: s.info(), Persona: s.card, MemoryErr: s.reads.down})
	if err != nil {
		return state, fmt.Errorf("read the mood: %w", err)
	}
	state.Feeling, state.Words = now.Feeling, now.Words(s.language)
	s.view.Pools = nil
	q := memory.RecordQuery{Prefix: moodKeys(s.info())[1] + " ", Descending: true, Limit: shownChanges}
	for change, err := range moodChanges.List(ctx, e.store, s.view, q) {
		if err != nil {
			return state, fmt.Errorf("read the mood: %w", err)
		}
		state.Changes = append(state.Changes, change.Value)
	}
	return state, nil
}
