package openai

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/internal/call"
)

// A Client is a [model.Model] behind a chat completions endpoint. It is safe for concurrent use.
type Client struct {
	endpoint
	quirks atomic.Uint32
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
	c := &Client{endpoint: e}
	c.quirks.Store(uint32(q))
	c.runner.OpensThinking.Store(opensThinking(e.name))
	return c, nil
}

// Generate implements [model.Model]. It always asks for a stream, so that the deadlines hold.
func (c *Client) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
	q := quirks(c.quirks.Load())
	response, err := c.runner.Generate(ctx, req, emit, func(ctx context.Context, answer *call.Answer) error {
		for { // each round adds a quirk, so there are few
			body := q.shape(req)
			body.Model = cmp.Or(body.Model, c.name)
			resp, err := c.post(ctx, body)
			if err == nil {
				defer resp.Body.Close()
				return c.read(resp.Body, answer)
			}
			cure := q.cure(body, err)
			if cure == 0 {
				return err
			}
			q |= cure
		}
	})
	// Only what worked is kept, and a refusal from another model says nothing of ours.
	if err == nil && (req.Model == "" || req.Model == c.name) {
		c.quirks.Or(uint32(q))
	}
	return response, err
}
