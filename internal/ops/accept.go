package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/companion-go/companion/memory"
)

// OldestFirst orders memories by when they were said. Accepted in that order, the newer of two rivals wins.
// An id that cannot be read comes first, for the plan to refuse.
func OldestFirst(ctx context.Context, store *memory.Store, v memory.View, ids []string) []string {
	byID := map[string]memory.Memory{}
	for _, id := range ids[:min(len(ids), memory.MaxOps)] {
		byID[id], _ = store.Memory(ctx, v, id)
	}
	return slices.SortedStableFunc(slices.Values(ids), func(a, b string) int {
		return cmp.Or(byID[a].Mentioned.Compare(byID[b].Mentioned), cmp.Compare(byID[a].Num, byID[b].Num))
	})
}
