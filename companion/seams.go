package companion

import (
	"context"
	"encoding/json"
	"time"

	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
	"github.com/companion-go/companion/recall"
)

// TurnInfo tells a tool, a note source or a hook whose turn it is. Read memory only through View.
type TurnInfo struct {
	View     memory.View `json:"-"`
	Session  string      `json:"session,omitempty"`
	Speaker  Speaker     `json:"speaker,omitzero"`
	Text     string      `json:"text,omitempty"`     // the user's own words; empty if the host began the turn
	Language string      `json:"language,omitempty"` // of the talk: "en" or "zh"
	Time     time.Time   `json:"time"`               // in the owner's zone
	Fiction  bool        `json:"fiction,omitempty"`  // the persona plays a story
	// Forgets counts the owner's forgets when the turn began. Drop what you have cached of theirs when it changes.
	Forgets int64 `json:"forgets,omitempty"`
}

// A NoteSource adds a note to the prompt. The sources of a turn run side by side, for three seconds at most.
// One that fails is left out, and the turn's trace says so.
type NoteSource struct {
	Name string // of its stage in the trace
	// Stable puts the note in the system message. Keep its text the same from turn to turn, for each change
	// costs the provider's cache. Other notes ride with the newest message.
	Stable bool
	// Note returns the note, or the zero Note if there is nothing to say. It must return when ctx ends.
	Note func(ctx context.Context, q NoteQuery) (Note, error)
}

// A NoteQuery is what a [NoteSource] knows of the turn. It must not be changed.
// For a stable note, Language is that of the persona's text, and History and Recalled are empty.
type NoteQuery struct {
	TurnInfo
	Persona *persona.Card
	Group   *Group // nil in private

	History  []memory.Message // the stored messages in the prompt, if the engine loaded them, and the new ones
	Recalled []int64          // by Num, what recall has put in the prompt
	Turns    int              // how many messages the user has sent in this conversation before
	Last     time.Time        // when the speaker last wrote, in any conversation; zero if never
	Repeated bool             // the message is stored already, and is being answered again
	// MemoryErr says why the store cannot be read in this turn, or is nil.
	MemoryErr error

	rules standing.Rules // what of memory this turn may be shown
	risk  risk
}

// A Note is a text for the model that the user does not see.
type Note struct {
	Text   string
	Detail string // for the trace, which is stored: it must not hold anyone's words
	// Quotes lists what Text shows of the user's memory. A reply that draws on a quote takes its labels,
	// and is not stored if the quote was forgotten meanwhile. A note with a label that the view denies is left out.
	Quotes []Quote
	// Keep is handed to the hooks of this turn, in [Exchange.Kept].
	Keep json.RawMessage
}

// A Quote is a text that a prompt shows of a message or a memory.
type Quote struct {
	Num    int64         `json:"num,omitempty"` // of its source; 0 if that is not in the store
	Labels memory.Labels `json:"labels"`
	Text   string        `json:"text"`
}

// A Hook runs once a turn has ended and is stored. The turn waits for it, for three seconds at most.
// Its error is logged and traced, and fails nothing.
type Hook func(ctx context.Context, x Exchange) error

// An Exchange is a turn that has ended.
type Exchange struct {
	TurnInfo
	Reply    string                     // empty if there was none
	Messages []memory.Message           // the user's messages and the reply, as stored
	Kept     map[string]json.RawMessage // each [Note.Keep], by the name of its source
}

// A Recaller finds what bears on a message, within a view. [recall.Ranker] is one.
// The result's Text goes into the prompt; if it is empty, the texts of the hits do.
type Recaller interface {
	Recall(ctx context.Context, v memory.View, q recall.Query) (recall.Result, error)
}
