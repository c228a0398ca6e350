package standing

import (
	"context"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/memory"
)

// The memories that these return have no evidence, and none is under a boundary.

// A Day is a memory of a yearly date, with its next turn.
type Day struct {
	memory.Memory
	Date time.Time // as a [dates.Day]
	In   int       // days from now
	Died bool      // it is about someone who has died
	Over bool      // it is about a relation that has ended
}

// pick returns the entries that fit and are under no boundary.
func (s *snapshot) pick(fits func(*entry) bool) (found []*entry) {
	var bounds sight.Boundaries
	for _, e := range s.all {
		if e.Kind == memory.Boundary && e.level == sight.Current {
			bounds = append(bounds, e.Memory)
		} else if fits(e) {
			found = append(found, e)
		}
	}
	return slices.DeleteFunc(found, func(e *entry) bool { return bounds.Cover(e.Memory) })
}

// Days returns the days that come round within so many days from today, the nearest first.
func (l *Library) Days(ctx context.Context, r Rules, within int) (days []Day, err error) {
	s, err := l.snapshot(ctx, r.View)
	if err != nil {
		return nil, err
	}
	for _, e := range s.pick(func(e *entry) bool { return e.day.Month != 0 && e.level == sight.Current && s.shows(e, r) }) {
		d := Day{Memory: e.Memory, Date: dates.NextYearly(e.day.Month, e.day.Day, e.day.Lunar, r.Now)}
		d.Yearly, d.Died, d.Over = e.day, deathWords.MatchString(e.folded), partingWords.MatchString(e.folded)
		if d.In = int(d.Date.Sub(dates.Day(r.Now)).Hours() / 24); d.In < 0 || d.In > within {
			continue
		}
		for _, loss := range s.all { // one that the view hides still counts
			if (loss.Died || loss.Ended) && loss.level == sight.Current && loss.Fiction == e.Fiction && loss.SpeakerID == e.SpeakerID &&
				(loss == e || sight.Boundaries{sight.Loss(loss.Memory)}.Cover(e.Memory)) {
				d.Died, d.Over = d.Died || loss.Died, d.Over || loss.Ended
			}
		}
		days = append(days, d)
	}
	slices.SortStableFunc(days, func(a, b Day) int { return a.In - b.In })
	return days, nil
}

// Promises returns the companion's open promises whose time began between since and now.
func (l *Library) Promises(ctx context.Context, r Rules, since time.Time) (open []memory.Memory, err error) {
	s, err := l.snapshot(ctx, r.View)
	if err != nil {
		return nil, err
	}
	for _, e := range s.pick(func(e *entry) bool {
		return e.Kind == memory.Thread && e.Subject == memory.AboutCompanion && !e.Closed && e.level == sight.Current &&
			e.Planned.To.After(since) && e.Planned.From.Before(r.Now) && s.shows(e, r)
	}) {
		open = append(open, e.Memory)
	}
	return open, nil
}

// A Correction is a memory that never was true, and the one that put it right.
type Correction struct{ Wrong, Right memory.Memory }

// Corrections returns those made since a time, by review, in a chat or by hand.
func (l *Library) Corrections(ctx context.Context, r Rules, since time.Time) (made []Correction, err error) {
	s, err := l.snapshot(ctx, r.View)
	if err != nil {
		return nil, err
	}
	for _, e := range s.pick(func(e *entry) bool {
		if e.level != sight.Past || e.Updated.Before(since) || !r.View.Allows(e.access) || e.Labels&memory.Sensitive != 0 && !r.Sensitive {
			return false
		}
		right := s.byID[e.SupersededBy]
		return right != nil && (e.Untrue || right.typed) && right.level == sight.Current && s.shows(right, r)
	}) {
		made = append(made, Correction{e.Memory, s.byID[e.SupersededBy].Memory})
	}
	return made, nil
}
