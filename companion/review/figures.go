package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/numbers"
	"github.com/companion-go/companion/memory"
)

// inventsNumber reports whether c's summary has a number that neither the messages nor the related memories give.
func (b *builder) inventsNumber(p proposal, c memory.Content, ss sources) bool {
	texts, spans := []string{b.owner.Name}, []memory.Span{c.Occurred, c.Planned}
	for _, m := range slices.Concat(b.earlier, b.lines) {
		texts = append(texts, m.Text, m.Speaker)
	}
	for _, m := range b.shown {
		if kept(m.Summary, c.Summary, b.commonWords(ss[0])) > 0 {
			texts, spans = append(texts, m.Summary), append(spans, m.Occurred, m.Planned)
		}
	}
	for _, s := range ss {
		if span, ok := modelsReading(p.date, s.Time); ok && bare(p.when) != "" && strings.Contains(bare(s.Text), bare(p.when)) {
			texts, spans = append(texts, p.date, span.From.Format("15.04 3.04")), append(spans, span)
		}
		spans = append(spans, memory.Span{From: s.Time, To: s.Time.Add(time.Second)})
		for _, m := range eitherWay(s.Text, s.Time) {
			spans = append(spans, memory.Span{From: m.From, To: m.To})
		}
	}
	span := cmp.Or(c.Occurred, c.Planned)
	for _, day := range []time.Time{ss.latest(), span.From, span.To.Add(-time.Second)} {
		if day.Year() > 1 {
			texts = append(texts, day.Format(time.DateOnly))
		}
	}
	// A date may be worked out rather than said: "the day before yesterday" gives 6 October.
	for _, m := range eitherWay(c.Summary, ss.latest()) {
		if slices.ContainsFunc(spans, func(s memory.Span) bool { return s.From.Before(m.To) && m.From.Before(s.To) }) {
			texts = append(texts, m.From.Format(time.DateOnly), m.To.Add(-time.Second).Format(time.DateOnly))
		}
	}
	return numbers.Unsupported(c.Summary, strings.Join(texts, "\n"))
}

// eitherWay returns the times in text, read as past and as coming.
func eitherWay(text string, now time.Time) []dates.Mention {
	return append(dates.Find(text, now, dates.Past), dates.Find(text, now, dates.Future)...)
}
