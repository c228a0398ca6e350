package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/memory"
)

const (
	idleAfter = 30 * time.Minute // an index unused for so long is dropped
	keepWarm  = 4                // but never those of the last few owners
	pollEvery = time.Second      // how often Run looks at the owners in use
	scanEvery = 5 * time.Minute  // and at all the others
)

// index returns the owner's index, up to date.
func (r *Ranker) index(ctx context.Context, owner string) (*index, error) {
	if owner == "" {
		return nil, memory.ErrNoScope
	}
	for {
		now := r.opts.Now()
		r.mu.Lock()
		ix := r.indexes[owner]
		if ix == nil {
			ix = r.newIndex(owner)
			ix.used.Store(now.Unix())
			r.indexes[owner] = ix
		}
		r.mu.Unlock()
		r.sweep(now, ix)
		if err := r.open(ctx, ix); err != nil {
			return ix, err
		}
		if ok, err := ix.catchUp(ctx, r.store); err != nil {
			return ix, err
		} else if ok {
			_ = ix.vectors.settle(ctx) // loadVectors tries again, and reports a failure
			return ix, nil
		}
		r.replace(ix, nil)
	}
}

// replace puts fresh, or nothing, in the place of old.
func (r *Ranker) replace(old, fresh *index) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.indexes[old.owner] != old {
		return
	}
	if index := r.opts.VectorIndex; index != nil { // nothing would tell it of a forget from now on
		if err := index.Remove(context.Background(), old.owner); err != nil {
			r.opts.Logger.Warn("an idle owner's vectors are still in the index", "error", err)
		}
	}
	if delete(r.indexes, old.owner); fresh != nil {
		fresh.used.Store(old.used.Load())
		r.indexes[old.owner] = fresh
	}
}

// loaded returns the indexes in memory, the last used first.
func (r *Ranker) loaded() []*index {
	r.mu.Lock()
	all := slices.Collect(maps.Values(r.indexes))
	r.mu.Unlock()
	slices.SortFunc(all, func(a, b *index) int { return cmp.Compare(b.used.Load(), a.used.Load()) })
	return all
}

// sweep drops idle indexes other than busy, at most once a minute.
func (r *Ranker) sweep(now time.Time, busy *index) {
	r.mu.Lock()
	due := now.Sub(r.swept).Abs() >= time.Minute
	if due {
		r.swept = now
	}
	r.mu.Unlock()
	if !due {
		return
	}
	for i, ix := range r.loaded() {
		if i >= keepWarm && ix != busy && now.Sub(time.Unix(ix.used.Load(), 0)) > idleAfter {
			r.replace(ix, nil)
		}
	}
}

// Sync loads an owner's index, embeds all that lacks a vector, and does as [Ranker.Save]. If it fails, searches
// still work, on words and on the vectors that exist, and the next call goes on from there.
func (r *Ranker) Sync(ctx context.Context, owner string) error {
	return r.SyncWithin(ctx, owner, embedDeadline)
}

// SyncWithin is [Ranker.Sync] for a user who waits. It gives the embedder so long for each request, in place of two minutes.
func (r *Ranker) SyncWithin(ctx context.Context, owner string, patience time.Duration) error {
	ix, err := r.index(ctx, owner)
	if err == nil {
		if r.opts.Embedder != nil {
			err = errors.Join(r.backfill(ctx, owner, min(ix.embeddedTo, ix.embedAfter.Load()), patience), r.loadVectors(ctx, ix))
		}
		r.saveOrWarn(ctx, ix)
	}
	if err != nil {
		return fmt.Errorf("update the search index: %w", err)
	}
	return nil
}

