package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

// An Authenticator decides whose request this is.
type Authenticator interface {
	// Authenticate returns the view in which r may read and write. An [*Error] is
	// sent to the client as it is. Any other error, and a view with no owner, gives 401.
	Authenticate(r *http.Request) (memory.View, error)
}

var errToken = &Error{Status: http.StatusUnauthorized, Code: "invalid_api_key",
	Message: `the token is missing or wrong; send this server's token as the API key, in "Authorization: Bearer TOKEN"`}

// Token returns an [Authenticator] that gives view to the bearer of token. An empty token admits nobody.
func Token(token string, view memory.View) Authenticator {
	return tokenAuth{sha256.Sum256([]byte(strings.TrimSpace(token))), view}
}

type tokenAuth struct {
	hash [sha256.Size]byte // hashes have one length, so a comparison tells nothing of the token's
	view memory.View
}

func (t tokenAuth) Authenticate(r *http.Request) (memory.View, error) {
	token := Bearer(r)
	hash := sha256.Sum256([]byte(token))
	if subtle.ConstantTimeCompare(hash[:], t.hash[:]) != 1 || token == "" {
		return memory.View{}, errToken
	}
	return t.view, nil
}

// Bearer returns the bearer token of r, or "".
func Bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// ViewOf returns the caller's view from the context of an authenticated request.
// For any other context it returns the zero view, which sees nothing.
func ViewOf(ctx context.Context) memory.View { return httpx.ViewOf(ctx) }

func (s *Server) authenticated(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.WithContext(context.WithValue(r.Context(), writerKey{}, w))
		view, err := s.auth.Authenticate(r)
		if err == nil && view.Scope.Owner != "" {
			h.ServeHTTP(w, r.WithContext(httpx.WithView(r.Context(), view)))
			return
		}
		refusal, ok := errors.AsType[*Error](err)
		if !ok {
			refusal = errToken
		}
		WriteError(w, refusal)
	})
}
