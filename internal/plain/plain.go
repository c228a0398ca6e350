// Package plain reads and tidies plain text.
package plain

import (
	"io"
	"slices"
	"strings"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Reader drops a byte order mark from the start of r, and turns the UTF-16 that one
// announces into UTF-8. Text without a mark passes unchanged, valid or not.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, utf.BOMOverride(transform.Nop))
}

// Decode is [Reader] for text that has been read already.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(utf.BOMOverride(transform.Nop), data)
	return text, err
}

// OneLine trims text and replaces each run of white space in it by one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Blank reports whether text holds nothing but white space.
func Blank(text string) bool { return strings.TrimSpace(text) == "" }

// Paragraphs puts empty lines between the texts that are not blank.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), Blank), "\n\n")
}

// Words returns the runs of letters and digits in text, in lower case. Each Chinese character is a word.
func Words(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}
