package rpc

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/internal/lists"
)

// Presets lists the ids of the agent presets.
func (c *Client) Presets(ctx context.Context) (ids []string, err error) {
	presets, err := c.call(ctx, "presets", c.dialect.presets)
	return lists.Map(presets.Get("#.id").Array(), gjson.Result.String), err
}

// Create makes a named, read-only session in the folder dir, and returns its id.
func (c *Client) Create(ctx context.Context, dir, preset, title string) (string, error) {
	d := c.dialect
	workspace, err := c.call(ctx, "workspace.workspaceId", d.request("workspace.create", object{"path": dir}))
	if err != nil {
		return "", err
	}
	id, err := c.call(ctx, "sessionId", d.request("session.create", object{"workspaceId": workspace.String(), "agentPreset": preset}))
	if err != nil {
		return "", err
	}
	if _, err := c.call(ctx, "", d.request("session.rename", object{"sessionId": id.String(), "title": title})); err != nil {
		return "", err
	}
	command := object{"agentId": id.String(), "line": "/permission read-only", d.attachments: []any{}}
	_, err = c.call(ctx, "result", request{"commands/execute", object{"args": command}})
	return id.String(), err
}

// IsGone reports whether err says that there is no such session.
func IsGone(err error) bool {
	refusal, ok := errors.AsType[*RefusalError](err)
	return ok && strings.HasPrefix(refusal.Code, "session") && strings.HasSuffix(refusal.Code, "not-found")
}

// Provider returns the provider of the session's model, or "" if DSH has not settled it.
func (c *Client) Provider(ctx context.Context, session string) (string, error) {
	provider, err := c.dialect.provider(ctx, c, session)
	return provider.String(), err
}

// Prompt queues a message. The first generation runs it again if it is sent again, so
// after an error look for id with [Client.Turn] first.
func (c *Client) Prompt(ctx context.Context, session, id, text string) error {
	fields := object{"sessionId": session, "mode": "queue", "content": []object{{"type": "text", "text": text}}}
	if c.dialect.deduplicates {
		fields["requestId"] = id
	}
	_, err := c.callAs(ctx, id, "", c.dialect.request("session.prompt", fields))
	return err
}

// Cancel stops the session's running turn.
func (c *Client) Cancel(ctx context.Context, session string) error {
	_, err := c.call(ctx, "", c.dialect.request("session.cancel", object{"sessionId": session}))
	return err
}

// A Turn is what has become of a prompt so far.
type Turn struct {
	Queued    bool   // DSH has the prompt
	Running   bool   // its turn has begun
	Tools     int    // the tool calls of that turn
	End       string // "" until it ends; then completed, max-tokens, aborted, error, blocked or interrupted
	Code      string // of an error
	Reply     string
	Compacted int64 // the place in the log at which earlier messages were last condensed, or 0
}

// Turn reads the session's newest events for the prompt id.
func (c *Client) Turn(ctx context.Context, session, id string) (Turn, error) {
	events, err := c.dialect.events(ctx, c, session)
	return follow(events.Get("#.event").Array(), id), err
}

// follow finds the prompt's turn. A turn that is stopped before its first step never logs
// its message, so one that ends with no message at all while the prompt waits is taken for it.
func follow(events []gjson.Result, id string) (t Turn) {
	var ours, theirs bool // whose message the current turn has
	for _, event := range events {
		switch data := event.Get("data"); event.Get("type").String() {
		case "agent/inbox/spliced":
			t.Queued = t.Queued || slices.Contains(lists.Map(data.Get("inserted.#.source.rpcId").Array(), gjson.Result.String), id)
		case "turn/start":
			theirs = false
		case "user/message":
			if data.Get("source.rpcId").String() == id {
				t.Queued, t.Running, ours = true, true, true
			} else {
				theirs = true
			}
		case "assistant/message":
			if theirs = true; ours {
				texts := data.Get(`message.content.#(type=="text")#.text`).Array()
				t.Reply = strings.Join(lists.Map(texts, gjson.Result.String), "")
			}
		case "tool/call":
			if ours {
				t.Tools++
			}
		case "turn/end":
			if ours || t.Queued && !theirs {
				t.End, t.Code = data.Get("reason.kind").String(), data.Get("reason.error.code").String()
				return t
			}
		case "compaction/summary":
			t.Compacted = event.Get("seq").Int()
		}
	}
	return t
}
