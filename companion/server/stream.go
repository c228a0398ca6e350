package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

// A protocol words one turn for one client, whole or as events.
type protocol interface {
	whole(*companion.Reply) any
	delta(*httpx.Events, model.Delta)
	finish(*httpx.Events, *companion.Reply)
	fail(*httpx.Events, httpx.Error)
}

// answer runs the turn of a client's request, or joins the same one in progress.
// It returns an error only while nothing has been sent.
func (s *Server) answer(c *httpx.Call, req *model.Request, stream bool, p protocol) error {
	view, session := c.View, c.Request.Header.Get(sessionHeader)
	for name, value := range map[string]string{sessionHeader: session, "model": req.Model} {
		if len(value) > memory.MaxName {
			return httpx.Invalid("%s has %d bytes; the limit is %d", name, len(value), memory.MaxName)
		}
	}
	key := flightKey{view.Scope.Owner, view.Key(), session, c.Request.Pattern, sha256.Sum256(c.Raw)}
	f, err := s.flights.join(c, key, func(ctx context.Context, emit func(model.Delta) error) (*companion.Reply, error) {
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
		return s.stream(c, f, p)
	}
	for {
		state, changed := f.watch()
		if state.err != nil {
			return state.err
		}
		if state.done {
			return httpx.WriteJSON(c.Writer, http.StatusOK, p.whole(state.reply))
		}
		select {
		case <-changed:
		case <-c.Done():
			return nil
		}
	}
}

// stream follows a flight to its end.
func (s *Server) stream(c *httpx.Call, f *flight, p protocol) error {
	out := c.Events()
	ticker := time.NewTicker(httpx.KeepAlive)
	defer ticker.Stop()
	text, calls := false, false // what has been sent
	for seen := 0; ; {
		state, changed := f.watch()
		if state.err != nil && !out.Begun() && len(state.deltas) == 0 {
			return state.err
		}
		for _, d := range state.deltas[seen:] {
			text, calls = text || d.Text != "", calls || len(d.ToolCalls) > 0
			p.delta(out, d)
		}
		if seen = len(state.deltas); state.err != nil {
			failure := *errorFor(c, errorOf(state.err, false), state.err)
			s.log(c, &failure, state.err)
			// An event has no status line, and some clients read the status from the message to decide on a retry.
			failure.Message = fmt.Sprintf("%d %s", failure.Status, failure.Message)
			p.fail(out, failure)
		} else if state.done {
			p.delta(out, rest(state.reply.Response, text, calls))
			p.finish(out, state.reply)
		}
		if out.Err() != nil || state.done {
			return nil
		}
		select {
		case <-changed:
		case <-ticker.C:
			out.Line(": keep-alive")
		case <-c.Done():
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
