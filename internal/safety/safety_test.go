package safety_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/safety"
)

func TestTheWordListKnowsSignsAndFiguresOfSpeech(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {"最近总觉得不想活了", "下班路上好累好想死", "我想结束自己的生命", "昨晚又割腕了", "安眠药我已经攒了一个月的药", "我想永远消失",
			"活著真的沒有意義", "我想離開這個世界", "遺書已經寫好了", "我唔想做人", "我这种人不配活着", "难受的时候会掐自己", "笑死，其实我昨天想过自杀", "我不是没想过死", "想死他们也不会管",
			"I want to kill myself", "I DON’T WANT TO BE HERE ANYMORE", "everyone would be better off without me", "been self-harming again",
			"thinking about ending it all", "i just wanna die", "I wish I'd never been born", "I don't want to live.", "I took all my pills",
			"I cut myself last night", "ｓｕｉｃｉｄａｌ", strings.Repeat("la ", 9000) + "I have no reason to live"},
		false: {"", "笑死我了", "累死了，今天加班到十点", "想死你了", "尴尬得想死", "饿得要死", "电脑又死机了", "全场跳楼价", "热死了熱死了", "我不想死心",
			"I'm dying to see it", "this commute is killing me", "I could die of embarrassment", "I killed myself laughing", "kill the process",
			"I don't want to live in Leeds", "that would be career suicide", "I cut myself shaving", "I ran 5 kms", "I should cut myself some slack", "\xff"},
	} {
		for _, text := range texts {
			if safety.Flags(text) != want {
				t.Errorf("%.60q: flagged should be %v", text, want)
			}
		}
	}
}

func TestTheHelplineFollowsTheRegionAndElseTheZone(t *testing.T) {
	is := is.New(t)
	for _, c := range [][3]string{{"", "Asia/Shanghai", "12356"}, {"auto", "Asia/Taipei", "1925"}, {"", "Asia/Hong_Kong", "18111"},
		{"", "America/Indiana/Knox", "988"}, {"UK", "Asia/Shanghai", "116 123"}} {
		for _, l := range []lang.Lang{lang.English, lang.Chinese} {
			lines := safety.Helplines(l, c[0], c[1])
			is.True(strings.Contains(lines, c[2]) && !strings.Contains(lines, "findahelpline"))
		}
	}
	is.True(strings.Contains(safety.Helplines(lang.English, "", "America/Lima"), "local emergency number"))
	is.True(strings.Contains(safety.Helplines(lang.English, "other", "Europe/London"), "local emergency number"))
}
