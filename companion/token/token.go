// Package token issues bearer tokens that each stand for one [memory.View], and admits their bearers to a server.
//
// The store keeps only a hash of each token, so every server on one store accepts the
// same tokens, and a revoked one stops working everywhere at once.
package token

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

const grantRecords record.Kind[Grant] = "token" // by the token's hash

const (
	prefix   = "cmp"
	idLength = 12
)

// A Grant is what the bearer of a token may do.
type Grant struct {
	Name string      `json:"name"` // for people; required
	View memory.View `json:"view"`
	// Users, if not empty, makes a token for many users. Each request then names
	// its user, and gets View for the owner whose name is Users followed by that name.
	Users string `json:"users,omitempty"`
	// PerMinute, if positive, is how many requests each server takes from the token in a minute.
	PerMinute int `json:"per_minute,omitempty"`

	// The keyring sets these.
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	Reads   Reads     `json:"reads,omitzero"`
}

// Reads spells out all that a token reads, with what its view only implies. [memory.View.Deny] takes away from it.
type Reads struct {
	Pools        []string `json:"pools,omitempty"` // "" is the default pool
	EveryPool    bool     `json:"every_pool,omitempty"`
	PersonaPools bool     `json:"persona_pools,omitempty"` // each private persona's pool too, in talk with that persona
	Scenes       []string `json:"scenes,omitempty"`
	EveryScene   bool     `json:"every_scene,omitempty"`
}

// view returns what a request with the token gets. Each user of an otherwise unlimited
// token for many is the owner of their scope, so their talks with private personas are theirs.
func (g Grant) view() memory.View {
	v := g.View
	if g.Users != "" && v.Key() == home(v.Scope.Owner).Key() {
		v.PersonaPools = true
	}
	return v
}

func readsOf(v memory.View) Reads {
	with := func(own string, more []string) []string {
		return slices.Compact(slices.Sorted(slices.Values(append([]string{own}, more...))))
	}
	r := Reads{EveryPool: v.EveryPool, PersonaPools: v.PersonaPools, EveryScene: len(v.Scenes) == 0}
	if !r.EveryPool {
		r.Pools = with(v.Scope.Pool, v.Pools)
	}
	if !r.EveryScene {
		r.Scenes = with(cmp.Or(v.Scene, memory.MainScene), v.Scenes)
	}
	return r
}

// PetView returns the view for a desktop pet or another surface that bystanders may see. It has
// the owner's own chats, even the newest, but nothing labelled sensitive or work, and no group.
func PetView(scope memory.Scope) memory.View {
	v := memory.View{Scope: scope, Scene: "pet", Scenes: []string{memory.MainScene}, Deny: memory.Sensitive | memory.Work, Unreviewed: true}
	if scope.Pool != "" {
		v.Pools = []string{""}
	}
	return v
}

// A Keyring keeps tokens in a store. It is safe for concurrent use.
type Keyring struct{ store *memory.Store }

// New returns the keyring of store.
func New(store *memory.Store) *Keyring { return &Keyring{store} }

// Create issues a token for g, which belongs to the owner of g.View. The token cannot be read again later.
func (k *Keyring) Create(ctx context.Context, g Grant) (token string, _ Grant, err error) {
	switch {
	case strings.TrimSpace(g.Name) == "" || len(g.Name) > memory.MaxName:
		return "", g, problem.Want(fmt.Errorf("create token: %w: it needs a name of at most %d bytes", memory.ErrInvalid, memory.MaxName), "name", "line")
	case g.PerMinute < 0:
		return "", g, problem.Want(fmt.Errorf("create token: %w: the rate cannot be negative", memory.ErrInvalid), "per_minute", "whole")
	case g.Users != "" && strings.HasPrefix(g.View.Scope.Owner, g.Users):
		return "", g, problem.Mark(fmt.Errorf("create token: %w: with the prefix %q a user could name the owner", memory.ErrInvalid, g.Users), problem.Overlaps, "users", nil)
	}
	if _, err := k.store.Owner(ctx, g.View); err != nil { // checks the view's names
		return "", g, fmt.Errorf("create token: %w", err)
	}
	// The owner is part of the token, so that it can be looked up under that owner's keys.
	token = strings.Join([]string{prefix, base64.RawURLEncoding.EncodeToString([]byte(g.View.Scope.Owner)), rand.Text()}, ".")
	r := record.Item[Grant]{Record: memory.Record{Key: hash(token)}, Value: g}
	r, err = grantRecords.Put(ctx, k.store, home(g.View.Scope.Owner), r)
	if err != nil {
		return "", g, fmt.Errorf("create token: %w", err)
	}
	return token, grantOf(r), nil
}

// List returns an owner's tokens, by ID.
func (k *Keyring) List(ctx context.Context, owner string) ([]Grant, error) {
	records, err := lists.Collect(grantRecords.List(ctx, k.store, home(owner), memory.RecordQuery{}))
	if err != nil {
		return nil, err
	}
	return lists.Map(records, grantOf), nil
}

// Revoke ends the owner's token with the given ID or, failing that, all those of that name.
// If there is none the error is [memory.ErrNotFound].
func (k *Keyring) Revoke(ctx context.Context, owner, idOrName string) error {
	var named []memory.Record
	for r, err := range grantRecords.List(ctx, k.store, home(owner), memory.RecordQuery{}) {
		if err != nil && r.Key == "" { // a damaged one still has its key, and can be revoked
			return err
		}
		g := grantOf(r)
		if g.ID == idOrName {
			named = []memory.Record{r.Record}
			break
		}
		if g.Name == idOrName {
			named = append(named, r.Record)
		}
	}
	if named == nil {
		return fmt.Errorf("revoke token: %w", memory.ErrNotFound)
	}
	return errors.Join(lists.Map(named, func(r memory.Record) error { return record.Discard(ctx, k.store, r) })...)
}

// Lookup returns what a token grants, or [memory.ErrNotFound].
func (k *Keyring) Lookup(ctx context.Context, token string) (Grant, error) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 || parts[0] != prefix {
		return Grant{}, memory.ErrNotFound
	}
	owner, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		return Grant{}, memory.ErrNotFound
	}
	if k.store == nil {
		return Grant{}, errors.New("there is no store to look the token up in")
	}
	r, err := grantRecords.Get(ctx, k.store, home(string(owner)), hash(token))
	if errors.Is(err, memory.ErrInvalid) || errors.Is(err, memory.ErrNoScope) {
		return Grant{}, memory.ErrNotFound
	} else if err != nil {
		return Grant{}, err
	}
	return grantOf(r), nil
}

func home(owner string) memory.View { return memory.Scope{Owner: owner}.View() }

func hash(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

func grantOf(r record.Item[Grant]) Grant {
	g := r.Value
	g.ID, g.Created, g.View.Scope.Owner = r.Key[:min(idLength, len(r.Key))], r.Updated, r.Scope.Owner
	g.Reads = readsOf(g.view())
	return g
}
