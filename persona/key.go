package persona

import (
	"strings"

	"github.com/companion-go/companion/internal/tokens"
)

// patternTokens is how much of a message's end a regular expression sees.
const patternTokens = 4096

// A key is a prepared key of an entry.
type key struct {
	text     string // folded, unless the entry is case-sensitive or the key is a template
	pattern  *pattern
	template bool
}

// A passage is a text that is searched for keys.
type passage struct {
	text, folded string
	tail         string  // what patterns see
	candidates   []int32 // the entries with a key that may occur in it
}

func newPassage(text string) *passage {
	return &passage{text: text, folded: fold(text), tail: tokens.Tail(text, patternTokens)}
}

// prepareKeys drops blank keys. A pattern that is not compiled stays, as a key that never matches.
func (c *compiler) prepareKeys(texts []string, caseSensitive bool) []key {
	var keys []key
	for _, text := range texts {
		text = strings.TrimSpace(text)
		source, flags, isPattern := splitPattern(text)
		switch {
		case text == "":
		case isPattern:
			keys = append(keys, key{pattern: c.compile(text, source, flags)})
		case strings.Contains(text, "{{"):
			keys = append(keys, key{text: text, template: true})
		case caseSensitive:
			keys = append(keys, key{text: text})
		default:
			keys = append(keys, key{text: fold(text)})
		}
	}
	return keys
}

// in reports whether the key, which belongs to e, occurs in any of the passages.
func (k key) in(passages []*passage, e *Entry, s *scan) bool {
	want := k.text
	if k.template {
		if want = s.x.expand(want); !e.CaseSensitive {
			want = fold(want)
		}
	}
	for _, p := range passages {
		text := p.folded
		if e.CaseSensitive {
			text = p.text
		}
		work := lookWork + len(text)/plainBytes
		if k.pattern != nil {
			work = lookWork + k.pattern.cost*len(p.tail)
		}
		if !s.spend(work) {
			return false
		}
		if k.pattern != nil && k.pattern.MatchString(p.tail) || want != "" && contains(text, want, e.WholeWords) {
			return true
		}
	}
	return false
}

// contains looks for want in text. Only ASCII letters, digits and _ make up
// words, so a Chinese key matches inside a sentence even as a whole word.
func contains(text, want string, wholeWord bool) bool {
	if !wholeWord || strings.Contains(want, " ") {
		return strings.Contains(text, want)
	}
	joins := func(i int) bool { return i > 0 && i < len(text) && isWordByte(text[i-1]) && isWordByte(text[i]) }
	for from := 0; ; from++ {
		at := strings.Index(text[from:], want)
		if at < 0 {
			return false
		}
		if from += at; !joins(from) && !joins(from+len(want)) {
			return true
		}
	}
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}
