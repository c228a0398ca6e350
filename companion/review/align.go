package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/companion-go/companion/internal/script"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/terms"
)

const (
	minFuzzy = 8   // letters in the shortest quote that may differ from its source
	maxFuzzy = 400 // and in the longest
)

// letters returns the letters and digits of text, folded, with the byte at which each starts.
func letters(text string) (folded []rune, at []int) {
	for i, r := range text {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.Is(unicode.So, r) {
			folded, at = append(folded, unicode.ToLower(script.Rune(cmp.Or(width.LookupRune(r).Folded(), r)))), append(at, i)
		}
	}
	return folded, at
}

// bare returns text without its case, spacing and punctuation.
func bare(text string) string {
	folded, _ := letters(text)
	return string(folded)
}

// align returns the words of source that quote stands for. Case, width, spacing and punctuation
// may differ. If fuzzy, so may one letter in seven, but no number and no negation.
func align(source, quote string, fuzzy bool) (string, bool) {
	want, _ := letters(quote)
	if len(want) == 0 {
		return "", false
	}
	if strings.Contains(source, quote) && !splitsWord(source, strings.Index(source, quote), len(quote)) {
		return quote, true
	}
	have, at := letters(source)
	var from, to int
	if i := strings.Index(string(have), string(want)); i >= 0 {
		from = utf8.RuneCountInString(string(have)[:i])
		to = from + len(want)
	} else if !fuzzy || len(want) < minFuzzy || len(want) > maxFuzzy {
		return "", false
	} else if from, to = nearest(have, want, len(want)/7); from == to {
		return "", false
	}
	_, size := utf8.DecodeRuneInString(source[at[to-1]:])
	start, end := at[from], at[to-1]+size
	for start > 0 && splitsWord(source, start, 0) {
		start--
	}
	for splitsWord(source, end, 0) {
		end++
	}
	found := source[start:end]
	return found, negations(found) == negations(quote) && slices.Equal(numerals.FindAllString(bare(found), -1), numerals.FindAllString(string(want), -1))
}

// clauseEnds end a clause. Chinese chat often has a space in their place.
const (
	clauseEnds  = "\n，。！？；…,.!?;"
	clauseReach = 120 // bytes that a quote grows on each side, at most
)

// wholeClauses widens a quote from text to the clauses that it touches, so that no "not" is left outside it.
// It stops short of a secret.
func wholeClauses(text, quote string) string {
	start := strings.Index(text, quote)
	end := start + len(quote)
	breaks := func(i int) bool {
		r, size := utf8.DecodeRuneInString(text[i:])
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[i+size:])
		return strings.ContainsRune(clauseEnds, r) && (!unicode.IsDigit(before) || !unicode.IsDigit(after)) ||
			unicode.IsSpace(r) && unicode.Is(unicode.Han, before) && (unicode.Is(unicode.Han, after) || unicode.IsDigit(after))
	}
	if start < 0 {
		return quote
	}
	from, to := start, end
	for from > 0 && start-from < clauseReach {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		if breaks(from - size) {
			break
		}
		from -= size
	}
	_, last := utf8.DecodeLastRuneInString(quote)
	for !breaks(end-last) && to < len(text) && to-end < clauseReach && !breaks(to) {
		_, size := utf8.DecodeRuneInString(text[to:])
		to += size
	}
	if slices.ContainsFunc(secret.Find(text), func(s [2]int) bool { return s[0] < to && s[1] > from }) {
		return quote
	}
	return strings.TrimSpace(text[from:to])
}

// splitsWord reports whether either end of a span falls inside a Latin word or a number, as "can" does in "can't".
func splitsWord(text string, start, length int) bool {
	for _, i := range []int{start, start + length} {
		if i > 0 && i < len(text) && isAlnum(text[i-1]) && (isAlnum(text[i]) || strings.HasPrefix(text[i:], "'t")) ||
			i > 1 && i < len(text) && text[i-1:i+1] == "'t" {
			return true
		}
	}
	return false
}

func isAlnum(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// nearest returns the span of have that takes the fewest edits, and at most limit, to become want.
func nearest(have, want []rune, limit int) (from, to int) {
	type cell struct{ edits, start int }
	column := make([]cell, len(want)+1)
	for i := range column {
		column[i].edits = i
	}
	for j, r := range have {
		diagonal := column[0]
		column[0] = cell{0, j + 1}
		for i, w := range want {
			best := diagonal
			if r != w {
				best.edits++
			}
			for _, other := range [2]cell{column[i], column[i+1]} {
				if other.edits+1 < best.edits {
					best = cell{other.edits + 1, other.start}
				}
			}
			diagonal, column[i+1] = column[i+1], best
		}
		if last := column[len(want)]; last.edits <= limit {
			from, to, limit = last.start, j+1, last.edits-1
		}
	}
	return from, to
}

var (
	numerals = regexp.MustCompile(`[0-9零一二两三四五六七八九十百千万]+`)
	negation = regexp.MustCompile(`(?i)\b(not|no|never|cannot|dont|cant|wont|didnt|doesnt|isnt)\b|n['’]t\b|[不没沒别別無无未非]`)
)

func negations(text string) int { return len(negation.FindAllStringIndex(text, -1)) }

// kept returns the share of a's terms that b has too, leaving out those of skip. With none to count, it is 0.
func kept(a, b, skip string) float64 {
	set := func(text string) map[string]bool {
		found := map[string]bool{}
		for _, term := range terms.Of(text) {
			found[term] = true
		}
		return found
	}
	inB, skipped := set(b), set(skip)
	var shared, all float64
	for term := range set(a) {
		if skipped[term] {
			continue
		}
		if all++; inB[term] {
			shared++
		}
	}
	return shared / max(all, 1)
}

// echoes reports whether text repeats a run of the letters of said.
func echoes(text, said string) bool {
	const run = 15 // bytes: five Chinese characters, or three words
	text, said = bare(text), bare(said)
	for i := 0; i+run <= len(text); i++ {
		if strings.Contains(said, text[i:i+run]) {
			return true
		}
	}
	return false
}
