package panel_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/panel"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
)

const origin = "http://127.0.0.1:8790"

type site struct {
	*panel.Panel
	server *server.Server
	now    time.Time
}

func newSite(secret, owner string) *site {
	s, view := &site{now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)}, memory.Scope{Owner: owner}.Everything()
	s.Panel = panel.New(secret, view, &panel.Options{Now: func() time.Time { return s.now }})
	backend := server.Backend{Engine: companion.New(nil, nil, nil)}
	s.server = server.New(func() server.Backend { return backend }, s.Authenticator(server.Token(secret, view)),
		&server.Options{Origins: []string{"https://chat.example.com"}})
	s.Mount(s.server)
	s.server.Handle("/private", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	return s
}

func (s *site) ask(method, path string, headers ...string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, origin+path, nil)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	s.server.ServeHTTP(w, r)
	return w
}

func (s *site) signIn() (cookie string) {
	link, _ := s.Link()
	cookie, _, _ = strings.Cut(s.ask(http.MethodGet, link).Header().Get("Set-Cookie"), ";")
	return cookie
}

func ExamplePanel_Link() {
	s := newSite("the owner's token", "owner")
	link, _ := s.Link()
	for range 2 {
		fmt.Println(s.ask(http.MethodGet, link).Header().Get("Location"))
	}
	// Output:
	// /
	// /?signin=expired
}

func TestALinkWorksOnceAndNotForLong(t *testing.T) {
	is, s := is.New(t), newSite("secret", "小林")
	link, _ := s.Link()
	late, expires := s.Link()
	cookie := func(method, link string) string { return s.ask(method, link).Header().Get("Set-Cookie") }
	is.Equal(cookie(http.MethodHead, link), "")
	given := cookie(http.MethodGet, link)
	is.True(strings.Contains(given, "HttpOnly") && strings.Contains(given, "SameSite=Strict") && !strings.Contains(given, "secret"))
	s.now = expires
	for _, link := range []string{link, late, "/signin", "/signin?code=secret"} {
		is.Equal(cookie(http.MethodGet, link), "")
	}
}

func TestTheCookieCountsOnlyFromThePanelItself(t *testing.T) {
	s := newSite("secret", "owner")
	cookie := s.signIn()
	for _, c := range []struct {
		want    int
		headers []string
	}{
		{http.StatusOK, nil},
		{http.StatusOK, []string{"Origin", origin, "Sec-Fetch-Site", "same-origin"}},
		{http.StatusOK, []string{"Sec-Fetch-Site", "none"}},
		{http.StatusUnauthorized, []string{"Sec-Fetch-Site", "same-site"}}, // a page on another port
		{http.StatusUnauthorized, []string{"Sec-Fetch-Site", "cross-site"}},
		{http.StatusUnauthorized, []string{"Origin", "https://chat.example.com"}}, // it may use a token, but not the cookie
		{http.StatusUnauthorized, []string{"Authorization", "Bearer wrong"}},
		{http.StatusForbidden, []string{"Origin", "http://127.0.0.1:3000"}},
		{http.StatusForbidden, []string{"Origin", "null"}},
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodDelete} {
			if got := s.ask(method, "/private", append(c.headers, "Cookie", cookie)...).Code; got != c.want {
				t.Errorf("%s with %q: got %d, want %d", method, c.headers, got, c.want)
			}
		}
	}
}

func TestTheCookieOutlastsARestartButNotTheSecret(t *testing.T) {
	is, s := is.New(t), newSite("secret", "owner")
	cookie := s.signIn()
	admits := func(s *site, cookie string) bool {
		admitted := s.ask(http.MethodGet, "/private", "Cookie", cookie).Code == http.StatusOK
		is.True(strings.Contains(s.ask(http.MethodGet, "/api/session", "Cookie", cookie).Body.String(), fmt.Sprintf(`"signed_in":%t`, admitted)))
		return admitted
	}
	is.True(admits(newSite("secret", "owner"), cookie))
	is.True(!admits(newSite("another", "owner"), cookie))
	is.True(!admits(newSite("secret", "amy"), cookie))
	is.True(!admits(newSite("", "owner"), newSite("", "owner").signIn()))
	is.True(!admits(s, strings.Replace(cookie, "=1", "=2", 1))) // its end cannot be moved
	is.True(strings.Contains(s.ask(http.MethodPost, "/api/signout", "Cookie", cookie).Header().Get("Set-Cookie"), "Max-Age=0"))
	s.now = s.now.AddDate(0, 0, 30)
	is.True(!admits(s, cookie))
}

func TestEveryFileIsServedUnderTheStrictPolicy(t *testing.T) {
	is, s := is.New(t), newSite("secret", "owner")
	files := slices.DeleteFunc(s.server.Routes(), func(pattern string) bool { return !strings.HasSuffix(pattern, ".js") })
	is.True(len(files) > 0)
	for _, pattern := range append(files, "GET /") {
		path := strings.TrimPrefix(pattern, "GET ")
		w := s.ask(http.MethodGet, path)
		is.Equal(w.Code, http.StatusOK)
		is.Equal(strings.HasPrefix(w.Header().Get("Content-Type"), "text/javascript"), path != "/")
		policy := w.Header().Get("Content-Security-Policy")
		is.True(strings.Contains(policy, "default-src 'none'; script-src 'self';") && !strings.ContainsAny(policy, "*/") && !strings.Contains(policy, "unsafe"))
		is.Equal(s.ask(http.MethodGet, path, "If-None-Match", w.Header().Get("ETag")).Code, http.StatusNotModified)
	}
}

func TestSigningOutEverywhereEndsEveryCookie(t *testing.T) {
	is, s := is.New(t), newSite("secret", "小林")
	phone, desk := s.signIn(), s.signIn()
	signedIn := func(cookie string) bool {
		return strings.Contains(s.ask("GET", "/api/session", "Cookie", cookie).Body.String(), `"signed_in":true`)
	}
	is.True(signedIn(phone))
	is.Equal(s.ask("POST", "/api/signout?everywhere=true", "Cookie", desk).Code, http.StatusOK)
	is.True(!signedIn(phone))
	is.True(signedIn(s.signIn()))
}
