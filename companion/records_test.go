package companion_test

import (
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/memory"
)

func TestFlushLeavesACallersRecordsAlone(t *testing.T) {
	w, ctx := newWorld(t, companion.Options{}), t.Context()
	kinds := []string{"session", "trace", "mood-change", "reply-labels", "image"}
	for _, kind := range kinds {
		_, err := w.store.PutRecord(ctx, lin.View(), memory.Record{Kind: kind, Key: "mine", Due: time.Unix(1e9, 0)})
		w.is.NoErr(err)
	}
	w.is.NoErr(w.Flush(ctx))
	for _, kind := range kinds {
		_, err := w.store.Record(ctx, lin.View(), kind, "mine")
		w.is.NoErr(err)
	}
}
