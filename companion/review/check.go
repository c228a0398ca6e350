package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/secret"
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
// In a preview they join the draft, and the plan is all of it.
func (s *session) check(ctx context.Context, b *builder) (memory.Plan, error) {
	sound := func(reason error) bool { _, flawed := errors.AsType[flaw](reason); return !flawed }
	if len(b.dropped) > 0 && !slices.ContainsFunc(b.dropped, sound) {
		s.countDropped(b)
		return memory.Plan{}, fmt.Errorf("%w: none of its %d operations passed; the first because %w",
			ErrUnusable, len(b.dropped), b.dropped[0])
	}
	plan := memory.Plan{By: memory.ByReview, Ops: b.ops, Versions: b.versions, Reviewed: b.done, Forgets: new(s.forgets)}
	preview, err := cmp.Or(s.rehearsal, s.store.ReviewQueue().Rehearse(s.scope.View())).Add(ctx, plan)
	if err != nil {
		return plan, err
	}
	for _, refused := range preview.Refused {
		if errors.Is(refused.Err, memory.ErrStale) {
			return plan, fmt.Errorf("memory changed during the review: %w", memory.ErrStale)
		}
		if origin := b.origin[refused.Index]; origin >= 0 {
			b.dropped[origin] = cmp.Or(b.dropped[origin], refused.Err)
		}
	}
	if s.countDropped(b); s.rehearsal != nil {
		s.draft = preview
	}
	return preview.Plan, nil
}

func (s *session) countDropped(b *builder) {
	s.report.Proposed += len(b.dropped)
	for i, reason := range b.dropped {
		if reason == nil {
			continue
		}
		drop, summary := Drop{b.proposals[i].op, reason.Error()}, secret.Mask(b.proposals[i].summary)
		if errors.Is(reason, errUnknownOp) {
			drop.Op = "?" // it could be any text
		} else if errors.Is(reason, errHidden) {
			summary = secret.Masked
		}
		if s.report.Dropped = append(s.report.Dropped, drop); s.request.OnDrop != nil {
			s.request.OnDrop(drop, summary)
		}
	}
}
