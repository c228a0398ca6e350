package memory

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
)

// This file works out all that a target reaches. It changes nothing.

func (target Target) check(v View) error {
	switch {
	case target.Owner && !v.whole():
		return invalid("only the owner's own view can erase the owner")
	case target.Phrase != "" && strings.TrimSpace(target.Phrase) == "":
		return invalid("the phrase is empty")
	case len(target.Memories) == 0 && len(target.Messages) == 0 && target.Session == "" && target.Phrase == "" && !target.Pool && !target.Owner:
		return invalid("nothing is named: give a memory, a message, a session, a phrase or a scope")
	}
	return checkLength("the phrase", target.Phrase, MaxSummary)
}

// survey starts from what is named, and widens that until nothing more goes: lost words
// take memories along, and those have other wordings and echoes.
func (s *Store) survey(ctx context.Context, v View, target Target) (*erasure, error) {
	if err := target.check(v); err != nil {
		return nil, err
	}
	e := &erasure{View: v, Target: target, Words: &words{}, Cuts: map[int64]*cut{}}
	e.Target.Memories = nil // take fills it
	e.Words.Phrase.add(target.Phrase, anyPart)
	e.Words.Anywhere.add(target.Phrase, anyPart)
	err := s.read(ctx, v, func(t *tx) error { return e.takeNamed(t, target.Memories) })
	if err == nil && target.Session != "" {
		err = s.searchSession(ctx, e)
	}
	for searched, settled := -1, false; err == nil && !settled; {
		if searched < e.Words.count() {
			searched = e.Words.count()
			if err := s.search(ctx, e); err != nil {
				return nil, err
			}
		}
		err = s.read(ctx, v, func(t *tx) error {
			taken := len(e.Target.Memories)
			e.widen(e.sweep(t, e.nums(), true))
			settled = taken == len(e.Target.Memories) && searched == e.Words.count()
			return nil
		})
	}
	return e, err
}

// takeNamed adds the messages and memories that the target names.
func (e *erasure) takeNamed(t *tx, memories []string) error {
	e.Seen = t.int(`SELECT seq FROM owners WHERE owner = ?`, t.owner)
	for _, ref := range e.Target.Messages {
		m, err := t.findMessage(ref.Session, ref.ID)
		if err != nil {
			return err
		}
		if !t.view.writes(m.Pool) {
			return fmt.Errorf("message %q: %w", ref.ID, ErrNotFound)
		}
		e.takeMessage(t, m).Whole = true
		if m.Role == User {
			e.Words.addEchoes(m.Text, "")
		} else if weigh(m.Text) == statement { // its clauses alone are often a manner of speaking
			e.Words.InReplies.add(m.Text, anyPart)
		}
	}
	for _, id := range memories {
		m := t.memoryByID(id)
		if !t.mayErase(m) {
			return fmt.Errorf("memory %.40q: %w", id, ErrNotFound)
		}
		e.take(t, m)
		e.takeCorrections(t, m)
	}
	return nil
}

func (t *tx) mayErase(m *Memory) bool {
	return m != nil && t.view.Allows(m.Access()) && t.view.writes(m.Pool)
}

// takeMessage adds the replies to m, and returns m's own cut.
func (e *erasure) takeMessage(t *tx, m *messageRow) *cut {
	for _, reply := range t.apparentReplies(m) {
		c := e.at(reply.Num)
		c.Whole, c.found = true, false
	}
	e.at(m.Num).found = false
	return e.at(m.Num)
}

// take adds a memory with the words behind it, and reports whether it was new.
func (e *erasure) take(t *tx, m *Memory) bool {
	if !t.mayErase(m) || slices.Contains(e.Target.Memories, m.ID) {
		return false
	}
	e.Target.Memories = append(e.Target.Memories, m.ID)
	e.Words.addSummary(m.Summary)
	for _, ev := range m.Evidence {
		if source := t.messageByNum(ev.Num); source != nil {
			c := e.takeMessage(t, source)
			c.Passages = union(c.Passages, ev.Quote)
		}
		e.Words.addQuote(ev.Quote, m.Summary)
	}
	return true
}

