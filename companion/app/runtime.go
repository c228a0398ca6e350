package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/internal/daemon"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// A runtime is all that is built from the settings and one opening of the store. It never
// changes: when either does, or when the app starts to serve, a new one replaces it whole.
type runtime struct {
	storage
	models
	config   *Config
	log      *slog.Logger
	ranker   *recall.Ranker // nil without a store, as is the reviewer
	reviewer *review.Reviewer
	engine   *companion.Engine
	link     *dsh.Link
	sidecar  *dsh.Sidecar
	pet      *dsh.Pet
	parts    []daemon.Part  // its background work and its checks
	server   *server.Server // nil unless the app serves

	replaced chan struct{} // closed once a newer runtime is in force
}

// storage is one opening of the store.
type storage struct {
	store    *memory.Store // nil if it could not be opened
	storeErr error
	personas *catalog.Catalog
}

// A retiree is a replaced runtime, whose engine may have turns under way or exchanges to save.
type retiree struct {
	*runtime
	since time.Time
}

// retiredFor is longer than any turn can take.
const retiredFor = time.Hour

func (a *App) current() *runtime { return a.runtime.Load() }

// replaceRuntime builds a runtime and puts it in force. Unless reopened is set, it retires the old one,
// and keeps its ranker, with the indexes, if that still fits. The caller holds a.mu.
func (a *App) replaceRuntime(c *Config, s storage, reopened bool) (err error) {
	old := a.current()
	rt := &runtime{storage: s, models: c.connect(), config: c, log: a.opts.Logger, link: &a.link,
		replaced: make(chan struct{})}
	if !reopened && old.config.Embed == c.Embed && old.config.Rerank == c.Rerank && old.searchKeys == rt.searchKeys {
		rt.ranker = old.ranker
	} else if s.store != nil {
		opts := &recall.Options{Embedder: rt.embedder, EmbedModel: c.EmbedModel(), Reranker: rt.reranker, Logger: rt.log,
			QueryPrefix: c.Embed.QueryPrefix, PassagePrefix: c.Embed.PassagePrefix}
		if rt.ranker, err = recall.New(s.store, opts); err != nil {
			return err
		}
	}
	if s.store != nil {
		opts := rt.reviewOptions()
		opts.OnCrisis = a.alert
		rt.reviewer = review.New(s.store, cmp.Or(rt.aux, rt.chatOrBorrowed()), opts)
	}
	opts := rt.engineOptions()
	opts.Reaches, opts.Safety.OnCrisis = a.Reaches, a.alert
	rt.engine = companion.New(rt.chatOrBorrowed(), s.store, opts)
	rt.sidecar, rt.pet, rt.parts = rt.newSidecar(), rt.newPet(c.DSH.Pet), a.parts(rt)
	if site := a.site.Load(); site != nil {
		rt.parts = append(rt.parts, site.upkeep(rt)...)
		rt.server = site.newServer(rt)
	}
	a.runtime.Store(rt)
	if a.retired = append(a.retired, retiree{old, time.Now()}); reopened {
		a.retired = nil // what they hold belongs to the store as it was
	}
	if old != nil {
		close(old.replaced)
	}
	return nil
}

func (rt *runtime) engineOptions() *companion.Options {
	c := rt.config
	opts := &companion.Options{
		Ranker: rt.ranker, Personas: rt.personas, Hosts: []companion.Host{dsh.Host{}}, Wordings: c.Wordings,
		Hub: rt.hub, Aux: rt.aux, Vision: rt.vision, Context: c.Context, Zone: c.Location,
		Standing: rt.standing(), Sensitive: companion.Disclosure(c.Sensitive), ReviewedOnly: c.reviewedOnly(), Logger: rt.log,
		NoMood: !c.Mood, NoContinuity: !c.Continuity, NoPictures: !c.Pictures, NoTools: !c.Tools,
		NoTrace: c.Trace == "off", NoTraceText: c.Trace == "no-text", Safety: c.Safety.options(),
	}
	// An English system says little of its user, so the first message decides there.
	if c.Language != "" || c.lang == lang.Chinese {
		opts.Language = string(c.lang)
	}
	return opts
}

func (rt *runtime) reviewOptions() *review.Options {
	c, r := rt.config, rt.config.Review
	return &review.Options{
		Trigger: &review.Trigger{Batch: r.Batch, Quiet: r.Quiet, MaxWait: r.MaxWait, Idle: r.Idle},
		Confirm: review.Policy(r.Confirm), Workers: r.Workers, DailyTokens: r.DailyTokens,
		FreezeAfter: cmp.Or(r.FreezeAfter, -1), Retention: c.Retention,
		Context: c.Context, Zone: c.Location, Ranker: rt.ranker, Standing: rt.standing(), Logger: rt.log,
	}
}

// standing returns the budget of the standing memory, as every part's options take it. The chat model decides it for all.
func (rt *runtime) standing() int {
	wanted, err := strconv.Atoi(rt.config.Standing)
	if err == nil && wanted == 0 {
		return -1
	}
	return standing.Budget(wanted, rt.config.Context, standing.Local(rt.chat))
}

func (c *Config) reviewedOnly() bool { return review.Policy(c.Review.Confirm) == review.ConfirmAll }

func (rt *runtime) needModel() error {
	if rt.chat != nil || rt.borrows() {
		return nil
	}
	return cmp.Or(rt.problems["model"], rt.config.noModel())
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

// reload reads the settings again and, if they differ or always is set, replaces the runtime;
// turns under way finish on the old one. After an error the old settings stay in force.
// The store, the label rules and what the server listens on and accepts change only with a restart.
// The caller holds a.mu.
func (a *App) reload(always bool) (err error) {
	defer func() { a.loadErr = err }()
	old := a.current()
	config, err := Load(old.config.env)
	if err != nil || !always && reflect.DeepEqual(config.Settings, old.config.Settings) {
		return err
	}
	if err = a.replaceRuntime(config, old.storage, false); err == nil {
		a.opts.Logger.Info("new settings are in force")
	}
	return err
}

// runtimes returns the retired runtimes and the current one.
func (a *App) runtimes() []retiree {
	a.mu.Lock()
	defer a.mu.Unlock()
	return append(slices.Clone(a.retired), retiree{runtime: a.current()})
}

// Flush saves the exchanges, traces and usage that engines still hold.
func (a *App) Flush(ctx context.Context) (err error) {
	if a.CurrentStore() == nil {
		return nil
	}
	for _, rt := range a.runtimes() {
		err = errors.Join(err, rt.engine.Flush(ctx))
	}
	if err == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.retired = slices.DeleteFunc(a.retired, func(r retiree) bool { return time.Since(r.since) > retiredFor })
	}
	return err
}
