// Package dates finds dates and spans of time in Chinese and English text.
//
// Weeks start on Monday and seasons are those of the northern hemisphere. A date
// such as 3/4/2024, which has two readings, is not known.
package dates

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/script"
)

// Lean settles what a text leaves open: which "Friday", "the 5th" or "3月" is meant.
type Lean int

// Either lean takes the day, month or year in progress if that fits.
const (
	Past Lean = iota
	Future
)

// A Mention is a stretch of text that names the time from From up to, but not including, To.
type Mention struct {
	Start, End int // bytes of the text
	From, To   time.Time
	Clock      bool // it names a time of day
	Yearly     bool // it names no year, and fits the same part of any

	open  bool // the lean was needed
	lunar bool // it was said by the lunar calendar
}

// Resolve returns the first time that text names.
func Resolve(text string, now time.Time, lean Lean) (Mention, bool) {
	found := Find(text, now, lean)
	if len(found) == 0 {
		return Mention{}, false
	}
	return found[0], true
}

// Find returns the times that text names, in the order of the text. Days are those of now's zone.
func Find(text string, now time.Time, lean Lean) []Mention {
	at, text := moment{now, lean}, script.Simplify(text)
	var found []Mention
	var last match
	for _, m := range matches(text) {
		if len(found) > 0 && m.start < found[len(found)-1].End {
			continue
		}
		next, ok := m.resolve(at)
		if !ok {
			continue
		}
		next = withClock(text, next)
		if n := len(found) - 1; n >= 0 && next.Start < found[n].End && found[n].Clock {
			found[n] = next // "3pm tomorrow": the time of day belongs to this day
		} else if n >= 0 && isRange(text, found[n], next) {
			found[n] = join(found[n], next, last, m)
		} else {
			found = append(found, next)
		}
		last = m
	}
	return found
}

// A rule is one way of naming a time.
type rule struct {
	needs   []string // the pattern is tried only on a text that holds one of these
	pattern *regexp.Regexp
	read    func(m match, at moment) Mention // the zero Mention refuses the match
}

func newRule(needs, pattern string, read func(match, moment) Mention) rule {
	return rule{strings.Fields(needs), regexp.MustCompile("(?i)" + pattern), read}
}

// A match is a place where a rule's pattern fits.
type match struct {
	rule          *rule
	start, end    int
	text          string
	group         []string // in lower case
	before, after string   // the text around it
}

func (m match) resolve(at moment) (Mention, bool) {
	found := m.rule.read(m, at)
	found.Start, found.End = m.start, m.end
	return found, found.To.After(found.From)
}

// matches returns every match by its start, the longest first.
func matches(text string) []match {
	lower := strings.ToLower(text)
	var all []match
	for _, rules := range [][]rule{chinese(), english()} {
		for i := range rules {
			r := &rules[i]
			if !slices.ContainsFunc(r.needs, func(s string) bool { return strings.Contains(lower, s) }) {
				continue
			}
			for _, at := range r.pattern.FindAllStringSubmatchIndex(text, -1) {
				all = append(all, match{r, at[0], at[1], text[at[0]:at[1]], groups(text, at), text[:at[0]], text[at[1]:]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return all
}

func groups(text string, at []int) []string {
	group := make([]string, len(at)/2)
	for g := range group {
		if at[2*g] >= 0 {
			group[g] = strings.ToLower(text[at[2*g]:at[2*g+1]])
		}
	}
	return group
}

func isRange(text string, a, b Mention) bool {
	if b.Start < a.End {
		return false
	}
	switch strings.ToLower(strings.TrimSpace(text[a.End:b.Start])) {
	case "到", "至", "-", "–", "—", "~", "～", "until", "till", "through":
		return true
	case "to":
		return endsWith(text[:a.Start], "from") && !strings.Contains(strings.ToLower(text[max(0, a.Start-40):a.Start]), "move")
	case "and":
		return endsWith(text[:a.Start], "between")
	}
	return false
}

// join makes one span of two ends, each of which lends the other what it leaves open.
func join(a, b Mention, first, second match) Mention {
	if b.open {
		if again, ok := second.resolve(moment{a.From, Future}); ok && !b.Clock {
			b.To = again.To
		}
	} else if again, ok := first.resolve(moment{b.From, Past}); ok && a.open {
		a.From, a.To, a.Yearly = again.From, again.To, false
	}
	a.End = b.End
	if b.To.After(a.To) {
		a.To = b.To
	}
	return a
}

// endsWith reports whether text ends in one of the given words, case and spaces aside.
func endsWith(text string, words ...string) bool {
	text = strings.ToLower(strings.TrimRight(text[max(0, len(text)-24):], " "))
	return slices.ContainsFunc(words, func(w string) bool {
		rest, ok := strings.CutSuffix(text, w)
		return ok && (w[0] >= 0x80 || rest == "" || rest[len(rest)-1] < 'a' || rest[len(rest)-1] > 'z')
	})
}

func startsWithAny(text, runes string) bool {
	for _, r := range text {
		return strings.ContainsRune(runes, r)
	}
	return false
}
