package server

import (
	"context"
	"crypto/sha256"
	"net/http"
	"sync"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
)

// maxFlights limits one owner's chat calls at a time. It also ends a loop through a proxy that drops our mark.
const maxFlights = 256

// A flightKey is equal for requests that may share an answer. The body names the persona.
type flightKey struct {
	owner, view, session, route string
	body                        [sha256.Size]byte
}

// A flight is one turn in progress. It keeps its pieces, so each client reads at its own pace and none holds up the model.
type flight struct {
	key     flightKey
	cancel  context.CancelFunc
	clients int // guarded by flights.mu

	mu      sync.Mutex
	state   flightState
	changed chan struct{} // closed and replaced at each change
}

type flightState struct {
	deltas []model.Delta
	done   bool
	reply  *companion.Reply
	err    error
}

func (f *flight) update(change func(*flightState)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.state)
	close(f.changed)
	f.changed = make(chan struct{})
}

// watch returns the state so far, and a channel that is closed when there is more.
func (f *flight) watch() (flightState, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state, f.changed
}

type turnFunc func(ctx context.Context, emit func(model.Delta) error) (*companion.Reply, error)

// flights holds the turns in progress. Its zero value is ready.
type flights struct {
	mu      sync.Mutex
	byKey   map[flightKey]*flight
	byOwner map[string]int
	closed  bool
	running sync.WaitGroup
}

// join returns the flight for key, and starts it with turn if there is none. The caller must leave it.
func (fs *flights) join(ctx context.Context, key flightKey, turn turnFunc) (*flight, error) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f := fs.byKey[key]
	switch {
	case fs.closed:
		return nil, httpx.Refuse(http.StatusServiceUnavailable, "cancelled", "the server is stopping")
	case f != nil:
		f.clients++
		return f, nil
	case fs.byOwner[key.owner] >= maxFlights:
		refusal := httpx.Refuse(http.StatusTooManyRequests, "too_many_calls",
			"%d chat calls are in progress, which is the limit; if you did not make them, the model's URL leads back to this server", maxFlights)
		refusal.RetryAfter = time.Minute
		return nil, refusal
	case fs.byKey == nil:
		fs.byKey, fs.byOwner = map[flightKey]*flight{}, map[string]int{}
	}
	f = &flight{key: key, clients: 1, changed: make(chan struct{})}
	ctx, f.cancel = context.WithCancel(context.WithoutCancel(ctx)) // the turn may outlive its first client
	fs.byKey[key] = f
	fs.byOwner[key.owner]++
	fs.running.Go(func() { fs.fly(ctx, f, turn) })
	return f, nil
}

func (fs *flights) fly(ctx context.Context, f *flight, turn turnFunc) {
	reply, err := turn(ctx, func(d model.Delta) error {
		f.update(func(s *flightState) { s.deltas = append(s.deltas, d) })
		return ctx.Err()
	})
	// A client that has seen the end must find the flight gone, so that asking again is a new turn.
	fs.mu.Lock()
	fs.remove(f)
	fs.mu.Unlock()
	f.update(func(s *flightState) { s.done, s.reply, s.err = true, reply, err })
}

// leave cancels the flight when its last client has gone.
func (fs *flights) leave(f *flight) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if f.clients--; f.clients == 0 {
		f.cancel()
		fs.remove(f)
	}
}

func (fs *flights) remove(f *flight) {
	if fs.byKey[f.key] != f {
		return
	}
	delete(fs.byKey, f.key)
	if fs.byOwner[f.key.owner]--; fs.byOwner[f.key.owner] == 0 {
		delete(fs.byOwner, f.key.owner)
	}
}

func (fs *flights) close() {
	fs.mu.Lock()
	fs.closed = true
	for _, f := range fs.byKey {
		f.cancel()
	}
	fs.mu.Unlock()
	fs.running.Wait()
}
