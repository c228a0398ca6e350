package replyer

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/tokens"
)

var errRejected = errors.New("the rewrite failed a check")

// A gate stands between the model and the user, and lets through only checked sentences.
type gate struct {
	draft *draft
	out   *output

	received          strings.Builder
	checked, released int  // how many bytes of it
	admitted          bool // a checked sentence tells of the draft's failure
	failure           Reason
}

// write takes the next piece of the rewrite. An error ends the call.
func (g *gate) write(piece string) error {
	g.received.WriteString(piece)
	if g.failure == "" && tokens.Count(g.received.String()) > g.draft.maxTokens() {
		g.failure = Overlong
	}
	for g.failure == "" && g.out.err == nil {
		end := sentenceEnd(g.received.String()[g.checked:])
		if end == 0 {
			return nil
		}
		// Where the draft tells of a failure, nothing is shown until the rewrite has told of it too.
		if g.check(g.checked + end); g.failure == "" && !g.draft.strict && (g.admitted || !g.draft.report.failed) {
			g.release()
		}
	}
	return errRejected
}

func (g *gate) check(end int) {
	sentence := g.received.String()[g.checked:end]
	g.checked, g.failure = end, g.draft.checkSentence(sentence)
	g.admitted = g.admitted || g.draft.report.failed && reportOf(sentence).failed
}

// release sends what has been checked. Space at its end waits for the next sentence.
func (g *gate) release() {
	text := strings.TrimRightFunc(g.received.String()[g.released:g.checked], unicode.IsSpace)
	g.released += len(text)
	if g.out.sent.Len() == 0 {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	_ = g.out.send(restore(text, g.draft.spans)) // kept in out.err
}

// close checks and sends the rest, and returns why the rewrite failed, if it did.
func (g *gate) close() Reason {
	if g.check(g.received.Len()); g.failure == "" {
		g.failure = g.draft.checkWhole(g.received.String())
	}
	if g.failure == "" {
		g.release()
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
