package memory

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/secret"
)

// A Memory is something worth keeping, in three layers: a summary, a detail and
// the words that prove it. It changes only through a [Plan].
type Memory struct {
	ID      string `json:"id"`
	Version int64  `json:"version"` // differs after every change; an undo brings the earlier one back
	Num     int64  `json:"num"`     // as for [Message]
	Pool    string `json:"pool,omitempty"`
	Status  Status `json:"status"`
	Content

	Core       bool `json:"core,omitempty"`       // always shown to the model, as background
	Protected  bool `json:"protected,omitempty"`  // review cannot rewrite, retire or freeze it
	Frozen     bool `json:"frozen,omitempty"`     // long unused; found only by a direct question
	Closed     bool `json:"closed,omitempty"`     // a thread that has ended
	Untrue     bool `json:"untrue,omitempty"`     // superseded because it never was true
	Forgetting bool `json:"forgetting,omitempty"` // hidden from the model until the user confirms or declines its erasure

	Links        []string `json:"links,omitempty"`
	Supersedes   []string `json:"supersedes,omitempty"`
	SupersededBy string   `json:"superseded_by,omitempty"`
	Conflicts    []string `json:"conflicts,omitempty"` // what a pending or rejected memory would supersede; a rejected one's may be gone

	// These follow from the evidence.
	Mentioned time.Time `json:"mentioned"`            // when it was last said
	SpeakerID string    `json:"speaker_id,omitempty"` // the group member who said it; empty for the owner
	Persona   string    `json:"persona,omitempty"`    // the persona whose promise or story it is
	Fiction   bool      `json:"fiction,omitempty"`
	Scenes    []string  `json:"scenes,omitempty"`

	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
	Used    time.Time `json:"used,omitzero"` // see [Index.Touch]
}

// Content is the part of a [Memory] that its author writes.
type Content struct {
	Kind        Kind       `json:"kind,omitempty"`    // if empty, [Fact]
	Summary     string     `json:"summary,omitempty"` // one line
	Keywords    []string   `json:"keywords,omitempty"`
	Situations  []string   `json:"situations,omitempty"` // when it would matter, such as "choosing a restaurant"
	Detail      string     `json:"detail,omitempty"`
	Evidence    []Evidence `json:"evidence,omitempty"`
	Subject     string     `json:"subject,omitempty"`   // [AboutUser] (the default), [AboutCompanion] or a name
	Attribute   string     `json:"attribute,omitempty"` // what a fact or profile line settles, such as "home city"
	Many        bool       `json:"many,omitempty"`      // the attribute holds several values at once
	Entities    []Entity   `json:"entities,omitempty"`
	Edge        *Edge      `json:"edge,omitempty"` // what a relation states
	Occurred    Span       `json:"occurred,omitzero"`
	Planned     Span       `json:"planned,omitzero"`
	Yearly      Yearly     `json:"yearly,omitzero"`
	Corrects    bool       `json:"corrects,omitempty"`     // what it supersedes never was true, rather than no longer is
	Ended       bool       `json:"ended,omitempty"`        // a relation that is over
	Died        bool       `json:"died,omitempty"`         // the person or pet that it names first has died
	Labels      Labels     `json:"labels,omitempty"`       // those of the evidence are added, and a step's go to its evidence
	DerivedFrom []string   `json:"derived_from,omitempty"` // forgetting one of these memories takes this one along
}

// The two subjects that need no name.
const (
	AboutUser      = "user"      // the person who spoke
	AboutCompanion = "companion" // its own promises and diary: the only real-life subject that its lines can prove
)

// Kind says what sort of thing a memory is.
type Kind string

// The kinds of [Memory].
const (
	Fact       Kind = "fact"
	Episode    Kind = "episode"
	Relation   Kind = "relation"
	Expression Kind = "expression" // a turn of phrase; the detail says when it fits
	Profile    Kind = "profile"    // one line of the picture of the user
	Thread     Kind = "thread"     // something to come back to
	Diary      Kind = "diary"
	// A Boundary is something that the user has asked never to be mentioned, asked or suggested.
	// The memories under it are those linked to it, and those that name one of its entities.
	Boundary Kind = "boundary"
	// A Chapter sums up the period in Occurred. It needs no quote: it rests on the memories
	// in DerivedFrom, is no more visible than any of them, and goes when one of them does.
	Chapter Kind = "chapter"
)

var kinds = []Kind{Fact, Episode, Relation, Expression, Profile, Thread, Diary, Chapter, Boundary}

// Status says whether a memory is in use.
type Status string

// The statuses of a [Memory].
const (
	Active     Status = "active"
	Pending    Status = "pending" // waits for the user
	Superseded Status = "superseded"
	Rejected   Status = "rejected"
)

var statuses = []Status{Active, Pending, Superseded, Rejected}

