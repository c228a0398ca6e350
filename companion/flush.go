package companion

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/safety"
	"github.com/companion-go/companion/memory"
)

const (
	overloadedAt  = 256         // with so many writes left, turns come faster than the store can follow
	overloadWait  = time.Second // and each waits this long at most for them
	sweepInterval = time.Hour
	sweepBatch    = 200
)

// Flush saves the exchanges that are marked unsaved, and writes what no reply waits for: traces, usage, mood,
// pictures, and which memories were used. [Engine.Chat] does this for earlier turns while it waits for the model,
// and [Engine.Record] for its own. So only the last turn's are left, and package bot writes those too.
// Without it, call Flush before closing the store. What fails is kept for the next call.
func (e *Engine) Flush(ctx context.Context) error {
	defer e.flushHub(ctx) // last, so that a slow hub holds up nothing else
	if e.store == nil {
		return nil
	}
	if err := e.saveUnsaved(ctx); err != nil {
		return err
	}
	giveUp := func(err error) { e.opts.Logger.Warn("bookkeeping was given up", "error", err) }
	if err := e.writes.Flush(ctx, refused, giveUp); err != nil {
		return err
	}
	if err := e.usage.Flush(ctx); err != nil {
		return err
	}
	return e.sweep(ctx)
}

// flushBriefly flushes for a second at most. What is left stays queued, and Health counts it.
func (e *Engine) flushBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, overloadWait)
	defer cancel()
	_ = e.Flush(ctx)
}

// catchUp flushes until stop is called.
func (e *Engine) catchUp(ctx context.Context) (stop func()) {
	left := e.unsaved.Len() + e.usage.Waiting() + e.writes.Len()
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

// later queues a write. One that rests on something forgotten meanwhile is dropped.
func (e *Engine) later(v memory.View, write func(context.Context) error) {
	if e.store == nil {
		return
	}
	e.writes.Add(v.Scope.Owner, func(ctx context.Context) error {
		if err := write(ctx); !errors.Is(err, memory.ErrNotFound) {
			return err
		}
		return nil
	})
}

// updateLater queues a change to a record. A record without sources is not written once the owner has forgotten
// anything since the count of forgets was read, for that may have been everything.
func updateLater[T any](e *Engine, kind record.Kind[T], v memory.View, forgets int64, key string, change func(*record.Item[T]) error) {
	e.later(v, func(ctx context.Context) error {
		_, err := kind.Update(ctx, e.store, v, key, func(it *record.Item[T]) error {
			if err := change(it); err != nil || len(it.Sources) > 0 {
				return err
			}
			owner, err := e.store.Owner(ctx, v)
			if err == nil && owner.Forgets != forgets {
				return record.ErrUnchanged
			}
			return err
		})
		return err
	})
}

// touch marks memories as used, later.
func (e *Engine) touch(v memory.View, ids []string) {
	if len(ids) > 0 {
		e.later(v, func(ctx context.Context) error { return e.store.Index().Touch(ctx, v, ids...) })
	}
}

// sweep removes the engine's records that have outlived their use.
func (e *Engine) sweep(ctx context.Context) error {
	now := e.opts.Now()
	if now.Sub(time.Unix(e.swept.Load(), 0)) < sweepInterval {
		return nil
	}
	done := true
	for _, expire := range []func(context.Context, *memory.Store, time.Time, int) (bool, error){
		traceRecords.Expire, sessionRecords.Expire, moodChanges.Expire, labelRecords.Expire, sittingRecords.Expire, safety.Marks.Expire,
	} {
		more, err := expire(ctx, e.store, now, sweepBatch)
		if done = done && !more; err != nil {
			return err
		}
	}
	if done {
		e.swept.Store(now.Unix())
	}
	return nil
}
