package memory

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/backend"
)

// A Job is the review of some messages of one scope. A scope's jobs run one at a
// time, oldest first. Apart from its plan, a job holds nothing that was said.
type Job struct {
	ID       int64     `json:"id"`
	Scope    Scope     `json:"scope"`
	State    JobState  `json:"state"`
	Messages int       `json:"messages"`            // how many it was given
	Left     int       `json:"left"`                // of those, still to be reviewed
	SetAside int       `json:"set_aside,omitempty"` // of those, given up on
	Attempts int       `json:"attempts"`            // failures since it last made progress
	Reason   string    `json:"reason,omitempty"`    // why it waits or failed
	Calls    int       `json:"calls"`               // to the model
	Proposed int       `json:"proposed"`            // operations in the model's answers
	Dropped  int       `json:"dropped"`             // of those, refused by the checks
	Due      time.Time `json:"due,omitzero"`        // queued: the next try; running: the end of the lease
	Updated  time.Time `json:"updated"`
	Cursor   JobCursor `json:"cursor,omitzero"`
	Stage    *Stage    `json:"-"` // a model's answer that is still to be applied

	lease string
}

// JobState says where a [Job] stands.
type JobState string

// The states of a [Job].
const (
	JobQueued  JobState = "queued"
	JobRunning JobState = "running"
	JobDone    JobState = "done"
	JobFailed  JobState = "failed" // until [ReviewQueue.RetryJobs]
)

// A JobCursor says how a job's next model call is to be cut.
type JobCursor struct {
	Tokens  int   `json:"tokens,omitempty"`  // if not 0, the most text that it may hold
	Strikes int   `json:"strikes,omitempty"` // unusable answers in a row
	Message int64 `json:"message,omitempty"` // the Num of a message that is read in pieces
	Length  int   `json:"length,omitempty"`  // that message's bytes, which a forget changes
	Offset  int   `json:"offset,omitempty"`  // how many of them have been reviewed
}

// A Stage is a plan that the store keeps until it is applied. Any forget of its owner's drops a job's stage.
type Stage struct {
	Plan Plan      `json:"plan"`
	Next JobCursor `json:"next,omitzero"` // the job's cursor once the plan is applied
}

// A ReviewBacklog is the review work that one scope has.
type ReviewBacklog struct {
	Scope   Scope     `json:"scope"`
	Waiting int       `json:"waiting"`         // queued messages that no job holds yet
	Newest  time.Time `json:"newest,omitzero"` // when the last of them was queued
	Jobs    int       `json:"jobs"`            // queued or running
	Due     time.Time `json:"due,omitzero"`    // when one of them can be claimed
}

// Backlogs lists the scopes that have review work, by owner and pool.
// It is for the program that runs the store: no view limits it.
func (q ReviewQueue) Backlogs(ctx context.Context) (backlogs []ReviewBacklog, err error) {
	err = q.store.readAll(ctx, func(t *tx) error {
		t.query(`SELECT owner, pool, CAST(sum(waiting) AS BIGINT), max(newest), CAST(sum(unfinished) AS BIGINT), max(due) FROM (
			SELECT owner, pool, count(*) AS waiting, max(queued) AS newest, 0 AS unfinished, 0 AS due FROM messages
				WHERE review = 'waiting' AND job = 0 AND state = 'live' GROUP BY owner, pool
			UNION ALL
			SELECT owner, pool, 0, 0, count(*), max(due) FROM jobs WHERE state IN ('queued', 'running') GROUP BY owner, pool
		) AS backlog GROUP BY owner, pool ORDER BY owner, pool`, nil, func(r backend.Row) {
			backlogs = append(backlogs, ReviewBacklog{Scope{r.Text(0), r.Text(1)}, int(r.Int(2)), fromMicros(r.Int(3)), int(r.Int(4)), fromMicros(r.Int(5))})
		})
		return nil
	})
	return backlogs, wrap("list review backlogs", err)
}

