package modeljson

import (
	"regexp"
	"strings"
)

const maxDepth = 16

// start matches where an object or a list of objects begins, and so passes over prose such as "[m1]" or "{name}".
var start = regexp.MustCompile(`\{\s*(["'“}]|//|/\*|\w+\s*[:：]|$)|\[\s*([{\]]|$)`)

func opening(text string) int {
	if at := start.FindStringIndex(text); at != nil {
		return at[0]
	}
	return -1
}

// balanced splits text after the bracket that closes its first one. In the value it
// returns, full-width punctuation and curly quotes that serve as syntax are ASCII.
func balanced(text string) (value, rest string, err error) {
	var (
		out     strings.Builder
		depth   int
		closer  rune // what ends the string that we are in, or 0
		escaped bool
	)
	for i, r := range text {
		switch {
		case escaped:
			escaped = false
		case closer != 0 && r == '\\':
			escaped = true
		case closer != 0 && r == closer && endsString(text[i+len(string(r)):]):
			closer, r = 0, '"'
		case closer != 0 && r == '"':
			out.WriteByte('\\')
		case closer != 0:
		case r == '"' || r == '\'':
			closer, r = r, '"'
		case r == '“':
			closer, r = '”', '"'
		case r == '，':
			r = ','
		case r == '：':
			r = ':'
		case r == '{' || r == '[':
			if depth++; depth > maxDepth {
				return "", "", ErrNoJSON
			}
		case r == '}' || r == ']':
			if depth--; depth == 0 {
				return out.String() + string(r), text[i+1:], nil
			}
		}
		out.WriteRune(r)
	}
	return "", "", ErrCut
}

// afterString matches what follows a quotation mark that ends a string, as opposed to one left unescaped inside it.
var afterString = regexp.MustCompile(`^(\s*([:：}\]]|//|/\*|[,，]\s*(["'“{}\[\]\d]|//|/\*|\w+\s*[:：]|null|true|false))|[ \t\r]*\n\s*")`)

func endsString(after string) bool { return afterString.MatchString(after[:min(len(after), 200)]) }
