package recall

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/companion-go/companion/memory"
)

// A search is one plan at work on one index. Its methods need the index's read lock.
type search struct {
	*index
	*plan
	weights weights

	allowed    []bool          // by access
	barred     flags           // items with any of these are left out
	live       map[uint64]bool // hashes of the texts that the model sees anyway
	shown      map[string]bool // [Query.Shown]
	regulars   map[string]bool // the name terms of those who say much of all that is said
	favour     []float32       // by speaker
	mostFavour float32
	self       bool // the query is about the one who asks

	terms   []term
	topical bool // the query has a topic besides names and dates
	norm    [2]float32

	blockMost []float32 // see [search.mostByDate]; 0 until it is asked for

	cutter      cutter
	termWeights map[string]float32 // for cutting passages

	lastNews slot // the last item that [search.news] was asked about

	*scratch
	found []candidate
}

// weights holds [Options.Weights] for the built-in signals.
type weights struct{ words, neighbours, speaker, time, graph, vectors float32 }

// A candidate is an item that some signal has brought up.
type candidate struct {
	slot  slot
	num   int64
	flags flags // with its standing

	// What each signal adds, and by what it multiplies.
	words, neighbours, graph, vectors, dated, added float32
	speaker, time, manner                           float32
	score                                           float32

	proof, share, whole float32 // see [term]
	again               bool    // see [search.fadeAskings]
	cosine              float32
	relevant            bool
}

