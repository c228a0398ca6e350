package recall

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/companion-go/companion/internal/vector"
)

// A VectorIndex holds the vectors that a [Ranker] searches, in place of its own index. Package chromem has one.
//
// The store stays the truth. The ranker fills the index with an owner's vectors while that owner is in use, and
// removes them afterwards. What is forgotten leaves it at the owner's next search, at [Ranker.Sync], or soon
// under [Ranker.Run]. One ranker uses an index, from several goroutines.
type VectorIndex interface {
	// Put adds or replaces the vector of an owner's message or memory.
	Put(ctx context.Context, owner string, num int64, vector []float32) error
	// Remove drops the vectors with these Nums or, if none is given, all of the owner's.
	Remove(ctx context.Context, owner string, nums ...int64) error
	// Similarities returns the cosine of query with each of the owner's vectors, by Num.
	Similarities(ctx context.Context, owner string, query []float32) (map[int64]float32, error)
}

// vectorTable holds one owner's vectors.
type vectorTable interface {
	Len() int
	Remove(nums ...int64)
	put(ctx context.Context, num int64, values []float32) error
	// settle finishes the removals.
	settle(ctx context.Context) error
	// compare returns the nearest vectors, and a function that scores any others.
	compare(ctx context.Context, query []float32, q vector.Query) ([]vector.Hit, func([]int64) map[int64]float32, error)
}

func (r *Ranker) newVectors(owner string) vectorTable {
	if r.opts.VectorIndex == nil {
		return ownVectors{vector.New()}
	}
	return &externalVectors{index: r.opts.VectorIndex, owner: owner, held: map[int64]bool{}}
}

type ownVectors struct{ *vector.Index }

func (v ownVectors) put(_ context.Context, num int64, values []float32) error {
	return v.Put(num, values)
}

func (ownVectors) settle(context.Context) error { return nil }

func (v ownVectors) compare(
	ctx context.Context, query []float32, q vector.Query,
) ([]vector.Hit, func([]int64) map[int64]float32, error) {
	hits, err := v.Search(ctx, query, q)
	return hits, func(nums []int64) map[int64]float32 {
		cosines, _ := v.Similarity(query, nums) // Search has checked the query
		return cosines
	}, err
}

// externalVectors is one owner's part of a [VectorIndex]. Removals wait for settle, since they come under a lock.
type externalVectors struct {
	index VectorIndex
	owner string

	mu      sync.Mutex
	held    map[int64]bool
	removed []int64
	cleared bool // of what an earlier load has left
}

func (v *externalVectors) Len() int {
	v.mu.Lock()
	defer v.mu.Unlock()
	return len(v.held)
}

func (v *externalVectors) Remove(nums ...int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, num := range nums {
		if v.held[num] {
			delete(v.held, num)
			v.removed = append(v.removed, num)
		}
	}
}

func (v *externalVectors) settle(ctx context.Context) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.cleared && len(v.removed) == 0 {
		return nil
	}
	err := v.index.Remove(ctx, v.owner, v.removed...)
	if err == nil {
		v.cleared, v.removed = true, nil
	}
	return err
}

func (v *externalVectors) put(ctx context.Context, num int64, values []float32) error {
	if err := v.settle(ctx); err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.held[num] = true
	return v.index.Put(ctx, v.owner, num, values)
}

func (v *externalVectors) compare(
	ctx context.Context, query []float32, q vector.Query,
) (hits []vector.Hit, _ func([]int64) map[int64]float32, err error) {
	cosines, err := v.index.Similarities(ctx, v.owner, query)
	nearer := func(a, b int64) int { return cmp.Or(cmp.Compare(cosines[b], cosines[a]), cmp.Compare(b, a)) }
	for _, num := range slices.SortedFunc(maps.Keys(cosines), nearer) {
		if len(hits) < q.K && q.Keep(num) {
			hits = append(hits, vector.Hit{Num: num, Score: cosines[num]})
		}
	}
	return hits, func([]int64) map[int64]float32 { return cosines }, err
}
