package review

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/tone"
	"github.com/companion-go/companion/memory"
)

// A flaw is a reason for dropping a proposal that shows that the model did not do as
// it was asked. An answer with nothing but flawed proposals is unusable.
type flaw string

func (f flaw) Error() string { return string(f) }

const (
	errUnknownOp  flaw = "the operation is unknown"
	errUnknownID  flaw = "it names no known memory"
	errNoSummary  flaw = "the summary is missing"
	errRunsOn     flaw = "the summary runs on"
	errExample    flaw = "it is about the person in the prompt's example"
	errNoQuote    flaw = "its quote is in no new message"
	errBareAnswer flaw = "its quote is a bare yes or no, and answers no question"
	errNumber     flaw = "it has a number that nobody said"
)

// The reasons for dropping a proposal that is well formed.
var (
	errAssistant = errors.New("the assistant's words prove nothing about the user or the world")
	errNotAsked  = errors.New("the user did not ask to forget anything")
	errNotNamed  = errors.New("it does not say what to forget")
	errHidden    = errors.New("the user asked to forget these words")
	errOlder     = errors.New("something said later settles it")
	errUnlike    = errors.New("the memories differ in kind, subject or attribute")
	errSpeaker   = errors.New("the memory is another speaker's")
)

// A builder turns a model's proposals into the steps of a plan.
type builder struct {
	*reading
	policy Policy
	offset int // steps that were built before these

	ops       []memory.Op
	origin    []int // for each step, the index of its proposal, or -1 if losing it does not lose that
	versions  map[string]int64
	proposals []proposal
	dropped   []error // by proposal; nil if it has passed so far
	current   int
	tone      *record.Item[tone.Judged]
	stopped   time.Time
	crises    sources
}

func newBuilder(r *reading, policy Policy, offset int) *builder {
	if r.fiction {
		policy = ConfirmNone // a story may contradict itself, and nobody wants to be asked
	}
	return &builder{reading: r, policy: policy, offset: offset, versions: map[string]int64{}}
}

// addAll builds the steps: forgetting first, so that nothing is learned from those words, then in the order of speaking.
func (b *builder) addAll(proposals []proposal) {
	found, order := make([]sources, len(proposals)), make([]int, len(proposals))
	for i, p := range proposals {
		found[i], order[i] = b.locate(p.quotes), i
	}
	position := func(i int) int {
		if proposals[i].op == "forget" {
			return -1
		}
		return slices.IndexFunc(b.lines, func(m memory.Message) bool { return len(found[i]) > 0 && m.Num == found[i][len(found[i])-1].Num })
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(position(i), position(j)) })
	b.proposals, b.dropped = proposals, make([]error, len(proposals))
	for _, b.current = range order {
		b.dropped[b.current] = b.step(proposals[b.current], found[b.current])
	}
	b.current = -1
	b.honourRemember()
}

func (b *builder) step(p proposal, ss sources) error {
	target := b.known(p.id)
	if p.labels != 0 && len(ss) > 0 { // the messages are labelled even if the memory is refused
		b.aside(memory.Op{Op: memory.OpLabel, Content: memory.Content{Labels: p.labels, Evidence: ss.evidence()}})
	}
	switch p.op {
	case "add", "same", "refine", "replace":
		return b.write(p, target, ss)
	case "forget":
		return b.forget(target, ss)
	case "stop":
		return b.stop(p, ss)
	case "crisis":
		return b.crisis(p, ss)
	case "mood":
		return b.judge(p, ss)
	case "label":
		if p.labels == 0 {
			return flaw("it names no label")
		} else if target == nil && len(ss) > 0 {
			return nil
		}
	case "merge", "link", "close", "core", "freeze", "release":
	default:
		return errUnknownOp
	}
	if target == nil {
		return errUnknownID
	}
	return b.change(p, target, ss)
}

