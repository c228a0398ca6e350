package app

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/companion-go/companion/companion/internal/daemon"
	"github.com/companion-go/companion/companion/internal/metrics"
	"github.com/companion-go/companion/companion/panel"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
)

// scratchName is the folder, in the data folder, for files on their way in or out.
const scratchName = "transfers"

var errMaintenance = &server.Error{Status: http.StatusServiceUnavailable, Code: "maintenance", RetryAfter: 2 * time.Second,
	Message: "the store is being restored or rebuilt; try again shortly"}

// A site is what lasts for one call of [App.Serve], while runtimes come and go. It hands each request to the current
// one.
type site struct {
	app      *App
	base     context.Context // of the background work
	token    string          // the owner's
	address  string          // at which this machine reaches it
	panel    *panel.Panel
	metrics  *metrics.Metrics
	gate     daemon.Gate
	restored atomic.Value // a time.Time: that of the last restore

	pausing  sync.Mutex // held from a stop to the next start
	stopWork func()
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	served := s.gate.Pass(w, r, r.URL.Path == "/v1/care/events", func(w http.ResponseWriter, r *http.Request) {
		s.metrics.Serve(s.app.current().server, w, r)
	})
	if !served && r.URL.Path == "/health" {
		server.WriteJSON(w, http.StatusOK, map[string]any{"status": "degraded", "service": "companion",
			"reasons": []string{"memory: " + errMaintenance.Message}, "checks": map[string]string{"memory": errMaintenance.Message}})
	} else if !served {
		server.WriteError(w, errMaintenance)
	}
}

// start builds a runtime that serves, on a new opening of the store if reopen is set, and starts requests and work.
func (s *site) start(reopen bool) error {
	a := s.app
	a.mu.Lock()
	defer a.mu.Unlock()
	storage := a.current().storage
	if reopen {
		storage = a.openStore(s.base)
	}
	err := a.replaceRuntime(a.Config(), storage, reopen)
	if err == nil {
		s.stopWork = daemon.Go(s.base, a.Work)
		s.gate.Open()
	}
	return err
}

// stop gives the requests under way some time to finish. The work stops last, so that it saves
// what they leave. It reports whether the site was running. The caller holds s.pausing.
func (s *site) stop(patience time.Duration) bool {
	if !s.gate.Close(patience) {
		return false
	}
	for _, rt := range s.app.runtimes() {
		if rt.server != nil {
			rt.server.Close()
		}
	}
	s.stopWork()
	return true
}

// close stops the site for good, after any pause that is under way.
func (s *site) close() {
	s.pausing.Lock()
	defer s.pausing.Unlock()
	s.stop(0)
}

// paused runs do while this process has the store closed. Do is then as free to open the store exclusively
// as a command would be, and is refused likewise if another process holds it. Ctx may be a request's.
func (s *site) paused(ctx context.Context, do func(context.Context) error) (err error) {
	daemon.Leave(ctx)
	s.pausing.Lock()
	defer s.pausing.Unlock()
	if !s.stop(drainTimeout) {
		return errMaintenance
	}
	if err := s.app.Close(); err != nil { // a damaged store may be why we are here
		s.app.opts.Logger.Warn("the store did not close cleanly", "error", err)
	}
	defer func() { err = errors.Join(err, s.start(true)) }()
	return do(s.base)
}

// upkeep returns the parts that look after a server's store.
func (s *site) upkeep(rt *runtime) (parts []daemon.Part) {
	if rt.storeErr != nil {
		parts = append(parts, daemon.Part{Name: "reopen", Work: daemon.Every(2*time.Second, s.tryStoreAgain)})
	}
	if rt.store != nil {
		parts = append(parts, daemon.Part{Name: "store", Work: daemon.Every(time.Minute, rt.store.Admin().SyncCopies),
			Check: rt.checkDamage})
	}
	return parts
}

// tryStoreAgain lets a server that started without its store take it up, once it can be opened.
func (s *site) tryStoreAgain(ctx context.Context) error {
	a := s.app
	err := a.opened.UseStore(ctx, false, func(store *memory.Store) error {
		_, err := store.Owner(ctx, a.View())
		return err
	})
	if err == nil {
		a.opts.Logger.Info("the store can be opened now")
		// This waits for the work that is calling it, and the server's end waits for this. A failure shows in /health.
		go func() { _ = s.paused(ctx, func(context.Context) error { return nil }) }()
	}
	return nil
}

func (rt *runtime) checkDamage(ctx context.Context) error {
	if errors.Is(rt.store.Admin().Ping(ctx), memory.ErrDamaged) {
		return errors.New(rt.config.damageFix())
	}
	return nil
}
