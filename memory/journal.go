package memory

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/lists"
)

// A journalEntry is an [Entry] with the rest of what an undo needs.
type journalEntry struct {
	Entry
	Pool     string    `json:"pool,omitempty"`
	Relabels []relabel `json:"relabels,omitempty"`
	Reviewed []int64   `json:"reviewed,omitempty"`
	Asked    int64     `json:"asked,omitempty"`
}

func (t *tx) entries(rest string, args ...any) (found []journalEntry) {
	t.query(`SELECT body FROM journal WHERE owner = ? `+rest, append([]any{t.owner}, args...), func(r backend.Row) {
		var e journalEntry
		t.decode(r.Text(0), &e)
		found = append(found, e)
	})
	return found
}

// newestEntries ranges over the journal from just before the entry with the given id.
func (t *tx) newestEntries(before int64) iter.Seq[*journalEntry] {
	return func(yield func(*journalEntry) bool) {
		for {
			page := t.entries(`AND id < ? ORDER BY id DESC LIMIT 16`, before)
			for i := range page {
				if before = page[i].ID; !yield(&page[i]) {
					return
				}
			}
			if len(page) < 16 {
				return
			}
		}
	}
}

func (t *tx) updateEntry(e *journalEntry) {
	t.exec(`UPDATE journal SET undone = ?, body = ? WHERE owner = ? AND id = ?`, e.Undone, t.encode(e), t.owner, e.ID)
}

// seesEntry reports whether the view may see any of e.
func (t *tx) seesEntry(e *journalEntry) bool {
	return len(visible(t.view, e.Changes)) > 0 || len(e.Changes) == 0 && t.view.reads(e.Pool)
}

// Journal lists the applied plans, newest first, each with the changes that v may see.
func (s *Store) Journal(ctx context.Context, v View) iter.Seq2[Entry, error] {
	return s.JournalBefore(ctx, v, 0)
}

// JournalBefore is [Store.Journal], resumed past the entry with the given id unless that is 0.
func (s *Store) JournalBefore(ctx context.Context, v View, id int64) iter.Seq2[Entry, error] {
	return paged(ctx, s, v, "read journal", 0, func() func(*tx, int) ([]Entry, bool) {
		before := cmp.Or(id, math.MaxInt64)
		return func(t *tx, size int) (found []Entry, more bool) {
			for e := range t.newestEntries(before) {
				if size--; size < 0 {
					return found, true
				}
				if before = e.ID; t.seesEntry(e) {
					e.Changes = visible(v, e.Changes)
					found = append(found, t.asSeenNow(e.Entry))
				}
			}
			return found, false
		}
	})
}

// asSeenNow leaves out the old copies of memories that have since been labelled out of the view.
func (t *tx) asSeenNow(e Entry) Entry {
	if t.view.whole() {
		return e
	}
	e.Changes = slices.DeleteFunc(e.Changes, func(c Change) bool {
		return slices.ContainsFunc(c.images(), func(m *Memory) bool {
			now := t.memoryByID(m.ID)
			return now != nil && !t.view.Allows(now.Access()) || slices.ContainsFunc(m.Evidence, func(e Evidence) bool {
				source := t.messageByNum(e.Num)
				return source != nil && source.Labels&t.view.Deny != 0
			})
		})
	})
	return e
}

// Undo reverses the journal entry with the given id or, if id is 0, the newest one that
// stands, and returns it. If a memory that it touched has changed since, the error is
// [ErrStale]. The messages that it reviewed become [Held]: they are reviewed again on request.
func (s *Store) Undo(ctx context.Context, v View, id int64) (entry Entry, err error) {
	err = s.write(ctx, v, func(t *tx) error {
		e, err := t.entryToUndo(id)
		if err != nil {
			return err
		}
		if err := t.checkUndo(e); err != nil {
			return err
		}
		t.putChanges(lists.Map(e.Changes, func(c Change) Change { return Change{c.After, c.Before} }),
			lists.Map(e.Relabels, func(r relabel) relabel { return relabel{r.Num, r.After, r.Before} }))
		t.withdrawNotes(e.Changes)
		t.withdrawRequest(e.Asked)
		for _, num := range e.Reviewed {
			if m := t.messageByNum(num); m != nil && m.State == Live && m.Review == Reviewed {
				t.setReview(m, Held)
			}
		}
		e.Undone = true
		t.updateEntry(e)
		entry = e.Entry
		return nil
	})
	return entry, wrap("undo", err)
}

