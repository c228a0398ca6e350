package prompt

import (
	"strings"
	"unicode"
)

// The line that follows the notes.
const (
	handOverEnglish = "Now answer the user's message below."
	handOverChinese = "现在回答下面这条用户消息。"
)

const openNotes, closeNotes = "[" + Tag + "]", "[/" + Tag + "]"

// An EchoFilter takes copies of the private notes out of a reply that arrives in pieces.
// Notes that are never closed run to the reply's end. The zero value is ready for use.
type EchoFilter struct {
	held   string // may be the start of a tag
	inside bool
	after  bool // the notes have just ended
}

// Write takes the next piece, and returns the text that is safe to show.
func (f *EchoFilter) Write(piece string) (shown string) {
	f.held += piece
	for {
		if f.after {
			f.held = strings.TrimLeftFunc(f.held, unicode.IsSpace)
			f.held = strings.TrimPrefix(strings.TrimPrefix(f.held, handOverEnglish), handOverChinese)
			f.held = strings.TrimLeftFunc(f.held, unicode.IsSpace)
			if strings.HasPrefix(handOverEnglish, f.held) || strings.HasPrefix(handOverChinese, f.held) {
				return shown
			}
			f.after = false
		}
		tag := openNotes
		if f.inside {
			tag = closeNotes
		}
		before, rest, found := strings.Cut(f.held, tag)
		if i := strings.LastIndexByte(before, '['); !found && i >= 0 && strings.HasPrefix(tag, before[i:]) {
			before, rest = before[:i], before[i:]
		}
		if f.held = rest; !f.inside {
			shown += before
		}
		if !found {
			return shown
		}
		f.inside, f.after = !f.inside, f.inside
	}
}

// Flush returns what was held back, once the reply has ended.
func (f *EchoFilter) Flush() string {
	if f.inside {
		return ""
	}
	return f.held
}

// WithoutEcho returns a whole reply as an [EchoFilter] would show it.
func WithoutEcho(reply string) string {
	var f EchoFilter
	return f.Write(reply) + f.Flush()
}
