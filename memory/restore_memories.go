package memory

import (
	"cmp"
	"context"
	"slices"
)

// RestoreMemories stores memories as an export holds them, in v's pool, with their ids,
// statuses and flags. Append their messages first. Each quote is checked against its
// message, unless that has expired. One that is stored already, or was forgotten, is skipped.
// For a bad one the error is an [*ItemError], and nothing is stored.
func (a Admin) RestoreMemories(ctx context.Context, v View, memories []Memory) (counts Appended, err error) {
	err = a.store.write(ctx, v, func(t *tx) error {
		var changes []Change
		seen := map[string]bool{}
		for i, m := range memories {
			if seen[m.ID] || t.memoryByID(m.ID) != nil {
				counts.Known++
				continue
			}
			forgotten, err := t.restore(&m)
			if err != nil {
				return &ItemError{i, err}
			}
			if seen[m.ID] = true; forgotten {
				counts.Forgotten++
				continue
			}
			counts.Added++
			changes = append(changes, Change{After: &m})
		}
		t.putChanges(changes, nil)
		// A chapter may come before its sources, so it is fitted to them once all are stored.
		d := t.draft()
		for _, c := range changes {
			if c.After.Kind == Chapter && !d.fitChapter(c.After.ID) {
				counts.Added, counts.Forgotten = counts.Added-1, counts.Forgotten+1
			}
		}
		d.keep()
		d.commit()
		return nil
	})
	if err != nil {
		return Appended{}, wrap("restore memories", err)
	}
	return counts, nil
}

// fitChapter makes a chapter no more visible than its sources. If one is missing, it removes it and returns false.
func (d *draft) fitChapter(id string) bool {
	m := d.edit(id)
	if m == nil {
		return false
	}
	for _, id := range m.DerivedFrom {
		source := d.get(id)
		if source == nil || source.Pool != m.Pool {
			d.removeWithChapters(m)
			return false
		}
		m.narrowTo(source)
		m.Fiction, m.Forgetting = m.Fiction || source.Fiction, m.Forgetting || source.Forgetting
	}
	d.narrowDerived(m)
	return true
}

// restore checks m, and ties it to this store's messages and counter.
func (t *tx) restore(m *Memory) (forgotten bool, err error) {
	if m.ID == "" || !slices.Contains(statuses, m.Status) {
		return false, invalid("a memory needs an id and a known status")
	}
	erased := func(id string) bool { return t.hasTombstone(t.hash("memory", id)) }
	if erased(m.ID) || slices.ContainsFunc(m.DerivedFrom, erased) {
		return true, nil
	}
	m.Content, m.Pool, m.Evidence = m.tidy(), t.view.Scope.Pool, slices.Clone(m.Evidence)
	for i, e := range m.Evidence {
		source := t.messageByID(m.Pool, e.Session, e.Message)
		switch {
		case source == nil || !t.view.Allows(source.Access()):
			return false, invalid("memory %s quotes message %.40q, which is not stored", m.ID, e.Message)
		case source.cut != 0 && !source.holds(e.Quote):
			return true, nil
		case e.Quote == "" || source.State != Erased && !source.holds(e.Quote):
			return false, invalid("a quote of memory %s is not in message %q", m.ID, e.Message)
		}
		m.Evidence[i].Num, m.Evidence[i].Role = source.Num, source.Role
		m.Labels, m.Fiction = m.Labels|source.Labels, m.Fiction || source.Fiction
		m.addScenes(source.Scene)
	}
	m.Version = t.next()
	m.Num = cmp.Or(t.int(`SELECT num FROM memories WHERE owner = ? AND id = ?`, t.owner, m.ID), m.Version)
	return false, cmp.Or(checkNames("id", m.ID, "persona", m.Persona), m.valid())
}
