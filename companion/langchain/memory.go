package langchain

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/schema"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/tools"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
	"github.com/companion-go/companion/recall"
)

// maxLoaded bounds the turns that have been loaded and not saved.
const maxLoaded = 64

// Options configures a [Memory]. A nil *Options means all defaults.
type Options struct {
	Ranker *recall.Ranker // if nil, one over the store that matches on words alone; share one among users
	Limit  int            // the most documents that the retriever returns; if 0, [recall.DefaultLimit]

	// Standing is the most tokens for what is known of the user, as in [companion.Options]: 8,000 if 0.
	Standing int

	// These matter to the schema.Memory alone.

	Session        string // the conversation that a chain continues; if empty, "langchain"
	MemoryKey      string // the variable that it fills; if empty, "history"
	InputKey       string // holds the user's words; if empty, the only input, else "input", "question" or "query"
	OutputKey      string // holds the reply; if empty, the only output, else "text" or "output"
	ReturnMessages bool   // the variable is a []llms.ChatMessage, not a string

	Zone   *time.Location   // for an owner who has none; if nil, that of Now
	Logger *slog.Logger     // if nil, nothing is logged
	Now    func() time.Time // if nil, time.Now
}

// A Memory is what one view of a store holds, in the shapes that langchaingo takes.
// It is safe for concurrent use, and has nothing to close.
type Memory struct {
	view   memory.View
	opts   Options
	kit    tools.Kit
	engine *companion.Engine
	card   *persona.Card
	loaded *lru.Cache[string, *companion.Turn] // by input: the turns that wait for SaveContext
}

var (
	_ schema.Memory    = (*Memory)(nil)
	_ schema.Retriever = (*Memory)(nil)
)

// New returns the memory that v sees in store. With a view that has no owner, every call gives [memory.ErrNoScope].
func New(store *memory.Store, v memory.View, opts *Options) *Memory {
	o := *cmp.Or(opts, &Options{})
	o.Session, o.MemoryKey = cmp.Or(o.Session, "langchain"), cmp.Or(o.MemoryKey, "history")
	kit := tools.Kit{Store: store, Ranker: o.Ranker, Standing: o.Standing, Zone: o.Zone, Logger: o.Logger, Now: o.Now}.Fill()
	card := persona.Memory()
	card.ID = cmp.Or(v.Persona, card.ID)
	loaded, _ := lru.New[string, *companion.Turn](maxLoaded) // fails only for a size below 1
	return &Memory{view: v, loaded: loaded, opts: o, kit: kit, card: card, engine: companion.New(nil, store, &companion.Options{
		Ranker: kit.Ranker, Standing: o.Standing, Zone: o.Zone, Logger: kit.Logger, Now: kit.Now, NoTools: true, NoPictures: true, NoTrace: true})}
}

// GetMemoryKey returns the name of the variable that m fills.
func (m *Memory) GetMemoryKey(context.Context) string { return m.opts.MemoryKey }

// MemoryVariables lists that one variable.
func (m *Memory) MemoryVariables(context.Context) []string { return []string{m.opts.MemoryKey} }

// LoadMemoryVariables returns the standing memory, the session's latest messages, and what is recalled
// for the input as dated, quoted notes. With no inputs it returns the messages alone.
func (m *Memory) LoadMemoryVariables(ctx context.Context, inputs map[string]any) (map[string]any, error) {
	var said string
	if len(inputs) > 0 {
		var err error
		if said, err = m.said(inputs); err != nil {
			return nil, err
		}
	}
	asks := !plain.Blank(said)
	if !asks {
		said = "." // the engine prepares no turn without text
	}
	turn, err := m.prepare(ctx, said)
	if err != nil {
		return nil, err
	}
	history := []llms.ChatMessage{}
	for _, message := range turn.Request.Messages[:len(turn.Request.Messages)-1] {
		switch message.Role {
		case model.User:
			history = append(history, llms.HumanChatMessage{Content: message.Content()})
		case model.Assistant:
			history = append(history, llms.AIChatMessage{Content: message.Content()})
		}
	}
	known, notes := "", ""
	if asks {
		known, notes = turn.System, turn.Context
		m.loaded.Add(said, turn)
	}
	if !m.opts.ReturnMessages {
		text, err := llms.GetBufferString(history, "Human", "AI")
		return map[string]any{m.opts.MemoryKey: plain.Paragraphs(known, text, notes)}, err
	}
	if known != "" {
		history = slices.Insert(history, 0, llms.ChatMessage(llms.SystemChatMessage{Content: known}))
	}
	if notes != "" {
		history = append(history, llms.HumanChatMessage{Content: notes})
	}
	return map[string]any{m.opts.MemoryKey: history}, nil
}

// SaveContext stores one exchange and queues it for review. A blank input stores nothing.
func (m *Memory) SaveContext(ctx context.Context, inputs, outputs map[string]any) error {
	said, err := m.said(inputs)
	if err != nil || plain.Blank(said) {
		return err
	}
	answer, err := pick(outputs, "OutputKey", m.opts.OutputKey, "text", "output")
	if err != nil {
		return err
	}
	turn, ok := m.loaded.Get(said)
	if m.loaded.Remove(said); !ok {
		if turn, err = m.prepare(ctx, said); err != nil {
			return err
		}
	}
	var seen *model.Response
	if !plain.Blank(answer) {
		seen = &model.Response{Message: model.Message{Role: model.Assistant, Text: answer}}
	}
	reply, err := m.engine.Record(ctx, turn, seen)
	if err == nil && reply.Unsaved {
		return m.engine.Flush(ctx)
	}
	return err
}

func (m *Memory) prepare(ctx context.Context, said string) (*companion.Turn, error) {
	return m.engine.Prepare(ctx, companion.Input{View: &m.view, Persona: m.card, Session: m.opts.Session, Text: said})
}

// Clear erases the session's messages for good, with the memories that rest on them alone. Other sessions stay.
// To start afresh and keep what was said, make a Memory with another Session instead.
func (m *Memory) Clear(ctx context.Context) error {
	_, err := m.kit.Store.Forget(ctx, m.view, memory.Target{Session: m.opts.Session})
	return err
}

func (m *Memory) said(inputs map[string]any) (string, error) {
	return pick(inputs, "InputKey", m.opts.InputKey, "input", "question", "query")
}

// pick returns the text under key or, if that is empty, the only value or the first of the usual ones.
func pick(values map[string]any, option, key string, usual ...string) (string, error) {
	keys := slices.Sorted(maps.Keys(values))
	if key != "" {
		usual = []string{key}
	} else if len(keys) == 1 {
		usual = keys
	}
	for _, key := range usual {
		if text, ok := values[key].(string); ok {
			return text, nil
		}
	}
	return "", fmt.Errorf("%w: set Options.%s to the one of %q that holds the text", companion.ErrInvalid, option, keys)
}
