package openai

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
	"github.com/companion-go/companion/internal/refusal"
)

// A Client is a [model.Model] behind a chat completions endpoint. It is safe for concurrent use.
type Client struct {
	endpoint
	quirks   quirks
	retrying refusal.Own
}

// New returns a client for the model called name at baseURL, which usually ends in /v1. It makes no call.
func New(baseURL, name string, opts *Options) (*Client, error) {
	e, err := newEndpoint(baseURL, "/chat/completions", name, opts)
	if err != nil {
		return nil, err
	}
	provider := Provider(strings.ToLower(strings.TrimSpace(string(e.options.Provider))))
	q, ok := providers[provider]
	if provider == "" {
		q = guess(e.url, e.name)
	} else if !ok {
		return nil, fmt.Errorf("unknown provider %q: use deepseek, ollama, llamacpp, openai or plain", provider)
	}
	c := &Client{endpoint: e, quirks: q}
	c.runner.OpensThinking.Store(opensThinking(e.name))
	return c, nil
}

// Local reports whether the model is on this machine or its network. Unless it is told the
// context size, an engine gives such a model a short standing memory.
func (c *Client) Local() bool { return call.Local(c.url) }

// Generate implements [model.Model]. It always asks for a stream, so that the deadlines hold.
func (c *Client) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
	try := refusal.Current(ctx)
	if try == nil {
		return c.retrying.Around(c).Generate(ctx, req, emit)
	}
	try.Offered |= c.quirks.offers(req)
	asked := *req
	asked.Extra = model.Extra{}
	maps.Copy(asked.Extra, req.Extra)
	maps.Copy(asked.Extra, c.extra) // a thinking switch among them takes the place of ours
	body := c.quirks.with(try.Without).shape(&asked)
	body.Model = cmp.Or(body.Model, c.name)
	return c.runner.Generate(ctx, req, emit, func(ctx context.Context, answer *call.Answer) error {
		resp, err := c.post(ctx, body)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		return c.read(resp.Body, answer)
	})
}
