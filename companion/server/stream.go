package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
)

// keepAlive is how often a waiting client hears from us. Until then a failure can still have its own HTTP status.
const keepAlive = 20 * time.Second

// An eventStream writes one client's server-sent events.
type eventStream struct {
	*completion
	w       http.ResponseWriter
	pending []byte
	err     error

	open              bool // the headers have gone
	role, text, calls bool // what has been sent
}

// stream follows a flight to its end. It returns an error only while nothing has been sent.
func (s *Server) stream(w http.ResponseWriter, r *http.Request, c *completion, f *flight) error {
	out := &eventStream{completion: c, w: w}
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	for seen := 0; ; {
		state, changed := f.watch()
		if state.err != nil && !out.open && len(state.deltas) == 0 {
			return state.err
		}
		for ; seen < len(state.deltas); seen++ {
			out.delta(state.deltas[seen])
		}
		if state.err != nil {
			s.log(r, state.err)
			out.fail(state.err)
		} else if state.done {
			out.finish(state.reply)
		}
		if out.flush(); out.err != nil || state.done {
			return nil
		}
		select {
		case <-changed:
		case <-ticker.C:
			out.pending = append(out.pending, ": keep-alive\n\n"...)
		case <-r.Context().Done():
			return nil
		}
	}
}

func (e *eventStream) delta(d model.Delta) {
	if d.IsZero() && e.role {
		return
	}
	chunk := model.Chunk{Delta: d, Model: e.model, Extra: e.stamp}
	if !e.role {
		chunk.Role = model.Assistant
	}
	e.role, e.text, e.calls = true, e.text || d.Text != "", e.calls || len(d.ToolCalls) > 0
	e.event(chunk)
}

// finish ends the stream. The engine has saved the exchange by now.
func (e *eventStream) finish(reply *companion.Reply) {
	response := reply.Response
	var rest model.Delta // what the engine held back
	if !e.text {
		rest.Text = response.Message.Content()
	}
	if !e.calls {
		for i, call := range response.Message.ToolCalls {
			rest.ToolCalls = append(rest.ToolCalls, model.ToolCallDelta{Index: i, ToolCall: call})
		}
	}
	e.delta(rest)
	finish := response.Finish
	if finish == "" {
		finish = model.FinishStop
	}
	e.event(model.Chunk{Finish: finish, Model: e.model, Extra: e.closing(reply)})
	if e.usage {
		e.event(model.Chunk{Usage: response.Usage, Model: e.model, Extra: e.stamp})
	}
	e.pending = append(e.pending, "data: [DONE]\n\n"...)
}

// fail ends the stream with an error event, and with neither a finish reason nor [DONE].
func (e *eventStream) fail(err error) {
	failure := *ErrorOf(err)
	// An event has no status line, and some clients read the status from the message to decide on a retry.
	failure.Message = fmt.Sprintf("%d %s", failure.Status, failure.Message)
	e.event(failure.body())
}

func (e *eventStream) event(v any) {
	data, err := json.Marshal(v)
	if err != nil {
		e.err = err
		return
	}
	e.pending = fmt.Appendf(e.pending, "data: %s\n\n", data)
}

func (e *eventStream) flush() {
	if len(e.pending) == 0 || e.err != nil {
		return
	}
	if !e.open {
		e.open = true
		e.w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		e.w.Header().Set("Cache-Control", "no-store")
		e.w.Header().Set("X-Accel-Buffering", "no")
	}
	e.err, e.pending = write(e.w, e.pending), e.pending[:0]
}
