package persona

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Card describes one character. Only Name is required. Text fields are
// templates; see [Env] for the variables.
type Card struct {
	ID        string   `json:"id,omitempty"`
	Name      string   `json:"name"`
	Nickname  string   `json:"nickname,omitempty"`  // what {{char}} stands for; if empty, Name
	Aliases   []string `json:"aliases,omitempty"`   // other names that it answers to
	Language  string   `json:"language,omitempty"`  // of the headings around its text: "zh" or "en"; if empty, that of the text
	Avatar    string   `json:"avatar,omitempty"`    // a data URL or an emoji
	Tags      []string `json:"tags,omitempty"`      // never in a prompt
	Workspace string   `json:"workspace,omitempty"` // it is the default persona of this workspace

	System       string `json:"system,omitempty"` // replaces the opening instruction, which {{original}} stands for
	Background   string `json:"background,omitempty"`
	Personality  string `json:"personality,omitempty"`
	Conduct      string `json:"conduct,omitempty"`
	Style        string `json:"style,omitempty"` // how it speaks
	Relationship string `json:"relationship,omitempty"`
	Interests    string `json:"interests,omitempty"`
	Values       string `json:"values,omitempty"`
	Scenario     string `json:"scenario,omitempty"`
	Examples     string `json:"examples,omitempty"`     // example dialogue; <START> opens each one
	PostHistory  string `json:"post_history,omitempty"` // follows the newest message on every turn
	Note         *Note  `json:"note,omitempty"`

	Greeting           string       `json:"greeting,omitempty"`
	AlternateGreetings []string     `json:"alternate_greetings,omitempty"`
	UserName           string       `json:"user_name,omitempty"` // what it calls the user; wins over [Env.User]
	UserAliases        []string     `json:"user_aliases,omitempty"`
	QuickReplies       []QuickReply `json:"quick_replies,omitempty"`

	SystemMode    SystemMode      `json:"system_mode,omitempty"`
	MemoryOnly    bool            `json:"memory_only,omitempty"`    // adds no character text: it only recalls and records
	PrivateMemory bool            `json:"private_memory,omitempty"` // remembers in a pool of its own, not the shared one
	Fiction       bool            `json:"fiction,omitempty"`        // its talk is a story, kept out of the user's real profile
	NoTime        bool            `json:"no_time,omitempty"`        // is not told the time or the gap since the last talk
	NoRawRecall   bool            `json:"no_raw_recall,omitempty"`  // recalls reviewed memories only, no raw messages
	NoMood        bool            `json:"no_mood,omitempty"`        // has no mood
	Baseline      Feeling         `json:"baseline,omitzero"`        // the mood that it settles back to
	Planner       *bool           `json:"planner,omitempty"`        // see [Card.UsesPlanner]
	Replyer       *bool           `json:"replyer,omitempty"`        // see [Card.UsesReplyer]
	Skills        map[string]bool `json:"skills,omitempty"`         // see [Card.AllowsSkill]
	Model         ModelSettings   `json:"model,omitzero"`

	Variables       map[string]string `json:"variables,omitempty"`
	Injections      []Injection       `json:"injections,omitempty"`
	Books           []Book            `json:"books,omitempty"`
	LoreBudget      int               `json:"lore_budget,omitempty"` // tokens shared by the books that state no budget; if 0, 16384 for constants and 4096 for the rest
	Tones           []Tone            `json:"tones,omitempty"`
	ToneProbability float64           `json:"tone_probability,omitempty"` // the chance, 0 to 1, that a turn gets a tone

	Creator      string `json:"creator,omitempty"` // this and the next two are never in a prompt
	CreatorNotes string `json:"creator_notes,omitempty"`
	CardVersion  string `json:"card_version,omitempty"`

	// Unknown holds, as a JSON object, what an imported file had beyond the fields above. Export writes it back.
	Unknown json.RawMessage `json:"unknown,omitempty"`
	// Files holds what an imported CHARX file had beside the card and the avatar, by path. Only CHARX export writes it back.
	Files map[string][]byte `json:"files,omitempty"`
}

// SystemMode says what becomes of the system text that a client sends.
type SystemMode string

// The system modes. The empty mode is AppendSystem.
const (
	AppendSystem  SystemMode = "append"  // the client's text, then the persona's
	ReplaceSystem SystemMode = "replace" // the persona's text alone
	KeepSystem    SystemMode = "keep"    // the client's text alone; the persona's if the client sent none
)