// Run works in the background until ctx ends, and then returns nil. It loads the indexes of the owners
// who spoke last, makes the vectors that any owner lacks, and keeps both up to date and saved. Failures show in
// [Ranker.Health] and the log, and are tried again.
func (r *Ranker) Run(ctx context.Context) error {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	var failures, wait int // after each failure the wait doubles, up to a minute
	for tick := 0; ; tick++ {
		if wait--; wait < 0 {
			scan := tick%int(scanEvery/pollEvery) == 0 || failures > 0
			err := r.tend(ctx, scan, tick)
			if err == nil {
				failures = 0
			} else if ctx.Err() == nil {
				if failures == 0 {
					r.opts.Logger.Warn("recall is degraded", "error", err)
				}
				failures++
				wait = 1 << min(failures-1, 6)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}

// tend does one round of Run's work: for the owners in use, and with scan for all.
func (r *Ranker) tend(ctx context.Context, scan bool, tick int) error {
	var owners []string
	warm := tick == 0
	if warm || scan && r.opts.Embedder != nil {
		scopes, err := r.store.Admin().Scopes(ctx)
		if err != nil {
			return err
		}
		slices.SortStableFunc(scopes, func(a, b memory.ScopeInfo) int { return b.Last.Compare(a.Last) })
		var seen interned[string]
		for _, scope := range scopes {
			seen.id(scope.Owner)
		}
		owners = seen.values
	}
	for i := 0; warm && i < min(len(owners), keepWarm); i++ {
		if _, err := r.index(ctx, owners[i]); err != nil {
			return err
		}
	}
	r.sweep(r.opts.Now(), nil)
	var errs []error
	for i, ix := range r.loaded() {
		// A search catches up by itself, so only vectors are urgent. The longer an owner is silent, the rarer the look.
		silent := max(r.opts.Now().Unix()-ix.used.Load(), 0)
		if scan || i < keepWarm || r.opts.Embedder != nil && tick%(1<<bits.Len16(uint16(silent/8))) == 0 {
			errs = append(errs, r.refresh(ctx, ix))
		}
	}
	for _, owner := range owners {
		if r.opts.Embedder == nil || errors.Is(cmp.Or(errs...), errEmbedder) {
			break
		}
		errs = append(errs, r.backfill(ctx, owner, 0, embedDeadline))
	}
	return cmp.Or(errs...)
}

// refresh brings a loaded index and its vectors up to date. One that is mostly gone is built anew, beside the searches.
func (r *Ranker) refresh(ctx context.Context, ix *index) error {
	if err := r.open(ctx, ix); err != nil {
		return err
	}
	ok, err := ix.catchUp(ctx, r.store)
	if err != nil {
		return err
	}
	if !ok || ix.wasteful() {
		fresh := r.newIndex(ix.owner)
		fresh.opened.Store(true)
		if _, err := fresh.catchUp(ctx, r.store); err != nil {
			return err
		}
		r.replace(ix, fresh)
		ix = fresh
	}
	if err := ix.vectors.settle(ctx); err != nil {
		return err
	}
	if r.store.Chat().Replying(ix.owner) {
		return nil
	}
	r.saveOrWarn(ctx, ix)
	if r.opts.Embedder == nil {
		return nil
	}
	after := ix.embedAfter.Swap(math.MaxInt64)
	if after == math.MaxInt64 {
		return nil
	}
	if err = r.loadVectors(ctx, ix); err == nil {
		err = errors.Join(r.backfill(ctx, ix.owner, after, embedDeadline), r.loadVectors(ctx, ix))
	}
	if err != nil && !errors.Is(err, errRefused) {
		ix.needsVector(after + 1)
	}
	return err
}

// Health reports the state of the embedder and the reranker. It reads nothing from the store.
func (r *Ranker) Health() (h Health) {
	if err := r.embedder.failure(); err != nil {
		h.Embedder = redact.Reason(err)
	}
	if err := r.reranker.failure(); err != nil {
		h.Reranker = redact.Reason(err)
	}
	for _, ix := range r.loaded() {
		ix.mu.RLock()
		items := len(ix.slots)
		ix.mu.RUnlock()
		if h.Items += items; r.opts.Embedder != nil {
			h.Waiting += max(items-ix.vectors.Len(), 0)
		}
	}
	return h
}
