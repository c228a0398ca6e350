package dates

import (
	"regexp"
	"strings"
	"time"
)

const (
	zhPeriod = `(凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|夜里)`
	zhHour   = `\s?` + zhNumber + `\s?[点:：](半|[` + zhDigits + `]{2,3})?`
)

// periods holds the first and last hour of each part of a day.
var periods = map[string][2]int{
	"凌晨": {0, 6}, "早": {6, 12}, "晨": {6, 12}, "早上": {6, 12}, "早晨": {6, 12}, "上午": {6, 12}, "中午": {11, 14}, "下午": {12, 18},
	"傍晚": {17, 20}, "晚": {18, 24}, "夜": {18, 24}, "晚上": {18, 24}, "夜里": {18, 24},
	"morning": {6, 12}, "noon": {12, 13}, "afternoon": {12, 18}, "evening": {18, 24}, "night": {18, 24}, "tonight": {18, 24},
}

var (
	zhClock   = regexp.MustCompile(`^[的\s]?` + zhPeriod + `?(?:` + zhHour + `)?`)
	enClock   = regexp.MustCompile(`(?i)^(?:\s+(?:in the |at )?(morning|afternoon|evening|night|noon)\b)?(?:,?\s*(at\s+|around\s+)?(\d{1,2})(?::(\d\d))?\s?([ap]m)?\b)?`)
	clockLead = regexp.MustCompile(`(?i)\b\d{1,2}(?::\d\d)?\s?[ap]m,?\s+(?:on\s+)?$`)
)

func hours(m Mention, from, minute int, length time.Duration) Mention {
	y, mo, d := m.From.Date()
	m.From = time.Date(y, mo, d, from, minute, 0, 0, m.From.Location())
	m.To, m.Clock = m.From.Add(length), true
	return m
}

// partOfDay narrows a day to the named part, if the name is one.
func partOfDay(m Mention, name string) Mention {
	if p, ok := periods[name]; ok {
		return hours(m, p[0], 0, time.Duration(p[1]-p[0])*time.Hour)
	}
	return m
}

// readClock narrows the day m to the time of day that text starts with, and says how many bytes that took.
func readClock(m Mention, text string) (Mention, int) {
	text = text[:min(len(text), 48)]
	var period, hour, minute, half string
	var n int
	if g := zhClock.FindStringSubmatch(text); g[1] != "" || g[2] != "" && (g[2] != "一" || g[3] != "") && !strings.Contains(g[0], ":") {
		period, hour, minute, n = g[1], g[2], strings.Replace(g[3], "半", "30", 1), len(g[0])
	} else if g := enClock.FindStringSubmatch(strings.ToLower(text)); g[2]+g[4]+g[5] != "" {
		period, hour, minute, half, n = g[1], g[3], g[4], g[5], len(g[0])
	} else if g[1] != "" {
		period, n = g[1], strings.Index(g[0], g[1])+len(g[1])
	}
	m = partOfDay(m, period)
	h := number(hour)
	if hour == "" || h > 24 || number(minute) > 59 {
		return m, min(n, len(text))
	}
	switch evening := m.Clock && m.From.Hour() >= 17; {
	case half == "am":
		h %= 12
	case half == "pm":
		h = h%12 + 12
	case evening && (h == 12 || h < 5): // the small hours of that night
		h = h%12 + 24
	case h < 12 && m.Clock && m.From.Hour() >= 11 && h+1 < m.From.Hour(), h < 7 && h > 0 && !m.Clock && minute == "":
		h += 12
	}
	return hours(m, h, number(minute), time.Hour), min(n, len(text))
}

// withClock narrows a single day to a time of day that stands right after or before it.
func withClock(text string, m Mention) Mention {
	if m.To.Sub(m.From) > 25*time.Hour || m.Clock && m.To.Sub(m.From) <= time.Hour {
		return m
	}
	if narrow, n := readClock(m, text[m.End:]); n > 0 {
		narrow.End += n
		return narrow
	}
	if lead := clockLead.FindString(text[max(0, m.Start-20):m.Start]); lead != "" {
		m, _ = readClock(m, lead)
		m.Start -= len(lead)
	}
	return m
}

// today reads a time of day that stands alone.
func today(m match, at moment) Mention {
	return at.nearest(func(n int) Mention {
		if found, _ := readClock(at.shift(day, n), m.text); found.Clock {
			return found
		}
		return Mention{}
	})
}