// change builds a step that acts on known memories and writes no new one.
func (b *builder) change(p proposal, target *memory.Memory, ss sources) error {
	op := memory.Op{Op: memory.OpKind(p.op), ID: target.ID}
	if p.op != "label" && p.op != "link" && target.Mentioned.After(b.lines[len(b.lines)-1].Time) {
		return errOlder
	}
	switch op.Op {
	case memory.OpLabel:
		op.Labels = p.labels
	case memory.OpClose:
		if target.Kind != memory.Thread {
			return flaw("only a thread can be closed")
		}
		if ss = b.proofs(p, target, ss); len(ss) == 0 {
			return errNoQuote
		}
		outcome := memory.Content{Kind: memory.Episode, Summary: p.summary, Evidence: ss.evidence()}
		if p.when != "" {
			date(&outcome, p, ss)
		}
		if outcome.Kind = ""; b.tellsOutcome(p, target, outcome, ss) {
			b.aside(memory.Op{Op: memory.OpRefine, ID: target.ID, Content: outcome})
		}
	case memory.OpLink, memory.OpMerge:
		for _, name := range p.with {
			other := b.known(name)
			switch {
			case other == nil || other == target:
				continue
			case op.Op == memory.OpMerge && !alike(target, other):
				return errUnlike
			}
			op.With = append(op.With, other.ID)
		}
		if op.With == nil {
			return errUnknownID
		}
		// A merged summary may only reword what the memories say, since nothing new is quoted for it.
		if op.Op == memory.OpMerge && b.policy != ConfirmAll && kept(p.summary, b.summaries(append(op.With, op.ID)), "") >= 0.8 {
			op.Summary, op.Keywords = p.summary, p.keywords
		}
	}
	b.emit(op)
	if op.Op == memory.OpMerge {
		b.retire(op.With...)
	}
	return nil
}

// tellsOutcome reports whether a thread that closes may take a summary which says how it ended.
func (b *builder) tellsOutcome(p proposal, thread *memory.Memory, c memory.Content, ss sources) bool {
	return c.Summary != "" && bare(c.Summary) != bare(thread.Summary) && !thread.Protected && ss[0].SpeakerID == thread.SpeakerID &&
		!b.copiesExample(c.Summary) && !b.inventsNumber(p, c, ss)
}

func (b *builder) summaries(ids []string) (text string) {
	for _, m := range b.all {
		if slices.Contains(ids, m.ID) {
			text += m.Summary + "\n"
		}
	}
	return text
}

// known returns the memory that the model calls name, if it is still in force.
func (b *builder) known(name string) *memory.Memory {
	if i, ok := alias(name, "k", len(b.shown)); ok && slices.Contains(b.all, b.shown[i]) {
		return b.shown[i]
	}
	return nil
}

// proofs keeps the quotes that can prove p: the assistant's for its promise, and otherwise one user's.
func (b *builder) proofs(p proposal, target *memory.Memory, ss sources) sources {
	promise := p.kind == "promise" || target != nil && target.Subject == memory.AboutCompanion
	if !b.fiction || p.kind == "expression" {
		ss = ss.where(func(s source) bool { return s.Role == memory.Assistant == promise || promise && p.op == "close" })
	}
	last := ss.where(func(s source) bool { return !s.earlier })
	if len(last) == 0 {
		return nil
	}
	first := last[0]
	return ss.where(func(s source) bool {
		return b.fiction || s.SpeakerID == first.SpeakerID && (!promise || s.Persona == first.Persona)
	})
}

var memberNumber = regexp.MustCompile(`#\d+`)

// content makes what a proposal writes, or says why it cannot be believed.
func (b *builder) content(p proposal, target *memory.Memory, ss sources) (memory.Content, error) {
	c := memory.Content{Kind: memory.Fact, Summary: p.summary, Detail: p.detail, Keywords: p.keywords, Evidence: ss.evidence(),
		Subject: b.subject(p.about, ss[0]), Attribute: p.attribute, Many: p.many, Situations: p.situations}
	if b.members != nil {
		c.Summary, c.Detail = memberNumber.ReplaceAllString(c.Summary, ""), memberNumber.ReplaceAllString(c.Detail, "")
	}
	switch {
	case p.kind == "promise":
		c.Kind, c.Subject = memory.Thread, memory.AboutCompanion
	case p.kind == "profile" && (b.fiction || c.Subject != memory.AboutUser):
	case slices.Contains(kinds, p.kind):
		c.Kind = memory.Kind(p.kind)
	case target != nil:
		c.Kind = target.Kind
	}
	if target != nil && p.about == "" && target.Subject != memory.AboutUser && kept(target.Subject, c.Summary, "") > 0 {
		c.Subject = target.Subject
	}
	if c.Subject == memory.AboutCompanion && p.kind != "promise" && !b.fiction {
		return c, errAssistant
	}
	b.people(&c, p, target, ss[0])
	c.Corrects = p.wrong && p.op == "replace"
	date(&c, p, ss)
	switch {
	case c.Summary == "":
		return c, errNoSummary
	case !slices.ContainsFunc(ss, b.saysSomething):
		return c, errBareAnswer
	case b.inventsNumber(p, c, ss):
		return c, errNumber
	case !b.fiction && c.Subject != memory.AboutCompanion && b.borrowed(c.Summary, target, ss):
		return c, errAssistant
	}
	return c, nil
}

