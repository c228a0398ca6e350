package companion

import (
	"context"
	"slices"

	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// The most that one prompt shows, and the most waiting memories that are read to find it.
const (
	maxConflicts   = 3
	maxExpressions = 5
	maxWaiting     = 200
)

// known is what a turn takes from memory whatever the message.
type known struct {
	loaded      bool
	profile     []memory.Memory // the speaker's
	conflicts   [][2]memory.Memory
	expressions []string
	hidden      map[int64]bool // the messages that the user asked to have forgotten
}

func usable(m memory.Memory) bool { return m.Status == memory.Active && !m.Forgetting && !m.Frozen }

// memories passes each memory that q selects to fn, until it returns false.
func (t *turn) memories(ctx context.Context, q memory.MemoryQuery, fn func(memory.Memory) bool) error {
	for m, err := range t.e.store.Memories(ctx, t.view, q) {
		if err != nil || !fn(m) {
			return err
		}
	}
	return nil
}

func active(kind memory.Kind, newest bool) memory.MemoryQuery {
	return memory.MemoryQuery{Kinds: []memory.Kind{kind}, Statuses: []memory.Status{memory.Active}, Newest: newest}
}

func (t *turn) loadKnown(ctx context.Context) (k known, err error) {
	k.hidden = map[int64]bool{}
	err = t.read(ctx, func(ctx context.Context) error {
		if err := t.loadWaiting(ctx, &k); err != nil || t.card.MemoryOnly {
			return err
		}
		if err := t.memories(ctx, active(memory.Profile, false), func(m memory.Memory) bool {
			if usable(m) && m.SpeakerID == t.in.Speaker.ID && m.Fiction == t.card.Fiction {
				k.profile, t.keep.Shown = append(k.profile, m), append(t.keep.Shown, m.Num)
				t.keep.shows(m.Labels, m.Summary)
			}
			return true
		}); err != nil {
			return err
		}
		k.loaded = true
		return t.memories(ctx, active(memory.Expression, true), func(m memory.Memory) bool {
			if usable(m) && m.SpeakerID == "" {
				k.expressions = append(k.expressions, prompt.Expression(m))
			}
			return len(k.expressions) < maxExpressions
		})
	})
	return k, err
}

// loadWaiting reads what waits for the user: conflicts to show, and erasures to honour already.
func (t *turn) loadWaiting(ctx context.Context, k *known) error {
	return t.memories(ctx, memory.MemoryQuery{NeedsAnswer: true, Newest: true, Limit: maxWaiting}, func(m memory.Memory) bool {
		if m.Forgetting {
			for _, e := range m.Evidence {
				k.hidden[e.Num] = e.Num != 0
			}
			return true
		}
		for _, id := range m.Conflicts {
			if len(k.conflicts) == maxConflicts || m.SpeakerID != t.in.Speaker.ID || t.card.MemoryOnly {
				break
			}
			if other, err := t.e.store.Memory(ctx, t.view, id); err == nil && other.Status == memory.Active && !other.Forgetting {
				k.conflicts = append(k.conflicts, [2]memory.Memory{other, m})
				t.keep.shows(other.Labels|m.Labels, other.Summary+"\n"+m.Summary)
			}
		}
		return true
	})
}

// shown lists the memories that recall need not repeat.
func (k known) shown() (ids []string) {
	for _, m := range k.profile {
		ids = append(ids, m.ID)
	}
	for _, pair := range k.conflicts {
		ids = append(ids, pair[0].ID, pair[1].ID)
	}
	return ids
}

// profileChanges is how the profile differs from the one in the system message.
type profileChanges struct{ added, outdated []string }

// pin puts the session's profile in the system message. It stays as it was first sent, unless
// a line of it may no longer be shown. In a group the speaker changes, so nothing is pinned.
func (t *turn) pin(ctx context.Context, state *cachedState, k known, budget int) (c profileChanges, err error) {
	if !k.loaded {
		return c, nil // what cannot be checked is not shown
	}
	var current []pinnedLine
	for _, m := range k.profile {
		current = append(current, pinnedLine{m.Num, m.Summary})
	}
	var gone []pinnedLine
	for _, line := range state.Profile {
		if !slices.Contains(current, line) {
			gone = append(gone, line)
		}
	}
	if state.Pinned && len(gone) > 0 {
		c.outdated, state.Pinned, err = t.outdated(ctx, gone)
	}
	if !state.Pinned {
		state.Pinned, state.unsaved, state.Profile, c.outdated = true, true, nil, nil
		left := budget
		for _, line := range current {
			if left -= tokens.Count(line.Text) + 2; left >= 0 && t.in.Group == nil {
				state.Profile = append(state.Profile, line)
			}
		}
	}
	var pinned []string
	for _, line := range state.Profile {
		pinned = append(pinned, line.Text)
	}
	t.layout.Pinned = prompt.Profile(pinned)
	for _, line := range slices.Backward(current) {
		if !slices.Contains(state.Profile, line) {
			if budget -= tokens.Count(line.Text) + 2; budget >= 0 {
				c.added = append(c.added, line.Text)
			}
		}
	}
	return c, err
}

// outdated returns the texts of pinned lines that have changed, and whether they may stay in the prompt.
func (t *turn) outdated(ctx context.Context, gone []pinnedLine) (texts []string, stay bool, err error) {
	var nums []int64
	for _, line := range gone {
		nums = append(nums, line.Num)
	}
	var found map[int64]memory.Memory
	err = t.read(ctx, func(ctx context.Context) (err error) {
		_, found, err = t.e.store.Fetch(ctx, t.view, nums)
		return err
	})
	for _, line := range gone {
		switch m := found[line.Num]; {
		case m.Forgetting, m.Status != memory.Active && m.Status != memory.Superseded:
			return nil, false, err
		case m.Status == memory.Superseded:
			texts = append(texts, line.Text)
		}
	}
	return texts, true, err
}
