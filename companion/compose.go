package companion

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/internal/generate"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/planner"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/persona"
)

// A brief is the worded prompt without the conversation. It is made once for a user's message, and
// reused over a client's tool steps.
type brief struct {
	layout prompt.Layout
	calm   prompt.Layout // without the tone and the mood, for when the model marks a crisis
	start  int           // the first earlier message that is sent
	system string        // layout's system text without the client's
	parts  []promptPart  // of layout, for the trace
	state  turnState
	steps  *generate.History // our own tool calls, which a client never sees and so cannot resend
}

// An opening is the start of the prompt, whose size decides the budget for the rest.
type opening struct {
	layout prompt.Layout
	system string // without the client's text
	notes  []sourcedNote
}

// open words the persona and the stable notes.
func (e *Engine) open(ctx context.Context, s setting, c conversation, q NoteQuery) (o opening) {
	stable := s.renderer.Stable(s.env(), c.System)
	if o.system = stable.System; c.System != "" {
		o.system = s.renderer.Stable(s.env(), "").System
	}
	o.layout = prompt.Layout{System: stable.System, Merge: s.in.Request == nil}
	for _, m := range stable.Opening {
		o.layout.Opening = append(o.layout.Opening, model.Message{Role: model.Role(m.Role), Text: m.Text})
	}
	q.Language = string(lang.Of(stable.System)) // users write in any language, and the system message must not follow
	o.notes = e.stableNotes(ctx, s.trace, q)
	for _, note := range o.notes {
		o.system, o.layout.System = plain.Paragraphs(o.system, note.Text), plain.Paragraphs(o.layout.System, note.Text)
	}
	duty := e.dutyOfCare(s, lang.FromTag(q.Language))
	o.system, o.layout.System = plain.Paragraphs(o.system, duty), plain.Paragraphs(o.layout.System, duty)
	return o
}

// compose words what was gathered, and notes in the exchange what the model is shown.
func compose(k knowledge, x exchange) *brief {
	w, env := k.writer, k.env()
	seed := sha256.Sum256(fmt.Appendf(nil, "%s %d %s", k.session, k.now.UnixNano(), x.Text))
	env.Seed = binary.LittleEndian.Uint64(seed[:])
	env.NoTone = k.risk != "" || k.gentle
	part := k.renderer.Turn(env, k.lines())
	if part.LoreDropped > 0 {
		k.trace.add(Stage{Name: "lore", Status: Degraded,
			Reason: fmt.Sprintf("world book entries left out for the persona's lore budget: %d", part.LoreDropped)})
	}

	l := k.opening.layout
	l.Language, l.Pinned, l.Before, l.Replace, l.After = w.Language, k.pinned.Text, part.Before, part.Replace, part.After
	l.Notes = k.cautions
	if !k.card.NoTime {
		l.Notes = append(l.Notes, w.Clock(k.last))
	}
	var changes []string
	for _, line := range k.pinned.changes {
		changes = append(changes, line.Text)
	}
	changed, conflicts := w.Changes(changes), w.Conflicts(k.unsettled.conflicts)
	l.Notes = append(l.Notes, changed, k.found.Text, conflicts, k.plan.Hint(w.Language))
	calm := l
	calm.Notes, calm.After = slices.Clone(l.Notes), "" // the tone, and a card's last word, such as "never break character"
	for _, note := range k.notes {
		if l.Notes = append(l.Notes, note.Text); note.source != moodSource {
			calm.Notes = append(calm.Notes, note.Text)
		}
	}
	if k.risk.crisis() {
		l = calm
	} else if k.gentle {
		l.Notes = calm.Notes
	}

	x.Language, x.Kept, x.Risk = string(w.Language), map[string]json.RawMessage{}, k.risk
	var quotes []Quote
	for _, line := range slices.Concat(k.pinned.Lines, k.pinned.changes) {
		quotes = append(quotes, Quote{line.Num, line.Labels, line.Summary()})
	}
	for _, pair := range k.unsettled.conflicts {
		for _, m := range pair {
			quotes = append(quotes, Quote{m.Num, m.Labels, m.Summary})
		}
	}
	for _, hit := range slices.Concat(k.found.Hits, k.found.Background) {
		quotes = append(quotes, Quote{hit.Num, hit.Labels, hit.Text + "\n" + hit.Quote})
	}
	for _, hit := range slices.Concat(k.found.Known, k.found.Hits) {
		if hit.Memory != "" {
			x.Used = append(x.Used, hit.Memory)
		}
	}
	for _, note := range slices.Concat(k.opening.notes, k.notes) {
		if quotes = append(quotes, note.Quotes...); json.Valid(note.Keep) {
			x.Kept[note.source] = note.Keep
		}
	}
	for _, quote := range quotes {
		if quote.Num != 0 {
			x.Shown = append(x.Shown, quote.Num)
		}
		if quote.Labels != 0 {
			x.Guarded = append(x.Guarded, quote)
		}
	}

	s := style{Message: x.Text, Recent: k.recent(), Known: k.pinned.brief, Tone: part.Tone, Task: k.plan.Intent == planner.Task}
	if k.found.Text != "" {
		s.Memories = []string{k.found.Text}
	}
	if k.card.UsesReplyer(k.in.Agent) && !k.card.MemoryOnly && !k.risk.crisis() && !k.gentle {
		s.Voice, s.Model = k.renderer.Voice(env), k.card.Model.Name
	}
	return &brief{layout: l, calm: calm, start: k.start, system: k.opening.system, steps: &generate.History{},
		parts: k.parts(part, changed, conflicts), state: turnState{Version: stateVersion, Keep: x, Style: s, Search: k.search}}
}

