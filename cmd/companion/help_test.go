package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/texts"
)

func TestAllHelpIsTranslated(t *testing.T) {
	placeholder, value := regexp.MustCompile("`[^`]*`"), regexp.MustCompile(`^\S*[\d$]\S*$`)
	eachHelpText(new(shell).root(), func(text *string) {
		chinese := texts.In(lang.Chinese, *text)
		if *text != "" && !value.MatchString(*text) && (chinese == *text || placeholder.FindString(chinese) != placeholder.FindString(*text)) {
			t.Errorf("internal/texts/zh/help.json lacks this, or its placeholder: %q", *text)
		}
	})
}

func TestHelpFollowsTheLocaleAndTheSetting(t *testing.T) {
	u := newUser(t)
	contains(t, u.ok("recall", "--help"), "USAGE:", "Search memories")
	u.locale = "zh-CN"
	for _, line := range []string{"--help", "help", "recall -h", "help recall", "memory help list"} {
		help := u.ok(strings.Fields(line)...)
		contains(t, help, "用法：", "选项：")
		is.New(t).Equal(regexp.MustCompile(`(?m)^[A-Z ]+:|[a-z]+ [a-z]+ the [a-z]+`).FindString(help), "")
	}
	u.locale = "en-US"
	u.ok("config", "set", "language", "zh")
	delete(u.env, "COMPANION_DATA")
	contains(t, u.ok("--data", u.data, "recall", "--help"), "搜索记忆和消息", "--limit N")
}
