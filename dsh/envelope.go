package dsh

import (
	"errors"
	"net/http"
	"strings"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/httpx"
)

const maxBody = 32 << 20

type object = map[string]any

// An envelope holds the data of a successful answer.
type envelope[T any] struct {
	Data T    `json:"data"`
	OK   bool `json:"ok"`
}

// route makes a route that sends what do returns in an envelope. The prefix goes before the pattern's path.
func route[In, Out any](prefix, pattern, summary string, do func(*httpx.Call, In) (Out, error)) httpx.Route {
	return httpx.JSON(strings.Replace(pattern, " ", " "+prefix, 1), summary,
		func(c *httpx.Call, in In) (envelope[Out], error) {
			data, err := do(c, in)
			return envelope[Out]{data, true}, err
		})
}

// refuse answers with err in an envelope. Its status and code follow from the code that the server gives err.
func refuse(c *httpx.Call, err error) {
	status, code, details := http.StatusInternalServerError, "INTERNAL", object{}
	tooLarge, _ := errors.AsType[*http.MaxBytesError](err)
	switch known := server.ErrorOf(err).Code; {
	case errors.As(err, new(*model.StatusError)): // the plugin's own status and code say nothing of this request
	case tooLarge != nil:
		status, code, details["limit"] = http.StatusRequestEntityTooLarge, "BAD_REQUEST", tooLarge.Limit
	case known == "forbidden":
		status, code = http.StatusForbidden, "FORBIDDEN"
	case known == "not_found" || known == "model_not_found":
		status, code = http.StatusNotFound, "NOT_FOUND"
	case known == "conflict" || known == "exists" || errors.Is(err, catalog.ErrRefused):
		status, code = http.StatusConflict, "CONFLICT"
	case known == "invalid_request" || known == "context_length_exceeded":
		status, code = http.StatusBadRequest, "BAD_REQUEST"
	case known == "upstream_unreachable" || known == "no_memory":
		status, code = http.StatusServiceUnavailable, "UNAVAILABLE"
	}
	server.WriteJSON(c.Writer, status, object{"ok": false,
		"error": object{"code": code, "message": err.Error(), "details": details}})
}
