package dates

import (
	"strings"
	"time"
)

// A moment is what a text's dates count from.
type moment struct {
	now  time.Time
	lean Lean
}

type unit int

const (
	minute unit = iota + 1
	hour
	day
	week
	month
	year
)

// unnamed stands for a year or an offset that the text does not give.
const unnamed = -1 << 20

func (at moment) date(y, m, d int) time.Time {
	return time.Date(y, time.Month(m), d, 0, 0, 0, 0, at.now.Location())
}

func days(from time.Time, n int) Mention { return Mention{From: from, To: from.AddDate(0, 0, n)} }

func (at moment) months(y, m, n int) Mention {
	return Mention{From: at.date(y, m, 1), To: at.date(y, m+n, 1)}
}

// shift returns the whole day, week, month or year that lies n of them from the present one.
func (at moment) shift(u unit, n int) Mention {
	y, m, d := at.now.Date()
	switch u {
	case minute, hour:
		step := map[unit]time.Duration{minute: time.Minute, hour: time.Hour}[u]
		from := at.now.Add(time.Duration(n) * step)
		return Mention{From: from, To: from.Add(step), Clock: true}
	case day:
		return days(at.date(y, int(m), d+n), 1)
	case week:
		return days(at.date(y, int(m), d-(int(at.now.Weekday())+6)%7+7*n), 7)
	case month:
		return at.months(y, int(m)+n, 1)
	default:
		return at.months(y+n, 1, 12)
	}
}

// away returns the time between low and high units before (sign -1) or after (sign 1) now.
func (at moment) away(u unit, low, high, sign int) Mention {
	if sign < 0 {
		low, high = -high, -low
	}
	if u == week { // "two weeks ago" counts days, not calendar weeks
		u, low, high = day, 7*low-3, 7*high+3
	}
	m := at.shift(u, low)
	m.To = at.shift(u, high).To
	return m
}

// recent returns the last n units, up to the end of today.
func (at moment) recent(u unit, n int) Mention {
	if u == week {
		u, n = day, 7*n
	}
	return Mention{From: at.shift(u, -n).From, To: at.shift(day, 0).To}
}

// nearest returns, of the spans that nth gives for ..., -1, 0, 1, ..., the nearest on the side of the lean.
func (at moment) nearest(nth func(n int) Mention) Mention {
	for i := -1; i <= 8; i++ { // leap days can lie eight years apart
		m := nth(-i)
		fits := !m.From.After(at.now)
		if at.lean == Future {
			m = nth(i)
			fits = m.To.After(at.now)
		}
		if fits && !m.To.IsZero() {
			m.open = true
			return m
		}
	}
	return Mention{}
}

// inYear returns what of gives for y or, if y is unnamed, for the nearest year.
func (at moment) inYear(y int, of func(y int) Mention) Mention {
	if y != unnamed {
		return of(y)
	}
	m := at.nearest(func(n int) Mention { return of(at.now.Year() + n) })
	m.Yearly = true
	return m
}

// day returns that day, or nothing if the month has no such day.
func (at moment) day(y, m, d int) Mention {
	if d < 1 || d > at.date(y, m+1, 0).Day() {
		return Mention{}
	}
	return days(at.date(y, m, d), 1)
}

func (at moment) dayOfYear(y, m, d int) Mention {
	if m < 1 || m > 12 {
		return Mention{}
	}
	return at.inYear(y, func(y int) Mention { return at.day(y, m, d) })
}

func (at moment) dayOfMonth(d int) Mention {
	return at.nearest(func(n int) Mention { return at.day(at.now.Year(), int(at.now.Month())+n, d) })
}

// weekday returns length days from day d (Monday is 0) of the week that lies weeks from this one.
func (at moment) weekday(weeks, d, length int) Mention {
	nth := func(n int) Mention { return days(at.shift(week, n).From.AddDate(0, 0, d), length) }
	if weeks == unnamed {
		return at.nearest(nth)
	}
	return nth(weeks)
}

// beyond returns the nearest span of nth that is wholly past (sign -1) or wholly to come (sign 1).
func (at moment) beyond(sign int, nth func(n int) Mention) Mention {
	for n := -sign; ; n += sign {
		if m := nth(n); sign < 0 && !m.To.After(at.now) || sign > 0 && m.From.After(at.now) {
			return m
		}
	}
}

// third narrows a month or a year to its first (0), middle (1) or last (2) third.
func third(m Mention, i int) Mention {
	from := m.From
	step := func(n int) time.Time { return from.AddDate(0, 0, 10*n) }
	if m.To.Sub(from) > 300*24*time.Hour {
		step = func(n int) time.Time { return from.AddDate(0, 4*n, 0) }
	} else if m.To.Sub(from) > 60*24*time.Hour {
		step = func(n int) time.Time { return from.AddDate(0, n, 0) }
	}
	if m.From = step(i); i < 2 {
		m.To = step(i + 1)
	}
	return m
}

// weekOf narrows a month to its nth seven days, counted from 1; -1 is the last seven.
func weekOf(m Mention, n int) Mention {
	if n < 0 {
		return days(m.To.AddDate(0, 0, -7), 7)
	}
	return days(m.From.AddDate(0, 0, 7*(n-1)), 7)
}

var numberWords = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")

// number reads digits of either width, Chinese numerals and English words up to twelve.
func number(s string) int {
	for n, word := range numberWords {
		if s == word {
			return n
		}
	}
	tens, n := 0, 0
	for _, r := range s {
		switch i := strings.IndexRune("零一二三四五六七八九", r); {
		case '0' <= r && r <= '9':
			n = n*10 + int(r-'0')
		case '０' <= r && r <= '９':
			n = n*10 + int(r-'０')
		case i >= 0:
			n = n*10 + i/len("零")
		case r == '〇':
			n *= 10
		case r == '两':
			n = n*10 + 2
		case r == '十':
			tens, n = max(n, 1)*10, 0
		}
	}
	return tens + n
}

// amount reads a count that may be vague, as the least and the most that it means.
func amount(s string) (low, high int) {
	switch {
	case s == "a", s == "an":
		return 1, 1
	case strings.Contains(s, "couple"), s == "两三":
		return 2, 3
	case strings.Contains(s, "few"), s == "several", strings.Contains(s, "几"):
		return 2, 6
	}
	return number(s), number(s)
}
