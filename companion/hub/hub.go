// Package hub is the client of a memory hub: another program's `companion serve`,
// reached through its /v1/recall and /v1/ingest routes. Give a [Client] to an engine as its Hub.
package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/web"
	"github.com/companion-go/companion/memory"
)

// Options configures a [Client]. Either Owner or ManyUsers is required; the zero value of any other field is its default.
type Options struct {
	// Owner is the one owner here whose memory the token stands for. Others' turns never reach the hub.
	Owner string
	// ManyUsers says that the token is for many users, and that each owner here is one of them.
	ManyUsers bool
	// Scene is where this program's talk is said to take place. If empty, it is the token's own scene.
	// What was just said in other scenes is recalled first.
	Scene string

	K, MaxChars         int           // of long-term hits: 3 and 800
	LiveK, LiveMaxChars int           // of what was just said: 6 and 400; a negative LiveK asks for none
	LiveFor             time.Duration // how recent that is: 30 minutes
	Timeout             time.Duration // for a recall: 800 ms
	Batch               int           // messages in one ingest call: 50
}

const (
	ingestTimeout = 10 * time.Second
	maxAnswer     = 4 << 20
)

// A Client calls one hub. It is safe for concurrent use.
type Client struct {
	base, token string
	opts        Options
}

// New returns a client for the hub at address, such as "http://127.0.0.1:8790", with or without "/v1".
func New(address, token string, opts Options) (*Client, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("hub: the address must be an http or https URL")
	case token == "":
		return nil, errors.New("hub: the token is missing")
	case (opts.Owner == "") != opts.ManyUsers:
		return nil, errors.New("hub: set either Owner or ManyUsers")
	}
	opts.K, opts.MaxChars = cmp.Or(opts.K, 3), cmp.Or(opts.MaxChars, 800)
	opts.LiveK, opts.LiveMaxChars, opts.LiveFor = cmp.Or(opts.LiveK, 6), cmp.Or(opts.LiveMaxChars, 400), cmp.Or(opts.LiveFor, 30*time.Minute)
	opts.Timeout, opts.Batch = cmp.Or(opts.Timeout, 800*time.Millisecond), max(cmp.Or(opts.Batch, 50), 1)
	return &Client{base: strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") + "/v1/", token: token, opts: opts}, nil
}

func (c *Client) serves(owner string) bool { return c.opts.ManyUsers || owner == c.opts.Owner }

// Recall returns what owner was just saying elsewhere and what the hub remembers on query, worded for a model.
func (c *Client) Recall(ctx context.Context, owner, query string) (string, error) {
	if !c.serves(owner) {
		return "", nil
	}
	o := c.opts
	request := map[string]any{"query": query, "scene": o.Scene, "k": o.K, "maxChars": o.MaxChars}
	if o.LiveK > 0 {
		request["live"] = map[string]int{"k": o.LiveK, "minutes": max(int(o.LiveFor.Minutes()), 1), "maxChars": o.LiveMaxChars}
	}
	return c.post(ctx, "recall", owner, request, o.Timeout)
}

// Ingest sends messages to the hub, in batches. Sending them again adds nothing.
// If the hub refuses them for good, the error matches [memory.ErrInvalid].
func (c *Client) Ingest(ctx context.Context, owner string, messages []memory.Message) error {
	if !c.serves(owner) {
		return nil
	}
	lines := slices.DeleteFunc(slices.Clone(messages), func(m memory.Message) bool { return strings.TrimSpace(m.Text) == "" })
	for i, m := range lines {
		lines[i] = memory.Message{ID: m.ID, Session: m.Session, Scene: c.opts.Scene, Parent: m.Parent, Speaker: m.Speaker,
			Persona: m.Persona, Role: m.Role, Time: m.Time, Text: m.Text, Labels: m.Labels}
	}
	for batch := range slices.Chunk(lines, c.opts.Batch) {
		if _, err := c.post(ctx, "ingest", owner, map[string]any{"messages": batch}, ingestTimeout); err != nil {
			return err
		}
	}
	return nil
}

// post calls a route and returns the "text" of its answer.
func (c *Client) post(ctx context.Context, route, owner string, request map[string]any, timeout time.Duration) (string, error) {
	if c.opts.ManyUsers {
		request["user"] = owner
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	resp, err := web.Call(ctx, web.Client(nil), http.MethodPost, c.base+route, c.token, request)
	if err != nil {
		return "", fmt.Errorf("hub: %w", redact.Mark(err))
	}
	defer resp.Body.Close()
	var answer struct {
		Text string `json:"text"`
	}
	switch resp.StatusCode {
	case http.StatusOK:
		if err := json.NewDecoder(io.LimitReader(resp.Body, maxAnswer)).Decode(&answer); err != nil {
			return "", fmt.Errorf("hub %s: the answer cannot be read: %w", route, redact.Mark(err))
		}
		return answer.Text, nil
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge:
		return "", fmt.Errorf("hub %s: it answered %d: %w", route, resp.StatusCode, memory.ErrInvalid)
	}
	return "", fmt.Errorf("hub %s: it answered %d", route, resp.StatusCode)
}
