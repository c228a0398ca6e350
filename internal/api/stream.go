package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"sync"
	"time"
)

const (
	keepAlive    = 20 * time.Second
	writeTimeout = 30 * time.Second // for one event, or one piece of a download
)

// An Event is one server-sent event. It has one field, and the last has a result or an error.
type Event[T any] struct {
	Delta    string    `json:"delta,omitempty"`
	Progress *Progress `json:"progress,omitempty"`
	Result   *T        `json:"result,omitempty"`
	Error    *Failure  `json:"error,omitempty"`
}

// Progress says how much of some work is done.
type Progress struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}

// A Failure ends a stream.
type Failure struct {
	Message string `json:"message"`
	Code    string `json:"code"`
}

// Events is the stream to one client. It is safe for concurrent use.
type Events struct {
	mu      sync.Mutex
	w       http.ResponseWriter
	open    bool
	err     error
	percent int64 // the last one sent, plus 1
}

// Stream makes a route that sends events while do works, and then its result.
// An error before the first event has its own status.
func Stream[In, Out any](pattern, summary string, do func(*Call, In, *Events) (Out, error)) Route {
	r := Route{Pattern: pattern, summary: summary, in: reflect.TypeFor[In](), events: reflect.TypeFor[Event[Out]]()}
	r.serve = func(c *Call) error {
		in, err := read[In](c)
		if err != nil {
			return err
		}
		events := &Events{w: c.Writer}
		_, isFile := any(in).(Upload)
		stop := events.keepAlive(isFile)
		defer stop()
		out, err := do(c, in, events)
		switch stop(); {
		case err == nil:
			_ = events.send(Event[Out]{Result: &out}) // a client that has gone needs no answer
		case !events.open:
			return err
		default:
			e := refusal(err)
			_ = events.send(Event[Out]{Error: &Failure{e.Message, e.Code}})
		}
		return nil
	}
	return r
}

// keepAlive sends comments until stop is called. An answer must not begin before an upload has ended.
func (e *Events) keepAlive(onceOpen bool) (stop func()) {
	done, ticker := make(chan struct{}), time.NewTicker(keepAlive)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				e.mu.Lock()
				if e.open || !onceOpen {
					e.write(": keep-alive")
				}
				e.mu.Unlock()
			}
		}
	})
	return sync.OnceFunc(func() {
		ticker.Stop()
		close(done)
		running.Wait()
	})
}

// Progress tells the client how far the work is, once for each percent.
func (e *Events) Progress(done, total int64) {
	percent := 1 + 100*done/max(total, 1)
	e.mu.Lock()
	news := percent != e.percent
	e.percent = percent
	e.mu.Unlock()
	if news {
		_ = e.send(Event[None]{Progress: &Progress{min(done, total), total}}) // the work ends with the request's context
	}
}

func (e *Events) send(event any) error {
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.write("data: " + string(data))
	return e.err
}

func (e *Events) write(line string) {
	if e.err != nil {
		return
	}
	if h := e.w.Header(); !e.open {
		e.open = true
		h.Set("Content-Type", "text/event-stream; charset=utf-8")
		h.Set("Cache-Control", "no-store")
		h.Set("X-Accel-Buffering", "no")
	}
	control := http.NewResponseController(e.w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every ResponseWriter has deadlines
	if _, e.err = fmt.Fprintf(e.w, "%s\n\n", line); e.err == nil {
		e.err = control.Flush()
	}
	_ = control.SetWriteDeadline(time.Time{})
}
