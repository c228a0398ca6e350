package memory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
)

// This file has the operations that write what a memory says.

// tidy returns c without stray space and repeats, sharing nothing with c that it may change.
func (c Content) tidy() Content {
	c.Kind, c.Summary, c.Detail = fold(c.Kind), plain.OneLine(c.Summary), strings.TrimSpace(c.Detail)
	c.Subject, c.Attribute, c.Keywords = plain.OneLine(c.Subject), plain.OneLine(c.Attribute), tidyNames(c.Keywords)
	if s := fold(c.Subject); s == AboutUser || s == AboutCompanion {
		c.Subject = s
	}
	c.Situations, c.Entities = tidyNames(c.Situations), withEntities(nil, c.Entities)
	if e := c.Edge; e != nil {
		c.Edge = &Edge{plain.OneLine(e.From), plain.OneLine(e.Type), plain.OneLine(e.To)}
	}
	for _, s := range []*Span{&c.Occurred, &c.Planned} {
		if s.To.IsZero() {
			s.To = s.From
		}
	}
	return c
}

func tidyNames(names []string) []string { return union(lists.Map(names, plain.OneLine)) }

func withEntities(list, more []Entity) []Entity {
	list = slices.Clone(list)
	for _, e := range more {
		e = Entity{plain.OneLine(e.Name), tidyNames(e.Aliases)}
		if i := slices.IndexFunc(list, func(o Entity) bool { return strings.EqualFold(o.Name, e.Name) }); i >= 0 {
			list[i].Aliases = union(list[i].Aliases, e.Aliases...)
		} else {
			list = append(list, e)
		}
	}
	return list
}

// atMost cuts a list of search aids to the limit: too many is no reason to refuse a step.
func atMost[T any](limit int, list []T) []T { return list[:min(len(list), limit)] }

func (m *Memory) valid() error { return cmp.Or(m.check(), m.checkRoles()) }

func (x *executor) add(op Op) error {
	m, err := x.compose(op)
	if err != nil {
		return err
	}
	m = x.place(m)
	x.labelWritten(m, op)
	return x.name(m, op.ID, op.As)
}

// compose builds and checks the new memory that op describes.
func (x *executor) compose(op Op) (*Memory, error) {
	m := &Memory{ID: x.newID(), Status: Active, Content: op.Content, Core: op.Core, Created: x.now, Updated: x.now}
	m.Evidence, m.DerivedFrom = nil, nil
	if m.Kind = cmp.Or(m.Kind, Fact); m.Kind == Diary {
		m.Subject = cmp.Or(m.Subject, AboutCompanion)
	}
	m.Subject = cmp.Or(m.Subject, AboutUser)
	if op.Pending || m.Kind == Expression && x.by == ByReview {
		m.Status = Pending
	}
	if err := x.addEvidence(m, op.Evidence); err != nil {
		return nil, err
	}
	if err := x.derive(m, op.DerivedFrom); err != nil {
		return nil, err
	}
	return m, m.valid()
}

// place puts a new memory in the draft and returns it or, if one says the same already, that one with the new evidence.
// The pending memories that it settles do not count.
func (x *executor) place(m *Memory, settled ...*Memory) *Memory {
	gist := x.gist(m)
	ids := slices.Clone(x.gists[gist])
	for _, twin := range x.memories(`AND gist = ? ORDER BY num`, gist) {
		ids = append(ids, twin.ID)
	}
	for _, id := range ids {
		twin := x.get(id)
		if twin == nil || twin.Forgetting || slices.Contains(settled, twin) || x.gist(twin) != gist || !x.view.Allows(twin.Access()) {
			continue
		}
		if twin.Status == Active || twin.Status == Pending && (m.Status == Pending || x.by == ByReview) {
			twin = x.edit(id)
			twin.absorb(m)
			twin.Evidence = atMost(MaxItems, twin.Evidence)
			x.narrowDerived(twin)
			return twin
		}
	}
	x.stored[m.ID], x.step.memories[m.ID] = nil, m
	return m
}

// absorb gives m the evidence and search aids of other.
func (m *Memory) absorb(other *Memory) {
	m.Evidence = withEvidence(m.Evidence, other.Evidence...)
	m.Keywords = atMost(MaxItems, union(m.Keywords, other.Keywords...))
	m.Situations = atMost(MaxSituations, union(m.Situations, other.Situations...))
	m.Entities = atMost(MaxItems, withEntities(m.Entities, other.Entities))
	m.DerivedFrom = without(union(m.DerivedFrom, other.DerivedFrom...), m.ID, other.ID)
	m.Core, m.Protected = m.Core || other.Core, m.Protected || other.Protected
	m.Frozen = m.Frozen && other.Frozen
	if other.Mentioned.After(m.Mentioned) {
		m.Mentioned = other.Mentioned
	}
	m.narrowTo(other)
}

// name lets later steps refer to m.
func (x *executor) name(m *Memory, names ...string) error {
	for _, name := range union(names) {
		if x.get(cmp.Or(x.names[name], name)) != nil {
			return invalid("the name %.40q is taken by another memory", name)
		}
		x.names[name] = m.ID
	}
	return nil
}

