package app

import (
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/companion-go/companion/companion/mcp"
	"github.com/companion-go/companion/companion/server"
)

func (a *App) newMCP(readOnly bool) *mcp.Server {
	p := a.parts.Load()
	return mcp.New(a.Store, &mcp.Options{Ranker: p.ranker, ReadOnly: readOnly, Confirm: p.config.reviewedOnly(),
		Zone: p.config.Location, Language: p.config.Language, Version: a.opts.Version, Logger: a.opts.Logger})
}

func (a *App) mcpRoutes(s *server.Server) {
	s.Handle("/mcp", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.newMCP(false).Handler(server.ViewOf).ServeHTTP(w, r)
	}))
}

// ServeMCP answers one MCP client as the owner, until in or ctx ends. Meanwhile it embeds what
// lacks a vector, unless readOnly is set. It reviews nothing, and calls no chat model.
func (a *App) ServeMCP(ctx context.Context, in io.Reader, out io.Writer, readOnly bool) error {
	if a.storeErr != nil {
		return a.storeErr
	}
	var embedding sync.WaitGroup
	defer embedding.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if !readOnly {
		embedding.Go(func() { a.keepRunning(ctx, feature{name: "recall", work: a.Ranker().Run}) })
	}
	return a.newMCP(readOnly).Serve(ctx, a.View(), in, out)
}
