package memory

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/plain"
)

// A History is a conversation as a client presents it, up to the user's newest words.
type History struct {
	// Session names the conversation. If it is empty, Before is matched against what is stored.
	Session string
	// Resent says that the client keeps the history and sent it as Before. Otherwise
	// Said follows the newest message of Session, and never replaces anything.
	Resent bool
	Before []Line    // the earlier turns, oldest first, without tool steps and host text
	Said   []Message // the user's messages since the last reply; at least one
	// Replied holds the replies that already follow Said, where the client asks for more after them.
	Replied []string `json:",omitempty"`
}

// A Line is one earlier turn of a [History].
type Line struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// lineDigest returns 0 for no line.
func (t *tx) lineDigest(l Line) int64 {
	if l == (Line{}) {
		return 0
	}
	return t.digest(l.Role, l.Text)
}

const (
	// regenerateWindow is how long after a reply the same request still means "try again".
	regenerateWindow = 10 * time.Minute
	// unansweredWindow is how long a message with no reply, as during tool steps, is still the one being answered.
	unansweredWindow = 6 * time.Hour
	// A match looks at this many messages with the same text, and this far up from each.
	matchCandidates, matchDepth = 32, 8
)

// Place finds where the newest words of h belong: which conversation they continue,
// and whether they repeat or edit a stored turn. It stores nothing. Only Said is ever
// saved, never Before, so resent history cannot bring back what was forgotten.
// An id that is in use with other text gives [ErrConflict].
//
// The same words at the same point are a regenerate only while the reply is minutes old
// and has no follow-up; otherwise they are new. Other words at that point are an edit
// if the turn is as fresh, or if they resemble it. Shortened history replaces nothing,
// and neither does a history that ends in a stored reply: the new reply follows that one.
func (c Chat) Place(ctx context.Context, v View, h History) (x Exchange, err error) {
	err = c.store.read(ctx, v, func(t *tx) error {
		if len(h.Said) == 0 {
			return invalid("there is no message from the user")
		}
		p := placer{tx: t, History: h}
		p.Said = slices.Clone(h.Said)
		for i, m := range p.Said {
			if m.Time.IsZero() {
				m.Time = t.now
			}
			m.Role, m.Session, m.Review = User, h.Session, Waiting
			if p.Said[i], err = m.normal(v, c.store.rules); err != nil {
				return err
			}
			if err := t.claimID(&p.Said[i]); err != nil {
				return err
			}
		}
		x = p.place()
		return nil
	})
	return x, wrap("place turn", err)
}

type placer struct {
	*tx
	History
}

func (p placer) place() Exchange {
	x := Exchange{Session: p.Session, ReplyID: p.newID(), Said: p.Said}
	if n := len(p.Before); n > 0 {
		x.Follows = p.Before[n-1]
	}
	if said, reply := p.continued(); reply != nil {
		m := p.Said[len(p.Said)-1]
		m.ID, m.Session, m.Parent, m.Time, m.Num = said.ID, said.Session, said.Parent, said.Time, said.Num
		x.Session, x.Said, x.Continues = said.Session, []Message{m}, reply.ID
		return x
	}
	parent, sure := p.anchor()
	if parent != nil {
		x.Session = parent.Session
	}
	known := p.storedCopies(parent, p.lineDigest(x.Follows))
	if sure && (len(known) == 0 || known[0].State == Replaced) {
		x.Replaces = p.edited(parent)
	}
	if len(known) > 0 {
		x.Session, parent = known[0].Session, &known[len(known)-1]
	}
	if x.Session == "" {
		x.Session = p.newID()
	}
	previous := ""
	if parent != nil {
		previous = parent.ID
	}
	for i := range x.Said {
		m := &x.Said[i]
		if i < len(known) {
			m.ID, m.Parent, m.Time, m.Num = known[i].ID, known[i].Parent, known[i].Time, known[i].Num
		} else {
			if m.ID == "" {
				m.ID = p.newID()
			}
			m.Parent, previous = previous, m.ID
		}
		m.Session = x.Session
	}
	return x
}

