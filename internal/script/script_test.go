package script_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/script"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/terms"
)

func TestBothScriptsAndWidthsAreOne(t *testing.T) {
	is := is.New(t)
	is.Equal(terms.Of("我養的貓叫麻糬，現在住哪裡"), terms.Of("我养的猫叫麻糬，现在住哪里"))
	for text, want := range map[string]string{
		"wifi密码我改成了tiger2024，别告诉别人": "wifi密码我改成了[***]，别告诉别人",
		"驗證碼是１２３４５６喔":               "驗證碼是[***]喔",
		"卡 ４１１１１１１１１１１１１１１１。":       "卡 [***]。",
		"密码我忘了，2024年改过":             "密码我忘了，2024年改过",
	} {
		is.Equal(secret.Mask(text), want)
	}
}

func FuzzFoldKeepsOffsets(f *testing.F) {
	f.Add("大後天３點\xff Ａb")
	f.Fuzz(func(t *testing.T, text string) {
		folded, offset := script.Fold(text)
		if len(script.Simplify(text)) != len(text) || offset(len(folded)) != len(text) {
			t.Fatalf("%q changed its length", text)
		}
		if i := strings.IndexByte(folded, ' '); i >= 0 && text[offset(i)] != ' ' {
			t.Fatalf("%q: offset %d has moved", text, i)
		}
	})
}
