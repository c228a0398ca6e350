package replyer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/tokens"
)

// A gate stands between the model and the user, and lets through only checked sentences.
type gate struct {
	draft *draft
	out   *output

	received          strings.Builder
	checked, released int    // how many bytes of it
	admitted          bool   // a checked sentence tells of the draft's failure
	closingQuote      string // to remove from the end
	failure           Reason
}

// write takes the next piece of the rewrite.
func (g *gate) write(piece string) {
	g.received.WriteString(piece)
	if g.failure == "" && tokens.Count(g.received.String()) > g.draft.maxTokens() {
		g.failure = Overlong
	}
	for g.failure == "" && g.out.err == nil {
		end := sentenceEnd(g.received.String()[g.checked:])
		if end == 0 {
			return
		}
		// Where the draft tells of a failure, nothing is shown until the rewrite has told of it too.
		if g.check(g.checked + end); g.failure == "" && !g.draft.strict && (g.admitted || !g.draft.report.failed) {
			g.release(false)
		}
	}
}

func (g *gate) check(end int) {
	sentence := g.received.String()[g.checked:end]
	g.checked, g.failure = end, g.draft.checkSentence(sentence)
	g.admitted = g.admitted || g.draft.report.failed && reportOf(sentence).failed
}

// release sends what has been checked. Space at its end waits for the next sentence.
func (g *gate) release(last bool) {
	text := strings.TrimRightFunc(g.received.String()[g.released:g.checked], unicode.IsSpace)
	g.released += len(text)
	if g.out.sent.Len() == 0 {
		text = g.unquote(strings.TrimLeftFunc(text, unicode.IsSpace), last)
	}
	if last {
		text = strings.TrimSuffix(text, g.closingQuote)
	}
	_ = g.out.send(restore(text, g.draft.spans)) // kept in out.err
}

// unquote removes the quotation mark with which a model has opened the whole message.
func (g *gate) unquote(start string, whole bool) string {
	for _, marks := range [][2]string{{`"`, `"`}, {"“", "”"}} {
		rest, opens := strings.CutPrefix(start, marks[0])
		_, after, closes := strings.Cut(rest, marks[1])
		if opens && !strings.Contains(g.draft.text, marks[0]) && (!closes || whole && after == "") {
			g.closingQuote = marks[1]
			return rest
		}
	}
	return start
}

// close checks and sends the rest, and returns why the rewrite failed, if it did.
func (g *gate) close() Reason {
	if g.check(g.received.Len()); g.failure == "" {
		g.failure = g.draft.checkWhole(g.received.String())
	}
	if g.failure == "" {
		g.release(true)
	}
	return g.failure
}

// sentenceEnd returns the length of the first sentence, or 0 if it may not be
// complete. A full stop needs the space after it, or "3." might become "3.5".
func sentenceEnd(text string) int {
	for i, r := range text {
		end := i + utf8.RuneLen(r)
		switch r {
		case '。', '！', '？', '\n':
			return end
		case '.', '!', '?':
			next, size := utf8.DecodeRuneInString(text[end:])
			isMarker := r == '.' && strings.TrimLeft(text[:i], " \t0123456789") == "" && i > 0
			if size > 0 && !isMarker && (unicode.IsSpace(next) || r != '.' && unicode.Is(unicode.Han, next)) {
				return end
			}
		}
	}
	return 0
}
