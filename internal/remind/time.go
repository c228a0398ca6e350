package remind

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/dates"
)

var lunarTime = regexp.MustCompile(`^(?i:lunar|农历) *(\d\d?)-(\d\d?)[T ](\d\d?:\d\d)(?::00)?$`)

// ParseTime reads a time in now's zone: 2026-12-28T07:00:00, the same with an offset, +1h30m, 07:00 or
// "lunar 08-15T09:00" for the next such time, or words that name a time of day, such as "tomorrow at 7am".
func ParseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxRule {
		return time.Time{}, invalid("the time has more than %d bytes", maxRule)
	}
	if d, err := time.ParseDuration(text); err == nil && d > 0 {
		return now.Add(d), nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04"} {
		stamp := strings.Replace(text, " ", "T", 1)
		if wall, err := time.Parse(layout, stamp); err == nil {
			return dates.Instant(wall, now.Location()), nil
		}
		if t, err := time.Parse(layout+"Z07:00", stamp); err == nil {
			return t.In(now.Location()), nil
		}
	}
	clock, dayFrom := text, dates.Day
	if m := lunarTime.FindStringSubmatch(text); m != nil {
		month, _ := strconv.Atoi(m[1])
		day, _ := strconv.Atoi(m[2])
		if month < 1 || month > 12 || day < 1 || day > 30 {
			return time.Time{}, invalid("the lunar calendar has no day %d-%d", month, day)
		}
		clock, dayFrom = m[3], func(from time.Time) time.Time { return dates.NextYearly(month, day, true, from) }
	}
	if c, err := time.Parse("15:04", clock); err == nil {
		on := func(from time.Time) time.Time {
			return dates.Instant(dayFrom(from).Add(c.Sub(dates.Day(c))), now.Location())
		}
		if t := on(now); t.After(now) {
			return t, nil
		}
		return on(dates.Day(now).AddDate(0, 0, 1)), nil
	}
	if m, ok := dates.Resolve(text, now, dates.Future); ok && m.Clock && m.End-m.Start >= len(text) {
		return m.From, nil
	}
	return time.Time{}, invalid("the time needs a date and an hour, such as 2026-12-28T07:00:00, or a delay, such as +30m")
}
