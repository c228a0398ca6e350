package companion

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

const (
	choreLanes    = 8    // worked side by side: one alone falls behind a server's many turns
	maxChores     = 4096 // in a lane
	choreAttempts = 5
	overloadedAt  = 256         // with so many writes left, turns come faster than the store can follow
	overloadWait  = time.Second // and each waits this long at most for them
	sweepInterval = time.Hour
	sweepBatch    = 200
)

// A queue holds work for later, in order, up to a limit.
type queue[T comparable] struct {
	limit   int
	working chan struct{} // held by the one caller that drains it

	mu    sync.Mutex
	items []T
}

func (q *queue[T]) init(limit int) { q.limit, q.working = limit, make(chan struct{}, 1) }

func (q *queue[T]) push(item T) (ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if ok = len(q.items) < q.limit; ok {
		q.items = append(q.items, item)
	}
	return ok
}

func (q *queue[T]) len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.items)
}

func (q *queue[T]) all() []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.items)
}

// drain does the items that are queued now. One that fails stays at the head, and ends the call.
func (q *queue[T]) drain(ctx context.Context, do func(T) error) error {
	select {
	case q.working <- struct{}{}:
		defer func() { <-q.working }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, item := range q.all() {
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

// A chore is a write that no reply waits for. Doing it twice does no harm.
type chore struct {
	do       func(context.Context) error
	failures int
}

// later queues a chore. Those of one owner are done in order.
func (e *Engine) later(v memory.View, do func(context.Context) error) {
	lane := &e.chores[crc32.ChecksumIEEE([]byte(v.Scope.Owner))%choreLanes]
	if e.store != nil && !lane.push(&chore{do: do}) {
		e.opts.Logger.Warn("bookkeeping was dropped: call Flush more often")
	}
}

// Flush saves the exchanges that are marked unsaved, and writes what no reply waits for: traces, usage, mood,
// pictures, and which memories were used. Each turn does this for the earlier ones while it waits for the
// model. Call Flush before closing the store and, in a server, every second or two. What fails is kept for the next call.
func (e *Engine) Flush(ctx context.Context) error {
	defer e.flushHub(ctx) // last, so that a slow hub holds up nothing else
	if e.store == nil {
		return nil
	}
	if err := e.saveUnsaved(ctx); err != nil {
		return err
	}
	if err := e.doChores(ctx); err != nil {
		return err
	}
	if err := e.usage.Flush(ctx); err != nil {
		return err
	}
	return e.sweep(ctx)
}

func (e *Engine) doChores(ctx context.Context) error {
	do := func(c *chore) error {
		err := c.do(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if c.failures++; c.failures < choreAttempts && !refused(err) {
			return err
		}
		e.opts.Logger.Warn("bookkeeping was given up", "error", err)
		return nil
	}
	var errs [choreLanes]error
	var lanes sync.WaitGroup
	for i := range e.chores {
		if e.chores[i].len() > 0 {
			lanes.Go(func() { errs[i] = e.chores[i].drain(ctx, do) })
		}
	}
	lanes.Wait()
	return cmp.Or(errs[:]...)
}

// catchUp flushes until stop is called, so that a program that never does stays at most a turn behind.
func (e *Engine) catchUp(ctx context.Context) (stop func()) {
	left := e.unsaved.len() + e.usage.Waiting()
	for i := range e.chores {
		left += e.chores[i].len()
	}
	if (left == 0 || e.store == nil) && e.opts.Hub == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = e.Flush(ctx) }) // what is left stays queued, and Health counts it
	return func() {
		defer cancel()
		wait := time.Duration(0)
		if left >= overloadedAt {
			wait = overloadWait
		}
		defer time.AfterFunc(wait, cancel).Stop()
		running.Wait()
	}
}

// put stores value in r, over whatever its key holds. It stores nothing that rests on something
// forgotten, and nothing without sources once anything was, for that may have been the whole owner.
func (e *Engine) put(ctx context.Context, v memory.View, forgets int64, r memory.Record, value any) (err error) {
	if r.Data == nil {
		if r.Data, err = json.Marshal(value); err != nil {
			return err
		}
	}
	if len(r.Sources) == 0 {
		if owner, err := e.store.Owner(ctx, v); err != nil || owner.Forgets != forgets {
			return err
		}
	}
	if r.Version, err = e.store.RecordVersion(ctx, v, r.Kind, r.Key); err != nil {
		return err
	}
	if _, err = e.store.PutRecord(ctx, v, r); errors.Is(err, memory.ErrNotFound) {
		return nil
	}
	return err
}

// sweep removes the engine's records that have outlived their use.
func (e *Engine) sweep(ctx context.Context) error {
	now := e.opts.Now()
	if now.Sub(time.Unix(e.swept.Load(), 0)) < sweepInterval {
		return nil
	}
	more := false
	for _, kind := range []string{talk.TraceKind, sessionKind, moodChangeKind} {
		old, err := e.store.DueRecords(ctx, kind, now, sweepBatch)
		if err != nil {
			return err
		}
		for _, r := range old {
			if err := e.remove(ctx, r); err != nil {
				return err
			}
		}
		more = more || len(old) == sweepBatch
	}
	if !more {
		e.swept.Store(now.Unix())
	}
	return nil
}

func (e *Engine) remove(ctx context.Context, r memory.Record) error {
	err := e.store.DeleteRecord(ctx, r.Scope.Everything(), r.Kind, r.Key, r.Version)
	if errors.Is(err, memory.ErrNotFound) || errors.Is(err, memory.ErrStale) {
		return nil // another process came first
	}
	return err
}
