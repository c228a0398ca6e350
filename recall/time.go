package recall

const day = 24 * 60 * 60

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
	type entry struct {
		slot  slot
		score float32
	}
	var within []entry
	first, last := s.spans[0].from, s.spans[0].to
	for _, named := range s.spans {
		first, last = min(first, named.from), max(last, named.to)
	}
	for i, b := range s.briefs {
		at := slot(i)
		times := [][2]int64{{s.items[at].time, s.items[at].time + 1}}
		if b.flags&(isMemory|dead) == isMemory && len(s.notes[at].spans) > 0 {
			times = times[:0]
			for _, own := range s.notes[at].spans {
				times = append(times, [2]int64{own.From.Unix(), max(own.To.Unix(), own.From.Unix()+1)})
			}
		} else if times[0][0] < first || times[0][0] >= last {
			continue
		}
		var score float32
		for _, t := range times {
			for _, named := range s.spans {
				if t[0] < named.to && t[1] > named.from {
					score = max(score, named.weight*float32(b.length)/float32(b.length+8))
				}
			}
		}
		if b.flags&isMemory != 0 {
			score *= 2
		} else if b.flags&byAssistant != 0 {
			score /= 2
		}
		if score > 0 && s.usable(at) && s.wanted(at) {
			within = append(within, entry{at, score})
		}
	}
	for _, e := range best(within, n, func(a, b *entry) bool {
		return a.score > b.score || a.score == b.score && s.items[a.slot].num > s.items[b.slot].num
	}) {
		s.candidate(e.slot).dated = e.score * weight
	}
}
