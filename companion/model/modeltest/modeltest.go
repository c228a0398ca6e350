// Package modeltest provides a scripted model for testing a bot with no network. It proves plumbing, never the
// quality of an answer.
package modeltest

import (
	"context"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

// A Reply scripts the answer to one call.
type Reply struct{ script modeltest.Reply }

// Say returns a reply that streams the pieces as its text.
func Say(pieces ...string) Reply { return Reply{modeltest.Reply{Chunks: pieces}} }

// Call returns a reply that calls a tool, with arguments in JSON.
func Call(tool, arguments string) Reply { return Reply{modeltest.Call(tool, arguments)} }

// Fail returns a reply that fails the call as an overloaded provider does, with status 503.
func Fail() Reply { return Reply{modeltest.Fail(503, "scripted failure")} }

// A Model gives scripted replies in order, and keeps the requests. It is safe for concurrent use.
// Background work such as review takes replies too, so give that a Model of its own, as the engine's Aux.
type Model struct{ script *modeltest.Model }

// New returns a model that gives the replies in order, and "ok" after them.
func New(replies ...Reply) *Model {
	m := &Model{modeltest.NewModel()}
	for _, r := range replies {
		m.script.Push(r.script)
	}
	return m
}

// Respond sets the function that answers once the replies have run out.
func (m *Model) Respond(answer func(*model.Request) Reply) {
	m.script.Respond(func(req *model.Request) modeltest.Reply { return answer(req).script })
}

// Generate implements [model.Model].
func (m *Model) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
	return m.script.Generate(ctx, req, emit)
}

// Requests returns the requests so far, oldest first.
func (m *Model) Requests() []*model.Request { return m.script.Requests() }

// Prompt returns the text of all of a request's messages, one after the other.
func Prompt(req *model.Request) string { return modeltest.Prompt(req) }
