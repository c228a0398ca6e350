package usage_test

import (
	"context"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
)

func TestLedgersAddUpAndLoseNothing(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store, err := memory.Open(ctx, filepath.Join(t.TempDir(), "memory.db"), nil)
	is.NoErr(err)
	defer store.Close()
	night := time.Date(2026, 5, 2, 0, 30, 0, 0, time.FixedZone("CST", 8*3600))
	cancelled, cancel := context.WithCancel(ctx)
	cancel()

	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			l := usage.New(store)
			for range 5 {
				l.Add("小林", night, usage.Review, model.Usage{Input: 10, Cached: 4, Output: 1})
				is.True(l.Flush(cancelled) != nil)
				is.NoErr(l.Flush(ctx))
			}
		})
	}
	writers.Wait()

	l := usage.New(store)
	l.Add("小林", night, usage.Reply, model.Usage{Input: 5})
	l.Add("小林", night.Add(-time.Hour), usage.Reply, model.Usage{Input: 7})
	l.Add("阿杰", night, usage.Reply, model.Usage{Input: 1000})
	day, err := l.Day(ctx, "小林", night)
	is.NoErr(err)
	is.Equal(day.Date, "2026-05-02") // the owner's date, not UTC's
	is.Equal(day.Purposes[usage.Review], usage.Total{Calls: 20, Usage: model.Usage{Input: 200, Cached: 80, Output: 20}})
	is.Equal([]int{day.Tokens(usage.Review), day.Tokens()}, []int{220, 225})
	days, err := l.Days(ctx, "小林", "", night)
	is.NoErr(err)
	is.Equal(days, []usage.Day{day})
}
