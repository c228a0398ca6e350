package dsh

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
)

// The path prefixes at which a [Sidecar] must be mounted.
const (
	PluginPath = "/dsh/"
	APIPath    = "/assistant-panel/api/"
)

// Sharing says which DSH sessions share what they remember.
// Every session also reads the owner's global memory.
type Sharing string

// The ways to share memory. The empty Sharing is PerWorkspace.
const (
	PerWorkspace Sharing = "workspace"
	PerSession   Sharing = "session"
	Global       Sharing = "global"
)

// Options configures a [Sidecar]. A nil *Options means all defaults.
type Options struct {
	Personas *catalog.Catalog // the engine's catalog; if nil, one on the store
	Link     *Link            // is told of each running DSH; if nil, DSH's models go unused
	Sharing  Sharing
	Exclude  []string // ids of agent presets and plugins whose turns are left alone
	Language string   // of the built-in persona, such as "zh"
	DataDir  string   // reported by the API
}

// A Sidecar answers the plugin below [PluginPath], and the management API below [APIPath].
// Mount it with [server.Server.Handle]. It serves only callers whose view is the owner's [memory.Scope.Everything].
type Sidecar struct {
	engine func() *companion.Engine
	store  *memory.Store
	owner  string
	opts   Options
	mux    *http.ServeMux
	inbox  inbox
}

// NewSidecar returns the sidecar of one owner. It calls engine for each request,
// so the engine can be replaced while it serves. Without a store, only personas work.
func NewSidecar(engine func() *companion.Engine, store *memory.Store, owner string, opts *Options) *Sidecar {
	s := &Sidecar{engine: engine, store: store, owner: owner, mux: http.NewServeMux()}
	if opts != nil {
		s.opts = *opts
	}
	if s.opts.Personas == nil {
		s.opts.Personas = catalog.New(store, nil)
	}
	if s.opts.Link == nil {
		s.opts.Link = new(Link)
	}
	s.mux.HandleFunc("POST "+PluginPath+"finish", s.finish)
	s.route(PluginPath, map[string]handler{
		"POST attach":  withBody(func(_ *http.Request, a attachment) (any, error) { return nil, s.opts.Link.attach(a) }),
		"POST prepare": withBody(s.prepare),
		"POST tool":    withBody(s.runTool),
		"POST abandon": withBody(s.abandon),
		"POST sidebar": withBody(s.sidebar),
		"POST news":    withBody(s.news),
	})
	s.route(APIPath, map[string]handler{
		"GET health":             s.health,
		"GET assistants":         s.listAssistants,
		"POST assistants":        withBody(s.createAssistant),
		"GET assistants/{id}":    s.getAssistant,
		"PUT assistants/{id}":    withBody(s.updateAssistant),
		"DELETE assistants/{id}": s.deleteAssistant,
		"GET selection":          s.getSelection,
		"POST selection":         withBody(s.setSelection),
		"GET memory":             s.needStore(s.listMemory),
		"POST memory":            s.needStore(withBody(s.addMemory)),
		"PUT memory/{id}":        s.needStore(withBody(s.correctMemory)),
		"DELETE memory/{id}":     s.needStore(s.forgetMemory),
		"GET profile":            s.needStore(s.getProfile),
		"PUT profile":            s.needStore(withBody(s.setProfile)),
		"GET skills":             s.hostList("skills"),
		"GET models":             s.hostList("models"),
		"GET workspaces":         s.hostList("workspaces"),
	})
	s.mux.Handle("/", handler(func(*http.Request) (any, error) { return nil, fmt.Errorf("%w: no such route", memory.ErrNotFound) }))
	return s
}

func (s *Sidecar) route(prefix string, handlers map[string]handler) {
	for pattern, h := range handlers {
		s.mux.Handle(strings.Replace(pattern, " ", " "+prefix, 1), h)
	}
}

// ServeHTTP implements [http.Handler].
func (s *Sidecar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if server.ViewOf(r.Context()).Key() != s.scope("").Everything().Key() {
		refuse(w, errNotOwner)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	s.mux.ServeHTTP(w, r)
}

func (s *Sidecar) shelf() *catalog.Shelf { return s.opts.Personas.For(s.owner, s.opts.Language) }

func (s *Sidecar) scope(pool string) memory.Scope { return memory.Scope{Owner: s.owner, Pool: pool} }

// WorkspaceID names the workspace in the folder dir, however the path is spelled.
// Its memory is in the pool that [memory.WorkspacePool] gives for that name.
func WorkspaceID(dir string) string {
	if dir == "" {
		return ""
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	if len(memory.WorkspacePool(dir)) > memory.MaxName || strings.ContainsFunc(dir, unicode.IsControl) {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(dir)))
	}
	return dir
}
