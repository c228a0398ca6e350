package review

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/companion-go/companion/memory"
)

// A source is a quote that was found in a message.
type source struct {
	memory.Message
	quote   string
	earlier bool // the message is only context
}

type sources []source

var (
	gap        = regexp.MustCompile(`\.{3,}|…+|\[\*\*\*\]`)
	linePrefix = regexp.MustCompile(`^(?i:[me]\d+\s+)?(?i:user|assistant|用户|助手)\s*[:：]\s*`)
	aliasShape = regexp.MustCompile(`^(?i)[\[#(]?([a-z]?)(\d+)[\])]?$`)
)

// alias reads a name such as "m3", "M3" or "3" as an index.
func alias(name, letter string, count int) (int, bool) {
	match := aliasShape.FindStringSubmatch(name)
	if match == nil || !strings.EqualFold(match[1], letter) && (match[1] != "" || letter == "e") {
		return 0, false
	}
	n, err := strconv.Atoi(match[2])
	return n - 1, err == nil && n >= 1 && n <= count
}

// locate finds each citation's words. Those that are nowhere are left out.
func (r *reading) locate(citations []citation) (found sources) {
	for _, c := range citations {
		parts := []string{linePrefix.ReplaceAllString(c.quote, "")}
		if _, ok := r.find(c.message, parts[0], false); !ok {
			parts = gap.Split(parts[0], maxWords)
		}
		for _, part := range parts {
			s, ok := r.find(c.message, strings.TrimSpace(part), true)
			if ok && (len(parts) == 1 || len(bare(part)) >= 6) &&
				!slices.ContainsFunc(found, func(o source) bool { return o.Num == s.Num && o.quote == s.quote }) {
				found = append(found, s)
			}
		}
	}
	return found
}

// find looks for a quote in the message named and then, since models miscount, in the others.
func (r *reading) find(name, quote string, fuzzy bool) (source, bool) {
	var named, users, replies, earlier []source
	for i, m := range r.lines {
		n, ok := alias(name, "m", len(r.lines))
		switch s := (source{Message: m}); {
		case ok && n == i:
			named = append(named, s)
		case m.Role == memory.User:
			users = append(users, s)
		default:
			replies = append(replies, s)
		}
	}
	for i, m := range r.earlier {
		if n, ok := alias(name, "e", len(r.earlier)); ok && n == i {
			named = append(named, source{Message: m, earlier: true})
		} else {
			earlier = append(earlier, source{Message: m, earlier: true})
		}
	}
	candidates := slices.Concat(named, users, replies, earlier)
	for _, loose := range slices.Compact([]bool{false, fuzzy}) {
		for _, s := range candidates {
			var ok bool
			if s.quote, ok = align(s.Text, quote, loose); ok {
				s.quote = wholeClauses(s.Text, s.quote)
				return s, true
			}
		}
	}
	return source{}, false
}

func (ss sources) where(keep func(source) bool) sources {
	return slices.DeleteFunc(slices.Clone(ss), func(s source) bool { return !keep(s) })
}

func (ss sources) evidence() (evidence []memory.Evidence) {
	for _, s := range ss {
		evidence = append(evidence, memory.Evidence{Message: s.ID, Session: s.Session, Num: s.Num, Quote: s.quote})
	}
	return evidence
}

// latest returns when the last of the words were said.
func (ss sources) latest() (at time.Time) {
	for _, s := range ss {
		if s.Time.After(at) {
			at = s.Time
		}
	}
	return at
}

// quotedBy reports whether m rests on any of the same words.
func (ss sources) quotedBy(m *memory.Memory) bool {
	return slices.ContainsFunc(ss, func(s source) bool {
		return slices.ContainsFunc(m.Evidence, func(e memory.Evidence) bool {
			return e.Num == s.Num && (strings.Contains(e.Quote, s.quote) || strings.Contains(s.quote, e.Quote))
		})
	})
}
