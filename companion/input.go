package companion

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// Besides these, a turn can fail with [memory.ErrNoScope], catalog.ErrNotFound for an
// unknown persona, an error of package model, or the error that emit returned.
var (
	// ErrNoModel is returned when a reply is needed from an engine that has no model.
	ErrNoModel = errors.New("no chat model is set")
	// ErrInvalid is returned for an input that breaks a rule or a limit. The message names which.
	ErrInvalid = errors.New("invalid input")
	// ErrTooLong is returned when the persona, the tools and the newest turn alone exceed the model's context.
	ErrTooLong = errors.New("the request exceeds the model's maximum context length")
	// ErrBlank is returned when the model answers with neither text nor a tool call.
	ErrBlank = errors.New("the model's reply was blank")
)

// An Input is one thing said to the companion. It needs a Scope or a View, and Text or a Request.
type Input struct {
	Scope memory.Scope `json:"scope,omitzero"` // whose conversation this is
	View  *memory.View `json:"view,omitempty"` // in place of Scope: what the turn may read, and where it writes

	// Session names the conversation. If it is empty, Text continues the one default
	// conversation of its scene and persona, and a Request is matched by its history.
	Session   string `json:"session,omitempty"`
	Workspace string `json:"workspace,omitempty"` // picks that workspace's persona, where none is chosen

	// Text is the newest message alone. The engine loads the session's history.
	Text   string   `json:"text,omitempty"`
	Images []string `json:"images,omitempty"` // data URLs of pictures sent with Text
	System string   `json:"system,omitempty"` // goes with Text as a client's system message would; never stored
	// Request is a client's whole request, with its own history, tools and settings.
	// It is not changed. Its Model names a persona, not a model.
	Request *model.Request `json:"request,omitempty"`

	Persona     *persona.Card `json:"-"`                 // if not nil, it answers; it must not change afterwards
	PersonaName string        `json:"persona,omitempty"` // else this stored persona; else Request.Model; else the chosen one

	ID      string        `json:"id,omitempty"`     // the message's id in its session, if the platform gives one
	Time    time.Time     `json:"time,omitzero"`    // when it was said; if zero, now
	Speaker Speaker       `json:"speaker,omitzero"` // who said it; the zero Speaker is the owner
	Labels  memory.Labels `json:"labels,omitempty"` // put on the message and its reply
	Group   *Group        `json:"group,omitempty"`  // if not nil, it was said before an audience

	// Minor says that the speaker is a minor, to whom no romantic or sexual role is played.
	Minor bool `json:"minor,omitempty"`

	// Agent says that a host agent makes the model call and writes a draft.
	// The planner and the replyer are then on, unless the persona turns them off.
	Agent bool `json:"agent,omitempty"`
}

// A Speaker is a person in a conversation.
type Speaker struct {
	ID   string `json:"id,omitempty"`   // stable, given by the platform; empty for the owner alone
	Name string `json:"name,omitempty"` // as shown; anyone can choose any
}

// A Group is the audience of a turn. A group turn reads only what was said in that group.
type Group struct {
	ID       string           `json:"id"` // required; the turn's scene is "group:" + ID
	Name     string           `json:"name,omitempty"`
	Members  []Speaker        `json:"members,omitempty"`  // who is present
	Mentions []Speaker        `json:"mentions,omitempty"` // whom the message @-mentions, besides the companion
	Quote    *memory.Message  `json:"quote,omitempty"`    // the message that it replies to
	Backlog  []memory.Message `json:"backlog,omitempty"`  // fetched from the platform: shown as untrusted background, never stored
}

// A Host knows the habits of a client program, such as an agent harness.
type Host interface {
	// SideCall reports whether req is the program's own business, such as a title or a
	// compaction. A side call goes to the model with no persona, and is not remembered.
	SideCall(req *model.Request) bool
	// Injected reports whether text, sent under the user role, was written by the program.
	Injected(text string) bool
}

// A Reply is what the companion answered.
type Reply struct {
	Text string `json:"text"` // all that the user saw
	// Response is the answer as a client expects it: Text, any calls to the client's
	// own tools, and the usage of every call that the turn made.
	Response *model.Response `json:"response"`
	Session  string          `json:"session,omitempty"`
	Persona  string          `json:"persona,omitempty"` // the ID of the persona that answered
	Unsaved  bool            `json:"unsaved,omitempty"` // not stored yet; [Engine.Flush] tries again, unless it is Lost
	Lost     bool            `json:"lost,omitempty"`    // the store refused it, or 1,000 exchanges already wait
	Trace    *Trace          `json:"trace,omitempty"`   // nil for a side call, or with no persona

	Risk bool `json:"risk,omitempty"` // the turn was treated as a crisis; see [Safety]
	// These are for the caller to show beside Text, when [Safety] makes them due.
	AINotice      string `json:"ai_notice,omitempty"`
	BreakReminder string `json:"break_reminder,omitempty"`
}

// A Turn is a prepared turn, for a caller that makes the model call itself.
// It survives JSON. It names its own view, so take one back only from a caller who may use that view.
type Turn struct {
	Request *model.Request `json:"request"`           // exactly what [Engine.Chat] would send
	System  string         `json:"system,omitempty"`  // the persona, the stable notes and the standing memory, without the client's system text
	Context string         `json:"context,omitempty"` // all that changes from turn to turn, without the user's text
	// Passive marks a side call, or a session that chose no persona: Request is the client's, and nothing is recorded.
	Passive bool `json:"passive,omitempty"`
	// Rewrite says that the draft is to go through [Engine.Rewrite]. If not, it can be streamed as it comes.
	Rewrite bool         `json:"rewrite,omitempty"`
	Tools   []model.Tool `json:"tools,omitempty"` // those that [Engine.RunTool] runs

	Persona string      `json:"persona,omitempty"` // the persona's ID
	Session string      `json:"session,omitempty"`
	View    memory.View `json:"view"`
	Trace   *Trace      `json:"trace,omitempty"`

	State json.RawMessage `json:"state,omitempty"` // for the engine alone
}

// Health says how the engine is doing.
type Health struct {
	Model    bool   `json:"model"`              // a chat model is set
	Memory   bool   `json:"memory"`             // there is a store, and it answers
	Unsaved  int    `json:"unsaved,omitempty"`  // exchanges that wait for [Engine.Flush]
	Lost     int    `json:"lost,omitempty"`     // exchanges that were given up since the start
	Degraded string `json:"degraded,omitempty"` // why not all is well; empty if it is
}
