// Package daemon keeps a program's background work running, and lets its server pause.
package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/companion-go/companion/internal/wait"
)

// A failed worker is started again after a pause that doubles between these limits.
const (
	firstPause = time.Second
	lastPause  = 30 * time.Second
)

// A Part is something that a running program does. Work and Check are optional.
type Part struct {
	Name  string
	Work  func(ctx context.Context) error // runs until ctx ends
	Check func(ctx context.Context) error // says why the part is degraded
}

// Run does the work of all parts until ctx ends, and waits for it to stop. Work that fails is logged and started again.
func Run(ctx context.Context, log *slog.Logger, parts ...Part) {
	var workers sync.WaitGroup
	for _, p := range parts {
		if p.Work != nil {
			workers.Go(func() { p.keepRunning(ctx, log) })
		}
	}
	<-ctx.Done()
	workers.Wait()
}

// Go runs work in the background. Stop cancels it and waits for its end.
func Go(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (p Part) keepRunning(ctx context.Context, log *slog.Logger) {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		started := time.Now()
		err := p.Work(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(started) > lastPause {
			pause = firstPause
		}
		log.Warn("background work failed", "work", p.Name, "error", err, "retry", pause)
		if wait.For(ctx, pause) != nil {
			return
		}
	}
}

// Every returns work that calls step, with a pause of interval before each call.
func Every(interval time.Duration, step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		for err == nil && wait.For(ctx, interval) == nil {
			err = step(ctx)
		}
		return err
	}
}

// Overlapping returns work that starts step after each interval, whether or not the earlier calls have returned,
// so that one slow or failing call holds up no other. It logs an error when it differs from the one before.
func Overlapping(interval time.Duration, log *slog.Logger, step func(context.Context) error) func(context.Context) error {
	const most = 128 // calls under way, as when the store hangs
	return func(ctx context.Context) error {
		var calls errgroup.Group
		var last atomic.Value
		for calls.SetLimit(most); wait.For(ctx, interval) == nil; {
			calls.TryGo(func() error {
				if err := step(ctx); last.Swap(fmt.Sprint(err)) != fmt.Sprint(err) && err != nil && ctx.Err() == nil {
					log.Warn("background work failed", "error", err)
				}
				return nil
			})
		}
		return calls.Wait()
	}
}
