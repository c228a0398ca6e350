package vector

import (
	"errors"

	"github.com/companion-go/companion/internal/flat"
)

// Write saves the vectors whose numbers keep accepts. The index may change meanwhile.
func (ix *Index) Write(w *flat.Writer, keep func(num int64) bool) {
	var width int
	var blocks []*block
	if s := ix.current.Load(); s != nil {
		width, blocks = s.width, *s.blocks.Load()
	}
	w.Encode([2]int{width, len(blocks)})
	var kept block
	for _, b := range blocks {
		b.mu.RLock()
		kept.codes, kept.scales, kept.nums = append(kept.codes[:0], b.codes...), b.scales, b.nums
		b.mu.RUnlock()
		stride := len(kept.codes) / blockRows
		for row, num := range kept.nums {
			if !keep(num) {
				clear(kept.codes[row*stride:][:stride])
				kept.scales[row], kept.nums[row] = 0, 0
			}
		}
		flat.Write(w, kept.codes)
		flat.Write(w, kept.scales[:])
		flat.Write(w, kept.nums[:])
	}
}

// Read reads what [Index.Write] saved. Once the data is known to be sound, take puts it in the place of the index's vectors.
func (ix *Index) Read(r *flat.Reader) (take func()) {
	var size [2]int
	r.Decode(&size)
	s := &state{newScan(size[0]), size[0]}
	var blocks []*block
	for len(blocks) < size[1] && r.Err == nil {
		b := &block{codes: flat.Read[int8](r)}
		copy(b.scales[:], flat.Read[float32](r))
		copy(b.nums[:], flat.Read[int64](r))
		if blocks = append(blocks, b); r.Err == nil && len(b.codes) != blockRows*s.stride {
			r.Err = errors.New("a block of vectors has the wrong size")
		}
	}
	return func() {
		s.blocks.Store(&blocks)
		s.slots = make(map[int64]int32, len(blocks)*blockRows)
		for slot := range int32(len(blocks) * blockRows) {
			b, row := blocks[slot/blockRows], slot%blockRows
			if _, twice := s.slots[b.nums[row]]; twice || b.scales[row] == 0 { // it may have moved while it was saved
				b.scales[row], s.free = 0, append(s.free, slot)
			} else {
				s.slots[b.nums[row]] = slot
			}
		}
		if len(blocks) > 0 {
			ix.current.Store(s)
		}
	}
}

// Has reports whether num has a vector.
func (ix *Index) Has(num int64) bool {
	s := ix.current.Load()
	if s == nil {
		return false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, ok := s.slots[num]
	return ok
}
