package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// An Error is a refusal as the client sees it.
type Error struct {
	Status     int
	Code       string // for programs, such as "invalid_api_key"
	Message    string
	RetryAfter time.Duration // sent as Retry-After if not 0

	upstream bool // Message holds the provider's words
}

func (e *Error) Error() string { return e.Message }

func refuse(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

func malformed(format string, args ...any) *Error {
	return refuse(http.StatusBadRequest, "invalid_request", format, args...)
}

var knownErrors = []struct {
	err    error
	status int
	code   string
}{
	{companion.ErrNoModel, http.StatusServiceUnavailable, "no_model"},
	{companion.ErrTooLong, http.StatusBadRequest, "context_length_exceeded"},
	{companion.ErrInvalid, http.StatusBadRequest, "invalid_request"},
	{companion.ErrBlank, http.StatusBadGateway, "upstream_blank"},
	{catalog.ErrNotFound, http.StatusNotFound, "model_not_found"},
	{memory.ErrConflict, http.StatusConflict, "conflict"},
	{memory.ErrStale, http.StatusConflict, "conflict"},
	{memory.ErrInvalid, http.StatusBadRequest, "invalid_request"},
	{memory.ErrNoScope, http.StatusBadRequest, "invalid_request"},
	{memory.ErrNotFound, http.StatusNotFound, "not_found"},
	{model.ErrBlank, http.StatusBadGateway, "upstream_blank"},
	{model.ErrCut, http.StatusBadGateway, "upstream_cut"},
	{model.ErrUnreachable, http.StatusBadGateway, "upstream_unreachable"},
	{model.ErrUnreadable, http.StatusBadGateway, "upstream_unreadable"},
	{model.ErrTimeout, http.StatusGatewayTimeout, "upstream_timeout"},
	{context.DeadlineExceeded, http.StatusGatewayTimeout, "timeout"},
	{context.Canceled, http.StatusServiceUnavailable, "cancelled"},
}

// ErrorOf returns err as [WriteError] would send it.
func ErrorOf(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "body_too_large", "the body is over the limit of %d bytes", e.Limit)
	}
	if e, ok := errors.AsType[*model.StatusError](err); ok {
		return upstreamError(e)
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			return &Error{Status: known.status, Code: known.code, Message: err.Error()}
		}
	}
	return &Error{Status: http.StatusInternalServerError, Code: "internal_error", Message: err.Error()}
}

// upstreamError keeps the provider's status, by which clients decide whether to retry,
// except where they would take it for a verdict on their own token.
func upstreamError(e *model.StatusError) *Error {
	out := &Error{Status: e.Status, Code: cmp.Or(e.Code, "upstream_error"), Message: e.Error(), RetryAfter: e.RetryAfter, upstream: true}
	switch {
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		out.Status, out.Code = http.StatusBadGateway, "upstream_auth"
		out.Message += " (check the API key that this server uses for its model)"
	case e.Status < 400 || e.Status > 599:
		out.Status = http.StatusBadGateway
	}
	return out
}

// body returns e in OpenAI's shape.
func (e *Error) body() any {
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
	return map[string]any{"error": map[string]any{"message": e.Message, "type": kind, "param": nil, "code": e.Code}}
}

// WriteError answers with err in OpenAI's shape. An [*Error] and the errors of this
// module's packages get their own status, and any other gets 500.
func WriteError(w http.ResponseWriter, err error) {
	e := ErrorOf(err)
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
	WriteJSON(w, e.Status, e.body())
}
