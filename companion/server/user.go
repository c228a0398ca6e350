package server

import (
	"bytes"
	"io"
	"net/http"

	"github.com/companion-go/companion/internal/httpx"
)

// UserHeader names the user of a request made with a token for many users. It wins over the body's "user" field.
const UserHeader = "X-Companion-User"

// User returns the user that r names, or "". It is for an [Authenticator], and leaves the body to be read again.
func User(r *http.Request) (string, error) {
	if user := r.Header.Get(UserHeader); user != "" || r.ContentLength == 0 {
		return user, nil
	}
	var body struct {
		User string `json:"user"`
	}
	w, _ := r.Context().Value(writerKey{}).(http.ResponseWriter)
	r.Body = http.MaxBytesReader(w, r.Body, defaultMaxBody) // a route for uploads has a far higher limit
	data, err := httpx.ReadJSON(w, r, &body, false)
	if err != nil {
		return "", ErrorOf(err)
	}
	r.Body = io.NopCloser(bytes.NewReader(data))
	return body.User, nil
}

// writerKey carries the ResponseWriter through an [Authenticator], for the deadline on the body.
type writerKey struct{}
