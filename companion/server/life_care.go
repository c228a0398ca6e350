package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/care"
)

var errNoCare = refuse(http.StatusServiceUnavailable, "no_care", "this server keeps no diary and sends no check-ins")

// routeCare mounts the diary, the agenda and check-ins.
func (s *Server) routeCare() {
	s.route("GET /v1/diary", s.caring(diary))
	s.route("DELETE /v1/diary/{id}", s.caring(func(c *care.Scheduler, _ http.ResponseWriter, r *http.Request) (any, error) {
		return struct{}{}, c.DeleteEntry(r.Context(), ViewOf(r.Context()), r.PathValue("id"))
	}))
	s.route("GET /v1/agenda", s.caring(func(c *care.Scheduler, _ http.ResponseWriter, r *http.Request) (any, error) {
		return c.Agenda(r.Context(), ViewOf(r.Context()))
	}))
	s.route("GET /v1/care", s.caring(func(c *care.Scheduler, _ http.ResponseWriter, r *http.Request) (any, error) {
		return c.State(r.Context(), ViewOf(r.Context()))
	}))
	s.route("PATCH /v1/care", s.caring(configureCare))
	s.route("GET /v1/care/events", s.remembering((&careEvents{Server: s}).serve))
	s.route("GET /v1/outbox", s.caring(outbox))
	s.route("POST /v1/outbox/{id}/confirm", s.caring(func(c *care.Scheduler, _ http.ResponseWriter, r *http.Request) (any, error) {
		return c.Confirm(r.Context(), ViewOf(r.Context()), r.PathValue("id"))
	}))
}

// caring serves what answer returns, if there is a scheduler to ask.
func (s *Server) caring(answer func(*care.Scheduler, http.ResponseWriter, *http.Request) (any, error)) handler {
	return s.remembering(func(w http.ResponseWriter, r *http.Request) error {
		scheduler := s.backend().Care
		if scheduler == nil {
			return errNoCare
		}
		v, err := answer(scheduler, w, r)
		return respond(w, v, err)
	})
}

func diary(c *care.Scheduler, _ http.ResponseWriter, r *http.Request) (any, error) {
	limit, err := limitOf(r)
	if err != nil {
		return nil, err
	}
	entries, err := c.Diary(r.Context(), ViewOf(r.Context()), care.DiaryQuery{Persona: r.URL.Query().Get("persona"), Limit: limit})
	return map[string]any{"entries": entries}, err
}

func outbox(c *care.Scheduler, _ http.ResponseWriter, r *http.Request) (any, error) {
	limit, err := limitOf(r)
	if err != nil {
		return nil, err
	}
	letters, err := c.Outbox(r.Context(), ViewOf(r.Context()), limit)
	return map[string]any{"messages": letters}, err
}

func configureCare(c *care.Scheduler, w http.ResponseWriter, r *http.Request) (any, error) {
	var change care.Change
	if err := ReadJSON(w, r, &change); err != nil {
		return nil, err
	}
	if change == (care.Change{}) { // a misspelt "enabled": false must not look like success
		return nil, malformed("set enabled, quiet_from, quiet_until, daily_cap, silence_hours or avoid")
	}
	state, err := c.Configure(r.Context(), ViewOf(r.Context()), change)
	if errors.Is(err, care.ErrNarrowView) {
		err = refuse(http.StatusForbidden, "forbidden", "%v", err)
	}
	return state, err
}

// careEvents serves check-ins as server-sent events.
type careEvents struct {
	*Server
	running sync.Map // by *http.Server: a context that ends when it shuts down
}

// stopping returns a channel that is closed when the HTTP server of r shuts down, which would otherwise wait for the stream.
func (e *careEvents) stopping(r *http.Request) <-chan struct{} {
	web, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	running, known := e.running.LoadOrStore(web, ctx)
	if known {
		cancel()
	} else {
		web.RegisterOnShutdown(cancel)
	}
	return running.(context.Context).Done()
}

func (e *careEvents) serve(w http.ResponseWriter, r *http.Request) error {
	stream, view, stopping := e.backend().Events, ViewOf(r.Context()), e.stopping(r)
	if stream == nil {
		return errNoCare
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	if r.Method == http.MethodHead {
		return nil // it would take messages, and show none
	}
	messages, stop := stream.Listen(view)
	defer stop()
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	for event := []byte(": listening\n\n"); write(w, event) == nil; {
		select {
		case m := <-messages:
			data, _ := json.Marshal(m) // it has been stored as JSON already
			event = fmt.Appendf(nil, "event: message\nid: %s\ndata: %s\n\n", m.ID, data)
		case <-ticker.C:
			event = []byte(": keep-alive\n\n")
		case <-r.Context().Done():
			return nil
		case <-stopping:
			return nil
		}
		if now, err := e.auth.Authenticate(r); err != nil || now.Key() != view.Key() {
			return nil //nolint:nilerr // the token has been revoked, and the stream just ends
		}
	}
	return nil
}
