package companion

import (
	"context"
	"slices"

	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/sight"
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
	quotes      []Quote
}

func (e *Engine) loadKnown(ctx context.Context, s setting) (k known, err error) {
	k.hidden = map[int64]bool{}
	err = s.reads.do(ctx, func(ctx context.Context) error {
		if err := e.loadWaiting(ctx, s, &k); err != nil || s.card.MemoryOnly {
			return err
		}
		q := memory.MemoryQuery{Kinds: []memory.Kind{memory.Profile, memory.Expression}, Statuses: []memory.Status{memory.Active}}
		for m, err := range e.store.Memories(ctx, s.view, q) {
			switch {
			case err != nil:
				return err
			case sight.Of(m) != sight.Current || m.Frozen:
			case m.Kind == memory.Profile && m.SpeakerID == s.in.Speaker.ID && m.Fiction == s.card.Fiction:
				k.profile, k.quotes = append(k.profile, m), append(k.quotes, Quote{m.Num, m.Labels, m.Summary})
			case m.Kind == memory.Expression && m.SpeakerID == "":
				k.expressions = append([]string{prompt.Expression(m)}, k.expressions[:min(len(k.expressions), maxExpressions-1)]...)
			}
		}
		k.loaded = true
		return nil
	})
	return k, err
}

// loadWaiting reads what waits for the user: conflicts to show, and erasures to honour already.
func (e *Engine) loadWaiting(ctx context.Context, s setting, k *known) error {
	for m, err := range e.store.Memories(ctx, s.view, memory.MemoryQuery{NeedsAnswer: true, Newest: true, Limit: maxWaiting}) {
		if err != nil {
			return err
		}
		if sight.Of(m) == sight.Hidden {
			for _, e := range m.Evidence {
				k.hidden[e.Num] = e.Num != 0
			}
			continue
		}
		for _, id := range m.Conflicts {
			if len(k.conflicts) == maxConflicts || m.SpeakerID != s.in.Speaker.ID || s.card.MemoryOnly {
				break
			}
			if other, err := e.store.Memory(ctx, s.view, id); err == nil && sight.Of(other) == sight.Current {
				k.conflicts = append(k.conflicts, [2]memory.Memory{other, m})
				k.quotes = append(k.quotes, Quote{other.Num, other.Labels, other.Summary}, Quote{m.Num, m.Labels, m.Summary})
			}
		}
	}
	return nil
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

type pinnedLine struct {
	Num  int64  `json:"num"`
	Text string `json:"text"`
}

// pinned is the profile in the system message, and how the profile now differs from it.
type pinned struct {
	text            string
	added, outdated []string
}

// pin puts the session's profile in the system message. It stays as it was first sent, unless
// a line of it may no longer be shown. In a group the speaker changes, so nothing is pinned.
func (e *Engine) pin(ctx context.Context, s setting, state sessionState, k known, budget int) (c pinned, _ sessionState, err error) {
	if !k.loaded {
		return c, state, nil // what cannot be checked is not shown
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
		c.outdated, state.Pinned, err = e.outdated(ctx, s, gone)
	}
	if !state.Pinned {
		state = state.changed()
		state.Pinned, state.Profile, c.outdated = true, nil, nil
		left := budget
		for _, line := range current {
			if left -= tokens.Count(line.Text) + 2; left >= 0 && s.in.Group == nil {
				state.Profile = append(state.Profile, line)
			}
		}
	}
	var texts []string
	for _, line := range state.Profile {
		texts = append(texts, line.Text)
	}
	c.text = prompt.Profile(texts)
	for _, line := range slices.Backward(current) {
		if !slices.Contains(state.Profile, line) {
			if budget -= tokens.Count(line.Text) + 2; budget >= 0 {
				c.added = append(c.added, line.Text)
			}
		}
	}
	return c, state, err
}

// outdated returns the texts of pinned lines that have changed, and whether they may stay in the prompt.
func (e *Engine) outdated(ctx context.Context, s setting, gone []pinnedLine) (texts []string, stay bool, err error) {
	var nums []int64
	for _, line := range gone {
		nums = append(nums, line.Num)
	}
	var found map[int64]memory.Memory
	err = s.reads.do(ctx, func(ctx context.Context) (err error) {
		_, found, err = e.store.Index().Fetch(ctx, s.view, nums)
		return err
	})
	for _, line := range gone {
		if level := sight.Of(found[line.Num]); level == sight.Past {
			texts = append(texts, line.Text)
		} else if level != sight.Current {
			return nil, false, err
		}
	}
	return texts, true, err
}
