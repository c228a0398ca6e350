// Package api is the management API below /api, and the OpenAPI document of the whole server.
//
// A [Route] is made from a typed function, so one declaration both serves and documents it.
// This package has the routes that need only a [server.Backend]; package app adds those of settings and upkeep.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// None is the type of a body that a route does not take, and of an empty answer.
type None struct{}

// Upload is the type of a body that is a file's bytes. The route reads them from the request.
type Upload struct{}

// An audience says who may call a route.
type audience int

const (
	ownerOnly audience = iota
	anyToken           // each within its view
	anyone
)

// A Route is one operation. Those that this package serves are the owner's alone.
type Route struct {
	Pattern string // as for [http.ServeMux], with a method
	summary string
	query   []string
	in, out reflect.Type
	events  reflect.Type // of a stream's events, if the answer can be one
	media   string       // of an answer that is not JSON
	foreign bool         // its refusals may have another protocol's shape
	status  int          // of success; if 0, 200

	audience  audience
	storeless bool
	maxBody   int64
	serve     func(*Call) error // nil for a route that is only described here
}

// Query names the route's query parameters, which [parameters] describes.
func (r Route) Query(names ...string) Route { r.query = slices.Concat(r.query, names); return r }

func (r Route) shared() Route { r.audience = anyToken; return r }

// Storeless lets the route answer while there is no store.
func (r Route) Storeless() Route { r.storeless = true; return r }

// MaxBody replaces the server's limit on the body.
func (r Route) MaxBody(bytes int64) Route { r.maxBody = bytes; return r }

func (r Route) open() Route { r.audience = anyone; return r }

// Describe documents a route that is served elsewhere.
func Describe[In, Out any](pattern, summary string) Route {
	return Route{Pattern: pattern, summary: summary, in: reflect.TypeFor[In](), out: reflect.TypeFor[Out]()}
}

// JSON makes a route that answers with what do returns.
func JSON[In, Out any](pattern, summary string, do func(*Call, In) (Out, error)) Route {
	r := Describe[In, Out](pattern, summary)
	r.serve = func(c *Call) error {
		in, err := read[In](c)
		if err != nil {
			return err
		}
		out, err := do(c, in)
		if err == nil {
			server.WriteJSON(c.Writer, http.StatusOK, out)
		}
		return err
	}
	return r
}

// File makes a route whose answer do writes itself.
func File(pattern, summary, mediaType string, do func(*Call) error) Route {
	return Route{Pattern: pattern, summary: summary, in: reflect.TypeFor[None](), media: mediaType, serve: do}
}

// read decodes the body. A misspelt field is refused, since one such as "dry_run" must not go unheard.
func read[In any](c *Call) (in In, err error) {
	if _, isFile := any(in).(Upload); isFile || c.Request.ContentLength == 0 {
		return in, nil
	}
	var raw json.RawMessage
	if err := server.ReadJSON(c.Writer, c.Request, &raw); err != nil {
		return in, err
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.DisallowUnknownFields()
	err = dec.Decode(&in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return in, Invalid("%s cannot be a JSON %s", strings.TrimSpace("the body's "+mismatch.Field), mismatch.Value)
	} else if err != nil {
		return in, Invalid("%.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return in, nil
}

// Refuse returns an error that the client gets with that status and code.
func Refuse(status int, code, format string, args ...any) error {
	return &server.Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a malformed request.
func Invalid(format string, args ...any) error {
	return Refuse(http.StatusBadRequest, "invalid_request", format, args...)
}

var knownErrors = []struct {
	err    error
	status int
	code   string
}{
	{catalog.ErrNotFound, http.StatusNotFound, "not_found"},
	{catalog.ErrExists, http.StatusConflict, "exists"},
	{catalog.ErrRefused, http.StatusBadRequest, "invalid_request"},
	{catalog.ErrNoStore, http.StatusServiceUnavailable, "no_memory"},
	{persona.ErrInvalid, http.StatusBadRequest, "invalid_request"},
	{importer.ErrOption, http.StatusBadRequest, "invalid_request"},
	{memory.ErrNewer, http.StatusBadRequest, "invalid_request"},
	{memory.ErrDamaged, http.StatusUnprocessableEntity, "damaged"},
	{memory.ErrInUse, http.StatusConflict, "in_use"},
	{memory.ErrJobTaken, http.StatusConflict, "in_use"},
	{review.ErrNoModel, http.StatusServiceUnavailable, "no_model"},
	{review.ErrUnusable, http.StatusBadGateway, "upstream_unreadable"},
	{review.ErrDeferred, http.StatusTooManyRequests, "deferred"},
}

// refusal gives a status to the errors that package server does not know.
func refusal(err error) *server.Error {
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			return &server.Error{Status: known.status, Code: known.code, Message: err.Error()}
		}
	}
	return server.ErrorOf(err)
}

// A Backend is what the routes work on.
type Backend struct {
	server.Backend
	Owner    memory.View // whoever has this view administers
	Language string      // of the built-in persona, for owners who have none
	NoModel  error       // says what to set, if there is no chat model
	Reviewer func() (*review.Reviewer, error)
	Now      func() time.Time // in the owner's zone
}

// A Call is one request. It is the request's context too.
type Call struct {
	context.Context
	Backend
	View    memory.View
	Request *http.Request
	Writer  http.ResponseWriter
}

// Mount adds the routes to s, and their document at /openapi.json.
func Mount(s *server.Server, backend func() Backend, routes []Route) {
	document := sync.OnceValues(func() ([]byte, error) { return describe(routes) })
	s.HandleOpen("GET /openapi.json", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		data, err := document()
		if err != nil {
			server.WriteError(w, err)
			return
		}
		w.Header().Set("Content-Type", jsonType)
		_, _ = w.Write(append(slices.Clip(data), '\n')) // a client that has gone needs no answer
	}))
	for _, route := range routes {
		if route.serve == nil {
			continue
		}
		s.HandleFunc(route.Pattern, route.maxBody, func(w http.ResponseWriter, r *http.Request) error {
			c := &Call{Context: r.Context(), Backend: backend(), View: server.ViewOf(r.Context()), Request: r, Writer: w}
			switch {
			case c.View.Key() != c.Owner.Key():
				return Refuse(http.StatusForbidden, "owner_only", "this route needs the owner's own token")
			case c.Store == nil && !route.storeless:
				return Refuse(http.StatusServiceUnavailable, "no_memory", "the memory is not available; GET /health says why")
			}
			if err := route.serve(c); err != nil {
				return refusal(err)
			}
			return nil
		})
	}
}
