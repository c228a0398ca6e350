// Package planner decides, before a reply, what kind of turn it is and what to recall for it.
package planner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/tokens"
)

// DefaultTimeout is how long a turn waits for its plan.
const DefaultTimeout = 8 * time.Second

const (
	maxQueries    = 3
	queryTokens   = 60
	answerTokens  = 200
	maxAnswer     = 16 << 10 // bytes in which the JSON is looked for
	recentCount   = 4
	recentTokens  = 150
	messageTokens = 600
)

// Intent is what the user wants from a turn.
type Intent string

// The intents.
const (
	Chat    Intent = "chat"
	Task    Intent = "task"
	Support Intent = "support"
)

// Input is the turn to plan.
type Input struct {
	Message string          // the user's own text
	Recent  []model.Message // the visible turns before it, oldest first
	Model   string          // if empty, the adapter's own
	Timeout time.Duration   // if 0, DefaultTimeout; never over half of the time that the caller has left
}

// A Result is a plan. After a failure it holds only Usage and Failure, and the turn goes on with plain recall.
type Result struct {
	Intent  Intent      `json:"intent,omitempty"`
	Queries []string    `json:"queries,omitempty"` // to search beside the message itself
	Usage   model.Usage `json:"usage,omitzero"`
	Failure string      `json:"failure,omitempty"` // why there is no plan
}

// Hint returns a fixed sentence for the reply prompt, or "". Nothing that the planner's model wrote is in it.
func (r Result) Hint(l lang.Lang) string {
	switch r.Intent {
	case Task:
		return l.Pick("The user wants something done or explained: be exact and complete.", "对方是来办事或求解答的：说准确，说完整。")
	case Support:
		return l.Pick("The user needs support: acknowledge the feeling first, and hold advice unless asked.", "对方需要的是陪伴：先回应情绪，没被问到就先别给建议。")
	}
	return ""
}

// Plan makes one short call to m. It never fails the turn: see [Result.Failure].
func Plan(ctx context.Context, m model.Model, in Input) Result {
	if m == nil {
		return Result{Failure: "no model is set"}
	}
	timeout := cmp.Or(in.Timeout, DefaultTimeout)
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := m.Generate(ctx, request(in), nil)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Result{Failure: "no plan within " + timeout.Round(time.Millisecond).String()}
	case err != nil:
		return Result{Failure: redact.Reason(err)}
	}
	result := parse(response.Message.Content())
	result.Usage = response.Usage
	return result
}

// parse takes the first JSON object that names an intent, whatever text surrounds it.
func parse(answer string) Result {
	const thinkEnd = "</think>"
	if i := strings.LastIndex(answer, thinkEnd); i >= 0 {
		answer = answer[i+len(thinkEnd):]
	}
	answer = answer[:min(len(answer), maxAnswer)]
	for range 8 {
		start := strings.IndexByte(answer, '{')
		if start < 0 {
			break
		}
		var plan struct {
			Intent  string
			Queries any
		}
		if json.NewDecoder(strings.NewReader(answer[start:])).Decode(&plan) == nil {
			if intent := intentOf(plan.Intent); intent != "" {
				return Result{Intent: intent, Queries: queriesOf(plan.Queries)}
			}
		}
		answer = answer[start+1:]
	}
	return Result{Failure: "the answer was not a plan"}
}

func intentOf(name string) Intent {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "chat", "闲聊", "聊天":
		return Chat
	case "task", "任务":
		return Task
	case "support", "emotional support", "emotional_support", "情感支持", "安慰":
		return Support
	}
	return ""
}

func queriesOf(value any) []string {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	var queries []string
	for _, item := range items {
		text, _ := item.(string)
		query := tokens.Head(plain.OneLine(text), queryTokens)
		if query != "" && len(queries) < maxQueries && !slices.Contains(queries, query) {
			queries = append(queries, query)
		}
	}
	return queries
}
