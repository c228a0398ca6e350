package dates

import (
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	zhDigits = `0-9０-９零〇一二两三四五六七八九十`
	zhNumber = `([` + zhDigits + `]{1,3})`
	zhYear   = `([12１２一二][` + zhDigits + `]{3}|今|去|前|明|后)\s?年`
	zhShift  = `(上上|下下|上|下|这|這|本)`
	zhUnit   = `(分钟|小时|钟头|天|日|周|星期|礼拜|月|年)`
	zhPart   = `(?:份?的?\s?(?:` + zhNumber + `\s?[日号號]|(上旬|中旬|下旬|初|底|末)|(第[一二三四1-4]|最后一)个?(?:周|星期))|份)?`
)

var (
	zhOffsets = map[string]int{"": unnamed, "上上": -2, "上": -1, "这": 0, "這": 0, "本": 0, "下": 1, "下下": 2,
		"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "后": 2, "後": 2, "大后": 3}
	zhUnits = map[string]unit{"分钟": minute, "小时": hour, "钟头": hour, "天": day, "日": day,
		"周": week, "星期": week, "礼拜": week, "月": month, "年": year}
	zhThirds  = map[string]int{"上旬": 0, "初": 0, "中旬": 1, "下旬": 2, "底": 2, "末": 2}
	zhSeasons = map[string]int{"春": 3, "夏": 6, "秋": 9, "冬": 12}
	holidays  = map[string][2]int{"元旦": {1, 1}, "情人节": {2, 14}, "劳动节": {5, 1}, "儿童节": {6, 1}, "国庆": {10, 1},
		"平安夜": {12, 24}, "圣诞": {12, 25}, "new year's day": {1, 1}, "valentine's day": {2, 14}, "halloween": {10, 31},
		"christmas eve": {12, 24}, "christmas": {12, 25}, "new year's eve": {12, 31}}
)

func (at moment) zhYear(s string) int {
	if s == "" {
		return unnamed
	}
	if n, ok := zhOffsets[s]; ok {
		return at.now.Year() + n
	}
	return number(s)
}

// zhWithin returns the part of a month that the three groups of zhPart name.
func (at moment) zhWithin(y, m int, part []string) Mention {
	whole := at.months(y, m, 1)
	switch {
	case part[0] != "":
		return at.day(y, m, number(part[0]))
	case part[1] != "":
		return third(whole, zhThirds[part[1]])
	case part[2] == "最后一":
		return weekOf(whole, -1)
	case part[2] != "":
		return weekOf(whole, number(part[2]))
	}
	return whole
}

// borrowed reports whether m's first character belongs to the word before it, as in 以前天天 or 晚上周末.
func (m match) borrowed() bool {
	first, _ := utf8.DecodeRuneInString(m.group[0])
	last, _ := utf8.DecodeLastRuneInString(m.before)
	return strings.Contains(" 以前 之前 目前 提前 从前 以后 之后 然后 最后 过去 失去 如今 至今 说明 聪明 证明 晚上 早上 马上 加上 一下 基本 ",
		" "+string(last)+string(first)+" ")
}

var chinese = sync.OnceValue(func() []rule {
	return append(lunarRules(), []rule{
		newRule("月", `(?:`+zhYear+`的?\s?)?`+zhNumber+`\s?月`+zhPart, func(m match, at moment) Mention {
			n := number(m.group[2])
			if n < 1 || n > 12 || endsWith(m.before, "每", "每年") {
				return Mention{}
			}
			return at.inYear(at.zhYear(m.group[1]), func(y int) Mention { return at.zhWithin(y, n, m.group[3:]) })
		}),
		newRule("月", zhShift+`[个個]?月`+zhPart, func(m match, at moment) Mention {
			if m.borrowed() || startsWithAny(m.after, "亮饼球光") {
				return Mention{}
			}
			return at.zhWithin(at.now.Year(), int(at.now.Month())+zhOffsets[m.group[1]], m.group[2:])
		}),
		newRule("月初 月底 月末 年初 年底 年末", `(月|年)(初|底|末)`, func(m match, at moment) Mention {
			return at.nearest(func(n int) Mention { return third(at.shift(zhUnits[m.group[1]], n), zhThirds[m.group[2]]) })
		}),
		newRule("年", zhYear+`(?:年?(初|底|末))?`, func(m match, at moment) Mention {
			if m.borrowed() || startsWithAny(m.after, "代轻纪") {
				return Mention{}
			}
			whole := at.months(at.zhYear(m.group[1]), 1, 12)
			if m.group[2] != "" {
				return third(whole, zhThirds[m.group[2]])
			}
			return whole
		}),
		newRule("半年 季 春天 夏天 秋天 冬天", `(?:`+zhYear+`的?)?(?:([上下])半年|第?([一二三四1-4])季度|([春夏秋冬])[天季])`, zhSeason),
		newRule("周 週 星期 礼拜", `(?:`+zhShift+`[个個]?)?(?:周|週|星期|礼拜)(?:的?(?:周|星期))?([一二三四五六日天末1-7])?`, zhWeek),
		newRule("前天 昨 今 明 后天 後天", `(大前|大后|前|昨|今|明|后|後)(天|日|晚|夜|早|晨)`, func(m match, at moment) Mention {
			if m.borrowed() || m.group[2] != "天" && m.group[2] != "晚" && strings.ContainsAny(m.group[1], "前后後") {
				return Mention{}
			}
			return partOfDay(at.shift(day, zhOffsets[m.group[1]]), m.group[2])
		}),
		newRule("前 后", `(半|好?几|[`+zhDigits+`]{1,3})\s?个?多?`+zhUnit+`多?[以之]?(前|后)`, zhAway),
		newRule("近 过去 前 这几 这两", `(最近|过去的?|近|前|这)(几|[`+zhDigits+`]{1,3})个?`+zhUnit, func(m match, at moment) Mention {
			_, high := amount(m.group[2])
			if m.group[2] == "两" && m.group[3] == "天" { // 前两天 is "the other day"
				high = 4
			}
			if m.borrowed() || m.group[2] == "一" && (m.group[1] == "前" || m.group[1] == "这") {
				return Mention{}
			}
			return at.recent(zhUnits[m.group[3]], high)
		}),
		newRule("号 號 日", zhNumber+`\s?([号號日])`, func(m match, at moment) Mention {
			last, _ := utf8.DecodeLastRuneInString(m.before)
			if startsWithAny(m.after, "线楼门房院床位馆厅口机电球选游三内") || strings.ContainsRune("月第路街每0123456789", last) ||
				m.group[2] == "日" && m.group[1][0] > '9' && !endsWith(m.before, "到", "至") {
				return Mention{}
			}
			return at.dayOfMonth(number(m.group[1]))
		}),
		newRule("元旦 节 国庆 平安夜 圣诞", `(?:`+zhYear+`的?)?(元旦|情人节|劳动节|儿童节|国庆|平安夜|圣诞)节?`, func(m match, at moment) Mention {
			d := holidays[m.group[2]]
			return at.dayOfYear(at.zhYear(m.group[1]), d[0], d[1])
		}),
		newRule("点 : ：", zhPeriod+zhHour, today),
	}...)
})

func zhSeason(m match, at moment) Mention {
	first, length := zhSeasons[m.group[4]], 3
	switch {
	case m.group[2] != "":
		first, length = 4+3*zhOffsets[m.group[2]], 6
	case m.group[3] != "":
		first = 3*number(m.group[3]) - 2
	}
	return at.inYear(at.zhYear(m.group[1]), func(y int) Mention { return at.months(y, first, length) })
}

func zhWeek(m match, at moment) Mention {
	weeks, name := zhOffsets[m.group[1]], m.group[2]
	if m.borrowed() {
		weeks = unnamed
	}
	last, _ := utf8.DecodeLastRuneInString(m.before)
	switch {
	case weeks == unnamed && (name == "" || strings.ContainsRune("每个一两", last)), startsWithAny(m.after, "次围边"):
		return Mention{}
	case name == "", name == "一" && startsWithAny(m.after, "起直定共"):
		if weeks == unnamed {
			return Mention{}
		}
		return at.shift(week, weeks)
	case name == "末":
		return at.weekday(weeks, 5, 2)
	case name == "日", name == "天":
		return at.weekday(weeks, 6, 1)
	}
	return at.weekday(weeks, number(name)-1, 1)
}

func zhAway(m match, at moment) Mention {
	u, sign := zhUnits[m.group[2]], 1
	if m.group[3] == "前" {
		sign = -1
	}
	low, high := amount(m.group[1])
	if m.group[1] == "半" {
		half := map[unit][2]int{hour: {int(minute), 30}, day: {int(hour), 12}, month: {int(week), 2}, year: {int(month), 6}}[u]
		u, low, high = unit(half[0]), half[1], half[1]
	}
	// 3月前 and 5日前 are deadlines, not distances.
	if low == 0 || m.group[2] == "日" || u == month && m.group[2] == "月" && !strings.Contains(m.group[0], "个") {
		return Mention{}
	}
	return at.away(u, low, high, sign)
}
