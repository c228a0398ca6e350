package replyer

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A span is a piece of a draft that the model never sees, and so cannot change.
type span struct {
	text  string
	block bool // stands on lines of its own
}

const (
	stops    = `\s<>"'` + "`" + `，。；：！？、（）【】「」『』《》“”‘’…`
	segment  = `[^` + stops + `\\/:*?|]`
	folder   = `(?:` + segment + `+(?: ` + segment + `+){0,3}[\\/]+)` // may hold spaces, as in Program Files
	fileKind = `(?:go|mod|py|[jt]sx?|mjs|rs|java|kt|cpp|cs|rb|php|sh|ps1|bat|exe|dll|jsonl?|ya?ml|toml|ini|conf|env|xml|html?|css|sql|db|md|txt|log|csv|pdf|` +
		`docx?|xlsx?|pptx?|png|jpe?g|gif|svg|webp|mp[34]|zip|gz|tar|com|org|net|io|cn|dev)\b`
)

var (
	placeholder = regexp.MustCompile(`\[\[?(\d{1,4})\]\]?`) // models sometimes drop a bracket
	fenceLine   = regexp.MustCompile("^[ \t>]*(?:(?:[-*+]|\\d+[.)]) +)?(`{3,}|~{3,})([^`]*)$")
	tableLine   = regexp.MustCompile(`^\s*\|.*\|\s*$`)
	indented    = regexp.MustCompile(`^(?: {4}|\t)`)

	// closedSpan ends by itself. Text that looks like our own markup is protected too.
	closedSpan = "(?s:```.+?```)|``[^\n]+?``|`[^`\n]+`" + `|!?\[[^\[\]\n]*\]\((?:[^()\n]|\([^()\n]*\))+\)|\[\[[^\[\]\n]*\]\]|\[\[?\d+\]\]?|</?[A-Za-z][^<>\n]*>` +
		`|"(?:[A-Za-z]:[\\/]|\\\\|~?/)[^"\n]+"|\$\$[^$]+\$\$`
	// openSpan runs to the next space, so the punctuation of the sentence must be cut from it.
	openSpan = `(?:[A-Za-z][A-Za-z0-9+.-]*://|www\.|mailto:)[^` + stops + `]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+(?::[\w./-]+)?` +
		`|(?:\b[A-Za-z]:[\\/]+|\\\\|%\w+%\\|\.{1,2}\\)` + folder + `*(?:` + segment + `+(?: ` + segment + `+){0,3}?\.` + fileKind + segment + `*|` + segment + `*)` +
		`|(?:~|\B\.{1,2}|\$\w+)/[^` + stops + `]+|\B/[\w.-]+(?:/[^` + stops + `]*)+` +
		`|(?:[\w.-]+\\)+[\w.-]+|(?:\B/)?(?:[\w.-]+/)*[\w.-]*\w\.` + fileKind + `(?:[/:?#.]\w[^` + stops + `]*)?` +
		`|(?:[\w.-]+/)+[\w.-]*\.[A-Za-z]\w*|[A-Za-z][\w.-]*(?:/[\w.-]+){2,}|\B/(?:tmp|etc|usr|var|opt|home|bin|dev|root)\b`
	inlineSpan = regexp.MustCompile(`(` + closedSpan + `)|` + openSpan)
)

// protect replaces the code, tables, links and paths in text with [[1]], [[2]] and so on.
func protect(text string) (masked string, spans []span) {
	var out strings.Builder
	hide := func(s span) {
		spans = append(spans, s)
		out.WriteString("[[" + strconv.Itoa(len(spans)) + "]]")
	}
	prose := func(text string) {
		for text != "" {
			start, end := nextInline(text)
			out.WriteString(text[:start])
			if start < end {
				hide(span{text: text[start:end]})
			}
			text = text[end:]
		}
	}
	lines := strings.SplitAfter(text, "\n")
	from := 0
	for i := 0; i < len(lines); {
		end := blockEnd(lines, i)
		if end == i {
			i++
			continue
		}
		prose(strings.Join(lines[from:i], ""))
		block := strings.Join(lines[i:end], "")
		body := strings.TrimRight(block, "\r\n")
		hide(span{text: body, block: true})
		out.WriteString(block[len(body):])
		i, from = end, end
	}
	prose(strings.Join(lines[from:], ""))
	return out.String(), spans
}

