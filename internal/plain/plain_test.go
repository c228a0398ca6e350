package plain_test

import (
	"io"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/plain"
)

func TestTextReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"UTF-8":        {"a猫", "a猫"},
		"marked UTF-8": {"\xef\xbb\xbfa猫", "a猫"},
		"UTF-16 LE":    {"\xff\xfea\x00\x2b\x73", "a猫"},
		"UTF-16 BE":    {"\xfe\xff\x00a\x73\x2b", "a猫"},
		"GBK":          {"a\xc3\xa8\xd0\xa1", "a\xc3\xa8\xd0\xa1"}, // left for the caller to refuse or convert
		"empty":        {"", ""},
	} {
		t.Run(name, func(t *testing.T) {
			is := is.New(t)
			read, err := io.ReadAll(plain.Reader(strings.NewReader(c.saved)))
			is.NoErr(err)
			is.Equal(string(read), c.want)
			decoded, err := plain.Decode([]byte(c.saved))
			is.NoErr(err)
			is.Equal(string(decoded), c.want)
		})
	}
}

func TestWhiteSpace(t *testing.T) {
	is := is.New(t)
	is.Equal(plain.OneLine(" a\r\n\tb\u3000猫 "), "a b 猫")
	texts := []string{"", "a", " \n", "b"}
	is.Equal(plain.Paragraphs(texts...), "a\n\nb")
	is.Equal(texts, []string{"", "a", " \n", "b"}) // the caller's slice is left alone
}
