package rpc

import (
	"context"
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
		newest, err := c.call(ctx, "asOfSeq", wrapped("session.projections", object{"sessionId": session}))
		if err != nil {
			return newest, err
		}
		address := object{"kind": "session", "sessionId": session}
		return c.call(ctx, "records", wrapped("session.page", object{"address": address, "throughSeq": newest.Int()}))
	},
	provider: func(ctx context.Context, c *Client, session string) (gjson.Result, error) {
		values, err := c.call(ctx, "values", wrapped("session.projections", object{"sessionId": session}))
		return values.Get("modelSelection.[next.provider,lastUsed.provider].0"), err
	},
}

func wrapped(method string, fields object) request {
	return request{strings.Replace(method, ".", "/", 1), object{"args": object{"request": fields}}}
}
