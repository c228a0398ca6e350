package review

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

const (
	batchSize  = 32  // messages in one call
	lineTokens = 6   // what a message's id and speaker cost
	minPiece   = 200 // tokens; a shorter message is never cut
	maxStrikes = 7   // unusable answers in a row that fail a job
)

// A lane holds messages that may be read together. Stories are kept apart
// from real life, and a group's review sees nothing that is private.
type lane struct {
	fiction bool
	persona string // whose story it is
	group   string // the scene, if it is a group's
}

func laneOf(m memory.Message) (l lane) {
	if l.fiction = m.Fiction; l.fiction {
		l.persona = m.Persona
	}
	if talk.InGroup(m.Scene) {
		l.group = m.Scene
	}
	return l
}

func (l lane) view(scope memory.Scope) memory.View {
	v := scope.View()
	if l.group != "" {
		v.Scene, v.Scenes = l.group, []string{l.group}
	}
	return v
}

// A batch is what one model call reviews.
type batch struct {
	lane
	lines  []memory.Message // what the model reads; the first may be a piece of a message
	done   []int64          // the messages that are reviewed once the call's plan is applied
	tokens int
	rest   memory.JobCursor // where a message that is not finished goes on
}

// room divides the model's context among the messages, what is known, and the answer.
func (r *Reviewer) room() (messages, known, answer int) {
	answer = min(r.opts.Context/4, 4000)
	free := r.opts.Context - answer - r.instructionTokens()
	messages = min(free*3/5, 4000)
	return messages, min(free-messages, max(r.standing, 3000)), answer
}

// cut takes the next batch from a job's messages, of which there is at least one.
func (r *Reviewer) cut(messages []memory.Message, at memory.JobCursor) batch {
	limit, _, _ := r.room()
	limit = min(limit, cmp.Or(at.Tokens, limit))
	b := batch{lane: laneOf(messages[0])}
	for _, m := range messages {
		if laneOf(m) != b.lane {
			continue
		}
		if !trusted(m) || strings.TrimSpace(m.Text) == "" {
			b.done = append(b.done, m.Num)
			continue
		}
		m.Text = client.WithoutData(m.Text) // an imported message may have a picture written out in it
		length, offset := len(m.Text), 0
		if at.Message == m.Num && at.Length == length {
			offset = at.Offset
		}
		reply := m.Role == memory.Assistant && !b.fiction
		if m.Text = m.Text[offset:]; reply {
			m.Text = abridge(m.Text)
		}
		head := tokens.Head(m.Text, max(limit, minPiece))
		cost := tokens.Count(head) + lineTokens
		// A reply stays with the message that it answers, even if that overfills the batch a little.
		answers := reply && len(b.lines) > 0 && b.lines[len(b.lines)-1].Role == memory.User
		if len(b.lines) > 0 && !answers && (len(head) < len(m.Text) || b.tokens+cost > limit || len(b.lines) >= batchSize) {
			break
		}
		if len(head) < len(m.Text) && !reply {
			m.Text = wholeSentences(head)
			b.rest = memory.JobCursor{Message: m.Num, Length: length, Offset: offset + len(m.Text)}
			b.lines, b.tokens = append(b.lines, m), cost
			break
		}
		b.lines, b.done, b.tokens = append(b.lines, m), append(b.done, m.Num), b.tokens+cost
	}
	return b
}

// trusted reports whether m can be evidence at all.
func trusted(m memory.Message) bool { return m.Origin == memory.Human || m.Origin == memory.Companion }

// abridge keeps both ends of a long reply, which is only context, and may close with a promise.
func abridge(text string) string {
	head, tail := tokens.Head(text, 80), tokens.Tail(text, 60)
	if len(head)+len(tail) >= len(text) {
		return text
	}
	return head + " … " + tail
}

// wholeSentences drops a broken last sentence, unless that is most of the piece.
func wholeSentences(piece string) string {
	for _, ends := range []string{"\n。！？.!?", " ，,"} {
		if i := strings.LastIndexAny(piece, ends); i > len(piece)/2 {
			_, size := utf8.DecodeRuneInString(piece[i:])
			return piece[:i+size]
		}
	}
	return piece
}

// sources counts the lines that can prove more than a promise.
func (b batch) sources() (n int) {
	for _, m := range b.lines {
		if b.fiction || m.Role == memory.User {
			n++
		}
	}
	return n
}

// next returns the cursor after b has been reviewed. A limit that failures brought down grows back.
func (b batch) next(at memory.JobCursor) memory.JobCursor {
	next := b.rest
	if at.Tokens > 0 && at.Tokens < 4000 {
		next.Tokens = 2 * max(at.Tokens, b.tokens)
	}
	if b.sources() == 0 { // no call was made, so nothing shows that the model works
		next.Strikes = at.Strikes
	}
	return next
}

// strike notes an unusable answer to b: half as much is tried, and from the third time one
// message alone. If that fails again, strike returns it, to be set aside.
func (b batch) strike(at *memory.JobCursor) (aside []int64) {
	alone := b.sources() <= 1
	at.Strikes++
	if alone && at.Tokens == 1 {
		*at = memory.JobCursor{Strikes: at.Strikes}
		for _, m := range b.lines {
			aside = append(aside, m.Num)
		}
		return aside
	}
	if at.Tokens = max(b.tokens/2, 1); at.Strikes >= 3 || alone && b.tokens < 2*minPiece {
		at.Tokens = 1
	}
	return nil
}
