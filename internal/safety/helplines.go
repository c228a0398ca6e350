package safety

import (
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/lang"
)

type region struct {
	codes            string // ISO 3166, and what people write in its place
	english, chinese string
	zones            string // each name, or its start if that ends in a slash
}

var regions = []region{
	{"cn", "mainland China: 12356 (emergency 120 or 110)", "中国大陆：心理援助热线 12356（紧急情况 120 或 110）",
		"Asia/Shanghai Asia/Urumqi Asia/Chongqing Asia/Chungking Asia/Harbin Asia/Kashgar PRC"},
	{"tw", "Taiwan: 1925 (emergency 119)", "台湾：安心专线 1925（紧急情况 119）", "Asia/Taipei ROC"},
	{"hk", "Hong Kong: 18111 (emergency 999)", "香港：情绪通 18111（紧急情况 999）", "Asia/Hong_Kong Hongkong"},
	{"us", "US: call or text 988 (emergency 911)", "美国：988（紧急情况 911）",
		"America/New_York America/Chicago America/Denver America/Los_Angeles America/Phoenix America/Anchorage America/Detroit " +
			"America/Boise America/Juneau America/Indiana/ America/Kentucky/ America/North_Dakota/ Pacific/Honolulu US/"},
	{"gb uk", "UK: Samaritans, 116 123 (emergency 999)", "英国：Samaritans 116 123（紧急情况 999）", "Europe/London Europe/Belfast GB"},
}

// Helplines words those of a region or, if that is empty or "auto", of the region of the named time zone.
func Helplines(l lang.Lang, code, zone string) string {
	code = strings.ToLower(code)
	inZone := func(name string) bool {
		return name == zone || strings.HasSuffix(name, "/") && strings.HasPrefix(zone, name)
	}
	for _, r := range regions {
		if slices.Contains(strings.Fields(r.codes), code) || (code == "" || code == "auto") && slices.ContainsFunc(strings.Fields(r.zones), inZone) {
			return l.Pick(r.english, r.chinese)
		}
	}
	return l.Pick("their local emergency number or findahelpline.com; ask where they are (mainland China 12356, Taiwan 1925, Hong Kong 18111, US 988, UK 116 123)",
		"当地急救电话或 findahelpline.com；可以问对方在哪里（中国大陆 12356，台湾 1925，香港 18111，美国 988，英国 116 123）")
}
