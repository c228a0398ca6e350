package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"time"
)

// starts times new processes on a store and on one of a tenth of its size, and the same with the binary of -against.
func (b *bench) starts(ctx context.Context) error {
	upstream := instantModel()
	defer upstream.Close()
	if err := b.build(ctx); err != nil {
		return err
	}
	own, err := b.startTimes(ctx, upstream.URL)
	if err != nil || b.against == "" {
		return err
	}
	b.bin = b.against
	other, err := b.startTimes(ctx, upstream.URL)
	if err == nil {
		fmt.Printf("%d messages: one-shot recall %.0f times as fast as that of -against, the first answer %.0f times\n", b.size,
			other.oneShot.Seconds()/own.oneShot.Seconds(), other.first.Seconds()/own.first.Seconds())
	}
	return err
}

type startTimes struct{ oneShot, first time.Duration }

// startTimes returns the times on the larger store. The first answer is that of serve, straight after the import.
func (b *bench) startTimes(ctx context.Context, upstream string) (startTimes, error) {
	var all []startTimes
	for _, n := range []int{b.size / 10, b.size} {
		s, err := b.start(ctx, n, upstream, "{}")
		if err != nil {
			return startTimes{}, err
		}
		s.stop()
		times := startTimes{math.MaxInt64, s.cold}
		for range b.rounds {
			began := time.Now()
			if out, err := b.command(ctx, s.dir, upstream, "recall", b.sample()[0]).CombinedOutput(); err != nil {
				return times, fmt.Errorf("recall: %w: %s", err, out)
			}
			times.oneShot = min(times.oneShot, time.Since(began))
		}
		fmt.Printf("%s, %d messages: import %.1f s, one-shot recall %.3f s, first answer %.3f s\n", b.bin, n,
			s.imported.Seconds(), times.oneShot.Seconds(), times.first.Seconds())
		all = append(all, times)
		if err := os.RemoveAll(s.dir); err != nil {
			return times, err
		}
	}
	fmt.Printf("ten times the messages: one-shot recall %.1f times slower\n", all[1].oneShot.Seconds()/all[0].oneShot.Seconds())
	return all[1], nil
}
