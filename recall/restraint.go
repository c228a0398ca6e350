package recall

import (
	"cmp"
	"slices"
	"strings"
)

// What matches is not always worth a model's tokens: it may be known already, or painful, or the same question again.

// restrain takes the relevance from the candidates that a turn should not bring up on the proof that they have.
// A deliberate search is not restrained.
func (s *search) restrain(leastCosine float32, hops map[slot]float32) {
	if s.Asked {
		return
	}
	for i := range s.found {
		c := &s.found[i]
		if !c.relevant || c.flags&isMemory != 0 && s.isShown(c.slot) {
			continue
		}
		meant := c.cosine >= (1+leastCosine)/2
		if s.restsOn(c.slot, s.isSensitive) {
			asked := s.direct && s.said.self && c.whole > 0 && c.share >= mostShare
			c.relevant = c.whole >= 2 && c.proof >= 2*enoughProof || meant || asked || s.foreseen(c.slot)
		}
		if s.restsOn(c.slot, s.isShown) {
			c.relevant = c.relevant && (s.direct && meant || s.wantsDetail(c, hops))
		}
	}
}

// wantsDetail reports whether a planner looks for what a message says, or a question does: one that has little else
// for a topic, or is about the asker or about someone whom the graph knows.
func (s *search) wantsDetail(c *candidate, hops map[slot]float32) bool {
	reached := func(at slot) bool { return hops[at] > 0 }
	return c.whole > 0 && (len(s.Also) > 0 || s.direct && c.share >= enoughShare &&
		(c.share >= mostShare || c.whole >= 2 || s.said.self || s.restsOn(c.slot, reached)))
}

// restsOn reports whether is holds for an item or a memory that quotes it, or likewise for the message it replies to.
func (s *search) restsOn(at slot, is func(slot) bool) bool {
	if is(at) || slices.ContainsFunc(s.quotedBy[s.items[at].num], is) {
		return true
	}
	prev := s.repliesTo(at)
	return prev != none && s.restsOn(prev, is)
}

// repliesTo returns the user's message that a message of the assistant follows, or none.
func (s *search) repliesTo(at slot) slot {
	if prev := s.items[at].prev; prev != none && s.briefs[at].flags&^s.briefs[prev].flags&byAssistant != 0 {
		return prev
	}
	return none
}

func (s *search) isSensitive(at slot) bool { return s.items[at].sensitive }

func (s *search) isShown(at slot) bool {
	return s.briefs[at].flags&isMemory != 0 && s.shown[s.notes[at].id]
}

// foreseen reports whether the query has a telling word of a situation in which a memory was said to matter.
func (s *search) foreseen(at slot) bool {
	n := s.notes[at]
	return n != nil && slices.ContainsFunc(s.terms, func(t term) bool {
		return t.whole == 1 && t.proof >= enoughProof && slices.Contains(n.situations, t.text)
	})
}

// maxQuestion is the size in bytes above which a message is taken to do more than ask.
const maxQuestion = 160

// onlyAsks reports whether a folded text is one short sentence that asks something.
func onlyAsks(text string) bool {
	if len(text) > maxQuestion || sentenceEnd(text) > 0 && sentenceEnd(text) < len(text) {
		return false
	}
	first, _, _ := strings.Cut(text, " ")
	return strings.HasSuffix(text, "?") || questionWords[first] || askingVerbs[first] ||
		first != "" && first[0] >= 0x80 && holdsAny(text, zhQuestions)
}

// asking returns the question of the asker's own that a message is or replies to, or none.
func (s *search) asking(at slot) slot {
	if prev := s.repliesTo(at); prev != none {
		at = prev
	}
	if !s.items[at].question || s.speakers[s.briefs[at].speaker].id != s.SpeakerID {
		return none
	}
	return at
}

// fadeAskings lowers the earlier askings of the query's question, in whatever words, and the replies to them. The first
// keeps its score, as its reply may be the answer. Each later one counts half as much as the one before.
func (s *search) fadeAskings() {
	if !s.direct {
		return
	}
	var askings []slot
	for _, c := range s.found {
		if c.share >= enoughShare && s.asking(c.slot) == c.slot {
			askings = append(askings, c.slot)
		}
	}
	slices.SortStableFunc(askings, func(a, b slot) int { return cmp.Compare(s.items[a].time, s.items[b].time) })
	for i := 0; i < len(s.found) && len(askings) > 1; i++ {
		c := &s.found[i]
		if before := slices.Index(askings, s.asking(c.slot)); before >= 0 {
			c.score, c.again = c.score*pow(0.5, float32(before)), true
		}
	}
}
