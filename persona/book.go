package persona

import "encoding/json"

// A Book is a world book: background that enters the prompt when the talk touches it.
type Book struct {
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	ScanDepth   *int            `json:"scan_depth,omitempty"`   // how many of the newest messages are searched; if nil, 2
	TokenBudget int             `json:"token_budget,omitempty"` // if 0, the book shares [Card.LoreBudget]
	Recursive   bool            `json:"recursive,omitempty"`    // entries can trigger other entries
	Entries     []Entry         `json:"entries"`
	Unknown     json.RawMessage `json:"unknown,omitempty"` // as [Card.Unknown]
}

// An Entry is one piece of a [Book]. A key is plain text, or a regular expression written /pattern/flags.
type Entry struct {
	Name          string   `json:"name,omitempty"`
	Content       string   `json:"content"`
	Keys          []string `json:"keys,omitempty"`           // any of them triggers the entry
	SecondaryKeys []string `json:"secondary_keys,omitempty"` // a further condition, under Logic
	Logic         Logic    `json:"logic,omitempty"`
	Constant      bool     `json:"constant,omitempty"` // needs no key
	Disabled      bool     `json:"disabled,omitempty"`
	CaseSensitive bool     `json:"case_sensitive,omitempty"`
	WholeWords    bool     `json:"whole_words,omitempty"` // has no effect on Chinese keys
	ScanDepth     *int     `json:"scan_depth,omitempty"`  // if nil, the book's

	Order    int   `json:"order,omitempty"`    // lower comes earlier in the prompt
	Priority *int  `json:"priority,omitempty"` // over budget, the lowest goes first; if nil, Order
	Place    Place `json:"place,omitempty"`
	Depth    int   `json:"depth,omitempty"` // for AtDepth: 0 is after the newest message
	Role     Role  `json:"role,omitempty"`  // for AtDepth

	Probability *int `json:"probability,omitempty"` // percent chance once triggered; if nil, 100

	ExcludeRecursion bool `json:"exclude_recursion,omitempty"` // other entries do not trigger it
	PreventRecursion bool `json:"prevent_recursion,omitempty"` // it triggers no other entries
	OnlyRecursion    bool `json:"only_recursion,omitempty"`    // it triggers only once another entry has

	Group         string `json:"group,omitempty"`          // comma-separated; one entry of each group wins
	GroupWeight   int    `json:"group_weight,omitempty"`   // if 0, 100
	GroupOverride bool   `json:"group_override,omitempty"` // wins by Order, not by chance

	Sticky   int `json:"sticky,omitempty"`   // stays on for this many messages
	Cooldown int `json:"cooldown,omitempty"` // then stays off for this many
	Delay    int `json:"delay,omitempty"`    // stays off until the chat has this many

	Unknown json.RawMessage `json:"unknown,omitempty"` // as [Card.Unknown]
}

// Logic says how many of an entry's secondary keys must be found.
type Logic string

// The conditions on secondary keys. The empty Logic is AnyKey.
const (
	AnyKey     Logic = "any"
	NotAllKeys Logic = "not_all"
	NoKey      Logic = "none"
	AllKeys    Logic = "all"
)

// Place says where an entry stands. A constant entry that is placed around the
// character or the examples is part of the system text. Every other entry rides
// with the newest user message, in the order of the places.
type Place string

// The places. The empty Place is AfterCharacter.
const (
	BeforeCharacter Place = "before_char"
	AfterCharacter  Place = "after_char"
	BeforeExamples  Place = "before_examples"
	AfterExamples   Place = "after_examples"
	NoteTop         Place = "note_top"
	NoteBottom      Place = "note_bottom"
	AtDepth         Place = "at_depth"
)

// promptOrder lists the places from the start of a prompt to its end.
var promptOrder = []Place{BeforeCharacter, AfterCharacter, BeforeExamples, AfterExamples, NoteTop, NoteBottom, AtDepth}
