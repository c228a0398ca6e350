package memory

import (
	"cmp"
	"maps"
	"slices"
)

// A draft is a set of changes to memories and message labels that has not been
// written yet. Reads through it see them. Previewing, applying, withdrawing and
// forgetting all build one, so each rule exists once.
//
// Memories in a draft share their slices with earlier copies: replace a slice, never change one.
type draft struct {
	*tx
	stored   map[string]*Memory // as the store has them; nil if it has none
	accepted layer              // the steps that passed
	step     layer              // the step in progress
	order    []string           // ids, in order of first change
	gists    map[int64][]string // ids in accepted, by what they said when they were accepted
}

type layer struct {
	memories map[string]*Memory // nil for one that is removed
	labels   map[int64]Labels   // by the message's Num
}

func newLayer() layer { return layer{map[string]*Memory{}, map[int64]Labels{}} }

func (t *tx) draft() *draft {
	return &draft{tx: t, stored: map[string]*Memory{}, accepted: newLayer(), step: newLayer(), gists: map[int64][]string{}}
}

// get returns a memory as the draft leaves it, or nil. The caller must not change it.
func (d *draft) get(id string) *Memory {
	for _, memories := range []map[string]*Memory{d.step.memories, d.accepted.memories, d.stored} {
		if m, ok := memories[id]; ok {
			return m
		}
	}
	d.stored[id] = d.memoryByID(id)
	return d.stored[id]
}

// edit returns a copy of a memory to change, or nil if there is none.
func (d *draft) edit(id string) *Memory {
	m := d.get(id)
	if _, mine := d.step.memories[id]; mine || m == nil {
		return m
	}
	changed := *m
	d.step.memories[id] = &changed
	return &changed
}

// keep accepts the step in progress.
func (d *draft) keep() {
	for _, id := range slices.Sorted(maps.Keys(d.step.memories)) {
		if _, known := d.accepted.memories[id]; !known {
			d.order = append(d.order, id)
		}
		m := d.step.memories[id]
		if d.accepted.memories[id] = m; m != nil {
			gist := d.gist(m)
			d.gists[gist] = union(d.gists[gist], id)
		}
	}
	maps.Copy(d.accepted.labels, d.step.labels)
	d.drop()
}

// drop discards the step in progress.
func (d *draft) drop() {
	clear(d.step.memories)
	clear(d.step.labels)
}

