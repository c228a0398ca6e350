package app

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/internal/api"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
)

// newServer returns the server of rt, with every route mounted.
func (s *site) newServer(rt *runtime) *server.Server {
	a, c := s.app, rt.config
	opts := &server.Options{
		Hosts: a.opened.Hosts, Origins: a.opened.Origins, Checks: map[string]server.Check{},
		NoModel: cmp.Or(rt.problems["model"], c.noModel()).Error(), Version: a.opts.Version,
		Context: c.Context, ReviewedOnly: c.reviewedOnly(), Zone: c.Location, Logger: rt.log,
	}
	for _, part := range rt.parts {
		if part.Check != nil {
			opts.Checks[part.Name] = withoutFolder(part.Check, c.Dir)
		}
	}
	auth := token.New(rt.store).Authenticator(s.panel.Authenticator(server.Token(s.token, rt.view())), nil)
	srv := server.New(func() server.Backend {
		return server.Backend{Engine: rt.engine, Chat: rt.pet.Chat, Store: rt.store, Ranker: rt.ranker,
			Personas: rt.personas, Care: a.Care(), Events: &a.events}
	}, auth, opts)

	s.panel.Mount(srv)
	rt.mountDSH(srv)
	httpx.Mount(srv, s.apiBackend(rt).Routes(append(a.modelRoutes(), a.settingsRoutes()...)...)...)
	httpx.Mount(srv, openAPIRoute(srv),
		httpx.Handler[httpx.None]("GET /metrics", "Counters for Prometheus", "text/plain",
			s.metrics.Handler(rt.engine, opts.Checks)))
	if rt.store != nil {
		httpx.Mount(srv, httpx.Handler[httpx.Object]("/mcp",
			"The Model Context Protocol, over streamable HTTP; see docs/clients.md", "",
			http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				a.newMCP(rt, false).Handler(server.ViewOf).ServeHTTP(w, r)
			})).Answers(httpx.Object{}).Emits(httpx.Object{}))
	}
	return srv
}

func (s *site) apiBackend(rt *runtime) *api.Backend {
	a, c := s.app, rt.config
	return &api.Backend{
		Engine: rt.engine, Store: rt.store, Ranker: rt.ranker, Personas: rt.personas, Panel: s.panel,
		Owner: rt.view(), Language: string(c.lang), Version: a.opts.Version,
		ModelName: c.Model.Name, EmbedModel: c.EmbedModel(), Scratch: c.Path(scratchName),
		NeedModel: rt.needModel, Reviewer: a.Reviewer, Now: a.Now, OwnerChanged: a.owner.Store,
		Restore: func(ctx context.Context, file string) (restored memory.Restored, err error) {
			err = s.paused(ctx, func(ctx context.Context) (err error) {
				if restored, err = a.opened.Restore(ctx, file); err == nil {
					s.restored.Store(a.Now())
				}
				return err
			})
			return restored, err
		},
		Restored: func() time.Time {
			at, _ := s.restored.Load().(time.Time)
			return at
		},
		Exclusively: func(ctx context.Context, do func(context.Context, *memory.Store) error) error {
			return s.paused(ctx, func(ctx context.Context) error {
				return a.opened.UseStore(ctx, true, func(store *memory.Store) error { return do(ctx, store) })
			})
		},
	}
}

func openAPIRoute(srv *server.Server) httpx.Route {
	document := sync.OnceValues(srv.OpenAPI)
	return httpx.File("GET /openapi.json", "This document", "application/json", func(c *httpx.Call) error {
		data, err := document()
		if err == nil {
			c.Writer.Header().Set("Content-Type", "application/json")
			_, _ = c.Writer.Write(append(slices.Clip(data), '\n')) // a client that has gone needs no answer
		}
		return err
	}).Open()
}

// withoutFolder keeps the data folder's path, which holds the user's name, out of /health.
func withoutFolder(check server.Check, dir string) server.Check {
	return func(ctx context.Context) error {
		if err := check(ctx); err != nil {
			return errors.New(strings.ReplaceAll(redact.Reason(err), dir+string(filepath.Separator), ""))
		}
		return nil
	}
}
