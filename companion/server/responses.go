package server

import (
	"cmp"
	"crypto/rand"
	"strings"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/responses"
)

// respond answers a turn in OpenAI's Responses protocol.
func (s *Server) respond(c *httpx.Call, asked responses.Request) error {
	req, err := asked.Chat()
	if err != nil {
		return httpx.Invalid("%v", err)
	}
	out := &responseWriter{responses.Writer{ID: rand.Text(), Created: s.options.Now().Unix(),
		Model: cmp.Or(strings.TrimSpace(req.Model), defaultModel)}}
	return s.answer(c, &req, asked.Stream, out)
}

// A responseWriter is the [protocol] of /v1/responses.
type responseWriter struct{ responses.Writer }

func (o *responseWriter) whole(reply *companion.Reply) any {
	o.Write(model.Delta{Reasoning: reply.Response.Message.Reasoning})
	o.Write(rest(reply.Response, false, false))
	return o.Finish(reply.Response, responses.Object{"companion": outcomeOf(reply)})
}

func (o *responseWriter) delta(out *httpx.Events, d model.Delta) { o.to(out).Write(d) }

func (o *responseWriter) finish(out *httpx.Events, reply *companion.Reply) {
	o.to(out).Finish(reply.Response, responses.Object{"companion": outcomeOf(reply)})
}

func (o *responseWriter) fail(out *httpx.Events, failure httpx.Error) {
	o.to(out).Fail(failure.Code, failure.Message)
}

func (o *responseWriter) to(out *httpx.Events) *responses.Writer {
	o.Send = func(name string, event responses.Object) { out.Send(event, "event: "+name) }
	return &o.Writer
}