// saysSomething reports whether a quoted message can prove anything. One as short as "ok" or 嗯 needs a question before it.
func (b *builder) saysSomething(s source) bool {
	lines := slices.Concat(b.earlier, b.lines)
	i := slices.IndexFunc(lines, func(m memory.Message) bool { return m.Num == s.Num })
	return len(bare(s.Text)) > len("yes") || i > 0 && strings.ContainsAny(lines[i-1].Text, "?？吗呢吧")
}

// knowsName reports whether most of the name is in the messages or in what is known.
func (b *builder) knowsName(name string) bool {
	return slices.ContainsFunc(slices.Concat(b.earlier, b.lines), func(m memory.Message) bool { return kept(name, m.Text, "") > 0.5 }) ||
		slices.ContainsFunc(b.shown, func(m *memory.Memory) bool { return strings.Contains(bare(m.Summary), bare(name)) })
}

// borrowed reports whether a summary is mostly the assistant's words, behind a quote of the user's.
// The line that a quoted message answers counts as the user's: "I passed!" needs its question.
func (b *builder) borrowed(summary string, target *memory.Memory, ss sources) bool {
	own, others := b.commonWords(ss[0])+"\n", ""
	if target != nil {
		own += target.Summary + "\n"
	}
	lines := slices.Concat(b.earlier, b.lines)
	for i, m := range lines {
		answered := i+1 < len(lines) && slices.ContainsFunc(ss, func(s source) bool { return s.Num == lines[i+1].Num })
		if m.Role == memory.User || answered {
			own += m.Text + "\n"
		} else {
			others += m.Text + "\n"
		}
	}
	common := b.commonWords(ss[0])
	fromUser := kept(summary, own, common)
	return kept(summary, own+others, common)-fromUser > fromUser
}

// subject names whom a memory is about. Whoever spoke is the user, under any name.
func (b *builder) subject(about string, s source) string {
	about = strings.TrimSpace(memberNumber.ReplaceAllString(about, ""))
	if about == "" && b.named {
		about = s.Speaker
	}
	switch name := bare(about); {
	case slices.Contains([]string{"", "user", "theuser", "me", "i", "self", "用户", "我", "本人", "自己", bare(b.nameOf(s))}, name):
		return memory.AboutUser
	case slices.Contains([]string{"assistant", "theassistant", "companion", "助手"}, name):
		return memory.AboutCompanion
	}
	return about
}

func (b *builder) nameOf(s source) string {
	if s.SpeakerID != "" {
		return s.Speaker
	}
	return b.userName()
}

// commonWords holds what any two summaries about a speaker share.
func (b *builder) commonWords(s source) string { return "user 用户 " + b.nameOf(s) + " " + s.Speaker }

func (b *builder) emit(op memory.Op) {
	for _, m := range b.all {
		if m.Version != 0 && (m.ID == op.ID || slices.Contains(op.With, m.ID)) {
			b.versions[m.ID] = m.Version
		}
	}
	b.ops, b.origin = append(b.ops, op), append(b.origin, b.current)
}

// aside emits a step that the proposal can do without.
func (b *builder) aside(op memory.Op) {
	b.emit(op)
	b.origin[len(b.origin)-1] = -1
}

// newName names the memory that the next step writes.
func (b *builder) newName() string { return fmt.Sprintf("new%d", b.offset+len(b.ops)+1) }

func (b *builder) retire(ids ...string) {
	b.all = slices.DeleteFunc(b.all, func(m *memory.Memory) bool { return slices.Contains(ids, m.ID) })
}
