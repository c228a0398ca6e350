package memory

import (
	"context"
	"iter"
	"time"
)

// A MessageQuery selects messages. The zero value selects all live ones, in the order of storing.
type MessageQuery struct {
	Session      string      // if not empty, only this session's
	NoSession    bool        // only those that belong to no session
	Since, Until time.Time   // if not zero, only those from Since and before Until
	Review       ReviewState // if not empty, only those in this state
	AllStates    bool        // replaced and erased ones too
	ByTime       bool        // order by when they were said
	Newest       bool        // in reverse order
	After        int64       // resume past the message with this Num
	Limit        int         // if positive, at most this many
}

// Messages lists the messages that v may see and q selects. The loop's body may use the store.
func (s *Store) Messages(ctx context.Context, v View, q MessageQuery) iter.Seq2[Message, error] {
	return paged(ctx, s, v, "list messages", q.Limit, func() func(*tx, int) ([]Message, bool) {
		q := q
		return func(t *tx, size int) (found []Message, more bool) {
			f := q.filter(t)
			rows := t.messages(f.sql+" LIMIT ?", append(f.args, size)...)
			for _, m := range rows {
				if q.After = m.Num; v.Allows(m.Access()) {
					found = append(found, m.Message)
				}
			}
			return found, len(rows) == size
		}
	})
}

func (q MessageQuery) filter(t *tx) (f filter) {
	f.inPools(t.view)
	if q.Session != "" || q.NoSession {
		f.and("session = ?", q.Session)
	}
	if !q.Since.IsZero() {
		f.and("said_at >= ?", q.Since.UnixMicro())
	}
	if !q.Until.IsZero() {
		f.and("said_at < ?", q.Until.UnixMicro())
	}
	if q.Review == Waiting {
		f.and("review = 'waiting'") // spelt out, so that the partial index applies
	} else if q.Review != "" {
		f.and("review = ?", string(q.Review))
	}
	if !q.AllStates {
		f.and("state = 'live'")
	}
	beyond, order := direction(q.Newest)
	if !q.ByTime {
		if q.After != 0 {
			f.and("num "+beyond+" ?", q.After)
		}
		f.sql += " ORDER BY num " + order
		return f
	}
	if q.After != 0 {
		f.and("(said_at, num) "+beyond+" (?, ?)", t.int(`SELECT said_at FROM messages WHERE owner = ? AND num = ?`, t.owner, q.After), q.After)
	}
	f.sql += " ORDER BY said_at " + order + ", num " + order
	return f
}

// Message returns one message, in any state. The session may be empty where the id alone is unambiguous.
func (s *Store) Message(ctx context.Context, v View, session, id string) (m Message, err error) {
	err = s.read(ctx, v, func(t *tx) error {
		row, err := t.findMessage(session, id)
		if err == nil {
			m = row.Message
		}
		return err
	})
	return m, wrap("read message", err)
}

// Fetch returns, by Num, those of the given live messages and memories that v may see.
func (ix Index) Fetch(ctx context.Context, v View, nums []int64) (map[int64]Message, map[int64]Memory, error) {
	messages, memories := make(map[int64]Message, len(nums)), map[int64]Memory{}
	err := ix.store.read(ctx, v, func(t *tx) error {
		for _, num := range nums {
			if m := t.messageByNum(num); m != nil {
				if m.State == Live && v.Allows(m.Access()) {
					messages[num] = m.Message
				}
			} else if m := t.memoryByNum(num); m != nil && v.Allows(m.Access()) {
				memories[num] = *m
			}
		}
		return nil
	})
	return messages, memories, wrap("fetch", err)
}
