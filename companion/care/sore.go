package care

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
)

// soreSpots are what the companion does not bring up by itself.
type soreSpots struct {
	bounds sight.Boundaries
	losses sight.Boundaries // deaths and ended relations, each with only the one who is gone as its entity
}

// soreSpots returns those of v's owner, whether or not v may see them.
func (s *Scheduler) soreSpots(ctx context.Context, v memory.View) (sore soreSpots, err error) {
	for m, err := range s.store.Memories(ctx, v.Scope.Everything(), memory.MemoryQuery{Statuses: []memory.Status{memory.Active}}) {
		switch {
		case err != nil:
			return sore, err
		case sight.Of(m) != sight.Current || m.SpeakerID != "":
		case m.Kind == memory.Boundary:
			sore.bounds = append(sore.bounds, m)
		case (m.Died || m.Ended) && !m.Fiction:
			sore.losses = append(sore.losses, sight.Loss(m))
		}
	}
	return sore, nil
}

func (s soreSpots) all() sight.Boundaries { return slices.Concat(s.bounds, s.losses) }

// after returns the sore spots for what was said at t. Words that knew of a loss, as of a funeral, may still be taken up.
func (s soreSpots) after(t time.Time) sight.Boundaries {
	known := func(loss memory.Memory) bool { return !loss.Mentioned.After(t) }
	return slices.Concat(s.bounds, slices.DeleteFunc(slices.Clone(s.losses), known))
}

// without returns the page less the memories that are under a boundary.
func (s *Scheduler) without(ctx context.Context, p place, page *standing.Page, bounds sight.Boundaries) (*standing.Page, error) {
	if len(bounds) == 0 || len(page.Lines) == 0 {
		return page, nil
	}
	nums := lists.Map(page.Lines, func(l standing.Line) int64 { return l.Num })
	_, memories, err := s.store.Index().Fetch(ctx, p.scope.Everything(), nums)
	rest := *page
	rest.Lines = slices.DeleteFunc(slices.Clone(page.Lines), func(l standing.Line) bool {
		covered := bounds.Cover(memories[l.Num])
		if covered {
			rest.Text = strings.TrimSuffix(strings.Replace(rest.Text+"\n", l.Text+"\n", "", 1), "\n")
		}
		return covered
	})
	return &rest, err
}
