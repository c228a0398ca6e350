package rpc

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

type request struct {
	method  string
	payload object
}

// A dialect is the wire shapes of one generation.
type dialect struct {
	name string
	// request spells a call, given by its name and fields in the first generation.
	request func(method string, fields object) request
	presets request
	// attachments is the field of a slash command that lists them.
	attachments string
	// deduplicates says that a prompt carries its id, and is run once however often it is sent.
	deduplicates bool
	events       func(ctx context.Context, c *Client, session string) (gjson.Result, error)
	provider     func(ctx context.Context, c *Client, session string) (gjson.Result, error)
}

var first = dialect{
	name:        "0.1.0",
	request:     flat,
	presets:     flat("agentPreset.list", object{}),
	attachments: "images",
	events: func(ctx context.Context, c *Client, session string) (gjson.Result, error) {
		return c.call(ctx, "events", flat("session.history", object{"sessionId": session, "maxMessages": 50}))
	},
	provider: func(ctx context.Context, c *Client, session string) (gjson.Result, error) {
		return c.call(ctx, "current.provider", flat("session.models", object{"sessionId": session}))
	},
}

func flat(method string, fields object) request { return request{method, fields} }

var second = dialect{
	name:         "0.1.5 or later",
	request:      wrapped,
	presets:      request{"agentPresets/list", object{"args": object{}}},
	attachments:  "submittedAttachments",
	deduplicates: true,
	events: func(ctx context.Context, c *Client, session string) (gjson.Result, error) {
		newest, err := projections(ctx, c, session, "asOfSeq")
		if err != nil {
			return newest, err
		}
		address := object{"kind": "session", "sessionId": session}
		return c.call(ctx, "records", wrapped("session.page", object{"address": address, "throughSeq": newest.Int()}))
	},
	provider: func(ctx context.Context, c *Client, session string) (gjson.Result, error) {
		values, err := projections(ctx, c, session, "values")
		return values.Get("modelSelection.[next.provider,lastUsed.provider].0"), err
	},
}

// projections returns one field of a session's state. For a session that is gone, the answer is null and no error.
func projections(ctx context.Context, c *Client, session, field string) (gjson.Result, error) {
	r := wrapped("session.projections", object{"sessionId": session})
	state, err := c.call(ctx, "", r)
	switch {
	case err != nil:
	case state.Type == gjson.Null:
		err = fmt.Errorf("%s: %w", r.method, &RefusalError{"session/not-found", "there is no such session"})
	case state.Get("kind").String() == "migration-required": // an earlier generation made it, and it cannot be followed
		err = fmt.Errorf("%s: %w", r.method, &RefusalError{"session/not-found", "the session is from an earlier DSH"})
	case !state.Get(field).Exists():
		err = fmt.Errorf("%s: %w (the answer has no %s)", r.method, ErrMisfit, field)
	}
	return state.Get(field), err
}

func wrapped(method string, fields object) request {
	return request{strings.Replace(method, ".", "/", 1), object{"args": object{"request": fields}}}
}
