package token

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/time/rate"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
)

// Authenticator returns an authenticator that admits the keyring's tokens, and asks
// others about every other request. now times the rate limits; if nil, it is time.Now.
func (k *Keyring) Authenticator(others server.Authenticator, now func() time.Time) server.Authenticator {
	if now == nil {
		now = time.Now
	}
	return &authenticator{keyring: k, others: others, now: now}
}

type authenticator struct {
	keyring  *Keyring
	others   server.Authenticator
	now      func() time.Time
	limiters sync.Map // *rate.Limiter by token ID
}

func (a *authenticator) Authenticate(r *http.Request) (memory.View, error) {
	g, err := a.keyring.Lookup(r.Context(), server.Bearer(r))
	switch {
	case errors.Is(err, memory.ErrNotFound):
		return a.others.Authenticate(r)
	case err != nil:
		return memory.View{}, &server.Error{Status: http.StatusServiceUnavailable, Code: "no_memory",
			Message: "the token cannot be checked, because the store does not answer"}
	}
	if err := a.throttle(g); err != nil {
		return memory.View{}, err
	}
	if g.View = g.view(); g.Users == "" {
		return g.View, nil
	}
	user, err := server.User(r)
	if err != nil {
		return memory.View{}, err
	}
	if user == "" && r.Method == http.MethodGet && (r.URL.Path == "/v1/models" || r.URL.Path == "/metrics") {
		g.View.Scope.Owner = g.Users // no user has this scope; neither route shows a user's data
		return g.View, nil
	}
	if g.View.Scope.Owner = g.Users + user; !validUser(user, g.View.Scope.Owner) {
		return memory.View{}, &server.Error{Status: http.StatusBadRequest, Code: "missing_user", Message: fmt.Sprintf(
			`this token serves many users: name one, in at most %d bytes of text, in the field "user" or the header %s`,
			memory.MaxName-len(g.Users), server.UserHeader)}
	}
	return g.View, nil
}

func validUser(user, owner string) bool {
	return strings.TrimSpace(user) != "" && len(owner) <= memory.MaxName && utf8.ValidString(user) && !strings.ContainsFunc(user, unicode.IsControl)
}

// throttle lets a token spend a minute's allowance at once, and refills it evenly.
func (a *authenticator) throttle(g Grant) error {
	if g.PerMinute == 0 {
		return nil
	}
	limiter, _ := a.limiters.LoadOrStore(g.ID, rate.NewLimiter(rate.Limit(g.PerMinute)/60, g.PerMinute))
	if limiter.(*rate.Limiter).AllowN(a.now(), 1) {
		return nil
	}
	return &server.Error{Status: http.StatusTooManyRequests, Code: "rate_limit_exceeded",
		Message:    fmt.Sprintf("this token may make %d requests a minute", g.PerMinute),
		RetryAfter: max(time.Minute/time.Duration(g.PerMinute), time.Second)}
}
