package dsh

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/httpx"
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
// Add it to a server with [Sidecar.Mount]. It serves only callers whose view is the owner's [memory.Scope.Everything].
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
	s := &Sidecar{engine: engine, store: store, owner: owner, opts: *cmp.Or(opts, &Options{}), mux: http.NewServeMux()}
	s.opts.Personas, s.opts.Link = cmp.Or(s.opts.Personas, catalog.New(store, nil)), cmp.Or(s.opts.Link, new(Link))
	httpx.Mount(s.mux, s.guarded(s.pluginRoutes()...)...)
	httpx.Mount(s.mux, s.guarded(s.apiRoutes()...)...)
	return s
}

// pluginRoutes returns the calls that are private to the plugin, and the answer to any unknown path.
func (s *Sidecar) pluginRoutes() []httpx.Route {
	return []httpx.Route{
		route(PluginPath, "POST attach", "", func(_ *httpx.Call, a attachment) (any, error) { return nil, s.opts.Link.attach(a) }),
		route(PluginPath, "POST prepare", "", s.prepare),
		route(PluginPath, "POST tool", "", s.runTool),
		route(PluginPath, "POST abandon", "", s.abandon),
		route(PluginPath, "POST save", "", func(c *httpx.Call, _ struct{}) (any, error) { return nil, s.engine().Flush(c) }),
		route(PluginPath, "POST sidebar", "", s.sidebar),
		route(PluginPath, "POST news", "", s.news),
		httpx.Custom("POST "+PluginPath+"finish", "", s.finish),
		httpx.File("/", "", "", func(*httpx.Call) error { return fmt.Errorf("%w: no such route", memory.ErrNotFound) }),
	}
}

// apiRoutes returns the management API.
func (s *Sidecar) apiRoutes() []httpx.Route {
	pool := []string{"global", "assistantId", "cwd"}
	return append(httpx.Guarded(s.needStore,
		route(APIPath, "GET memory", "List a pool's active memories", s.listMemory).Query(pool...),
		route(APIPath, "POST memory", "Remember a text", s.addMemory).Query(pool...),
		route(APIPath, "PUT memory/{id}", "Correct a memory", s.correctMemory),
		route(APIPath, "DELETE memory/{id}", "Forget a memory, for good", s.forgetMemory),
		route(APIPath, "GET profile", "Show the owner's name, language and zone", s.getProfile),
		route(APIPath, "PUT profile", "Change the owner's name, language or zone", s.setProfile)),
		route(APIPath, "GET health", "Say whether DSH is connected", s.health),
		route(APIPath, "GET assistants", "List the personas", s.listAssistants),
		route(APIPath, "POST assistants", "Create a persona from a card's fields", s.createAssistant),
		route(APIPath, "GET assistants/{id}", "Show a persona", s.getAssistant),
		route(APIPath, "PUT assistants/{id}", "Change a card by a JSON merge patch", s.updateAssistant),
		route(APIPath, "DELETE assistants/{id}", "Delete a persona", s.deleteAssistant),
		route(APIPath, "GET selection", "Show a session's persona", s.getSelection).Query("sessionId", "cwd"),
		route(APIPath, "POST selection", "Choose a session's persona", s.setSelection),
		s.hostList("skills").Query("cwd"), s.hostList("models"), s.hostList("workspaces"),
	)
}

// guarded keeps routes for the owner, and puts their errors in an envelope.
func (s *Sidecar) guarded(routes ...httpx.Route) []httpx.Route {
	for i, r := range routes {
		routes[i] = r.FailWith(refuse)
	}
	return httpx.OwnerOnly(s.scope("").Everything(), "forbidden", routes...)
}

func (s *Sidecar) needStore(*httpx.Call) error {
	if s.store == nil {
		return catalog.ErrNoStore
	}
	return nil
}

// Mount adds the sidecar to srv, and its routes to [server.Server.OpenAPI].
func (s *Sidecar) Mount(srv *server.Server) {
	srv.Handle(PluginPath, s)
	srv.Handle(APIPath, s)
	httpx.Mount(srv, s.guarded(append(s.apiRoutes(),
		httpx.Handler[object]("POST "+PluginPath+"{call}", "Private to the DSH plugin of the same version", "*/*", s))...)...)
}

// ServeHTTP implements [http.Handler].
func (s *Sidecar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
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
		return digest(dir)
	}
	return dir
}
