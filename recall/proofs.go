package recall

import "slices"

// A memory and the messages that prove it say one thing in two wordings, so each helps the other to be found.

// maxProofs is how many of a memory's quotes, the latest, take part.
const maxProofs = 4

// proofsOf returns the usable messages that a memory quotes.
func (s *search) proofsOf(memory slot) (proofs []slot) {
	quotes := s.notes[memory].quotes
	for _, num := range quotes[max(len(quotes)-maxProofs, 0):] {
		if at, ok := s.slots[num]; ok && s.usable(at) && !slices.Contains(proofs, at) {
			proofs = append(proofs, at)
		}
	}
	return proofs
}

// bringProofs makes candidates of the messages that the memories among the candidates quote.
func (s *search) bringProofs() {
	for i := range len(s.found) {
		if c := s.found[i]; c.flags&isMemory != 0 {
			for _, at := range s.proofsOf(c.slot) {
				s.candidate(at)
			}
		}
	}
}

// bringMemories makes candidates of the memories that quote the messages among the candidates.
func (s *search) bringMemories() {
	for i := 0; i < len(s.found) && len(s.quotedBy) > 0; i++ {
		for _, at := range s.quotedBy[s.found[i].num] {
			if s.usable(at) {
				s.candidate(at)
			}
		}
	}
}

// proofs returns, for each candidate that is a memory, the places in found of its proofs. It is nil without memories.
func (s *search) proofs() (all [][]int32) {
	for i, c := range s.found {
		if c.flags&isMemory == 0 {
			continue
		}
		if all == nil {
			all = make([][]int32, len(s.found))
		}
		for _, at := range s.proofsOf(c.slot) {
			if s.places[at] > 0 {
				all[i] = append(all[i], s.places[at]-1)
			}
		}
	}
	return all
}

// rankWithProofs scores a memory as its best proof, which has the turns around it to gain from and has been lifted
// by the memory's words. Of several memories with that proof, the one that matches best by itself leads.
// A memory keeps most of its own score, as a hop or a vector may have found it alone.
func (s *search) rankWithProofs(proofs [][]int32) {
	own := make([]float32, len(proofs)) // for a message, the best score among its memories
	for i, places := range proofs {
		for _, place := range places {
			own[place] = max(own[place], s.found[i].score)
		}
	}
	for i, places := range proofs {
		c := &s.found[i]
		if len(places) == 0 || c.score == 0 {
			continue
		}
		best := float32(0)
		for _, place := range places {
			score := s.found[place].score * c.score / own[place]
			if len(s.notes[c.slot].spans) > 0 { // it counts by when it occurred, not by when it was told
				score *= c.time / s.found[place].time
			}
			best = max(best, score)
		}
		score := max(1.001*best, ownWeight*c.score)
		if score > c.score {
			c.neighbours += (score - c.score) / (c.speaker * c.time * c.manner)
		}
		c.score = score
	}
}

// deferRepeats lowers each candidate whose messages a better one cites already, and keeps the best n.
func (s *search) deferRepeats(found []candidate, n int, better func(a, b *candidate) bool) []candidate {
	if len(s.notes) == 0 {
		return best(found, n, better)
	}
	found = best(found, 4*n, better)
	cited := map[int64]bool{}
	for i, c := range found {
		sources := []int64{c.num}
		if c.flags&isMemory != 0 {
			sources = s.notes[c.slot].quotes
		}
		if len(sources) > 0 && !slices.ContainsFunc(sources, func(num int64) bool { return !cited[num] }) {
			found[i].score *= citedWeight
		}
		for _, num := range sources {
			cited[num] = true
		}
	}
	return best(found, n, better)
}
