package companion

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/internal/writeback"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
	"github.com/companion-go/companion/recall"
)

// Options configures an [Engine]. A nil *Options means all defaults.
type Options struct {
	Ranker   *recall.Ranker   // if nil, one over the store that matches on words alone
	Personas *catalog.Catalog // if nil, one over the store
	Aux      model.Model      // a cheaper model for the planner; if nil, the chat model
	Vision   model.Model      // describes pictures; if nil, only the fact that one was sent is kept
	Hub      Hub              // a memory shared with other programs, used beside the store or in its place
	Hosts    []Host           // further client programs whose side calls and injected text are known
	Wordings []Wording        // what clients write, besides the default prompts of the well-known ones

	Tools     []Tool       // Go functions that the model may call, beside the memory tools
	Notes     []NoteSource // add to the prompt
	AfterTurn []Hook
	Recaller  Recaller   // if not nil, it recalls in place of Ranker, for each turn and for recall_memory
	Sources   []Recaller // searched besides, such as a collection of documents

	// Reaches says whether a reminder could be delivered to an owner now, as the method of a care.Scheduler does.
	// If it is nil or says no, the model is told not to promise one, and the first turn after its time carries it.
	Reaches func(owner string) bool

	Safety Safety // the duty of care

	// Context is the model's context size in tokens, to which prompts are trimmed. If it is 0, a client's
	// request is trimmed only once the provider refuses it, and loaded history is kept within 16,000 tokens.
	Context  int
	Zone     *time.Location // for owners who have none; if nil, that of Now
	Language string         // of the built-in persona, for owners who have none; if empty, that of a session's first message

	// Standing is the most tokens for the standing memory, which puts all that is known of the user in the system message.
	// If 0, it is 8,000, or 1,000 for a local model when Context is 0. It takes at most a quarter of Context.
	// If negative, the system message holds the profile alone.
	Standing  int
	Sensitive Disclosure // if empty, [ToOwner]

	ReviewedOnly bool // keep other sessions' messages out of prompts until review has read them
	NoTools      bool // do not offer the memory tools
	NoChanges    bool // do not offer the tool by which the user has memory changed
	NoReminders  bool // do not offer the tools for reminders
	NoMood       bool
	NoContinuity bool // show neither the end of other sessions nor open threads
	NoPictures   bool // keep no picture, even with Vision
	NoTrace      bool // store no traces; a [Reply] still has its own
	NoTraceText  bool // traces show no message, memory or provider's text

	Logger *slog.Logger     // if nil, nothing is logged
	Now    func() time.Time // if nil, time.Now
}

// An Engine runs turns, for any number of users. It is safe for concurrent use.
// It has nothing to close, for no goroutine of its own outlives a call; see [Engine.Flush].
type Engine struct {
	model    model.Model    // for helper calls; nil if there is none
	chat     *refusal.Model // the same model, for replies and for what is passed through
	store    *memory.Store
	opts     Options
	usage    *usage.Ledger
	wordings client.Table
	library  *standing.Library
	local    bool // the model runs on this machine or its network

	sources []source // most needed first
	hooks   []Hook

	sessions sessionLocks
	hosted   hostedReplies
	unsaved  *writeback.Queue[*outcome]
	writes   *writeback.Writes
	unshared unshared
	lost     atomic.Int64
	swept    atomic.Int64 // when old records were last removed, in Unix seconds

	tag   string // sets this engine's trace ids apart from another's
	turns atomic.Uint32

	briefs    *lru.Cache[[32]byte, *brief]
	states    *lru.Cache[string, sessionState]
	feelings  *lru.Cache[string, feltAt]
	renderers *lru.Cache[*persona.Card, *persona.Renderer]
	counted   *lru.Cache[string, []Stage] // by trace id: the prepared turns whose calls are in the ledger
	hooked    *lru.Cache[string, bool]    // the turns whose hooks have run
	marked    *lru.Cache[string, bool]    // by reply key: the turns in which the model marked a crisis
	sittings  *lru.Cache[string, sitting]
	traced    *lru.Cache[string, int] // by view: the traces written since old ones were removed
}

