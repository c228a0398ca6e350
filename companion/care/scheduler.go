package care

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/internal/daemon"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/internal/wait"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	day          = 24 * time.Hour
	stepInterval = 30 * time.Second
	ownerBatch   = 512
	diaryBatch   = 8 // few, so that midnight's entries hold up no check-in
)

// Options configures a [Scheduler]. A nil *Options means all defaults.
type Options struct {
	Channels []Channel        // tried in order; with none, the companion never speaks first
	Personas *catalog.Catalog // if nil, one over the store
	Cards    []*persona.Card  // the personas that the program gives its engine directly

	Zone     *time.Location // for owners who have none; if nil, that of Now
	Language string         // of the built-in persona, for owners who have none; if empty, that of what they said
	Context  int            // the model's context size in tokens; 0 if it is not known

	// Standing is the most tokens for what the writer knows of the user, as in the engine's options. It takes 2,000 at most.
	Standing int
	// DailyTokens is the most that review and care together use for an owner in a day; 0 is no cap.
	DailyTokens int
	// Retention is how long messages are kept, if not for ever. A diary entry goes with
	// its messages, and is not written anew from those that are about to follow.
	Retention time.Duration

	// Minor reports whether an owner is a minor, as in the engine's options. The speaker is always empty.
	Minor func(owner, speaker string) bool

	ReviewedOnly bool // keep messages out of the diary until review has read them
	NoDiary      bool
	NoTrace      bool

	Logger *slog.Logger     // if nil, nothing is logged
	Now    func() time.Time // if nil, time.Now
}

// A Scheduler writes diaries and check-ins and sends reminders, for any number of users. It is
// safe for concurrent use. All of its state is in the store, so it has nothing to close.
type Scheduler struct {
	store   *memory.Store
	model   model.Model
	opts    Options
	usage   *usage.Ledger
	library *standing.Library
	local   bool // the model runs on this machine or its network
}

// New returns a scheduler that writes with m. With a nil model it writes nothing, and all else works.
func New(store *memory.Store, m model.Model, opts *Options) *Scheduler {
	s := &Scheduler{store: store, opts: *cmp.Or(opts, &Options{}), usage: usage.New(store),
		library: standing.New(store), local: standing.Local(m)}
	o := &s.opts
	o.Logger = redact.Logger(o.Logger)
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Personas = cmp.Or(o.Personas, catalog.New(store, nil))
	s.model = refusal.ForHelpers(m, o.Now, o.Logger)
	return s
}

// Run sends each reminder at its time, and looks at the diary and check-ins twice
// a minute, until ctx ends. It then returns nil. It logs what fails.
func (s *Scheduler) Run(ctx context.Context) error {
	reminders := daemon.Part{Name: "reminders", Work: daemon.Overlapping(remind.Interval, s.opts.Logger, s.SendReminders)}
	defer daemon.Go(ctx, func(ctx context.Context) { daemon.Run(ctx, s.opts.Logger, reminders) })()
	for {
		if err := s.step(ctx); err != nil && ctx.Err() == nil {
			s.opts.Logger.WarnContext(ctx, "care failed", "error", err)
		}
		if wait.For(ctx, stepInterval) != nil {
			return nil
		}
	}
}

// Step does what is due now. Its error is the store's: a model or a channel
// that fails shows in [State], the outbox and the traces, and is tried again later.
func (s *Scheduler) Step(ctx context.Context) error {
	return errors.Join(s.SendReminders(ctx), s.step(ctx))
}

func (s *Scheduler) step(ctx context.Context) error {
	return errors.Join(eachDue(ctx, s, talk.Days, diaryBatch, s.writeDay),
		eachDue(ctx, s, outboxRecords, ownerBatch, s.handleOutbox))
}

func eachDue[T any](
	ctx context.Context, s *Scheduler, kind record.Kind[T], limit int, do func(context.Context, record.Item[T]) error,
) error {
	due, err := kind.Due(ctx, s.store, s.opts.Now(), limit)
	errs := []error{err}
	for _, r := range due {
		// A stale record is in another scheduler's hands, or the user has just changed it.
		if err := do(ctx, r); !errors.Is(err, memory.ErrStale) {
			errs = append(errs, err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return errors.Join(errs...)
}

// A user is an owner, as they stood when a piece of work began.
type user struct {
	memory.Owner
	id   string
	zone *time.Location
}

func (s *Scheduler) user(ctx context.Context, v memory.View) (user, error) {
	owner, err := s.store.Owner(ctx, v)
	return user{owner, v.Scope.Owner, owner.Location(cmp.Or(s.opts.Zone, s.opts.Now().Location()))}, err
}

// everything is the view of all that is the user's.
func (u user) everything() memory.View { return memory.Scope{Owner: u.id}.Everything() }

func (s *Scheduler) now(u user) time.Time { return s.opts.Now().In(u.zone) }

// forgotSince reports whether anything of u's has been forgotten since u was read.
func (s *Scheduler) forgotSince(ctx context.Context, u user) (bool, error) {
	owner, err := s.store.Owner(ctx, u.everything())
	return owner.Forgets != u.Forgets, err
}

func unlessGone(err error) error {
	if errors.Is(err, memory.ErrNotFound) {
		return nil
	}
	return err
}

// pause returns how long to wait after so many failures in a row.
func pause(failures int) time.Duration {
	return min(10*time.Minute<<min(max(failures-1, 0), 6), 6*time.Hour)
}
