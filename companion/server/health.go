package server

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/redact"
)

// A Check returns why a part is degraded, or nil. Anyone who can reach /health reads
// its text, so that must hold nothing private. A check should be quick, and call no paid service.
type Check func(ctx context.Context) error

const checkTimeout = 2 * time.Second

func (s *Server) checks() map[string]Check {
	engine := s.backend().Engine
	checks := map[string]Check{
		"model": func(ctx context.Context) error {
			ctx, cancel := context.WithCancel(ctx)
			cancel() // a store that hangs is the other check's finding
			if !engine.Health(ctx).Model {
				return errors.New(s.options.NoModel)
			}
			return nil
		},
		"memory": func(ctx context.Context) error {
			if h := engine.Health(ctx); !h.Memory || h.Unsaved > 0 || h.Lost > 0 {
				return errors.New(strings.TrimPrefix(h.Degraded, companion.ErrNoModel.Error()+"; "))
			}
			return nil
		},
	}
	maps.Copy(checks, s.options.Checks)
	return checks
}

func (s *Server) health(c *httpx.Call, _ httpx.None) (health, error) {
	ctx, cancel := context.WithTimeout(c, checkTimeout)
	defer cancel()
	type result struct {
		name string
		err  error
	}
	checks := s.checks()
	results, states := make(chan result, len(checks)), map[string]string{}
	for name, check := range checks {
		states[name] = "no answer within " + checkTimeout.String()
		go func() { results <- result{name, check(ctx)} }()
	}
	for range checks {
		select {
		case done := <-results:
			if states[done.name] = "ok"; done.err != nil {
				states[done.name] = redact.Reason(done.err)
			}
		case <-ctx.Done():
		}
	}
	answer := health{"ok", "companion", s.options.Version, nil, states}
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if states[name] != "ok" {
			answer.Status, answer.Reasons = "degraded", append(answer.Reasons, name+": "+states[name])
		}
	}
	return answer, nil
}

type health struct {
	Status  string            `json:"status" jsonschema:"Either ok or degraded."`
	Service string            `json:"service"`
	Version string            `json:"version,omitempty"`
	Reasons []string          `json:"reasons,omitempty"`
	Checks  map[string]string `json:"checks"`
}
