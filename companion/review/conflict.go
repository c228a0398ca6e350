package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/companion-go/companion/memory"
)

// write builds the step for a proposal that states something. The model says how it
// relates to what is known; code decides whether that is safe to do unasked.
func (b *builder) write(p proposal, target *memory.Memory, quoted sources) error {
	if p.op == "add" {
		target = nil
	}
	ss := b.proofs(p, target, quoted)
	switch {
	case p.summary == "" && (target == nil || p.op == "replace"):
		return errNoSummary
	case utf8.RuneCountInString(p.summary) >= maxSummary-1: // the schema has cut it short, perhaps at a space
		return errRunsOn
	case b.copiesExample(p.summary):
		return errExample
	case len(ss) == 0 && slices.ContainsFunc(quoted, func(s source) bool { return !s.earlier && s.Role == memory.Assistant }):
		return errAssistant
	case len(ss) == 0:
		return errNoQuote
	case slices.ContainsFunc(b.hidden, ss.quotedBy):
		return errHidden
	}
	if target != nil {
		p.summary = cmp.Or(p.summary, target.Summary)
		if target.Subject == memory.AboutCompanion && !b.fiction {
			p.kind = "promise"
		}
	}
	c, err := b.content(p, target, ss)
	if err != nil {
		return err
	}
	made := &memory.Memory{Content: c, Status: memory.Active, SpeakerID: ss[0].SpeakerID, Mentioned: ss.latest(), Core: p.core}
	if c.Subject == memory.AboutCompanion {
		made.Persona = ss[0].Persona
	}
	if err = b.settle(p, target, made, ss); err == nil && c.Kind == memory.Boundary {
		b.bind(made.ID, p, target)
	}
	return err
}

// settle adds made, or lets it repeat, refine or replace what is known. It leaves in made.ID the memory that then says it.
func (b *builder) settle(p proposal, target, made *memory.Memory, ss sources) error {
	c := made.Content
	if twin := b.twin(made, ss); twin != nil && (twin.Conflicts == nil || p.op != "replace" || p.unsure) {
		return b.repeat(twin, made, p)
	}
	fits := func() bool { // a slip or a boundary can give way to anything; an event never ends a standing fact
		return sameSort(target.Kind, c.Kind) || p.op == "replace" && (p.wrong || target.Kind == memory.Boundary)
	}
	if target != nil && sameHolder(target, made) && fits() {
		common := b.commonWords(ss[0])
		switch {
		case p.op == "same":
			return b.repeat(target, made, p)
		case p.op == "refine" && (!sameSort(c.Kind, memory.Fact) || kept(target.Summary, c.Summary, common) >= 0.7):
			return b.refine(target, made)
		default: // a standing fact that is reworded past recognition is superseded too, so that the earlier words stay
			return b.replace(target, made, !p.unsure && (p.wrong || p.op == "refine" || !apart(target, made, common)))
		}
	}
	switch rival := b.rival(made); {
	case rival == nil:
		b.add(made)
		return nil
	case p.op != "replace" && covers(rival, made):
		return b.repeat(rival, made, p)
	default:
		return b.replace(rival, made, p.op == "replace" && !p.unsure || c.Kind == memory.Thread && !c.Planned.IsZero())
	}
}

// apart reports whether two memories might both hold, so that the user is asked before one replaces the other:
// they are values of different attributes, or two of many, and no keyword is in both summaries.
func apart(old, m *memory.Memory, common string) bool {
	inBoth := func(word string) bool {
		return !strings.Contains(bare(common), bare(word)) && strings.Contains(bare(old.Summary), bare(word)) && strings.Contains(bare(m.Summary), bare(word))
	}
	if old.Kind == memory.Boundary || m.Ended || m.Died || slices.ContainsFunc(slices.Concat(old.Keywords, m.Keywords), inBoth) {
		return false
	}
	return old.Many || old.Attribute+m.Attribute != "" && !sameTopic(old, m, common)
}

// covers reports whether m's summary has no word that old's lacks.
func covers(old, m *memory.Memory) bool {
	return kept(m.Summary, old.Summary, "") == 1 && negations(m.Summary) == negations(old.Summary)
}

// twin returns a memory that says just what m does, or that was made from the same words.
func (b *builder) twin(m *memory.Memory, ss sources) *memory.Memory {
	summary := bare(m.Summary)
	for _, old := range slices.Backward(b.all) {
		if !sameHolder(old, m) || old.Kind != m.Kind || m.Kind == memory.Episode && !old.Occurred.From.Equal(m.Occurred.From) {
			continue
		}
		if bare(old.Summary) == summary || ss.quotedBy(old) && covers(old, m) {
			return old
		}
	}
	return nil
}

// rival returns the memory that gives m's attribute another value, where it can have only one.
func (b *builder) rival(m *memory.Memory) (found *memory.Memory) {
	if m.Attribute == "" || m.Many || !sameSort(m.Kind, memory.Fact) && m.Kind != memory.Thread {
		return nil
	}
	for _, old := range b.all {
		if sameSort(old.Kind, m.Kind) && !old.Many && !old.Closed && sameHolder(old, m) && bare(old.Attribute) == bare(m.Attribute) &&
			!sameMessage(old, m) && (found == nil || old.Status == memory.Active) {
			found = old
		}
	}
	return found
}

