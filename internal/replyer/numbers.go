package replyer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

var (
	// A minus sign counts only where it cannot be a hyphen or a dash.
	digits    = regexp.MustCompile(`(?:(?:^|[\s(:\p{Han}])([-−]))?(\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:\.\d+)*)`)
	hanNumber = regexp.MustCompile(`(百分之|第|周|星期)?([零〇一二两三四五六七八九十百千万]+)(分钟|小时|公里|[个只条次遍天周月年号日点秒岁元块米斤克度页行份张本件位人项处台杯片粒颗倍折楼])?`)
	latinWord = regexp.MustCompile(`[a-z]+`)

	smallNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens         = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	scales       = map[string]int{"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1e6, "billion": 1e9}
)

// numbers returns the numbers in text, in digits or in words, in one spelling.
// The value is false for one that may be a figure of speech, such as "one" or 一下.
func numbers(text string) map[string]bool {
	found := map[string]bool{}
	add := func(number string, certain bool) { found[number] = found[number] || certain }
	text = listItem.ReplaceAllString(text, "")
	text = strings.ReplaceAll(placeholder.ReplaceAllString(text, " "), "，", " ")
	text = strings.ToLower(width.Fold.String(text))
	for _, m := range digits.FindAllStringSubmatch(text, -1) {
		number := strings.ReplaceAll(m[2], ",", "")
		for len(number) > 1 && number[0] == '0' && number[1] != '.' {
			number = number[1:]
		}
		if m[1] != "" {
			number = "-" + number
		}
		add(number, true)
	}
	for _, m := range hanNumber.FindAllStringSubmatch(text, -1) {
		if n, ok := hanValue(m[2]); ok {
			counted := m[1] != "" || m[3] != "" || len([]rune(m[2])) > 1 && n > 10
			add(strconv.Itoa(n), counted && (n != 1 || m[1] == "周" || m[1] == "星期") && !strings.Contains(text, "这"+m[0]))
		}
	}
	for _, n := range wordValues(text) {
		add(strconv.Itoa(n), n != 1)
	}
	return found
}

// hanValue reads a Chinese numeral. Runs such as 千万 (by all means) and 两三 (a few) are none.
func hanValue(numeral string) (value int, ok bool) {
	section, digit := 0, 0
	for i, r := range numeral {
		unit := map[rune]int{'十': 10, '百': 100, '千': 1000, '万': 10000}[r]
		switch {
		case unit == 0 && digit != 0, unit > 10 && i == 0, numeral == "万一":
			return 0, false
		case r == '两':
			digit = 2
		case unit == 0:
			digit = slices.Index([]rune("一二三四五六七八九"), r) + 1
		case unit == 10000:
			value, section, digit = (value+section+digit)*unit, 0, 0
		default:
			section, digit = section+max(digit, 1)*unit, 0
		}
	}
	return value + section + digit, true
}

// wordValues reads English number words, such as "twenty-one" or "two hundred".
func wordValues(text string) (values []int) {
	open := false // the last value may go on
	for _, word := range latinWord.FindAllString(text, -1) {
		n := slices.Index(smallNumbers, word)
		if i := slices.Index(tens, word); i >= 0 {
			n = 20 + 10*i
		}
		last := len(values) - 1
		switch scale := scales[word]; {
		case scale > 0 && open:
			values[last] *= scale
		case scale > 0:
			values = append(values, scale)
		case n < 0:
			open = false
			continue
		case open && values[last] >= 20 && (values[last]%100 == 0 || values[last]%10 == 0 && n < 10):
			values[last] += n
		default:
			values = append(values, n)
		}
		open = true
	}
	return values
}
