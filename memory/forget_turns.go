package memory

import (
	"slices"
	"time"
	"unicode/utf8"
)

// A Basis is what the store was like when a turn began. If a forget overtakes the turn, [Chat.SaveExchange] leaves
// the forgotten words out of the user's messages, and drops a reply that repeats them or was shown what is gone.
// If the session, the pool or the owner was erased, it stores nothing.
type Basis struct {
	Forgets int64     // [Owner.Forgets], from before anything was read
	Began   time.Time // if not zero, earlier forgets do not count; for a turn that may not have read Forgets
	Shown   []int64   // by Num, the messages and memories in the prompt, apart from the session's own
}

// marks let a turn that was under way recognise what a forget took. They are keyed hashes, and hold no text.
type marks struct {
	Count     int64           `json:"count"` // the owner's count of forgets, once it was done
	At        time.Time       `json:"at"`
	Emptied   []int64         `json:"emptied,omitempty"`
	Anywhere  map[int][]int64 `json:"anywhere,omitempty"` // by length, and sorted
	InReplies map[int][]int64 `json:"in_replies,omitempty"`
}

func (t *tx) marks(e *erasure) *marks {
	hashed := func(n *needles) map[int][]int64 {
		byLength := map[int][]int64{}
		for _, one := range n.all {
			byLength[len(one.Text)] = append(byLength[len(one.Text)], t.hash("words", one.Text))
		}
		for _, hashes := range byLength {
			slices.Sort(hashes)
		}
		return byLength
	}
	m := &marks{Count: t.forgets(), At: t.now, Anywhere: hashed(&e.Words.Anywhere), InReplies: hashed(&e.Words.InReplies)}
	if e.Target.Owner {
		m.Emptied = append(m.Emptied, t.hash("owner"))
	}
	if e.Target.Pool {
		m.Emptied = append(m.Emptied, t.hash("pool", e.View.Scope.Pool))
	}
	if e.Target.Session != "" && e.View.EveryPool {
		m.Emptied = append(m.Emptied, t.hash("session", e.Target.Session))
	} else if e.Target.Session != "" {
		m.Emptied = append(m.Emptied, t.hash("session", e.Target.Session, e.View.Scope.Pool))
	}
	return m
}

// overtaken is what has been forgotten since a turn began.
type overtaken struct {
	*tx
	basis *Basis // nil if nothing has
	marks []*marks
}

func (t *tx) forgottenSince(b *Basis) overtaken {
	o := overtaken{tx: t}
	if b == nil || b.Forgets >= t.forgets() {
		return o
	}
	o.basis = b
	for _, in := range t.intents(`owner = ? AND pool = ''`, t.owner) {
		if m := in.Marks; m != nil && m.Count > b.Forgets && !m.At.Before(b.Began.Truncate(time.Microsecond)) {
			o.marks = append(o.marks, m)
		}
	}
	return o
}

// emptied reports whether the turn's session, pool or owner has been erased.
func (o overtaken) emptied(session string) bool {
	pool := o.view.Scope.Pool
	return slices.ContainsFunc(o.marks, func(m *marks) bool {
		return slices.ContainsFunc([][]string{{"owner"}, {"pool", pool}, {"session", session}, {"session", session, pool}},
			func(parts []string) bool { return slices.Contains(m.Emptied, o.hash(parts...)) })
	})
}

// inSaid finds the forgotten words in a user's message.
func (o overtaken) inSaid(text string) (spans []span) {
	for _, m := range o.marks {
		spans = append(spans, o.find(m.Anywhere, text)...)
	}
	return spans
}

func (o overtaken) find(byLength map[int][]int64, text string) []span {
	return findFlattened(text, func(flat string) (spans []span) {
		for length, hashes := range byLength {
			for at := range flat {
				if end := at + length; end == len(flat) || end < len(flat) && utf8.RuneStart(flat[end]) {
					if _, ok := slices.BinarySearch(hashes, o.hash("words", flat[at:end])); ok {
						spans = append(spans, span{at, end})
					}
				}
			}
		}
		return spans
	})
}

// taints reports whether a reply may hold forgotten words, as they were or in its own.
func (o overtaken) taints(session, reply string) bool {
	if o.basis == nil {
		return false
	}
	lost := func(num int64) bool {
		if m := o.messageByNum(num); m != nil {
			return m.cut > o.basis.Forgets
		}
		return o.memoryByNum(num) == nil
	}
	if slices.ContainsFunc(o.basis.Shown, lost) {
		return true
	} else if len(o.marks) == 0 {
		return false
	}
	// The session's history was shown too, by the engine or by a client.
	return o.int(`SELECT 1 FROM messages WHERE owner = ? AND session = ? AND pool = ? AND cut > ? LIMIT 1`,
		o.owner, session, o.view.Scope.Pool, o.basis.Forgets) != 0 ||
		len(o.inSaid(reply)) > 0 || slices.ContainsFunc(o.marks, func(m *marks) bool { return len(o.find(m.InReplies, reply)) > 0 })
}
