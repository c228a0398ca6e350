package app

import (
	"context"
	"io"

	"github.com/companion-go/companion/companion/internal/daemon"
	"github.com/companion-go/companion/companion/mcp"
)

func (a *App) newMCP(rt *runtime, readOnly bool) *mcp.Server {
	return mcp.New(rt.store, &mcp.Options{Ranker: rt.ranker, ReadOnly: readOnly, Confirm: rt.config.reviewedOnly(),
		Reaches: a.Reaches, Standing: rt.standing(), Zone: rt.config.Location, Language: rt.config.Language, Version: a.opts.Version, Logger: rt.log})
}

// ServeMCP answers one MCP client as the owner, until in or ctx ends. Meanwhile it embeds what
// lacks a vector, unless readOnly is set. It reviews nothing, and calls no chat model.
func (a *App) ServeMCP(ctx context.Context, in io.Reader, out io.Writer, readOnly bool) error {
	rt := a.current()
	if rt.storeErr != nil {
		return rt.storeErr
	}
	if !readOnly {
		embedding := daemon.Part{Name: "recall", Work: rt.ranker.Run}
		defer daemon.Go(ctx, func(ctx context.Context) { daemon.Run(ctx, rt.log, embedding) })()
	}
	return a.newMCP(rt, readOnly).Serve(ctx, rt.view(), in, out)
}
