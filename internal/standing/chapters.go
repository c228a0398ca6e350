package standing

import (
	"slices"
	"time"

	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// LeastPeriod is how many memories are worth a chapter's model call.
const LeastPeriod = 40

const (
	mostPeriod    = 400
	leastChapters = 3  // that are worth joining
	chapterShare  = 20 // hundredths of the budget, past which old chapters are joined
)

// A Period is a run of old memories, or of old chapters, that one chapter could stand for.
// They are all equally visible, so the chapter hides nothing from a view that could see a part.
type Period struct {
	Lines    []Line
	Versions map[string]int64 // by id
	Span     memory.Span
	Tokens   int // the size that the chapter should have
}

// Periods returns what should be condensed next, the most useful first, each of at most limit tokens.
// There is none while all memories fit. Standing facts and the recent past are in none.
func (p *Page) Periods(limit int) (periods []Period) {
	if !p.full {
		return nil
	}
	cited, newest := map[string]bool{}, time.Time{}
	for _, e := range p.snapshot.all {
		if !p.snapshot.shows(e, p.rules) {
			continue
		}
		if e.Mentioned.After(newest) {
			newest = e.Mentioned
		}
		for _, id := range e.DerivedFrom {
			cited[id] = cited[id] || e.Kind == memory.Chapter
		}
	}
	var chapters, memories []*entry
	chapterTokens := 0
	for _, e := range p.snapshot.all {
		switch {
		case cited[e.ID] || e.Pool != p.rules.View.Scope.Pool || !p.snapshot.shows(e, p.rules):
		case e.Kind == memory.Chapter:
			chapters, chapterTokens = append(chapters, e), chapterTokens+e.cost+2*leastLine
		case e.section(p.rules.Now) == story && !e.Core && newest.Sub(e.date) >= recentPast:
			memories = append(memories, e)
		}
	}
	if chapterTokens > p.rules.Tokens*chapterShare/100 {
		for _, class := range byAccess(chapters) {
			if len(class) >= leastChapters {
				periods = append(periods, p.period(thinnest(class), limit))
			}
		}
	}
	for _, class := range byAccess(memories) {
		if len(class) >= LeastPeriod {
			periods = append(periods, p.period(class[:min(len(class), mostPeriod)], limit))
		}
	}
	return slices.DeleteFunc(periods, func(period Period) bool { return len(period.Lines) < 2 })
}

// byAccess groups entries by who may see them, the largest group first.
func byAccess(entries []*entry) (classes [][]*entry) {
	places := map[memory.Access]int{}
	for _, e := range entries {
		i, ok := places[e.access]
		if !ok {
			i, places[e.access], classes = len(classes), len(classes), append(classes, nil)
		}
		classes[i] = append(classes[i], e)
	}
	slices.SortStableFunc(classes, func(a, b []*entry) int { return len(b) - len(a) })
	return classes
}

// thinnest returns the neighbouring chapters that cover the least time, so that no period is condensed far more than the rest.
func thinnest(chapters []*entry) (run []*entry) {
	length := func(run []*entry) time.Duration { return run[len(run)-1].Occurred.To.Sub(run[0].date) }
	for i := range len(chapters) - leastChapters + 1 {
		if next := chapters[i : i+leastChapters]; run == nil || length(next) < length(run) {
			run = next
		}
	}
	return run
}

func (p *Page) period(entries []*entry, limit int) Period {
	period := Period{Versions: map[string]int64{}, Span: memory.Span{From: entries[0].date}, Tokens: min(max(p.rules.Tokens/40, 50), 200)}
	for _, e := range entries {
		line := e.line(p.writer)
		if limit -= tokens.Count(line.Text) + 1; limit < 0 {
			break
		}
		period.Lines, period.Versions[e.ID] = append(period.Lines, line), e.Version
		period.Span.To = slices.MaxFunc([]time.Time{period.Span.To, e.Occurred.To, e.date.Add(time.Second)}, time.Time.Compare)
	}
	return period
}
