package review

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/wait"
	"github.com/companion-go/companion/memory"
)

const (
	jobSize  = 64 // messages, as [memory.ReviewQueue.StartJob] takes
	maxRedos = 3  // calls made again in a row because memory changed meanwhile
)

// errSetAside marks a job that reviewed all it could.
var errSetAside = errors.New("set aside")

// A session is one run of review on one scope: a background job, or a request.
type session struct {
	*Reviewer
	scope   memory.Scope
	request Request
	report  Report
	yielded int             // earlier calls in a row that gave way to a reply
	forgets int64           // the owner's count, from before anything was read
	pending []memory.Memory // those that have begun to wait for the user, of which OnPending has not been told

	named int // steps built so far, which number the names of new memories

	rehearsal *memory.Rehearsal // not nil in a preview
	draft     memory.Preview    // a preview's plan so far, and what it would do
}

// A workspace is where [session.reviewBatches] finds a job's messages and keeps its results.
type workspace interface {
	// nextBatch returns the next batch of job's messages, or false if none is left.
	nextBatch(ctx context.Context, job memory.Job) (b batch, ok bool, err error)
	// apply carries out a batch's plan.
	apply(ctx context.Context, plan memory.Plan) error
	// save keeps job's progress, and sets messages aside.
	save(ctx context.Context, job memory.Job, aside []int64) error
}

// reviewBatches repeats these steps until a job has no message left: cut a batch, have the model make its plan,
// save the plan, and apply it. After an unusable answer it tries a smaller batch, and at last sets a message aside.
func (s *session) reviewBatches(ctx context.Context, w workspace, job *memory.Job) error {
	lastUnusable := ErrUnusable
	for redos := 0; ; {
		var err error
		var aside []int64
		if job.Stage != nil {
			if err = w.apply(ctx, job.Stage.Plan); err == nil {
				job.StageApplied()
			}
		} else {
			b, ok, readErr := w.nextBatch(ctx, *job)
			if readErr == nil && !ok && job.SetAside > 0 {
				return fmt.Errorf("%d of %d messages were %w: %w", job.SetAside, job.Messages, errSetAside, lastUnusable)
			} else if readErr != nil || !ok {
				return readErr
			}
			var plan memory.Plan
			if plan, err = s.propose(ctx, b); err == nil {
				job.Stage = &memory.Stage{Plan: plan, Next: b.next(job.Cursor)}
			} else if errors.Is(err, ErrUnusable) {
				if aside = b.strike(&job.Cursor); job.Cursor.Strikes >= maxStrikes {
					return err
				}
				job.SetAside, s.report.SetAside = job.SetAside+len(aside), s.report.SetAside+len(aside)
				lastUnusable, err = err, nil
			}
		}
		if err == nil {
			err = w.save(ctx, *job, aside)
		}
		switch {
		case errors.Is(err, memory.ErrStale) && redos < maxRedos && s.rehearsal == nil:
			job.Stage, redos = nil, redos+1
		case err != nil:
			return err
		case job.Stage == nil:
			redos = 0
		}
	}
}

// inStore is the workspace of a leased job: each plan is saved, and applied to memory.
type inStore struct{ *session }

func (s inStore) nextBatch(ctx context.Context, job memory.Job) (b batch, ok bool, err error) {
	if err := s.countForgets(ctx); err != nil {
		return b, false, err
	}
	messages, err := s.store.ReviewQueue().JobMessages(ctx, job)
	if err != nil || len(messages) == 0 {
		return b, false, err
	}
	b = s.cut(messages, job.Cursor)
	return b, true, s.obeyForgetThat(ctx, b.lines...)
}

func (s inStore) apply(ctx context.Context, plan memory.Plan) error {
	entry, err := s.store.ReviewQueue().ApplyStage(ctx, s.scope, memory.Stage{Plan: plan})
	if errors.Is(err, memory.ErrInvalid) || errors.Is(err, memory.ErrNotFound) {
		// The plan passed its preview, so what it rests on has changed since.
		return fmt.Errorf("%w: %w", memory.ErrStale, err)
	} else if err != nil {
		return err
	}
	s.progress(len(plan.Reviewed))
	s.report.Changed += len(entry.Changes)
	s.pending = append(s.pending, newlyPending(entry)...)
	return s.hideEarlier(ctx, newlyPending(entry))
}

func (s inStore) save(ctx context.Context, job memory.Job, aside []int64) error {
	return s.store.ReviewQueue().SaveJob(ctx, job, aside...)
}

// work takes a leased job as far as it will go, and records how it ended.
func (s *session) work(ctx context.Context, job memory.Job) error {
	leased, stop := s.keepLease(ctx, job)
	before, err := s.report, errors.New(job.Reason)
	if !job.Exhausted() {
		err = s.reviewBatches(leased, inStore{s}, &job)
	}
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
	outcome, wait := s.outcomeOf(ctx, err)
	if job.Reason = ""; outcome != memory.JobFinished && ctx.Err() == nil {
		job.Reason = redact.Reason(err)
	}
	// The outcome is written even at shutdown, so that the next start need not wait out the lease.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return errors.Join(err, s.store.ReviewQueue().EndJob(ctx, job, outcome, wait))
}

// outcomeOf says what kind of ending err is, and how long to wait at least before going on.
func (s *session) outcomeOf(ctx context.Context, err error) (memory.JobOutcome, time.Duration) {
	var deferred *deferral
	var status *model.StatusError
	switch {
	case err == nil, errors.Is(err, errTokensSpent):
		return memory.JobFinished, 0
	case ctx.Err() != nil:
		return memory.JobPostponed, 0
	case errors.Is(err, memory.ErrReplying):
		// Each interrupted call is paid for, so a chat that never pauses is tried less and less often.
		return memory.JobPostponed, min(max(s.trigger.Quiet, time.Second)<<min(s.yielded, 9), 5*time.Minute)
	case errors.As(err, &deferred):
		return memory.JobPostponed, deferred.until.Sub(s.now())
	case errors.Is(err, model.ErrUnreachable):
		return memory.JobUnreachable, 0
	case errors.Is(err, ErrUnusable):
		return memory.JobRefused, 0
	case !errors.As(err, &status):
		return memory.JobFaulted, 0
	case status.Temporary() || status.Status == http.StatusRequestTimeout:
		return memory.JobFaulted, status.RetryAfter
	}
	return memory.JobRefused, 0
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

// countForgets must come before any reading, so that a plan shows itself older than a forget that overtakes it.
func (s *session) countForgets(ctx context.Context) error {
	owner, err := s.store.Owner(ctx, s.scope.View())
	s.forgets = owner.Forgets
	return err
}
