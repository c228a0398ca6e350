// Package script makes Traditional and Simplified Chinese, and full-width and plain forms, one for matching.
// It works character by character, so it is not fit for converting text that someone will read.
package script

import (
	_ "embed"
	"strings"
	"sync"
	"unicode/utf8"
)

// pairs holds each Traditional character before its Simplified one. It comes from OpenCC; see LICENSE beside it.
//
//go:embed pairs.txt
var pairs string

const firstHan, lastHan = 0x3400, 0x9FFF

var simplified = sync.OnceValue(func() []uint16 {
	table := make([]uint16, lastHan-firstHan+1)
	for pair := range strings.FieldsSeq(pairs) {
		if runes := []rune(pair); runes[0] >= firstHan && runes[0] <= lastHan {
			table[runes[0]-firstHan] = uint16(runes[1])
		}
	}
	return table
})

// Rune returns the Simplified form of r, which has as many bytes, or r.
func Rune(r rune) rune {
	if r >= firstHan && r <= lastHan {
		if s := simplified()[r-firstHan]; s != 0 {
			return rune(s)
		}
	}
	return r
}

// Simplify returns text in Simplified characters. Every offset in it is one in text too.
func Simplify(text string) string {
	var out []byte
	for i, r := range text {
		if s := Rune(r); s != r {
			if out == nil {
				out = []byte(text)
			}
			utf8.EncodeRune(out[i:], s)
		}
	}
	if out == nil {
		return text
	}
	return string(out)
}

// Fold is Simplify that also makes full-width letters and digits plain. Offset turns an offset in the result into one in text.
func Fold(text string) (folded string, offset func(int) int) {
	wide := func(r rune) bool {
		return '０' <= r && r <= '９' || 'Ａ' <= r && r <= 'Ｚ' || 'ａ' <= r && r <= 'ｚ'
	}
	if text = Simplify(text); !strings.ContainsFunc(text, wide) {
		return text, func(i int) int { return i }
	}
	var out []byte
	var offsets []int
	for i := 0; i < len(text); i++ {
		offsets = append(offsets, i)
		if r, size := utf8.DecodeRuneInString(text[i:]); wide(r) {
			out, i = append(out, byte(r-'０'+'0')), i+size-1
		} else {
			out = append(out, text[i])
		}
	}
	offsets = append(offsets, len(text))
	return string(out), func(i int) int { return offsets[i] }
}
