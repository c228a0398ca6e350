package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
)

// sessionHeader lets a client name its conversation, which is otherwise matched by its history.
const sessionHeader = "X-Companion-Session"

// A completion is one client's request, and the [protocol] of chat completions.
type completion struct {
	request       model.Request
	stream, usage bool
	model         string
	stamp         model.Extra // the id and time of the answer
	begun         bool        // a chunk has been sent
}

func (s *Server) chat(call *httpx.Call, request model.Request) error {
	c := completion{request: request}
	if err := c.parse(); err != nil {
		return err
	}
	c.stamp = model.Extra{
		"id":      strconv.AppendQuote(nil, "chatcmpl-"+rand.Text()),
		"created": strconv.AppendInt(nil, s.options.Now().Unix(), 10),
	}
	return s.answer(call, &c.request, c.stream, &c)
}

// turn runs the engine, and adds to its errors what the client can do about them.
func (s *Server) turn(ctx context.Context, in companion.Input, emit func(model.Delta) error) (reply *companion.Reply, err error) {
	defer func() {
		if p := recover(); p != nil { // net/http recovers only its own goroutines
			s.options.Logger.ErrorContext(ctx, "a turn panicked", "panic", p, "stack", string(debug.Stack()))
			err = errors.New("the turn failed on a fault in the program; the log has the details")
		}
	}()
	b := s.backend()
	if b.Chat == nil {
		b.Chat = b.Engine.Chat
	}
	reply, err = b.Chat(ctx, in, emit)
	switch {
	case errors.Is(err, companion.ErrNoModel):
		return nil, &Error{Status: http.StatusServiceUnavailable, Code: "no_model", Message: s.options.NoModel}
	case errors.Is(err, catalog.ErrNotFound):
		return nil, errNoPersona
	}
	return reply, err
}

// parse checks the request and takes out the fields that concern only this hop.
func (c *completion) parse() error {
	extra := c.request.Extra
	var options struct {
		Usage bool `json:"include_usage"`
	}
	choices := 1
	for _, field := range []struct {
		name, want string
		into       any
	}{{"stream", "true or false", &c.stream}, {"stream_options", "an object", &options}, {"n", "1", &choices}} {
		if raw, ok := extra[field.name]; ok && json.Unmarshal(raw, field.into) != nil {
			return httpx.Invalid("%s must be %s", field.name, field.want)
		}
		delete(extra, field.name)
	}
	c.usage, c.model = options.Usage, cmp.Or(strings.TrimSpace(c.request.Model), defaultModel)
	switch {
	case choices != 1:
		return httpx.Invalid("n must be 1: a companion gives one answer, which it remembers")
	case len(c.request.Messages) == 0:
		return httpx.Invalid("messages must hold at least one message")
	}
	for i, m := range c.request.Messages {
		switch m.Role {
		case model.System, model.User, model.Assistant, model.ToolResult, "function":
		default:
			return httpx.Invalid("messages[%d].role must be system, developer, user, assistant or tool", i)
		}
	}
	return nil
}

// closing returns the extra fields of a whole answer, or of a stream's finish event.
func (c *completion) closing(reply *companion.Reply) model.Extra {
	extra := model.Extra{}
	maps.Copy(extra, reply.Response.Extra)
	maps.Copy(extra, c.stamp)
	delete(extra, "usage")                                 // its further counts are of one call, and a turn may make several
	extra["companion"], _ = json.Marshal(outcomeOf(reply)) // plain fields always encode
	return extra
}

// An outcome is what a client is told of a turn besides the answer.
type outcome struct {
	Session string `json:"session,omitempty"`
	Persona string `json:"persona,omitempty"`
	Unsaved bool   `json:"unsaved,omitempty"`
	Lost    bool   `json:"lost,omitempty"`

	Risk          bool   `json:"risk,omitempty"`
	AINotice      string `json:"ai_notice,omitempty"`
	BreakReminder string `json:"break_reminder,omitempty"`
}

func outcomeOf(reply *companion.Reply) outcome {
	return outcome{reply.Session, reply.Persona, reply.Unsaved, reply.Lost, reply.Risk, reply.AINotice, reply.BreakReminder}
}

func (c *completion) whole(reply *companion.Reply) any {
	response := *reply.Response
	response.Model, response.Extra = c.model, c.closing(reply)
	return response
}

func (c *completion) delta(out *httpx.Events, d model.Delta) {
	chunk := model.Chunk{Delta: d, Model: c.model, Extra: c.stamp}
	if !c.begun {
		c.begun, chunk.Role = true, model.Assistant
	} else if d.IsZero() {
		return
	}
	out.Send(chunk)
}

func (c *completion) finish(out *httpx.Events, reply *companion.Reply) {
	out.Send(model.Chunk{Finish: cmp.Or(reply.Response.Finish, model.FinishStop), Model: c.model, Extra: c.closing(reply)})
	if c.usage {
		out.Send(model.Chunk{Usage: reply.Response.Usage, Model: c.model, Extra: c.stamp})
	}
	out.Line("data: [DONE]")
}

// fail ends the stream with an error event, and with neither a finish reason nor [DONE].
func (c *completion) fail(out *httpx.Events, failure httpx.Error) { out.Send(failure.Body()) }
