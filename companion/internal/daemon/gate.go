package daemon

import (
	"context"
	"net/http"
	"sync"
	"time"
)

// A Gate lets requests through while it is open, and waits for them when it closes. The zero Gate is closed.
type Gate struct {
	mu   sync.Mutex
	open *opening
}

// An opening is the time from one Open to its Close.
type opening struct {
	requests        sync.WaitGroup
	closing, cutOff context.Context // they end when Close is called, and when its patience has run out
	close, cut      context.CancelFunc
}

// Open starts to let requests through.
func (g *Gate) Open() {
	o := new(opening)
	o.closing, o.close = context.WithCancel(context.Background())
	o.cutOff, o.cut = context.WithCancel(context.Background())
	g.swap(o)
}

func (g *Gate) swap(next *opening) (last *opening) {
	g.mu.Lock()
	defer g.mu.Unlock()
	last, g.open = g.open, next
	return last
}

// Close admits no more requests, and waits for those under way, which it interrupts after patience.
// It reports whether the gate was open.
func (g *Gate) Close(patience time.Duration) bool {
	o := g.swap(nil)
	if o == nil {
		return false
	}
	o.close()
	defer time.AfterFunc(patience, o.cut).Stop()
	o.requests.Wait()
	return true
}

type leaveKey struct{}

// Leave makes the request of ctx, if there is one, a request that [Gate.Close] neither waits for nor interrupts.
func Leave(ctx context.Context) {
	if leave, ok := ctx.Value(leaveKey{}).(func()); ok {
		leave()
	}
}

// Pass serves r with h if the gate is open, and reports whether it was.
// An endless request only listens, so it is ended as soon as the gate closes.
func (g *Gate) Pass(w http.ResponseWriter, r *http.Request, endless bool, h http.HandlerFunc) bool {
	g.mu.Lock()
	o := g.open
	if o == nil {
		g.mu.Unlock()
		return false
	}
	o.requests.Add(1)
	g.mu.Unlock()

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	end, interrupt := o.closing, cancel
	if !endless {
		end, interrupt = o.cutOff, func() {
			cancel()
			control := http.NewResponseController(w) // a context interrupts neither an upload nor a download
			_, _ = control.SetReadDeadline(time.Now()), control.SetWriteDeadline(time.Now().Add(time.Second))
		}
	}
	stop := context.AfterFunc(end, interrupt)
	leave := sync.OnceFunc(func() {
		stop()
		o.requests.Done()
	})
	defer leave()
	h(w, r.WithContext(context.WithValue(ctx, leaveKey{}, leave)))
	return true
}
