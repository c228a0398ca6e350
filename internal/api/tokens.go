package api

import (
	"cmp"

	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/memory"
)

func tokenRoutes() []Route {
	return []Route{
		JSON("GET /api/tokens", "List the tokens and what they may see", func(c *Call, _ None) (Page[token.Grant], error) {
			grants, err := token.New(c.Store).List(c, c.View.Scope.Owner)
			return All(grants), err
		}),
		JSON("POST /api/tokens", "Issue a limited token, which is shown only this once", issue),
		JSON("DELETE /api/tokens/{id}", "End a token at once", func(c *Call, _ None) (None, error) {
			return None{}, token.New(c.Store).Revoke(c, c.View.Scope.Owner, c.Request.PathValue("id"))
		}),
	}
}

type tokenRequest struct {
	Name      string        `json:"name"`
	Pet       bool          `json:"pet,omitempty" jsonschema:"It sees the owner's chats, but nothing sensitive, no work and no groups."`
	Pool      string        `json:"pool,omitempty"`
	Scene     string        `json:"scene,omitempty"`
	Scenes    []string      `json:"scenes,omitempty" jsonschema:"If not empty, it reads only these and its own."`
	Deny      memory.Labels `json:"deny,omitempty"`
	Users     string        `json:"users,omitempty" jsonschema:"Makes a token for many users, whose scopes start with this."`
	PerMinute int           `json:"per_minute,omitempty"`
}

type issuedToken struct {
	token.Grant
	Token string `json:"token"`
}

func issue(c *Call, in tokenRequest) (out issuedToken, err error) {
	v := memory.Scope{Owner: c.View.Scope.Owner, Pool: in.Pool}.View()
	if in.Pet {
		v = token.PetView(v.Scope)
	}
	v.Scene, v.Scenes, v.Deny = cmp.Or(in.Scene, v.Scene), append(v.Scenes, in.Scenes...), v.Deny|in.Deny
	out.Token, out.Grant, err = token.New(c.Store).Create(c, token.Grant{Name: in.Name, View: v, Users: in.Users, PerMinute: in.PerMinute})
	return out, err
}
