// Package tone carries review's judgement of how a talk went to the mood, which a word list moved at the time.
package tone

import (
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/persona"
)

// Records holds the latest judgement for each persona, under its name. Forgetting the quoted words removes it.
const Records record.Kind[Judged] = "tone"

// Judged is how the user was at the end of a talk.
type Judged struct {
	Tone string    `json:"tone"`
	At   time.Time `json:"at"` // when they said the words that show it
}

var shifts = map[string]persona.Feeling{
	"heavy": {Mood: persona.Mood{Valence: -0.6, Arousal: -0.4}, Bond: persona.Bond{Sadness: 0.7, Playfulness: -1}},
	"tense": {Mood: persona.Mood{Valence: -0.4, Dominance: -0.3}, Bond: persona.Bond{Playfulness: -1}},
	"light": {Mood: persona.Mood{Valence: 0.3}, Bond: persona.Bond{Sadness: -1}},
}

// Known reports whether name is a tone.
func Known(name string) bool { _, ok := shifts[name]; return ok }

// Shift returns what is left at now of the judgement's effect on a feeling.
func (j Judged) Shift(now time.Time) persona.Feeling {
	shift, since := shifts[j.Tone], now.Sub(j.At)
	bond := shift.Bond.After(since, persona.Bond{})
	bond.Longing = 0
	return persona.Feeling{Mood: shift.Mood.After(since, persona.Mood{}), Bond: bond}
}