func (x *executor) refine(op Op) error {
	m, err := x.current(op.ID)
	if err != nil {
		return err
	}
	rewritten := m.Summary != cmp.Or(op.Summary, m.Summary) || m.Detail != cmp.Or(op.Detail, m.Detail) || op.Kind != "" || op.Subject != "" ||
		op.Attribute != "" || op.Edge != nil || !op.Occurred.IsZero() || !op.Planned.IsZero() || op.Ended || op.Died
	if err := x.mayRewrite(m); rewritten && err != nil {
		return err
	}
	if x.by == ByReview && m.Kind == Expression && op.Kind != "" && op.Kind != Expression {
		return x.userOnly("change what kind an expression is")
	}
	if x.by == ByReview && m.Kind != Expression && op.Kind == Expression {
		return x.userOnly("confirm an expression")
	}
	if m.Summary != cmp.Or(op.Summary, m.Summary) {
		x.removeChaptersOf(m)
	}
	m.Kind, m.Summary, m.Detail = cmp.Or(op.Kind, m.Kind), cmp.Or(op.Summary, m.Summary), cmp.Or(op.Detail, m.Detail)
	m.Subject, m.Attribute, m.Edge = cmp.Or(op.Subject, m.Subject), cmp.Or(op.Attribute, m.Attribute), cmp.Or(op.Edge, m.Edge)
	m.Many, m.Core, m.Frozen = m.Many || op.Many, m.Core || op.Core, false
	m.Keywords = atMost(MaxItems, union(op.Keywords, m.Keywords...))
	m.Entities = atMost(MaxItems, withEntities(m.Entities, op.Entities))
	m.Situations = atMost(MaxSituations, union(op.Situations, m.Situations...))
	m.Yearly, m.Ended, m.Died = cmp.Or(op.Yearly, m.Yearly), m.Ended || op.Ended, m.Died || op.Died
	m.Labels |= op.Labels
	if !op.Occurred.IsZero() {
		m.Occurred = op.Occurred
	}
	if !op.Planned.IsZero() {
		m.Planned = op.Planned
	}
	if err := x.addEvidence(m, op.Evidence); err != nil {
		return err
	}
	if err := x.derive(m, op.DerivedFrom); err != nil {
		return err
	}
	x.narrowDerived(m)
	x.labelWritten(m, op)
	return m.valid()
}

func (x *executor) merge(op Op) error {
	m, err := x.current(op.ID)
	if err != nil {
		return err
	}
	if len(op.With) == 0 {
		return invalid("with is missing: name the memories to fold in")
	}
	for _, name := range union(op.With) {
		other, err := x.current(name)
		switch {
		case err != nil:
			return err
		case other.ID == m.ID:
			return invalid("memory %s cannot be merged with itself", m.ID)
		case !sameRealm(m, other) || m.Persona != other.Persona:
			return invalid("memory %s belongs to another pool, speaker, story or persona", other.ID)
		case other.Status != m.Status || other.Forgetting != m.Forgetting:
			return invalid("memory %s waits for the user's answer, or the other does", other.ID)
		case x.by == ByReview && !strings.EqualFold(m.Subject, other.Subject):
			return invalid("memory %s has another subject", other.ID)
		}
		if err := x.mayRewrite(other); err != nil {
			return err
		}
		m.absorb(other)
		m.Links = without(union(m.Links, other.Links...), m.ID, other.ID)
		m.Supersedes, m.Conflicts = union(m.Supersedes, other.Supersedes...), without(union(m.Conflicts, other.Conflicts...), m.ID)
		m.Detail = cmp.Or(m.Detail, other.Detail)
		x.remove(other.ID, m.ID)
	}
	return x.refine(op)
}

func (x *executor) supersede(op Op) error {
	var olds []*Memory
	for _, name := range append([]string{op.ID}, op.With...) {
		old, err := x.current(name)
		if err != nil {
			return err
		}
		olds = append(olds, old)
	}
	like := olds[0]
	op.Kind, op.Subject, op.Attribute = cmp.Or(op.Kind, like.Kind), cmp.Or(op.Subject, like.Subject), cmp.Or(op.Attribute, like.Attribute)
	op.Core, op.Many = op.Core || like.Core, op.Many || like.Many
	m, err := x.compose(op)
	if err != nil {
		return err
	}
	if x.by == ByUser {
		// The user may correct what a group member or the companion said.
		m.SpeakerID, m.Persona, m.Protected = cmp.Or(m.SpeakerID, like.SpeakerID), cmp.Or(m.Persona, like.Persona), like.Protected
	}
	for _, old := range olds {
		if !sameRealm(m, old) {
			return invalid("memory %s belongs to another pool, speaker or story than the new evidence", old.ID)
		}
		m.Labels |= old.Labels
	}
	waits := m.Status == Pending
	m = x.place(m, slices.DeleteFunc(slices.Clone(olds), func(old *Memory) bool { return waits || old.Status != Pending })...)
	for _, old := range olds {
		switch {
		case old.ID == m.ID:
		case m.Status == Pending && old.Status == Active:
			m.Conflicts = union(m.Conflicts, old.ID)
		case waits && old.Status == Active: // the new side is known already, and nothing may be retired unasked
		default:
			if err := x.mayRewrite(old); err != nil {
				return err
			}
			x.retire(old, m)
		}
	}
	x.labelWritten(m, op)
	return x.name(m, op.As)
}

// retire makes old history, with heir in its place.
func (x *executor) retire(old, heir *Memory) {
	if heir.Status == Pending {
		heir.Conflicts = without(union(heir.Conflicts, old.Conflicts...), old.ID, heir.ID)
	}
	x.removeChaptersOf(old)
	old.Status, old.SupersededBy, old.Conflicts, old.Untrue = Superseded, heir.ID, nil, heir.Corrects
	heir.Supersedes = union(heir.Supersedes, old.ID)
	// What disputed the old value now disputes the new one.
	for _, rival := range x.conflictingWith(old.ID) {
		rival = x.edit(rival.ID)
		rival.Conflicts = without(union(rival.Conflicts, heir.ID), old.ID, rival.ID)
	}
}