// ModelSettings are a persona's choices for the reply call. Zero values leave the choice to the host.
type ModelSettings struct {
	Name        string   `json:"name,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"` // 0 is sent as 0
	TopP        *float64 `json:"top_p,omitempty"`
	Effort      string   `json:"reasoning_effort,omitempty"` // none, low, medium, high or max
	MaxTokens   int      `json:"max_tokens,omitempty"`
	History     int      `json:"history,omitempty"` // the most earlier messages to send
	Stream      *bool    `json:"stream,omitempty"`  // if false, the reply is delivered whole
}

// A QuickReply is a message that the user can send with one click.
type QuickReply struct {
	Label string `json:"label,omitempty"`
	Text  string `json:"text"`
}

// A Note is a reminder that a card wants near the end of the conversation.
// It rides with the newest user message: after it at depth 0, else before it.
type Note struct {
	Text  string `json:"text"`
	Depth int    `json:"depth"`
	Role  Role   `json:"role,omitempty"`
}

// A Tone is a way of speaking that lasts for one turn.
type Tone struct {
	Text   string  `json:"text"`
	Weight float64 `json:"weight,omitempty"` // relative to the other tones; if 0, 1
}

// Role says in whose voice a text stands.
type Role string

// The roles. The empty role is System.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
)

// Position places an [Injection] relative to the text of its role.
type Position string

// The positions. The empty position is After.
const (
	Before  Position = "before"
	After   Position = "after"
	Replace Position = "replace"
)

// Trigger says when an [Injection] applies.
type Trigger string

// The triggers. The empty trigger is OnKeywords if there are keywords, else Always.
const (
	Always     Trigger = "always"
	OnKeywords Trigger = "keywords"
)

// An Injection adds text before, after or in place of the text of its role: the
// persona's system text, the newest user message (which {{input}} stands for),
// or the example dialogue. Always-on assistant injections open the conversation.
// One that keywords in the newest message trigger always rides with that message.
type Injection struct {
	Name     string   `json:"name,omitempty"`
	Text     string   `json:"text"`
	Role     Role     `json:"role,omitempty"`
	Position Position `json:"position,omitempty"`
	Trigger  Trigger  `json:"trigger,omitempty"`
	Keywords []string `json:"keywords,omitempty"`
	Disabled bool     `json:"disabled,omitempty"`
}

func (in *Injection) always() bool {
	return in.Trigger == Always || in.Trigger == "" && len(in.Keywords) == 0
}

// UsesReplyer reports whether a draft is to be rewritten in character. Unless
// the card says otherwise, that is so when a host agent wrote the draft.
func (c *Card) UsesReplyer(hostDraft bool) bool {
	if c.Replyer != nil {
		return *c.Replyer && !c.MemoryOnly
	}
	return hostDraft && !c.MemoryOnly
}

// UsesPlanner reports whether the planner runs. Unless the card says otherwise, it runs wherever the replyer does.
func (c *Card) UsesPlanner(hostDraft bool) bool {
	if c.Planner != nil {
		return *c.Planner
	}
	return c.UsesReplyer(hostDraft)
}

// AllowsSkill reports whether a host's skill is switched on. A skill that
// Skills does not list follows the entry "*", and is on without one.
func (c *Card) AllowsSkill(name string) bool {
	if on, ok := c.Skills[name]; ok {
		return on
	}
	on, ok := c.Skills["*"]
	return on || !ok
}

// OwnsMemory reports whether the persona remembers in a pool of its own.
func (c *Card) OwnsMemory() bool { return c.PrivateMemory || c.Fiction }

// Names returns the name, the nickname and the aliases.
func (c *Card) Names() (names []string) {
	for _, name := range append([]string{c.Name, c.Nickname}, c.Aliases...) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Clone returns a copy that shares nothing with c.
func (c *Card) Clone() (*Card, error) {
	data, err := json.Marshal(c)
	if err != nil {
		return nil, fmt.Errorf("copy card: %w", err)
	}
	clone := new(Card)
	if err := json.Unmarshal(data, clone); err != nil {
		return nil, fmt.Errorf("copy card: %w", err)
	}
	return clone, nil
}
