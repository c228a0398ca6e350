package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
)

// A feature is something that a running app does. Every field but the name is optional.
type feature struct {
	name string
	// work runs until ctx ends. It is started again after an error, and whenever the settings change.
	work func(ctx context.Context) error
	// check tells /health why the feature is degraded.
	check server.Check
	// routes mounts its handlers.
	routes func(*server.Server)
}

// features lists what a running app does beside answering chat requests.
func (a *App) features() []feature {
	all := []feature{
		{name: "settings", work: every(2*time.Second, a.followSettings), check: a.checkSettings},
		{name: "model", check: func(context.Context) error { return a.NeedModel() }},
		{name: "dsh", routes: a.dshRoutes, work: a.tendPet},
	}
	if a.Store == nil {
		return append(all, feature{name: "memory", check: func(context.Context) error { return a.storeErr }})
	}
	return append(all,
		feature{name: "mcp", routes: a.mcpRoutes},
		feature{name: "save", work: every(time.Second, a.Flush)},
		feature{name: "pictures", work: every(5*time.Second, a.describePictures)},
		feature{name: "recall", work: func(ctx context.Context) error { return a.Ranker().Run(ctx) }, check: a.checkRecall},
		feature{name: "review", work: func(ctx context.Context) error { return a.parts.Load().reviewer.Run(ctx) }, check: a.checkReview},
		a.careFeature(),
	)
}

// every returns work that calls step at an interval.
func every(interval time.Duration, step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-ticker.C:
				if err := step(ctx); err != nil {
					return err
				}
			}
		}
	}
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

func (a *App) describePictures(ctx context.Context) error {
	_, err := a.Engine().DescribePictures(ctx)
	return err
}

func (a *App) checkSettings(context.Context) error {
	problems := a.parts.Load().problems
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.loadErr != nil { // its text may quote the file, and /health is open
		return errors.New("config.json has a mistake, so the earlier settings stay in force; `companion config get` names it")
	}
	return errors.Join(problems["aux"], problems["vision"], problems["embed"], problems["rerank"], problems["hub"])
}

func (a *App) checkRecall(context.Context) error {
	var errs []error
	health := a.Ranker().Health()
	if health.Embedder != "" {
		errs = append(errs, errors.New("embedder: "+health.Embedder))
	}
	if health.Reranker != "" {
		errs = append(errs, errors.New("reranker: "+health.Reranker))
	}
	return errors.Join(errs...)
}

func (a *App) checkReview(ctx context.Context) error {
	jobs, err := a.Store.ReviewQueue().Jobs(ctx, a.View())
	if err != nil {
		return err
	}
	failed := 0
	for _, job := range jobs {
		if job.State == memory.JobFailed {
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("failed reviews: %d; `companion review jobs` says why", failed)
	}
	return nil
}
