package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder string

// The orders of a date that ends in its year. With none, a date that both would fit is an error.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

var (
	unixPattern    = regexp.MustCompile(`^(\d{9,19})(?:\.(\d+))?$`)
	compactPattern = regexp.MustCompile(`^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t _-]?(\d\d)(\d\d)(\d\d)(z|[+-]\d\d:?\d\d)?)?$`)
	weekdayPattern = regexp.MustCompile(`\b(?:mon|tue|wed|thu|fri|sat|sun)(?:day|s|sday|nesday|rs?|rsday|urday)?\b\.?|(?:星期|周|週)[一二三四五六日天]`)
	// clockPattern takes 14:20, 2:20:05.5 pm, 下午2点20分 and SillyTavern's 14h 56m 50s 682ms.
	clockPattern = regexp.MustCompile(`(上午|早上|凌晨|中午|下午|晚上)?\s*(\d\d?)` +
		`(?:(?::|h ?)(\d\d?)(?:(?::|m ?)(\d\d?)(?:[.,](\d+)|s ?(\d+)ms|s)?)?|[点时](?:(\d\d?)分?(?:(\d\d?)秒)?)?)` +
		`\s*(?:([ap])\.?m\b\.?)?\s*(z\b|utc\b|gmt\b)?\s*(?:([+-])(\d\d?):?(\d\d)?(?: [a-z]{3,5}\b| ?\(.*\)| ?\[.*\])?)?`)
	datePattern = regexp.MustCompile(`(\d+)(?:st|nd|rd|th)?|[a-z]+|\p{Han}`)
)

var errNoTime = errors.New("is not a date; write it like 2024-03-01 14:20 or 2024-03-01T14:20:00+08:00")

// ParseTime reads a date, with or without a time of day, as programs and people
// write it: ISO 8601, Unix seconds or milliseconds, 2024/3/1 14:20, 2024年3月1日 下午2:20,
// March 1, 2024 2:20pm. One that names no zone is in zone, or the system's if that is nil.
func ParseTime(text string, zone *time.Location, order DateOrder) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, nil
	}
	if zone == nil {
		zone = time.Local
	}
	t, err := parseTime(strings.ToLower(strings.TrimSpace(width.Fold.String(text))), zone, order)
	if err != nil {
		return time.Time{}, fmt.Errorf("time %.60q %w", text, err)
	}
	return t, nil
}

func parseTime(text string, zone *time.Location, order DateOrder) (time.Time, error) {
	if len(text) > 100 {
		return time.Time{}, errNoTime
	}
	if m := compactPattern.FindStringSubmatch(text); m != nil {
		text = fmt.Sprintf("%s-%s-%s %02s:%02s:%02s%s", m[1], m[2], m[3], m[4], m[5], m[6], m[7])
	} else if m := unixPattern.FindStringSubmatch(text); m != nil {
		return unixTime(m[1], m[2], zone)
	}
	text = weekdayPattern.ReplaceAllString(text, " ")
	var c clock
	if m := clockPattern.FindStringSubmatch(text); m != nil {
		text = strings.Replace(text, m[0], " ", 1)
		var ok bool
		if c, zone, ok = readClock(m, zone); !ok {
			return time.Time{}, errNoTime
		}
	}
	year, month, day, rest, err := readDate(text, order)
	if err != nil {
		return time.Time{}, err
	}
	t := time.Date(year, time.Month(month), day, c.hour, c.minute, c.second, c.nano, zone)
	// An abbreviation such as CST has several meanings, so only the user's own is taken.
	if own, _ := t.Zone(); rest != "" && !strings.EqualFold(rest, own) {
		return time.Time{}, errNoTime
	}
	return t, nil
}

// unixTime tells seconds from milli-, micro- and nanoseconds by their size.
func unixTime(whole, fraction string, zone *time.Location) (time.Time, error) {
	n, err := strconv.ParseInt(whole, 10, 64)
	if err != nil {
		return time.Time{}, errNoTime
	}
	switch {
	case n < 1e11:
		return time.Unix(n, int64(nanos(fraction))).In(zone), nil
	case n < 1e14:
		return time.UnixMilli(n).In(zone), nil
	case n < 1e17:
		return time.UnixMicro(n).In(zone), nil
	}
	return time.Unix(0, n).In(zone), nil
}

func nanos(fraction string) int { return number((fraction + "000000000")[:9]) }

// number reads digits that a pattern has matched. No digits are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

type clock struct{ hour, minute, second, nano int }

// readClock reads a match of clockPattern, and returns the zone that it names, else the one given.
func readClock(m []string, zone *time.Location) (clock, *time.Location, bool) {
	period, utc, sign := m[1]+m[9], m[10] != "", m[11]
	c := clock{number(m[2]), number(m[3] + m[7]), number(m[4] + m[8]), nanos(m[5]) + number(m[6])%1000*1e6}
	valid := c.hour < 24 && c.minute < 60 && c.second <= 60 && number(m[12]) <= 14 && number(m[13]) < 60
	switch {
	case c.hour == 12 && (period == "a" || period == "上午" || period == "凌晨"):
		c.hour = 0
	case c.hour < 12 && (period == "p" || period == "下午"), c.hour <= 12 && period == "晚上", c.hour < 3 && period == "中午":
		c.hour += 12
	}
	switch offset := number(m[12])*3600 + number(m[13])*60; {
	case sign == "+":
		zone = time.FixedZone("", offset)
	case sign == "-":
		zone = time.FixedZone("", -offset)
	case utc:
		zone = time.UTC
	}
	return c, zone, valid
}

// readDate reads a date's three parts. Rest is the words that were none of them.
func readDate(text string, order DateOrder) (year, month, day int, rest string, err error) {
	var parts []string
	for _, m := range datePattern.FindAllStringSubmatch(text, -1) {
		switch named := monthNumber(m[0]); {
		case m[1] != "":
			parts = append(parts, m[1])
		case named != 0 && month == 0:
			month = named
		case !strings.Contains(" t at of 年 月 日 号 ", " "+m[0]+" "):
			rest += m[0]
		}
	}
	isYear := func(i int) bool { return len(parts[i]) == 4 }
	switch {
	case month != 0 && len(parts) == 2 && isYear(0):
		year, day = number(parts[0]), number(parts[1])
	case month != 0 && len(parts) == 2 && isYear(1):
		year, day = number(parts[1]), number(parts[0])
	case month == 0 && len(parts) == 3 && isYear(0):
		year, month, day = number(parts[0]), number(parts[1]), number(parts[2])
	case month == 0 && len(parts) == 3 && isYear(2):
		day, month, year = number(parts[0]), number(parts[1]), number(parts[2])
		// Dots stand only in dates that start with the day.
		if order == "" && day != month && max(day, month) <= 12 && !strings.Contains(text, parts[0]+"."+parts[1]) {
			return 0, 0, 0, "", errors.New("could start with the day or with the month; write the year first, or import with --dates dmy or --dates mdy")
		}
		if order == MonthFirst || order == "" && month > 12 {
			day, month = month, day
		}
	}
	if t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); year < 1000 || t.Day() != day || int(t.Month()) != month {
		return 0, 0, 0, "", errNoTime
	}
	return year, month, day, rest, nil
}

func monthNumber(word string) int {
	for m := time.January; m <= time.December && len(word) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), word) {
			return int(m)
		}
	}
	return 0
}
