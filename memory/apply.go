package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"
)

// Preview works out what p would do, and changes nothing. A step that breaks a rule
// is listed in Refused and left out, so that the rest can be applied.
func (s *Store) Preview(ctx context.Context, v View, p Plan) (Preview, error) {
	return s.ReviewQueue().Rehearse(v).Add(ctx, p)
}

// A Rehearsal previews a plan that is made piece by piece, and checks each step only once.
// It is not safe for concurrent use, and is of no use after an error.
type Rehearsal struct {
	store *Store
	view  View
	plan  Plan
	x     *executor // holds what the steps so far would do
}

// Rehearse starts an empty plan for v.
func (q ReviewQueue) Rehearse(v View) *Rehearsal { return &Rehearsal{store: q.store, view: v} }

// Add is [Store.Preview] of all the pieces so far and p, but lists only p's steps in Refused. The first
// piece sets the author. If anything has been forgotten since that piece's Forgets, the error is [ErrStale].
func (r *Rehearsal) Add(ctx context.Context, p Plan) (preview Preview, err error) {
	err = r.store.read(ctx, r.view, func(t *tx) error {
		if err := r.resume(t, p); err != nil {
			return err
		}
		for i, op := range p.Ops {
			if err := r.x.run(op); err != nil {
				preview.Refused = append(preview.Refused, ItemError{i, err})
				continue
			}
			if r.plan.Ops = append(r.plan.Ops, op); op.needsFormat2() {
				r.plan.Format = LatestPlanFormat
			}
		}
		r.plan.Versions, r.plan.Reviewed = map[string]int64{}, append(r.plan.Reviewed, p.Reviewed...)
		for id := range r.x.accepted.memories {
			if m := r.x.stored[id]; m != nil {
				r.plan.Versions[id] = m.Version
			}
		}
		if r.plan.Forgets == nil && len(r.plan.Reviewed) > 0 {
			r.plan.Forgets = new(t.forgets())
		}
		preview.Plan, preview.Changes = r.plan, visible(r.view, r.x.changes())
		return nil
	})
	return preview, wrap("preview plan", err)
}

// resume readies the executor for the next piece, in the transaction t.
func (r *Rehearsal) resume(t *tx, p Plan) error {
	next, err := t.executor(p)
	if err != nil {
		return err
	}
	if r.x == nil {
		r.x, r.plan = next, Plan{Format: PlanFormat, Owner: t.owner, By: next.by, Ops: []Op{}, Forgets: p.Forgets}
		return nil
	}
	r.x.tx, r.x.versions = t, p.Versions
	// What earlier steps only read may have changed since.
	maps.DeleteFunc(r.x.stored, func(id string, _ *Memory) bool { _, changed := r.x.accepted.memories[id]; return !changed })
	return t.checkStage(&Stage{Plan: r.plan})
}

// Apply carries out all of p, or nothing. For a step that breaks a rule the error
// is an [*ItemError]; if a memory has changed since p was made, it matches [ErrStale].
// Applying the same plan again changes nothing, unless it has been undone in between.
func (s *Store) Apply(ctx context.Context, v View, p Plan) (entry Entry, err error) {
	var forget []string
	err = s.write(ctx, v, func(t *tx) error {
		entry, forget, err = t.apply(p)
		return err
	})
	if err != nil {
		return Entry{}, wrap("apply plan", err)
	}
	if len(forget) > 0 {
		// They are hidden by now, so a failure here leaves them waiting for the user's answer again.
		if _, err := s.Forget(ctx, v, Target{Memories: forget}); err != nil {
			return Entry{}, wrap("apply plan", err)
		}
		entry.Final, entry.Changes = true, []Change{}
		err = s.read(ctx, v, func(t *tx) error {
			if e := first(t.entries(`AND id = ?`, entry.ID)); e != nil {
				entry.Final, entry.Changes = e.Final, e.Changes
			}
			return nil
		})
	}
	entry.Changes = visible(v, entry.Changes)
	return entry, wrap("apply plan", err)
}

