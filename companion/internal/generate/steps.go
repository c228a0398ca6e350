package generate

import (
	"cmp"
	"slices"
	"sync"

	"github.com/companion-go/companion/companion/model"
)

// Steps are our own tool calls and their results, which a client never sees and so cannot resend.
type Steps struct {
	before  []model.Message // the steps that called only our tools
	shared  model.Message   // the step that called the client's tools too, if any
	results []model.Message // of our calls in that step
}

// A History holds our steps over the steps of one turn of a client's. It is safe for concurrent use.
type History struct {
	mu    sync.Mutex
	steps map[int]Steps
}

// Keep notes the steps that came after n steps of the client's.
func (h *History) Keep(n int, steps Steps) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.steps == nil {
		h.steps = map[int]Steps{}
	}
	h.steps[n] = steps
}

// Splice returns a client's newest turn with our steps put back. A step that called both our tools and
// the client's goes back as the one message that it was, since a provider may have signed it.
func (h *History) Splice(turn []model.Message) (all []model.Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, n := 0, 0; i < len(turn); i++ {
		m := turn[i]
		if m.Role != model.Assistant {
			all = append(all, m)
			continue
		}
		s := h.steps[n]
		all, n = append(all, s.before...), n+1
		if s.results == nil {
			all = append(all, m)
			continue
		}
		results := slices.Clone(s.results)
		for ; i+1 < len(turn) && turn[i+1].Role == model.ToolResult; i++ {
			results = append(results, turn[i+1])
		}
		m = s.restore(m)
		slices.SortStableFunc(results, func(a, b model.Message) int {
			return cmp.Compare(callIndex(m.ToolCalls, a.ToolCallID), callIndex(m.ToolCalls, b.ToolCallID))
		})
		all = append(append(all, m), results...)
	}
	return all
}

// restore returns the client's copy of the shared step with all its calls, and what the provider attached to them.
func (s Steps) restore(m model.Message) model.Message {
	theirs := m.ToolCalls
	m.ToolCalls, m.Reasoning, m.Extra = nil, s.shared.Reasoning, s.shared.Extra
	for _, call := range s.shared.ToolCalls {
		if !slices.ContainsFunc(s.results, func(r model.Message) bool { return r.ToolCallID == call.ID }) {
			if len(theirs) == 0 {
				continue
			}
			extra := call.Extra
			call, theirs = theirs[0], theirs[1:] // a client may have given it a new id
			call.Extra = extra
		}
		m.ToolCalls = append(m.ToolCalls, call)
	}
	m.ToolCalls = append(m.ToolCalls, theirs...)
	return m
}

func callIndex(calls []model.ToolCall, id string) int {
	return slices.IndexFunc(calls, func(c model.ToolCall) bool { return c.ID == id })
}
