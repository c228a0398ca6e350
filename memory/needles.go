package memory

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
)

// needles are the words that a forget looks for.
type needles struct {
	passages []string
	phrase   *regexp.Regexp
}

// phrasePattern matches a phrase in any letter case, width and spacing.
func phrasePattern(phrase string) *regexp.Regexp {
	var b strings.Builder
	b.WriteString("(?i)")
	for _, r := range plain.OneLine(phrase) {
		forms := lists.Map(union([]string{string(r), width.Narrow.String(string(r)), width.Widen.String(string(r))}), regexp.QuoteMeta)
		if r == ' ' {
			b.WriteString(`[\s\p{Z}]+`)
		} else {
			b.WriteString("(?:" + strings.Join(forms, "|") + ")")
		}
	}
	return regexp.MustCompile(b.String())
}

func (n *needles) add(passage string) {
	if !slices.Contains(n.passages, passage) {
		n.passages = append(n.passages, passage)
	}
}

func (n needles) empty() bool { return len(n.passages) == 0 && n.phrase == nil }

func (n needles) in(text string) bool {
	return slices.ContainsFunc(n.passages, func(p string) bool { return strings.Contains(text, p) }) ||
		n.phrase != nil && n.phrase.MatchString(text)
}

func (n needles) inMessage(m Message) bool {
	return n.in(m.Text) || slices.ContainsFunc(m.Attachments, func(a Attachment) bool { return n.in(a.Description) })
}

func (n needles) inMemory(m *Memory) bool {
	return slices.ContainsFunc(m.texts(), n.in) || slices.ContainsFunc(m.quotes(), n.in)
}

// cutOut replaces each stretch of text that any of the needles covers by [Cut].
func cutOut(text string, all ...needles) string {
	var spans [][]int
	for _, n := range all {
		if n.phrase != nil {
			spans = append(spans, n.phrase.FindAllStringIndex(text, -1)...)
		}
		for _, p := range n.passages {
			for from := 0; ; {
				i := strings.Index(text[from:], p)
				if i < 0 {
					break
				}
				from += i + len(p)
				spans = append(spans, []int{from - len(p), from})
			}
		}
	}
	slices.SortFunc(spans, func(a, b []int) int { return a[0] - b[0] })
	var b strings.Builder
	end := 0
	for i, s := range spans {
		if i == 0 || s[0] > end {
			b.WriteString(text[end:s[0]] + Cut)
		}
		end = max(end, s[1])
	}
	return b.String() + text[end:]
}
