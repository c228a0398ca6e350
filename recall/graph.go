package recall

import (
	"maps"
	"slices"
	"strings"
)

// How much of an entity's weight passes along each kind of way.
const (
	askedEdge  = 0.9  // a relation whose type the query names
	otherEdge  = 0.35 // any other relation
	shadowEdge = 0.3  // two entities that one memory names, which states nothing about them
	aboutShare = 0.5  // from an entity to a memory that names it

	enoughHop = 0.3 // a memory that gets this much is relevant
	maxHops   = 2
	maxDegree = 128 // of an entity's memories, the newest so many are followed
	maxFront  = 16  // entities followed at each hop
)

// walk follows relations from the entities that the query names, and from its speaker, and returns the
// memories that it reaches. Every step goes through a memory that the search may use. The names at
// which it arrives join the query's terms, so that "my sister's dog" finds messages about Bobo.
func (s *search) walk() map[slot]float32 {
	if s.weights.graph == 0 || len(s.about) == 0 {
		return nil
	}
	asked := map[string]bool{}
	for _, t := range s.terms {
		asked[t.text] = true
	}
	front := map[string]float32{}
	for text := range asked {
		for _, key := range s.keys[text] {
			if !s.regulars[text] && !slices.ContainsFunc(strings.Fields(key), func(t string) bool { return !asked[t] }) {
				front[key] = 1
			}
		}
	}
	self := selfKey(s.SpeakerID)
	front[self] = 1

	reached, hops := map[string]float32{}, map[slot]float32{}
	for hop := 0; hop <= maxHops; hop++ {
		next := map[string]float32{}
		keys := best(slices.Collect(maps.Keys(front)), maxFront, func(a, b *string) bool {
			return front[*a] > front[*b] || front[*a] == front[*b] && *a < *b
		})
		for i := 0; i < len(keys) && i < 2*maxFront; i++ { // aliases join the list as they are met
			key, weight := keys[i], front[keys[i]]
			if weight <= reached[key] {
				continue
			}
			reached[key] = weight
			person := strings.HasPrefix(key, "@")
			memories := s.memoriesAbout(key, person, asked)
			// What is said of an entity that is everywhere says little.
			share := aboutShare * min(1, pow(8/float32(len(memories)+1), 0.5))
			for _, at := range memories {
				n := s.notes[at]
				way := weight
				if s.briefs[at].flags&outdated != 0 {
					way *= staleWeight
				}
				hops[at] = max(hops[at], way*share)
				for _, names := range n.entities {
					for _, name := range names {
						if !slices.Contains(names, key) {
							next[name] = max(next[name], way*shadowEdge*share/aboutShare)
						} else if way > front[name] {
							front[name], keys = way, append(keys, name)
						}
					}
				}
				if other := n.otherEnd(key); other != "" && hop < maxHops {
					if way *= otherEdge; n.isAsked(asked) {
						way *= askedEdge / otherEdge
					}
					hops[at], next[other] = max(hops[at], way), max(next[other], way)
				}
			}
		}
		front = next
	}
	s.linkNames(reached, asked)
	return hops
}

// memoriesAbout returns the usable memories that name an entity. Everything
// is about the user, so from a person only the relations that were asked for lead on.
func (s *search) memoriesAbout(key string, person bool, asked map[string]bool) (memories []slot) {
	for _, at := range slices.Backward(s.about[key]) {
		if (!person || s.notes[at].isAsked(asked)) && s.usable(at) {
			if memories = append(memories, at); len(memories) == maxDegree {
				break
			}
		}
	}
	return memories
}

func (n *note) isAsked(asked map[string]bool) bool {
	held := 0
	for _, term := range n.relation {
		if asked[term] {
			held++
		}
	}
	return held > 0 && 2*held >= len(n.relation)
}

func (n *note) otherEnd(key string) string {
	switch key {
	case n.from:
		return n.to
	case n.to:
		return n.from
	}
	return ""
}

// linkNames adds the names that the walk surely reached to the query's terms.
func (s *search) linkNames(reached map[string]float32, asked map[string]bool) {
	for _, key := range slices.Sorted(maps.Keys(reached)) {
		if reached[key] <= aboutShare || strings.HasPrefix(key, "@") {
			continue
		}
		texts := strings.Fields(key)
		part := reached[key] / float32(len(texts))
		for _, text := range texts {
			if list := s.list(text); !asked[text] {
				asked[text] = true
				s.terms = append(s.terms, term{text: text, list: list, linked: true, weight: part * s.rarity(len(list)), proof: part})
			}
		}
	}
}

// maxChain bounds how many replacements are followed from one memory.
const maxChain = 64

// bringUpToDate makes sure that what is outdated or disputed does not come alone. The memory
// that took its place, or the other side, may share no word with the query.
func (s *search) bringUpToDate() {
	for i := range len(s.found) {
		c := s.found[i]
		if c.flags&(outdated|disputed) == 0 || c.words+c.graph+c.vectors+c.added == 0 {
			continue
		}
		score := c.score * 0.9
		if c.flags&outdated != 0 && !s.past && len(s.spans) == 0 {
			score /= staleWeight
		}
		sources := s.quotedBy[c.num]
		if c.flags&isMemory != 0 {
			sources = []slot{c.slot}
		}
		for _, from := range sources {
			for _, at := range s.rivalsOf(from) {
				if !s.usable(at) {
					continue
				}
				other := s.candidate(at)
				if other.relevant = other.relevant || c.relevant; other.score == 0 {
					other.speaker, other.time, other.manner = 1, 1, 1
				}
				if other.score < score {
					other.graph += (score - other.score) / (other.speaker * other.time * other.manner)
					other.score = score
				}
			}
		}
	}
}

// rivalsOf returns the memory that now stands in the place of one, and those in conflict with it.
func (s *search) rivalsOf(from slot) []slot {
	n := s.notes[from]
	rivals := slices.Clone(s.disputedBy[n.id])
	for _, id := range n.conflicts {
		if at, ok := s.byID[id]; ok {
			rivals = append(rivals, at)
		}
	}
	for range maxChain {
		at, ok := s.byID[n.successor]
		if !ok {
			break
		}
		if n = s.notes[at]; n.own&outdated == 0 {
			return append(rivals, at)
		}
	}
	return rivals
}
