package server

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/internal/diagnosis"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// An Error is a refusal as the client sees it.
type Error struct {
	Status     int
	Code       string // for programs, such as "invalid_api_key"
	Message    string
	RetryAfter time.Duration // sent as Retry-After if not 0
}

func (e *Error) Error() string { return e.Message }

// knownErrors gives the errors of this module a status and a code. The first row that matches counts.
var knownErrors = []struct {
	err      error
	status   int
	code     string
	forOwner bool // the row holds only on the owner's own routes, which manage the store and take files
}{
	{catalog.ErrNotFound, http.StatusNotFound, "not_found", true},
	{memory.ErrNewer, http.StatusBadRequest, "invalid_request", true},
	{memory.ErrDamaged, http.StatusUnprocessableEntity, "damaged", true},
	{catalog.ErrExists, http.StatusConflict, "exists", false},
	{catalog.ErrRefused, http.StatusBadRequest, "invalid_request", false},
	{catalog.ErrNoStore, http.StatusServiceUnavailable, "no_memory", false},
	{persona.ErrInvalid, http.StatusBadRequest, "invalid_request", false},
	{importer.ErrOption, http.StatusBadRequest, "invalid_request", false},
	{memory.ErrInUse, http.StatusConflict, "in_use", false},
	{memory.ErrJobTaken, http.StatusConflict, "in_use", false},
	{review.ErrNoModel, http.StatusServiceUnavailable, "no_model", false},
	{review.ErrUnusable, http.StatusBadGateway, "upstream_unreadable", false},
	{review.ErrDeferred, http.StatusTooManyRequests, "deferred", false},
	{care.ErrNarrowView, http.StatusForbidden, "forbidden", false},
	{companion.ErrNoModel, http.StatusServiceUnavailable, "no_model", false},
	{companion.ErrTooLong, http.StatusBadRequest, "context_length_exceeded", false},
	{memory.ErrConflict, http.StatusConflict, "conflict", false},
	{companion.ErrInvalid, http.StatusBadRequest, "invalid_request", false},
	{companion.ErrBlank, http.StatusBadGateway, "upstream_blank", false},
	{catalog.ErrNotFound, http.StatusNotFound, "model_not_found", false},
	{memory.ErrStale, http.StatusConflict, "conflict", false},
	{memory.ErrInvalid, http.StatusBadRequest, "invalid_request", false},
	{memory.ErrNoScope, http.StatusBadRequest, "invalid_request", false},
	{memory.ErrNotFound, http.StatusNotFound, "not_found", false},
	{model.ErrBlank, http.StatusBadGateway, "upstream_blank", false},
	{model.ErrCut, http.StatusBadGateway, "upstream_cut", false},
	{model.ErrUnreachable, http.StatusBadGateway, "upstream_unreachable", false},
	{model.ErrUnreadable, http.StatusBadGateway, "upstream_unreadable", false},
	{model.ErrTimeout, http.StatusGatewayTimeout, "upstream_timeout", false},
	{context.DeadlineExceeded, http.StatusGatewayTimeout, "timeout", false},
	{context.Canceled, http.StatusServiceUnavailable, "cancelled", false},
}

// ErrorOf returns err as [WriteError] would send it.
func ErrorOf(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	e := errorOf(err, false)
	return &Error{e.Status, e.Code, e.Message, e.RetryAfter}
}

// diagnosed is [errorOf] with the problem that a page would word.
func diagnosed(err error, forOwner bool) *httpx.Error {
	e := *errorOf(err, forOwner)
	e.Problem = cmp.Or(e.Problem, diagnosis.Of(err))
	return &e
}

func errorOf(err error, forOwner bool) *httpx.Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return &httpx.Error{Status: e.Status, Code: e.Code, Message: e.Message, RetryAfter: e.RetryAfter}
	}
	if e, ok := errors.AsType[*httpx.Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return httpx.Refuse(http.StatusRequestEntityTooLarge, "body_too_large", "the body is over the limit of %d bytes",
			e.Limit)
	}
	if e, ok := errors.AsType[*model.StatusError](err); ok && !errors.Is(err, review.ErrUnusable) {
		return upstreamError(e)
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) && (forOwner || !known.forOwner) {
			return httpx.Refuse(known.status, known.code, "%v", err)
		}
	}
	return httpx.Refuse(http.StatusInternalServerError, "internal_error", "%v", err)
}

// errorFor returns err as the caller of c gets it. A service's own words, and the details of a fault
// in this program, may hold anything of the owner's, so they go to the owner's own token alone.
func errorFor(c *httpx.Call, e *httpx.Error, cause error) *httpx.Error {
	if c.View.Key() == c.View.Scope.Everything().Key() {
		return e
	}
	limited := *e
	limited.Problem = nil
	if status, ok := errors.AsType[*model.StatusError](cause); ok {
		if limited.Message = status.Summary(); e.Code == status.Code && !strings.HasSuffix(limited.Message, " "+e.Code) {
			limited.Code = "upstream_error"
		}
	} else if e.Code == "internal_error" {
		limited.Message = "the server failed; its log says why"
	} else if reason := redact.Reason(cause); reason != cause.Error() {
		limited.Message = reason
	}
	return &limited
}

// upstreamError keeps the provider's status, by which clients decide whether to retry,
// except where they would take it for a verdict on their own token.
func upstreamError(e *model.StatusError) *httpx.Error {
	out := &httpx.Error{Status: e.Status, Code: cmp.Or(e.Code, "upstream_error"), Message: e.Error(),
		RetryAfter: e.RetryAfter}
	switch {
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		out.Status, out.Code = http.StatusBadGateway, "upstream_auth"
		out.Message += " (check the API key that this server uses for its model)"
	case e.Status < 400 || e.Status > 599:
		out.Status = http.StatusBadGateway
	}
	return out
}

// WriteError answers with err in OpenAI's shape. An [*Error] and the errors of this
// module's packages get their own status, and any other gets 500.
func WriteError(w http.ResponseWriter, err error) {
	e := errorOf(err, false)
	if e.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(e.RetryAfter.Seconds()))))
	}
	switch e.Code {
	case "no_model", "no_memory", "model_loop", "upstream_auth", "conflict":
		w.Header().Set("X-Should-Retry", "false") // OpenAI's clients would retry these statuses
	}
	if e.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	WriteJSON(w, e.Status, e.Body())
}

// ReadJSON decodes the body of r into v. Its error is ready for [WriteError].
func ReadJSON(w http.ResponseWriter, r *http.Request, v any) error {
	if _, err := httpx.ReadJSON(w, r, v, false); err != nil {
		return ErrorOf(err)
	}
	return nil
}

// WriteJSON answers with v as JSON.
func WriteJSON(w http.ResponseWriter, status int, v any) {
	if err := httpx.WriteJSON(w, status, v); err != nil {
		WriteError(w, err)
	}
}