// takeCorrections adds what has corrected m since, or waits to.
func (e *erasure) takeCorrections(t *tx, m *Memory) {
	for _, heir := range append(t.draft().conflictingWith(m.ID), t.memoryByID(m.SupersededBy)) {
		if heir != nil && heir.rewords(m) && e.take(t, heir) {
			e.takeCorrections(t, heir)
		}
	}
}

// rewords reports whether m puts old right, by the model's judgement or the user's own
// hand. Otherwise old is another fact, which was true in its time.
func (m *Memory) rewords(old *Memory) bool {
	return old.Untrue || m.Corrects || len(m.Evidence) > 0 && m.Evidence[0].Session == NoteSession
}

// searchSession looks for the echoes of what the user said in the session that goes.
func (s *Store) searchSession(ctx context.Context, e *erasure) error {
	for m, err := range s.Messages(ctx, e.View, MessageQuery{Session: e.Target.Session, AllStates: true}) {
		if err != nil {
			return err
		}
		if m.Role == User && e.View.writes(m.Pool) {
			e.Words.addEchoes(m.Text, "")
		}
	}
	return nil
}

// search adds the messages that hold the erasure's words, or lie in the session or scope that it names.
func (s *Store) search(ctx context.Context, e *erasure) error {
	q := MessageQuery{AllStates: true}
	if e.Words.count() == 0 && !e.Target.Pool && !e.Target.Owner {
		if q.Session = e.Target.Session; q.Session == "" {
			return nil
		}
	}
	for m, err := range s.Messages(ctx, e.View, q) {
		if err != nil {
			return err
		}
		e.consider(m)
	}
	return nil
}

// consider adds m if the erasure reaches it, and reports whether it does.
func (e *erasure) consider(m Message) bool {
	if !e.View.writes(m.Pool) || !e.View.Allows(m.Access()) {
		return false
	}
	target := e.Target
	emptied := target.Owner || target.Pool && m.Pool == e.View.Scope.Pool || target.Session != "" && m.Session == target.Session
	if !emptied && !e.Words.inMessage(m) {
		return false
	}
	if e.Cuts[m.Num] == nil {
		e.at(m.Num).found = true
	}
	if c := e.at(m.Num); emptied {
		c.Whole, c.Session = true, true
	}
	return true
}

// widen notes what a trial sweep takes, and adds the earlier wordings and the echoes of those memories.
func (e *erasure) widen(w *sweep) {
	e.reach = w.reach()
	if e.Target.Owner || e.Target.Pool {
		return
	}
	gone := map[string]bool{}
	for _, m := range e.reach.Gone {
		gone[m.ID] = true
		if !e.Words.Anywhere.in(m.Summary) && m.Kind != Chapter && weigh(m.Summary) == statement {
			e.Words.InReplies.add(strings.TrimRight(m.Summary, ".。!！"), wholeWords)
		}
		for _, ev := range m.Evidence {
			if c := e.Cuts[ev.Num]; c != nil && c.Whole && ev.Role == User {
				e.Words.addEchoes(ev.Quote, m.Summary)
				e.takeCorrections(w.tx, &m)
			}
		}
	}
	listed := map[string]bool{}
	for queue := slices.Clone(e.reach.Gone); len(queue) > 0; queue = queue[1:] {
		for _, id := range queue[0].Supersedes {
			switch old := w.memoryByID(id); {
			case !w.mayErase(old):
			case e.Target.Replaced || gone[queue[0].ID] && queue[0].rewords(old):
				e.take(w.tx, old)
			case !gone[id] && !listed[id]:
				listed[id], queue, e.reach.Replaced = true, append(queue, *old), append(e.reach.Replaced, *old)
			}
		}
	}
	if len(e.Target.Memories) == 0 {
		return
	}
	// What a memory said before it was refined, and a correction that was undone, are only in the journal.
	taken := func(id string) bool { return slices.Contains(e.Target.Memories, id) }
	for entry := range w.newestEntries(math.MaxInt64) {
		for _, c := range entry.Changes {
			if c.Before != nil && taken(c.Before.ID) {
				e.Words.addEchoes(c.Before.Summary, "")
			} else if entry.Undone && c.Before == nil && c.After.rewords(&Memory{}) && slices.ContainsFunc(c.After.Supersedes, taken) {
				e.take(w.tx, c.After)
			}
		}
	}
}
