package recall

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// rest is how long searches go without a service that has kept one waiting in vain.
const rest = 30 * time.Second

var errLate = errors.New("no answer")

// A breaker remembers how an outside service last fared.
type breaker struct {
	mu    sync.Mutex
	err   error
	until time.Time
}

func (b *breaker) note(err error, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err, b.until = err, (time.Time{}); errors.Is(err, errLate) {
		b.until = now.Add(rest)
	}
}

// resting returns the last failure if the service is being left alone.
func (b *breaker) resting(now time.Time) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if now.Before(b.until) {
		return b.err
	}
	return nil
}

func (b *breaker) failure() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

// deadline returns how long a search waits for a service. The owner's own search holds up no reply.
func (r *Ranker) deadline(s *search) time.Duration {
	if s.forModel {
		return r.opts.Deadline
	}
	return 4 * r.opts.Deadline
}

// within gives call so much time.
func within[T any](ctx context.Context, limit time.Duration, call func(context.Context) (T, error)) (T, error) {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	value, err := call(timed)
	if err != nil && timed.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("%w within %s", errLate, limit)
	}
	return value, err
}

// guarded calls a service unless it is resting, and notes the outcome.
func guarded[T any](ctx context.Context, r *Ranker, b *breaker, limit time.Duration, call func(context.Context) (T, error)) (value T, err error) {
	if err := b.resting(r.opts.Now()); err != nil {
		return value, err
	}
	if value, err = within(ctx, limit, call); ctx.Err() == nil {
		b.note(err, r.opts.Now())
	}
	return value, err
}
