package memory

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// An erasure is one forget in progress.
type erasure struct {
	target    Target
	cuts      map[int64]*cut // by the message's Num
	anywhere  needles        // to go from every message and memory
	inReplies needles        // to go from the companion's lines
	counts    Forgotten
}

// A cut is what one message loses, besides the erasure's needles.
type cut struct {
	whole    bool
	passages needles
	named    bool // the target names it, or a memory that quotes it
}

func (e *erasure) at(num int64) *cut {
	if e.cuts[num] == nil {
		e.cuts[num] = &cut{}
	}
	return e.cuts[num]
}

// nums orders the messages so that the named ones go last: until then, the same target can be given again.
func (e *erasure) nums() []int64 {
	rank := func(num int64) int64 {
		if e.cuts[num].named {
			return num
		}
		return num - math.MaxInt64
	}
	return slices.SortedFunc(maps.Keys(e.cuts), func(a, b int64) int { return cmp.Compare(rank(a), rank(b)) })
}

// A sweep is the part of an erasure that one transaction does, before it is written.
type sweep struct {
	*draft
	erasure  *erasure
	messages map[int64]*messageRow // as they will be
	expired  map[int64]bool        // those that had no text left before
	rebuild  []int64               // messages to review again
}

// sweep works out what becomes of some messages and of all that rests on them.
func (e *erasure) sweep(t *tx, nums []int64, last bool) *sweep {
	w := &sweep{draft: t.draft(), erasure: e, messages: map[int64]*messageRow{}, expired: map[int64]bool{}}
	for _, num := range nums {
		if m := t.messageByNum(num); m != nil {
			w.messages[num], w.expired[num] = m, m.State == Erased
			e.cutMessage(m)
		}
	}
	for _, num := range nums {
		for _, m := range t.restingOn(num) {
			w.reconsider(m.ID)
		}
	}
	if last {
		for _, id := range e.target.Memories {
			w.erase(id)
		}
		if !e.anywhere.empty() {
			for _, m := range t.memories(`ORDER BY num`) {
				if t.view.Allows(m.Access()) && t.view.writes(m.Pool) && e.anywhere.inMemory(&m) {
					w.erase(m.ID)
				}
			}
		}
	}
	w.keep()
	for _, c := range w.changes() {
		if c.After == nil {
			e.counts.Memories++
		}
	}
	return w
}

func (e *erasure) cutMessage(m *messageRow) {
	if m.State == Erased {
		return
	}
	c := e.cuts[m.Num]
	all := []needles{c.passages, e.anywhere}
	if m.Origin == Companion {
		all = append(all, e.inReplies)
	}
	m.Text = cutOut(m.Text, all...)
	m.Attachments = slices.DeleteFunc(m.Attachments, func(a Attachment) bool { return cutOut(a.Description, all...) != a.Description })
	if c.whole || len(m.Attachments) == 0 && !strings.ContainsFunc(m.Text, isWord) {
		m.erase()
		e.counts.Messages++
	} else {
		e.counts.Passages++
	}
}

// loses reports whether the sweep takes away any of a quote.
func (w *sweep) loses(ev Evidence) bool {
	m := w.messages[ev.Num]
	if m == nil {
		return false
	}
	if c := w.erasure.cuts[ev.Num]; w.expired[ev.Num] && !c.whole {
		return slices.ContainsFunc(c.passages.passages, func(p string) bool { return overlap("", p, ev.Quote) })
	}
	return !m.holds(ev.Quote)
}

// reconsider erases a memory that loses evidence, since its words may come from the lost part.
// It stays only if all that it loses was also said elsewhere.
func (w *sweep) reconsider(id string) {
	m := w.get(id)
	if m == nil || !slices.ContainsFunc(m.Evidence, w.loses) {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(m.Evidence), w.loses)
	for _, lost := range m.Evidence {
		if !slices.ContainsFunc(kept, func(e Evidence) bool { return strings.Contains(e.Quote, lost.Quote) }) {
			w.erase(id)
			return
		}
	}
	m = w.edit(id)
	m.Evidence, m.Detail = kept, ""
	m.Mentioned = lastMentioned(kept)
}

func lastMentioned(evidence []Evidence) time.Time {
	return slices.MaxFunc(evidence, func(a, b Evidence) int { return a.Time.Compare(b.Time) }).Time
}

