package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

var (
	// ErrNoModel is returned when a review is asked of a [Reviewer] that has no model.
	ErrNoModel = errors.New("review needs a model")
	// ErrUnusable is returned when the model answered, but nothing could be made of its answers.
	ErrUnusable = errors.New("the model's answer could not be used")
	// ErrDeferred is returned when the daily cap or the [Budget] puts a call off.
	ErrDeferred = errors.New("review is deferred")
)

// Options configures a [Reviewer]. A nil *Options means all defaults.
type Options struct {
	Trigger *Trigger // if nil, [DefaultTrigger]
	Confirm Policy   // if empty, [ConfirmConflicts]
	// OnPending is given the memories that have just begun to wait for the user,
	// so that a bot can ask. Calls for different scopes may overlap. It may block: [Reviewer.Run] and
	// [Reviewer.Step] go on reviewing meanwhile, and wait for it two seconds at most when they return.
	OnPending func(ctx context.Context, scope memory.Scope, pending []memory.Memory)
	// OnCrisis is told when review marks a talk as a crisis that the chat model had not. It must return
	// when ctx ends, which is after three seconds. Its error is logged.
	OnCrisis func(ctx context.Context, c Crisis) error
	// Instructions are added to the built-in ones, to say what is worth remembering for this bot.
	// They may take an eighth of Context. The checks on the model's answer stay the same.
	Instructions string

	Context int // the model's context, in tokens; if 0, 16384; at least 3000 is assumed
	// Standing is the budget of the standing memory, as in the engine's options. Memories that outgrow it are condensed
	// into chapters. If it is negative, none are, and review sees little beyond the memories that bear on a batch.
	Standing    int
	Workers     int    // how many scopes [Reviewer.Run] reviews at once; if 0, 2
	DailyTokens int    // the most that review may spend on one owner in a day; if 0, no cap
	Budget      Budget // may be nil

	FreezeAfter time.Duration // how long a memory may go unused; if 0, 180 days; if negative, for ever
	Retention   time.Duration // how long messages are kept; if 0, for ever. Quotes outlive them

	Ranker *recall.Ranker   // finds related memories; if nil, one that matches on words
	Zone   *time.Location   // for owners who have none, where a message is stamped in UTC
	Logger *slog.Logger     // if nil, nothing is logged
	Now    func() time.Time // if nil, time.Now; give the store the same clock
}

// A Trigger says when [Reviewer.Run] reviews a scope. A request to remember or
// forget something is reviewed without waiting.
type Trigger struct {
	Batch   int           // how many messages make a batch; 0 turns automatic review off
	Quiet   time.Duration // a batch waits for this much silence; 0 for none
	MaxWait time.Duration // but no longer than this; 0 for no limit
	Idle    time.Duration // fewer messages wait for this much silence; 0 to wait for a batch
}

// DefaultTrigger returns a batch of 12 messages after 15 s of silence or 60 s at most,
// and a remainder after 5 minutes.
func DefaultTrigger() Trigger {
	return Trigger{Batch: 12, Quiet: 15 * time.Second, MaxWait: time.Minute, Idle: 5 * time.Minute}
}

// A Policy says which memories wait for the user. Under each, episodes are adopted
// at once, and expressions and erasures wait.
type Policy string

// The confirmation policies.
const (
	ConfirmAll       Policy = "all"       // facts, relations and profile lines wait
	ConfirmConflicts Policy = "conflicts" // only unclear contradictions wait
	ConfirmNone      Policy = "none"      // of two values of one attribute, the newer wins
)

// ParsePolicy returns the policy with the given name, in any letter case. The empty name gives the default.
func ParsePolicy(name string) (Policy, error) {
	switch p := cmp.Or(Policy(strings.ToLower(strings.TrimSpace(name))), ConfirmConflicts); p {
	case ConfirmAll, ConfirmConflicts, ConfirmNone:
		return p, nil
	}
	return "", fmt.Errorf("unknown confirmation policy %.40q: use all, conflicts or none", name)
}

// A Budget is asked before each model call, and told what it cost. It must be safe for concurrent use.
type Budget interface {
	// Wait returns how long to put off a call whose prompt has about this many tokens, or 0 to make it now.
	Wait(ctx context.Context, scope memory.Scope, tokens int) time.Duration
	// Spent is given the usage that the provider reported, or an estimate if it reported none.
	Spent(ctx context.Context, scope memory.Scope, usage model.Usage)
}

// A Reviewer learns from the messages in a store. It is safe for concurrent use,
// and several, in any processes, may share a store.
type Reviewer struct {
	store    *memory.Store
	model    model.Model
	opts     Options
	trigger  Trigger
	ledger   *usage.Ledger
	library  *standing.Library
	standing int // the tokens of a chat's standing memory
	log      *slog.Logger
	now      func() time.Time
	watch    watch
	untold   untold
	invalid  error // what is wrong with the options
}

// New returns a reviewer that calls m, which may be a cheaper model than the chat's. With a
// nil m it makes no calls: it only freezes, expires, and obeys a bare "forget that".
//
// With an unknown policy or overlong instructions it logs an error, which is [memory.ErrInvalid],
// and Run, Step, Review and Preview return it.
func New(store *memory.Store, m model.Model, opts *Options) *Reviewer {
	r := &Reviewer{store: store, trigger: DefaultTrigger(), ledger: usage.New(store), now: time.Now}
	r.opts, r.untold.byScope = *cmp.Or(opts, &Options{}), map[memory.Scope][]memory.Memory{}
	o := &r.opts
	if o.Trigger != nil {
		r.trigger = *o.Trigger
	}
	if o.Now != nil {
		r.now = o.Now
	}
	if o.Ranker == nil {
		o.Ranker, _ = recall.New(store, &recall.Options{Now: r.now}) // fails only on options that are not given
	}
	r.library, r.standing = standing.New(store), standing.Budget(o.Standing, o.Context, standing.Local(m))
	o.Context = max(cmp.Or(o.Context, 16384), 3000)
	o.Workers = max(cmp.Or(o.Workers, 2), 1)
	o.FreezeAfter = cmp.Or(o.FreezeAfter, 180*24*time.Hour)
	r.log = redact.Logger(o.Logger)
	var err error
	if o.Confirm, err = ParsePolicy(string(o.Confirm)); tokens.Count(o.Instructions) > o.Context/8 {
		err = fmt.Errorf("the instructions take more than %d tokens", o.Context/8)
	}
	if err != nil {
		r.invalid = fmt.Errorf("review options: %w: %w", memory.ErrInvalid, err)
		r.log.Error("review cannot start", "error", r.invalid)
	}
	r.model = refusal.ForHelpers(m, r.now, r.log)
	return r
}

// local returns a time as the owner's clock showed it.
func (r *Reviewer) local(owner memory.Owner, at time.Time) time.Time {
	fallback := at.Location()
	if _, offset := at.Zone(); r.opts.Zone != nil {
		if _, ours := at.In(r.opts.Zone).Zone(); offset == 0 || offset == ours { // a zone knows when its clocks change
			fallback = r.opts.Zone
		}
	}
	return at.In(owner.Location(fallback))
}
