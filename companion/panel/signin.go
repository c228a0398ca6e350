package panel

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

const (
	linkLife   = 15 * time.Minute
	cookieLife = 30 * 24 * time.Hour
	maxLinks   = 64 // unused ones; a further link ends the oldest
)

type link struct {
	hash    [sha256.Size]byte // of its code, so that a comparison tells nothing
	expires time.Time
}

// Link returns the path and query of a link that signs one browser in, once, within 15 minutes.
func (p *Panel) Link() (path string, expires time.Time) {
	code, expires := rand.Text(), p.now().Add(linkLife)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links = append(p.links[max(0, len(p.links)-maxLinks+1):], link{sha256.Sum256([]byte(code)), expires})
	return "/signin?code=" + code, expires
}

// spend reports whether code is good, and ends it.
func (p *Panel) spend(code string) bool {
	hash := sha256.Sum256([]byte(code))
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.links, func(l link) bool { return l.hash == hash && p.now().Before(l.expires) })
	if i >= 0 {
		p.links = slices.Delete(p.links, i, i+1)
	}
	return i >= 0
}

func (p *Panel) signIn(c *httpx.Call) error {
	w, r := c.Writer, c.Request
	w.Header().Set("Cache-Control", "no-store")
	if r.Method == http.MethodHead { // a link checker must not use the link up
		return nil
	}
	target := "/?signin=expired"
	if p.spend(c.Text("code")) {
		p.admit(w, r)
		target = "/"
	}
	http.Redirect(w, r, target, http.StatusSeeOther)
	return nil
}

type visit struct {
	SignedIn bool   `json:"signed_in"`
	Build    string `json:"build" jsonschema:"It changes when the page's files do."`
}

// session tells the page whether it is signed in. A visit renews the cookie.
func (p *Panel) session(c *httpx.Call, _ httpx.None) (visit, error) {
	signedIn := p.signedIn(c.Request)
	if signedIn {
		p.admit(c.Writer, c.Request)
	}
	return visit{signedIn, build()}, nil
}

func (p *Panel) signOut(c *httpx.Call, _ httpx.None) (httpx.None, error) {
	var everywhere bool
	err := c.Flag("everywhere", &everywhere)
	if everywhere && c.View.Key() != p.view.Key() {
		err = httpx.Refuse(http.StatusForbidden, "owner_only", "only the owner can sign out everywhere")
	} else if everywhere {
		err = p.endAll()
	}
	if err == nil {
		p.setCookie(c.Writer, c.Request, "", -1)
	}
	return httpx.None{}, err
}

// endAll ends every cookie and every link.
func (p *Panel) endAll() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	salt := rand.Text()
	if p.saveSalt != nil {
		if err := p.saveSalt(salt); err != nil {
			return err
		}
	}
	p.salt, p.links = salt, nil
	return nil
}

// seal signs the end of a cookie's life.
func (p *Panel) seal(until string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.sign(until + p.salt)
}

func (p *Panel) admit(w http.ResponseWriter, r *http.Request) {
	until := strconv.FormatInt(p.now().Add(cookieLife).Unix(), 10)
	p.setCookie(w, r, until+"."+p.seal(until), int(cookieLife.Seconds()))
}

func (p *Panel) setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{Name: p.cookieName(), Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true,
		SameSite: http.SameSiteStrictMode, Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"})
}

// cookieName differs between two companions on one machine, since cookies know no ports.
func (p *Panel) cookieName() string { return "companion_" + p.sign("name")[:8] }

func (p *Panel) sign(text string) string {
	mac := hmac.New(sha256.New, p.secret)
	mac.Write([]byte("panel\n" + p.view.Scope.Owner + "\n" + text))
	return hex.EncodeToString(mac.Sum(nil))
}

func (p *Panel) signedIn(r *http.Request) bool {
	if len(p.secret) == 0 || !fromOwnPage(r) {
		return false
	}
	return slices.ContainsFunc(r.CookiesNamed(p.cookieName()), func(c *http.Cookie) bool {
		until, signature, _ := strings.Cut(c.Value, ".")
		seconds, err := strconv.ParseInt(until, 10, 64)
		return err == nil && p.now().Unix() < seconds && hmac.Equal([]byte(signature), []byte(p.seal(until)))
	})
}

// fromOwnPage is false where a browser says that another origin caused r. SameSite alone
// would admit a page on another port. Reads count too, as do origins that may use a token.
func fromOwnPage(r *http.Request) bool {
	asWrite := *r
	asWrite.Method = http.MethodPost
	return new(http.CrossOriginProtection).Check(&asWrite) == nil
}

// Authenticator returns an authenticator that admits the panel's cookie, and asks others
// about every other request. A request with a bearer token is judged by that alone.
func (p *Panel) Authenticator(others server.Authenticator) server.Authenticator {
	return cookieAuth{p, others}
}

type cookieAuth struct {
	panel  *Panel
	others server.Authenticator
}

func (a cookieAuth) Authenticate(r *http.Request) (memory.View, error) {
	if server.Bearer(r) == "" && a.panel.signedIn(r) {
		return a.panel.view, nil
	}
	return a.others.Authenticate(r)
}
