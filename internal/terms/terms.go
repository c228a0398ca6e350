// Package terms cuts text into the terms by which it is searched.
//
// A script written with spaces gives folded, stemmed words. One written without
// gives each character and each pair of characters, which needs no dictionary
// and finds words of one and two characters.
package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"

	"github.com/companion-go/companion/internal/script"
)

// Kind says how a term was cut.
type Kind uint8

// The kinds of term.
const (
	Word Kind = iota // still to be given to [Stem]
	Char             // one character
	Pair             // two characters
	Edge             // two characters, one of them a function word: seldom a word itself
)

// maxWord is the length in bytes past which a run of letters is taken for data, and cut short.
const maxWord = 48

// Of returns the terms of text, in order and with repeats.
func Of(text string) []string {
	var all []string
	Scan(Fold(text), func(term string, kind Kind, _ int) {
		if kind == Word {
			term = Stem(term)
		}
		if term != "" {
			all = append(all, term)
		}
	})
	return all
}

// Fold removes differences of case, width, Latin accents and Chinese script.
func Fold(text string) string {
	if strings.ContainsFunc(text, unusual) {
		var latin bool
		text = norm.NFC.String(strings.Map(func(r rune) rune {
			if !unicode.Is(unicode.Mn, r) {
				latin = r < 0x250
			} else if latin {
				return -1
			}
			return r
		}, norm.NFKD.String(text)))
	}
	return strings.Map(func(r rune) rune {
		switch {
		case isHan(r):
			return script.Rune(r)
		case '！' <= r && r <= '～':
			r -= '！' - '!'
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, text)
}

// unusual reports whether r calls for the slow, full normalisation.
func unusual(r rune) bool {
	return r >= 0x80 && !isHan(r) && (r < '！' || r > '～') && (r < 0x2010 || r > 0x2027) && (r < 0x3000 || r > 0x301F) && r < 0x1F300
}

func isHan(r rune) bool { return 0x4E00 <= r && r <= 0x9FFF }

func unspaced(r rune) bool {
	return isHan(r) || r >= 0xE00 && !unicode.IsPunct(r) &&
		(r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func inWord(r rune) bool {
	if r < 0x80 {
		return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z'
	}
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && r < 0xFE00) && !unspaced(r)
}

// Scan calls yield with each term of a folded text and its offset. Terms are parts
// of the text. Chinese function words are left out; English ones are left to [Stem].
func Scan(text string, yield func(term string, kind Kind, at int)) {
	previous, previousStop := -1, false
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !unspaced(r) {
			previous = -1
			if inWord(r) {
				size = wordLength(text[i:])
				yield(strings.ToValidUTF8(text[i:i+min(size, maxWord)], ""), Word, i)
			}
			i += size
			continue
		}
		stop := isStopChar(r)
		if previous >= 0 {
			switch pair := text[previous : i+size]; {
			case !stop && !previousStop:
				yield(pair, Pair, previous)
			case stop != previousStop:
				yield(pair, Edge, previous)
			}
		}
		if !stop {
			yield(text[i:i+size], Char, i)
		}
		previous, previousStop = i, stop
		i += size
	}
}

// wordLength measures the word that text starts with. It takes in "don't" and "c++".
func wordLength(text string) int {
	for i, r := range text {
		switch {
		case inWord(r):
		case r == '\'' && i+1 < len(text) && 'a' <= text[i+1] && text[i+1] <= 'z':
		case i == 1 && strings.HasPrefix(text, "c++"):
			return 3
		case i == 1 && r == '#' && (text[0] == 'c' || text[0] == 'f'):
			return 2
		default:
			return i
		}
	}
	return len(text)
}

// Stem returns the term of a folded word, or "" for a function word.
func Stem(word string) string {
	if head, tail, ok := strings.Cut(word, "'"); ok {
		switch tail {
		case "t":
			return ""
		case "s", "m", "d", "ll", "re", "ve":
			word = head
		default:
			word = strings.ReplaceAll(word, "'", "")
		}
	}
	if stopWords[word] {
		return ""
	}
	if base, ok := baseForms[word]; ok {
		word = base
	}
	if strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	return english.Stem(word, true)
}
