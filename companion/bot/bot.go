// Package bot opens a whole companion with one call and closes it with another: the store, the engine, and the
// background work of learning, indexing, the diary, reminders and check-ins.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/internal/daemon"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
	"github.com/companion-go/companion/recall"
)

const (
	flushInterval = time.Second
	closeTimeout  = 10 * time.Second
)

// Options configures a [Bot]. A nil *Options means all defaults.
type Options struct {
	Persona *persona.Card // who answers; if nil, each user's stored choice, or the built-in persona
	Tools   []companion.Tool

	// These configure the parts. The engine's Logger, Now, Zone, Language and Context serve the others too,
	// and its Aux model does the reviewing.
	Engine companion.Options
	Store  memory.Options
	Recall recall.Options
	Review review.Options
	Care   care.Options
}

// A Bot is a companion at work, for any number of users. It is safe for concurrent use.
type Bot struct {
	Engine   *companion.Engine
	Store    *memory.Store
	Ranker   *recall.Ranker
	Reviewer *review.Reviewer
	Care     *care.Scheduler

	persona *persona.Card
	close   func() error
}

// Open opens the SQLite file at path, or makes it, and starts the background work. Ctx bounds only the opening.
func Open(ctx context.Context, path string, m model.Model, opts *Options) (*Bot, error) {
	if m == nil {
		return nil, companion.ErrNoModel
	}
	o := cmp.Or(opts, &Options{}).shared()
	if _, err := review.ParsePolicy(string(o.Review.Confirm)); err != nil {
		return nil, fmt.Errorf("open the bot: %w", err)
	}
	if o.Persona != nil {
		if err := o.Persona.Validate(); err != nil {
			return nil, fmt.Errorf("open the bot: %w", err)
		}
	}
	store, err := memory.Open(ctx, path, &o.Store)
	if err != nil {
		return nil, err
	}
	ranker, err := recall.New(store, &o.Recall)
	if err != nil {
		return nil, errors.Join(err, store.Close())
	}
	o.Engine.Ranker, o.Review.Ranker = ranker, ranker
	reviewing := cmp.Or(o.Engine.Aux, m)
	scheduler := care.New(store, m, &o.Care)
	if o.Engine.Reaches == nil {
		o.Engine.Reaches = scheduler.Reaches
	}
	b := &Bot{Engine: companion.New(m, store, &o.Engine), Store: store, Ranker: ranker, persona: o.Persona,
		Reviewer: review.New(store, reviewing, &o.Review), Care: scheduler}
	b.start(context.WithoutCancel(ctx), o.Engine.Logger)
	return b, nil
}

// shared returns o with the settings that its parts have in common filled in.
func (o Options) shared() Options {
	e := &o.Engine
	e.Logger = redact.Logger(e.Logger)
	e.Tools = append(o.Tools[:len(o.Tools):len(o.Tools)], e.Tools...)
	e.ReviewedOnly = e.ReviewedOnly || o.Review.Confirm == review.ConfirmAll
	for _, now := range []*func() time.Time{&o.Store.Now, &o.Recall.Now, &o.Review.Now, &o.Care.Now} {
		if *now == nil {
			*now = e.Now
		}
	}
	for _, logger := range []**slog.Logger{&o.Store.Logger, &o.Recall.Logger, &o.Review.Logger, &o.Care.Logger} {
		*logger = cmp.Or(*logger, e.Logger)
	}
	o.Review.Zone, o.Review.Context = cmp.Or(o.Review.Zone, e.Zone), cmp.Or(o.Review.Context, e.Context)
	o.Review.Standing = cmp.Or(o.Review.Standing, e.Standing)
	if o.Review.OnCrisis == nil {
		o.Review.OnCrisis = e.Safety.OnCrisis
	}
	c := &o.Care
	if c.Minor == nil {
		c.Minor = e.Safety.Minor
	}
	c.Zone, c.Context, c.Language = cmp.Or(c.Zone, e.Zone), cmp.Or(c.Context, e.Context), cmp.Or(c.Language, e.Language)
	c.Standing = cmp.Or(c.Standing, e.Standing)
	c.Personas, c.ReviewedOnly = cmp.Or(c.Personas, e.Personas), c.ReviewedOnly || e.ReviewedOnly
	c.Retention, c.NoTrace = cmp.Or(c.Retention, o.Review.Retention), c.NoTrace || e.NoTrace
	if o.Persona != nil {
		c.Cards = append([]*persona.Card{o.Persona}, c.Cards...)
	}
	return o
}

func (b *Bot) start(ctx context.Context, log *slog.Logger) {
	pictures := func(ctx context.Context) error {
		_, err := b.Engine.DescribePictures(ctx)
		return err
	}
	parts := []daemon.Part{
		{Name: "recall", Work: b.Ranker.Run},
		{Name: "review", Work: b.Reviewer.Run},
		{Name: "care", Work: b.Care.Run},
		{Name: "save", Work: daemon.Every(flushInterval, b.Engine.Flush)},
		{Name: "store", Work: daemon.Every(time.Minute, b.Store.Admin().SyncCopies)},
		{Name: "pictures", Work: daemon.Every(flushInterval, pictures)},
	}
	stop := daemon.Go(ctx, func(ctx context.Context) { daemon.Run(ctx, log, parts...) })
	b.close = sync.OnceValue(func() error {
		stop()
		ctx, cancel := context.WithTimeout(ctx, closeTimeout)
		defer cancel()
		return errors.Join(b.Engine.Flush(ctx), b.Store.Close())
	})
}

// Say answers one user's message in their lasting conversation. Each user has a memory of their own.
func (b *Bot) Say(ctx context.Context, user, text string) (string, error) {
	reply, err := b.Chat(ctx, companion.Input{Scope: memory.Scope{Owner: user}, Text: text}, nil)
	if err != nil {
		return "", err
	}
	return reply.Text, nil
}

// Chat is [companion.Engine.Chat], with the bot's persona unless in names another.
func (b *Bot) Chat(ctx context.Context, in companion.Input, emit func(model.Delta) error) (*companion.Reply, error) {
	return b.Engine.Chat(ctx, b.withPersona(in), emit)
}

// Observe is [companion.Engine.Observe], in the conversation that [Bot.Chat] continues.
func (b *Bot) Observe(ctx context.Context, in companion.Input) error {
	return b.Engine.Observe(ctx, b.withPersona(in))
}

func (b *Bot) withPersona(in companion.Input) companion.Input {
	if in.Persona == nil && in.PersonaName == "" {
		in.Persona = b.persona
	}
	return in
}

// Close stops the background work, writes what is pending and closes the store. Messages that are not reviewed yet
// are reviewed after the next Open. Calling Close again returns the same result.
func (b *Bot) Close() error { return b.close() }
