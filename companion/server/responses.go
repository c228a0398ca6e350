package server

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/responses"
)

// respond answers a turn in OpenAI's Responses protocol.
func (s *Server) respond(w http.ResponseWriter, r *http.Request) error {
	var asked responses.Request
	body, err := readJSON(w, r, &asked)
	if err != nil {
		return err
	}
	req, err := asked.Chat()
	if err != nil {
		return malformed("%v", err)
	}
	out := &responseWriter{responses.Writer{ID: rand.Text(), Created: s.options.Now().Unix(),
		Model: cmp.Or(strings.TrimSpace(req.Model), defaultModel)}}
	return s.answer(w, r, body, &req, asked.Stream, out)
}

// A responseWriter is the [protocol] of /v1/responses.
type responseWriter struct{ responses.Writer }

func (o *responseWriter) whole(reply *companion.Reply) any {
	o.Write(model.Delta{Reasoning: reply.Response.Message.Reasoning})
	o.Write(rest(reply.Response, false, false))
	return o.Finish(reply.Response, responses.Object{"companion": outcomeOf(reply)})
}

func (o *responseWriter) delta(out *eventStream, d model.Delta) { o.to(out).Write(d) }

func (o *responseWriter) finish(out *eventStream, reply *companion.Reply) {
	o.to(out).Finish(reply.Response, responses.Object{"companion": outcomeOf(reply)})
}

func (o *responseWriter) fail(out *eventStream, failure Error) {
	o.to(out).Fail(failure.Code, failure.Message)
}

func (o *responseWriter) to(out *eventStream) *responses.Writer {
	o.Send = func(name string, event responses.Object) { out.event(name, event) }
	return &o.Writer
}
