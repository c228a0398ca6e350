package secret_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/secret"
)

func TestSecretsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"my password is hunter22.":                     "my password is [***].",
		"The password for the home wifi is Tr0ub4dor!": "The password for the home wifi is [***]",
		"password: swordfish":                          "password: [***]",
		"我的银行卡密码是483920，别告诉别人":                         "我的银行卡密码是[***]，别告诉别人",
		"wifi密码：maomao":                                "wifi密码：[***]",
		"身份证11010519491231002X在这":                      "身份证[***]在这",
		"card 4111 1111 1111 1111 expires soon":        "card [***] expires soon",
		"my number is 078-05-1120":                     "my number is [***]",
		"用这个sk-" + strings.Repeat("a1", 16) + "试试":     "用这个[***]试试",
	} {
		is.New(t).Equal(secret.Mask(text), want)
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"my password is wrong again", "I forgot my password yesterday", "我忘了密码", "密码是生日", "电话13812345678",
		"order 1234567890123456", "a desk-organiser-with-many-drawers", "I keep a pin on the map", "2026-05-01 09:00:00",
	} {
		is.New(t).Equal(secret.Mask(text), text)
	}
}

func FuzzMask(f *testing.F) {
	f.Add("password: abc 密码是123456 4111111111111111")
	f.Fuzz(func(t *testing.T, text string) {
		is := is.New(t)
		masked := secret.Mask(text)
		is.Equal(masked != text, secret.Has(text))
		is.True(utf8.ValidString(masked) || !utf8.ValidString(text))
	})
}
