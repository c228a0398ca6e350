package vector

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	blockRows = 256
	// lanes is how many dimensions the kernel takes in one step. Rows are padded to a multiple.
	lanes = 32
	// spare is the least number of candidates beyond K that are scored again.
	spare = 30
	// slack is well above the error of an estimate, so that Query.Min drops nothing early.
	slack = 0.02
)

// A scan holds the vectors of an index. Reading memory bounds a search, so it
// holds one byte per dimension and a scale per vector, in blocks that never move.
type scan struct {
	stride int
	blocks atomic.Pointer[[]*block]

	mu    sync.RWMutex // guards slots and free, and is held through every change; a search does not take it
	slots map[int64]int32
	free  []int32
}

type block struct {
	mu     sync.RWMutex
	codes  []int8
	scales [blockRows]float32 // zero marks a free row
	nums   [blockRows]int64
}

func newScan(width int) *scan {
	s := &scan{stride: (width + lanes - 1) / lanes * lanes, slots: map[int64]int32{}}
	s.blocks.Store(new([]*block))
	return s
}

func (s *scan) set(num int64, unit []float32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot, ok := s.slots[num]
	if !ok {
		slot = s.takeSlot()
		s.slots[num] = slot
	}
	var peak float32
	for _, v := range unit {
		peak = max(peak, v, -v)
	}
	s.change(slot, func(b *block, row int, codes []int8) {
		quantize(codes, unit, math.MaxInt8/peak)
		b.scales[row], b.nums[row] = peak/math.MaxInt8, num
	})
}

func (s *scan) remove(num int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot, ok := s.slots[num]
	if !ok {
		return
	}
	delete(s.slots, num)
	s.free = append(s.free, slot)
	s.change(slot, func(b *block, row int, codes []int8) {
		clear(codes)
		b.scales[row] = 0
	})
}

func (s *scan) len() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(s.slots)
}

func (s *scan) similarity(unit []float32, nums []int64, scores map[int64]float32) {
	query, sum := s.encode(unit), make([]int32, 1)
	s.mu.RLock()
	defer s.mu.RUnlock()
	blocks := *s.blocks.Load()
	for _, num := range nums {
		if slot, ok := s.slots[num]; ok {
			b, row := blocks[slot/blockRows], int(slot%blockRows)
			dots(sum, b.codes[row*s.stride:], query)
			scores[num] = b.decode(row, sum[0])
		}
	}
}

// encode keeps 16 bits of a query. Being a unit vector, it cannot overflow a 32-bit sum below MaxWidth.
func (s *scan) encode(unit []float32) []int16 {
	query := make([]int16, s.stride)
	quantize(query, unit, math.MaxInt16)
	return query
}

// decode turns a row's dot product with an encoded query into a similarity.
func (b *block) decode(row int, sum int32) float32 {
	return float32(sum) * b.scales[row] * (1.0 / math.MaxInt16)
}

func (s *scan) takeSlot() int32 {
	if last := len(s.free) - 1; last >= 0 {
		slot := s.free[last]
		s.free = s.free[:last]
		return slot
	}
	if blocks := *s.blocks.Load(); len(s.slots) == len(blocks)*blockRows {
		blocks = append(blocks, &block{codes: make([]int8, blockRows*s.stride)})
		s.blocks.Store(&blocks)
	}
	return int32(len(s.slots))
}

func (s *scan) change(slot int32, fn func(b *block, row int, codes []int8)) {
	b, row := (*s.blocks.Load())[slot/blockRows], int(slot%blockRows)
	b.mu.Lock()
	defer b.mu.Unlock()
	fn(b, row, b.codes[row*s.stride:][:s.stride])
}

func quantize[T int8 | int16](codes []T, values []float32, scale float32) {
	for i, v := range values {
		codes[i] = T(math.RoundToEven(float64(v * scale)))
	}
}

func (s *scan) search(ctx context.Context, unit []float32, q Query) ([]Hit, error) {
	if q.Fetch == nil {
		return s.estimate(ctx, unit, q)
	}
	wide := q
	wide.K, wide.Min = max(q.K, q.K+max(spare, q.K/2)), q.Min-slack
	candidates, err := s.estimate(ctx, unit, wide)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	nums := make([]int64, len(candidates))
	for i, c := range candidates {
		nums[i] = c.Num
	}
	originals, err := q.Fetch(ctx, nums)
	if err != nil {
		return nil, fmt.Errorf("fetch vectors: %w", err)
	}
	hits := candidates[:0]
	for _, hit := range candidates {
		if values := originals[hit.Num]; len(values) == len(unit) {
			hit.Score = float32(dot(unit, values) / math.Sqrt(dot(values, values)))
		}
		if hit.Score >= q.Min {
			hits = append(hits, hit)
		}
	}
	return best(hits, q.K), nil
}

// estimate answers q from the codes alone.
func (s *scan) estimate(ctx context.Context, unit []float32, q Query) ([]Hit, error) {
	query := s.encode(unit)
	var hits []Hit
	found, sums, floor := make([]Hit, 0, blockRows), make([]int32, blockRows), q.Min
	// Newest first, for recent vectors win ties.
	for _, b := range slices.Backward(*s.blocks.Load()) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, hit := range b.score(query, sums, floor, found) {
			if q.keeps(hit.Num) {
				hits = append(hits, hit)
			}
		}
		if len(hits)/2 >= q.K {
			hits = bestOnce(hits, q.K)
			if len(hits) == q.K {
				floor = hits[q.K-1].Score
			}
		}
	}
	return bestOnce(hits, q.K), nil
}

// bestOnce is best without repeats: a vector that was removed and put again during a search can be met twice.
func bestOnce(hits []Hit, k int) []Hit {
	seen := make(map[int64]bool, min(k, len(hits)))
	return slices.DeleteFunc(best(hits, len(hits)), func(h Hit) bool {
		if len(seen) == k || seen[h.Num] {
			return true
		}
		seen[h.Num] = true
		return false
	})
}

// score appends the rows of b that reach floor to found.
func (b *block) score(query []int16, sums []int32, floor float32, found []Hit) []Hit {
	b.mu.RLock()
	defer b.mu.RUnlock()
	dots(sums, b.codes, query)
	for row, sum := range sums[:blockRows] {
		if score := b.decode(row, sum); score >= floor && b.scales[row] != 0 {
			found = append(found, Hit{b.nums[row], score})
		}
	}
	return found
}
