// Package modeltest provides scripted models for tests: [Model] in the process,
// and [Server], which speaks OpenAI's protocol on a loopback port. They prove
// plumbing, never the quality of an answer.
package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lists"
)

// A Reply scripts the answer to one call.
type Reply struct {
	Text      string
	Chunks    []string // the text in pieces, in place of Text
	Reasoning string
	ToolCalls []model.ToolCall
	Finish    model.Finish // if empty, "stop", or "tool_calls" beside ToolCalls
	Usage     model.Usage

	Status     int    // if not 0, the call is refused with this HTTP status
	Error      string // the refusal's message
	RetryAfter int    // the refusal's Retry-After, in seconds
	Cut        bool   // the answer breaks off after its text

	Wait <-chan struct{} // if not nil, nothing is sent until it is closed
	Hold <-chan struct{} // if not nil, the answer pauses after its first piece until it is closed

	Raw string // if not empty, a Server sends exactly this body, with Status or 200
}

// Say returns a reply that is only text.
func Say(text string) Reply { return Reply{Text: text} }

// Call returns a reply that calls one tool.
func Call(name, arguments string) Reply {
	return Reply{ToolCalls: []model.ToolCall{{ID: "call_" + name, Name: name, Arguments: arguments}}}
}

// Fail returns a reply that refuses the call.
func Fail(status int, message string) Reply { return Reply{Status: status, Error: message} }

// Learn answers a review with one fact for each new message, and anything else with "ok". Give it to Respond.
func Learn(req *model.Request) Reply {
	ops := []map[string]string{}
	for _, line := range reviewLine.FindAllStringSubmatch(req.Messages[len(req.Messages)-1].Content(), -1) {
		ops = append(ops, map[string]string{"op": "add", "kind": "fact", "quote": line[1], "summary": line[1]})
	}
	if len(ops) == 0 {
		return Say("ok")
	}
	answer, _ := json.Marshal(map[string]any{"ops": ops}) // strings always encode
	return Say(string(answer))
}

var reviewLine = regexp.MustCompile(`(?m)^m\d+ [^:\n]*: (.+)$`)

func (r Reply) deltas() (deltas []model.Delta) {
	if r.Reasoning != "" {
		deltas = append(deltas, model.Delta{Reasoning: r.Reasoning})
	}
	for _, text := range append([]string{r.Text}, r.Chunks...) {
		if text != "" {
			deltas = append(deltas, model.Delta{Text: text})
		}
	}
	for i, call := range r.ToolCalls {
		deltas = append(deltas, model.Delta{ToolCalls: []model.ToolCallDelta{{Index: i, ToolCall: call}}})
	}
	return deltas
}

func (r Reply) response() *model.Response {
	usual := model.FinishStop
	if len(r.ToolCalls) > 0 {
		usual = model.FinishTools
	}
	return &model.Response{Finish: cmp.Or(r.Finish, usual), Usage: r.Usage, Model: "scripted", Message: model.Message{
		Role: model.Assistant, Text: r.Text + strings.Join(r.Chunks, ""), Reasoning: r.Reasoning, ToolCalls: r.ToolCalls,
	}}
}

// A Script hands out replies in order and records the requests. When the replies
// run out, the function given to Respond answers, or else the text "ok".
type Script struct {
	mu        sync.Mutex
	changed   chan struct{} // closed when a counter moves
	replies   []Reply
	respond   func(*model.Request) Reply
	rule      func(*model.Request) Reply
	requests  []*model.Request
	cancelled int
}

// Push adds replies to the end of the script.
func (s *Script) Push(replies ...Reply) {
	s.update(func() { s.replies = append(s.replies, replies...) })
}

// Respond sets the function that answers when no reply is queued. Calls to it may overlap.
func (s *Script) Respond(fn func(*model.Request) Reply) { s.update(func() { s.respond = fn }) }

// Enforce sets a provider's rule, which sees each request first. If it returns a refusal, no reply is used up.
func (s *Script) Enforce(rule func(*model.Request) Reply) { s.update(func() { s.rule = rule }) }

// Refuse makes the provider refuse, with that status and message, the requests that match. Nil matches all.
func (s *Script) Refuse(status int, message string, match func(*model.Request) bool) {
	s.Enforce(func(req *model.Request) Reply {
		if match == nil || match(req) {
			return Fail(status, message)
		}
		return Reply{}
	})
}

// Requests returns the chat requests so far.
func (s *Script) Requests() []*model.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Calls returns how many chat requests have come.
func (s *Script) Calls() int { return len(s.Requests()) }

// Last returns the newest chat request, or nil.
func (s *Script) Last() *model.Request {
	if all := s.Requests(); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// WaitCalls blocks until n chat requests have come, or ctx ends.
func (s *Script) WaitCalls(ctx context.Context, n int) error {
	return s.await(ctx, func() bool { return len(s.requests) >= n })
}

// WaitCancelled blocks until callers have given up n calls at a Wait or Hold, or ctx ends.
func (s *Script) WaitCancelled(ctx context.Context, n int) error {
	return s.await(ctx, func() bool { return s.cancelled >= n })
}

func (s *Script) update(fn func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fn()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *Script) await(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		ok, changed := done(), s.changed
		s.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Script) next(req *model.Request) Reply {
	reply := Say("ok")
	var rule, respond func(*model.Request) Reply
	s.update(func() { s.requests, rule = append(s.requests, req), s.rule })
	if rule != nil {
		if refusal := rule(req); refusal.Status != 0 {
			return refusal
		}
	}
	s.update(func() {
		if len(s.replies) > 0 {
			reply, s.replies = s.replies[0], s.replies[1:]
		} else {
			respond = s.respond
		}
	})
	if respond != nil {
		return respond(req)
	}
	return reply
}

func (s *Script) pause(ctx context.Context, gate <-chan struct{}) error {
	if gate == nil {
		return ctx.Err()
	}
	select {
	case <-gate:
		return nil
	case <-ctx.Done():
		s.update(func() { s.cancelled++ })
		return ctx.Err()
	}
}

// play passes a reply's pieces to emit, pausing at its Hold.
func (s *Script) play(ctx context.Context, reply Reply, emit func(model.Delta) error) error {
	for i, delta := range reply.deltas() {
		if emit != nil {
			if err := emit(delta); err != nil {
				return err
			}
		}
		if i == 0 {
			if err := s.pause(ctx, reply.Hold); err != nil {
				return err
			}
		}
	}
	if reply.Cut {
		return model.ErrCut
	}
	return nil
}

// Prompt returns the text of all of a request's messages, one after the other.
func Prompt(req *model.Request) string {
	return strings.Join(lists.Map(req.Messages, model.Message.Content), "\n")
}
