package panel

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

//go:embed web
var web embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; font-src 'self'; " +
	"connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// mediaTypes lists what is served. Package mime would ask the Windows registry, which is often wrong.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".txt": "text/plain; charset=utf-8", ".webmanifest": "application/manifest+json",
	".svg": "image/svg+xml", ".png": "image/png", ".ico": "image/x-icon", ".woff2": "font/woff2",
}

// Options configures a [Panel]. A nil *Options means all defaults.
type Options struct {
	Now func() time.Time // if nil, time.Now

	// Salt is mixed into the cookies. Signing out everywhere makes a new one, and hands it to
	// SaveSalt, to be given here after a restart. If that is nil, the old cookies then work again.
	Salt     string
	SaveSalt func(salt string) error
}

// A Panel serves the page and signs one owner in. It is safe for concurrent use.
type Panel struct {
	secret   []byte
	view     memory.View
	now      func() time.Time
	saveSalt func(string) error

	mu    sync.Mutex
	links []link // oldest first
	salt  string
}

// New returns a panel whose visitors get view. Secret signs the cookies: they outlast a
// restart, and end when it changes. With an empty secret nobody is signed in.
func New(secret string, view memory.View, opts *Options) *Panel {
	opts = cmp.Or(opts, &Options{})
	p := &Panel{secret: []byte(secret), view: view, now: opts.Now, salt: opts.Salt, saveSalt: opts.SaveSalt}
	if p.now == nil {
		p.now = time.Now
	}
	return p
}

// Mount adds the page at / and the sign-in routes to s, which must have been made with [Panel.Authenticator].
func (p *Panel) Mount(s *server.Server) {
	const page = "web/index.html"
	// An embedded folder can always be read.
	_ = fs.WalkDir(web, "web", func(name string, _ fs.DirEntry, _ error) error {
		if mediaType, ok := mediaTypes[path.Ext(name)]; ok && name != page {
			s.HandleOpen("GET "+strings.TrimPrefix(name, "web"), file(name, mediaType))
		}
		return nil
	})
	httpx.Mount(s,
		httpx.Handler[httpx.None]("GET /{$}", "The panel", "text/html", file(page, mediaTypes[".html"])).Open(),
		httpx.File("GET /signin", "Spend a sign-in link, set the cookie and go to the panel", "", p.signIn).
			Query("code").Status(http.StatusSeeOther).Open(),
		httpx.JSON("GET /api/session", "Say whether the browser is signed in, and renew its cookie", p.session).Open(),
		httpx.JSON("POST /api/signout", "Remove the cookie from the browser; with everywhere, end every browser's, and the unused links",
			p.signOut).Query("everywhere"),
	)
}

// build names the page's files, so that an open page can tell that it is out of date.
var build = sync.OnceValue(func() string {
	sum := sha256.New()
	_ = fs.WalkDir(web, "web", func(name string, _ fs.DirEntry, _ error) error {
		data, _ := web.ReadFile(name) // a folder has none
		sum.Write(data)
		return nil
	})
	return fmt.Sprintf("%.6x", sum.Sum(nil))
})

func file(name, mediaType string) http.Handler {
	content := sync.OnceValues(func() ([]byte, string) {
		data, _ := web.ReadFile(name) // it was listed
		return data, fmt.Sprintf(`"%.12x"`, sha256.Sum256(data))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, tag := content()
		h := w.Header()
		h.Set("Content-Type", mediaType)
		h.Set("Content-Security-Policy", policy)
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-cache")
		h.Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	})
}
