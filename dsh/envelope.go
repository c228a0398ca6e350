package dsh

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const maxBody = 32 << 20

var errNotOwner = errors.New("this route needs the owner's own token, the one in token.txt")

// A handler returns the data of an answer, which is sent in the API's envelope.
type handler func(*http.Request) (any, error)

type object = map[string]any

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, err := h(r)
	if err != nil {
		refuse(w, err)
		return
	}
	server.WriteJSON(w, http.StatusOK, object{"ok": true, "data": data})
}

func refuse(w http.ResponseWriter, err error) {
	status, code, details := http.StatusInternalServerError, "INTERNAL", object{}
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		status, code, details["limit"] = http.StatusRequestEntityTooLarge, "BAD_REQUEST", tooLarge.Limit
	case errors.Is(err, errNotOwner):
		status, code = http.StatusForbidden, "FORBIDDEN"
	case isAny(err, memory.ErrNotFound, catalog.ErrNotFound):
		status, code = http.StatusNotFound, "NOT_FOUND"
	case isAny(err, memory.ErrStale, memory.ErrConflict, catalog.ErrExists, catalog.ErrRefused):
		status, code = http.StatusConflict, "CONFLICT"
	case isAny(err, memory.ErrInvalid, persona.ErrInvalid, companion.ErrInvalid, companion.ErrTooLong):
		status, code = http.StatusBadRequest, "BAD_REQUEST"
	case isAny(err, model.ErrUnreachable, catalog.ErrNoStore):
		status, code = http.StatusServiceUnavailable, "UNAVAILABLE"
	}
	server.WriteJSON(w, status, object{"ok": false, "error": object{"code": code, "message": err.Error(), "details": details}})
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{memory.ErrInvalid}, args...)...)
}

func readBody(r *http.Request, into any) error {
	data, err := io.ReadAll(plain.Reader(r.Body))
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return invalidf("the body must be a JSON object of at most 32 MiB: %w", err)
	}
	return nil
}

// withBody makes a handler of a function that takes the request's JSON body.
func withBody[T any](fn func(*http.Request, T) (any, error)) handler {
	return func(r *http.Request) (any, error) {
		var body T
		if err := readBody(r, &body); err != nil {
			return nil, err
		}
		return fn(r, body)
	}
}

func (s *Sidecar) needStore(h handler) handler {
	return func(r *http.Request) (any, error) {
		if s.store == nil {
			return nil, catalog.ErrNoStore
		}
		return h(r)
	}
}