// ApplyStage is [Store.Apply] for the stage of a job. If anything has been forgotten since its plan was begun, it gives [ErrStale].
func (q ReviewQueue) ApplyStage(ctx context.Context, scope Scope, stage Stage) (entry Entry, err error) {
	stage.Plan.By = ByReview
	err = q.store.write(ctx, scope.View(), func(t *tx) error {
		if err = t.checkStage(&stage); err == nil {
			entry, _, err = t.apply(stage.Plan)
		}
		return err
	})
	return entry, wrap("apply plan", err)
}

// apply carries out p, and returns its entry and the memories that it orders forgotten.
func (t *tx) apply(p Plan) (Entry, []string, error) {
	x, err := t.executor(p)
	if err != nil {
		return Entry{}, nil, err
	}
	digest := t.hash("plan", t.view.Scope.Pool, string(x.by), t.encode(p.Ops), t.encode(p.Reviewed), t.versionsKey(p.Versions))
	if done := first(t.entries(`AND digest = ? AND undone = 0`, digest)); done != nil && p.once() {
		done.Repeated = true
		return done.Entry, nil, nil
	}
	for i, op := range p.Ops {
		if err := x.run(op); err != nil {
			return Entry{}, nil, &ItemError{i, err}
		}
	}
	e := journalEntry{Entry: Entry{Time: t.now, By: x.by}, Pool: t.view.Scope.Pool, Asked: p.Asked}
	effective := len(x.changes()) > 0 || len(x.relabels()) > 0
	if e.Reviewed, err = t.markReviewed(p, effective); err != nil {
		return Entry{}, nil, err
	}
	if e.Changes, e.Relabels = x.commit(); effective {
		e.ID = t.int(`SELECT max(id) FROM journal WHERE owner = ?`, t.owner) + 1
		t.exec(`INSERT INTO journal (owner, id, digest, undone, body) VALUES (?, ?, ?, 0, ?)`, t.owner, e.ID, digest, t.encode(e))
	}
	return e.Entry, x.forget, nil
}

// versionsKey is the same for a nil map and an empty one, as JSON turns one into the other.
func (t *tx) versionsKey(versions map[string]int64) string {
	if len(versions) == 0 {
		return ""
	}
	return t.encode(versions)
}

// once reports whether a second p can only be a repeat. A plan that merely sets
// flags may be meant again, after another has cleared them, and does no harm twice.
func (p Plan) once() bool {
	return len(p.Versions) > 0 || len(p.Reviewed) > 0 || slices.ContainsFunc(p.Ops, func(op Op) bool {
		return slices.Contains([]OpKind{OpAdd, OpSupersede, OpMerge}, fold(op.Op))
	})
}

// markReviewed takes p's messages off the review queue, and returns those that were on it.
func (t *tx) markReviewed(p Plan, effective bool) (marked []int64, err error) {
	for _, num := range union(p.Reviewed) {
		m := t.messageByNum(num)
		if m == nil || !t.view.Allows(m.Access()) || !t.view.writes(m.Pool) {
			return nil, fmt.Errorf("reviewed message number %d: %w", num, ErrNotFound)
		}
		changed := m.State != Live || m.Review == Reviewed || p.Forgets != nil && m.cut > *p.Forgets
		if changed && effective {
			return nil, fmt.Errorf("%w: message %q has been reviewed, replaced or forgotten since the plan was made", ErrStale, m.ID)
		}
		if !changed {
			m.Review = Reviewed
			t.updateMessage(m)
			marked = append(marked, num)
		}
	}
	return marked, nil
}

// visible leaves out the changes that v may not see.
func visible(v View, changes []Change) []Change {
	return slices.DeleteFunc(append([]Change{}, changes...), func(c Change) bool {
		return slices.ContainsFunc(c.images(), func(m *Memory) bool { return !v.Allows(m.Access()) })
	})
}

// images returns those of Before and After that exist.
func (c Change) images() []*Memory { return without([]*Memory{c.Before, c.After}, nil) }