func (t *tx) entryToUndo(id int64) (*journalEntry, error) {
	if id != 0 {
		if e := first(t.entries(`AND id = ?`, id)); e != nil && t.seesEntry(e) {
			return e, nil
		}
		return nil, fmt.Errorf("entry %d: %w", id, ErrNotFound)
	}
	for e := range t.newestEntries(math.MaxInt64) {
		if !e.Undone && t.seesEntry(e) {
			return e, nil
		}
	}
	return nil, fmt.Errorf("a plan to undo: %w", ErrNotFound)
}

func (t *tx) checkUndo(e *journalEntry) error {
	switch {
	case e.Undone:
		return invalid("entry %d has been undone already", e.ID)
	case e.Final:
		return invalid("entry %d cannot be undone, because something in it has been forgotten", e.ID)
	}
	labels := map[int64]Labels{}
	for _, r := range e.Relabels {
		m := t.messageByNum(r.Num)
		if m == nil || !t.view.Allows(m.Access()) || !t.view.writes(m.Pool) {
			return invalid("entry %d reaches outside this view", e.ID)
		}
		if labels[r.Num] = r.Before; m.Labels != r.After {
			return fmt.Errorf("%w: the labels of message %q have changed since", ErrStale, m.ID)
		}
	}
	d := t.draft()
	for _, c := range e.Changes {
		m := c.images()[0]
		if len(visible(t.view, []Change{c})) == 0 || !t.view.writes(m.Pool) {
			return invalid("entry %d reaches outside this view", e.ID)
		}
		if now := d.get(m.ID); (now == nil) != (c.After == nil) || now != nil && now.Version != c.After.Version {
			return staleMemory(m.ID)
		}
		d.step.memories[m.ID] = c.Before
	}
	for _, c := range e.Changes {
		if c.Before != nil {
			d.unlinkGone(c.Before)
		}
	}
	return d.checkRestored(e, labels)
}

// unlinkGone takes from an old copy of a memory its references to those that have been forgotten since.
func (d *draft) unlinkGone(m *Memory) {
	for _, ids := range []*[]string{&m.Links, &m.Supersedes, &m.Conflicts} {
		*ids = slices.DeleteFunc(*ids, func(id string) bool { return d.get(id) == nil })
	}
	if d.get(m.SupersededBy) == nil {
		m.SupersededBy = ""
	}
}

func staleMemory(id string) error {
	return fmt.Errorf("%w: memory %s has changed since, or something newer rests on it", ErrStale, id)
}

// checkRestored checks that the memories of an undo, which are the draft's step, fit what has happened since.
func (d *draft) checkRestored(e *journalEntry, labels map[int64]Labels) error {
	var affected []*Memory
	for _, c := range e.Changes {
		if c.Before != nil {
			affected = slices.Concat(affected, []*Memory{c.Before}, d.derivedFrom(c.Before))
		} else if len(d.derivedFrom(c.After)) > 0 || len(d.conflictingWith(c.After.ID)) > 0 {
			return staleMemory(c.After.ID)
		}
	}
	for num := range labels {
		affected = append(affected, d.quoting(num)...)
	}
	for _, m := range affected {
		needs := m.Labels
		for _, ev := range m.Evidence {
			source := d.messageByNum(ev.Num)
			if source == nil || source.State == Replaced {
				return staleMemory(m.ID)
			}
			if l, ok := labels[ev.Num]; ok {
				source.Labels = l
			}
			needs |= source.Labels
		}
		for _, id := range m.DerivedFrom {
			source := d.get(id)
			if source == nil {
				return staleMemory(m.ID)
			}
			needs |= source.Labels
		}
		if needs != m.Labels {
			return staleMemory(m.ID)
		}
	}
	return nil
}