// continued returns the stored message that Replied answers, and the last stored reply that Replied holds.
func (p placer) continued() (said, reply *messageRow) {
	if len(p.Replied) == 0 {
		return nil, nil
	}
	lines := slices.Clone(p.Before)
	for _, m := range p.Said {
		lines = append(lines, Line{User, m.Text})
	}
	said, _ = p.match(lines)
	return said, p.lastReply(said, p.Replied)
}

// lastReply returns the last stored reply to said that the client's replies hold, or nil.
// A client may have joined several replies into one, or put a name before each.
func (p placer) lastReply(said *messageRow, replied []string) (reply *messageRow) {
	rest := plain.OneLine(strings.Join(replied, " "))
	for last := said; last != nil; {
		replies := p.repliesTo(last)
		last = nil
		for _, m := range replies {
			text := plain.OneLine(m.Text)
			if m.State != Erased && strings.Contains(rest, text) && (last == nil || len(m.Text) > len(last.Text)) {
				last = &m
			}
		}
		if last != nil {
			reply = last
			_, rest, _ = strings.Cut(rest, plain.OneLine(last.Text))
		}
	}
	if said != nil && reply == nil { // the user has edited the reply, or the client has reformatted it
		reply = first(slices.DeleteFunc(p.repliesTo(said), func(m messageRow) bool {
			return notLive(m) || !resemble(m.Text, replied[0])
		}))
	}
	return reply
}

// alike returns the newest messages with the given digest that were said in the same place as this turn.
func (p placer) alike(digest int64) []messageRow {
	var f filter
	f.and("digest = ? AND pool = ? AND scene = ? AND persona = ?", digest, p.view.Scope.Pool, p.Said[0].Scene, p.Said[0].Persona)
	f.sql, f.args = f.sql+" ORDER BY num DESC LIMIT ?", append(f.args, matchCandidates)
	var rows []messageRow
	if p.Session != "" {
		rows = p.inSession(p.Session, f.sql, f.args...)
	} else {
		rows = p.messages(f.sql, f.args...)
	}
	return slices.DeleteFunc(rows, func(m messageRow) bool { return !p.view.Allows(m.Access()) })
}

// anchor returns the stored message that the turn follows, and whether the history proves that it does.
func (p placer) anchor() (parent *messageRow, sure bool) {
	if p.Resent && len(p.Before) > 0 {
		if m, agrees := p.match(p.Before); m != nil {
			return m, agrees
		}
		// Some clients alter the replies, so try the message that they answered.
		n := len(p.Before) - 1
		replied := []string{p.Before[n].Text}
		for ; n > 0 && p.Before[n].Role == Assistant && p.Before[n-1].Role == Assistant; n-- {
			replied = slices.Insert(replied, 0, p.Before[n-1].Text)
		}
		if m, _ := p.match(p.Before[:n]); m != nil {
			if reply := p.lastReply(m, replied); reply != nil && reply.State == Live {
				return reply, false
			}
			if reply := first(slices.DeleteFunc(p.repliesTo(m), notLive)); reply != nil {
				return reply, false
			}
			return m, false
		}
	}
	if p.Session == "" || p.Resent && len(p.Before) == 0 {
		return nil, false
	}
	return first(p.messages(`AND session = ? AND pool = ? AND state <> 'replaced' ORDER BY num DESC LIMIT 1`, p.Session, p.view.Scope.Pool)), false
}

func notLive(m messageRow) bool { return m.State != Live }

// match returns the stored message whose chain of parents agrees longest with the end of
// lines, the newest among equals, and whether the line before it agrees too.
func (p placer) match(lines []Line) (best *messageRow, agrees bool) {
	var digests []int64
	for _, l := range slices.Backward(lines[max(0, len(lines)-matchDepth):]) {
		digests = append(digests, p.digest(l.Role, l.Text))
	}
	if len(digests) == 0 {
		return nil, false
	}
	longest := 0
	for _, candidate := range p.alike(digests[0]) {
		n := 1
		for m := &candidate; n < len(digests) && m.Parent != ""; n++ {
			if m = p.messageByID(m.Pool, m.Session, m.Parent); m == nil || m.digest != digests[n] {
				break
			}
		}
		if n > longest {
			best, longest = &candidate, n
		}
		if longest == len(digests) {
			break
		}
	}
	return best, longest > 1
}

