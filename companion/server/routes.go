package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
)

// maxListed is the most items that a list below /v1 can have.
const maxListed = 500

// builtinRoutes returns the routes that every server has.
func (s *Server) builtinRoutes() []httpx.Route {
	who := []string{"persona", "session", "speaker", "group"}
	storeless := []httpx.Route{
		httpx.JSON("GET /v1/models", "List the personas", s.models),
		httpx.JSON("GET /v1/models/{name...}", "Show one persona", s.model),
		httpx.Custom("POST /v1/chat/completions", "One turn, streamed or not", s.chat).
			Query(sessionHeader).Answers(model.Response{}).Emits(model.Chunk{}),
		httpx.Custom("POST /v1/responses", "One turn in OpenAI's Responses protocol, streamed or not", s.respond).
			Query(sessionHeader).Answers(httpx.Object{}).Emits(httpx.Object{}),
		httpx.JSON("POST /v1/recall", "Search the memory", s.recall),
		httpx.JSON("POST /v1/ingest", "Add messages, and queue them for review", s.ingest),
		httpx.JSON("POST /v1/turn", "Answer the newest message of a session or a group", withInput(s, textTurn)),
		httpx.JSON("POST /v1/greeting", "Get the greeting of a session that has no messages", withInput(s, greet)),
	}
	stored := httpx.Guarded(s.needStore, append(s.careRoutes(),
		httpx.JSON("POST /v1/observe", "Remember a message that needs no answer", withInput(s, observe)),
		httpx.JSON("GET /v1/mood", "Show how a persona feels, and why", withQuery(s, (*companion.Engine).Mood)).Query(who...),
		httpx.JSON("GET /v1/continuity", "Show what a new session would be told of the earlier ones",
			withQuery(s, (*companion.Engine).Continuity)).Query(who...),
		httpx.File("GET /v1/pictures/{hash}", "Show a kept picture", "image/*", s.picture),
		httpx.JSON("GET /v1/traces", "List the newest turns", s.traces).Query("limit"),
		httpx.JSON("GET /v1/traces/{id}", "Show the stages of one turn", s.trace),
		httpx.JSON("GET /v1/usage", "List the tokens spent, by date and purpose", s.usage).Query("since"),
	)...)
	routes := []httpx.Route{httpx.JSON("GET /health", "Say whether all is well", s.health).Open()}
	for _, route := range slices.Concat(storeless, stored) {
		routes = append(routes, route.Query(UserHeader))
	}
	return routes
}

func (s *Server) needStore(*httpx.Call) error {
	if s.backend().Store == nil {
		return httpx.ErrNoMemory
	}
	return nil
}

// forUser is the part of a body that [User] reads.
type forUser struct {
	User any `json:"user,omitempty" jsonschema:"Names the user, with a token for many users."`
}

// A turnInput is an input without scope, view and request.
type turnInput struct {
	companion.Input
	forUser
}

// An engineCall does something with one input.
type engineCall[T any] = func(*companion.Engine, context.Context, companion.Input) (T, error)

// withInput serves do with the input in the body, in the caller's own view.
func withInput[T any](s *Server, do engineCall[T]) func(*httpx.Call, turnInput) (T, error) {
	return func(c *httpx.Call, in turnInput) (none T, err error) {
		if in.View != nil || in.Scope.Owner != "" || in.Scope.Pool != "" || in.Request != nil {
			return none, httpx.Invalid("scope and view come from the token, and a whole request goes to /v1/chat/completions")
		}
		in.View = &c.View
		return do(s.backend().Engine, c, in.Input)
	}
}

// withQuery serves do with the persona, session, group and speaker that the URL's query names.
func withQuery[T any](s *Server, do engineCall[T]) func(*httpx.Call, httpx.None) (T, error) {
	return func(c *httpx.Call, _ httpx.None) (T, error) {
		in := companion.Input{View: &c.View, PersonaName: c.Text("persona"), Session: c.Text("session"),
			Speaker: companion.Speaker{ID: c.Text("speaker")}}
		if c.Has("group") {
			in.Group = &companion.Group{ID: c.Text("group")}
		}
		return do(s.backend().Engine, c, in)
	}
}

func textTurn(e *companion.Engine, ctx context.Context, in companion.Input) (*companion.Reply, error) {
	return e.Chat(ctx, in, nil)
}

func observe(e *companion.Engine, ctx context.Context, in companion.Input) (httpx.None, error) {
	return httpx.None{}, e.Observe(ctx, in)
}

type greeting struct {
	Text string `json:"text"`
}

func greet(e *companion.Engine, ctx context.Context, in companion.Input) (greeting, error) {
	text, err := e.Greet(ctx, in)
	return greeting{text}, err
}

func (s *Server) picture(c *httpx.Call) error {
	data, mediaType, err := s.backend().Engine.Picture(c, c.View, c.Path("hash"))
	if err == nil {
		c.Picture(mediaType, data)
	}
	return err
}

type traceList struct {
	Traces []companion.Trace `json:"traces"`
}

func (s *Server) traces(c *httpx.Call, _ httpx.None) (out traceList, err error) {
	limit, err := c.Limit(maxListed)
	if err == nil {
		out.Traces, err = s.flushed(c).Traces(c, c.View, limit)
	}
	return out, err
}

func (s *Server) trace(c *httpx.Call, _ httpx.None) (companion.Trace, error) {
	return s.flushed(c).Trace(c, c.View, c.Path("id"))
}

// flushed returns the engine once it has written the traces of the turns just made, or after a short try.
func (s *Server) flushed(ctx context.Context) *companion.Engine {
	engine := s.backend().Engine
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = engine.Flush(ctx) // the older traces can still be read
	return engine
}

type usageList struct {
	Usage []companion.Spend `json:"usage"`
}

func (s *Server) usage(c *httpx.Call, _ httpx.None) (out usageList, err error) {
	since, err := time.Parse(time.DateOnly, cmp.Or(c.Text("since"), "0001-01-01"))
	if err != nil {
		return out, httpx.Invalid("since must be a date such as 2026-01-31")
	}
	out.Usage, err = s.backend().Engine.UsageIn(c, c.View, since)
	return out, err
}