// Jobs lists the review jobs of v's pools, newest first. Of those that are done, an owner keeps the last 50.
func (q ReviewQueue) Jobs(ctx context.Context, v View) (jobs []Job, err error) {
	err = q.store.read(ctx, v, func(t *tx) error {
		jobs = slices.DeleteFunc(t.jobs(`AND state <> 'draft' ORDER BY id DESC`), func(j Job) bool { return !v.reads(j.Scope.Pool) })
		for i := range jobs {
			if jobs[i].lease = ""; !v.hidesNothingInItsPools() {
				jobs[i].Stage = nil
			}
		}
		return nil
	})
	return jobs, wrap("list review jobs", err)
}

// SaveDraft keeps a previewed plan for v's pool, in place of the last one. If something
// has been forgotten since the plan was begun, it gives [ErrStale].
func (q ReviewQueue) SaveDraft(ctx context.Context, v View, plan Plan) error {
	draft := Stage{Plan: plan}
	return wrap("save the previewed plan", q.store.write(ctx, v, func(t *tx) error {
		if err := t.checkStage(&draft); err != nil {
			return err
		}
		// Drafts count down from -1, so that they leave no gaps among the jobs' ids.
		id := cmp.Or(t.int(`SELECT id FROM jobs WHERE owner = ? AND pool = ? AND state = 'draft'`, t.owner, v.Scope.Pool),
			t.int(`SELECT min(id) FROM jobs WHERE owner = ? AND id < 0`, t.owner)-1)
		t.putJob(Job{ID: id, Scope: v.Scope, State: "draft", Stage: &draft})
		return nil
	}))
}

// Draft returns the plan that was last previewed for v's pool, less the steps that a forget has taken, or [ErrNotFound].
// It is for the owner: v must hide nothing of that pool.
func (q ReviewQueue) Draft(ctx context.Context, v View) (plan Plan, err error) {
	err = q.store.read(ctx, v, func(t *tx) error {
		job := first(t.jobs(`AND pool = ? AND state = 'draft'`, v.Scope.Pool))
		if job == nil || job.Stage == nil || !v.hidesNothingInItsPools() {
			return ErrNotFound
		}
		plan = job.Stage.Plan
		return nil
	})
	return plan, wrap("read the previewed plan", err)
}

func (v View) hidesNothingInItsPools() bool {
	v.EveryPool = true
	return v.whole()
}

// checkStage keeps a plan that may hold forgotten words from reaching the disk.
func (t *tx) checkStage(stage *Stage) error {
	if stage != nil && stage.Plan.Forgets != nil && *stage.Plan.Forgets != t.forgets() {
		return wrap("something was forgotten during the review", ErrStale)
	}
	return nil
}

// jobs returns the owner's jobs that match rest, which continues a WHERE clause.
func (t *tx) jobs(rest string, args ...any) (jobs []Job) {
	const holds = `(SELECT count(*) FROM messages m WHERE m.owner = jobs.owner AND m.job <> 0 AND m.job = jobs.id AND m.state = 'live' AND `
	t.query(`SELECT body, plan, lease, `+holds+`m.review IN ('held', 'waiting')), `+holds+`m.review = 'set_aside')
		FROM jobs WHERE owner = ? `+rest, append([]any{t.owner}, args...), func(r backend.Row) {
		var job Job
		t.decode(r.Text(0), &job)
		t.decode(r.Text(1), &job.Stage)
		job.lease, job.Left, job.SetAside = r.Text(2), int(r.Int(3)), int(r.Int(4))
		if job.State == JobFailed && job.Left+job.SetAside == 0 { // its messages were reviewed some other way, or forgotten
			job.State, job.Reason = JobDone, ""
		}
		jobs = append(jobs, job)
	})
	return jobs
}

func (t *tx) putJob(job Job) {
	plan := ""
	if job.Updated = t.now; job.Stage != nil {
		plan = t.encode(job.Stage)
	}
	t.exec(`INSERT INTO jobs (owner, id, pool, state, due, lease, body, plan) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (owner, id)
		DO UPDATE SET state = excluded.state, due = excluded.due, lease = excluded.lease, body = excluded.body, plan = excluded.plan`,
		t.owner, job.ID, job.Scope.Pool, string(job.State), micros(job.Due), job.lease, t.encode(job), plan)
}
