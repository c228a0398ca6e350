package app

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/recall"
)

// parts is all that is built from the settings, and replaced as a whole when they change.
type parts struct {
	config *Config
	models
	ranker   *recall.Ranker // nil without a store, as is the reviewer
	reviewer *review.Reviewer
	engine   *companion.Engine
	link     *dsh.Link
	sidecar  *dsh.Sidecar
	pet      *dsh.Pet

	replaced   chan struct{} // closed once newer parts are in force
	replacedAt time.Time
}

// build makes the parts for config. It keeps old's ranker, with its indexes, if that still fits.
func (a *App) build(c *Config, old *parts) (p *parts, err error) {
	p = &parts{config: c, models: c.connect(), link: &a.link, sidecar: a.newSidecar(c), pet: a.newPet(c, c.DSH.Pet), replaced: make(chan struct{})}
	if old != nil && old.config.Embed == c.Embed && old.config.Rerank == c.Rerank && old.searchKeys == p.searchKeys {
		p.ranker = old.ranker
	} else if a.Store != nil {
		opts := &recall.Options{Embedder: p.embedder, EmbedModel: c.EmbedModel(), Reranker: p.reranker, Logger: a.opts.Logger,
			QueryPrefix: c.Embed.QueryPrefix, PassagePrefix: c.Embed.PassagePrefix}
		if p.ranker, err = recall.New(a.Store, opts); err != nil {
			return nil, err
		}
	}
	if a.Store != nil {
		p.reviewer = review.New(a.Store, cmp.Or(p.aux, p.chatOrBorrowed()), a.reviewOptions(p))
	}
	p.engine = companion.New(p.chatOrBorrowed(), a.Store, a.engineOptions(p))
	return p, nil
}

func (a *App) engineOptions(p *parts) *companion.Options {
	c := p.config
	opts := &companion.Options{
		Ranker: p.ranker, Personas: a.Personas, Hosts: []companion.Host{dsh.Host{}}, Wordings: c.Wordings,
		Hub: p.hub, Aux: p.aux, Vision: p.vision, Context: c.Context, Zone: c.Location,
		ReviewedOnly: c.reviewedOnly(), Logger: a.opts.Logger,
		NoMood: !c.Mood, NoContinuity: !c.Continuity, NoPictures: !c.Pictures, NoTools: !c.Tools,
		NoTrace: c.Trace == "off", NoTraceText: c.Trace == "no-text",
	}
	// An English system says little of its user, so the first message decides there.
	if c.Language != "" || c.lang == lang.Chinese {
		opts.Language = string(c.lang)
	}
	return opts
}

func (a *App) reviewOptions(p *parts) *review.Options {
	c, r := p.config, p.config.Review
	return &review.Options{
		Trigger: &review.Trigger{Batch: r.Batch, Quiet: r.Quiet, MaxWait: r.MaxWait, Idle: r.Idle},
		Confirm: review.Policy(r.Confirm), Workers: r.Workers, DailyTokens: r.DailyTokens,
		FreezeAfter: cmp.Or(r.FreezeAfter, -1), Retention: c.Retention,
		Context: c.Context, Zone: c.Location, Ranker: p.ranker, Logger: a.opts.Logger,
	}
}

func (c *Config) reviewedOnly() bool { return review.Policy(c.Review.Confirm) == review.ConfirmAll }

func (p *parts) needModel() error {
	if p.chat != nil || p.borrows() {
		return nil
	}
	return cmp.Or(p.problems["model"], p.config.noModel())
}

// Configure writes settings as [Set] does, and puts them in force.
func (a *App) Configure(values map[string]string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := Set(a.Config().env, values); err != nil {
		return err
	}
	return a.reload(true)
}

// reload reads the settings again and, if they differ or always is set, builds new models, engine and reviewer;
// turns under way finish on the old ones. After an error the old settings stay in force.
// The store, the label rules and what the server listens on and accepts change only with a restart.
// The caller holds a.mu.
func (a *App) reload(always bool) (err error) {
	defer func() { a.loadErr = err }()
	old := a.parts.Load()
	config, err := Load(old.config.env)
	if err != nil || !always && reflect.DeepEqual(config.Settings, old.config.Settings) {
		return err
	}
	p, err := a.build(config, old)
	if err != nil {
		return err
	}
	a.parts.Store(p)
	old.replacedAt, a.retired = time.Now(), append(a.retired, old)
	close(old.replaced)
	a.opts.Logger.Info("new settings are in force")
	return nil
}

// retiredFor is longer than any turn can take.
const retiredFor = time.Hour

// Flush saves the exchanges, traces and usage that engines still hold.
func (a *App) Flush(ctx context.Context) error {
	if a.Store == nil {
		return nil
	}
	a.mu.Lock()
	all := append(slices.Clone(a.retired), a.parts.Load())
	a.mu.Unlock()
	var errs []error
	for _, p := range all {
		errs = append(errs, p.engine.Flush(ctx))
	}
	err := errors.Join(errs...)
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.retired = slices.DeleteFunc(a.retired, func(p *parts) bool { return time.Since(p.replacedAt) > retiredFor })
	}
	return err
}