// New returns an engine that answers with m and remembers in store.
// Without a store the persona answers with no memory. Without a model, all works but replying.
func New(m model.Model, store *memory.Store, opts *Options) *Engine {
	e := &Engine{
		store: store, usage: usage.New(store), library: standing.New(store), local: standing.Local(m),
		tag:     strings.ToLower(rand.Text()[:4]),
		unsaved: writeback.NewQueue[*outcome](maxUnsaved), writes: writeback.New(),
		briefs:    cache[[32]byte, *brief](256),
		states:    cache[string, sessionState](4096),
		feelings:  cache[string, feltAt](4096),
		renderers: cache[*persona.Card, *persona.Renderer](64),
		counted:   cache[string, []Stage](4096),
		hooked:    cache[string, bool](4096),
		marked:    cache[string, bool](4096),
		sittings:  cache[string, sitting](4096),
		traced:    cache[string, int](4096),
	}
	if opts != nil {
		e.opts = *opts
	}
	o := &e.opts
	e.wordings = client.Known
	for _, w := range o.Wordings {
		if err := w.Validate(); err == nil {
			e.wordings = e.wordings.With(client.Meaning(w.Means), w.Text)
		} else if o.Logger != nil {
			o.Logger.Warn("a wording is ignored", "error", err)
		}
	}
	o.Logger = redact.Logger(o.Logger)
	if o.Now == nil {
		o.Now = time.Now
	}
	e.model, e.chat = refusal.ForHelpers(m, o.Now, o.Logger), refusal.New(m, 0, o.Now, o.Logger)
	o.Aux, o.Vision = refusal.ForHelpers(o.Aux, o.Now, o.Logger), refusal.ForHelpers(o.Vision, o.Now, o.Logger)
	if o.Aux == nil {
		o.Aux = e.model
	}
	if o.Personas == nil {
		o.Personas = catalog.New(store, nil)
	}
	if o.Ranker == nil && store != nil {
		o.Ranker, _ = recall.New(store, &recall.Options{Logger: o.Logger, Now: o.Now}) // these options are valid
	}
	e.sources = slices.Concat(
		sources(true, []NoteSource{{Name: "group-rules", Stable: true, Note: groupRules}, {Name: "group", Note: groupNote}}),
		sources(false, append([]NoteSource{{Name: "hub", Note: e.hubNote}}, o.Notes...)),
		sources(true, []NoteSource{{Name: noticeSource, Note: e.noticeNote}, {Name: forgettingSource, Note: e.forgettingNote},
			{Name: owningSource, Note: e.owningNote}, {Name: "days", Note: e.daysNote}, {Name: moodSource, Note: e.moodNote},
			{Name: "care", Note: e.checkInNote}, {Name: "continuity", Note: e.continuityNote}}))
	e.hooks = append([]Hook{e.forgettingHook, e.owningHook, e.moodHook, e.hubHook}, o.AfterTurn...)
	return e
}

func cache[K comparable, V any](size int) *lru.Cache[K, V] {
	c, _ := lru.New[K, V](size) // fails only for a size below 1
	return c
}

// Health reports what is missing or failing. It asks the store, and calls no model.
func (e *Engine) Health(ctx context.Context) Health {
	h := Health{Model: e.model != nil, Unsaved: e.unsaved.Len(), Lost: int(e.lost.Load())}
	var problems []string
	if !h.Model {
		problems = append(problems, ErrNoModel.Error())
	}
	err := errNoStore
	if e.store != nil {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		err = e.store.Admin().Ping(ctx)
	}
	if h.Memory = err == nil; err != nil {
		problems = append(problems, "memory is unavailable: "+err.Error())
	}
	if h.Unsaved > 0 {
		problems = append(problems, fmt.Sprintf("exchanges waiting to be saved: %d", h.Unsaved))
	}
	if h.Lost > 0 {
		problems = append(problems, fmt.Sprintf("exchanges that could not be saved: %d", h.Lost))
	}
	if n := e.writes.Dropped(); n > 0 {
		problems = append(problems, fmt.Sprintf("bookkeeping writes that were dropped: %d", n))
	}
	if problem := e.unshared.problem(); problem != "" {
		problems = append(problems, problem)
	}
	h.Degraded = strings.Join(problems, "; ")
	return h
}
