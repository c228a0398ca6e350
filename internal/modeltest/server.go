package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"

	"github.com/companion-go/companion/companion/model"
)

// A Server is a scripted OpenAI-style provider on a loopback port. Besides chat it serves
// /models, and /embeddings with the [Vector] of each text, listed in reverse order.
type Server struct {
	Script
	URL string // the base URL, ending in /v1

	server   *httptest.Server
	bodies   []string
	headers  []http.Header
	embedded [][]string
}

// NewServer starts a server that gives the replies in order. It stops with the test.
func NewServer(t testing.TB, replies ...Reply) *Server {
	t.Helper()
	s := &Server{}
	s.Push(replies...)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	mux.HandleFunc("POST /v1/embeddings", s.embeddings)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, map[string]any{"object": "list", "data": []any{map[string]any{"id": "scripted"}}})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections() // releases calls that are still paused
		server.Close()
	})
	s.server, s.URL = server, server.URL+"/v1"
	return s
}

// HangUp closes every connection that is open now, idle ones too.
func (s *Server) HangUp() { s.server.CloseClientConnections() }

// Bodies returns the chat requests so far, exactly as they came.
func (s *Server) Bodies() (bodies []string) {
	s.update(func() { bodies = slices.Clone(s.bodies) })
	return bodies
}

// Headers returns the headers of the chat requests so far.
func (s *Server) Headers() (headers []http.Header) {
	s.update(func() { headers = slices.Clone(s.headers) })
	return headers
}

// Embedded returns the texts of each embeddings request so far.
func (s *Server) Embedded() (batches [][]string) {
	s.update(func() { batches = slices.Clone(s.embedded) })
	return batches
}

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	var req model.Request
	body, err := io.ReadAll(r.Body)
	if err = cmp.Or(err, json.Unmarshal(body, &req)); err != nil {
		refuse(w, Fail(http.StatusBadRequest, err.Error()))
		return
	}
	s.update(func() { s.bodies, s.headers = append(s.bodies, string(body)), append(s.headers, r.Header.Clone()) })
	reply := s.next(&req)
	switch {
	case s.pause(r.Context(), reply.Wait) != nil:
	case reply.Raw != "":
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.Raw)
	case reply.Status != 0:
		refuse(w, reply)
	case string(req.Extra["stream"]) == "true":
		s.stream(w, r, reply)
	case s.play(r.Context(), reply, nil) != nil:
		panic(http.ErrAbortHandler)
	default:
		answer(w, http.StatusOK, reply.response())
	}
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request, reply Reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	whole := reply.response()
	send := func(chunk model.Chunk) error {
		chunk.Model = whole.Model
		data, err := json.Marshal(chunk)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data) // Flush reports a failure
		return cmp.Or(err, http.NewResponseController(w).Flush())
	}
	if send(model.Chunk{Role: model.Assistant}) != nil ||
		s.play(r.Context(), reply, func(d model.Delta) error { return send(model.Chunk{Delta: d}) }) != nil ||
		send(model.Chunk{Finish: whole.Finish}) != nil || send(model.Chunk{Usage: whole.Usage}) != nil {
		return
	}
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}

func (s *Server) embeddings(w http.ResponseWriter, r *http.Request) {
	var req struct{ Input []string }
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		refuse(w, Fail(http.StatusBadRequest, err.Error()))
		return
	}
	s.update(func() { s.embedded = append(s.embedded, req.Input) })
	var data []any
	for i, text := range slices.Backward(req.Input) {
		data = append(data, map[string]any{"index": i, "embedding": Vector(text)})
	}
	answer(w, http.StatusOK, map[string]any{"object": "list", "data": data})
}

func refuse(w http.ResponseWriter, reply Reply) {
	if reply.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(reply.RetryAfter))
	}
	answer(w, reply.Status, map[string]any{"error": map[string]any{"message": reply.Error}})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
