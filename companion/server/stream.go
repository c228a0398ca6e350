package server

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// keepAlive is how often a waiting client hears from us. Until then a failure can still have its own HTTP status.
const keepAlive = 20 * time.Second

// A protocol words one turn for one client, whole or as events.
type protocol interface {
	whole(*companion.Reply) any
	delta(*eventStream, model.Delta)
	finish(*eventStream, *companion.Reply)
	fail(*eventStream, Error)
}

// answer runs the turn of a client's request, or joins the same one in progress.
// It returns an error only while nothing has been sent.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, body []byte, req *model.Request, stream bool, p protocol) error {
	view, session := ViewOf(r.Context()), r.Header.Get(sessionHeader)
	for name, value := range map[string]string{sessionHeader: session, "model": req.Model} {
		if len(value) > memory.MaxName {
			return malformed("%s has %d bytes; the limit is %d", name, len(value), memory.MaxName)
		}
	}
	key := flightKey{view.Scope.Owner, view.Key(), session, r.Pattern, sha256.Sum256(body)}
	f, err := s.flights.join(r.Context(), key, func(ctx context.Context, emit func(model.Delta) error) (*companion.Reply, error) {
		if !stream {
			emit = nil // with nothing sent on, a cut answer can still be retried
		}
		return s.turn(ctx, companion.Input{View: &view, Session: session, Request: req}, emit)
	})
	if err != nil {
		return err
	}
	defer s.flights.leave(f)
	if stream {
		return s.stream(w, r, f, p)
	}
	for {
		state, changed := f.watch()
		if state.err != nil {
			return state.err
		}
		if state.done {
			WriteJSON(w, http.StatusOK, p.whole(state.reply))
			return nil
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return nil
		}
	}
}

// stream follows a flight to its end.
func (s *Server) stream(w http.ResponseWriter, r *http.Request, f *flight, p protocol) error {
	out := &eventStream{w: w}
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	text, calls := false, false // what has been sent
	for seen := 0; ; {
		state, changed := f.watch()
		if state.err != nil && !out.open && len(state.deltas) == 0 {
			return state.err
		}
		for _, d := range state.deltas[seen:] {
			text, calls = text || d.Text != "", calls || len(d.ToolCalls) > 0
			p.delta(out, d)
		}
		if seen = len(state.deltas); state.err != nil {
			s.log(r, state.err)
			failure := *ErrorOf(state.err)
			// An event has no status line, and some clients read the status from the message to decide on a retry.
			failure.Message = fmt.Sprintf("%d %s", failure.Status, failure.Message)
			p.fail(out, failure)
		} else if state.done {
			p.delta(out, rest(state.reply.Response, text, calls))
			p.finish(out, state.reply)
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

// rest returns what of an answer has not been streamed, given whether its text and its calls have.
func rest(answer *model.Response, text, calls bool) (d model.Delta) {
	if !text {
		d.Text = answer.Message.Content()
	}
	if !calls {
		for i, call := range answer.Message.ToolCalls {
			d.ToolCalls = append(d.ToolCalls, model.ToolCallDelta{Index: i, ToolCall: call})
		}
	}
	return d
}

// An eventStream writes one client's server-sent events.
type eventStream struct {
	w       http.ResponseWriter
	pending []byte
	err     error
	open    bool // the headers have gone
}

func (e *eventStream) event(name string, v any) {
	data, err := json.Marshal(v)
	if err != nil {
		e.err = err
		return
	}
	if name != "" {
		e.pending = fmt.Appendf(e.pending, "event: %s\n", name)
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
