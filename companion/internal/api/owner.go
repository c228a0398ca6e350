package api

import (
	"cmp"
	"time"

	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/memory"
)

func (b *Backend) ownerRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("PUT /api/owner", "Replace the owner's name, language and time zone", b.setOwner),
		httpx.JSON("GET /api/tokens", "List the tokens and what they may see",
			func(c *httpx.Call, _ httpx.None) (Page[token.Grant], error) {
				grants, err := token.New(b.Store).List(c, c.View.Scope.Owner)
				return All(grants), err
			}),
		httpx.JSON("POST /api/tokens", "Issue a limited token, which is shown only this once",
			func(c *httpx.Call, in ops.TokenRequest) (ops.IssuedToken, error) {
				return ops.IssueToken(c, b.Store, c.View.Scope.Owner, in)
			}),
		httpx.JSON("DELETE /api/tokens/{id}", "End a token at once", func(c *httpx.Call, _ httpx.None) (httpx.None, error) {
			return httpx.None{}, token.New(b.Store).Revoke(c, c.View.Scope.Owner, c.Path("id"))
		}),
	}
}

func (b *Backend) setOwner(c *httpx.Call, owner memory.Owner) (memory.Owner, error) {
	if err := b.Store.SetOwner(c, c.View, owner); err != nil {
		return owner, err
	}
	owner, err := b.Store.Owner(c, c.View)
	if err == nil {
		b.OwnerChanged(&owner)
	}
	return owner, err
}

// A SignInLink signs one browser in to the panel.
type SignInLink struct {
	URL     string    `json:"url"`
	Path    string    `json:"path" jsonschema:"The URL without its origin, for a server behind a proxy."`
	Scope   string    `json:"scope"`
	Expires time.Time `json:"expires"`
}

func (b *Backend) signInLink(c *httpx.Call, _ httpx.None) (SignInLink, error) {
	path, expires := b.Panel.Link()
	return SignInLink{"http://" + c.Request.Host + path, path, c.View.Scope.Owner, expires}, nil
}

type state struct {
	Scope    string             `json:"scope"`
	Owner    memory.Owner       `json:"owner"`
	Language string             `json:"language"`
	Version  string             `json:"version"`
	FirstRun bool               `json:"first_run" jsonschema:"No chat model has been chosen, and none is lent."`
	Model    modelState         `json:"model"`
	Memory   bool               `json:"memory" jsonschema:"The store answers."`
	Inbox    int                `json:"inbox" jsonschema:"How many memories wait for the user, up to 1000."`
	Pools    []memory.ScopeInfo `json:"pools"`
	Personas map[string]string  `json:"personas,omitempty" jsonschema:"The personas' names, by the pool that is private to each."`
	Restored time.Time          `json:"restored,omitzero" jsonschema:"When this server last restored a backup."`
}

type modelState struct {
	Ready   bool   `json:"ready"`
	Name    string `json:"name,omitempty"`
	Problem string `json:"problem,omitempty"`
}

const maxInboxCount = 1000

func (s *state) readStore(c *httpx.Call, store *memory.Store) (err error) {
	if s.Owner, err = store.Owner(c, c.View); err != nil {
		return err
	}
	waiting, err := lists.Collect(store.Memories(c, c.View, memory.MemoryQuery{NeedsAnswer: true, Limit: maxInboxCount}))
	if err != nil {
		return err
	}
	pools, err := store.Admin().Pools(c, s.Scope)
	s.Inbox, s.Pools = len(waiting), lists.NotNil(pools)
	return err
}

func (b *Backend) showState(c *httpx.Call, _ httpx.None) (state, error) {
	s := state{Scope: c.View.Scope.Owner, Version: b.Version, Restored: b.Restored(), Pools: []memory.ScopeInfo{},
		Model: modelState{Ready: true, Name: b.ModelName}}
	if err := b.NeedModel(); err != nil {
		s.Model.Ready, s.Model.Problem, s.FirstRun = false, err.Error(), b.ModelName == ""
	}
	// The page must open on a broken store, for that is where it is restored.
	s.Memory = b.Store != nil && s.readStore(c, b.Store) == nil
	personas, _ := b.shelf(c).List(c) // without them a pool goes by its id
	s.Personas = map[string]string{}
	for _, p := range personas {
		s.Personas[memory.PersonaPool(p.ID)] = p.Name
	}
	s.Language = string(lang.FromTag(cmp.Or(s.Owner.Language, b.Language)))
	return s, nil
}
