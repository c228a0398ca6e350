package prompt

import (
	"math"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/tokens"
)

const (
	messageTokens    = 4   // a chat template's framing of one message
	attachmentTokens = 800 // a picture or other part, whatever its size

	stepTurns    = 10 // a trim tries to make room for this many turns
	keptMessages = 4  // and, to that end alone, never leaves fewer messages than this
)

// Cost estimates the tokens of messages.
func Cost(messages ...model.Message) (n int) {
	for _, m := range messages {
		n += messageTokens + tokens.Count(m.Content()) + tokens.Count(m.Reasoning)
		for _, p := range m.Parts {
			if p.Type != model.TextPart {
				n += attachmentTokens
			}
		}
		for _, call := range m.ToolCalls {
			n += messageTokens + tokens.Count(call.Name) + tokens.Count(call.Arguments)
		}
	}
	return n
}

// ToolCost estimates the tokens of tool definitions.
func ToolCost(tools []model.Tool) (n int) {
	for _, t := range tools {
		n += messageTokens + tokens.Count(t.Name) + tokens.Count(t.Description) + tokens.Count(string(t.Parameters))
	}
	return n
}

// Window returns the index from which past is kept, so that it has at most budget tokens and
// limit messages; 0 means no such bound. It cuts only before a user message, so a tool call
// stays with its result.
//
// It replays the conversation and drops half or more whenever a bound is passed. So the answer
// stays the same for many turns as past grows, with nothing to remember between them.
func Window(past []model.Message, budget, limit int) int {
	if budget <= 0 && limit <= 0 {
		return 0
	}
	type cut struct{ index, tokens int }
	cuts, total := []cut{{}}, 0
	for i, m := range past {
		if i > 0 && m.Role == model.User {
			cuts = append(cuts, cut{i, total})
		}
		total += Cost(m)
	}
	cuts = append(cuts, cut{len(past), total})
	load := func(from, to int) float64 {
		return max(share(cuts[to].tokens-cuts[from].tokens, budget), share(cuts[to].index-cuts[from].index, limit))
	}
	start := 0
	for end := range cuts {
		if load(start, end) <= 1 {
			continue
		}
		was := start
		for load(start, end) > 1 {
			start++
		}
		for start < end && cuts[end].index-cuts[start+1].index >= keptMessages &&
			(load(start, end) > 0.5 || start-was <= stepTurns && load(start+1, end) >= 0.25) {
			start++
		}
	}
	return cuts[start].index
}

func share(n, of int) float64 {
	if of <= 0 {
		return 0
	}
	return float64(n) / float64(of)
}

// A Budget divides a model's context. The shares do not depend on the turn, so neither does the trim.
type Budget struct {
	Input   int // all of the prompt
	Recall  int // recalled text, and one tool result
	History int // 0 if there is no bound
}

// Divide shares out a context of that many tokens, 0 if unknown. Fixed is the cost of the system message and the tools.
func Divide(context, maxTokens, fixed int) Budget {
	b := Budget{Input: math.MaxInt, Recall: 800}
	if context <= 0 {
		return b
	}
	answer := min(1024, context/8)
	if maxTokens > 0 {
		answer = min(maxTokens, context/4)
	}
	b.Input = context - answer
	b.Recall = min(b.Recall, context/8+1)
	b.History = max(b.Input-fixed-min(3000, context/4), 1)
	return b
}
