package memory

import (
	"context"
	"errors"
	"time"
)

// JobLease is how long a worker holds a job without calling [ReviewQueue.RenewJob]. After that, another may claim it.
const JobLease = 30 * time.Second

const keptJobs = 50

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

func (t *tx) leasedJob(job Job) *Job {
	return first(t.jobs(`AND id = ? AND state = 'running' AND lease = ?`, job.ID, job.lease))
}
