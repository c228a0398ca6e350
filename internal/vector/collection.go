package vector

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"github.com/philippgille/chromem-go"
)

// A collection is the exact table for small scopes.
type collection struct {
	// mu makes counting and querying one step: chromem-go refuses to be asked for more than it has.
	mu   sync.RWMutex
	docs *chromem.Collection
	nums map[int64][]float32 // shares the documents' vectors
}

func newCollection() (*collection, error) {
	// With no embedding function, chromem-go would fall back on a paid service.
	refuse := func(context.Context, string) ([]float32, error) {
		return nil, errors.New("the index takes vectors only")
	}
	docs, err := chromem.NewDB().CreateCollection("scope", nil, refuse)
	return &collection{docs: docs, nums: map[int64][]float32{}}, err
}

func documentID(num int64) string { return strconv.FormatInt(num, 10) }

func (c *collection) put(num int64, unit []float32) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.nums[num] = unit
	return c.docs.AddDocument(context.Background(), chromem.Document{ID: documentID(num), Embedding: unit})
}

func (c *collection) remove(num int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.nums, num)
	// Both filters must be nil, for an empty one matches every document. Deleting by id cannot fail.
	_ = c.docs.Delete(context.Background(), nil, nil, documentID(num))
}

func (c *collection) len() int { return c.docs.Count() }

// toScan copies c. No change may run beside it.
func (c *collection) toScan(width int) *scan {
	s := newScan(width)
	for num, unit := range c.nums {
		s.set(num, unit)
	}
	return s
}

func (c *collection) similarity(unit []float32, nums []int64, scores map[int64]float32) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for _, num := range nums {
		if other := c.nums[num]; other != nil {
			scores[num] = float32(dot(unit, other))
		}
	}
}

func (c *collection) search(ctx context.Context, unit []float32, q Query) ([]Hit, error) {
	results, err := c.rankAll(ctx, unit)
	if err != nil {
		return nil, err
	}
	var hits []Hit
	for _, r := range results {
		if r.Similarity < q.Min || len(hits) >= q.K && r.Similarity < hits[q.K-1].Score {
			break
		}
		num, err := strconv.ParseInt(r.ID, 10, 64)
		if err != nil {
			return nil, err
		}
		if q.keeps(num) {
			hits = append(hits, Hit{num, r.Similarity})
		}
	}
	return slices.Clip(best(hits, q.K)), nil
}

// rankAll ranks every document, because chromem-go's own filters know only string equality.
func (c *collection) rankAll(ctx context.Context, unit []float32) ([]chromem.Result, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if len(c.nums) == 0 {
		return nil, nil
	}
	results, err := c.docs.QueryEmbedding(ctx, unit, len(c.nums), nil, nil)
	return results, cmp.Or(err, ctx.Err()) // a cancelled query returns a part of the answer and no error
}
