// Package ops holds the owner's use cases that take more than one call to a store or a shelf.
// The command line and the HTTP API both call them, so a rule holds on both alike.
package ops

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

// ParseTime reads a time as [importer.ParseTime] does, or else as words for the past such as "last week",
// which stand for the start of that period. The words count from now, whose zone is the default.
func ParseTime(text string, now time.Time) (time.Time, error) {
	t, err := importer.ParseTime(text, now.Location(), "")
	if err != nil {
		text = strings.TrimSpace(text)
		if m, ok := dates.Resolve(text, now, dates.Past); ok && m.End-m.Start >= len(text) {
			return m.From, nil
		}
	}
	return t, err
}

// Estimate says what a review would cost. It needs no model, so reviewer may be nil.
func Estimate(ctx context.Context, store *memory.Store, reviewer *review.Reviewer, scope memory.Scope,
	req *review.Request) (review.Estimate, error) {
	if reviewer == nil {
		reviewer = review.New(store, nil, nil)
	}
	return reviewer.Estimate(ctx, scope, req)
}

// Rebuild makes the store's indexes anew. With vectors it also deletes every vector, and returns their number.
func Rebuild(ctx context.Context, store *memory.Store, vectors bool) (deleted int, err error) {
	if err := store.Admin().Rebuild(ctx); err != nil || !vectors {
		return 0, err
	}
	return store.Index().DropVectors(ctx, "")
}

// ErrNoEmbedder is returned by [Compact] when it would delete every vector.
var ErrNoEmbedder = httpx.Invalid("no embedding model is set, so every vector would go; a rebuild does that")

// Compact frees the store's unused space. With vectors it first deletes those of every
// embedding model but keep, and returns their number.
func Compact(ctx context.Context, store *memory.Store, vectors bool, keep string) (deleted int, err error) {
	if vectors && keep == "" {
		return 0, ErrNoEmbedder
	}
	if vectors {
		if deleted, err = store.Index().DropVectors(ctx, keep); err != nil {
			return deleted, err
		}
	}
	return deleted, store.Admin().Compact(ctx)
}

// A TokenRequest says what a limited token may do.
type TokenRequest struct {
	Name       string        `json:"name"`
	Pet        bool          `json:"pet,omitempty" jsonschema:"It sees the owner's chats, but nothing sensitive, no work and no groups."`
	Pool       string        `json:"pool,omitempty"`
	Pools      []string      `json:"pools,omitempty" jsonschema:"Further pools that it reads."`
	Scene      string        `json:"scene,omitempty" jsonschema:"Where it speaks. By default main, or the first of scenes if those leave main out."`
	Scenes     []string      `json:"scenes,omitempty" jsonschema:"If not empty, it reads only these and its own."`
	Deny       memory.Labels `json:"deny,omitempty"`
	Unreviewed bool          `json:"unreviewed,omitempty" jsonschema:"With deny, it still sees what review has yet to label."`
	Users      string        `json:"users,omitempty" jsonschema:"Makes a token for many users, whose scopes start with this."`
	PerMinute  int           `json:"per_minute,omitempty"`
}

// An IssuedToken is a grant with its secret, which cannot be read again.
type IssuedToken struct {
	token.Grant
	Token string `json:"token"`
}

// IssueToken makes a limited token for owner's data.
func IssueToken(ctx context.Context, store *memory.Store, owner string, r TokenRequest) (out IssuedToken, err error) {
	v := memory.Scope{Owner: owner, Pool: r.Pool}.View()
	if r.Pet {
		v = token.PetView(v.Scope)
	}
	v.Pools, v.Scenes = append(v.Pools, r.Pools...), append(v.Scenes, r.Scenes...)
	v.Scene, v.Deny, v.Unreviewed = cmp.Or(r.Scene, v.Scene), v.Deny|r.Deny, v.Unreviewed || r.Unreviewed
	if v.Scene == "" && len(v.Scenes) > 0 && !slices.Contains(v.Scenes, memory.MainScene) {
		v.Scene = v.Scenes[0] // a view reads where it speaks, which would otherwise be the main scene
	}
	grant := token.Grant{Name: r.Name, View: v, Users: r.Users, PerMinute: r.PerMinute}
	out.Token, out.Grant, err = token.New(store).Create(ctx, grant)
	return out, err
}