// erase removes a memory and all that derives from it.
func (w *sweep) erase(id string) {
	m := w.get(id)
	if m == nil {
		return
	}
	if m.Status == Active && !slices.Contains(w.erasure.target.Memories, id) {
		for _, e := range m.Evidence {
			w.rebuild = append(w.rebuild, e.Num)
		}
	}
	derived := w.derivedFrom(m)
	w.remove(id, "")
	w.keep()
	for _, d := range derived {
		w.erase(d.ID)
	}
}

// commit writes a sweep, and removes the copies of what it takes away.
func (e *erasure) commit(t *tx, w *sweep, last bool) {
	count := t.countForget()
	touched := map[int64]bool{}
	for _, num := range slices.Sorted(maps.Keys(w.messages)) {
		m := w.messages[num]
		m.cut, touched[num] = count, true
		t.updateMessage(m)
		t.dropVectors(num)
		t.addTombstone(t.saidHash(m.digest, m.Time))
	}
	changes, _ := w.commit()
	for _, c := range changes {
		if c.After == nil {
			t.addTombstone(t.hash("memory", c.Before.ID))
		}
		if c.After == nil || len(c.After.Evidence) < len(c.Before.Evidence) {
			touched[c.Before.Num] = true
		}
	}
	for _, num := range union(w.rebuild) {
		if m := t.messageByNum(num); m != nil && m.State == Live && m.Review == Reviewed {
			t.setReview(m, Waiting)
		}
	}
	var holds func(string) bool
	if last && !e.anywhere.empty() {
		holds = e.anywhere.in
		t.dropReminders(holds)
	}
	if last {
		e.emptyScope(t)
	}
	t.dropRecords(touched, holds)
	t.scrubJournal(func(m *Memory) bool {
		return touched[m.Num] || slices.ContainsFunc(m.Evidence, w.loses) || holds != nil && e.anywhere.inMemory(m)
	})
	t.exec(`UPDATE jobs SET plan = '' WHERE owner = ?`, t.owner)
}

// emptyScope deletes what a pool or an owner holds besides messages and memories.
func (e *erasure) emptyScope(t *tx) {
	switch {
	case e.target.Owner:
		for _, table := range []string{"records", "jobs", "journal", "vectors"} {
			t.exec(`DELETE FROM `+table+` WHERE owner = ?`, t.owner)
		}
		t.exec(`UPDATE owners SET name = '', language = '', zone = '' WHERE owner = ?`, t.owner)
	case e.target.Pool:
		t.emptyPool(t.view.Scope.Pool)
	}
}

func (t *tx) emptyPool(pool string) {
	for _, table := range []string{"records", "jobs"} {
		t.exec(`DELETE FROM `+table+` WHERE owner = ? AND pool = ?`, t.owner, pool)
	}
}

// scrubJournal drops every change that holds a copy which must go. Its entry can no longer be undone.
func (t *tx) scrubJournal(mustGo func(*Memory) bool) {
	for e := range t.newestEntries(math.MaxInt64) {
		n := len(e.Changes)
		e.Changes = slices.DeleteFunc(e.Changes, func(c Change) bool { return slices.ContainsFunc(c.images(), mustGo) })
		if len(e.Changes) < n {
			e.Final = true
			t.updateEntry(e)
		}
	}
}

// Expire erases every owner's messages that were said, and stored, before the given time, and
// returns how many. Those that wait for review stay, and so do the quotes in memories.
func (a Admin) Expire(ctx context.Context, before time.Time) (int, error) {
	const old = `said_at < ? AND queued < ? AND state <> 'erased' AND review <> 'waiting'`
	owners, err := a.store.strings(ctx, `SELECT DISTINCT owner FROM messages WHERE `+old, micros(before), micros(before))
	total := 0
	for _, owner := range owners {
		from := int64(math.MinInt64)
		for n := batchSize; n == batchSize && err == nil; total += n {
			err = a.store.write(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
				gone := map[int64]bool{}
				for _, m := range t.messages(`AND said_at >= ? AND `+old+` ORDER BY said_at LIMIT ?`, from, micros(before), micros(before), batchSize) {
					m.erase()
					t.updateMessage(&m)
					t.dropVectors(m.Num)
					gone[m.Num], from = true, m.Time.UnixMicro()
				}
				t.keepReminders(gone)
				t.dropRecords(gone, nil)
				t.countForget()
				n = len(gone)
				return nil
			})
		}
	}
	if err != nil || total == 0 {
		return 0, wrap("expire messages", err)
	}
	err = a.store.eachCopy(ctx, func(kept *Store) error {
		_, err := kept.Admin().Expire(ctx, before)
		return err
	})
	return total, wrap("expire messages", errors.Join(err, a.store.db().Scrub(ctx)))
}
