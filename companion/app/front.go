package app

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/panel"
	"github.com/companion-go/companion/companion/server"
)

var errMaintenance = &server.Error{Status: http.StatusServiceUnavailable, Code: "maintenance", RetryAfter: 2 * time.Second,
	Message: "the store is being restored or rebuilt; try again shortly"}

// A front is what stays in place for as long as the app serves. Behind it one shift can follow another.
type front struct {
	app     *App
	base    context.Context
	token   string // the owner's
	panel   *panel.Panel
	address string // at which this machine reaches it

	changing sync.Mutex // held while one shift gives way to the next
	mu       sync.Mutex
	shift    *shift
}

// A shift is the handlers and the background work on one opening of the store.
type shift struct {
	server   *server.Server
	handler  http.Handler
	features []feature

	requests, work   sync.WaitGroup
	ending           context.Context // ends the requests that only listen, and would never finish
	beginEnd         context.CancelFunc
	cutOff           context.Context // ends the requests
	cancel, stopWork context.CancelFunc
}

func (f *front) newShift() *shift {
	s := &shift{features: append(f.app.features(), f.upkeepFeatures()...)}
	s.server = f.app.handler(f, s.features)
	s.handler = f.app.measured(s.server, s.features)
	s.cutOff, s.cancel = context.WithCancel(f.base)
	s.ending, s.beginEnd = context.WithCancel(s.cutOff)
	return s
}

func (f *front) begin(s *shift) {
	var working context.Context
	working, s.stopWork = context.WithCancel(s.server.Mark(f.base))
	s.work.Go(func() { f.app.work(working, s.features) })
	f.swap(s)
}

func (f *front) swap(next *shift) (last *shift) {
	f.mu.Lock()
	defer f.mu.Unlock()
	last, f.shift = f.shift, next
	return last
}

// end gives the requests under way some time to finish. The work stops last, so that it saves what they leave.
func (s *shift) end(patience time.Duration) {
	s.beginEnd()
	timer := time.AfterFunc(patience, s.cancel)
	s.requests.Wait()
	timer.Stop()
	s.cancel()
	s.server.Close()
	s.stopWork()
	s.work.Wait()
}

// close ends the last shift, after any maintenance that is under way.
func (f *front) close() {
	f.changing.Lock()
	defer f.changing.Unlock()
	f.swap(nil).end(0)
}

// leaveKey carries the function by which a request stops being one that its shift waits for.
type leaveKey struct{}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	s := f.shift
	if s != nil {
		s.requests.Add(1)
	}
	f.mu.Unlock()
	switch {
	case s == nil && r.URL.Path == "/health":
		server.WriteJSON(w, http.StatusOK, map[string]any{"status": "degraded", "service": "companion",
			"reasons": []string{"memory: " + errMaintenance.Message}, "checks": map[string]string{"memory": errMaintenance.Message}})
		return
	case s == nil:
		server.WriteError(w, errMaintenance)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	var stop func() bool
	if r.URL.Path == "/v1/care/events" {
		stop = context.AfterFunc(s.ending, cancel)
	} else {
		stop = context.AfterFunc(s.cutOff, func() {
			cancel()
			control := http.NewResponseController(w) // a context interrupts neither an upload nor a download
			_, _ = control.SetReadDeadline(time.Now()), control.SetWriteDeadline(time.Now().Add(time.Second))
		})
	}
	leave := sync.OnceFunc(func() {
		stop()
		s.requests.Done()
	})
	defer leave()
	s.handler.ServeHTTP(w, r.WithContext(context.WithValue(ctx, leaveKey{}, leave)))
}

// alone runs do while this process has the store closed. It is then as free to open the store exclusively
// as a command would be, and is refused likewise if another process holds it. Ctx may be a request's.
func (f *front) alone(ctx context.Context, do func(context.Context, *Config) error) error {
	if leave, ok := ctx.Value(leaveKey{}).(func()); ok {
		leave()
	}
	f.changing.Lock()
	defer f.changing.Unlock()
	s := f.swap(nil)
	if s == nil { // the server has stopped
		return errMaintenance
	}
	s.end(drainTimeout)
	a := f.app
	if err := a.Close(); err != nil { // a damaged store may be why we are here
		a.opts.Logger.Warn("the store did not close cleanly", "error", err)
	}
	defer func() { f.begin(f.newShift()) }()
	return errors.Join(do(f.base, a.opened), a.reopen(f.base))
}

// reopen opens the store again after [App.Close], and builds everything anew, since no cache can be trusted.
func (a *App) reopen(ctx context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.openStore(ctx)
	p, err := a.build(a.Config(), nil)
	if err != nil {
		return err
	}
	a.retired = nil
	a.parts.Store(p)
	return nil
}
