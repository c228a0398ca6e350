// Package standing keeps raw messages that are shown outside recall from bypassing review.
package standing

import (
	"context"

	"github.com/companion-go/companion/memory"
)

// Clear reports whether m may be shown to a model as it is: no memory
// that quotes it is pending, rejected, superseded or about to be erased.
func Clear(ctx context.Context, store *memory.Store, v memory.View, m memory.Message) (bool, error) {
	// Those memories may be hidden from v, and still decide.
	for rests, err := range store.Memories(ctx, v.Scope.Everything(), memory.MemoryQuery{Quoting: m.Num}) {
		if err != nil || rests.Status != memory.Active || rests.Forgetting {
			return false, err
		}
	}
	return true, nil
}
