package server

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/companion-go/companion/companion"
)

const (
	defaultListed = 50
	maxListed     = 500
)

// routeLife mounts what the engine offers beside OpenAI's protocol.
func (s *Server) routeLife() {
	s.route("POST /v1/turn", s.textTurn)
	s.route("POST /v1/observe", s.remembering(s.observe))
	s.route("POST /v1/greeting", s.greeting)
	s.route("GET /v1/mood", s.remembering(asking(s, (*companion.Engine).Mood)))
	s.route("GET /v1/continuity", s.remembering(asking(s, (*companion.Engine).Continuity)))
	s.route("GET /v1/pictures/{hash}", s.remembering(s.picture))
	s.route("GET /v1/traces", s.remembering(s.traces))
	s.route("GET /v1/traces/{id}", s.remembering(s.trace))
	s.route("GET /v1/usage", s.remembering(s.usage))
	s.routeCare()
}

type handler = func(http.ResponseWriter, *http.Request) error

// remembering refuses a route that needs the store while there is none.
func (s *Server) remembering(h handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if s.backend().Store == nil {
			return errNoMemory
		}
		return h(w, r)
	}
}

func respond(w http.ResponseWriter, v any, err error) error {
	if err == nil {
		WriteJSON(w, http.StatusOK, v)
	}
	return err
}

// readInput reads an input for the caller's own view.
func readInput(w http.ResponseWriter, r *http.Request) (in companion.Input, err error) {
	if err := ReadJSON(w, r, &in); err != nil {
		return in, err
	}
	if in.View != nil || in.Scope.Owner != "" || in.Scope.Pool != "" || in.Request != nil {
		return in, malformed("scope and view come from the token, and a whole request goes to /v1/chat/completions")
	}
	in.View = new(ViewOf(r.Context()))
	return in, nil
}

func (s *Server) textTurn(w http.ResponseWriter, r *http.Request) error {
	in, err := readInput(w, r)
	if err != nil {
		return err
	}
	reply, err := s.backend().Engine.Chat(r.Context(), in, nil)
	return respond(w, reply, err)
}

func (s *Server) observe(w http.ResponseWriter, r *http.Request) error {
	in, err := readInput(w, r)
	if err != nil {
		return err
	}
	return respond(w, struct{}{}, s.backend().Engine.Observe(r.Context(), in))
}

func (s *Server) greeting(w http.ResponseWriter, r *http.Request) error {
	in, err := readInput(w, r)
	if err != nil {
		return err
	}
	text, err := s.backend().Engine.Greet(r.Context(), in)
	return respond(w, map[string]string{"text": text}, err)
}

// asking serves a question about the persona, session, group and speaker that the URL's query names.
func asking[T any](s *Server, ask func(*companion.Engine, context.Context, companion.Input) (T, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		q := r.URL.Query()
		in := companion.Input{View: new(ViewOf(r.Context())), PersonaName: q.Get("persona"), Session: q.Get("session"),
			Speaker: companion.Speaker{ID: q.Get("speaker")}}
		if q.Has("group") {
			in.Group = &companion.Group{ID: q.Get("group")}
		}
		answer, err := ask(s.backend().Engine, r.Context(), in)
		return respond(w, answer, err)
	}
}

func (s *Server) picture(w http.ResponseWriter, r *http.Request) error {
	data, mediaType, err := s.backend().Engine.Picture(r.Context(), ViewOf(r.Context()), r.PathValue("hash"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", mediaType)
	w.Header().Set("Content-Security-Policy", "sandbox")
	w.Header().Set("Cache-Control", "no-store") // a cached copy would outlive a forget
	_, _ = w.Write(data)                        // a client that has gone needs no answer
	return nil
}

// limitOf returns how many items a list is to have at most.
func limitOf(r *http.Request) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), strconv.Itoa(defaultListed)))
	if err != nil || limit < 1 || limit > maxListed {
		return 0, malformed("limit must be from 1 to %d", maxListed)
	}
	return limit, nil
}

func (s *Server) traces(w http.ResponseWriter, r *http.Request) error {
	limit, err := limitOf(r)
	if err != nil {
		return err
	}
	traces, err := s.flushed(r).Traces(r.Context(), ViewOf(r.Context()), limit)
	return respond(w, map[string]any{"traces": traces}, err)
}

func (s *Server) trace(w http.ResponseWriter, r *http.Request) error {
	trace, err := s.flushed(r).Trace(r.Context(), ViewOf(r.Context()), r.PathValue("id"))
	return respond(w, trace, err)
}

// flushed returns the engine once it has written the traces of the turns just made, or after a short try.
func (s *Server) flushed(r *http.Request) *companion.Engine {
	engine := s.backend().Engine
	ctx, cancel := context.WithTimeout(r.Context(), time.Second)
	defer cancel()
	_ = engine.Flush(ctx) // the older traces can still be read
	return engine
}

func (s *Server) usage(w http.ResponseWriter, r *http.Request) error {
	since, err := time.Parse(time.DateOnly, cmp.Or(r.URL.Query().Get("since"), "0001-01-01"))
	if err != nil {
		return malformed("since must be a date such as 2026-01-31")
	}
	spent, err := s.backend().Engine.Usage(r.Context(), ViewOf(r.Context()).Scope.Owner, since)
	return respond(w, map[string]any{"usage": spent}, err)
}
