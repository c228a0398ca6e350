package companion

import (
	"fmt"
	"strings"

	"github.com/companion-go/companion/companion/internal/generate"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/tokens"
)

// agentic reports whether the client has tools of its own. Such a client compacts its history when told that it is too long.
func (t *turn) agentic() bool { return t.in.Request != nil && len(t.in.Request.Tools) > 0 }

func (t *turn) budget() prompt.Budget {
	fixed := tokens.Count(t.layout.System) + prompt.Cost(t.layout.Opening...) + prompt.ToolCost(t.request.Tools)
	b := prompt.Divide(t.e.opts.Context, t.request.MaxTokens, fixed)
	if b.History == 0 && t.in.Request == nil {
		b.History = historyTokens
	}
	return b
}

// build returns the call that fits the context, with our own tool steps at its end.
func (t *turn) build(s generate.Settings, steps []model.Message) (refusal.Call, prompt.Layout, error) {
	began, limit := t.e.opts.Now(), t.budget().Input
	l := t.layout
	l.Past, l.Turn, l.Carrier = t.talk.Past[t.start:], append(t.steps.splice(t.talk.Turn), steps...), t.talk.Carrier
	l, shed := l.Fit(limit - prompt.ToolCost(s.Tools))
	s.Messages = l.Messages()
	size := prompt.Cost(s.Messages...)
	if size+prompt.ToolCost(s.Tools) > limit && s.OwnTools > 0 && len(steps) == 0 {
		s, shed = s.WithoutOwnTools(), append(shed, "memory tools")
	}
	size += prompt.ToolCost(s.Tools)
	if context := t.e.opts.Context; context > 0 && size > context {
		err := fmt.Errorf("%w: the persona, the tools and the newest turn take about %d tokens of %d", ErrTooLong, size, context)
		t.note("prompt", began, err, "").Status = Failed
		return refusal.Call{}, l, err
	}
	var err error
	if len(shed) > 0 {
		err = fmt.Errorf("cut to fit the context: %s", strings.Join(shed, ", "))
	}
	if err != nil || len(steps) == 0 {
		t.note("prompt", began, err, fmt.Sprintf("about %d tokens; earlier messages: %d of %d", size, len(l.Past), len(t.talk.Past)))
	}
	call := refusal.Call{Request: &s.Request, Ours: s.Ours, OwnTools: s.OwnTools}
	if !t.agentic() {
		call.Conversation = stateKey(t.view, t.session)
	}
	return call, l, nil
}
