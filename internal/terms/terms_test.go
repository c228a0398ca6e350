package terms_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/terms"
)

func TestSpellingsThatGiveTheSameTerms(t *testing.T) {
	for a, b := range map[string]string{
		"ＩＰｈｏｎｅ１５": "iphone15", "Café": "cafe", "cafe\u0301": "CAFE", "She bought paintings": "buy a painting",
		"Mum’s kids": "mother child", "ｶﾞｲﾄﾞ": "ガイド", "I don't run": "running", "ПРИВЕТ": "привет",
	} {
		if got, want := terms.Of(a), terms.Of(b); !slices.Equal(got, want) || len(got) == 0 {
			t.Errorf("%s gives %q, %s gives %q", a, got, b, want)
		}
	}
}

func TestChineseWordsOfAnyLength(t *testing.T) {
	is := is.New(t)
	got := terms.Of("我养了一只猫，喜欢喝咖啡和用iPhone写C++")
	for _, want := range []string{"猫", "咖啡", "iphon", "c++"} {
		is.True(slices.Contains(got, want))
	}
	is.True(!slices.Contains(got, "猫喜"))            // no pair across punctuation
	is.Equal(len(terms.Of("那是我的吗? what is it")), 0) // function words alone give nothing
}

func FuzzOf(f *testing.F) {
	f.Add("我的 c++ don't " + strings.Repeat("é语", 40))
	f.Fuzz(func(t *testing.T, text string) {
		for _, term := range terms.Of(text) {
			if term == "" || !utf8.ValidString(term) || strings.Contains(term, " ") {
				t.Fatalf("%q gives the term %q", text, term)
			}
		}
	})
}
