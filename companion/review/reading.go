package review

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

const (
	earlierLines = 4
	relatedHits  = 24
	fillTokens   = 500 // at the least, for memories that nothing in the batch points to
)

// A reading is all that one call is made from.
type reading struct {
	batch
	owner    memory.Owner
	language lang.Lang
	earlier  []memory.Message // what came just before the batch
	all      []*memory.Memory // the lane's active and pending memories, oldest first
	shown    []*memory.Memory // those that the model sees
	hidden   []*memory.Memory // those that the user asked to forget
	named    bool             // the user's side holds several people, who go by their names
	members  []string         // the ids of the group members who speak
}

// gather reads what the model needs beside a batch.
func (s *session) gather(ctx context.Context, b batch) (r *reading, err error) {
	v := b.view(s.scope)
	r = &reading{batch: b}
	if r.owner, err = s.store.Owner(ctx, v); err != nil {
		return nil, err
	}
	stored, err := lists.Collect(s.store.Memories(ctx, v, memory.MemoryQuery{Statuses: []memory.Status{memory.Active, memory.Pending}}))
	if err != nil {
		return nil, err
	}
	for _, m := range s.withDraft(stored) {
		switch level := sight.Of(m); {
		case m.Forgetting: // not shown, but kept from being learned again
			r.hidden = append(r.hidden, &m)
		case level == sight.Hidden, level == sight.Past, m.Kind == memory.Diary, m.Kind == memory.Chapter, !v.Allows(m.Access()):
		case m.Fiction == b.fiction && (!m.Fiction || m.Persona == b.persona):
			r.all = append(r.all, &m)
		}
	}
	if r.earlier, err = s.earlier(ctx, v, b.lines[0]); err != nil {
		return nil, err
	}
	r.lines = slices.Clone(b.lines)
	var said strings.Builder
	for _, lines := range [][]memory.Message{r.earlier, r.lines} {
		for i, m := range lines {
			lines[i].Time = s.local(r.owner, m.Time)
			if m.SpeakerID != "" && !slices.Contains(r.members, m.SpeakerID) {
				r.members = append(r.members, m.SpeakerID)
			}
		}
	}
	names := map[string]bool{}
	for _, m := range slices.Concat(r.earlier, r.lines) {
		if m.Role == memory.User && m.SpeakerID == "" && m.Speaker != "" {
			names[m.Speaker] = true
		}
	}
	r.named = len(names) > 1 && r.members == nil
	for _, m := range r.lines {
		if m.Role == memory.User || b.fiction {
			said.WriteString(m.Text + "\n")
		}
	}
	r.language = lang.Of(said.String())
	_, room, _ := s.room()
	r.choose(s.related(ctx, v, said.String()), room, max(s.standing, fillTokens))
	return r, nil
}

// earlier returns the ends of the few messages before first, which "that" and "yes" may refer to.
func (r *Reviewer) earlier(ctx context.Context, v memory.View, first memory.Message) ([]memory.Message, error) {
	before, err := lists.Collect(r.store.Messages(ctx, v, memory.MessageQuery{Session: first.Session, Newest: true, After: first.Num, Limit: earlierLines}))
	before = slices.DeleteFunc(before, func(m memory.Message) bool {
		return m.Session != first.Session || laneOf(m) != laneOf(first) || !trusted(m) || m.Text == "" ||
			m.Review == memory.SetAside || first.Time.Sub(m.Time).Abs() > 6*time.Hour
	})
	for i, m := range before {
		before[i].Text = tokens.Tail(m.Text, 60)
	}
	slices.Reverse(before)
	return before, err
}

// related ranks the ids of the memories that bear on text, from 1. Review can do without them.
func (s *session) related(ctx context.Context, v memory.View, text string) map[string]int {
	found, err := s.opts.Ranker.Search(ctx, v, recall.Query{Text: tokens.Head(text, 2000), NoMessages: true, Limit: relatedHits})
	if err != nil {
		s.log.WarnContext(ctx, "review goes on without related memories", "error", err)
		return nil
	}
	ranks := map[string]int{}
	for i, hit := range found.Hits {
		if hit.Memory != "" {
			ranks[hit.Memory] = i + 1
		}
	}
	return ranks
}

// choose picks what the model sees: every memory if there is room, and else first the profile, related memories
// and open matters. They stand oldest first, so that a provider's cache holds as the list grows.
func (r *reading) choose(related map[string]int, room, fill int) {
	const filler = relatedHits + 2
	rank := func(m *memory.Memory) int {
		switch {
		case m.Kind == memory.Profile, m.Kind == memory.Boundary:
			return 0
		case related[m.ID] > 0:
			return related[m.ID]
		case m.Core, m.Kind == memory.Thread && !m.Closed && !m.Frozen:
			return filler - 1
		case m.Kind == memory.Fact && !m.Many:
			return filler
		}
		return filler + 1
	}
	candidates := slices.DeleteFunc(slices.Clone(r.all), func(m *memory.Memory) bool {
		return m.SpeakerID != "" && !slices.Contains(r.members, m.SpeakerID)
	})
	chosen := map[*memory.Memory]bool{}
	slices.Reverse(candidates)
	slices.SortStableFunc(candidates, func(a, b *memory.Memory) int { return cmp.Compare(rank(a), rank(b)) })
	for _, m := range candidates {
		if rank(m) >= filler {
			room = min(room, fill)
		}
		if room -= tokens.Count(r.describe(m)) + 2; room < 0 {
			break
		}
		chosen[m] = true
	}
	for _, m := range r.all {
		if chosen[m] {
			r.shown = append(r.shown, m)
		}
	}
}

// withDraft returns the memories as they would be after a preview's plan so far. New ones go by their names in it.
func (s *session) withDraft(stored []memory.Memory) []memory.Memory {
	if len(s.draft.Changes) == 0 {
		return stored
	}
	names, index := map[string]string{}, map[string]int{}
	for _, op := range s.draft.Plan.Ops {
		if op.Summary != "" {
			names[op.Summary] = cmp.Or(op.As, op.ID)
		}
	}
	for i, m := range stored {
		index[m.ID] = i
	}
	for _, c := range s.draft.Changes {
		if c.After == nil {
			continue
		}
		m := *c.After
		if i, ok := index[m.ID]; ok {
			m.Version = stored[i].Version
			stored[i] = m
		} else if m.ID, m.Version = names[m.Summary], 0; m.ID != "" && c.Before == nil {
			stored = append(stored, m)
		}
	}
	return stored
}