// scratch holds an entry per slot, all zero between searches, and the table of [search.news].
type scratch struct {
	sums    []float32
	places  []int32 // one more than the index in found
	touched []slot

	unsorted, sorted []candidate // room for found
	around           []surrounding

	heard [openingHashes]uint64 // the stamp of the last turn that held each hash
	stamp uint64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newSearch(ix *index, p *plan, w weights) *search {
	s := &search{index: ix, plan: p, weights: w, barred: dead, lastNews: none}
	if p.NoMemories {
		s.barred |= isMemory
	}
	if p.forModel {
		s.barred |= withheld
		if !p.direct {
			s.barred |= frozen
		}
		s.live, s.shown = map[uint64]bool{}, make(map[string]bool, len(p.Shown))
		for _, id := range p.Shown {
			s.shown[id] = true
		}
		for _, text := range p.History {
			s.live[hashOf(text)] = true
		}
		if !p.Asked {
			s.live[hashOf(p.Text)] = true
		}
	}
	return s
}

// look brings the view's verdicts up to date with the index.
func (s *search) look() {
	for _, a := range s.accesses.values[len(s.allowed):] {
		s.allowed = append(s.allowed, s.view.Allows(a))
	}
}

// usable reports whether an item may take part in the search, if only as a neighbour or a hop.
func (s *search) usable(at slot) bool {
	b := s.briefs[at]
	switch {
	case !s.allowed[b.access], b.flags&s.barred != 0:
		return false
	case b.flags&isMemory != 0:
		return true
	case s.NoMessages, len(s.Kinds) > 0:
		return false
	case !s.forModel:
		return true
	case s.ReviewedOnly && b.flags&unreviewed != 0 && (s.Session == "" || s.sessions.values[s.items[at].session].Name != s.Session):
		return false
	}
	return s.standingOf(at)&s.barred == 0
}

// wanted reports whether a usable item may be a hit.
func (s *search) wanted(at slot) bool {
	if s.briefs[at].flags&isMemory == 0 {
		return len(s.live) == 0 || !s.live[s.items[at].hash]
	}
	n := s.notes[at]
	switch {
	case len(s.Kinds) > 0:
		return slices.Contains(s.Kinds, n.kind)
	case !s.forModel:
		return true
	case n.kind == memory.Expression, s.inBackground(at):
		return false
	}
	// A memory of the live turns alone repeats them, unless it has a warning to add.
	return s.briefs[at].flags&standing != 0 || slices.ContainsFunc(n.quotes, func(num int64) bool {
		quoted, ok := s.slots[num]
		return !ok || !s.live[s.items[quoted].hash]
	})
}

// inBackground reports whether a usable memory is shown whatever the query.
func (s *search) inBackground(at slot) bool {
	n := s.notes[at]
	return s.core[at] && s.forModel && !s.Asked && n.own == 0 && n.speakerID == s.SpeakerID &&
		n.kind != memory.Profile && n.kind != memory.Expression && !s.shown[n.id]
}

// candidate returns an item's entry, which it adds if need be. The pointer holds until the next call.
func (s *search) candidate(at slot) *candidate {
	if s.places[at] == 0 {
		s.found = append(s.found, candidate{slot: at, num: s.items[at].num, flags: s.briefs[at].flags | s.standingOf(at)})
		s.places[at] = int32(len(s.found))
	}
	return &s.found[s.places[at]-1]
}

// outside holds what the signals that do not need the index's lock have found, by Num.
type outside struct {
	similar    map[int64]float32                    // the nearest vectors
	similarity func(nums []int64) map[int64]float32 // nil without a vector of the query
	added      []addedScores
	least      float32 // see [Options.MinSimilarity]
}

type addedScores struct {
	name   string
	weight float32
	scores map[int64]float64
}

// rank returns at most limit candidates, best first.
func (s *search) rank(out outside, limit int) []candidate {
	s.look()
	s.scratch = scratches.Get().(*scratch)
	if n := len(s.items); len(s.sums) < n {
		s.sums, s.places = make([]float32, n+n/8), make([]int32, n+n/8)
	}
	s.found = s.unsorted[:0]
	s.findSpeakers()
	s.weigh()
	hops := s.walk()
	s.trimTerms()

	s.gather(max(seeds, 2*limit))
	s.gatherByTime(limit)
	for num := range out.similar {
		if at, ok := s.slots[num]; ok && s.usable(at) {
			s.candidate(at)
		}
	}
	s.bringProofs()
	s.surround()
	s.bringMemories()
	for at := range hops {
		s.candidate(at)
	}
	for _, a := range out.added {
		for num, score := range a.scores {
			if at, ok := s.slots[num]; ok && score > 0 && s.usable(at) {
				c := s.candidate(at)
				c.added += a.weight * float32(min(score, 1))
				c.relevant = c.relevant || score >= 0.5
			}
		}
	}
	s.sortFound()
	around := s.surroundings()
	proofs := s.proofs()
	s.match(around, proofs)
	s.fuse(out, hops, around)
	s.rankWithProofs(proofs)
	if s.forModel {
		s.judge(out.least, hops, around)
		s.fadeAskings()
	}
	s.bringUpToDate()
	for _, c := range s.found {
		s.places[c.slot] = 0
	}
	defer scratches.Put(s.scratch)
	return slices.Clone(s.choose(out, limit))
}

// sortFound puts the candidates in order of slot.
func (s *search) sortFound() {
	slots := s.touched[:0]
	for i := range s.found {
		slots = append(slots, s.found[i].slot)
	}
	slices.Sort(slots)
	s.sorted = s.sorted[:0]
	for i, at := range slots {
		s.sorted, s.places[at] = append(s.sorted, s.found[s.places[at]-1]), int32(i+1)
	}
	s.unsorted, s.found = s.found, s.sorted
}

// choose returns the best of the scored candidates.
func (s *search) choose(out outside, limit int) []candidate {
	found := slices.DeleteFunc(s.found, func(c candidate) bool {
		return !(c.score > 0) || s.forModel && !c.relevant || !s.wanted(c.slot)
	})
	better := func(a, b *candidate) bool { return a.score > b.score || a.score == b.score && a.num > b.num }
	if s.forModel {
		found = distinct(s, found, func(c *candidate) slot { return c.slot }, better)
		// Memories and messages are each held to their own best, as their scores are not alike.
		tops := map[flags]float32{}
		for _, c := range found {
			if !c.again {
				tops[c.flags&isMemory] = max(tops[c.flags&isMemory], c.score)
			}
		}
		enough := enoughScore
		if out.similarity != nil {
			enough /= 2 // vectors spread the scores out
		}
		found = slices.DeleteFunc(found, func(c candidate) bool { return c.score < enough*tops[c.flags&isMemory] })
		return best(found, limit, better) // the page leaves out what repeats
	}
	return s.deferRepeats(found, limit, better)
}

// distinct keeps the best of the messages in which one speaker says the same, so that what is said every day crowds nothing out.
func distinct[T any](s *search, all []T, slotOf func(*T) slot, before func(a, b *T) bool) []T {
	kept, places := all[:0], make(map[uint64]int, len(all))
	for i := range all {
		it := &s.items[slotOf(&all[i])]
		key := it.hash + uint64(s.briefs[slotOf(&all[i])].speaker)
		if at, ok := places[key]; !ok || it.session == 0 {
			places[key], kept = len(kept), append(kept, all[i])
		} else if before(&all[i], &kept[at]) {
			kept[at] = all[i]
		}
	}
	return kept
}

// fuse puts the signals on one scale, on which the best match by words is 1, and sets each score.
func (s *search) fuse(out outside, hops map[slot]float32, around []surrounding) {
	var top float32
	for _, c := range s.found {
		top = max(top, c.words+c.neighbours+c.graph)
	}
	top = cmp.Or(top, 1)
	for i := range s.found {
		c := &s.found[i]
		c.words *= s.weights.words / top
		c.neighbours *= s.weights.neighbours / top
		c.graph = (c.graph/top + hops[c.slot]*graphWeight) * s.weights.graph
		c.relevant = c.relevant || hops[c.slot] >= enoughHop
	}
	s.compare(out, around)
	for i := range s.found {
		c := &s.found[i]
		c.speaker, c.time = s.speakerFactor(c.slot), s.timeFactor(c.slot)*s.ageFactor(c.slot)
		c.manner = s.mannerFactor(c)
		c.score = (c.words + c.neighbours + c.graph + c.vectors + c.dated + c.added) * c.speaker * c.time * c.manner
	}
	s.favourEpisodes()
}

// judge settles which candidates are relevant in themselves, or stand right beside one that is.
func (s *search) judge(leastCosine float32, hops map[slot]float32, around []surrounding) {
	for i := range s.found {
		c := &s.found[i]
		worded := s.weights.words > 0 && (c.proof >= enoughProof || c.share >= enoughShare)
		if len(s.shown) > 0 && !s.Asked && c.flags&(isMemory|unreviewed) == 0 && c.whole == 0 {
			worded = false // review has kept what mattered, so loose characters are not worth a line
		}
		c.relevant = c.relevant || worded || c.cosine >= leastCosine || c.dated > 0
	}
	s.restrain(leastCosine, hops)
	var beside []int32
	for i, c := range s.found {
		if c.relevant && s.direct && s.weights.neighbours > 0 && s.wanted(c.slot) {
			beside = append(beside, around[i][0].place, around[i][1].place, around[i][reach].place, around[i][reach+1].place)
		}
	}
	for _, place := range beside {
		if place > 0 {
			if c := &s.found[place-1]; s.Asked || !s.restsOn(c.slot, s.isSensitive) {
				c.relevant = true
			}
		}
	}
}

// shares splits a candidate's score among the signals. A factor takes the part of the score that it added.
func (s *search) shares(c candidate, added []addedScores) []Share {
	speaker, time := max(c.speaker, 1), max(c.time, 1)
	sum := c.words + c.neighbours + c.graph + c.vectors + c.dated + c.added
	scale := 1 / (sum * speaker * time)
	boost := (1 - 1/(speaker*time)) / max(speaker+time-2, 1e-6)
	shares := []Share{{Words, float64(c.words * scale)}, {Neighbours, float64(c.neighbours * scale)},
		{Speaker, float64(boost * (speaker - 1))}, {Time, float64(c.dated*scale + boost*(time-1))},
		{Graph, float64(c.graph * scale)}, {Vectors, float64(c.vectors * scale)}}
	for _, a := range added {
		shares = append(shares, Share{a.name, float64(a.weight*scale) * min(a.scores[c.num], 1)})
	}
	return tidy(shares)
}

func tidy(shares []Share) []Share {
	for i := range shares {
		shares[i].Share = math.Round(shares[i].Share*1e4) / 1e4
	}
	shares = slices.DeleteFunc(shares, func(s Share) bool { return !(s.Share > 0) })
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Share, a.Share) })
	return shares
}
