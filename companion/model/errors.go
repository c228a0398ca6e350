package model

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/redact"
)

// The ways in which a call fails without a [StatusError]. Match them with [errors.Is].
var (
	// ErrCut means that the answer stopped before its end.
	ErrCut = redact.Kind("the model's answer was cut off")
	// ErrTimeout means that the first token, or the next one, did not come in time.
	ErrTimeout = redact.Kind("the model timed out")
	// ErrUnreachable means that no connection to the provider could be made.
	ErrUnreachable = redact.Kind("cannot reach the model")
	// ErrUnreadable means that something came which is no answer, such as a web page.
	ErrUnreadable = redact.Kind("cannot read the model's answer")
	// ErrBlank means that JSON was asked for and only white space came.
	ErrBlank = redact.Kind("the model's answer was blank")
)

// A StatusError is a provider's refusal, sent as an HTTP status or as an event in a stream.
// It never holds the API key.
type StatusError struct {
	Status     int           // the HTTP status; 502 for an event that names none
	Type       string        // the provider's kind of error, if any
	Code       string        // the provider's code, such as "context_length_exceeded", if any
	Message    string        // the provider's explanation, shortened
	RetryAfter time.Duration // how long the provider asked us to wait, if it did
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the model's provider answered %d %s", e.Status, http.StatusText(e.Status)))
	if e.Message == "" {
		return text
	}
	return text + ": " + e.Message
}

var plainCode = regexp.MustCompile(`^[a-z]{1,20}(_[a-z]{1,20}){1,4}$`)

// Summary is the error without the provider's explanation, which may quote the request. It is fit for a log.
func (e *StatusError) Summary() string {
	return strings.TrimSpace(fmt.Sprintf("the provider answered %d %s", e.Status, plainCode.FindString(e.Code)))
}

// Temporary reports whether the same call may succeed a little later.
func (e *StatusError) Temporary() bool {
	switch e.Status {
	case http.StatusTooManyRequests:
		return e.Code != "insufficient_quota"
	case http.StatusNotImplemented, http.StatusLoopDetected:
		return false
	}
	return e.Status >= http.StatusInternalServerError
}
