package recall

import (
	"slices"
	"strings"
)

// regularShare is the part of all messages from which a speaker's name tells who spoke, not what about.
const regularShare = 0.15

// findSpeakers notes the regular speakers whom the query names, in full or by a short form.
func (s *search) findSpeakers() {
	s.regulars = map[string]bool{}
	named, some, all := make([]bool, len(s.speakers)), false, true
	for i, who := range s.speakers {
		if who.messages == 0 || len(who.terms) == 0 {
			continue
		}
		held := 0
		for _, term := range who.terms {
			if slices.ContainsFunc(s.said.tokens, func(t token) bool { return t.term == term }) {
				held++
			}
		}
		// A Western name is named by its first word; a Chinese one only as a whole.
		first := who.terms[0]
		named[i] = held == len(who.terms) || first[0] < 0x80 && slices.ContainsFunc(s.said.tokens, func(t token) bool {
			return t.term == first || len(first) >= 3 && len(t.term) >= 3 && s.capitalised(t) && strings.HasPrefix(first, t.term)
		})
		if regular := float32(who.messages) >= regularShare*float32(len(s.slots)); regular {
			all = all && named[i]
			for _, term := range who.terms {
				s.regulars[term] = s.regulars[term] || named[i]
			}
		}
		some = some || named[i]
	}
	if some && (!all || slices.Contains(named[1:], false) || s.speakers[0].messages > 0) {
		s.named = named
	}
}

// capitalised reports whether the query writes t as a name.
func (s *search) capitalised(t token) bool {
	return t.at > 0 && strings.Contains(s.Text, strings.ToUpper(t.term[:1])+t.term[1:])
}

func (s *search) speakerFactor(at slot) float32 {
	f := s.briefs[at].flags
	switch {
	case f&isMemory != 0:
		// A memory names its subject in words, and is not to fall behind its own source.
		if s.named != nil {
			return 1 + speakerBoost*s.weights.speaker/2
		} else if s.said.self && s.notes[at].speakerID == s.SpeakerID {
			return 1 + selfBoost*s.weights.speaker
		}
	case s.named != nil:
		if s.named[s.items[at].speaker] {
			return 1 + speakerBoost*s.weights.speaker
		}
	case s.said.self && f&byAssistant == 0 && s.speakers[s.items[at].speaker].id == s.SpeakerID:
		return 1 + selfBoost*s.weights.speaker
	}
	return 1
}
