package recall

import (
	"context"
	"maps"
	"slices"

	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// keepBoundaries leaves out the candidates that are under a boundary, unless the user has raised them.
// A boundary that the view hides still decides. A deliberate search finds everything.
func (s *search) keepBoundaries(ctx context.Context, store *memory.Store, found []candidate) ([]candidate, error) {
	if !s.forModel || s.Asked || len(found) == 0 {
		return found, nil
	}
	s.mu.RLock()
	bounds := sight.Boundaries(slices.Collect(maps.Values(s.boundaries))).For(s.SpeakerID)
	bounds = slices.DeleteFunc(bounds, func(b memory.Memory) bool { return sight.Boundaries{b}.Named(s.Text) })
	var nums []int64
	grounds := map[int64][]int64{} // each candidate, and what it rests on
	for i := 0; i < len(found) && len(bounds) > 0; i++ {
		s.restsOn(found[i].slot, func(at slot) bool {
			nums, grounds[found[i].num] = append(nums, s.items[at].num), append(grounds[found[i].num], s.items[at].num)
			return false
		})
	}
	s.mu.RUnlock()
	if len(nums) == 0 {
		return found, nil
	}
	slices.Sort(nums)
	messages, memories, err := store.Index().Fetch(ctx, s.view.Scope.Everything(), slices.Compact(nums))
	return slices.DeleteFunc(found, func(c candidate) bool {
		if memories[c.num].Kind == memory.Boundary || s.asksFor(&c) {
			return false
		}
		return slices.ContainsFunc(grounds[c.num], func(num int64) bool {
			m, message := memories[num], messages[num]
			text := m.Summary + textOf(&message)
			return slices.ContainsFunc(bounds, func(b memory.Memory) bool {
				one := sight.Boundaries{b}
				return (b.ID == m.ID || one.Cover(m) || one.Named(text)) && !s.raises(b, text)
			})
		})
	}), err
}

// asksFor reports whether the user asks about their own life, and c holds most of what they ask.
func (s *search) asksFor(c *candidate) bool {
	return s.direct && s.said.self && c.whole > 0 && c.share >= mostShare
}

// raises reports whether the user's message has a word for b's subject: one that both b and a text under it use.
func (s *search) raises(b memory.Memory, text string) bool {
	own, under := terms.Of(b.Summary), terms.Of(text)
	return slices.ContainsFunc(s.said.tokens, func(t token) bool {
		return t.topical && t.kind != terms.Char && slices.Contains(own, t.term) && slices.Contains(under, t.term)
	})
}
