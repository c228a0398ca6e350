// Package writeback holds the writes that no reply waits for. It starts no goroutine that outlives a call.
package writeback

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	lanes    = 8    // worked side by side: one alone falls behind a server's many turns
	maxLane  = 4096 // writes in a lane
	attempts = 5
)

// A Queue holds work for later, in order, up to a limit. It is safe for concurrent use.
type Queue[T any] struct {
	limit   int
	working chan struct{} // held by the one caller that drains it

	mu    sync.Mutex
	items []T
}

// NewQueue returns a queue of at most limit items.
func NewQueue[T any](limit int) *Queue[T] {
	return &Queue[T]{limit: limit, working: make(chan struct{}, 1)}
}

// Push adds an item, unless the queue is full.
func (q *Queue[T]) Push(item T) (ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if ok = len(q.items) < q.limit; ok {
		q.items = append(q.items, item)
	}
	return ok
}

// Len counts the items.
func (q *Queue[T]) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items)
}

// All returns the items, oldest first.
func (q *Queue[T]) All() []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.items)
}

// Drain does the items that are queued now. One that fails stays at the head, and ends the call.
func (q *Queue[T]) Drain(ctx context.Context, do func(T) error) error {
	select {
	case q.working <- struct{}{}:
		defer func() { <-q.working }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, item := range q.All() {
		if err := do(item); err != nil {
			return err
		}
		q.mu.Lock()
		clear(q.items[:1])
		q.items = q.items[1:]
		q.mu.Unlock()
	}
	return nil
}

// Writes holds pending writes. Those of one owner are done in order. Doing one twice must do no harm.
type Writes struct {
	lanes   [lanes]*Queue[*write]
	dropped atomic.Int64
}

type write struct {
	do       func(context.Context) error
	failures int
}

// New returns an empty set of writes.
func New() *Writes {
	var w Writes
	for i := range w.lanes {
		w.lanes[i] = NewQueue[*write](maxLane)
	}
	return &w
}

// Add queues a write. If too many wait, it is dropped.
func (w *Writes) Add(owner string, do func(context.Context) error) {
	if !w.lanes[crc32.ChecksumIEEE([]byte(owner))%lanes].Push(&write{do: do}) {
		w.dropped.Add(1)
	}
}

// Len counts the writes that wait.
func (w *Writes) Len() (n int) {
	for _, lane := range w.lanes {
		n += lane.Len()
	}
	return n
}

// Dropped counts the writes that found no room.
func (w *Writes) Dropped() int64 { return w.dropped.Load() }

// Flush does the writes that wait. One that fails is kept for the next call, unless final says that its
// error is one or it has failed too often: then giveUp is told.
func (w *Writes) Flush(ctx context.Context, final func(error) bool, giveUp func(error)) error {
	do := func(pending *write) error {
		err := pending.do(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if pending.failures++; pending.failures < attempts && !final(err) {
			return err
		}
		giveUp(err)
		return nil
	}
	var errs [lanes]error
	var running sync.WaitGroup
	for i, lane := range w.lanes {
		if lane.Len() > 0 {
			running.Go(func() { errs[i] = lane.Drain(ctx, do) })
		}
	}
	running.Wait()
	return cmp.Or(errs[:]...)
}