// where returns the memories that match, as the draft leaves them, given the stored ones that may.
func (d *draft) where(stored []Memory, match func(*Memory) bool) (found []*Memory) {
	ids := slices.Collect(maps.Keys(d.step.memories))
	for id, m := range d.accepted.memories {
		if m != nil && match(m) {
			ids = append(ids, id)
		}
	}
	for i, m := range stored {
		if ids = append(ids, m.ID); d.stored[m.ID] == nil {
			d.stored[m.ID] = &stored[i]
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if m := d.get(id); m != nil && match(m) {
			found = append(found, m)
		}
	}
	return found
}

func (d *draft) quoting(num int64) []*Memory {
	return d.where(d.restingOn(num), func(m *Memory) bool {
		return slices.ContainsFunc(m.Evidence, func(e Evidence) bool { return e.Num == num })
	})
}

func (d *draft) derivedFrom(source *Memory) []*Memory {
	return d.where(d.restingOn(source.Num), func(m *Memory) bool { return slices.Contains(m.DerivedFrom, source.ID) })
}

func (d *draft) conflictingWith(id string) []*Memory {
	return d.where(d.memories(`AND asks = 1`), func(m *Memory) bool { return slices.Contains(m.Conflicts, id) })
}

// labelsOf returns a message's labels as the draft leaves them.
func (d *draft) labelsOf(m *messageRow) Labels {
	for _, l := range []layer{d.step, d.accepted} {
		if labels, ok := l.labels[m.Num]; ok {
			return labels
		}
	}
	return m.Labels
}

// remove takes a memory away, and points what referred to it at heir, if that is not empty.
func (d *draft) remove(id, heir string) {
	gone := d.get(id)
	if gone == nil {
		return
	}
	referrers := slices.Concat(gone.Links, gone.Supersedes, []string{gone.SupersededBy})
	for _, m := range slices.Concat(d.derivedFrom(gone), d.conflictingWith(id)) {
		referrers = append(referrers, m.ID)
	}
	d.step.memories[id] = nil
	for _, other := range referrers {
		m := d.edit(other)
		if m == nil {
			continue
		}
		for _, ids := range []*[]string{&m.Links, &m.Supersedes, &m.DerivedFrom, &m.Conflicts} {
			if slices.Contains(*ids, id) {
				*ids = without(union(*ids, heir), id, m.ID)
			}
		}
		if m.SupersededBy == id {
			m.SupersededBy = heir
		}
	}
}

// reinstate makes what m superseded current again or, if m is itself superseded, hands it on down the chain.
func (d *draft) reinstate(m *Memory) {
	for _, id := range m.Supersedes {
		old := d.edit(id)
		if old == nil || old.SupersededBy != m.ID {
			continue
		}
		if old.SupersededBy = m.SupersededBy; m.Status != Superseded {
			old.Status, old.Untrue = Active, false
		} else if heir := d.edit(m.SupersededBy); heir != nil {
			heir.Supersedes = union(heir.Supersedes, id)
		}
	}
}

// changes lists what the accepted steps really change.
func (d *draft) changes() []Change {
	changes := []Change{}
	for _, id := range d.order {
		c := Change{d.stored[id], d.accepted.memories[id]}
		if d.encode(c.Before) != d.encode(c.After) {
			changes = append(changes, c)
		}
	}
	return changes
}

// A relabel is a change to a message's labels.
type relabel struct {
	Num    int64  `json:"num"`
	Before Labels `json:"before"`
	After  Labels `json:"after"`
}

func (d *draft) relabels() (changes []relabel) {
	for _, num := range slices.Sorted(maps.Keys(d.accepted.labels)) {
		if m := d.messageByNum(num); m != nil && m.Labels != d.accepted.labels[num] {
			changes = append(changes, relabel{num, m.Labels, d.accepted.labels[num]})
		}
	}
	return changes
}

// commit writes the accepted steps, and returns what they changed.
func (d *draft) commit() ([]Change, []relabel) {
	changes, relabels := d.changes(), d.relabels()
	for _, c := range changes {
		if c.After != nil {
			c.After.Version, c.After.Updated = d.next(), d.now
			c.After.Num = cmp.Or(c.After.Num, c.After.Version)
		}
	}
	d.putChanges(changes, relabels)
	return changes, relabels
}

func (t *tx) putChanges(changes []Change, relabels []relabel) {
	gone := map[int64]bool{}
	for _, c := range changes {
		if t.putMemory(c.Before, c.After); c.After == nil {
			gone[c.Before.Num] = true
		}
	}
	// Only now does every memory that another derives from have its row.
	for _, c := range changes {
		if c.After != nil {
			t.putSupports(c.After)
		}
	}
	for _, r := range relabels {
		if m := t.messageByNum(r.Num); m != nil {
			m.Labels = r.After
			t.updateMessage(m)
		}
	}
	t.dropRecords(gone, nil)
}

// union returns a new list with the distinct, non-zero items of list and more, in order.
func union[T comparable](list []T, more ...T) (all []T) {
	seen := map[T]bool{*new(T): true}
	for _, item := range slices.Concat(list, more) {
		if !seen[item] {
			seen[item], all = true, append(all, item)
		}
	}
	return all
}

// without returns a new list that lacks the given items.
func without[T comparable](list []T, items ...T) (rest []T) {
	for _, item := range list {
		if !slices.Contains(items, item) {
			rest = append(rest, item)
		}
	}
	return rest
}
