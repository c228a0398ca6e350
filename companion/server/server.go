package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// defaultMaxBody is the default limit on a request's body, in bytes.
const defaultMaxBody = 32 << 20

// A Backend is what a [Server] serves. Only Engine is required.
type Backend struct {
	Engine   *companion.Engine
	Store    *memory.Store    // if nil, /v1/ingest answers 503
	Ranker   *recall.Ranker   // if nil, /v1/recall answers 503
	Personas *catalog.Catalog // if nil, /v1/models lists the personas in Store and the built-in ones

	Care   *care.Scheduler // if nil, the routes of the diary and of check-ins answer 503
	Events *care.Stream    // the channel behind /v1/care/events; if nil, that answers 503

	// Chat, if not nil, answers chat requests in place of Engine.Chat.
	Chat func(ctx context.Context, in companion.Input, emit func(model.Delta) error) (*companion.Reply, error)
}

// Options configures a [Server]. A nil *Options means all defaults.
type Options struct {
	// Hosts are the names that a Host header may have, besides localhost, loopback
	// addresses and the address at which the request arrived. Ports are ignored.
	Hosts []string
	// Origins are the web origins, such as "https://chat.example.com", that may call besides the server's own.
	Origins []string
	// Checks are run by /health. They join the built-in "model" and "memory", or replace them by name.
	Checks map[string]Check
	// NoModel tells a client what to set when the engine has no model.
	NoModel string

	Version      string           // shown by /health
	Context      int              // the model's context in tokens, shown by /v1/models if not 0
	MaxBody      int64            // in bytes; if 0, 32 MiB
	ReviewedOnly bool             // /v1/recall leaves out messages that review has yet to read
	Zone         *time.Location   // for owners who have none; if nil, the local one
	Logger       *slog.Logger     // if nil, nothing is logged
	Now          func() time.Time // if nil, time.Now
}

// A Server is an [http.Handler] for a companion. It is safe for concurrent use, once its routes are mounted.
type Server struct {
	backend func() Backend
	auth    Authenticator
	options Options
	id      string // marks the model calls made on this server's behalf
	mux     *http.ServeMux
	flights flights
	limits  map[string]int64 // for every mounted pattern: its own limit on the body, or 0
	typed   []httpx.Route    // the routes that [Server.OpenAPI] describes
}

// New returns a server. It calls backend for each request, so the parts can be replaced while it runs.
func New(backend func() Backend, auth Authenticator, opts *Options) *Server {
	s := &Server{backend: backend, auth: auth, options: *cmp.Or(opts, &Options{}), id: rand.Text(),
		mux: http.NewServeMux(), limits: map[string]int64{}}
	o := &s.options
	o.MaxBody = cmp.Or(o.MaxBody, defaultMaxBody)
	o.Zone = cmp.Or(o.Zone, time.Local)
	o.Logger = redact.Logger(o.Logger)
	o.NoModel = cmp.Or(o.NoModel, "no chat model is set: give companion.New a model")
	if o.Now == nil {
		o.Now = time.Now
	}
	httpx.Mount(s, s.builtinRoutes()...)
	return s
}

// Handle mounts h at an [http.ServeMux] pattern, behind every guard. [ViewOf] gives it the caller's view.
func (s *Server) Handle(pattern string, h http.Handler) {
	route, typed := h.(httpx.Route)
	if !typed {
		s.HandleOpen(pattern, s.authenticated(h))
		return
	}
	s.mount(route)
	s.typed = append(s.typed, route)
}

// mount serves a route with the server's table of errors, and a token unless the route is open.
func (s *Server) mount(route httpx.Route) {
	route.Errors = func(err error) *httpx.Error { return diagnosed(err, route.Audience == httpx.Owner) }
	if route.Fail == nil {
		route.Fail = func(c *httpx.Call, err error) {
			if c.Err() == nil {
				s.log(c, route.Errors(err), err)
				WriteError(c.Writer, errorFor(c, route.Errors(err), err))
			}
		}
	}
	if route.Audience == httpx.Anyone {
		s.mux.Handle(route.Pattern, route)
	} else {
		s.mux.Handle(route.Pattern, s.authenticated(route))
	}
	s.limits[route.Pattern] = route.BodyLimit
}

// OpenAPI returns the OpenAPI 3.1 document of the routes that this module's packages have mounted.
func (s *Server) OpenAPI() ([]byte, error) { return httpx.OpenAPI(s.typed) }

// HandleOpen mounts h with no authentication. The Host and Origin guards and the body limit still hold.
func (s *Server) HandleOpen(pattern string, h http.Handler) {
	s.mux.Handle(pattern, h)
	s.limits[pattern] = 0
}

// Routes lists the patterns that are mounted.
func (s *Server) Routes() []string { return slices.Sorted(maps.Keys(s.limits)) }

// HandleFunc is [Server.Handle] for a handler that may return an error in place of answering.
// If maxBody is not 0, it replaces [Options.MaxBody] for this route.
func (s *Server) HandleFunc(pattern string, maxBody int64, h func(http.ResponseWriter, *http.Request) error) {
	s.mount(httpx.File(pattern, "", "", func(c *httpx.Call) error { return h(c.Writer, c.Request) }).MaxBody(maxBody))
}

// log records that cause was answered as e.
func (s *Server) log(c *httpx.Call, e *httpx.Error, cause error) {
	attrs := []any{"route", c.Request.Pattern, "status", e.Status}
	if _, upstream := errors.AsType[*model.StatusError](cause); !upstream {
		attrs = append(attrs, "code", e.Code)
	}
	if e.Status >= http.StatusInternalServerError {
		attrs = append(attrs, "error", cause)
	}
	s.options.Logger.WarnContext(c, "request failed", attrs...)
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := s.admit(w, r); err != nil {
		WriteError(w, err)
		return
	}
	if r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != "" {
		preflight(w, r)
		return
	}
	r = r.WithContext(s.mark(r.Context(), r.Header.Values(viaHeader)))
	pattern := s.Route(r)
	limit := cmp.Or(s.limits[pattern], s.options.MaxBody)
	if r.ContentLength > limit {
		WriteError(w, &http.MaxBytesError{Limit: limit})
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if pattern == "" {
		s.authenticated(http.HandlerFunc(s.noRoute)).ServeHTTP(w, r)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Route returns the pattern that would serve r, or "": a label that metrics can use safely.
func (s *Server) Route(r *http.Request) string {
	_, pattern := s.mux.Handler(r)
	return pattern
}

// noRoute answers in OpenAI's shape where the mux would answer in plain text.
func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		other := r.WithContext(r.Context())
		other.Method = method
		if _, pattern := s.mux.Handler(other); pattern != "" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		WriteError(w, httpx.Refuse(http.StatusNotFound, "not_found",
			"no such route; chat is at POST /v1/chat/completions, so a client's base URL ends in /v1"))
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	WriteError(w, httpx.Refuse(http.StatusMethodNotAllowed, "method_not_allowed", "this route takes %s",
		strings.Join(allowed, " or ")))
}

// Close cancels the chat calls in flight, waits for them and refuses new ones. It does not close the [Backend].
func (s *Server) Close() { s.flights.close() }

// Mark returns a context under which model calls are marked as this server's own, so that one
// which leads back here is refused. Requests have such a context already; give one to background work.
func (s *Server) Mark(ctx context.Context) context.Context { return s.mark(ctx, nil) }
