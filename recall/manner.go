package recall

import (
	"math"
	"slices"
	"unicode/utf8"
)

// An opening holds the hashes of a message's first words, up to the first 0.
type opening [24]uint16

const openingHashes = 1 << 12

func openingOf(terms []string) (o opening) {
	n := 0
	for _, term := range terms {
		if _, size := utf8.DecodeRuneInString(term); size == len(term) {
			continue // a single character is shared by chance
		}
		var hash uint32
		for i := range len(term) {
			hash = (hash + uint32(term[i])) * 2654435761
		}
		if o[n], n = uint16(1+(hash>>16)%(openingHashes-1)), n+1; n == len(o) {
			break
		}
	}
	return o
}

// news returns the share of a message's opening that the turns before it do not hold. Who brings a thing up tells more than who echoes it.
func (s *search) news(at slot) float32 {
	// Each turn that is heard gets the next stamp. Candidates come in runs, in which only one more has to be heard.
	if prev := s.items[at].prev; prev != none && prev == s.lastNews {
		s.hear(prev)
	} else {
		var before [reach]slot
		for step := range before {
			if before[step] = prev; prev != none {
				prev = s.items[prev].prev
			}
		}
		for _, turn := range slices.Backward(before[:]) {
			s.hear(turn)
		}
	}
	s.lastNews = at
	var fresh, all float32
	for _, hash := range &s.openings[at] {
		if hash == 0 {
			break
		}
		if all++; s.heard[hash]+reach <= s.stamp {
			fresh++
		}
	}
	return fresh / (all + 1)
}

func (s *search) hear(turn slot) {
	if s.stamp++; turn == none || !s.usable(turn) {
		return
	}
	for _, hash := range &s.openings[turn] {
		s.heard[hash] = s.stamp
	}
}

// answers reports whether a message follows a question by someone else.
func (s *search) answers(at slot) bool {
	prev := s.items[at].prev
	return prev != none && s.briefs[prev].flags&inquires != 0 && !s.sameVoice(at, prev) && s.usable(prev)
}

func (s *search) sameVoice(a, b slot) bool {
	return s.briefs[a].speaker == s.briefs[b].speaker && (s.briefs[a].flags^s.briefs[b].flags)&byAssistant == 0
}

// mannerFactor prefers what tends to hold a fact, whatever the query.
func (s *search) mannerFactor(c *candidate) float32 {
	f := float32(1)
	if c.flags&outdated != 0 && !s.past && len(s.spans) == 0 {
		f = staleWeight
	}
	if c.flags&isMemory != 0 {
		return f * (1 + memoryBoost)
	}
	if c.flags&names != 0 {
		f *= 1 + namesBoost
	}
	if c.flags&firstPerson != 0 {
		f *= 1 + tellsBoost
	}
	if c.flags&recounts != 0 {
		f *= 1 + recountsBoost
	}
	if s.answers(c.slot) {
		f *= 1 + answersBoost
	}
	f *= 1 - echoWeight*(1-s.news(c.slot))
	if length := int(s.briefs[c.slot].length); length < len(shortFactors) {
		f *= shortFactors[length]
	}
	return f
}

// shortFactors holds, by its length, what a short message's score is multiplied by.
var shortFactors = func() (all [fullLength - 1]float32) {
	for length := range all {
		all[length] = pow(float32(length+1)/fullLength, lengthPower)
	}
	return all
}()

func pow(x, y float32) float32 { return float32(math.Pow(float64(x), float64(y))) }
