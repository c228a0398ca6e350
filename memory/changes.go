package memory

import (
	"context"
	"math"

	"github.com/companion-go/companion/internal/backend"
)

// A Cursor is a value of an owner's change counter. The zero Cursor is before everything.
type Cursor int64

// Changes is one page of what has changed for an owner. Each item appears as it is now.
type Changes struct {
	Messages []Message // in every state; those no longer live must leave an index
	Memories []Memory
	Gone     []int64 // the Nums of memories that no longer exist
	Next     Cursor  // where to go on
	More     bool    // whether another page is ready
	// Epoch rises when the store is restored or reopened. An index that was fed in another epoch must start again.
	Epoch int64
}

// Changes returns the next page, of at most limit messages and as many memories,
// of what has changed in any pool of owner since after. It is cheap when nothing has.
//
// It feeds indexes, and no view limits it: an index must ask [View.Allows] before it shows anything.
func (ix Index) Changes(ctx context.Context, owner string, after Cursor, limit int) (c Changes, err error) {
	limit, c.Epoch = pageSize(limit), ix.store.epoch.Load()
	err = ix.store.read(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
		newest := t.int(`SELECT seq FROM owners WHERE owner = ?`, owner)
		if c.Next = Cursor(newest); c.Next == after {
			return nil
		}
		// The page ends where either table has given its share.
		end := int64(math.MaxInt64)
		for _, table := range []string{"messages", "memories"} {
			if seq := t.int(`SELECT seq FROM `+table+` WHERE owner = ? AND seq > ? ORDER BY seq LIMIT 1 OFFSET ?`, owner, int64(after), limit-1); seq != 0 {
				end = min(end, seq)
			}
		}
		c.Next, c.More = Cursor(min(end, newest)), end < newest
		for _, m := range t.messages(`AND seq > ? AND seq <= ? ORDER BY seq`, int64(after), end) {
			c.Messages = append(c.Messages, m.Message)
		}
		t.query(`SELECT body, used, num FROM memories WHERE owner = ? AND seq > ? AND seq <= ? ORDER BY seq`, []any{owner, int64(after), end}, func(r backend.Row) {
			if m := t.scanMemory(r); m.ID != "" {
				c.Memories = append(c.Memories, m)
			} else {
				c.Gone = append(c.Gone, r.Int(2))
			}
		})
		return nil
	})
	return c, wrap("read changes", err)
}
