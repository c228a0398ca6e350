package dates

import (
	"iter"
	"sync"
	"time"

	"github.com/6tail/lunar-go/calendar"
)

// A LunarMonth is one month of the Chinese calendar.
type LunarMonth struct {
	Number int       // negative for a leap month
	First  time.Time // its first day, as a [Day]
	Days   int
}

// Day returns one of the month's days, counted from its end if negative. A short month's 30th is its 29th.
func (m LunarMonth) Day(day int) time.Time {
	if day < 0 {
		day += m.Days + 1
	}
	return m.First.AddDate(0, 0, min(max(day, 1), m.Days)-1)
}

// Day returns t's date as midnight in UTC, where every day has 24 hours.
func Day(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

var lunarYears sync.Map // a []LunarMonth by year, since working one out takes astronomy

func lunarYear(year int) []LunarMonth {
	if known, ok := lunarYears.Load(year); ok {
		return known.([]LunarMonth)
	}
	var months []LunarMonth
	for e := calendar.NewLunarYear(year).GetMonthsInYear().Front(); e != nil; e = e.Next() {
		m := e.Value.(*calendar.LunarMonth)
		first := calendar.NewSolarFromJulianDay(m.GetFirstJulianDay())
		months = append(months, LunarMonth{m.GetMonth(),
			time.Date(first.GetYear(), time.Month(first.GetMonth()), first.GetDay(), 0, 0, 0, 0, time.UTC), m.GetDayCount()})
	}
	lunarYears.Store(year, months)
	return months
}

// LunarMonths returns the lunar month of from's date, and those that follow until 2100.
func LunarMonths(from time.Time) iter.Seq[LunarMonth] {
	return func(yield func(LunarMonth) bool) {
		for year := max(from.Year()-1, firstLunarYear); year <= lastLunarYear; year++ {
			for _, m := range lunarYear(year) {
				if !m.Day(-1).Before(Day(from)) && !yield(m) {
					return
				}
			}
		}
	}
}

// NextYearly returns, as a [Day], the first date from from's on that is the given day of the year, or the zero time.
// In a year that lacks the day, such as 29 February, it is the last of its month. A leap month does not count.
func NextYearly(month, day int, lunar bool, from time.Time) time.Time {
	today := Day(from)
	if lunar {
		for m := range LunarMonths(today) {
			if m.Number == max(month, -month) && !m.Day(day).Before(today) {
				return m.Day(day)
			}
		}
		return time.Time{}
	}
	for year := today.Year(); ; year++ {
		last := time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC)
		if date := last.AddDate(0, 0, min(day-last.Day(), 0)); !date.Before(today) {
			return date
		}
	}
}

// Wall returns what a clock in t's zone shows, as a time in UTC.
func Wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// Instant returns when the clocks of zone show wall. A time that they show twice is
// the first, and one that they skip comes as much later as they were put forward.
func Instant(wall time.Time, zone *time.Location) time.Time {
	by := func(shift time.Duration) time.Time {
		_, offset := wall.Add(shift).In(zone).Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	before, after := by(-24*time.Hour), by(24*time.Hour)
	if !Wall(before).Equal(wall) && Wall(after).Equal(wall) {
		return after
	}
	return before
}
