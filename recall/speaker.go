package recall

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// regularShare is the part of all messages from which a speaker's name tells who spoke, not what about.
const regularShare = 0.15

// findSpeakers works out whose messages the query favours: those of the people whom it names, or else its speaker's own.
func (s *search) findSpeakers() {
	s.regulars, s.favour = map[string]bool{}, make([]float32, len(s.speakers))
	said := map[string]bool{}
	var initials [256]bool // spares most speakers the lookups
	for _, t := range s.said.tokens {
		said[t.term], initials[t.term[0]] = true, true
	}
	var named []int
	regulars := 0
	for i, who := range s.speakers {
		regular := s.isRegular(who)
		if regular {
			regulars++
		}
		if who.messages == 0 || len(who.terms) == 0 || !initials[who.terms[0][0]] || !s.isNamed(who, said) {
			continue
		}
		if !regular {
			s.favour[i] = guestBoost
			continue
		}
		named = append(named, i)
		for _, term := range who.terms {
			s.regulars[term] = true
		}
	}
	for _, i := range named {
		// To name the only one who talks much, or all who do, singles nobody out.
		if s.favour[i] = selfBoost; len(named) < regulars {
			s.favour[i] = speakerBoost
		}
	}
	s.self = s.said.self && len(named) == 0
	s.mostFavour = max(slices.Max(s.favour), selfBoost)
}

// isNamed reports whether the query names who: a Chinese name in full, a Western one by its first word or a short form.
func (s *search) isNamed(who speaker, said map[string]bool) bool {
	first := who.terms[0]
	if first[0] >= 0x80 {
		return !slices.ContainsFunc(who.terms, func(term string) bool { return !said[term] })
	}
	for n := len(first) - 1; n >= 3; n-- {
		if said[first[:n]] && strings.Contains(s.Text, strings.ToUpper(first[:1])+first[1:n]) {
			return true
		}
	}
	return said[first]
}

func (s *search) speakerFactor(at slot) float32 {
	f, who := s.briefs[at].flags, s.briefs[at].speaker
	boost := s.favour[who]
	if f&isMemory == 0 && boost == 0 && s.self && f&byAssistant == 0 && s.speakers[who].id == s.SpeakerID ||
		f&isMemory != 0 && s.self && s.notes[at].speakerID == s.SpeakerID {
		boost = selfBoost
	}
	return 1 + boost*s.weights.speaker
}

// withoutRegulars drops the names of regular speakers from a text. Nearly every vector holds one, so they blur its meaning.
func (s *search) withoutRegulars(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	rest := text
	for _, who := range s.speakers {
		if names := strings.Fields(who.name); len(names) > 0 && s.isRegular(who) {
			rest = withoutName(rest, names[0])
		}
	}
	return cmp.Or(strings.TrimSpace(rest), text)
}

func withoutName(text, name string) string {
	pattern := regexp.QuoteMeta(name)
	if name[0] < utf8.RuneSelf {
		pattern = `\b` + pattern + `\b`
	}
	found, err := regexp.Compile(`(?i)` + pattern + `('s|:)? ?`)
	if err != nil { // the name is not UTF-8
		return text
	}
	return found.ReplaceAllLiteralString(text, "")
}

func (s *search) isRegular(who speaker) bool {
	return float32(who.messages) >= regularShare*float32(len(s.slots)-len(s.notes))
}