// repeat adds the new words to the evidence for old.
func (b *builder) repeat(old, m *memory.Memory, p proposal) error {
	if !m.Planned.IsZero() && !old.Planned.IsZero() && !m.Planned.From.Equal(old.Planned.From) {
		return b.replace(old, m, !p.unsure)
	}
	m.ID = old.ID
	op := memory.Op{Op: memory.OpRefine, ID: old.ID, Content: memory.Content{Evidence: m.Evidence, Keywords: m.Keywords}}
	if old.Situations == nil {
		op.Situations = m.Situations
	}
	if old.Planned.IsZero() && old.Kind == memory.Thread && !old.Protected {
		op.Planned = m.Planned
	}
	if len(old.Evidence) >= maxWords { // proved often enough
		return nil
	}
	b.emit(op)
	return nil
}

func (b *builder) refine(old, m *memory.Memory) error {
	if old.Mentioned.After(m.Mentioned) {
		return errOlder
	}
	if old.Protected || b.waits(old.Kind) && old.Status == memory.Active {
		return b.replace(old, m, false)
	}
	c := m.Content
	c.Kind, c.Subject, c.Attribute = "", "", cmp.Or(old.Attribute, c.Attribute)
	b.emit(memory.Op{Op: memory.OpRefine, ID: old.ID, Content: c, Core: m.Core})
	old.Summary, m.ID = m.Summary, old.ID
	return nil
}

// replace puts m in old's place: at once if the update is plain, and otherwise once the user agrees.
func (b *builder) replace(old, m *memory.Memory, plain bool) error {
	if old.Mentioned.After(m.Mentioned) {
		return errOlder
	}
	if b.policy == ConfirmNone && !plain { // nobody will be asked, so keep both unless they cannot both hold
		if plain = !old.Many && m.Attribute != "" && bare(old.Attribute) == bare(m.Attribute); !plain || old.Protected {
			b.add(m)
			return nil
		}
	}
	op := memory.Op{Op: memory.OpSupersede, ID: old.ID, As: b.newName(), Content: m.Content, Core: m.Core || old.Core,
		Pending: !plain || old.Protected || b.waits(m.Kind)}
	if m.Attribute == "" && !old.Many {
		m.Attribute = old.Attribute
	}
	for _, other := range b.all { // a plain statement settles both sides of an open question
		if !op.Pending && !other.Protected && (slices.Contains(other.Conflicts, old.ID) || slices.Contains(old.Conflicts, other.ID)) &&
			other.Attribute == old.Attribute && !other.Many {
			op.With = append(op.With, other.ID)
		}
	}
	b.emit(op)
	if m.ID = op.As; op.Pending {
		m.Status, m.Conflicts = memory.Pending, []string{old.ID}
	} else {
		b.retire(append(op.With, old.ID)...)
	}
	b.all = append(b.all, m)
	return nil
}

func (b *builder) add(m *memory.Memory) {
	if m.ID = b.newName(); b.waits(m.Kind) {
		m.Status = memory.Pending
	}
	b.emit(memory.Op{Op: memory.OpAdd, ID: m.ID, Content: m.Content, Core: m.Core && m.Kind != memory.Profile, Pending: m.Status == memory.Pending})
	b.all = append(b.all, m)
}

// waits reports whether the policy has every new memory of a kind wait for the user.
func (b *builder) waits(kind memory.Kind) bool {
	return kind == memory.Expression || b.policy == ConfirmAll && kind != memory.Episode && kind != memory.Thread && kind != memory.Boundary
}

func sameHolder(a, b *memory.Memory) bool {
	return a.SpeakerID == b.SpeakerID && bare(a.Subject) == bare(b.Subject) &&
		(a.Subject != memory.AboutCompanion || a.Persona == b.Persona)
}

// sameSort reports whether one kind can stand in for the other.
func sameSort(a, b memory.Kind) bool {
	standing := func(k memory.Kind) bool { return k == memory.Fact || k == memory.Profile || k == memory.Relation }
	return a == b || standing(a) && standing(b)
}

// sameTopic compares attributes or, where one is missing, the words of the summaries.
func sameTopic(a, b *memory.Memory, common string) bool {
	if x, y := bare(a.Attribute), bare(b.Attribute); x != "" && y != "" {
		return x == y
	}
	words := func(m *memory.Memory) string {
		return m.Summary + "\n" + m.Attribute + "\n" + strings.Join(m.Keywords, "\n")
	}
	return max(kept(a.Summary, words(b), common), kept(b.Summary, words(a), common)) >= 0.25
}

// sameMessage reports whether two memories last come from one message, and so were meant to hold together.
func sameMessage(a, b *memory.Memory) bool {
	return len(a.Evidence) > 0 && a.Evidence[len(a.Evidence)-1].Num == b.Evidence[len(b.Evidence)-1].Num
}

// alike reports whether two memories may be merged.
func alike(a, b *memory.Memory) bool {
	return a.Kind == b.Kind && a.Status == b.Status && sameHolder(a, b) && (a.Kind == memory.Episode || sameTopic(a, b, "user 用户"))
}
