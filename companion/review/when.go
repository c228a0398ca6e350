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

// smallHours is the hour until which "tomorrow" and "tonight" still count from the evening before.
const smallHours = 5

var (
	// linking matches the words that can stand around a time without changing it.
	linking   = regexp.MustCompile(`^(?:on|in|at|the|since|around|about|[在于从的]|左右|前后|开始|那天|期间|起)*$`)
	nightWord = regexp.MustCompile(`(?i)tomorrow|tonight|明[天早晚日]|[后後]天|今[晚夜]`)
)

// date sets when c occurred or is planned. The model points at the user's time words, and gives its own reading.
// Code's reading counts where it covers those words whole. With no such words in a quoted message, there is no date.
func date(c *memory.Content, p proposal, ss sources) {
	if p.yearly {
		c.Yearly = yearly(p, ss)
	}
	if c.Kind != memory.Fact && c.Kind != memory.Episode && c.Kind != memory.Thread || p.yearly {
		return
	}
	// The last message goes first, since it may correct the others.
	ss = slices.SortedStableFunc(slices.Values(ss), func(a, b source) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Num, a.Num)) })
	if p.when == "" && c.Kind != memory.Fact {
		p.when = leftOut(c.Summary, ss)
	}
	i := slices.IndexFunc(ss, func(s source) bool { return strings.Contains(bare(s.Text), bare(p.when)) })
	if i < 0 || bare(p.when) == "" {
		return
	}
	said := ss[i].Time
	span, read := modelsReading(p.date, said)
	lean := dates.Past
	past, _ := dates.Resolve(p.when, said, dates.Past)
	if read && !past.To.After(span.From) || !read && c.Kind == memory.Thread { // the model means a later one
		lean = dates.Future
	}
	from := said
	if word := nightWord.FindString(p.when); said.Hour() < smallHours && word != "" && (lean == dates.Past || !strings.ContainsAny(word, "今n")) {
		from = said.Add(-smallHours * time.Hour)
	}
	if m, ok := dates.Resolve(p.when, from, lean); ok && linking.MatchString(bare(p.when[:m.Start]+p.when[m.End:])) {
		span, read = memory.Span{From: m.From, To: m.To}, true
	}
	switch {
	case !read:
	case span.From.After(said), c.Kind == memory.Thread && span.To.After(said):
		c.Planned = span
	default:
		c.Occurred = span
	}
}

// yearly returns the day of the year that the time words name, or else the quotes, if they name just one.
func yearly(p proposal, ss sources) (found memory.Yearly) {
	for _, s := range ss {
		text := s.quote
		if bare(p.when) != "" && strings.Contains(bare(s.Text), bare(p.when)) {
			text = p.when
		}
		for _, m := range dates.Find(text, s.Time, dates.Future) {
			month, day, lunar := m.DayOfYear()
			if next := (memory.Yearly{Month: month, Day: day, Lunar: lunar}); month != 0 && next != found {
				if found != (memory.Yearly{}) {
					return memory.Yearly{}
				}
				found = next
			}
		}
	}
	return found
}

// leftOut returns the time words of a quote that the model has left out of its summary, as it is told to.
// A time that it has kept, in any spelling, may be a title or a comparison.
func leftOut(summary string, ss sources) string {
	for _, s := range ss {
		kept := dates.Find(summary, s.Time, dates.Past)
		for _, m := range slices.Backward(dates.Find(s.quote, s.Time, dates.Past)) {
			if !slices.ContainsFunc(kept, func(k dates.Mention) bool { return k.From.Equal(m.From) }) {
				return s.quote[m.Start:m.End]
			}
		}
	}
	return ""
}

// modelsReading reads a year, a month, a day or a time, or two of them around "..", in the zone of said.
func modelsReading(text string, said time.Time) (span memory.Span, ok bool) {
	first, last, _ := strings.Cut(strings.ReplaceAll(text, "~", ".."), "..")
	for i, end := range []string{first, cmp.Or(last, first)} {
		end = strings.Replace(strings.TrimSpace(end), "T", " ", 1)
		for layout, next := range map[string]func(time.Time) time.Time{
			"2006":             func(t time.Time) time.Time { return t.AddDate(1, 0, 0) },
			"2006-01":          func(t time.Time) time.Time { return t.AddDate(0, 1, 0) },
			time.DateOnly:      func(t time.Time) time.Time { return t.AddDate(0, 0, 1) },
			"2006-01-02 15:04": func(t time.Time) time.Time { return t.Add(time.Hour) },
		} {
			if t, err := time.ParseInLocation(layout, end, said.Location()); err == nil && i == 0 {
				span.From = t
			} else if err == nil {
				span.To = next(t)
			}
		}
	}
	return span, span.From.Year() >= 1900 && span.To.After(span.From) && span.To.Year() < 2200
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