// storedCopies returns the stored messages that the first of Said repeat: after a retry, a regenerate or a tool step.
func (p placer) storedCopies(parent *messageRow, preceded int64) []messageRow {
	if id := p.Said[0].ID; id != "" && p.Session != "" {
		if m := p.messageByID(p.view.Scope.Pool, p.Session, id); m != nil {
			return []messageRow{*m}
		}
		return nil
	}
	if !p.Resent {
		return nil
	}
	for _, m := range p.alike(p.digest(User, p.Said[0].Text)) {
		follows := parent != nil && m.Session == parent.Session && m.Parent == parent.ID
		// Without a parent in common, the same line before it in the client's history must do,
		// unless that line is the parent itself.
		elsewhere := parent != nil && parent.digest == preceded
		if !follows && (m.preceded != preceded || m.dated && m.Review == Held || preceded == 0 && m.Parent != "" || elsewhere) {
			continue
		}
		if m.cut != 0 || m.State == Erased {
			if follows {
				return []messageRow{m} // forgotten words, sent again as history
			}
			continue
		}
		if chain := p.chain(m); p.sameSaying(m, p.Said[0]) && p.answerable(&chain[len(chain)-1]) {
			return chain
		}
	}
	return nil
}

func (placer) sameSaying(stored messageRow, m Message) bool {
	return stored.SpeakerID == m.SpeakerID && slices.EqualFunc(stored.Attachments, m.Attachments, func(a, b Attachment) bool { return a.Hash == b.Hash })
}

// chain extends a stored copy of the first of Said by stored copies of the next ones.
func (p placer) chain(m messageRow) []messageRow {
	chain := []messageRow{m}
	for _, next := range p.Said[1:] {
		digest := p.digest(User, next.Text)
		children := p.children(&chain[len(chain)-1])
		i := slices.IndexFunc(children, func(c messageRow) bool { return c.digest == digest })
		if i < 0 {
			break
		}
		chain = append(chain, children[i])
	}
	return chain
}

// answerable reports whether a user's message is the last turn of its branch, and recent enough to be answered again.
func (p placer) answerable(m *messageRow) bool {
	newest, window := m.Time, unansweredWindow
	for _, child := range p.children(m) {
		if child.Role == User || slices.ContainsFunc(p.children(&child), func(c messageRow) bool { return c.State != Replaced }) {
			return false
		}
		if window = regenerateWindow; child.Time.After(newest) {
			newest = child.Time
		}
	}
	return p.now.Sub(newest) <= window
}

// edited returns the turns after parent that the new words take the place of.
func (p placer) edited(parent *messageRow) (nums []int64) {
	said := p.Said[0]
	for _, m := range p.children(parent) {
		if m.State != Live || m.Role != User || m.SpeakerID != said.SpeakerID || plain.OneLine(m.Text) == plain.OneLine(said.Text) && p.sameSaying(m, said) {
			continue
		}
		if p.answerable(&m) && p.now.Sub(m.Time) <= regenerateWindow || resemble(m.Text, said.Text) {
			nums = append(nums, m.Num)
		}
	}
	return nums
}

// resemble reports whether two texts share most of their words, each Chinese character counting as one.
func resemble(a, b string) bool {
	count := map[string]int{}
	wordsA, wordsB := plain.Words(a), plain.Words(b)
	for _, w := range wordsA {
		count[w]++
	}
	shared := 0
	for _, w := range wordsB {
		if count[w]--; count[w] >= 0 {
			shared++
		}
	}
	return shared > 0 && 2*shared*10 >= 6*(len(wordsA)+len(wordsB))
}
