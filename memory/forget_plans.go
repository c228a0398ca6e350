package memory

import (
	"math"
	"slices"
)

// This file takes what is forgotten out of plans, applied or waiting, and leaves the rest of them usable.

// scrubJournal drops every change that holds a copy which must go. Swept is what the sweep did to the memories.
func (w *sweep) scrubJournal(swept []Change, mustGo func(*Memory) bool) {
	versions := newVersions(swept)
	for e := range w.newestEntries(math.MaxInt64) {
		changed, final := false, false
		e.Changes = slices.DeleteFunc(e.Changes, func(c Change) bool {
			if slices.ContainsFunc(c.images(), mustGo) {
				// If the memory itself stays, an undo of the rest could pull its links from under it.
				changed, final = true, final || w.get(c.images()[0].ID) != nil
				return true
			}
			for _, m := range c.images() {
				if version, ok := versions[m.Version]; ok {
					m.Version, changed = version, true
				}
				changed = w.renamed(m) || changed
			}
			return false
		})
		if changed {
			e.Final = e.Final || final || len(e.Changes) == 0
			w.updateEntry(e)
		}
	}
}

// newVersions maps the old version of each memory that a sweep only tidied to its new one, which is no change to a plan.
func newVersions(swept []Change) map[int64]int64 {
	versions := map[int64]int64{}
	for _, c := range swept {
		if c.After != nil {
			versions[c.Before.Version] = c.After.Version
		}
	}
	return versions
}

// scrubPlans drops the stages of jobs, which make them again, and prunes the previews that wait for the user.
func (w *sweep) scrubPlans(swept []Change, forgets int64) {
	w.exec(`UPDATE jobs SET plan = '' WHERE owner = ? AND state <> 'draft'`, w.owner)
	for _, job := range w.jobs(`AND state = 'draft'`) {
		if job.Stage == nil {
			continue
		}
		p := &job.Stage.Plan
		had := len(p.Ops)
		if w.prune(p, newVersions(swept)); w.erasure.blind || had > 0 && len(p.Ops) == 0 {
			job.Stage = nil
		}
		p.Forgets = &forgets
		w.putJob(job)
	}
}

// prune drops the steps that rest on what goes, and those that build on them. Their messages stay unreviewed.
func (w *sweep) prune(p *Plan, versions map[int64]int64) {
	gone := map[string]bool{} // ids, and the names that dropped steps gave
	for id, version := range p.Versions {
		if w.get(id) == nil {
			gone[id] = true
			delete(p.Versions, id)
		} else if now, ok := versions[version]; ok {
			p.Versions[id] = now
		}
	}
	again, words := map[int64]bool{}, w.erasure.Words
	p.Ops = slices.DeleteFunc(p.Ops, func(op Op) bool {
		evidence := slices.Clone(op.Evidence)
		for i, ev := range evidence {
			if m, err := w.findMessage(ev.Session, ev.Message); ev.Num == 0 && err == nil {
				evidence[i].Num = m.Num
			}
		}
		if !slices.ContainsFunc(evidence, w.loses) && !words.Anywhere.inContent(op.Content) && !words.Anywhere.in(op.Reason) &&
			!slices.ContainsFunc(slices.Concat([]string{op.ID}, op.With, op.DerivedFrom), func(id string) bool { return gone[id] }) {
			for i, ev := range op.Evidence {
				_, op.Evidence[i].Speaker = w.speaker(ev.Num, "", ev.Speaker)
			}
			return false
		}
		for _, ev := range evidence {
			again[ev.Num] = true
		}
		if op.As != "" {
			gone[op.As] = true
		}
		if op.ID != "" && fold(op.Op) == OpAdd {
			gone[op.ID] = true
		}
		return true
	})
	p.Reviewed = slices.DeleteFunc(p.Reviewed, func(num int64) bool {
		m := w.messages[num]
		return again[num] || m != nil && m.State != Live
	})
}
