package recall

import (
	"time"

	"github.com/companion-go/companion/memory"
)

// Defaults and limits of a [Query].
const (
	DefaultLimit  = 10   // hits of [Ranker.Search]
	DefaultTokens = 800  // size of the text that [Ranker.Recall] prepares
	MaxLimit      = 1000 // a larger Limit gives [memory.ErrInvalid]
)

const (
	defaultRecall = 24       // candidates of [Ranker.Recall]
	maxQuery      = 16 << 10 // bytes of a text that are read
)

// A Query says what to look for. Only Text is required.
type Query struct {
	Text  string    // past 16 KiB, only its start and its end are read
	Also  []string  // other wordings, such as a planner's
	Now   time.Time // what "yesterday" counts from, in the user's zone; if zero, the clock's time in the owner's zone
	Limit int       // most hits; if 0, [DefaultLimit], or 24 candidates for [Ranker.Recall]

	NoMessages bool          // leave out raw messages
	NoMemories bool          // leave out memories
	Kinds      []memory.Kind // if not empty, only memories of these kinds, and no messages
	SpeakerID  string        // the group member who asks; empty for the owner

	// The rest matter to [Ranker.Recall] alone.

	// Session is the conversation in progress.
	Session string
	// History holds the texts of the turns that the model sees anyway, oldest first.
	// They are not repeated, and a vague Text borrows its topic from the last few.
	History []string
	// Shown lists the ids of memories that the prompt holds already. Unless Asked is set, the messages that
	// they quote, and the replies to those, come only for a question or an Also that matches them well.
	Shown []string
	// Asked marks a deliberate search, such as a tool call. It is never taken
	// for small talk, may find frozen memories, needs no stronger match for sensitive ones,
	// finds what is under a [memory.Boundary], and comes with no background.
	Asked bool
	// ReviewedOnly leaves out other sessions' messages that review has yet to read.
	ReviewedOnly bool
	// Tokens bounds [Result.Text], background apart. If 0, [DefaultTokens].
	Tokens int
	// Language is the tag of the language of [Result.Text]. If empty, that of Text.
	Language string
}

// A Result is the answer to a [Query].
type Result struct {
	Hits []Hit `json:"hits"` // best first

	// Background holds the core memories, whatever the query. Only [Ranker.Recall] sets it.
	Background []Hit `json:"background,omitempty"`
	// Known holds the matches among [Query.Shown]. They are not in Text. Only [Ranker.Recall] sets it.
	Known []Hit `json:"known,omitempty"`
	// Text shows Background and Hits to a model as dated, quoted material.
	// It is empty if there are none. Only [Ranker.Recall] sets it.
	Text string `json:"-"`
	// Degraded names each signal that was left out, with the cause.
	Degraded []string `json:"degraded,omitempty"`
}

// A Hit is one message or one memory that was found.
type Hit struct {
	Text    string   `json:"text"`    // a memory's summary; a message, or the best passage of a long one
	Sources []string `json:"sources"` // ids of the messages that the hit shows or cites
	Score   float64  `json:"score"`   // comparable only within one result
	Why     []Share  `json:"why"`     // largest first
	Marks   []Mark   `json:"marks,omitempty"`

	Num       int64       `json:"num"`
	Memory    string      `json:"memory,omitempty"` // the memory's id; empty for a message
	Kind      memory.Kind `json:"kind,omitempty"`
	Detail    string      `json:"detail,omitempty"`
	Quote     string      `json:"quote,omitempty"` // the latest words that prove a memory
	Session   string      `json:"session,omitempty"`
	SpeakerID string      `json:"speaker_id,omitempty"` // the group member who said it; empty for the owner
	Speaker   string      `json:"speaker,omitempty"`
	Role      memory.Role `json:"role,omitempty"`

	Labels memory.Labels `json:"labels,omitempty"`

	Mentioned time.Time   `json:"mentioned"`
	Occurred  memory.Span `json:"occurred,omitzero"`
	Planned   memory.Span `json:"planned,omitzero"`
}

// A Share is the part of a hit's score that one signal gave. A hit's shares add up to 1.
type Share struct {
	Signal string  `json:"signal"`
	Share  float64 `json:"share"`
}

// A Mark warns that a hit is not a plain, current fact. A message takes the marks of the memories that quote it.
type Mark string

// The marks of a [Hit].
const (
	Outdated   Mark = "outdated"   // superseded by a later memory
	Untrue     Mark = "untrue"     // beside Outdated: it never was true
	Ended      Mark = "ended"      // a relation that is over
	Died       Mark = "died"       // the person or pet that it names first has died
	Unverified Mark = "unverified" // said by the assistant, or taken from a group's backlog
	Disputed   Mark = "disputed"   // one side of a conflict that the user has yet to settle
	Fiction    Mark = "fiction"    // part of a story
	Closed     Mark = "closed"     // a thread that has ended
	Frozen     Mark = "frozen"     // long unused
	Pending    Mark = "pending"    // waits for the user; only in [Ranker.Search]
	Rejected   Mark = "rejected"   // only in [Ranker.Search]
	Forgetting Mark = "forgetting" // waits to be erased; only in [Ranker.Search]
)
