package remind

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/companion-go/companion/internal/dates"
)

const (
	maxRule     = 200 // bytes
	maxInterval = 1000
	leastStep   = 5 * time.Minute
	lunarScale  = "RSCALE=CHINESE" // as in RFC 7529
)

// A rule says when a reminder repeats. It works on wall times, so 07:00 stays 07:00 when the clocks change.
type rule struct {
	rrule.ROption
	lunar bool
}

// parseRule reads an RRULE of RFC 5545, or a bare frequency such as "daily". Start is a wall time.
func parseRule(text string, start time.Time, zone *time.Location) (r rule, err error) {
	if len(text) > maxRule {
		return r, invalid("repeat has more than %d bytes", maxRule)
	}
	var parts []string
	for _, part := range partsOf(text) {
		name, value, named := strings.Cut(part, "=")
		switch {
		case part == lunarScale:
			r.lunar = true
		case !named:
			parts = append(parts, "FREQ="+part)
		case name == "UNTIL" && len(value) == len("20060102"): // that day counts
			parts = append(parts, part+"T235959")
		case slices.Contains(strings.Fields("FREQ INTERVAL COUNT UNTIL WKST BYMONTH BYMONTHDAY BYDAY BYSETPOS BYHOUR BYMINUTE"), name):
			parts = append(parts, part)
		default:
			return r, invalid("repeat cannot have %.20q", name)
		}
	}
	o, err := rrule.StrToROptionInLocation(strings.Join(parts, ";"), zone)
	if err == nil {
		_, err = rrule.NewRRule(*o)
	}
	if err != nil {
		return r, invalid("repeat must be a rule such as FREQ=WEEKLY;BYDAY=TU (%.80s)", err.Error())
	}
	r.ROption = *o
	r.Dtstart, r.Interval = start.Truncate(time.Second), max(r.Interval, 1)
	return r, r.check()
}

func partsOf(text string) []string {
	return strings.FieldsFunc(strings.TrimPrefix(strings.ToUpper(text), "RRULE:"), func(c rune) bool { return c == ';' || c <= ' ' })
}

// movedRule returns a rule for a reminder that is moved to another time. It drops each
// part that names one other day or hour, since a rule without it follows the first time.
func movedRule(text string, to time.Time) (string, error) {
	now := map[string]string{"BYHOUR": to.Format("15"), "BYMINUTE": to.Format("04")}
	if r, _ := parseRule(text, to, to.Location()); !r.lunar && r.Freq <= rrule.WEEKLY {
		now["BYMONTH"], now["BYMONTHDAY"] = to.Format("1"), to.Format("2")
		if r.Freq == rrule.WEEKLY {
			now["BYDAY"] = strings.ToUpper(to.Format("Mon")[:2])
		}
	} else if r.Freq > rrule.DAILY {
		return text, nil // its hours are a window
	}
	all := partsOf(text)
	var kept []string
	for _, part := range all {
		name, list, _ := strings.Cut(part, "=")
		values := strings.Split(list, ",")
		fits := now[name] == "" || slices.ContainsFunc(values, func(v string) bool { return strings.TrimLeft(v, "0") == strings.TrimLeft(now[name], "0") })
		switch {
		case !fits && len(values) > 1 && (name == "BYHOUR" || name == "BYMINUTE"):
			return "", invalid("that time is not one of %s; give a new repeat too", part)
		case fits || len(values) > 1 || strings.HasPrefix(list, "-") || name == "BYMONTH" && strings.Contains(strings.Join(all, ""), "BYDAY"):
			kept = append(kept, part)
		}
	}
	if len(kept) == len(all) {
		return text, nil
	}
	return strings.Join(kept, ";"), nil
}

func (r rule) check() error {
	switch {
	case r.Interval > maxInterval || r.Count < 0:
		return invalid("INTERVAL is at most %d, and COUNT is positive", maxInterval)
	case slices.ContainsFunc(r.Byweekday, func(d rrule.Weekday) bool { return d.N() > 5 || d.N() < -5 }): // the library would panic
		return invalid("BYDAY counts at most five weeks")
	case r.lunar && (r.Freq > rrule.MONTHLY || r.Interval > 1 || len(r.Byweekday)+len(r.Bysetpos)+len(r.Byhour)+len(r.Byminute) > 0):
		return invalid("a lunar repeat is YEARLY or MONTHLY, and takes BYMONTH, BYMONTHDAY, COUNT and UNTIL")
	case r.Freq == rrule.SECONDLY, r.Freq == rrule.MINUTELY && r.step() < leastStep, len(r.Byminute) > int(time.Hour/leastStep):
		return invalid("a reminder repeats at most every %d minutes", leastStep/time.Minute)
	case r.Freq > rrule.DAILY && len(r.Bymonth)+len(r.Bymonthday)+len(r.Bysetpos)+len(r.Byminute) > 0:
		return invalid("HOURLY and MINUTELY take only INTERVAL, BYDAY, BYHOUR, COUNT and UNTIL")
	case r.Freq > rrule.MONTHLY && len(r.Bysetpos) > 0:
		return invalid("BYSETPOS needs MONTHLY or YEARLY")
	}
	return nil
}

