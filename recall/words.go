package recall

import (
	"math"
	"slices"
)

// A search by words has two steps. The first adds up plain BM25 scores, and keeps the best items as
// seeds. The second scores the seeds and the turns around them in full.

// seeds is how many items the first step keeps. Half as many are faster, and lose 0.002 of recall@10.
const seeds = 64

// postingBudget bounds the first step: once it has enough items, it leaves common terms to the second.
const postingBudget = 24_000

// reach is how many turns on each side a match counts for.
const reach = 4

// strength is BM25's measure of how much an item is about a term.
func (s *search) strength(p posting) float32 {
	count := float32(p.count())
	return count * (saturation + 1) / (count + s.norm[0] + s.norm[1]*float32(s.briefs[p.slot()].length))
}

// gather makes candidates of the n items that match best.
func (s *search) gather(n int) {
	s.norm = [2]float32{saturation * (1 - lengthNorm), saturation * lengthNorm * float32(len(s.items)) / float32(max(s.length, 1))}
	s.touched = s.touched[:0]
	spent, usable, checked := 0, 0, 0
	for _, t := range s.terms {
		if spent+len(t.list) > postingBudget {
			for ; usable < n && checked < len(s.touched); checked++ {
				if at := s.touched[checked]; s.usable(at) && (s.briefs[at].flags&isMemory == 0 || s.wanted(at)) {
					usable++
				}
			}
			if usable >= n {
				continue
			}
		}
		spent += len(t.list)
		s.addUp(t.list, t.weight)
	}
	list := shortlist{n: n, kept: make([]scored, 0, 3*n)}
	if s.forModel {
		list.thin = func(kept []scored) []scored { return s.thinSeeds(kept, n) }
	}
	sums, most := s.sums, s.mostFactor()
	for _, at := range s.touched {
		score := sums[at]
		if sums[at] = 0; score <= 0 || score*most*s.mostByDate(at) < list.least {
			continue
		}
		if !s.usable(at) {
			continue
		}
		if score *= s.speakerFactor(at); s.briefs[at].flags&isMemory != 0 {
			score *= 1 + memoryBoost
		}
		if score*s.mostByDate(at)*(1.001+whenBoost*s.weights.time) < list.least { // spares a read of the item
			continue
		}
		if score *= s.timeFactor(at); score >= list.least && s.wanted(at) {
			list.add(scored{at, score, s.items[at].num})
		}
	}
	for _, seed := range list.cut() {
		s.candidate(seed.slot)
	}
}

// addUp adds a term's matches to the sums.
func (s *search) addUp(list []posting, weight float32) {
	n := len(s.touched)
	touched, sums, briefs := slices.Grow(s.touched, len(list))[:n+len(list)], s.sums, s.briefs
	weight, base, slope := weight*(saturation+1), s.norm[0], s.norm[1]
	for _, p := range list {
		at, count := p.slot(), float32(p.count())
		sum := sums[at]
		if touched[n] = at; math.Float32bits(sum) == 0 { // so written, it needs no branch
			n++
		}
		sums[at] = sum + weight*count/(count+base+slope*float32(briefs[at].length))
	}
	s.touched = touched[:n]
}

// thinSeeds drops repeats, and keeps a question that is asked often from taking all n seeds.
func (s *search) thinSeeds(kept []scored, n int) []scored {
	kept = distinct(s, kept, func(e *scored) slot { return e.slot }, (*scored).before)
	if !s.direct || len(kept) <= n {
		return kept
	}
	askings := 0
	return slices.DeleteFunc(best(kept, len(kept), (*scored).before), func(e scored) bool {
		if s.asking(e.slot) == none {
			return false
		}
		askings++
		return askings > n/2
	})
}

// mostFactor bounds what gather multiplies a score by, dates apart.
func (s *search) mostFactor() float32 {
	most := 1 + s.mostFavour*s.weights.speaker
	if len(s.notes) > 0 {
		most *= 1 + memoryBoost
	}
	if s.when {
		most *= 1 + whenBoost*s.weights.time
	}
	return most * 1.001
}

// surround makes candidates of the turns around the present ones.
func (s *search) surround() {
	if s.weights.neighbours == 0 {
		return
	}
	for i := range len(s.found) {
		it := &s.items[s.found[i].slot]
		for step, prev, next := 0, it.prev, it.next; step < reach; step++ {
			if prev != none {
				if s.usable(prev) {
					s.candidate(prev)
				}
				prev = s.items[prev].prev
			}
			if next != none {
				if s.usable(next) {
					s.candidate(next)
				}
				next = s.items[next].next
			}
		}
	}
}

// A surrounding lists the candidates after a turn and then those before it, nearest first.
type surrounding [2 * reach]struct {
	place  int32   // as in [scratch]; 0 if there is none
	weight float32 // how much a match in the turn counts there
}

