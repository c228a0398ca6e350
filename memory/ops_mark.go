package memory

import (
	"slices"

	"github.com/companion-go/companion/internal/lists"
)

// This file has the operations that change a memory's standing, not its words.

func (x *executor) flag(op Op) error {
	m, err := x.target(op.ID)
	if err != nil {
		return err
	}
	switch on := !op.Off; op.Op {
	case OpFreeze:
		if m.Frozen = on; on && m.Protected {
			return invalid("memory %s is protected", m.ID)
		}
	case OpRelease:
		m.Detail = ""
		return x.mayRewrite(m)
	case OpCore:
		if m.Core = on; !on {
			return x.mayRewrite(m)
		}
	case OpProtect:
		m.Protected, m.Frozen = on, m.Frozen && !on
		return x.userOnly("protect a memory, or stop protecting it")
	case OpClose:
		if m.Closed = on; m.Kind != Thread {
			return invalid("memory %s is not a thread", m.ID)
		}
	case OpHide:
		if x.hide(m, on); !on {
			return x.userOnly("decline an erasure")
		}
	case OpForget:
		if x.hide(m, true); x.by == ByUser {
			x.forget = union(x.forget, m.ID)
		}
	}
	return nil
}

// hide sets or clears Forgetting on m and on all that derives from it. A chapter stays hidden while any source is.
func (x *executor) hide(m *Memory, on bool) {
	hidden := func(id string) bool { source := x.get(id); return source != nil && source.Forgetting }
	if !on && m.Kind == Chapter && slices.ContainsFunc(m.DerivedFrom, hidden) {
		return
	}
	m.Forgetting = on
	for _, derived := range x.derivedFrom(m) {
		if derived.Forgetting != on {
			x.hide(x.edit(derived.ID), on)
		}
	}
}

func (x *executor) link(op Op) error {
	m, err := x.target(op.ID)
	if err != nil {
		return err
	}
	if len(op.With) == 0 {
		return invalid("with is missing: name the memories to link")
	}
	for _, name := range op.With {
		other, err := x.target(name)
		switch {
		case err != nil:
			return err
		case other.ID == m.ID || other.Pool != m.Pool:
			return invalid("a link joins two memories of one pool")
		case op.Off:
			m.Links, other.Links = without(m.Links, other.ID), without(other.Links, m.ID)
		default:
			m.Links, other.Links = union(m.Links, other.ID), union(other.Links, m.ID)
			if max(len(m.Links), len(other.Links)) > MaxItems {
				return invalid("a memory has at most %d links", MaxItems)
			}
		}
	}
	return nil
}

func (x *executor) label(op Op) error {
	if op.Labels == 0 {
		return invalid("labels is missing: use sensitive or work")
	}
	if err := x.userOnly("remove a label"); op.Off && err != nil {
		return err
	}
	var m *Memory
	var sources []*messageRow
	if op.ID != "" || len(op.Evidence) == 0 {
		var err error
		if m, err = x.target(op.ID); err != nil {
			return err
		}
		sources = x.sourcesOf(m)
	}
	for _, e := range op.Evidence {
		source, err := x.source(e)
		if err != nil {
			return err
		}
		sources = append(sources, source)
	}
	x.labelSources(sources, op)
	switch {
	case m == nil:
	case !op.Off:
		m.Labels |= op.Labels
		x.narrowDerived(m)
	case slices.ContainsFunc(m.DerivedFrom, func(id string) bool { o := x.get(id); return o != nil && o.Labels&op.Labels != 0 }):
		return invalid("memory %s derives from one that has the label", m.ID)
	default:
		m.Labels &^= op.Labels
	}
	return nil
}

// labelWritten gives the labels of a step that wrote m to its messages, which would otherwise tell the same.
func (x *executor) labelWritten(m *Memory, op Op) {
	if op.Labels != 0 {
		x.labelSources(x.sourcesOf(m), Op{Content: Content{Labels: op.Labels}})
	}
}

func (x *executor) sourcesOf(m *Memory) []*messageRow {
	return lists.Map(m.Evidence, func(e Evidence) *messageRow { return x.messageByNum(e.Num) })
}

func (x *executor) labelSources(sources []*messageRow, op Op) {
	for _, source := range without(sources, nil) {
		x.labelMessage(source, op)
		// A reply is apt to repeat what it answers.
		for _, reply := range x.apparentReplies(source) {
			x.labelMessage(&reply, op)
		}
	}
}

func (x *executor) labelMessage(source *messageRow, op Op) {
	if op.Off {
		x.step.labels[source.Num] = x.labelsOf(source) &^ op.Labels
		return
	}
	x.step.labels[source.Num] = x.labelsOf(source) | op.Labels
	for _, m := range x.quoting(source.Num) {
		if m.Labels&op.Labels != op.Labels {
			m = x.edit(m.ID)
			m.Labels |= op.Labels
			x.narrowDerived(m)
		}
	}
}

func (x *executor) accept(op Op) error {
	m, err := x.target(op.ID)
	switch {
	case err != nil:
		return err
	case x.by != ByUser:
		return x.userOnly("accept a memory")
	case m.Forgetting:
		x.forget = union(x.forget, m.ID)
		return nil
	case m.Status == Superseded:
		return invalid("memory %s is superseded: correct the one that replaced it", m.ID)
	}
	conflicts := m.Conflicts
	m.Status, m.Conflicts = Active, nil
	for _, id := range conflicts {
		if old := x.latest(id); old != nil && old.ID != m.ID && !op.Keep && (old.Status == Active || old.Status == Pending) {
			x.retire(x.edit(old.ID), m)
		}
	}
	return nil
}

// latest returns the memory that now stands in the place of id, or nil.
func (x *executor) latest(id string) *Memory {
	m, seen := x.get(id), map[string]bool{}
	for m != nil && m.SupersededBy != "" && !seen[m.ID] {
		seen[m.ID] = true
		m = x.get(m.SupersededBy)
	}
	return m
}

// end makes a memory history. Unlike a rejection, it does not bring back what the memory replaced.
func (x *executor) end(op Op) error {
	m, err := x.target(op.ID)
	if err != nil {
		return err
	}
	if m.Status != Active {
		return invalid("memory %s is %s", m.ID, m.Status)
	}
	x.removeChaptersOf(m)
	m.Status = Superseded
	return x.userOnly("retire a memory")
}

func (x *executor) reject(op Op) error {
	m, err := x.target(op.ID)
	switch {
	case err != nil:
		return err
	case x.by != ByUser:
		return x.userOnly("reject a memory")
	case m.Forgetting:
		x.hide(m, false)
	default:
		x.rejectWithDerived(m)
	}
	return nil
}

// rejectWithDerived rejects m and all that derives from it. What it replaced counts again.
func (x *executor) rejectWithDerived(m *Memory) {
	if m.Status == Rejected {
		return
	}
	x.reinstate(m)
	if heir := x.edit(m.SupersededBy); heir != nil {
		heir.Supersedes = without(heir.Supersedes, m.ID)
	}
	m.Conflicts = union(m.Conflicts, m.Supersedes...) // should it be accepted after all
	m.Status, m.Supersedes, m.SupersededBy, m.Untrue = Rejected, nil, "", false
	for _, derived := range x.derivedFrom(m) {
		x.rejectWithDerived(x.edit(derived.ID))
	}
}
