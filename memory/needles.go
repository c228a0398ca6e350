package memory

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/companion-go/companion/internal/script"
)

// A needle is some words that a forget looks for, in any letter case, width, spacing, emphasis and Chinese script.
type needle struct {
	Text string `json:"text"` // flattened
	Fit  fit    `json:"fit,omitempty"`
}

// A fit says what may stand beside a needle.
type fit int

const (
	anyPart     fit = iota
	wholeWords      // no more of the same word
	wholeClause     // no more of the same clause
)

// needles is a set of them. A session can give thousands, so most are found by how they start.
type needles struct {
	all    []needle
	has    map[needle]bool
	few    []needle
	byHead map[string][]needle
}

const fewNeedles, headBytes = 16, 8

func (n *needles) add(text string, f fit) {
	one := needle{strings.TrimSpace(flatten(text, false, nil)), f}
	if one.Text == "" || n.has[one] {
		return
	}
	if n.has == nil {
		n.has, n.byHead = map[needle]bool{}, map[string][]needle{}
	}
	n.all, n.has[one] = append(n.all, one), true
	if len(n.few) < fewNeedles || len(one.Text) < headBytes {
		n.few = append(n.few, one)
	} else {
		n.byHead[one.Text[:headBytes]] = append(n.byHead[one.Text[:headBytes]], one)
	}
}

func (n *needles) MarshalJSON() ([]byte, error) { return json.Marshal(n.all) }

func (n *needles) UnmarshalJSON(data []byte) error {
	var all []needle
	err := json.Unmarshal(data, &all)
	for _, one := range all {
		n.add(one.Text, one.Fit)
	}
	return err
}

func (n *needles) empty() bool { return len(n.all) == 0 }

// emphasis holds the marks that a writer, and above all a model, puts around words.
const emphasis = "*_`\"“”「」『』《》"

// flatten returns text in one letter case, width and Chinese script, with single spaces and, if bare, no emphasis.
// If offsets is not nil, it gets the place in text of each byte of the result, and of its end.
func flatten(text string, bare bool, offsets *[]int) string {
	flat := make([]byte, 0, len(text))
	for at, r := range text {
		if bare && strings.ContainsRune(emphasis, r) && !withinWord(text, at, r) {
			continue
		}
		if r = script.Rune(r); r >= utf8.RuneSelf {
			if folded := width.LookupRune(r).Folded(); folded != 0 {
				r = folded
			} else if r == '’' {
				r = '\''
			}
		}
		if !unicode.IsSpace(r) {
			flat = utf8.AppendRune(flat, unicode.ToLower(unicode.ToUpper(r)))
		} else if len(flat) == 0 || flat[len(flat)-1] != ' ' {
			flat = append(flat, ' ')
		}
		for offsets != nil && len(*offsets) < len(flat) {
			*offsets = append(*offsets, at)
		}
	}
	if offsets != nil {
		*offsets = append(*offsets, len(text))
	}
	return string(flat)
}

// withinWord reports whether a mark stands inside a word or a number, as in 5*3.
func withinWord(text string, at int, mark rune) bool {
	left, _ := utf8.DecodeLastRuneInString(text[:at])
	right, _ := utf8.DecodeRuneInString(text[at+utf8.RuneLen(mark):])
	return spelt(left) && spelt(right)
}

// A span is the bytes of a text from one place up to another.
type span struct{ from, to int }

// occurrences returns the spans of text that are exactly part.
func occurrences(text, part string) (spans []span) {
	for from := 0; part != ""; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		from += i + len(part)
		spans = append(spans, span{from - len(part), from})
	}
	return spans
}

// find returns the spans of text that the needles cover.
func (n *needles) find(text string) []span {
	if n.empty() || text == "" {
		return nil
	}
	return findFlattened(text, n.findFlat)
}

func (n *needles) findFlat(flat string) (spans []span) {
	for _, one := range n.few {
		for _, s := range occurrences(flat, one.Text) {
			if one.Fit.allows(flat, s) {
				spans = append(spans, s)
			}
		}
	}
	for at := 0; len(n.byHead) > 0 && at+headBytes <= len(flat); at++ {
		for _, one := range n.byHead[flat[at:at+headBytes]] {
			if s := (span{at, at + len(one.Text)}); strings.HasPrefix(flat[at:], one.Text) && one.Fit.allows(flat, s) {
				spans = append(spans, s)
			}
		}
	}
	return spans
}

// findFlattened runs find on the flattened text, with and without its emphasis, and returns spans of text.
func findFlattened(text string, find func(flat string) []span) (spans []span) {
	for _, bare := range []bool{false, true} {
		if bare && !strings.ContainsAny(text, emphasis) {
			break
		}
		var offsets []int
		for _, s := range find(flatten(text, bare, nil)) {
			if offsets == nil {
				flatten(text, bare, &offsets)
			}
			from, to := offsets[s.from], offsets[s.to]
			if bare && !strings.ContainsAny(strings.TrimRight(text[from:to], emphasis), emphasis) {
				continue // it has no marks inside, so the first pass has judged it
			}
			spans = append(spans, span{from, to})
		}
	}
	return spans
}

func (f fit) allows(flat string, s span) bool {
	before, after := flat[:s.from], flat[s.to:]
	if f == wholeClause {
		before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	}
	left, _ := utf8.DecodeLastRuneInString(before)
	right, _ := utf8.DecodeRuneInString(after)
	head, _ := utf8.DecodeRuneInString(flat[s.from:])
	tail, _ := utf8.DecodeLastRuneInString(flat[:s.to])
	switch f {
	case wholeClause:
		return !isWord(left) && !isWord(right)
	case wholeWords:
		return (!spelt(left) || !spelt(head)) && (!spelt(tail) || !spelt(right))
	}
	return true
}

// spelt reports whether r belongs to a word of a script that puts spaces between words.
func spelt(r rune) bool {
	return unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Cyrillic, unicode.Greek)
}

func (n *needles) in(text string) bool { return len(n.find(text)) > 0 }

func (n *needles) inContent(c Content) bool {
	return slices.ContainsFunc(c.texts(), n.in) || slices.ContainsFunc(c.quotes(), n.in)
}

// cutOut replaces each stretch of text that the spans cover by [Cut].
func cutOut(text string, spans []span) string {
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var b strings.Builder
	end := 0
	for i, s := range spans {
		if i == 0 || s.from > end {
			b.WriteString(text[end:s.from] + Cut)
		}
		end = max(end, s.to)
	}
	return b.String() + text[end:]
}
