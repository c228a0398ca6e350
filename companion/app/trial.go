package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/problem"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/memory"
)

// A trial calls a model the way it will be called. The warning is about something that works, but deserves a look.
type trial func(context.Context) (warning, err error)

// trial returns the test of a group's client.
func (c *Config) trial(m models, group string) trial {
	return func(ctx context.Context) (warning, err error) {
		switch group {
		case "embed":
			_, err = m.embedder.Embed(ctx, []string{c.Embed.PassagePrefix + "hello"})
		case "rerank":
			_, err = m.reranker.Rerank(ctx, "hello", []string{"hello"})
		case "vision":
			req := &model.Request{MaxTokens: 16, Effort: model.EffortNone, Messages: []model.Message{{Role: model.User, Text: "Say OK."}}}
			_, err = refusal.ForHelpers(m.vision, nil, nil).Generate(ctx, req, nil)
		case "aux":
			return c.rehearse(ctx, nil, m.aux, c.Aux)
		default:
			if m.aux != nil {
				return c.rehearse(ctx, m.chat, nil, c.Model)
			}
			return c.rehearse(ctx, m.chat, m.chat, c.Model)
		}
		return nil, err
	}
}

// rehearse has chat answer a made-up message and reviewer learn from it, in a store that is thrown away.
// Either model may be nil.
func (c *Config) rehearse(ctx context.Context, chat, reviewer model.Model, e Endpoint) (warning, err error) {
	dir, err := os.MkdirTemp("", "companion-check-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "check.db"), nil)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	said := c.Text("I am allergic to shrimp, and my cat is called Mochi.")
	if chat != nil {
		engine := companion.New(chat, store, &companion.Options{Context: c.Context, NoTools: !c.Tools, NoTrace: true})
		in := companion.Input{Scope: memory.Scope{Owner: "chat"}, Text: said}
		if _, err := engine.Chat(ctx, in, func(model.Delta) error { return nil }); err != nil {
			return nil, err
		}
	}
	if u, err := url.Parse(cmp.Or(e.address(), c.Model.address())); err == nil && u.Port() == "11434" &&
		cmp.Or(e.Provider, c.Model.Provider) != providerOllama {
		warning = problem.Mark(errors.New(c.Text("Ollama's /v1 cannot be told a context size, and cuts long prompts: set the provider to ollama")), problem.ModelOllama, "", nil)
	}
	if reviewer == nil {
		return warning, nil
	}
	scope := memory.Scope{Owner: "review"}
	if _, err := store.Append(ctx, scope.View(), memory.Message{Text: said}); err != nil {
		return nil, err
	}
	report, err := review.New(store, reviewer, &review.Options{Context: c.Context}).Review(ctx, scope, nil)
	if err == nil && report.SetAside > 0 {
		err = review.ErrUnusable
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		err = fmt.Errorf(c.Text("review fails, so nothing would be remembered: %w"), err)
	}
	if report.Changed == 0 {
		warning = problem.Mark(errors.New(c.Text("it made no memory of a plain fact: a stronger model for review (aux.name) may do better")), problem.ModelForgetful, "", nil)
	}
	return warning, err
}
