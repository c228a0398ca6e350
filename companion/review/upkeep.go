package review

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/erasure"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
)

const sweepEvery = 6 * time.Hour

// sweep erases what the user has confirmed, expires old messages, freezes unused memories,
// and condenses the lives that have outgrown their standing memory.
func (r *Reviewer) sweep(ctx context.Context) {
	_, err := triedPeriods.Expire(ctx, r.store, r.now(), 1000)
	err = errors.Join(err, erasure.Sweep(ctx, r.store, r.now()))
	if r.opts.Retention > 0 {
		_, expireErr := r.store.Admin().Expire(ctx, r.now().Add(-r.opts.Retention))
		err = errors.Join(err, expireErr)
	}
	scopes, listErr := r.store.Admin().Scopes(ctx)
	err = errors.Join(err, listErr)
	for _, info := range scopes {
		if info.Memories > 0 && r.opts.FreezeAfter > 0 && ctx.Err() == nil {
			err = errors.Join(err, r.freeze(ctx, info.Scope, r.now().Add(-r.opts.FreezeAfter)))
		}
		if info.Memories >= standing.LeastPeriod && r.trigger.Batch > 0 && ctx.Err() == nil {
			err = errors.Join(err, r.session(info.Scope, nil).condense(ctx, maxChapters))
		}
	}
	if err != nil && ctx.Err() == nil {
		r.log.WarnContext(ctx, "upkeep of memory failed", "error", err)
	}
}

// freeze freezes a scope's memories that nothing has touched since a time. Those that
// every prompt shows are in use all along, and a plan is not idle before its day.
func (r *Reviewer) freeze(ctx context.Context, scope memory.Scope, since time.Time) error {
	plan := memory.Plan{By: memory.ByReview, Versions: map[string]int64{}}
	query := memory.MemoryQuery{Statuses: []memory.Status{memory.Active}, Kinds: []memory.Kind{memory.Fact, memory.Episode, memory.Relation, memory.Thread}}
	for m, err := range r.store.Memories(ctx, scope.View(), query) {
		if err != nil {
			return err
		}
		if m.Frozen || m.Protected || m.Core || m.Forgetting || slices.ContainsFunc([]time.Time{m.Used, m.Updated, m.Planned.To}, since.Before) {
			continue
		}
		plan.Ops, plan.Versions[m.ID] = append(plan.Ops, memory.Op{Op: memory.OpFreeze, ID: m.ID}), m.Version
		if len(plan.Ops) == 1000 { // one short transaction; the next sweep goes on
			break
		}
	}
	if plan.Ops == nil {
		return nil
	}
	_, err := r.store.Apply(ctx, scope.View(), plan)
	return err
}
