package review

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/companion-go/companion/memory"
)

const (
	pollEvery    = time.Second
	pendingGrace = 2 * time.Second // how long Step and Run wait for OnPending before they return
)

// A crew is the goroutines of one call of Step or Run.
type crew struct {
	workers, onPending sync.WaitGroup
	continuous         bool // a worker takes further scopes without waiting for the next look
}

func (c *crew) wait() {
	c.workers.Wait()
	told, stop := context.WithTimeout(context.Background(), pendingGrace)
	go func() { c.onPending.Wait(); stop() }()
	<-told.Done()
}

// watch is what a reviewer remembers between looks at the queue. Losing it only delays a review.
type watch struct {
	mu     sync.Mutex
	scopes map[memory.Scope]*scopeWatch
	queue  []memory.ReviewBacklog // what was due at the last look, and has no worker yet
	busy   int
	swept  time.Time
}

type scopeWatch struct {
	busy    bool
	started time.Time // when it last got a worker
	full    time.Time // when a whole batch was first seen waiting
	read    int64     // the Num of the last message that was searched for a request
	seen    memory.ReviewBacklog
	urgent  bool // the user asked to remember or forget something
	yielded int  // calls in a row that gave way to a reply
}

// Run reviews in the background until ctx ends, and then returns nil once its workers have stopped.
// Failures are logged, and show in the store's jobs.
func (r *Reviewer) Run(ctx context.Context) error {
	if r.invalid != nil {
		return r.invalid
	}
	c := &crew{continuous: true}
	defer c.wait()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for last := ""; ; {
		switch err := r.dispatch(ctx, c); {
		case err == nil || ctx.Err() != nil:
			last = ""
		case err.Error() != last: // once, not every second
			last = err.Error()
			r.log.WarnContext(ctx, "review cannot use the store", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}

// Step does one round of [Reviewer.Run]: it starts the jobs that are due, as many as there are
// workers, and waits for them. It suits a program with its own loop or clock.
// A job's failure is recorded in the job, not returned.
func (r *Reviewer) Step(ctx context.Context) error {
	if r.invalid != nil {
		return r.invalid
	}
	c := &crew{}
	defer c.wait()
	return r.dispatch(ctx, c)
}

// dispatch finds the scopes that are due, and starts workers.
func (r *Reviewer) dispatch(ctx context.Context, c *crew) error {
	w := &r.watch
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queue = nil
	if now := r.now(); now.Sub(w.swept) >= sweepEvery {
		w.swept = now
		c.workers.Go(func() { r.sweep(ctx) })
	}
	if r.trigger.Batch <= 0 {
		return nil
	}
	backlogs, err := r.store.ReviewQueue().Backlogs(ctx)
	if err != nil {
		return err
	}
	w.keepOnly(backlogs)
	// With more scopes than workers, the one served longest ago goes first.
	slices.SortStableFunc(backlogs, func(a, b memory.ReviewBacklog) int {
		return w.scopes[a.Scope].started.Compare(w.scopes[b.Scope].started)
	})
	for _, b := range backlogs {
		s := w.scopes[b.Scope]
		if b.Waiting != s.seen.Waiting || !b.Newest.Equal(s.seen.Newest) {
			reader := r.session(b.Scope, nil)
			if readErr := reader.findRequests(ctx, s); readErr != nil {
				err = errors.Join(err, readErr)
			} else {
				s.seen = b
			}
			reader.tellPendingLater(ctx, &c.onPending)
		}
		if r.due(b, s) && r.model != nil && !s.busy {
			w.queue = append(w.queue, b)
		}
	}
	r.startWorkers(ctx, c)
	return err
}

// startWorkers gives the head of the queue to the workers that are free. The caller holds the watch's lock.
func (r *Reviewer) startWorkers(ctx context.Context, c *crew) {
	w := &r.watch
	for ; len(w.queue) > 0 && w.busy < r.opts.Workers && ctx.Err() == nil; w.queue = w.queue[1:] {
		b, s := w.queue[0], w.scopes[w.queue[0].Scope]
		if r.store.Chat().Replying(b.Scope.Owner) {
			continue
		}
		if b.Jobs == 0 && b.Waiting <= jobSize {
			s.full, s.urgent = time.Time{}, false
		}
		s.busy, s.started, w.busy = true, r.now(), w.busy+1
		worker := r.session(b.Scope, nil)
		worker.yielded = s.yielded
		c.workers.Go(func() {
			err := worker.runJob(ctx)
			worker.tellPendingLater(ctx, &c.onPending)
			w.mu.Lock()
			defer w.mu.Unlock()
			s.busy, s.yielded, w.busy = false, 0, w.busy-1
			if errors.Is(err, memory.ErrReplying) {
				s.yielded = worker.yielded + 1
			}
			if c.continuous {
				r.startWorkers(ctx, c)
			}
		})
	}
}

// keepOnly watches the scopes that have work, and lets the others go.
func (w *watch) keepOnly(backlogs []memory.ReviewBacklog) {
	scopes := make(map[memory.Scope]*scopeWatch, len(backlogs))
	for _, b := range backlogs {
		if scopes[b.Scope] = w.scopes[b.Scope]; scopes[b.Scope] == nil {
			scopes[b.Scope] = &scopeWatch{}
		}
	}
	w.scopes = scopes
}

// due reports whether the trigger has fired for a scope.
func (r *Reviewer) due(b memory.ReviewBacklog, s *scopeWatch) bool {
	t, now := r.trigger, r.now()
	if b.Waiting < t.Batch {
		s.full = time.Time{}
	} else if s.full.IsZero() {
		s.full = b.Newest
	}
	switch silence := now.Sub(b.Newest); {
	case b.Jobs > 0:
		return !b.Due.After(now)
	case s.urgent, t.Idle > 0 && silence >= t.Idle:
		return true
	default:
		return b.Waiting >= t.Batch && (silence >= t.Quiet || t.MaxWait > 0 && now.Sub(s.full) >= t.MaxWait)
	}
}

// runJob works on a scope's next job, giving way to any reply to its owner.
func (s *session) runJob(ctx context.Context) error {
	job, err := s.store.ReviewQueue().StartJob(ctx, s.scope, false)
	if errors.Is(err, memory.ErrJobTaken) || errors.Is(err, memory.ErrNotFound) {
		return nil
	}
	if err == nil {
		err = s.work(ctx, job)
	}
	if err == nil && s.report.Changed > 0 {
		err = s.condense(ctx, 1)
	}
	attrs := []any{"owner", s.scope.Owner, "pool", s.scope.Pool, "job", job.ID, "messages", s.report.Messages,
		"calls", s.report.Calls, "proposed", s.report.Proposed, "dropped", s.report.Dropped}
	if err == nil || ctx.Err() != nil || errors.Is(err, memory.ErrReplying) {
		s.log.DebugContext(ctx, "review ended", attrs...)
	} else {
		s.log.WarnContext(ctx, "review did not finish", append(attrs, "error", err)...)
	}
	return err
}
