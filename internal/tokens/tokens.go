// Package tokens estimates how many tokens a text costs, without a vocabulary.
package tokens

import "unicode/utf8"

// Costs in twelfths of a token. Common vocabularies spend about a token on a
// Chinese character and on four letters of English; digits and signs split more often.
const (
	whole  = 12
	letter = 3
	sign   = 6
)

func cost(r rune) int {
	switch {
	case r >= 0x10000: // emoji and rare characters take several byte tokens
		return 2 * whole
	case r >= 0x800:
		return whole
	case r == ' ' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z':
		return letter
	default:
		return sign
	}
}

// Count estimates the tokens in text.
func Count(text string) int {
	n := 0
	for _, r := range text {
		n += cost(r)
	}
	return (n + whole - 1) / whole
}

// Head returns the longest start of text that counts at most limit tokens.
func Head(text string, limit int) string {
	left := limit * whole
	for i, r := range text {
		if left -= cost(r); left < 0 {
			return text[:i]
		}
	}
	return text
}

// Tail returns the longest end of text that counts at most limit tokens.
func Tail(text string, limit int) string {
	left := limit * whole
	for i := len(text); i > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if left -= cost(r); left < 0 {
			return text[i:]
		}
		i -= size
	}
	return text
}
