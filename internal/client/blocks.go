package client

import (
	"regexp"
	"strings"
)

// A block is a tagged element, or a comment, that starts a line and ends one.
type block struct {
	name       string // empty for a comment
	opening    string
	start, end int
	inner      string
}

var (
	openingTag = regexp.MustCompile(`^<([\pL_][\pL\d_.:-]*(?: \pL+)?)(?:\s[^<>]*=[^<>]*)?>`)
	// pageTag names the elements of a web page, which people paste and programs do not wrap with.
	pageTag = regexp.MustCompile(`(?i)^(?:html|head|body|div|span|p|a|b|i|u|s|em|strong|h\d|ul|ol|li|table|tr|td|pre|code|` +
		`script|style|svg|form|button|section|template|blockquote)$`)
)

// maxUnclosed bounds the searches for closing tags that are not there, so that the cost stays linear.
const maxUnclosed = 16

// blocks returns the outermost blocks of text, outside code fences.
func blocks(text string) (found []block) {
	fenced, unclosed := false, 0
	for at := 0; at < len(text) && unclosed < maxUnclosed; {
		line, _, _ := strings.Cut(text[at:], "\n")
		next := at + len(line) + 1
		line = strings.TrimLeft(line, " \t")
		start := next - 1 - len(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		name, opening, closing := "", "<!--", "-->"
		if tag := openingTag.FindStringSubmatch(line); tag != nil && !pageTag.MatchString(tag[1]) {
			name, opening, closing = tag[1], tag[0], "</"+tag[1]+">"
		}
		if at = next; fenced || !strings.HasPrefix(line, opening) {
			continue
		}
		from := start + len(opening)
		n := innerLength(text[from:], name, closing)
		if n < 0 {
			unclosed++
			continue
		}
		at = from + n + len(closing)
		found = append(found, block{name, opening, start, at, text[from : from+n]})
	}
	return found
}

// innerLength returns where a block's closing tag stands in rest, or -1. A document may hold the closing tag itself,
// so the last one counts, and two blocks of one name are read as one.
func innerLength(rest, name, closing string) int {
	n := strings.LastIndex(rest, closing)
	if name == "" {
		n = strings.Index(rest, closing)
	}
	if n < 0 {
		return -1
	}
	// Inline markup has more of the sentence after it.
	tail, _, _ := strings.Cut(rest[n+len(closing):], "\n")
	if tail = strings.TrimSpace(tail); tail != "" && tail[0] != '<' && !strings.Contains(rest[:n], "\n") {
		return -1
	}
	return n
}

// unwrap returns the person's words among blocks: those in a block named for them, or else the last text outside
// the blocks. Text before that is a template's instructions.
func unwrap(text string, found []block) string {
	words, at := "", 0
	for _, b := range append(found, block{start: len(text)}) {
		if questionTag.MatchString(b.name) {
			return strings.TrimSpace(b.inner)
		}
		if outside := strings.TrimSpace(text[at:b.start]); outside != "" {
			words = outside
		}
		at = b.end
	}
	if label := questionLabel.FindStringIndex(words); label != nil {
		return strings.TrimSpace(words[label[1]:])
	}
	return words
}
