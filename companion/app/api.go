package app

import (
	"cmp"
	"slices"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/api"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/memory"
)

// mount adds the panel and the management API to s.
func (f *front) mount(s *server.Server) {
	a := f.app
	routes := slices.Concat([]api.Route{
		api.JSON("POST /api/links", "Make a link that signs one browser in to the panel, once, within 15 minutes", f.link).Storeless(),
		api.JSON("GET /api/state", "Say who the owner is and what is set up", a.state).Storeless(),
		api.JSON("PUT /api/owner", "Replace the owner's name, language and time zone", a.setOwner),
		api.Describe[api.None, Finding]("POST "+dshCheckPath+"{part}", "Test the model, dsh or notes through a connected DSH"),
	}, api.Routes(), api.Described(), a.modelRoutes(), a.settingsRoutes(), f.upkeepRoutes())
	api.Mount(s, func() api.Backend {
		return api.Backend{Backend: a.backend(), Owner: a.View(), Language: a.Language(), NoModel: a.NeedModel(), Reviewer: a.Reviewer, Now: a.Now}
	}, routes)
	f.panel.Mount(s)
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
}

type modelState struct {
	Ready   bool   `json:"ready"`
	Name    string `json:"name,omitempty"`
	Problem string `json:"problem,omitempty"`
}

const maxInboxCount = 1000

func (a *App) state(c *api.Call, _ api.None) (state, error) {
	config := a.Config()
	s := state{Scope: config.Owner, Language: a.Language(), Version: a.opts.Version, Pools: []memory.ScopeInfo{},
		Model: modelState{Ready: c.NoModel == nil, Name: config.Model.Name}}
	if c.NoModel != nil {
		s.Model.Problem, s.FirstRun = c.NoModel.Error(), config.Model.Name == ""
	}
	// The page must open on a broken store, for that is where it is restored.
	s.Memory = c.Store != nil && s.readStore(c) == nil
	s.Language = string(lang.FromTag(cmp.Or(s.Owner.Language, s.Language)))
	return s, nil
}

func (s *state) readStore(c *api.Call) (err error) {
	if s.Owner, err = c.Store.Owner(c, c.View); err != nil {
		return err
	}
	for _, err := range c.Store.Memories(c, c.View, memory.MemoryQuery{NeedsAnswer: true, Limit: maxInboxCount}) {
		if err != nil {
			return err
		}
		s.Inbox++
	}
	pools, err := c.Store.Admin().Pools(c, s.Scope)
	s.Pools = append(s.Pools, pools...)
	return err
}

func (a *App) setOwner(c *api.Call, owner memory.Owner) (memory.Owner, error) {
	if err := c.Store.SetOwner(c, c.View, owner); err != nil {
		return owner, err
	}
	owner, err := c.Store.Owner(c, c.View)
	if err == nil {
		a.owner.Store(&owner)
	}
	return owner, err
}