// lines returns the conversation as the persona's world book scans it.
func (k knowledge) lines() (lines []persona.Message) {
	for _, m := range slices.Concat(k.Earlier, k.newest()) {
		lines = append(lines, persona.Message{Role: persona.Role(m.Role), Text: m.Content()})
	}
	if len(k.newest()) > 0 { // a template may copy it into the prompt
		last := &lines[len(lines)-1]
		last.Text = prompt.Defuse(k.in.spoken(model.Message{Text: last.Text}).Text)
	}
	return lines
}

// budget shares out the context that the opening, the standing memory and the tools leave.
func (e *Engine) budget(s setting, l prompt.Layout, room int) prompt.Budget {
	fixed := room + tokens.Count(l.System) + prompt.Cost(l.Opening...) + prompt.ToolCost(s.settings.Tools)
	b := prompt.Divide(e.opts.Context, s.settings.MaxTokens, fixed)
	if b.History == 0 && s.in.Request == nil {
		b.History = historyTokens
	}
	return b
}

// fit returns the call that fits the context, with our own tool steps at its end.
func (e *Engine) fit(p prepared, s generate.Settings, steps []model.Message) (refusal.Call, prompt.Layout, error) {
	began, limit := e.opts.Now(), prompt.Divide(e.opts.Context, s.MaxTokens, 0).Input
	l := p.layout
	if e.marked.Contains(p.state.Keep.replyKey()) {
		l = p.calm
	}
	l.Past, l.Turn, l.Carrier = p.Past[p.start:], append(p.steps.Splice(p.Turn), steps...), p.Carrier
	l, shed := l.Fit(limit - prompt.ToolCost(s.Tools))
	s.Messages = l.Messages()
	size := prompt.Cost(s.Messages...)
	if size+prompt.ToolCost(s.Tools) > limit && s.MemoryTools > 0 && len(steps) == 0 {
		s, shed = s.WithoutMemoryTools(), append(shed, "memory tools")
	}
	size += prompt.ToolCost(s.Tools)
	if context := e.opts.Context; context > 0 && size > context {
		err := fmt.Errorf("%w: the persona, the tools and the newest turn take about %d tokens of %d", ErrTooLong, size, context)
		p.trace.note("prompt", began, err, "").Status = Failed
		return refusal.Call{}, l, err
	}
	var err error
	if len(shed) > 0 {
		err = fmt.Errorf("cut to fit the context: %s", strings.Join(shed, ", "))
	}
	if err != nil || len(steps) == 0 {
		p.trace.note("prompt", began, err, fmt.Sprintf("about %d tokens; earlier messages: %d of %d", size, len(l.Past), len(p.Past)))
	}
	p.noteSent(l)
	call := refusal.Call{Request: &s.Request, Ours: s.Ours, OwnTools: s.MemoryTools}
	if !p.hasClientTools() {
		call.Conversation = viewKey(p.view, p.session)
	}
	return call, l, nil
}
