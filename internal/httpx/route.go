// Package httpx is the one kind of HTTP route in this module.
//
// A [Route] is made from a typed function, so one declaration both serves an operation and
// documents it in [OpenAPI]. All routes share the body reader, the JSON writer and [Events].
package httpx

import (
	"cmp"
	"net/http"
	"reflect"
	"slices"

	"github.com/companion-go/companion/memory"
)

// None is the type of a body that a route does not take, and of an empty answer.
type None struct{}

// Upload is the type of a body that is a file's bytes. The route reads them from [Call.Body].
type Upload struct{}

// An Object is any JSON object.
type Object = map[string]any

// An Audience says who may call a route.
type Audience int

// The audiences.
const (
	AnyToken Audience = iota // each within its own view
	Owner                    // see [OwnerOnly]
	Anyone                   // with no token
)

// A Route is one operation. Its methods return a changed copy.
type Route struct {
	Pattern   string // as for [http.ServeMux]
	Audience  Audience
	BodyLimit int64 // in bytes; if 0, the server's

	// Errors gives an error its status and code, and Fail answers with it. A server sets both when it mounts
	// the route. A route that brings its own Fail is documented as having errors of another shape.
	Errors func(error) *Error
	Fail   func(*Call, error)

	summary string
	query   []string
	in, out reflect.Type
	event   reflect.Type // of each event, if the answer can be a stream
	media   string       // of an answer that is not JSON
	status  int          // of success; if 0, 200
	strict  bool
	foreign bool
	serve   func(*Call) error
}

// Custom makes a route whose body is an In, and whose answer do writes itself.
// [Route.Answers], [Route.Emits] and [Route.Status] document that answer.
func Custom[In any](pattern, summary string, do func(*Call, In) error) Route {
	return Route{Pattern: pattern, summary: summary, in: reflect.TypeFor[In](), serve: func(c *Call) error {
		var in In
		if err := c.read(&in); err != nil {
			return err
		}
		return do(c, in)
	}}
}

// JSON makes a route that answers with what do returns.
func JSON[In, Out any](pattern, summary string, do func(*Call, In) (Out, error)) Route {
	return Custom(pattern, summary, func(c *Call, in In) error {
		out, err := do(c, in)
		if err == nil {
			err = WriteJSON(c.Writer, cmp.Or(c.route.status, http.StatusOK), out)
		}
		return err
	}).Answers(*new(Out))
}

// File makes a route that reads no body, and whose answer of that media type do writes itself.
func File(pattern, summary, mediaType string, do func(*Call) error) Route {
	return Route{Pattern: pattern, summary: summary, in: reflect.TypeFor[None](), media: mediaType, serve: do}
}

// Handler makes a route of h, which does all the reading and writing. In is the documented body.
func Handler[In any](pattern, summary, mediaType string, h http.Handler) Route {
	r := File(pattern, summary, mediaType, func(c *Call) error {
		h.ServeHTTP(c.Writer, c.Request)
		return nil
	})
	r.in, r.foreign = reflect.TypeFor[In](), true
	return r
}

// Query names the route's query parameters and headers, which [parameters] describes.
func (r Route) Query(names ...string) Route { r.query = slices.Concat(r.query, names); return r }

// MaxBody replaces the server's limit on the body.
func (r Route) MaxBody(bytes int64) Route { r.BodyLimit = bytes; return r }

// Open lets anyone call the route.
func (r Route) Open() Route { r.Audience = Anyone; return r }

// Strict refuses a body with an unknown field, such as a misspelt "dry_run", and allows an empty body.
func (r Route) Strict() Route { r.strict = true; return r }

// Answers documents the JSON answer as having the type of sample.
func (r Route) Answers(sample any) Route { r.out = reflect.TypeOf(sample); return r }

// Emits documents the answer as events that have the type of sample.
func (r Route) Emits(sample any) Route { r.event = reflect.TypeOf(sample); return r }

// Status documents the status of success, which a [JSON] route then sends.
func (r Route) Status(status int) Route { r.status = status; return r }

// FailWith gives the route errors of another shape than the server's.
func (r Route) FailWith(fail func(*Call, error)) Route { r.Fail, r.foreign = fail, true; return r }

// Guarded returns the routes with check run first, before the body is read. Its error refuses the call.
func Guarded(check func(*Call) error, routes ...Route) (guarded []Route) {
	for _, r := range routes {
		serve := r.serve
		r.serve = func(c *Call) error {
			if err := check(c); err != nil {
				return err
			}
			return serve(c)
		}
		guarded = append(guarded, r)
	}
	return guarded
}

// OwnerOnly returns the routes for callers who have the view owner. Others get 403 with code.
func OwnerOnly(owner memory.View, code string, routes ...Route) []Route {
	routes = Guarded(func(c *Call) error {
		if c.View.Key() != owner.Key() {
			return Refuse(http.StatusForbidden, code, "this route needs the owner's own token, the one in token.txt")
		}
		return nil
	}, routes...)
	for i := range routes {
		routes[i].Audience = Owner
	}
	return routes
}

// Mount adds each route to a server or a mux.
func Mount(mux interface{ Handle(string, http.Handler) }, routes ...Route) {
	for _, r := range routes {
		mux.Handle(r.Pattern, r)
	}
}

// ServeHTTP implements [http.Handler].
func (r Route) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	ctx := req.Context()
	c := &Call{Context: ctx, View: ViewOf(ctx), Request: req, Writer: w, route: r}
	if err := r.serve(c); err != nil {
		r.Fail(c, err)
	}
}
