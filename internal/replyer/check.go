package replyer

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/tokens"
)

var (
	listItem = regexp.MustCompile(`(?m)^[ \t]*(?:[-*+•][ \t]|\d{1,2}(?:[.)][ \t]|[、）])|#{1,6}[ \t])`)
	// aboutTheJob finds a model talking about the rewrite instead of giving it.
	aboutTheJob = regexp.MustCompile(`(?i)\b(?:draft|rewritten|rewrite|reword\w*|rephrased|placeholders?)\b|(?:(?:you|the user) said|你说|用户说)[:：]|草稿|改写|重说|占位符|\{\s*"`)
	// filler is what an assistant says around its answer. Even strict mode may drop it.
	filler = regexp.MustCompile(`(?i)let me know|feel free|hope (?:this|that) helps|happy to (?:help|assist)|anything else|(?:further|other) (?:questions|assistance)|` +
		`^\s*(?:here(?: is| are|['’]s)|i apologi[sz]e)|随时|希望.*帮|还有.*(?:问题|需要|帮)|如有|很高兴|^\s*以下是`)
)

// A draft is the text to rewrite, with the facts that a rewrite is held to.
type draft struct {
	text, masked string
	spans        []span
	numbers      map[string]bool
	report       report
	language     lang.Lang
	userLanguage lang.Lang
	strict       bool
}

func newDraft(text string, in Input) *draft {
	d := &draft{text: text}
	d.masked, d.spans = protect(strings.TrimSpace(text))
	d.numbers, d.report = numbers(d.masked), reportOf(d.masked)
	d.language, d.userLanguage = lang.Of(d.masked), lang.Of(in.Message)
	if in.Message == "" {
		d.userLanguage = d.language
	}
	d.strict = in.Task || in.RanTools || len(listItem.FindAllString(d.masked, 2)) == 2
	for _, s := range d.spans {
		d.strict = d.strict || s.block
	}
	return d
}

func (d *draft) hasProse() bool { return strings.ContainsFunc(d.masked, unicode.IsLetter) }

// maxTokens is the length past which a rewrite is running on.
func (d *draft) maxTokens() int { return 2*tokens.Count(d.masked) + 2*chatLength }

// checkSentence looks for anything in one sentence of a rewrite that the draft does not back.
func (d *draft) checkSentence(sentence string) Reason {
	for _, m := range placeholder.FindAllStringSubmatch(sentence, -1) {
		if i := spanIndex(m[1]); i < 0 || i >= len(d.spans) {
			return NewSpan
		}
	}
	for _, word := range aboutTheJob.FindAllString(sentence, -1) {
		if !strings.Contains(strings.ToLower(d.text), strings.ToLower(word)) {
			return NotAReply
		}
	}
	prose := placeholder.ReplaceAllString(sentence, " ")
	_, spans := protect(strings.TrimSpace(prose))
	for _, s := range spans {
		if !strings.Contains(d.text, strings.Trim(s.text, "`")) || strings.HasPrefix(s.text, "```") {
			return NewSpan
		}
	}
	for number, certain := range numbers(sentence) {
		if _, known := d.numbers[number]; certain && !known {
			return NewNumber
		}
	}
	if !d.report.supports(reportOf(sentence)) {
		return NewSuccess
	}
	if l, said := lang.Of(prose), words(prose); l != d.language && l != d.userLanguage && len(said) >= 4 && !covers(words(d.masked), said, 50) {
		return OtherLanguage
	}
	return ""
}

// checkWhole looks for anything in the draft that a finished rewrite has lost.
func (d *draft) checkWhole(rewrite string) Reason {
	if strings.Trim(rewrite, "\"“” \t\r\n") == "" {
		return Blank
	}
	if !d.keepsSpans(rewrite) {
		return LostSpan
	}
	said := reportOf(rewrite)
	if d.report.failed && !said.failed {
		return LostFailure
	}
	if !d.strict {
		return ""
	}
	kept := numbers(rewrite)
	for number, certain := range d.numbers {
		if _, ok := kept[number]; certain && !ok {
			return LostDetail
		}
	}
	if !d.keepsPoints(words(rewrite)) {
		return LostDetail
	}
	return ""
}

// keepsSpans requires every span, and the blocks once each and in order, for they are often steps.
func (d *draft) keepsSpans(rewrite string) bool {
	seen, lastBlock := map[int]bool{}, -1
	for _, m := range placeholder.FindAllStringSubmatch(rewrite, -1) {
		i := spanIndex(m[1])
		if d.spans[i].block {
			if i <= lastBlock {
				return false
			}
			lastBlock = i
		}
		seen[i] = true
	}
	return len(seen) == len(d.spans)
}

// keepsPoints requires half of the words of each list item, and a trace of each longer sentence.
func (d *draft) keepsPoints(kept map[string]bool) bool {
	for line := range strings.Lines(d.masked) {
		if listItem.MatchString(line) {
			if !covers(kept, words(line), 50) {
				return false
			}
			continue
		}
		for line != "" {
			end := sentenceEnd(line)
			if end == 0 {
				end = len(line)
			}
			if point := words(line[:end]); len(point) >= 5 && !filler.MatchString(line[:end]) && !covers(kept, point, 25) {
				return false
			}
			line = line[end:]
		}
	}
	return true
}

func covers(have, want map[string]bool, percent int) bool {
	return shared(want, have)*100 >= len(want)*percent
}
