package talk

import (
	"context"
	"errors"
	"fmt"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

// settledRecords marks, in an owner's default pool, what the companion has kept or owned up to. Each goes with its memory.
const settledRecords record.Kind[struct{}] = "settled"

// Promise returns the key under which a promise is settled. One that gets a new date is open again.
func Promise(m memory.Memory) string { return fmt.Sprintf("promise %s %d", m.ID, m.Planned.To.Unix()) }

// Settle notes that nothing more is owed on key, which is about the memory with this Num.
func Settle(ctx context.Context, store *memory.Store, owner string, num int64, key string) error {
	err := settledRecords.Save(ctx, store, &memory.Record{Scope: memory.Scope{Owner: owner}, Key: key, Sources: []int64{num}}, struct{}{})
	if errors.Is(err, memory.ErrStale) || errors.Is(err, memory.ErrNotFound) {
		return nil
	}
	return err
}

// Settled reports whether [Settle] has been called for key.
func Settled(ctx context.Context, store *memory.Store, owner, key string) (bool, error) {
	version, err := settledRecords.Version(ctx, store, memory.Scope{Owner: owner}.View(), key)
	return version != 0, err
}
