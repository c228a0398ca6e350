package numbers_test

import (
	"testing"

	"github.com/companion-go/companion/internal/numbers"
)

func TestNumbersAgreeInValue(t *testing.T) {
	for _, c := range []struct {
		claim, source string
		unsupported   bool
	}{
		{"考了698分", "考了589", true}, {"月薪18000元", "一万八", false}, {"月薪1.8万", "18k", false}, {"18,000", "1万8", false},
		{"月薪10008", "一萬零八", false}, {"月薪18000", "一万零八", true}, {"2300元", "两千三", false}, {"27岁", "二十七了", false},
		{"有3个孩子", "有两个孩子", true}, {"15:30 开会", "下午三点半", false}, {"15岁", "三岁", true}, {"2025年", "二〇二五", false},
		{"is 25", "I'm twenty-five", false}, {"paid 2500", "two thousand five hundred", false}, {"is 52", "I'm twenty-five", true},
		{"１２岁", "12", false}, {"no number", "", false}, {"3月15日", "3.15", false},
	} {
		if got := numbers.Unsupported(c.claim, c.source); got != c.unsupported {
			t.Errorf("%q from %q: unsupported is %v", c.claim, c.source, got)
		}
	}
}

func FuzzATextSupportsItsOwnNumbers(f *testing.F) {
	f.Add("1万8, 3.5K and 两千三")
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) < 200 && numbers.Unsupported(text, text) {
			t.Fatalf("%q", text)
		}
	})
}
