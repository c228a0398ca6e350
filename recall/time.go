package recall

import "math"

const day = 24 * 60 * 60

// blockSlots is how many slots share a period. Items come mostly in order of time, so a date rules out whole blocks.
const blockSlots = 64

// A period holds the times of all messages in a block.
type period struct{ first, last int64 }

// widenPeriod takes in the item of the newest slot.
func (ix *index) widenPeriod(at slot) {
	if at%blockSlots == 0 {
		ix.periods = append(ix.periods, period{math.MaxInt64, math.MinInt64})
	}
	if it, p := &ix.items[at], &ix.periods[at/blockSlots]; it.session != 0 {
		p.first, p.last = min(p.first, it.time), max(p.last, it.time)
	}
}

// mostByDate bounds what the query's dates multiply an item's score by.
func (s *search) mostByDate(at slot) float32 {
	if len(s.spans) == 0 {
		return 1
	}
	if s.briefs[at].flags&isMemory != 0 {
		return 1 + timeBoost*s.weights.time
	}
	if s.blockMost == nil {
		s.blockMost = make([]float32, len(s.periods))
	}
	most := &s.blockMost[at/blockSlots]
	if *most == 0 {
		p := s.periods[at/blockSlots]
		*most = 1 + timeBoost*s.weights.time*s.overlap(p.first, p.last, daysAfter)
	}
	return *most
}

// nearness is 1 for an item of a time that the query names, and falls off around it.
// A memory counts by when it occurred or is planned, and only otherwise by when it was said.
func (s *search) nearness(at slot) (near float32) {
	if s.briefs[at].flags&isMemory != 0 && len(s.notes[at].spans) > 0 {
		for _, own := range s.notes[at].spans {
			near = max(near, s.overlap(own.From.Unix(), max(own.To.Unix()-1, own.From.Unix()), daysBefore))
		}
		return near
	}
	return s.overlap(s.items[at].time, s.items[at].time, daysAfter)
}

func (s *search) overlap(first, last int64, after float32) (near float32) {
	for _, named := range s.spans {
		var off float32
		if first >= named.to {
			off = (float32(first-named.to)/day + spanEdge) / after
		} else if last < named.from {
			off = (float32(named.from-last)/day + spanEdge) / daysBefore
		}
		near = max(near, named.weight/(1+off*off))
	}
	return near
}

func (s *search) timeFactor(at slot) float32 {
	f := float32(1)
	if len(s.spans) > 0 {
		f += timeBoost * s.weights.time * s.nearness(at)
	}
	if b := s.briefs[at]; s.when && (b.flags&tellsTime != 0 || b.flags&isMemory != 0 && len(s.notes[at].spans) > 0) {
		f *= 1 + whenBoost*s.weights.time
	}
	return f
}

// ageFactor lets the newer of two equal matches win. Half of the loss comes in the first half year.
func (s *search) ageFactor(at slot) float32 {
	age := float32(max(s.Now.Unix()-s.items[at].time, 0)) / day
	return 1 - ageWeight*min(s.weights.time, 1)*age/(age+180)
}

// gatherByTime brings up what belongs to the time that the query names, whatever its words: memories, then the longest messages.
func (s *search) gatherByTime(n int) {
	weight := s.weights.time
	if len(s.spans) == 0 || weight == 0 {
		return
	}
	if s.topical {
		// "What did I eat yesterday?" may share no word with its answer, and a few days hold little.
		named := s.spans[0]
		if named.to-named.from > 8*day || s.forModel && !s.said.self && named.to > s.Now.Unix() {
			return
		}
		weight *= datedWeight
	}
	list := shortlist{n: n}
	// worth is the score of an item that lies in a span of this weight.
	worth := func(at slot, part float32) float32 {
		b := s.briefs[at]
		score := part * float32(b.length) / float32(b.length+8)
		if b.flags&isMemory != 0 {
			return 2 * score
		} else if b.flags&byAssistant != 0 {
			return score / 2
		}
		return score
	}
	consider := func(at slot, part float32) {
		if score := worth(at, part); score > 0 && score >= list.least && s.usable(at) && s.wanted(at) {
			list.add(scored{at, score, s.items[at].num})
		}
	}
	for at, n := range s.notes {
		var part float32
		for _, own := range n.spans {
			part = max(part, s.named(own.From.Unix(), max(own.To.Unix()-1, own.From.Unix())))
		}
		if len(n.spans) == 0 {
			part = s.named(s.items[at].time, s.items[at].time)
		}
		consider(at, part)
	}
	for block, p := range s.periods {
		most := s.named(p.first, p.last)
		for at := slot(block * blockSlots); most > 0 && at < slot(min((block+1)*blockSlots, len(s.items))); at++ {
			if it := &s.items[at]; worth(at, most) >= list.least && it.session != 0 {
				consider(at, s.named(it.time, it.time))
			}
		}
	}
	for _, e := range list.cut() {
		s.candidate(e.slot).dated = e.score * weight
	}
}

// named returns the weight of the query's best span that touches the seconds from first to last, or 0.
func (s *search) named(first, last int64) (weight float32) {
	for _, named := range s.spans {
		if first < named.to && last >= named.from {
			weight = max(weight, named.weight)
		}
	}
	return weight
}
