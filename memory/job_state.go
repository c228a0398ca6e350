package memory

import (
	"context"
	"errors"
	"slices"
	"time"
)

// This file has every change to a job's state.
//
//	StartJob   (new), queued, or running with its lease run out  ->  running
//	EndJob     running                                           ->  done, queued or failed
//	RetryJobs  queued or failed                                  ->  queued, and due now

// JobLease is how long a worker holds a job without calling [ReviewQueue.RenewJob]. After that, another may claim it.
const JobLease = 30 * time.Second

const (
	keptJobs    = 50
	maxAttempts = 6
	firstPause  = 30 * time.Second // then four times as long after each failure
	maxPause    = 2 * time.Hour
)

// ErrJobTaken is returned when a scope's job is, or has passed, into another worker's hands.
var ErrJobTaken = errors.New("another worker has the review job")

// StartJob claims the scope's oldest unfinished job. If there is none, it makes one of the given
// unreviewed messages or, given none, of the 64 that have waited longest. A job that is leased,
// or not yet due unless early is set, gives [ErrJobTaken]; nothing to do gives [ErrNotFound].
func (q ReviewQueue) StartJob(ctx context.Context, scope Scope, early bool, nums ...int64) (job Job, err error) {
	err = q.store.write(ctx, scope.View(), func(t *tx) error {
		unfinished := t.jobs(`AND pool = ? AND state IN ('queued', 'running') ORDER BY id`, scope.Pool)
		for _, j := range unfinished {
			if j.Due.After(t.now) && (j.State == JobRunning || !early) {
				return ErrJobTaken
			}
		}
		if len(unfinished) == 0 {
			if job = t.sealJob(nums); job.Messages == 0 {
				return ErrNotFound
			}
		} else if job = unfinished[0]; job.State == JobRunning {
			job.Attempts, job.Reason = job.Attempts+1, "its worker stopped without finishing"
		}
		job.State, job.Due, job.lease = JobRunning, t.now.Add(JobLease), t.newID()
		t.putJob(job)
		return nil
	})
	return job, wrap("start review job", err)
}

// sealJob gives messages to a new job. Those of a failed job can be taken over.
func (t *tx) sealJob(nums []int64) Job {
	job := Job{ID: t.int(`SELECT max(id) FROM jobs WHERE owner = ? AND id > 0`, t.owner) + 1, Scope: t.view.Scope}
	if len(nums) == 0 {
		nums = t.ints(`SELECT num FROM messages WHERE owner = ? AND pool = ? AND review = 'waiting' AND job = 0 AND state = 'live'
			ORDER BY num LIMIT 64`, t.owner, job.Scope.Pool)
	}
	for _, num := range nums {
		job.Messages += t.exec(`UPDATE messages SET job = ? WHERE owner = ? AND num = ? AND pool = ? AND state = 'live'
			AND review IN ('held', 'waiting')`, job.ID, t.owner, num, job.Scope.Pool)
	}
	job.Left = job.Messages
	return job
}

// JobMessages returns the messages that job has still to review, in the order in which they were said.
func (q ReviewQueue) JobMessages(ctx context.Context, job Job) (messages []Message, err error) {
	err = q.store.read(ctx, job.Scope.View(), func(t *tx) error {
		nums := t.ints(`SELECT num FROM messages WHERE owner = ? AND job <> 0 AND job = ?
			AND state = 'live' AND review IN ('held', 'waiting') ORDER BY said_at + 0, num`, t.owner, job.ID) // "+ 0": use the job's index, not the time's
		for _, num := range nums {
			if m := t.messageByNum(num); m != nil {
				messages = append(messages, m.Message)
			}
		}
		return nil
	})
	return messages, wrap("read review job", err)
}

// RenewJob extends the lease on a job that came from [ReviewQueue.StartJob].
func (q ReviewQueue) RenewJob(ctx context.Context, job Job) error {
	return wrap("renew review job", q.store.write(ctx, job.Scope.View(), func(t *tx) error {
		stored := t.leasedJob(job)
		if stored == nil {
			return ErrJobTaken
		}
		stored.Due = t.now.Add(JobLease)
		t.putJob(*stored)
		return nil
	}))
}

