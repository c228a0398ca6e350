package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/internal/daemon"
	"github.com/companion-go/companion/internal/remind"
	"github.com/companion-go/companion/memory"
)

// Work does the background work until ctx ends: review, embedding, saving, and following
// config.json. [App.Serve] calls it. Failures are logged, and the work is tried again.
func (a *App) Work(ctx context.Context) {
	a.working.Add(1)
	defer a.working.Add(-1)
	for ctx.Err() == nil {
		rt, marked := a.current(), ctx
		if rt.server != nil {
			marked = rt.server.Mark(ctx)
		}
		stop := daemon.Go(marked, func(ctx context.Context) { daemon.Run(ctx, rt.log, rt.parts...) })
		select {
		case <-ctx.Done():
		case <-rt.replaced:
		}
		stop()
	}
}

// parts lists what an app does on rt beside answering requests, and what /health checks.
func (a *App) parts(rt *runtime) []daemon.Part {
	all := []daemon.Part{
		{Name: "settings", Work: daemon.Every(2*time.Second, a.followSettings), Check: a.checkSettings},
		{Name: "model", Check: func(context.Context) error { return rt.needModel() }},
		{Name: "dsh", Work: rt.tendPet},
	}
	if rt.store == nil {
		return append(all, daemon.Part{Name: "memory", Check: func(context.Context) error { return rt.storeErr }})
	}
	describePictures := func(ctx context.Context) error {
		_, err := rt.engine.DescribePictures(ctx)
		return err
	}
	stepCare := func(ctx context.Context) error { return a.Care().Step(ctx) }
	sendReminders := func(ctx context.Context) error { return a.Care().SendReminders(ctx) }
	return append(all, []daemon.Part{
		{Name: "reminders", Work: daemon.Overlapping(remind.Interval, rt.log, sendReminders)},
		{Name: "save", Work: daemon.Every(time.Second, a.Flush)},
		{Name: "pictures", Work: daemon.Every(5*time.Second, describePictures)},
		{Name: "recall", Work: rt.ranker.Run, Check: rt.checkRecall},
		{Name: "review", Work: rt.reviewer.Run, Check: rt.checkReview},
		{Name: "care", Work: daemon.Every(10*time.Second, stepCare), Check: a.checkCare},
	}...)
}

// followSettings puts an edit of config.json in force. A mistake in it shows in /health, and in the log once.
func (a *App) followSettings(context.Context) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := a.loadErr
	if err := a.reload(false); err != nil && (before == nil || before.Error() != err.Error()) {
		a.opts.Logger.Warn("the settings are not in force", "error", err)
	}
	return nil
}

func (a *App) checkSettings(context.Context) error {
	problems := a.current().problems
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.loadErr != nil { // its text may quote the file, and /health is open
		return errors.New("config.json has a mistake, so the earlier settings stay in force; `companion config get` names it")
	}
	return errors.Join(problems["aux"], problems["vision"], problems["embed"], problems["rerank"], problems["hub"])
}

func (rt *runtime) checkRecall(context.Context) error {
	var errs []error
	health := rt.ranker.Health()
	if health.Embedder != "" {
		errs = append(errs, errors.New("embedder: "+health.Embedder))
	}
	if health.Reranker != "" {
		errs = append(errs, errors.New("reranker: "+health.Reranker))
	}
	return errors.Join(errs...)
}

func (rt *runtime) checkReview(ctx context.Context) error {
	jobs, err := rt.store.ReviewQueue().Jobs(ctx, rt.view())
	if err != nil {
		return err
	}
	if failed := len(slices.DeleteFunc(jobs, func(j memory.Job) bool { return j.State != memory.JobFailed })); failed > 0 {
		return fmt.Errorf("failed reviews: %d; `companion review jobs` says why", failed)
	}
	return nil
}