func (r rule) step() time.Duration {
	if r.Freq == rrule.HOURLY {
		return time.Duration(r.Interval) * time.Hour
	}
	return time.Duration(r.Interval) * time.Minute
}

// times returns the rule's times in zone, in order.
func (r rule) times(zone *time.Location) iter.Seq[time.Time] {
	walls := r.byCalendar
	if r.lunar {
		walls = r.byMoon
	} else if r.Freq > rrule.DAILY {
		walls = r.byClock
	}
	return func(yield func(time.Time) bool) {
		n, last := 0, time.Time{}
		for wall := range walls {
			t := dates.Instant(wall, zone)
			if !t.After(last) { // a skipped hour has been put onto the next
				continue
			}
			if n, last = n+1, t; r.Count > 0 && n > r.Count || !r.Until.IsZero() && t.After(r.Until) || !yield(t) {
				return
			}
		}
	}
}

func (r rule) byCalendar(yield func(time.Time) bool) {
	r.Count, r.Until = 0, time.Time{}
	r.keepShortMonths()
	all, _ := rrule.NewRRule(r.ROption) // parseRule has tried it
	next := all.Iterator()
	for wall, ok := next(); ok && yield(wall); {
		wall, ok = next()
	}
}

// keepShortMonths has a rule for the 29th to 31st go on the last day of a month that lacks it, where RFC 5545 skips the month.
func (r *rule) keepShortMonths() {
	if r.Freq > rrule.MONTHLY || len(r.Byweekday)+len(r.Bysetpos) > 0 || max(len(r.Bymonthday), len(r.Byhour), len(r.Byminute)) > 1 {
		return
	}
	day := append(slices.Clone(r.Bymonthday), r.Dtstart.Day())[0]
	if day <= 28 || r.Freq == rrule.YEARLY && len(r.Bymonth)+len(r.Bymonthday) > 0 {
		return
	}
	if r.Freq == rrule.YEARLY {
		r.Bymonth = []int{int(r.Dtstart.Month())}
	}
	r.Bymonthday, r.Bysetpos = []int{28, 29, 30, 31}[:day-27], []int{-1}
}

// byClock is not left to the library, which never returns from a BYHOUR that the interval cannot reach.
func (r rule) byClock(yield func(time.Time) bool) {
	const minutesInWeek = 7 * 24 * 60 // after so many steps, all has come round
	for wall, misses := r.Dtstart, 0; misses <= minutesInWeek && wall.Year() < 9999; wall, misses = wall.Add(r.step()), misses+1 {
		today := func(d rrule.Weekday) bool { return (d.Day()+1)%7 == int(wall.Weekday()) }
		if (r.Byhour == nil || slices.Contains(r.Byhour, wall.Hour())) && (r.Byweekday == nil || slices.ContainsFunc(r.Byweekday, today)) {
			if misses = 0; !yield(wall) {
				return
			}
		}
	}
}

func (r rule) byMoon(yield func(time.Time) bool) {
	first := dates.Day(r.Dtstart)
	for m := range dates.LunarMonths(first) {
		if r.Bymonth == nil && r.Freq == rrule.YEARLY {
			r.Bymonth = []int{max(m.Number, -m.Number)}
			m.Number = r.Bymonth[0] // it may begin in a leap month
		}
		if r.Bymonthday == nil {
			r.Bymonthday = []int{int(first.Sub(m.First).Hours())/24 + 1}
		}
		if r.Bymonth != nil && !slices.Contains(r.Bymonth, m.Number) {
			continue
		}
		slices.SortFunc(r.Bymonthday, func(a, b int) int { return cmp.Compare(m.Day(a).Unix(), m.Day(b).Unix()) })
		for _, day := range r.Bymonthday {
			if date := m.Day(day); !date.Before(first) && !yield(date.Add(r.Dtstart.Sub(first))) {
				return
			}
		}
	}
}
