package memory

import (
	"context"
	"errors"
	"math"
	"time"
)

const expiredRows = `said_at < ? AND queued < ? AND state <> 'erased' AND review <> 'waiting'`

// Expiring counts the messages that [Admin.Expire] would erase.
func (a Admin) Expiring(ctx context.Context, before time.Time) (n int, err error) {
	err = a.store.readAll(ctx, func(t *tx) error {
		n = int(t.int(`SELECT COUNT(*) FROM messages WHERE `+expiredRows, micros(before), micros(before)))
		return nil
	})
	return n, wrap("count old messages", err)
}

// Expire erases every owner's messages that were said, and stored, before the given time, and
// returns how many. Those that wait for review stay, and so do the quotes in memories.
func (a Admin) Expire(ctx context.Context, before time.Time) (int, error) {
	owners, err := a.store.strings(ctx, `SELECT DISTINCT owner FROM messages WHERE `+expiredRows, micros(before), micros(before))
	total := 0
	for _, owner := range owners {
		from := int64(math.MinInt64)
		for n := batchSize; n == batchSize && err == nil; total += n {
			err = a.store.write(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
				gone := map[int64]bool{}
				for _, m := range t.messages(`AND said_at >= ? AND `+expiredRows+` ORDER BY said_at LIMIT ?`, from, micros(before), micros(before), batchSize) {
					m.erase()
					t.updateMessage(&m)
					t.dropVectors(m.Num)
					gone[m.Num], from = true, m.Time.UnixMicro()
				}
				t.keepReminders(gone)
				t.dropRecords(gone, nil)
				t.countForget()
				n = len(gone)
				return nil
			})
		}
	}
	if err != nil || total == 0 {
		return 0, wrap("expire messages", err)
	}
	err = a.store.eachCopy(ctx, func(kept *Store) error {
		_, err := kept.Admin().Expire(ctx, before)
		return err
	})
	return total, wrap("expire messages", errors.Join(err, a.store.db().Scrub(ctx)))
}
