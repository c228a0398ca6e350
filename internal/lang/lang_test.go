package lang_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/lang"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]lang.Lang{
		"我在用 Figma 做毕设":                 lang.Chinese,
		"嗯":                             lang.Chinese,
		"My grandmother makes 粢饭糕 well": lang.English,
		"Mia nonna vive a Bari":         lang.English,
		"今日は天気がいいですね":                   lang.English,
		"":                              lang.English,
	} {
		t.Run(text, func(t *testing.T) { is.New(t).Equal(lang.Of(text), want) })
	}
}

func TestFromTag(t *testing.T) {
	is := is.New(t)
	is.Equal(lang.FromTag("zh_CN.UTF-8").Pick("yes", "是"), "是")
	is.Equal(lang.FromTag("de-DE").Pick("yes", "是"), "yes")
}
