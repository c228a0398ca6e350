package httpx

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/internal/wait"
)

// KeepAlive is how often a client that waits for events is sent a comment.
const KeepAlive = 20 * time.Second

// Events writes server-sent events to one client. It is safe for concurrent use.
// The answer begins with the first write; until then, an error can still have its own status.
type Events struct {
	mu      sync.Mutex
	w       http.ResponseWriter
	begun   atomic.Bool
	err     error
	percent atomic.Int64 // the last progress sent, plus 1
}

// Events returns the call's answer as a stream.
func (c *Call) Events() *Events { return &Events{w: c.Writer} }

// Send writes v as the data of one event, after any fields such as "event: message".
func (e *Events) Send(v any, fields ...string) {
	data, err := json.Marshal(v)
	e.write(strings.Join(append(fields, "data: "+string(data)), "\n"), err)
}

// Line writes an event that is not JSON, or a comment.
func (e *Events) Line(text string) { e.write(text, nil) }

// Begun reports whether the answer has begun.
func (e *Events) Begun() bool { return e.begun.Load() }

// Err returns the first failure, after which nothing more is written.
func (e *Events) Err() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err
}

func (e *Events) write(text string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.err = cmp.Or(e.err, err); e.err != nil {
		return
	}
	if h := e.w.Header(); !e.begun.Swap(true) {
		h.Set("Content-Type", "text/event-stream; charset=utf-8")
		h.Set("Cache-Control", "no-store")
		h.Set("X-Accel-Buffering", "no")
	}
	e.err = write(e.w, []byte(text+"\n\n"))
}

// An event of a [Stream] has one field. The last has a result or an error.
type event[T any] struct {
	Delta    string    `json:"delta,omitempty"`
	Progress *progress `json:"progress,omitempty"`
	Result   *T        `json:"result,omitempty"`
	Error    *failure  `json:"error,omitempty"`
}

type progress struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}

type failure struct {
	Message string           `json:"message"`
	Code    string           `json:"code"`
	Problem *problem.Problem `json:"problem,omitempty"`
}

// Stream makes a route that sends events while do works, and then its result or its error.
func Stream[In, Out any](pattern, summary string, do func(*Call, In, *Events) (Out, error)) Route {
	return Custom(pattern, summary, func(c *Call, in In) error {
		events := c.Events()
		_, isFile := any(in).(Upload)
		stop := events.keepAlive(!isFile) // an answer must not begin before an upload has ended
		defer stop()
		out, err := do(c, in, events)
		switch stop(); {
		case err == nil:
			events.Send(event[Out]{Result: &out})
		case !events.Begun():
			return err
		default:
			e := c.route.Errors(err)
			events.Send(event[Out]{Error: &failure{e.Message, e.Code, e.Problem}})
		}
		return nil
	}).Emits(event[Out]{})
}

// keepAlive sends comments until stop is called. Unless mayBegin is set, it waits for the first event.
func (e *Events) keepAlive(mayBegin bool) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for wait.For(ctx, KeepAlive) == nil {
			if e.Begun() || mayBegin {
				e.Line(": keep-alive")
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// Delta sends a piece of text in a [Stream]. It fails once the client has gone.
func (e *Events) Delta(text string) error {
	if text != "" {
		e.Send(event[None]{Delta: text})
	}
	return e.Err()
}

// Progress tells the client of a [Stream] how far the work is, once for each percent.
func (e *Events) Progress(done, total int64) {
	if percent := 1 + 100*done/max(total, 1); e.percent.Swap(percent) != percent {
		e.Send(event[None]{Progress: &progress{min(done, total), total}})
	}
}
