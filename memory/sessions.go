package memory

import (
	"context"
	"iter"
	"slices"
)

// Sessions lists the newest live message that v may see of each session, the last stored first.
// If before is not 0, it resumes past the message with that Num. The loop's body may use the store.
func (c Chat) Sessions(ctx context.Context, v View, before int64) iter.Seq2[Message, error] {
	return paged(ctx, c.store, v, "list sessions", 0, func() func(*tx, int) ([]Message, bool) {
		var ends []int64    // of the sessions still to look at, ascending
		var ready []Message // found and not yet given, newest first
		started := false
		return func(t *tx, size int) (found []Message, more bool) {
			if !started {
				// The index alone answers this. A session's last row may be erased or hidden, so it is only a bound.
				started, ends = true, t.ints(`SELECT MAX(num) FROM messages WHERE owner = ? GROUP BY session`, t.owner)
				slices.Sort(ends)
			}
			for ; size > 0 && len(ends) > 0; size-- {
				if m := t.lastVisible(ends[len(ends)-1]); m != nil && (before == 0 || m.Num < before) {
					ready = append(ready, *m)
				}
				ends = ends[:len(ends)-1]
			}
			slices.SortFunc(ready, func(a, b Message) int { return int(b.Num - a.Num) })
			for len(ready) > 0 && (len(ends) == 0 || ready[0].Num > ends[len(ends)-1]) {
				found, ready = append(found, ready[0]), ready[1:]
			}
			return found, len(ends) > 0
		}
	})
}

// lastVisible returns the newest live message that the view allows, in the session whose last row has this Num.
func (t *tx) lastVisible(end int64) *Message {
	last := t.messageByNum(end)
	if last == nil {
		return nil
	}
	for rows := []messageRow{*last}; len(rows) > 0; {
		for _, m := range rows {
			if m.State == Live && t.view.Allows(m.Access()) {
				return &m.Message
			}
		}
		rows = t.messages(`AND session = ? AND num < ? AND state = 'live' ORDER BY num DESC LIMIT 16`, last.Session, rows[len(rows)-1].Num)
	}
	return nil
}
