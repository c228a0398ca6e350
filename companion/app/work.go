package app

import (
	"context"
	"sync"
	"time"

	"github.com/companion-go/companion/internal/wait"
)

// A failed worker is started again after a pause that doubles between these limits.
const (
	firstPause = time.Second
	lastPause  = 30 * time.Second
)

// Work does the background work until ctx ends: review, embedding, saving, and following
// config.json. [App.Serve] calls it. Failures are logged, and the work is tried again.
func (a *App) Work(ctx context.Context) { a.work(ctx, a.features()) }

func (a *App) work(ctx context.Context, features []feature) {
	for ctx.Err() == nil {
		replaced := a.parts.Load().replaced
		round, stop := context.WithCancel(ctx)
		var workers sync.WaitGroup
		for _, f := range features {
			if f.work != nil {
				workers.Go(func() { a.keepRunning(round, f) })
			}
		}
		select {
		case <-ctx.Done():
		case <-replaced:
		}
		stop()
		workers.Wait()
	}
}

func (a *App) keepRunning(ctx context.Context, f feature) {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		started := time.Now()
		err := f.work(ctx)
		if err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(started) > lastPause {
			pause = firstPause
		}
		a.opts.Logger.Warn("background work failed", "work", f.name, "error", err, "retry", pause)
		if wait.For(ctx, pause) != nil {
			return
		}
	}
}
