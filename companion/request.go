package companion

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/tools"
)

// habitLife is how long a provider's refusal is remembered.
const habitLife = time.Hour

// habits are what a model's refusals have taught.
type habits struct {
	noTools bool
	context int // the size of a prompt that it took, after it refused a longer one
	until   time.Time
}

func (t *turn) habits() habits {
	if h, ok := t.e.habits.Get(t.request.Model); ok && t.e.opts.Now().Before(h.until) {
		return h
	}
	return habits{}
}

// settle decides the request's settings and tools. The client's win over the persona's.
func (t *turn) settle() {
	q, own := &t.request, t.card.Model
	if t.in.Request != nil {
		*q = *t.in.Request
	}
	q.Model, q.Messages = own.Name, nil
	q.Temperature, q.TopP, q.MaxTokens = cmp.Or(q.Temperature, own.Temperature), cmp.Or(q.TopP, own.TopP), cmp.Or(q.MaxTokens, own.MaxTokens)
	if !setsThinking(q) {
		q.Effort = cmp.Or(model.Effort(strings.ToLower(own.Effort)), model.EffortNone)
	}
	if t.ownTools = t.wantsTools(); t.ownTools {
		q.Tools = slices.Concat(q.Tools, tools.Definitions())
	}
}

// setsThinking reports whether a client has said, in any provider's words, how much the model may think.
func setsThinking(q *model.Request) bool {
	return q.Effort != "" || strings.Contains(string(q.Extra["chat_template_kwargs"]), "thinking") ||
		slices.ContainsFunc([]string{"thinking", "enable_thinking", "reasoning", "think"}, func(key string) bool { return q.Extra[key] != nil })
}

// wantsTools reports whether adding the memory tools helps, and can do no harm.
func (t *turn) wantsTools() bool {
	q := &t.request
	choice := string(q.Extra["tool_choice"])
	switch {
	case t.e.opts.NoTools, t.card.MemoryOnly, t.down != nil, t.habits().noTools:
		return false
	case q.JSON != nil, q.Extra["functions"] != nil, choice != "" && choice != `"auto"` && choice != "null":
		return false
	case slices.ContainsFunc(q.Tools, func(tool model.Tool) bool { return tools.Has(tool.Name) }):
		return false
	}
	// With tools, DeepSeek wants the reasoning of every earlier reply, and only a client that has tools keeps it.
	return q.Effort == model.EffortNone || len(q.Tools) > 0
}

func (t *turn) dropTools() {
	if t.ownTools {
		t.ownTools, t.request.Tools = false, t.request.Tools[:len(t.request.Tools)-len(tools.Definitions())]
	}
}

// agentic reports whether the client has tools of its own. Such a client compacts its history when told that it is too long.
func (t *turn) agentic() bool { return t.in.Request != nil && len(t.in.Request.Tools) > 0 }

func (t *turn) budget() prompt.Budget {
	context := t.e.opts.Context
	if learned := t.habits().context; learned > 0 && !t.agentic() {
		context = learned
	}
	fixed := tokens.Count(t.layout.System) + prompt.Cost(t.layout.Opening...) + prompt.ToolCost(t.request.Tools)
	b := prompt.Divide(context, t.request.MaxTokens, fixed)
	if b.History == 0 && t.in.Request == nil {
		b.History = historyTokens
	}
	return b
}

// build returns the request within limit tokens, with our own tool steps of this call at its end.
func (t *turn) build(steps []model.Message, limit int) (*model.Request, prompt.Layout, error) {
	began := t.e.opts.Now()
	l := t.layout
	l.Past, l.Turn, l.Carrier = t.talk.Past[t.start:], append(t.steps.splice(t.talk.Turn), steps...), t.talk.Carrier
	l, shed := l.Fit(limit - prompt.ToolCost(t.request.Tools))
	req := t.request
	req.Messages = l.Messages()
	size := requestCost(&req)
	if size > limit && t.ownTools && len(steps) == 0 {
		t.dropTools()
		req.Tools, shed = t.request.Tools, append(shed, "memory tools")
		size = requestCost(&req)
	}
	if context := t.e.opts.Context; context > 0 && size > context {
		err := fmt.Errorf("%w: the persona, the tools and the newest turn take about %d tokens of %d", ErrTooLong, size, context)
		t.note("prompt", began, err, "").Status = Failed
		return nil, l, err
	}
	var err error
	if len(shed) > 0 {
		err = fmt.Errorf("cut to fit the context: %s", strings.Join(shed, ", "))
	}
	if err != nil || len(steps) == 0 {
		t.note("prompt", began, err, fmt.Sprintf("about %d tokens; earlier messages: %d of %d", size, len(l.Past), len(t.talk.Past)))
	}
	return &req, l, nil
}

func requestCost(q *model.Request) int { return prompt.Cost(q.Messages...) + prompt.ToolCost(q.Tools) }

var (
	tooLong = regexp.MustCompile(`(?i)context[ _](length|size|window)|prompt is too long`)
	noTools = regexp.MustCompile(`(?i)\btools?\b|tool[ _](choice|call|use)|function.call|jinja|reasoning_content`)
)

// refusedFor reports whether err is a provider's refusal of the request, in words that match cause.
func refusedFor(err error, cause *regexp.Regexp) bool {
	status, ok := errors.AsType[*model.StatusError](err)
	return ok && status.Status != http.StatusTooManyRequests && cause.MatchString(status.Code+" "+status.Message)
}