// SaveJob stores the progress of a job that came from [ReviewQueue.StartJob], and sets the given
// messages aside. Any state but [JobRunning] ends the lease, and [JobDone] lets go of the
// messages that are left. A stage that is older than the owner's last forget gives [ErrStale].
func (q ReviewQueue) SaveJob(ctx context.Context, job Job, setAside ...int64) error {
	return wrap("save review job", q.store.write(ctx, job.Scope.View(), func(t *tx) error {
		if t.leasedJob(job) == nil {
			return ErrJobTaken
		}
		if err := t.checkStage(job.Stage); err != nil {
			return err
		}
		for _, num := range setAside {
			if m := t.messageByNum(num); m != nil && m.Pool == job.Scope.Pool && m.Review != Reviewed {
				m.Review = SetAside
				t.updateMessage(m)
			}
		}
		switch job.State {
		case JobRunning:
			job.Due = t.now.Add(JobLease)
		case JobDone:
			t.exec(`UPDATE messages SET job = 0 WHERE owner = ? AND job <> 0 AND job = ? AND review <> 'set_aside'`, t.owner, job.ID)
			t.exec(`DELETE FROM jobs WHERE owner = ? AND state = 'done' AND id <= ?`, t.owner, job.ID-keptJobs)
			fallthrough
		case JobFailed:
			job.Due = time.Time{}
		}
		t.putJob(job)
		return nil
	}))
}

// A JobOutcome says why a worker stops working on a job.
type JobOutcome int

// The outcomes that [ReviewQueue.EndJob] takes.
const (
	JobFinished    JobOutcome = iota // the job is done, and any messages left go back to waiting
	JobPostponed                     // it goes on later, and no failure is counted
	JobUnreachable                   // the model was not reached: it is tried again for as long as that takes
	JobFaulted                       // it is tried again after ever longer pauses, and fails the sixth time
	JobRefused                       // it fails, since trying again would not help
)

// EndJob saves a job that came from [ReviewQueue.StartJob] and ends its lease. If the outcome
// queues it again, it is due no sooner than after wait. A stage that a forget has overtaken is dropped.
func (q ReviewQueue) EndJob(ctx context.Context, job Job, outcome JobOutcome, wait time.Duration) error {
	if outcome == JobUnreachable {
		job.Attempts = min(job.Attempts, 1)
	}
	if outcome != JobFinished && outcome != JobPostponed {
		job.Attempts++
		wait = min(max(wait, firstPause<<(2*min(job.Attempts-1, maxAttempts))), maxPause)
	}
	switch {
	case outcome == JobFinished:
		job.State = JobDone
	case outcome == JobRefused, outcome == JobFaulted && job.Attempts >= maxAttempts:
		job.State, job.Stage = JobFailed, nil
	default:
		job.State, job.Due = JobQueued, q.store.now().Add(wait)
	}
	err := q.SaveJob(ctx, job)
	if job.Stage = nil; errors.Is(err, ErrStale) {
		err = q.SaveJob(ctx, job)
	}
	return err
}

// Exhausted reports whether so many workers have stopped without finishing j that the next should not try.
func (j Job) Exhausted() bool { return j.Attempts > maxAttempts }

// StageApplied moves j past its stage, and clears its count of failures.
func (j *Job) StageApplied() { j.Cursor, j.Stage, j.Attempts, j.Reason = j.Stage.Next, nil, 0, "" }

// RetryJobs makes the given failed or waiting jobs of v's pools due now, or all of them if
// none is given, and returns how many. Messages that they set aside are tried again.
func (q ReviewQueue) RetryJobs(ctx context.Context, v View, ids ...int64) (n int, err error) {
	err = q.store.write(ctx, v, func(t *tx) error {
		jobs := slices.DeleteFunc(t.jobs(`AND state IN ('queued', 'failed')`), func(j Job) bool {
			return j.State == JobDone || !v.writes(j.Scope.Pool) || len(ids) > 0 && !slices.Contains(ids, j.ID)
		})
		for _, id := range ids {
			if !slices.ContainsFunc(jobs, func(j Job) bool { return j.ID == id }) {
				return invalid("there is no failed or waiting job %d", id)
			}
		}
		for _, job := range jobs {
			for _, m := range t.messages(`AND job <> 0 AND job = ? AND review = 'set_aside'`, job.ID) {
				m.Review = Waiting
				t.updateMessage(&m)
			}
			job.State, job.Due, job.Attempts, job.Reason = JobQueued, time.Time{}, 0, ""
			job.Cursor.Strikes, job.Cursor.Tokens = 0, 0
			t.putJob(job)
		}
		n = len(jobs)
		return nil
	})
	return n, wrap("retry review jobs", err)
}

// Reopen makes the given reviewed messages [Held], so that they are reviewed again on request, and returns how many.
// It passes over those that v may not change, and leaves their memories as they are.
func (q ReviewQueue) Reopen(ctx context.Context, v View, nums ...int64) (n int, err error) {
	err = q.store.write(ctx, v, func(t *tx) error {
		n = 0
		for _, num := range nums {
			for _, m := range t.messages(`AND num = ? AND state = 'live' AND review = 'done'`, num) {
				if v.Allows(m.Access()) && v.writes(m.Pool) {
					t.setReview(&m, Held)
					n++
				}
			}
		}
		return nil
	})
	return n, wrap("reopen messages", err)
}

func (t *tx) leasedJob(job Job) *Job {
	return first(t.jobs(`AND id = ? AND state = 'running' AND lease = ?`, job.ID, job.lease))
}
