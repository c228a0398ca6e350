// Package numbers reads the values of the numbers in Chinese and English text, so that two wordings can be compared.
package numbers

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/companion-go/companion/internal/script"
)

var (
	figure  = regexp.MustCompile(`(?i)(\d+(?:,\d{3})*(?:\.\d+)?)(?:\s?([百千万亿]|[kwm]\b|hundred|thousand|grand|million)(\d\b)?)?`)
	digits  = regexp.MustCompile(`\d+`)
	chinese = regexp.MustCompile(`[零〇一二两俩三仨四五六七八九十百千万亿]+`)
	word    = regexp.MustCompile(`[a-z]+`)

	scales = map[string]float64{"十": 10, "百": 100, "千": 1e3, "万": 1e4, "亿": 1e8, "k": 1e3, "w": 1e4, "m": 1e6,
		"hundred": 100, "thousand": 1e3, "grand": 1e3, "million": 1e6}
	chineseDigits = map[rune]float64{'零': 0, '〇': 0, '一': 1, '二': 2, '两': 2, '俩': 2, '三': 3, '仨': 3, '四': 4, '五': 5, '六': 6, '七': 7, '八': 8, '九': 9}
	englishWords  = func() map[string]float64 {
		values := map[string]float64{"a": 1, "an": 1, "once": 1, "twice": 2, "couple": 2, "both": 2, "dozen": 12, "decade": 10, "half": 30}
		for _, list := range []string{
			"one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
			"first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
		} {
			for i, name := range strings.Fields(list) {
				values[name] = float64(i + 1)
			}
		}
		for i, name := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
			values[name] = float64(10 * (i + 2))
		}
		return values
	}()
)

// Unsupported reports whether claim writes, in digits, a number that source does not give in any way.
// Zeros, as in 3:00, prove nothing, and 15 may be the 3 of an afternoon.
func Unsupported(claim, source string) bool {
	claim, _ = script.Fold(claim)
	given := Values(source)
	has := func(v float64) bool {
		return v == 0 || slices.ContainsFunc(given, func(g float64) bool { return math.Abs(g-v) < 1e-6 })
	}
	for _, at := range figure.FindAllStringSubmatchIndex(claim, -1) {
		plain, scaled := figureValues(figure.FindStringSubmatch(claim[at[0]:at[1]]))
		clock := plain > 12 && plain <= 24 && (strings.HasPrefix(claim[at[1]:], ":") || strings.HasPrefix(claim[at[1]:], "点"))
		if !has(plain) && !has(scaled) && (!clock || !has(plain-12)) {
			return true
		}
	}
	return false
}

// Values returns every value that the numbers in text can be read as. 一万八 gives 18000.
func Values(text string) (values []float64) {
	text, _ = script.Fold(strings.ToLower(text))
	for _, match := range figure.FindAllStringSubmatch(text, -1) {
		plain, scaled := figureValues(match)
		values = append(values, plain, scaled)
	}
	for _, run := range digits.FindAllString(text, -1) { // the parts of a date such as 3.15
		value, _ := strconv.ParseFloat(run, 64) // one that is out of range is infinite, and matches nothing
		values = append(values, value)
	}
	for _, run := range chinese.FindAllString(text, -1) {
		values = append(values, chineseValues(run)...)
	}
	if strings.Contains(text, "半") {
		values = append(values, 30, 0.5)
	}
	total, group := 0.0, 0.0
	for _, name := range word.FindAllString(text, -1) {
		if value, ok := englishWords[name]; ok {
			group, values = group+value, append(values, value)
		} else if scale := scales[name]; len(name) > 1 && scale == 100 {
			group *= scale
		} else if len(name) > 1 && scale != 0 {
			total, group = total+group*scale, 0
		} else if name != "and" {
			total, group = 0, 0
			continue
		}
		values = append(values, total+group)
	}
	return values
}

// figureValues returns a figure without and with its scale. 1万8 is 18000.
func figureValues(match []string) (plain, scaled float64) {
	plain, _ = strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
	tenths, _ := strconv.ParseFloat("0"+match[3], 64)
	return plain, (plain + tenths/10) * max(scales[strings.ToLower(match[2])], 1)
}

// chineseValues reads a run of numerals as one number, and its digits alone and in a row, as in 三四个 and 二〇二五.
func chineseValues(run string) (values []float64) {
	var total, section, digit, spelled float64
	unit := 0.0 // the scale just before digit
	for _, r := range run {
		scale := scales[string(r)]
		switch {
		case scale == 0:
			if digit = chineseDigits[r]; digit == 0 {
				unit = 0
			}
			spelled, values = 10*spelled+digit, append(values, digit)
		case scale >= 1e4:
			total, section, digit, unit = total+max(section+digit, 1)*scale, 0, 0, scale
		default:
			section, digit, unit = section+max(digit, 1)*scale, 0, scale
		}
	}
	return append(values, spelled, total+section+digit*max(unit/10, 1))
}
