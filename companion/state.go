package companion

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// stateVersion is the format of [Turn.State]. A state without a version is of format 1.
const stateVersion = 2

// A turnState is all that the steps after the model need of the steps before it. It is [Turn.State].
type turnState struct {
	Version int      `json:"version"`
	Keep    exchange `json:"keep"`
	Style   style    `json:"style"`
	Search  search   `json:"search"`
}

// An exchange is all that is stored of a turn.
type exchange struct {
	TurnInfo
	ID       string                     `json:"id,omitempty"`     // the same over all tool steps that lead to one reply
	Caller   string                     `json:"caller,omitempty"` // whose usage it is; see [callerOf]
	History  memory.History             `json:"history"`          // until it is placed
	Placed   *memory.Exchange           `json:"placed,omitempty"` // nil if the store could not be asked yet
	Used     []string                   `json:"used,omitempty"`   // the memories that were recalled
	Shown    []int64                    `json:"shown,omitempty"`  // by Num, the messages and memories in the prompt
	Guarded  []Quote                    `json:"guarded,omitempty"`
	Personal bool                       `json:"personal,omitempty"` // a character spoke, and not memory alone
	Kept     map[string]json.RawMessage `json:"kept,omitempty"`
	Pictures []picture                  `json:"pictures,omitempty"`
	Risk     risk                       `json:"risk,omitempty"`
	Mood     json.RawMessage            `json:"mood,omitempty"` // format 1 had this in place of Kept
}

// A style is what the replyer needs of a turn.
type style struct {
	Voice       string          `json:"voice,omitempty"` // empty if the replyer is off
	Model       string          `json:"model,omitempty"`
	Message     string          `json:"message,omitempty"`
	Recent      []model.Message `json:"recent,omitempty"`
	Memories    []string        `json:"memories,omitempty"`
	Known       string          `json:"known,omitempty"`       // a short standing memory
	Expressions []string        `json:"expressions,omitempty"` // format 1 had these in place of Known
	Tone        string          `json:"tone,omitempty"`
	Task        bool            `json:"task,omitempty"`
}

// A search holds the rules for every search of one turn.
type search struct {
	Session    string `json:"session,omitempty"`
	SpeakerID  string `json:"speaker_id,omitempty"`
	Sensitive  bool   `json:"sensitive,omitempty"` // lists may hold sensitive memories
	NoMessages bool   `json:"no_messages,omitempty"`
	Changes    bool   `json:"changes,omitempty"`   // the model may change memory
	Reminders  bool   `json:"reminders,omitempty"` // and set reminders
	Tokens     int    `json:"tokens"`
	Language   string `json:"language"`
}

func (t *Turn) state() (s turnState, err error) {
	if t == nil || t.Trace == nil || t.Request == nil || json.Unmarshal(t.State, &s) != nil {
		return s, invalid("the turn did not come from Prepare")
	}
	if s.Version > stateVersion {
		return s, invalid("the turn has format %d, and this release reads up to %d", s.Version, stateVersion)
	}
	x := &s.Keep
	x.View = t.View // the one view that a caller has to check
	if s.Version < stateVersion {
		x.ID, x.Language = x.Time.Format(time.RFC3339Nano), s.Search.Language
		x.Kept = map[string]json.RawMessage{moodSource: x.Mood}
		for _, m := range x.History.Said {
			x.Text, x.Fiction, x.Speaker = m.Text, m.Fiction, Speaker{m.SpeakerID, m.Speaker}
		}
	}
	return s, nil
}

func (x exchange) session() string {
	if x.Placed != nil {
		return x.Placed.Session
	}
	return x.History.Session
}

func (x exchange) info() TurnInfo {
	info := x.TurnInfo
	info.Session = cmp.Or(x.session(), info.Session)
	return info
}

// replyKey names the reply that the exchange leads to.
func (x exchange) replyKey() string { return viewKey(x.View, fmt.Sprintf("reply %q", x.ID)) }
