package memory

import (
	"context"
	"errors"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/backend/sqlite"
)

var (
	// ErrInUse is returned when [Options.Exclusive] is set and the store is open elsewhere.
	ErrInUse = backend.ErrInUse
	// ErrDamaged is returned when a store's or a backup's bytes are not what was written.
	ErrDamaged = backend.ErrDamaged

	errShared = errors.New("the store must be opened with Options.Exclusive")
)

// Check reads the whole store, and returns [ErrDamaged] if its tables or their indexes are unsound.
func (a Admin) Check(ctx context.Context) error { return wrap("check store", a.store.db().Check(ctx)) }

// Rebuild makes the database's indexes anew from its tables, which mends a damaged
// index. It changes nothing if a table cannot be read. Others may have the store open, and wait for it.
func (a Admin) Rebuild(ctx context.Context) error { return wrap("rebuild", a.store.db().Rebuild(ctx)) }

// Compact frees the space of what has been deleted, and calls [Admin.SyncCopies]. Others may use the store meanwhile.
func (a Admin) Compact(ctx context.Context) error {
	if err := a.store.db().Compact(ctx); err != nil {
		return wrap("compact", err)
	}
	return wrap("compact", a.store.Admin().SyncCopies(ctx))
}

// SyncCopies finishes any forget that was interrupted, and makes the store's copies forget what was forgotten
// on a machine that does not have them. It costs little when there is nothing new, so a server calls it every minute.
func (a Admin) SyncCopies(ctx context.Context) error {
	if err := a.store.finishForgets(ctx); err != nil {
		return wrap("finish a forget", err)
	}
	var forgets int64
	err := a.store.readAll(ctx, func(t *tx) error {
		forgets = t.int(`SELECT CAST(sum(forgets) AS BIGINT) FROM owners`)
		return nil
	})
	if err == nil && forgets != a.store.synced.Load() {
		err = a.store.eachCopy(ctx, func(kept *Store) error { return kept.forgetAllLike(ctx, a.store) })
		if err = errors.Join(err, sqlite.SweepScratch(a.store.scratch)); err == nil {
			a.store.synced.Store(forgets)
		}
	}
	return wrap("update the copies", err)
}

// DropVectors deletes every owner's vectors but those of the model named keep,
// and returns how many. If keep is empty it deletes them all.
func (ix Index) DropVectors(ctx context.Context, keep string) (total int, err error) {
	owners, err := ix.store.strings(ctx, `SELECT owner FROM owners`)
	for _, owner := range owners {
		for from, more := int64(0), true; more && err == nil; {
			err = ix.store.write(ctx, Scope{Owner: owner}.Everything(), func(t *tx) error {
				nums := t.ints(`SELECT num FROM vectors WHERE owner = ? AND num > ? AND model <> ? ORDER BY num LIMIT ?`, owner, from, keep, batchSize)
				if more = len(nums) > 0; more {
					from = nums[len(nums)-1]
					total += t.exec(`DELETE FROM vectors WHERE owner = ? AND num >= ? AND num <= ? AND model <> ?`, owner, nums[0], from, keep)
				}
				return nil
			})
		}
	}
	return total, wrap("drop vectors", err)
}

// strings returns the first column of a query that no view restricts.
func (s *Store) strings(ctx context.Context, query string, args ...any) (values []string, err error) {
	err = s.readAll(ctx, func(t *tx) error {
		t.query(query, args, func(r backend.Row) { values = append(values, r.Text(0)) })
		return nil
	})
	return values, err
}
