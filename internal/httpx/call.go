package httpx

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/memory"
)

// A Call is one request. It is the request's context too.
type Call struct {
	context.Context
	View    memory.View // of the caller
	Request *http.Request
	Writer  http.ResponseWriter
	Raw     []byte // the JSON body, as it came

	route Route
}

type viewKey struct{}

// WithView returns a context that carries the caller's view.
func WithView(ctx context.Context, view memory.View) context.Context {
	return context.WithValue(ctx, viewKey{}, view)
}

// ViewOf returns the view that ctx carries, or else the zero view, which sees nothing.
func ViewOf(ctx context.Context) memory.View {
	view, _ := ctx.Value(viewKey{}).(memory.View)
	return view
}

// Path returns a wildcard of the route's pattern.
func (c *Call) Path(name string) string { return c.Request.PathValue(name) }

// Text returns a query parameter.
func (c *Call) Text(name string) string { return c.Request.URL.Query().Get(name) }

// Has reports whether the query has a parameter, even an empty one.
func (c *Call) Has(name string) bool { return c.Request.URL.Query().Has(name) }

// Flag reads a parameter that is true or false.
func (c *Call) Flag(name string, into *bool) (err error) {
	if *into, err = strconv.ParseBool(cmp.Or(c.Text(name), "false")); err != nil {
		return Invalid("%s must be true or false", name)
	}
	return nil
}

// Number reads a wildcard or a parameter that is a whole number. An absent one is 0.
func (c *Call) Number(name string) (int64, error) {
	n, err := strconv.ParseInt(cmp.Or(c.Path(name), c.Text(name), "0"), 10, 64)
	if err != nil || n < 0 {
		return 0, Invalid("%s must be a whole number, 0 or more", name)
	}
	return n, nil
}

// Limit reads the parameter "limit", which is from 1 to most, and 50 if absent.
func (c *Call) Limit(most int) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(c.Text("limit"), "50"))
	if err != nil || limit < 1 || limit > most {
		return 0, Invalid("limit must be from 1 to %d", most)
	}
	return limit, nil
}

// An Error is a refusal as the client sees it. Package server publishes it as server.Error.
type Error struct {
	Status     int
	Code       string
	Message    string
	RetryAfter time.Duration
	Problem    *problem.Problem // for the owner alone
}

func (e *Error) Error() string { return e.Message }

// Refuse returns an error that the client gets with that status and code.
func Refuse(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a malformed request.
func Invalid(format string, args ...any) error {
	return Refuse(http.StatusBadRequest, "invalid_request", format, args...)
}

// Rejected is [Invalid] for an error that has its words already, and perhaps a mark of package problem.
func Rejected(err error) error { return rejection{err} }

type rejection struct{ error }

func (r rejection) Unwrap() []error { return []error{Invalid("%v", r.error), r.error} }

// ErrNoMemory refuses a route that needs the store while there is none.
var ErrNoMemory = Refuse(http.StatusServiceUnavailable, "no_memory",
	"the memory is not available; GET /health says why")

// An ErrorBody is the answer to a refused call, in OpenAI's shape.
type ErrorBody struct {
	Error struct {
		Code    string  `json:"code"`
		Message string  `json:"message"`
		Param   *string `json:"param"`
		Type    string  `json:"type"`

		Problem *problem.Problem `json:"problem,omitempty" jsonschema:"The same for a page to word. Only the owner gets it."`
	} `json:"error"`
}

// Body returns e as an answer.
func (e *Error) Body() (body ErrorBody) {
	kind := "invalid_request_error"
	switch {
	case e.Status == http.StatusUnauthorized:
		kind = "authentication_error"
	case e.Status == http.StatusForbidden:
		kind = "permission_error"
	case e.Status == http.StatusTooManyRequests:
		kind = "rate_limit_error"
	case e.Status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	body.Error.Code, body.Error.Message, body.Error.Type, body.Error.Problem = e.Code, e.Message, kind, e.Problem
	return body
}
