package client

import (
	"regexp"
	"slices"
	"strings"
)

// A block is a tagged element, or a comment, that stands apart from the sentences around it.
type block struct {
	name       string // empty for a comment
	opening    string
	start, end int
	inner      string
}

var (
	openingTag = regexp.MustCompile(`^<([\pL_][\pL\d_.:-]*(?: \pL+)?)(?:\s[^<>]*=[^<>]*)?>`)
	// machineTag finds an opening tag whose name no person would type in mid-sentence.
	machineTag = regexp.MustCompile("[^`]<\\w+[_-][\\w-]+>")
	// pageTag names the elements of a web page, which people paste and programs do not wrap with.
	pageTag = regexp.MustCompile(`(?i)^(?:html|head|body|div|span|p|a|b|i|u|s|em|strong|h\d|ul|ol|li|table|tr|td|pre|code|` +
		`script|style|svg|form|button|section|template|blockquote)$`)
)

// leastInline is the length in bytes from which an element is a block even if text follows on its line.
const leastInline = 20

// maxUnclosed bounds the searches for closing tags that are not there, so that the cost stays linear.
const maxUnclosed = 16

// blocks returns the outermost blocks of text, outside code fences.
func blocks(text string) (found []block) {
	fenced, unclosed := false, 0
	for at := 0; at < len(text) && unclosed < maxUnclosed; {
		line, _, _ := strings.Cut(text[at:], "\n")
		next := at + len(line) + 1
		line = strings.TrimLeft(line, " \t")
		if tag := machineTag.FindStringIndex(line); tag != nil && line[0] != '<' && strings.HasSuffix(strings.TrimSpace(text), ">") {
			line = line[tag[0]+strings.IndexByte(line[tag[0]+1:], '<')+1:]
		}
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
	if tail = strings.TrimSpace(tail); tail != "" && tail[0] != '<' && n < leastInline && !strings.Contains(rest[:n], "\n") {
		return -1
	}
	return n
}

// unwrap returns the person's words among blocks: those in a block named for them, or after a question's label.
// Otherwise they are the last text outside the blocks, with any other that asks or speaks in the first person.
// A text that has a heading, or speaks of a block by its tag, is a template's instruction.
func unwrap(text string, found []block) string {
	var outside []string
	at := 0
	for _, b := range append(slices.Clip(found), block{start: len(text)}) {
		if questionTag.MatchString(b.name) {
			return strings.TrimSpace(b.inner)
		}
		if piece := strings.TrimSpace(text[at:b.start]); piece != "" {
			outside = append(outside, piece)
		}
		at = b.end
	}
	var own []string
	for _, piece := range slices.Backward(outside) {
		if label := questionLabel.FindStringIndex(piece); label != nil && own == nil {
			return strings.TrimSpace(piece[label[1]:])
		}
		personal := firstPerson.MatchString(piece) || strings.HasSuffix(piece, "?") || strings.HasSuffix(piece, "？")
		instructs := strings.HasPrefix(piece, "#") || slices.ContainsFunc(found, func(b block) bool {
			return b.name != "" && (strings.Contains(piece, "<"+b.name) || !personal && strings.Contains(piece, b.name))
		})
		if !instructs && (own == nil || personal) {
			own = slices.Insert(own, 0, piece)
		}
	}
	if own == nil && len(outside) > 0 && strings.HasSuffix(strings.TrimSpace(text), outside[len(outside)-1]) {
		return outside[len(outside)-1]
	} else if own == nil && len(outside) == 1 && !strings.HasPrefix(outside[0], "#") {
		return outside[0]
	}
	return strings.Join(own, "\n")
}
