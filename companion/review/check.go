package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

// A Report accounts for a review.
type Report struct {
	Messages int         `json:"messages"`            // reviewed
	SetAside int         `json:"set_aside,omitempty"` // given up on
	Left     int         `json:"left"`                // asked for, and still to be reviewed
	Calls    int         `json:"calls"`
	Usage    model.Usage `json:"usage"`
	Proposed int         `json:"proposed"` // operations in the model's answers
	Dropped  []Drop      `json:"dropped"`  // those that the checks refused
	Changed  int         `json:"changed"`  // changes to memories, made or planned
}

// A Drop says why one of the model's operations was refused. It holds nothing that was said.
type Drop struct {
	Op     string `json:"op"`
	Reason string `json:"reason"`
}

// check has the store try the steps that were built, and returns a plan of those that pass.
func (s *session) check(ctx context.Context, b *builder) (memory.Plan, error) {
	plan := memory.Plan{Format: memory.PlanFormat, Owner: s.scope.Owner, By: memory.ByReview, Ops: slices.Concat(s.draft.Ops, b.ops),
		Versions: map[string]int64{}, Reviewed: slices.Concat(s.draft.Reviewed, b.done), Forgets: new(s.forgets)}
	maps.Copy(plan.Versions, b.versions)
	maps.Copy(plan.Versions, s.draft.Versions)
	preview, err := s.store.Preview(ctx, s.scope.View(), plan)
	if err != nil {
		return plan, err
	}
	for _, refused := range preview.Refused {
		i := refused.Index - len(s.draft.Ops)
		if errors.Is(refused.Err, memory.ErrStale) || i < 0 {
			return plan, fmt.Errorf("memory changed during the review: %w", memory.ErrStale)
		}
		if origin := b.origin[i]; origin >= 0 {
			b.dropped[origin] = cmp.Or(b.dropped[origin], refused.Err)
		}
	}
	flawed := 0
	for i, reason := range b.dropped {
		if reason != nil {
			s.report.Dropped = append(s.report.Dropped, Drop{b.names[i], reason.Error()})
		}
		if _, ok := errors.AsType[flaw](reason); ok {
			flawed++
		}
	}
	s.report.Proposed += len(b.dropped)
	if flawed > 0 && flawed == len(b.dropped) {
		return plan, fmt.Errorf("%w: none of its %d operations passed; the first because %w", ErrUnusable, flawed, b.dropped[0])
	}
	if s.previewing {
		s.changes = preview.Changes
	}
	return preview.Plan, nil
}
