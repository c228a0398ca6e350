// Package lang chooses between the two languages in which prompts and messages are written.
package lang

import (
	"strings"
	"unicode"
)

// Lang is a language that the product writes in.
type Lang string

// English also stands for every language other than Chinese.
const (
	English Lang = "en"
	Chinese Lang = "zh"
)

// Of returns the language to use beside text. Chinese mixed with English words
// counts as Chinese; English that quotes a Chinese name, and Japanese, do not.
func Of(text string) Lang {
	var han, kana, words int
	inWord := false
	for _, r := range text {
		letter := false
		switch {
		case r < 0x2E80:
			letter = unicode.IsLetter(r)
		case unicode.Is(unicode.Han, r):
			han++
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			kana++
		}
		if letter && !inWord {
			words++
		}
		inWord = letter
	}
	if han > 0 && han >= words && kana*4 < han {
		return Chinese
	}
	return English
}

// FromTag returns the language of a tag or locale name such as "zh-Hans" or "zh_CN.UTF-8".
func FromTag(tag string) Lang {
	if strings.HasPrefix(strings.ToLower(tag), "zh") {
		return Chinese
	}
	return English
}

// Pick returns the wording for l.
func (l Lang) Pick(english, chinese string) string {
	if l == Chinese {
		return chinese
	}
	return english
}
