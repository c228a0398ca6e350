// Package vector finds the nearest vectors of one scope, by cosine similarity.
//
// An index is a scan over one byte per dimension, whose best candidates are scored
// again from floats that the caller fetches. Nothing here is persistent: the
// store is the truth, and an index is filled from it.
package vector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// MaxWidth is the most dimensions that a vector may have.
const MaxWidth = 16384

var (
	// ErrWidth is returned for a vector that is too wide, or not as wide as the others.
	ErrWidth = errors.New("wrong vector width")
	// ErrZero is returned for a vector with no direction: empty, all zero, or not finite.
	ErrZero = errors.New("the vector is zero or not finite")
)

// A Query says what a search returns.
type Query struct {
	K   int     // the most hits
	Min float32 // the least similarity; -1 admits everything
	// Keep, if not nil, is asked before the best K are chosen. It runs on the
	// searching goroutine, with no lock of the index held.
	Keep func(num int64) bool
	// Fetch gives the original vectors of the best candidates. One that
	// it leaves out keeps its estimate. If nil, the scores are the scan's close estimates.
	Fetch func(ctx context.Context, nums []int64) (map[int64][]float32, error)
}

func (q Query) keeps(num int64) bool { return q.Keep == nil || q.Keep(num) }

// A Hit is a vector that a search found.
type Hit struct {
	Num   int64
	Score float32 // cosine similarity
}

// compare orders hits best first, and equals newest first.
func compare(a, b Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Num, a.Num))
}

// best sorts hits and cuts them to k.
func best(hits []Hit, k int) []Hit {
	slices.SortFunc(hits, compare)
	return hits[:min(k, len(hits))]
}

// An Index holds one vector per number. It is safe for concurrent use, and a
// search never waits for more than the change of a single vector.
type Index struct {
	writing sync.Mutex
	current atomic.Pointer[state] // nil until the first vector
}

type state struct {
	*scan
	width int
}

// New returns an empty index. Its first vector fixes its width.
func New() *Index { return &Index{} }

// Put adds or replaces the vector of num. It does not keep values.
func (ix *Index) Put(num int64, values []float32) error {
	unit, err := normalize(values)
	if err != nil {
		return err
	}
	ix.writing.Lock()
	defer ix.writing.Unlock()
	s := ix.current.Load()
	if s == nil {
		s = &state{newScan(len(unit)), len(unit)}
		ix.current.Store(s)
	}
	if err := s.fits(unit); err != nil {
		return err
	}
	s.set(num, unit)
	return nil
}

// Remove drops the vectors of nums. Unknown numbers are ignored.
func (ix *Index) Remove(nums ...int64) {
	ix.writing.Lock()
	defer ix.writing.Unlock()
	if s := ix.current.Load(); s != nil {
		for _, num := range nums {
			s.remove(num)
		}
	}
}

// Len returns the number of vectors.
func (ix *Index) Len() int {
	if s := ix.current.Load(); s != nil {
		return s.len()
	}
	return 0
}

// Search returns the vectors most similar to query, best first.
func (ix *Index) Search(ctx context.Context, query []float32, q Query) ([]Hit, error) {
	unit, err := normalize(query)
	if err != nil {
		return nil, err
	}
	s := ix.current.Load()
	if s == nil || q.K <= 0 {
		return nil, nil
	}
	if err := s.fits(unit); err != nil {
		return nil, err
	}
	return s.search(ctx, unit, q)
}

// Similarity scores query against those of nums that have a vector. The scores are close estimates.
func (ix *Index) Similarity(query []float32, nums []int64) (map[int64]float32, error) {
	unit, err := normalize(query)
	s := ix.current.Load()
	if err != nil || s == nil {
		return nil, err
	}
	if err := s.fits(unit); err != nil {
		return nil, err
	}
	scores := make(map[int64]float32, len(nums))
	s.similarity(unit, nums, scores)
	return scores, nil
}

func (s *state) fits(values []float32) error {
	if len(values) != s.width {
		return fmt.Errorf("%w: %d, but the index holds %d", ErrWidth, len(values), s.width)
	}
	return nil
}

// normalize returns a copy of values with length 1.
func normalize(values []float32) ([]float32, error) {
	if len(values) > MaxWidth {
		return nil, fmt.Errorf("%w: %d; the limit is %d", ErrWidth, len(values), MaxWidth)
	}
	length := math.Sqrt(dot(values, values))
	if length == 0 || math.IsNaN(length) || math.IsInf(length, 0) {
		return nil, ErrZero
	}
	unit, scale := make([]float32, len(values)), 1/length
	for i, v := range values {
		unit[i] = float32(float64(v) * scale)
	}
	return unit, nil
}

func dot(a, b []float32) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}
