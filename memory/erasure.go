package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"time"
)

// An erasure is all that one forget takes. Its exported fields are kept in its [intent].
type erasure struct {
	View   View           `json:"view"`
	Target Target         `json:"target"` // with the other wordings among its memories
	Words  *words         `json:"words"`
	Cuts   map[int64]*cut `json:"cuts"` // by the message's Num
	Seen   int64          `json:"seen"` // the change counter when the search began

	blind bool // it repeats another store's forget, and does not know the words
	reach Reach
}

// A cut is what one message loses, besides the erasure's words.
type cut struct {
	Whole    bool     `json:"whole,omitempty"`
	Session  bool     `json:"session,omitempty"` // the name of its session
	Passages []string `json:"passages,omitempty"`

	like  *Message // a copy whose speaker it takes
	found bool     // another search would find it again
}

func (e *erasure) at(num int64) *cut {
	if e.Cuts[num] == nil {
		e.Cuts[num] = &cut{}
	}
	return e.Cuts[num]
}

func (e *erasure) nums() []int64 { return slices.Sorted(maps.Keys(e.Cuts)) }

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
			w.cutMessage(m)
		}
	}
	for _, num := range nums {
		for _, m := range t.restingOn(num) {
			w.reconsider(m.ID)
			w.rename(m.ID)
		}
	}
	if last {
		for _, id := range e.Target.Memories {
			w.erase(id)
		}
		if !e.Words.Anywhere.empty() {
			for _, m := range t.memories(`ORDER BY num`) {
				if t.mayErase(&m) && e.Words.Anywhere.inContent(m.Content) {
					w.erase(m.ID)
				} else if t.mayErase(&m) && w.renamed(&m) {
					w.rename(m.ID)
				}
			}
		}
	}
	w.keep()
	return w
}

// reach names what the sweep takes.
func (w *sweep) reach() (r Reach) {
	for _, num := range slices.Sorted(maps.Keys(w.messages)) {
		m, count, list := w.messages[num], &r.Passages, &r.Cut
		if w.expired[num] {
			continue
		} else if m.State == Erased {
			count, list = &r.Messages, &r.Erased
		}
		if *count++; w.view.Allows(m.Access()) {
			*list = append(*list, MessageRef{m.Session, m.ID})
		}
	}
	for _, c := range w.changes() {
		if c.After != nil {
			continue
		}
		if r.Memories++; w.view.Allows(c.Before.Access()) {
			r.Gone = append(r.Gone, *c.Before)
		}
	}
	r.Reminders = w.reminders(r.Gone)
	return r
}

func (w *sweep) cutMessage(m *messageRow) {
	c := w.erasure.Cuts[m.Num]
	m.cutOut(func(text string) []span {
		spans := w.erasure.Words.find(m.Origin, text)
		for _, passage := range c.Passages {
			spans = append(spans, occurrences(text, passage)...)
		}
		return spans
	})
	if m.SpeakerID, m.Speaker = w.speaker(m.Num, m.SpeakerID, m.Speaker); c.Whole {
		m.erase()
	}
}

// cutOut takes from m's text what find finds, with each attachment in whose description it finds something.
// If no word is left, m is erased. It reports whether m has changed.
func (m *Message) cutOut(find func(string) []span) bool {
	spans, attached := find(m.Text), len(m.Attachments)
	m.Text = cutOut(m.Text, spans)
	m.Attachments = slices.DeleteFunc(slices.Clone(m.Attachments), func(a Attachment) bool { return len(find(a.Description)) > 0 })
	changed := len(spans) > 0 || len(m.Attachments) < attached
	if changed && len(m.Attachments) == 0 && !strings.ContainsFunc(m.Text, isWord) {
		m.erase()
	}
	return changed
}

// speaker returns what is left of the id and the name of whoever said a message. An id still tells its speaker from others.
func (w *sweep) speaker(num int64, id, name string) (string, string) {
	if c := w.erasure.Cuts[num]; c != nil && c.like != nil {
		return c.like.SpeakerID, c.like.Speaker
	}
	if w.erasure.Words.Phrase.in(id) {
		id = alias(id)
	}
	if w.erasure.Words.Phrase.in(name) {
		name = ""
	}
	return id, name
}