// Evidence is a quoted span of a message. A plan gives Quote and either Message or Num; the store fills in the rest.
type Evidence struct {
	Message string    `json:"message,omitempty"`
	Session string    `json:"session,omitempty"` // needed only where Message alone is ambiguous
	Num     int64     `json:"num,omitempty"`     // used where Message is empty
	Quote   string    `json:"quote"`
	Role    Role      `json:"role,omitempty"`
	Speaker string    `json:"speaker,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// An Entity is a person, animal, place or thing that a memory names.
type Entity struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
}

// An Edge joins two entities, read as "From's Type is To": user, sister, 小雨.
type Edge struct {
	From string `json:"from"`
	Type string `json:"type"`
	To   string `json:"to"`
}

// A Span is the time from From up to, but not including, To. The zero Span is unknown.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// IsZero reports whether the span is unknown.
func (s Span) IsZero() bool { return s.From.IsZero() && s.To.IsZero() }

// Yearly is a day that comes round each year, such as a birthday. The zero Yearly is none.
type Yearly struct {
	Month int  `json:"month"`
	Day   int  `json:"day"`
	Lunar bool `json:"lunar,omitempty"` // by the Chinese calendar
}

func (y Yearly) valid() bool {
	if y.Lunar {
		return y.Month >= 1 && y.Month <= 12 && y.Day >= 1 && y.Day <= 30
	}
	_, month, day := time.Date(2000, time.Month(y.Month), y.Day, 0, 0, 0, 0, time.UTC).Date() // a leap year
	return y == Yearly{} || int(month) == y.Month && day == y.Day
}

// needsFormat2 reports whether c holds something that format 1 has no place for.
func (c Content) needsFormat2() bool {
	kind := fold(c.Kind)
	return kind == Chapter || kind == Boundary || len(c.Situations) > 0 || c.Yearly != Yearly{} || c.Corrects || c.Ended || c.Died
}

// Access says who may see m: no one who could not see all of its evidence.
func (m Memory) Access() Access {
	return Access{pool: m.Pool, scenes: strings.Join(m.Scenes, sceneSeparator),
		private: privateTo(m.Persona, m.Fiction), labels: m.Labels}
}

// NeedsAnswer reports whether m waits for the user to accept or reject it, or its erasure.
func (m Memory) NeedsAnswer() bool { return m.Status == Pending || m.Forgetting }

// texts lists all that c's author wrote, quotes apart.
func (c Content) texts() []string {
	return append([]string{c.Summary, c.Detail}, c.names()...)
}

func (c Content) names() []string {
	names := slices.Concat([]string{c.Subject, c.Attribute}, c.Keywords, c.Situations)
	for _, e := range c.Entities {
		names = append(append(names, e.Name), e.Aliases...)
	}
	if c.Edge != nil {
		names = append(names, c.Edge.From, c.Edge.Type, c.Edge.To)
	}
	return names
}

func (c Content) check() error {
	switch {
	case !slices.Contains(kinds, c.Kind):
		return invalid("unknown kind %.40q: use one of %s", c.Kind, kinds)
	case c.Summary == "":
		return invalid("summary is missing")
	case c.Kind == Chapter && (len(c.DerivedFrom) == 0 || c.Occurred.IsZero()):
		return invalid("a chapter needs derived_from, the memories that it sums up, and occurred, its period")
	case c.Kind != Chapter && len(c.Evidence) == 0:
		return invalid("evidence is missing: a memory needs a quote")
	case max(len(c.Evidence), len(c.Keywords), len(c.Entities)) > MaxItems:
		return invalid("more than %d quotes, keywords or entities", MaxItems)
	case len(c.DerivedFrom) > MaxChapterSources, c.Kind != Chapter && len(c.DerivedFrom) > MaxItems:
		return invalid("more than %d sources, or %d for a chapter", MaxItems, MaxChapterSources)
	case len(c.Situations) > MaxSituations:
		return invalid("more than %d situations", MaxSituations)
	case slices.ContainsFunc(c.Entities, func(e Entity) bool { return e.Name == "" || len(e.Aliases) > MaxItems }):
		return invalid("an entity needs a name, and at most %d aliases", MaxItems)
	case !c.Yearly.valid():
		return invalid("yearly is no day of the year")
	case c.Edge != nil && (c.Edge.From == "" || c.Edge.Type == "" || c.Edge.To == ""):
		return invalid("an edge needs from, type and to")
	}
	for _, s := range []Span{c.Occurred, c.Planned} {
		if !s.IsZero() && (s.From.IsZero() || s.To.Before(s.From) || s.From.Year() < 1 || s.To.Year() > 9999) {
			return invalid("a span needs from and to, in that order")
		}
	}
	for _, name := range c.names() {
		if err := checkNames("a subject, attribute, keyword, situation or entity", name); err != nil {
			return err
		}
	}
	if err := cmp.Or(checkLength("summary", c.Summary, MaxSummary), checkLength("detail", c.Detail, MaxDetail)); err != nil {
		return err
	}
	if slices.ContainsFunc(c.texts(), secret.Has) {
		return errSecret
	}
	return nil
}

var errSecret = invalid("it looks like a password, a key, or an ID or card number, which are kept out of memories")
