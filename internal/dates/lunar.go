package dates

import (
	"strings"
	"time"

	"github.com/6tail/lunar-go/calendar"
)

// The years for which lunar dates are worked out.
const firstLunarYear, lastLunarYear = 1900, 2100

// lunarRules read the dates that only the lunar calendar has: those marked so, and those with 正月, 腊月, 初 or 廿.
func lunarRules() []rule {
	const year = `(?:` + zhYear + `的?)?`
	return []rule{
		newRule("历 初 廿 正月 腊月 冬月", year+`([农阴旧]历的?)?(正|冬|腊|[`+zhDigits+`]{1,2})月(初[一二三四五六七八九十]|廿[一二三四五六七八九]?|[`+zhDigits+`]{1,3})[日号]?`,
			func(m match, at moment) Mention {
				month, named := map[string]int{"正": 1, "冬": 11, "腊": 12}[m.group[3]]
				day := strings.Replace(strings.TrimPrefix(m.group[4], "初"), "廿", "二十", 1)
				if m.group[2] == "" && !named && day == m.group[4] {
					return Mention{}
				} else if !named {
					month = number(m.group[3])
				}
				return at.lunar(at.zhYear(m.group[1]), month, number(day))
			}),
		newRule("大年初", year+`大年初([一二三四五六七八九十])`, func(m match, at moment) Mention {
			return at.lunar(at.zhYear(m.group[1]), 1, number(m.group[2]))
		}),
	}
}

// lunar returns a day of the lunar year that begins in the given one, or the zero Mention if there is no such day.
func (at moment) lunar(year, month, day int) Mention {
	return at.inYear(year, func(y int) Mention {
		if y < firstLunarYear || y > lastLunarYear || month < 1 || month > 12 || day < 1 ||
			day > calendar.NewLunarYear(y).GetMonth(month).GetDayCount() {
			return Mention{}
		}
		first := calendar.NewLunarFromYmd(y, month, 1).GetSolar()
		from := time.Date(first.GetYear(), time.Month(first.GetMonth()), first.GetDay()+day-1, 0, 0, 0, 0, at.now.Location())
		return Mention{From: from, To: from.AddDate(0, 0, 1), lunar: true}
	})
}

// DayOfYear returns m's month and day in the calendar by which it was said, or zeros if it is longer than a day.
func (m Mention) DayOfYear() (month, day int, lunar bool) {
	switch {
	case m.To.After(m.From.AddDate(0, 0, 1)):
		return 0, 0, false
	case m.lunar:
		date := calendar.NewSolarFromYmd(m.From.Year(), int(m.From.Month()), m.From.Day()).GetLunar()
		return date.GetMonth(), date.GetDay(), true
	}
	return int(m.From.Month()), m.From.Day(), false
}