// blockEnd returns the end of the code block or table that starts at line i, or i if none does.
func blockEnd(lines []string, i int) int {
	end := i
	if m := fenceLine.FindStringSubmatch(lines[i]); m != nil && (m[1][0] == '`' || !strings.Contains(m[2], "~")) {
		for end++; end < len(lines); end++ {
			if line := strings.Trim(lines[end], " \t\r\n>"); strings.HasPrefix(line, m[1]) && strings.Trim(line, m[1][:1]) == "" {
				return end + 1
			}
		}
		return end
	}
	for end < len(lines) && tableLine.MatchString(lines[end]) {
		end++
	}
	if end > i {
		return end
	}
	for end < len(lines) && isCodeLine(lines[end], end > i) {
		end++
	}
	return end
}

// isCodeLine finds code that has no fence: a line that is plainly code, and the indented lines that continue it.
func isCodeLine(line string, continues bool) bool {
	text := strings.TrimSpace(line)
	if text == "" || listItem.MatchString(line) {
		return false
	}
	if indented.MatchString(line) {
		return continues || codeLine.MatchString(text)
	}
	// Prose also ends in a colon or a semicolon, so such a line needs a further sign.
	ambiguous := strings.HasSuffix(text, ":") || strings.HasSuffix(text, ";")
	return text[0] < utf8.RuneSelf && codeLine.MatchString(text) && (continues || !ambiguous || strings.ContainsAny(text, "(=*"))
}

// nextInline returns the first inline span of text, or an empty one at its end.
func nextInline(text string) (start, end int) {
	m := inlineSpan.FindStringSubmatchIndex(text)
	if m == nil {
		return len(text), len(text)
	}
	start, end = m[0], m[1]
	for m[2] < 0 && end > start+1 {
		found, last := text[start:end], text[end-1]
		unopened := last == ')' && strings.Count(found, "(") < strings.Count(found, ")") ||
			last == ']' && strings.Count(found, "[") < strings.Count(found, "]")
		if !unopened && !strings.ContainsRune(".,;:!?*", rune(last)) {
			break
		}
		end--
	}
	return start, end
}

// restore puts the spans back, set apart from their neighbours so that a block
// keeps its own lines and a link does not run into the next word.
func restore(masked string, spans []span) string {
	var out strings.Builder
	from := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(masked, -1) {
		s := spans[spanIndex(masked[m[2]:m[3]])]
		out.WriteString(masked[from:m[0]])
		from = m[1]
		before, _ := utf8.DecodeLastRuneInString(out.String())
		after, _ := utf8.DecodeRuneInString(masked[from:])
		if out.Len() > 0 {
			out.WriteString(s.gap(before, s.text[0], false))
		}
		out.WriteString(s.text)
		if from < len(masked) {
			out.WriteString(s.gap(after, s.text[len(s.text)-1], true))
		}
	}
	out.WriteString(masked[from:])
	return out.String()
}

// gap returns what must stand between the span, whose outer byte is edge, and its neighbour.
func (s span) gap(neighbour rune, edge byte, follows bool) string {
	word := unicode.IsLetter(neighbour) || unicode.IsDigit(neighbour)
	switch {
	case s.block && neighbour != '\n' && neighbour != '\r':
		return "\n"
	case s.block || strings.IndexByte("`\"[<>])$", edge) >= 0:
		return ""
	case word && (follows || neighbour < utf8.RuneSelf), strings.ContainsRune(`/\~-=&#%+@`, neighbour), follows && neighbour == '[':
		return " "
	}
	return ""
}

func spanIndex(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n - 1
}
