package review

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/wait"
	"github.com/companion-go/companion/memory"
)

const (
	jobSize     = 64 // messages, as [memory.ReviewQueue.StartJob] takes
	maxAttempts = 6
	firstPause  = 30 * time.Second // then four times as long after each failure
	maxPause    = 2 * time.Hour
	maxRedos    = 3 // calls made again in a row because memory changed meanwhile
)

// errSetAside marks a job that reviewed all it could.
var errSetAside = errors.New("set aside")

// A session is one run of review on one scope: a background job, or a request.
type session struct {
	*Reviewer
	scope   memory.Scope
	request Request
	report  Report
	yielded int // earlier calls in a row that gave way to a reply
	forgets int64

	previewing bool
	draft      memory.Plan     // a preview's plan so far
	changes    []memory.Change // what it would do
}

// work takes a leased job as far as it will go, and records how it ended.
func (s *session) work(ctx context.Context, job memory.Job) error {
	leased, stop := s.keepLease(ctx, job)
	before := s.report
	err := s.advance(leased, &job)
	if err != nil && leased.Err() != nil {
		err = context.Cause(leased)
	}
	stop()
	if errors.Is(err, memory.ErrJobTaken) {
		return err
	}
	job.Calls += s.report.Calls - before.Calls
	job.Proposed += s.report.Proposed - before.Proposed
	job.Dropped += len(s.report.Dropped) - len(before.Dropped)
	s.settle(ctx, &job, err)

	// The outcome is written even at shutdown, so that the next start need not wait out the lease.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	saveErr := s.store.ReviewQueue().SaveJob(ctx, job)
	if errors.Is(saveErr, memory.ErrStale) {
		job.Stage = nil
		saveErr = s.store.ReviewQueue().SaveJob(ctx, job)
	}
	return errors.Join(err, saveErr)
}

// keepLease renews job's lease until stop is called. The context ends if the job is lost.
func (s *session) keepLease(ctx context.Context, job memory.Job) (leased context.Context, stop func()) {
	leased, cancel := context.WithCancelCause(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for wait.For(leased, memory.JobLease/3) == nil {
			if err := s.store.ReviewQueue().RenewJob(leased, job); errors.Is(err, memory.ErrJobTaken) {
				cancel(err)
			}
		}
	})
	return leased, func() { cancel(nil); renewer.Wait() }
}

// advance goes through a job's stages: call the model, save the plan, apply it, and again while messages are left.
func (s *session) advance(ctx context.Context, job *memory.Job) error {
	if job.Attempts > maxAttempts {
		return errors.New(job.Reason)
	}
	var setAside error
	if job.SetAside > 0 {
		setAside = ErrUnusable
	}
	for redos := 0; ; {
		var (
			err   error
			aside []int64
		)
		if job.Stage != nil {
			err = s.applyStage(ctx, job)
		} else {
			messages, readErr := s.read(ctx, *job)
			switch {
			case readErr != nil:
				return readErr
			case len(messages) == 0 && setAside != nil:
				return fmt.Errorf("%d of %d messages were %w: %w", job.SetAside, job.Messages, errSetAside, setAside)
			case len(messages) == 0:
				return nil
			}
			b := s.cut(messages, job.Cursor)
			if err := s.obey(ctx, s.scope, b.lines...); err != nil {
				return err
			}
			var plan memory.Plan
			if plan, err = s.propose(ctx, b); err == nil {
				job.Stage = &memory.Stage{Plan: plan, Next: b.next(job.Cursor)}
			} else if errors.Is(err, ErrUnusable) {
				if aside = b.strike(&job.Cursor); job.Cursor.Strikes >= maxStrikes {
					return err
				}
				if aside != nil {
					job.SetAside, s.report.SetAside, setAside = job.SetAside+len(aside), s.report.SetAside+len(aside), err
				}
				err = nil
			}
		}
		if err == nil {
			err = s.store.ReviewQueue().SaveJob(ctx, *job, aside...)
		}
		switch {
		case errors.Is(err, memory.ErrStale) && redos < maxRedos:
			job.Stage, redos = nil, redos+1
		case err != nil:
			return err
		case job.Stage == nil:
			redos = 0
		}
	}
}

func (s *session) read(ctx context.Context, job memory.Job) ([]memory.Message, error) {
	if err := s.countForgets(ctx); err != nil {
		return nil, err
	}
	return s.store.ReviewQueue().JobMessages(ctx, job)
}

// countForgets must come before any reading, so that a plan shows itself older than a forget that overtakes it.
func (s *session) countForgets(ctx context.Context) error {
	owner, err := s.store.Owner(ctx, s.scope.View())
	s.forgets = owner.Forgets
	return err
}

func (s *session) applyStage(ctx context.Context, job *memory.Job) error {
	entry, err := s.Apply(ctx, s.scope.View(), job.Stage.Plan)
	if errors.Is(err, memory.ErrInvalid) || errors.Is(err, memory.ErrNotFound) {
		// The plan passed its preview, so what it rests on has changed since.
		return fmt.Errorf("%w: %w", memory.ErrStale, err)
	} else if err != nil {
		return err
	}
	s.progress(len(job.Stage.Plan.Reviewed))
	s.report.Changed += len(entry.Changes)
	job.Cursor, job.Stage, job.Attempts, job.Reason = job.Stage.Next, nil, 0, ""
	return nil
}

// settle sets the state in which err leaves a job.
func (s *session) settle(ctx context.Context, job *memory.Job, err error) {
	var deferred *deferral
	job.State, job.Due, job.Reason = memory.JobQueued, s.now(), ""
	switch {
	case err == nil:
		job.State = memory.JobDone
		return
	case ctx.Err() != nil:
		return
	case errors.Is(err, errTokensSpent):
		job.State = memory.JobDone // what is left goes back to wait for the next request
		return
	case errors.Is(err, memory.ErrReplying):
		// Each interrupted call is paid for, so a chat that never pauses is tried less and less often.
		job.Due = job.Due.Add(min(max(s.trigger.Quiet, time.Second)<<min(s.yielded, 9), 5*time.Minute))
	case errors.As(err, &deferred):
		job.Due = deferred.until
	default:
		if job.Attempts++; errors.Is(err, model.ErrUnreachable) {
			job.Attempts = min(job.Attempts, 2) // being offline costs nothing and ends by itself, so the job never gives up
		}
		wait := min(firstPause<<(2*min(job.Attempts-1, maxAttempts)), maxPause)
		var status *model.StatusError
		refused := errors.As(err, &status) && !status.Temporary() && status.Status != http.StatusRequestTimeout
		if status != nil {
			wait = min(max(wait, status.RetryAfter), maxPause)
		}
		job.Due = job.Due.Add(wait)
		if refused || job.Attempts >= maxAttempts || errors.Is(err, ErrUnusable) {
			job.State, job.Stage = memory.JobFailed, nil
		}
	}
	job.Reason = err.Error()
}
