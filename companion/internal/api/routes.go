// Package api is the management API below /api, which the panel uses. Its routes are the owner's alone.
package api

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/panel"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// A Backend is what the routes work on.
type Backend struct {
	Engine   *companion.Engine
	Store    *memory.Store // if nil, most routes answer 503
	Ranker   *recall.Ranker
	Personas *catalog.Catalog
	Panel    *panel.Panel

	Owner      memory.View // whoever has this view administers
	Language   string      // for owners who have none
	Version    string      // of the program
	ModelName  string      // of the chat model that is set
	EmbedModel string      // names the vectors in use
	Scratch    string      // a folder for files on their way in or out

	NeedModel    func() error // says what to set, if there is no chat model
	Reviewer     func() (*review.Reviewer, error)
	Now          func() time.Time // in the owner's zone
	OwnerChanged func(*memory.Owner)

	// Restore replaces the store by the backup in a file. Exclusively runs do on the store
	// while nothing else has it open. The server pauses during both.
	Restore     func(ctx context.Context, file string) (memory.Restored, error)
	Exclusively func(ctx context.Context, do func(context.Context, *memory.Store) error) error
	Restored    func() time.Time // when this server last did, or the zero time

	turns   sync.Map // of the messages with an id that are being answered, a channel that closes at the end
	imports sync.Map // of the imports under way, what cancels each
}

// Routes returns the API. It includes more, which get the same guard and need no store.
func (b *Backend) Routes(more ...httpx.Route) []httpx.Route {
	routes := slices.Concat(more, []httpx.Route{
		httpx.JSON("GET /api/state", "Say who the owner is and what is set up", b.showState),
		httpx.JSON("POST /api/links", "Make a link that signs one browser in to the panel, once, within 15 minutes",
			b.signInLink),
		httpx.Stream("POST /api/chat", "Answer the newest message of a session, piece by piece", b.chat),
		httpx.JSON("GET /api/personas", "List the personas", paged(b.personas)).Query("limit", "after"),
		b.onPersona("GET /api/personas/{id}", "Show a persona with its card", (*catalog.Shelf).Get),
		httpx.JSON("POST /api/restore", "Replace the whole store by a backup; the server pauses meanwhile",
			b.restore).MaxBody(maxUpload),
		httpx.JSON("POST /api/rebuild", "Make the store's indexes anew; writes wait meanwhile", b.rebuild),
	}, httpx.Guarded(b.needStore, slices.Concat(
		b.chatRoutes(), b.memoryRoutes(), b.reviewRoutes(), b.draftRoutes(), b.personaRoutes(), b.bookRoutes(),
		b.ownerRoutes(), b.upkeepRoutes())...))
	for i, route := range routes {
		routes[i] = route.Strict()
	}
	return httpx.OwnerOnly(b.Owner, "owner_only", routes...)
}

func (b *Backend) needStore(*httpx.Call) error {
	if b.Store == nil {
		return httpx.ErrNoMemory
	}
	return nil
}
