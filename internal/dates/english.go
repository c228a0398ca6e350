package dates

import (
	"regexp"
	"strings"
	"sync"
)

const (
	monthNames = "jan feb mar apr may jun jul aug sep oct nov dec"
	enMonth    = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b`
	enDay      = `(\d{1,2})(?:st|nd|rd|th)?`
	enYear     = `(?:\.?,?\s*(?:of\s+)?((?:19|20)\d\d|(?:last|this|next) year)\b)?`
	enShift    = `(?:(last|this past|this coming|this|next)\s+)?`
	enPart     = `(?:(early|mid|late|beginning|start|middle|end|(?:first|second|third|fourth|last) week(?:end)?)(?:\s+of)?[\s-]+)?`
	enCount    = `(\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:a )?few|(?:a )?couple(?: of)?|several)`
	enUnit     = `\s+(minute|hour|day|week|month|year)s?\b`
	digits     = "0 1 2 3 4 5 6 7 8 9"
)

var (
	enOffsets = map[string]int{"last": -1, "this past": -1, "past": -1, "this": 0, "this coming": 1, "next": 1}
	enUnits   = map[string]unit{"minute": minute, "hour": hour, "day": day, "week": week, "month": month, "year": year}
	enThirds  = map[string]int{"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
	enWeeks   = map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
	enSeasons = map[string]int{"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
	enDays    = map[string]int{"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1, "day after tomorrow": 2}

	// afterOrdinal matches what follows "the 5th" when it is a day, and not a floor or an attempt.
	afterOrdinal = regexp.MustCompile(`(?i)^\s*($|[^\pL\s]|(at|and|or|to|in|i|we|so|but|for|now|instead|then)\b)`)
)

func monthNumber(name string) int { return strings.Index(monthNames, name[:3])/4 + 1 }

func (at moment) enYear(s string) int {
	if word, ok := strings.CutSuffix(s, " year"); ok {
		return at.now.Year() + enOffsets[word]
	} else if s == "" {
		return unnamed
	}
	return number(s)
}

func enWithin(whole Mention, part string) Mention {
	if nth, _, ok := strings.Cut(part, " "); ok {
		return weekOf(whole, enWeeks[nth])
	} else if part != "" {
		return third(whole, enThirds[part])
	}
	return whole
}

// enMonths reads the groups of a part, a shift, a name and a year, for a name that covers length months from first.
func enMonths(m match, at moment, first, length int) Mention {
	part, shift, y := m.group[1], m.group[2], at.enYear(m.group[4])
	of := func(y int) Mention { return enWithin(at.months(y, first, length), part) }
	switch {
	case y != unnamed:
		return of(y)
	case shift == "this" && first+length > 13 && at.now.Month() < 3:
		return of(at.now.Year() - 1)
	case shift == "this":
		return of(at.now.Year())
	case shift != "":
		return at.beyond(enOffsets[shift], func(n int) Mention { return of(at.now.Year() + n) })
	case part != "", endsWith(m.before, "in", "during", "of", "since", "until", "by", "before", "after", "from", "between",
		"and", "to", "through", "in the", "over the", "during the"):
		return at.inYear(unnamed, of)
	}
	return Mention{} // "may", "march", "fall" and "April" are other words too
}

var english = sync.OnceValue(func() []rule {
	return []rule{
		newRule("19 20", `\b((?:19|20)\d\d)[-/.](\d{1,2})[-/.](\d{1,2})(?:\b|T)`, func(m match, at moment) Mention {
			return at.dayOfYear(number(m.group[1]), number(m.group[2]), number(m.group[3]))
		}),
		newRule("19 20", `\b(\d{1,2})([/.-])(\d{1,2})[/.-]((?:19|20)\d\d)\b`, func(m match, at moment) Mention {
			a, b, y := number(m.group[1]), number(m.group[3]), number(m.group[4])
			switch {
			case b > 12:
				return at.dayOfYear(y, a, b)
			case a > 12, a == b, m.group[2] == ".":
				return at.dayOfYear(y, b, a)
			}
			return Mention{}
		}),
		newRule(monthNames, `\b(?:the\s+)?`+enDay+`\s*(?:of\s+)?`+enMonth+enYear, func(m match, at moment) Mention {
			return at.dayOfYear(at.enYear(m.group[3]), monthNumber(m.group[2]), number(m.group[1]))
		}),
		newRule(monthNames, `\b`+enMonth+`\.?\s+(?:the\s+)?`+enDay+`\b`+enYear, func(m match, at moment) Mention {
			return at.dayOfYear(at.enYear(m.group[3]), monthNumber(m.group[1]), number(m.group[2]))
		}),
		newRule(monthNames, `\b`+enPart+enShift+enMonth+enYear, func(m match, at moment) Mention {
			if m.group[3] == "may" && m.group[4] == "" && !strings.HasSuffix(m.text, "May") && !endsWith(m.before, "in") && m.group[2] != "last" {
				return Mention{}
			}
			return enMonths(m, at, monthNumber(m.group[3]), 1)
		}),
		newRule("spring summer autumn fall winter", `\b`+enPart+enShift+`(spring|summer|autumn|fall|winter)\b`+enYear,
			func(m match, at moment) Mention {
				if m.group[0] == "fall" && !endsWith(m.before, "the") {
					return Mention{}
				}
				return enMonths(m, at, enSeasons[m.group[3]], 3)
			}),
		newRule("19 20", `\b`+enPart+`((?:19|20)\d\d)\b`, func(m match, at moment) Mention {
			if m.group[1] == "" && !endsWith(m.before, "in", "during", "of", "since", "until", "before", "after", "from", "year") {
				return Mention{}
			}
			return enWithin(at.months(number(m.group[2]), 1, 12), m.group[1])
		}),
		newRule("day", `\b`+enShift+`(mon|tues|wednes|thurs|fri|satur|sun)day\b(?:\s+(?:of\s+)?(last|this|next) week\b)?`, enWeekday),
		newRule("week month year", `\b`+enPart+`(last|this past|this coming|this|next|the)\s+(weekend|week|month|year)\b`, enPeriod),
		newRule("day tomorrow night this", `\b(?:the\s+)?(day before yesterday|day after tomorrow|yesterday|today|tomorrow|last night|tonight|this (?:morning|afternoon|evening))\b`,
			func(m match, at moment) Mention {
				words := strings.Fields(m.group[1])
				return partOfDay(at.shift(day, enDays[m.group[1]]), words[len(words)-1])
			}),
		newRule("other day", `\bthe other day\b`, func(_ match, at moment) Mention { return at.away(day, 1, 6, -1) }),
		newRule("ago back now", `\b`+enCount+enUnit+`\s+(ago|back|from now)\b`, func(m match, at moment) Mention {
			low, high := amount(m.group[1])
			if m.group[3] == "from now" {
				return at.away(enUnits[m.group[2]], low, high, 1)
			}
			return at.away(enUnits[m.group[2]], low, high, -1)
		}),
		newRule("minute hour day week month year", `\b(in|past|last)\s+`+enCount+enUnit, func(m match, at moment) Mention {
			low, high := amount(m.group[2])
			if m.group[1] == "in" {
				return at.away(enUnits[m.group[3]], low, high, 1)
			}
			return at.recent(enUnits[m.group[3]], high)
		}),
		newRule("1st 2nd 3rd th", `\bthe\s+(\d{1,2})(?:st|nd|rd|th)\b`, func(m match, at moment) Mention {
			if !afterOrdinal.MatchString(m.after[:min(len(m.after), 16)]) {
				return Mention{}
			}
			return at.dayOfMonth(number(m.group[1]))
		}),
		newRule("christmas halloween year's valentine", `\b`+enShift+`(christmas eve|christmas|halloween|new year's (?:day|eve)|valentine's day)\b`+enYear,
			func(m match, at moment) Mention {
				d := holidays[m.group[2]]
				if sign := enOffsets[m.group[1]]; sign != 0 {
					return at.beyond(sign, func(n int) Mention { return at.day(at.now.Year()+n, d[0], d[1]) })
				}
				return at.dayOfYear(at.enYear(m.group[3]), d[0], d[1])
			}),
		newRule(digits, `\b\d{1,2}(?::\d\d)?\s?[ap]m\b`, today),
	}
})

func enWeekday(m match, at moment) Mention {
	d := strings.Index("mon tue wed thu fri sat sun", m.group[2][:min(3, len(m.group[2]))]) / 4
	switch shift := m.group[1]; {
	case d < 0, endsWith(m.before, "every", "each"):
		return Mention{}
	case m.group[3] != "":
		return at.weekday(enOffsets[m.group[3]], d, 1)
	case shift == "next":
		return at.weekday(1, d, 1)
	case enOffsets[shift] != 0:
		return at.beyond(enOffsets[shift], func(n int) Mention { return at.weekday(n, d, 1) })
	}
	return at.weekday(unnamed, d, 1)
}

func enPeriod(m match, at moment) Mention {
	part, shift, name := m.group[1], m.group[2], m.group[3]
	switch {
	case name == "weekend" && shift == "the" && endsWith(m.before, "over", "at", "for"):
		return at.weekday(unnamed, 5, 2)
	case shift == "the" && (part == "" || name == "weekend"):
		return Mention{}
	case name == "weekend":
		return at.weekday(enOffsets[shift], 5, 2)
	case name == "week":
		return at.shift(week, enOffsets[shift])
	}
	return enWithin(at.shift(enUnits[name], enOffsets[shift]), part)
}
