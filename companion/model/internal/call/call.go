// Package call holds what every model adapter needs: retries, deadlines,
// assembling a streamed answer, and turning HTTP failures into typed errors.
package call

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/wait"
)

const (
	defaultFirstToken = 3 * time.Minute
	defaultIdle       = time.Minute
	defaultRetries    = 2
	firstPause        = 500 * time.Millisecond
	longestPause      = 30 * time.Second
)

// A Runner makes calls to one model within limits. Zero fields mean the defaults.
type Runner struct {
	FirstToken time.Duration
	Idle       time.Duration
	Retries    int // negative means none

	// OpensThinking is set while the model is known to begin inside a think block, with no opening tag.
	OpensThinking atomic.Bool
}

// Generate runs attempt, which feeds a fresh Answer each time, until it succeeds or must not be repeated.
func (r *Runner) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error,
	attempt func(context.Context, *Answer) error,
) (*model.Response, error) {
	var response *model.Response
	var spent model.Usage // blank answers are paid for too
	err := r.retry(ctx, func(ctx context.Context, w *watch) (final bool, err error) {
		a := &Answer{emit: emit, watch: w, byIndex: map[int]*toolCall{}, extra: map[string][]json.RawMessage{}}
		a.think.holdAll = emit == nil || r.OpensThinking.Load()
		if err = attempt(ctx, a); err == nil {
			response, err = a.end()
		}
		if err != nil {
			return a.Sent(), cmp.Or(a.refused, err)
		}
		if emit != nil || a.think.unopened {
			r.OpensThinking.Store(a.think.unopened)
		}
		spent = spent.Add(response.Usage)
		if req.JSON != nil && response.Finish == model.FinishStop && strings.TrimSpace(response.Message.Text) == "" {
			return a.Sent(), model.ErrBlank
		}
		return true, nil
	})
	if err != nil {
		return nil, err
	}
	response.Usage = spent
	return response, nil
}

// Do runs a call that streams nothing. It must end within the first-token deadline.
func (r *Runner) Do(ctx context.Context, attempt func(context.Context) error) error {
	return r.retry(ctx, func(ctx context.Context, _ *watch) (bool, error) { return false, attempt(ctx) })
}

func (r *Runner) retry(ctx context.Context, attempt func(context.Context, *watch) (final bool, err error)) error {
	pause, try := firstPause, refusal.Current(ctx)
	for left := cmp.Or(r.Retries, defaultRetries); ; left-- {
		final, err := r.watched(ctx, attempt)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		asked, again := retryable(err)
		if final || !again || left <= 0 || asked > longestPause || try != nil && try.Neutral {
			return err
		}
		if err := wait.For(ctx, max(asked, pause-rand.N(pause/4))); err != nil {
			return err
		}
		pause = min(2*pause, longestPause)
	}
}

func retryable(err error) (wait time.Duration, ok bool) {
	if status, ok := errors.AsType[*model.StatusError](err); ok {
		return status.RetryAfter, status.Temporary()
	}
	return 0, errors.Is(err, model.ErrCut) || errors.Is(err, model.ErrBlank)
}

// A watch cancels an attempt that makes no progress.
type watch struct {
	timer   *time.Timer
	idle    time.Duration
	started atomic.Bool
}

func (r *Runner) watched(ctx context.Context, attempt func(context.Context, *watch) (bool, error)) (bool, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	first := cmp.Or(r.FirstToken, defaultFirstToken)
	w := &watch{idle: cmp.Or(r.Idle, defaultIdle)}
	w.timer = time.AfterFunc(first, func() {
		if w.started.Load() {
			cancel(fmt.Errorf("%w: it fell silent for %v", model.ErrTimeout, w.idle))
		} else {
			cancel(fmt.Errorf("%w: no answer began within %v", model.ErrTimeout, first))
		}
	})
	defer w.timer.Stop()
	final, err := attempt(ctx, w)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return final, err
}
