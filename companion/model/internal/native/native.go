// Package native speaks Anthropic's and Ollama's own protocols.
package native

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/refusal"
)

type object = map[string]any

// A Protocol is one provider's way to write a request and stream an answer.
type Protocol interface {
	// body spells a request, which has at most one system message, at its start.
	body(req *model.Request, try *refusal.Try) (object, error)
	// reader returns what takes the events of one answer, and reports the last.
	reader(answer *call.Answer) func(event gjson.Result) (done bool, err error)
}

// A Client is a [model.Model] that speaks a [Protocol]. It is safe for concurrent use.
type Client struct {
	Protocol  Protocol
	URL       *url.URL
	Name      string
	Extra     model.Extra // set in every body
	Transport *call.Transport
	Runner    *call.Runner

	retrying refusal.Own
}

// Generate implements [model.Model].
func (c *Client) Generate(
	ctx context.Context, req *model.Request, emit func(model.Delta) error,
) (*model.Response, error) {
	try := refusal.Current(ctx)
	if try == nil {
		return c.retrying.Around(c).Generate(ctx, req, emit)
	}
	body, err := c.Protocol.body(call.InWords(req), try)
	if err != nil {
		return nil, &model.StatusError{Status: http.StatusBadRequest, Message: err.Error()}
	}
	body["model"], body["stream"] = cmp.Or(req.Model, c.Name), true
	return c.Runner.Generate(ctx, req, emit, func(ctx context.Context, answer *call.Answer) error {
		resp, err := c.Transport.Post(ctx, c.URL, body, c.Extra)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		return c.read(resp.Body, c.Protocol.reader(answer))
	})
}

// read takes a stream of one JSON event a line, with or without the framing of server-sent events.
func (c *Client) read(body io.Reader, take func(gjson.Result) (bool, error)) error {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, call.MaxAnswer)
	for lines.Scan() {
		data := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("data:")))
		if !bytes.HasPrefix(data, []byte("{")) {
			continue
		}
		if !json.Valid(data) {
			return fmt.Errorf("%w in the middle of its JSON", model.ErrCut)
		}
		if err := c.Transport.Failure(data); err != nil {
			return err
		}
		if done, err := take(gjson.ParseBytes(data)); done || err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: %w", model.ErrCut, cmp.Or(lines.Err(), io.ErrUnexpectedEOF))
}

// asObject returns JSON text as it is if it holds an object, and else the fallback.
func asObject(text, fallback string) json.RawMessage {
	if !gjson.Valid(text) || !gjson.Parse(text).IsObject() {
		text = fallback
	}
	return json.RawMessage(text)
}

func parameters(t model.Tool) json.RawMessage {
	return asObject(string(t.Parameters), `{"type":"object","properties":{}}`)
}
