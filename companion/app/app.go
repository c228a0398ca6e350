package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/memory/postgres"
	"github.com/companion-go/companion/recall"
)

// Options configures an [App]. A nil *Options means all defaults.
type Options struct {
	// Degraded lets the app start without a store that cannot be opened. [App.Store] is then nil.
	Degraded bool
	Logger   *slog.Logger // if nil, nothing is logged
	Version  string       // of the program, for /health
}

// An App is the program's parts, put together. It is safe for concurrent use. What
// its methods return is replaced when the settings change, so ask again instead of keeping it.
type App struct {
	// Store and Personas are set by [Open] and never change. They go on working after
	// a restore or a rebuild through the HTTP API; during one, their calls fail.
	Store    *memory.Store
	Personas *catalog.Catalog

	opts    Options
	link    dsh.Link                     // to a running DSH
	events  care.Stream                  // to those who listen for check-ins
	opened  *Config                      // the settings at the start, which name the store
	owner   atomic.Pointer[memory.Owner] // as this process last read or set it
	site    atomic.Pointer[site]         // while it serves
	runtime atomic.Pointer[runtime]
	working atomic.Int32   // the calls of Work under way
	alerts  sync.WaitGroup // the calls to safety.webhook under way

	mu      sync.Mutex // guards what follows, and orders the replacements of the runtime
	retired []retiree
	loadErr error // why config.json is not in force
}

// Open opens the store that config names, and builds the rest on it. It calls no model,
// and a model that is set wrongly is no error until it is needed. Close the App after use.
func Open(ctx context.Context, config *Config, opts *Options) (*App, error) {
	a := &App{opened: config, opts: *cmp.Or(opts, &Options{})}
	a.opts.Logger = redact.Logger(a.opts.Logger)
	s := a.openStore(ctx)
	a.Store, a.Personas = s.store, s.personas
	err := a.replaceRuntime(config, s, true)
	if !a.opts.Degraded {
		err = cmp.Or(s.storeErr, err)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return a, nil
}

// openStore opens the store, and reads its owner. It uses the handle in a.Store, if there is one.
func (a *App) openStore(ctx context.Context) (s storage) {
	config, owner := a.opened, memory.Owner{}
	if a.Store == nil {
		s.store, s.storeErr = config.OpenStore(ctx, memory.Options{Logger: a.opts.Logger})
	} else if s.storeErr = config.withStoreFix(a.Store.Admin().Reopen(ctx)); s.storeErr == nil {
		s.store = a.Store
	}
	if s.storeErr == nil {
		owner, s.storeErr = s.store.Owner(ctx, memory.Scope{Owner: config.Owner}.View())
	}
	s.personas = catalog.New(s.store, &catalog.Options{House: config.Owner})
	a.owner.Store(&owner)
	return s
}

// CurrentStore returns the store in use, or nil. That is App.Store, but for an app that
// started without a store and has opened one while serving.
func (a *App) CurrentStore() *memory.Store { return a.current().store }

// storePath returns the place of the SQLite store, which is in use unless Settings.Store is set.
func (c *Config) storePath() string { return c.Path(storeName) }

// OpenStore opens the store that the settings name, with their label rules.
func (c *Config) OpenStore(ctx context.Context, opts memory.Options) (*memory.Store, error) {
	if err := c.makeDir(); err != nil {
		return nil, err
	}
	open, place := memory.Open, c.storePath()
	if c.Store != "" {
		open, place = postgres.Open, c.Store
	}
	opts.Rules, opts.Copies, opts.Scratch = c.Labels, c.Path(copiesName), c.Path(scratchName)
	opts.Logger = cmp.Or(opts.Logger, c.env.Logger)
	store, err := open(ctx, place, &opts)
	if err != nil {
		return nil, fmt.Errorf(c.Text("the store cannot be opened: %w"), c.withStoreFix(err))
	}
	return store, nil
}

// closeTimeout is how long the last writes may take.
const closeTimeout = 10 * time.Second

// Close saves what is still to be saved, and closes the store.
func (a *App) Close() error {
	defer a.alerts.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return errors.Join(a.Flush(ctx), a.current().close())
}

func (s storage) close() error {
	if s.store == nil {
		return nil
	}
	return s.store.Close()
}

// Config returns the settings in force.
func (a *App) Config() *Config { return a.current().config }

// Scope returns the owner's default pool.
func (a *App) Scope() memory.Scope { return memory.Scope{Owner: a.Config().Owner} }

// View returns the owner's own view, of every pool.
func (a *App) View() memory.View { return a.current().view() }

func (rt *runtime) view() memory.View { return memory.Scope{Owner: rt.config.Owner}.Everything() }

// Now returns the time in the owner's zone or, if they have none, in that of the settings.
func (a *App) Now() time.Time { return time.Now().In(a.owner.Load().Location(a.Config().Location)) }

// ParseTime reads a date as [ops.ParseTime] does. It is returned in the user's zone if one is set.
func (a *App) ParseTime(text string) (time.Time, error) {
	zone := a.Now().Location()
	t, err := ops.ParseTime(text, a.Now())
	if zone != time.Local {
		t = t.In(zone)
	}
	return t, err
}

// Language returns the user's language: "en" or "zh".
func (a *App) Language() string { return string(a.Config().lang) }

// Engine returns the engine. It exists with no model too; see [App.NeedModel].
func (a *App) Engine() *companion.Engine { return a.current().engine }

// Ranker returns the ranker, which is nil only if there is no store.
func (a *App) Ranker() *recall.Ranker { return a.current().ranker }

// NeedModel returns nil if there is a chat model, and else says what to set.
func (a *App) NeedModel() error { return a.current().needModel() }

// NeedStore returns why the store could not be opened, or nil.
func (a *App) NeedStore() error { return a.current().storeErr }

// Reviewer returns the reviewer, or says what it lacks.
func (a *App) Reviewer() (*review.Reviewer, error) {
	rt := a.current()
	if err := cmp.Or(rt.storeErr, rt.problems["aux"]); err != nil {
		return nil, err
	}
	if rt.aux == nil && rt.needModel() != nil {
		return nil, rt.needModel()
	}
	return rt.reviewer, nil
}

// embedPatience is how long a command waits for each answer of the embedder.
const embedPatience = 4 * time.Second

// SyncRecall loads the owner's search index, gives a vector to whatever lacks one and saves the index, for a command that
// does not stay to do so in the background. An error means that recall is degraded, not that it cannot be used.
func (a *App) SyncRecall(ctx context.Context) error {
	rt := a.current()
	err := errors.Join(rt.problems["embed"], rt.problems["rerank"])
	if rt.ranker != nil {
		err = errors.Join(err, rt.ranker.SyncWithin(ctx, rt.config.Owner, embedPatience))
	}
	return err
}
