package memory

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A Message is something that was said, word for word. Only Text is required.
type Message struct {
	ID          string       `json:"id"` // unique within its session; if empty, derived from the content
	Session     string       `json:"session,omitempty"`
	Scene       string       `json:"scene,omitempty"`      // if empty, the view's
	Parent      string       `json:"parent,omitempty"`     // the message of the session that this one follows
	SpeakerID   string       `json:"speaker_id,omitempty"` // a group member's stable id; empty for the owner
	Speaker     string       `json:"speaker,omitempty"`    // the name shown
	Persona     string       `json:"persona,omitempty"`    // the persona that spoke or was spoken to
	Role        Role         `json:"role"`                 // if empty, [User]
	Origin      Origin       `json:"origin,omitempty"`     // if empty, [Human] or [Companion], by Role
	Time        time.Time    `json:"time"`                 // kept to the microsecond with its offset; if zero, now
	Text        string       `json:"text"`                 // may be empty beside an attachment
	Attachments []Attachment `json:"attachments,omitempty"`
	Labels      Labels       `json:"labels,omitempty"`
	Fiction     bool         `json:"fiction,omitempty"` // part of a story, not of real life
	State       State        `json:"state,omitempty"`   // if empty, [Live]
	Review      ReviewState  `json:"review,omitempty"`  // if empty, [Held]

	// The store sets these.
	Pool string `json:"pool,omitempty"`
	Num  int64  `json:"num,omitempty"` // rises in order of storing; unique among the owner's messages and memories
}

// Role says which side of a conversation spoke.
type Role string

// The roles of a [Message].
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Origin says how a message came to be stored.
type Origin string

// Only Human and Companion messages can be evidence.
const (
	Human     Origin = "human"
	Companion Origin = "companion"
	Host      Origin = "host"    // written by the client program
	Backlog   Origin = "backlog" // fetched from a group's past, and not trusted
)

// State says whether a message still counts.
type State string

// The states of a [Message].
const (
	Live     State = "live"
	Replaced State = "replaced" // by an edit or a regenerated reply
	Erased   State = "erased"   // forgotten or expired; only its id and keyed hashes remain
)

// ReviewState says where a message stands in the review queue.
type ReviewState string

// The review states of a [Message].
const (
	Held     ReviewState = "held"    // reviewed only on request, as imports are
	Waiting  ReviewState = "waiting" // queued
	Reviewed ReviewState = "done"
	SetAside ReviewState = "set_aside" // review kept failing on it
)

// An Attachment notes that something other than text was sent.
type Attachment struct {
	Type        string `json:"type"`                  // such as "image" or "audio"
	Hash        string `json:"hash,omitempty"`        // names the content, where it is kept
	Description string `json:"description,omitempty"` // what a model saw in it
}

// Access says who may see m.
func (m Message) Access() Access {
	a := Access{pool: m.Pool, scenes: m.Scene, labels: m.Labels, unreviewed: m.Review != Reviewed}
	if m.Role == Assistant || m.Fiction {
		a.private = privateTo(m.Persona, m.Fiction)
	}
	return a
}

// holds reports whether quote is in m's text or in the description of an attachment.
func (m Message) holds(quote string) bool {
	return strings.Contains(m.Text, quote) ||
		slices.ContainsFunc(m.Attachments, func(a Attachment) bool { return strings.Contains(a.Description, quote) })
}

// erase leaves of m only where and when it stood.
func (m *Message) erase() {
	m.Text, m.SpeakerID, m.Speaker, m.Attachments = "", "", "", nil
	m.State, m.Review = Erased, Reviewed
}

// normal returns m as v would store it, with every default but the time filled in.
func (m Message) normal(v View, rules []LabelRule) (Message, error) {
	m.Pool, m.Num = v.Scope.Pool, 0
	m.Scene = cmp.Or(m.Scene, v.scene())
	m.Role = cmp.Or(fold(m.Role), User)
	m.Origin = cmp.Or(fold(m.Origin), Human)
	if m.Role == Assistant && m.Origin == Human {
		m.Origin = Companion
	}
	m.State = cmp.Or(fold(m.State), Live)
	m.Review = cmp.Or(fold(m.Review), Held)
	m.Time = m.Time.Truncate(time.Microsecond)
	if m.State == Erased {
		m.erase()
	}
	for _, r := range rules {
		if (r.Scene == "" || r.Scene == m.Scene) && (r.Pool == "" || r.Pool == m.Pool) {
			m.Labels |= r.Labels
		}
	}
	if len(v.Scenes) > 0 && m.Scene != v.scene() {
		return m, invalid("this view cannot write to scene %.40q, only to %q", m.Scene, v.scene())
	}
	return m, m.check()
}

func (m Message) check() error {
	switch {
	case m.Role != User && m.Role != Assistant:
		return invalid("unknown role %.40q: use user or assistant", m.Role)
	case !slices.Contains([]Origin{Human, Companion, Host, Backlog}, m.Origin):
		return invalid("unknown origin %.40q: use human, companion, host or backlog", m.Origin)
	case !slices.Contains([]State{Live, Replaced, Erased}, m.State):
		return invalid("unknown state %.40q: use live, replaced or erased", m.State)
	case !slices.Contains([]ReviewState{Held, Waiting, Reviewed, SetAside}, m.Review):
		return invalid("unknown review state %.40q: use held, waiting, done or set_aside", m.Review)
	case len(m.Text) > MaxText:
		return invalid("text has %d bytes; the limit is %d", len(m.Text), MaxText)
	case !utf8.ValidString(m.Text):
		return invalid("text is not valid UTF-8")
	case m.State != Erased && strings.TrimSpace(m.Text) == "" && len(m.Attachments) == 0:
		return invalid("text is missing")
	case len(m.Attachments) > MaxItems:
		return invalid("%d attachments; the limit is %d", len(m.Attachments), MaxItems)
	case m.Time.Year() < 1 || m.Time.Year() > 9999:
		return invalid("time is outside the years 1 to 9999")
	}
	for _, a := range m.Attachments {
		if err := cmp.Or(checkNames("attachment type", a.Type, "attachment hash", a.Hash),
			checkLength("attachment description", a.Description, MaxDetail)); err != nil {
			return err
		}
	}
	return checkNames("id", m.ID, "session", m.Session, "scene", m.Scene, "parent", m.Parent,
		"speaker id", m.SpeakerID, "speaker", m.Speaker, "persona", m.Persona)
}

// A Numbering gives ids to messages that lack one, from their content and their
// count among equals, so that reading the same source twice gives the same ids.
// [Store.Append] numbers each call's messages itself; keep one Numbering for a
// source that is appended in several calls. The zero value is ready for use.
type Numbering struct{ seen map[[8]byte]int }

// Assign sets m.ID if it is empty.
func (n *Numbering) Assign(m *Message) {
	if m.ID != "" {
		return
	}
	var at int64
	if !m.Time.IsZero() {
		at = m.Time.UnixMicro()
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d %s", m.Session, cmp.Or(m.Scene, MainScene),
		m.SpeakerID, m.Speaker, cmp.Or(fold(m.Role), User), at, m.Text))
	key := [8]byte(sum[:8])
	if n.seen == nil {
		n.seen = map[[8]byte]int{}
	}
	n.seen[key]++
	m.ID = hex.EncodeToString(key[:])
	if count := n.seen[key]; count > 1 {
		m.ID += "-" + strconv.Itoa(count)
	}
}