func (s *search) surroundings() []surrounding {
	s.around = append(s.around[:0], make([]surrounding, len(s.found))...)
	around := s.around
	if s.weights.neighbours == 0 {
		return around
	}
	for i := range s.found {
		c := &s.found[i]
		it := &s.items[c.slot]
		for side, weight := range [2]float32{nextWeight, previousWeight} {
			other := it
			for step := range reach {
				at := other.next
				if side == 1 {
					at = other.prev
				}
				if at == none {
					break
				}
				other = &s.items[at]
				w := weight
				if s.sameVoice(at, c.slot) {
					w *= sameWeight
				} else if side+step == 0 && c.flags&asks != 0 {
					w += answerWeight
				}
				hours := float32(max(other.time-it.time, it.time-other.time)) / 3600
				around[i][side*reach+step].place = s.places[at]
				around[i][side*reach+step].weight = w / (1 + hours/pauseHours)
				weight *= stepWeight
			}
		}
	}
	return around
}

// match scores the candidates, which must be in order of slot. Each term counts once
// for a turn, by its best match there or nearby, so that turns which complete each other win.
// A match in a memory is one in its proofs too.
func (s *search) match(around []surrounding, proofs [][]int32) {
	type tally struct{ own, best, sum float32 }
	tallies := make([]tally, len(s.found))
	var matched, reached []int32
	matches := func(i int32, strength float32) {
		if tallies[i].own == 0 {
			matched = append(matched, i)
		}
		tallies[i].own = max(tallies[i].own, strength)
	}
	count := func(i int32, strength float32) {
		t := &tallies[i]
		if t.sum == 0 {
			reached = append(reached, i)
		}
		t.best, t.sum = max(t.best, strength), t.sum+strength
	}
	var ids interned[int32]
	sessionOf := make([]int32, len(s.found))
	for i, last := 0, int32(-1); i < len(s.found); i++ {
		if session := s.items[s.found[i].slot].session; session == last {
			sessionOf[i] = sessionOf[i-1]
		} else {
			sessionOf[i], last = ids.id(session), session
		}
	}
	sessions, sessionBest := make([]float32, len(ids.values)), make([]float32, len(ids.values))

	for _, t := range s.terms {
		s.eachMatch(t.list, func(i int32, p posting) {
			c, strength := &s.found[i], t.weight*s.strength(p)
			c.proof, c.share, c.whole = c.proof+t.proof, c.share+t.share, c.whole+t.whole
			if t.linked {
				c.graph += strength
				return
			}
			if strength <= 0 {
				return
			}
			if matches(i, strength); c.flags&isMemory != 0 {
				for _, place := range proofs[i] {
					matches(place, strength)
				}
			}
		})
		for _, i := range matched {
			strength := tallies[i].own
			count(i, strength)
			sessionBest[sessionOf[i]] = max(sessionBest[sessionOf[i]], strength)
			for _, n := range &around[i] {
				if n.place > 0 && n.weight > 0 {
					count(n.place-1, strength*n.weight)
				}
			}
		}
		for _, i := range reached {
			t, c := tallies[i], &s.found[i]
			c.words += t.own
			c.neighbours += t.best - t.own + restWeight*(t.sum-t.best)
			tallies[i] = tally{}
		}
		matched, reached = matched[:0], reached[:0]
		for i, strength := range sessionBest {
			sessions[i], sessionBest[i] = sessions[i]+strength, 0
		}
	}
	for i := range s.found {
		if c := &s.found[i]; c.flags&isMemory == 0 && c.words+c.neighbours > 0 {
			c.neighbours += sessionWeight * (sessions[sessionOf[i]] - c.words)
			c.words *= 1 + sessionWeight
		}
	}
}

// eachMatch calls f for each candidate that list holds, walking whichever of the two is cheaper.
func (s *search) eachMatch(list []posting, f func(i int32, p posting)) {
	if len(list) < 12*len(s.found) {
		for _, p := range list {
			if place := s.places[p.slot()]; place > 0 {
				f(place-1, p)
			}
		}
		return
	}
	for i := 0; i < len(s.found) && len(list) > 0; i++ {
		at := s.found[i].slot
		if list[0].slot() < at {
			list = seek(list, at)
		}
		if len(list) > 0 && list[0].slot() == at {
			f(int32(i), list[0])
		}
	}
}

// episodeHits is how many of the best messages say when the query's topic was in the air.
const episodeHits = 16

// favourEpisodes raises a match that was said within days of the best other ones, as one event leaves many messages.
func (s *search) favourEpisodes() {
	type lead struct {
		num, time int64
		weight    float32
	}
	leads := make([]lead, 0, len(s.found))
	for _, c := range s.found {
		if square := c.score * c.score; c.flags&isMemory == 0 {
			leads = append(leads, lead{c.num, s.items[c.slot].time, square * square})
		}
	}
	leads = best(leads, episodeHits, func(a, b *lead) bool { return a.weight > b.weight || a.weight == b.weight && a.num > b.num })
	var all float32
	for _, l := range leads {
		all += l.weight
	}
	for i := range s.found {
		c, near := &s.found[i], float32(0)
		if all == 0 || c.flags&isMemory != 0 || c.words+c.neighbours == 0 {
			continue
		}
		said := s.items[c.slot].time
		for _, l := range leads {
			if l.num != c.num {
				near += l.weight / (1 + float32(max(said-l.time, l.time-said))/(episodeDays*day))
			}
		}
		gain := c.score * episodeBoost * min(s.weights.neighbours, 1) * near / all
		c.score, c.neighbours = c.score+gain, c.neighbours+gain/(c.speaker*c.time*c.manner)
	}
}