const aliasMark = "~"

// alias stands for a forgotten name of a session or a speaker, by which it can still be recognised.
// It has no key, so that it holds in another store after an export.
func alias(name string) string {
	if name == "" || strings.HasPrefix(name, aliasMark) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return aliasMark + hex.EncodeToString(sum[:8])
}

// renamed takes forgotten speakers' names from m, and reports whether it held any.
func (w *sweep) renamed(m *Memory) (changed bool) {
	evidence, speakerID := slices.Clone(m.Evidence), m.SpeakerID
	for i, ev := range evidence {
		var id string
		if id, evidence[i].Speaker = w.speaker(ev.Num, m.SpeakerID, ev.Speaker); m.SpeakerID != "" && strings.HasPrefix(id, aliasMark) {
			speakerID = id
		}
		changed = changed || evidence[i].Speaker != ev.Speaker || speakerID != m.SpeakerID
	}
	m.Evidence, m.SpeakerID = evidence, speakerID
	return changed
}

func (w *sweep) rename(id string) {
	if m := w.get(id); m != nil {
		if copied := *m; w.renamed(&copied) {
			*w.edit(id) = copied
		}
	}
}

// loses reports whether the sweep takes away any of a quote.
func (w *sweep) loses(ev Evidence) bool {
	m := w.messages[ev.Num]
	if m == nil {
		return false
	}
	if c := w.erasure.Cuts[ev.Num]; w.expired[ev.Num] && !c.Whole {
		return slices.ContainsFunc(c.Passages, func(p string) bool { return overlap("", p, ev.Quote) })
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
	if m.Status == Active && !slices.Contains(w.erasure.Target.Memories, id) {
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
		t.buryMessage(m)
		if e.Cuts[num].Session {
			t.exec(`UPDATE messages SET session = ? WHERE owner = ? AND num = ? AND NOT EXISTS
				(SELECT 1 FROM messages o WHERE o.owner = ? AND o.id = ? AND o.session = ? AND o.pool = ?)`,
				alias(m.Session), t.owner, num, t.owner, m.ID, alias(m.Session), m.Pool)
		}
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
	if last && !e.Words.Anywhere.empty() {
		holds = e.Words.Anywhere.in
		t.dropReminders(holds)
	}
	if last {
		e.emptyScope(t)
	}
	t.dropRecords(touched, holds)
	w.scrubJournal(changes, func(m *Memory) bool {
		return touched[m.Num] || slices.ContainsFunc(m.Evidence, w.loses) || holds != nil && e.Words.Anywhere.inContent(m.Content)
	})
	w.scrubPlans(changes, count)
}

// emptyScope deletes what a pool or an owner holds besides messages and memories.
func (e *erasure) emptyScope(t *tx) {
	switch {
	case e.Target.Owner:
		for _, table := range []string{"jobs", "journal", "vectors"} {
			t.exec(`DELETE FROM `+table+` WHERE owner = ?`, t.owner)
		}
		t.exec(`DELETE FROM records WHERE owner = ? AND kind <> ?`, t.owner, intentKind)
		t.exec(`UPDATE owners SET name = '', language = '', zone = '' WHERE owner = ?`, t.owner)
	case e.Target.Pool:
		t.emptyPool(t.view.Scope.Pool)
	case t.view.whole() && e.Words.Phrase.in(t.text(`SELECT name FROM owners WHERE owner = ?`, t.owner)):
		t.exec(`UPDATE owners SET name = '' WHERE owner = ?`, t.owner)
	}
}

func (t *tx) emptyPool(pool string) {
	t.exec(`DELETE FROM jobs WHERE owner = ? AND pool = ?`, t.owner, pool)
	t.exec(`DELETE FROM records WHERE owner = ? AND pool = ? AND kind <> ?`, t.owner, pool, intentKind)
}
