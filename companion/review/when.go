package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/memory"
)

var (
	// relative matches time words whose meaning depends on when they are read.
	relative = regexp.MustCompile(`(?i)\b(yesterday|today|tomorrow|tonight|last|next|this|ago)\b|^in \w+ (day|week|month|year)|[昨今明前后去本这]|[上下]个?(周|月|星期|礼拜)`)
	year     = regexp.MustCompile(`\b(19|20)\d\d\b`)
	leadIn   = regexp.MustCompile(`(?i)(\s*\b(on|in|at|since)\s+|[于在]\s*|\s*)$`)
	willBe   = regexp.MustCompile(`(?i)\b(will|going to|gonna|plans?|planning|due|scheduled)\b|'ll\b|打算|计划|准备|将|要`)
)

// date sets when c occurred or is planned, from the user's own time words, and settles those in
// its text. A date that only the model gave is not believed.
func date(c *memory.Content, when string, ss sources) {
	lean := dates.Past
	if c.Kind == memory.Thread || c.Kind != memory.Episode && slices.ContainsFunc(ss, func(s source) bool { return willBe.MatchString(s.quote) }) {
		lean = dates.Future
	}
	c.Summary, c.Detail = settle(c.Summary, ss, lean), settle(c.Detail, ss, lean)
	if c.Kind != memory.Fact && c.Kind != memory.Episode && c.Kind != memory.Thread {
		return
	}
	m, said, ok := timeWords(when, ss, lean)
	switch span := (memory.Span{From: m.From, To: m.To}); {
	case !ok:
	case m.From.After(said), lean == dates.Future && m.To.After(said):
		c.Planned = span
	default:
		c.Occurred = span
	}
}

// timeWords finds the time that the model pointed at in the quoted messages, or else one inside the quotes.
// The last message goes first, since it may correct the others.
func timeWords(when string, ss sources, lean dates.Lean) (m dates.Mention, said time.Time, ok bool) {
	ss = slices.SortedStableFunc(slices.Values(ss), func(a, b source) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Num, a.Num)) })
	for _, s := range ss {
		meant, dated := dates.Resolve(when, s.Time, lean)
		for _, m := range dates.Find(s.Text, s.Time, lean) {
			words := bare(s.Text[m.Start:m.End])
			if dated && (strings.Contains(words, bare(when[meant.Start:meant.End])) || m.From.Equal(meant.From)) {
				return m, s.Time, true
			}
		}
	}
	for _, s := range ss {
		found := dates.Find(s.quote, s.Time, lean)
		if lean == dates.Future { // "today I booked it for Friday", "moved from the 5th to the 12th"
			slices.Reverse(found)
		}
		if len(found) > 0 {
			return found[0], s.Time, true
		}
	}
	return m, said, false
}

// settle writes dates in place of words such as "yesterday", and cuts out dates that nobody said.
func settle(text string, ss sources, lean dates.Lean) string {
	for _, m := range slices.Backward(dates.Find(text, ss.latest(), lean)) {
		words, said := text[m.Start:m.End], false
		for _, s := range ss {
			if strings.Contains(bare(s.Text), bare(words)) {
				if own, ok := dates.Resolve(words, s.Time, lean); ok {
					m.From, m.To = own.From, own.To
				}
				said = true
				break
			}
			said = said || slices.ContainsFunc(dates.Find(s.Text, s.Time, lean), func(o dates.Mention) bool {
				return m.From.Before(o.To) && !m.From.Before(o.From.Add(-24*time.Hour)) || o.From.Before(m.To) && !o.From.Before(m.From)
			})
		}
		switch {
		case said && relative.MatchString(words):
			text = text[:m.Start] + spanText(memory.Span{From: m.From, To: m.To}) + text[m.End:]
		case !said && (year.MatchString(words) || relative.MatchString(words)):
			text = leadIn.ReplaceAllString(text[:m.Start], "") + text[m.End:]
		}
	}
	return strings.Trim(text, " ,，")
}

// spanText writes a span as a day, a month, a year or a range of days, in no language.
func spanText(s memory.Span) string {
	first, last := s.From.Format(time.DateOnly), s.To.Add(-time.Nanosecond).Format(time.DateOnly)
	switch {
	case s.To.Sub(s.From) <= 25*time.Hour:
		return first
	case s.From.YearDay() == 1 && s.To.Equal(s.From.AddDate(1, 0, 0)):
		return s.From.Format("2006")
	case s.From.Day() == 1 && s.To.Equal(s.From.AddDate(0, 1, 0)):
		return s.From.Format("2006-01")
	}
	return first + "~" + last
}
