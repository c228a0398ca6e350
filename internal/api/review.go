package api

import (
	"errors"
	"net/http"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

func reviewRoutes() []Route {
	return []Route{
		JSON("GET /api/inbox", "List the memories that wait for the user, each with what it contradicts", inbox).Query("limit", "after"),
		JSON("POST /api/inbox", "Accept and reject memories, as one plan", answer),
		JSON("GET /api/review", "Say what a review of a pool would cost, and show its last preview", reviewState).Query("pool"),
		Stream("POST /api/review/preview", "Review a pool's new messages and return the plan; no memory changes", previewReview),
		Stream("POST /api/review/run", "Review the new messages of every pool, and apply each plan as it is made", runReview),
		JSON("POST /api/plans/preview", "Show what a plan would change", func(c *Call, plan memory.Plan) (preview, error) {
			return c.preview(plan)
		}).Query("pool"),
		JSON("POST /api/plans/apply", "Carry out all of a plan, or nothing", func(c *Call, plan memory.Plan) (memory.Entry, error) {
			return entry(c.Store.Apply(c, c.writingTo(c.Text("pool")), plan))
		}).Query("pool"),
		JSON("GET /api/history", "List the applied plans, newest first", history).Query("limit", "after"),
		JSON("POST /api/history/{entry}/undo", "Undo a plan; 0 is the newest", undo),
		JSON("GET /api/jobs", "List the review jobs, newest first", func(c *Call, _ None) (Page[memory.Job], error) {
			jobs, err := c.Store.ReviewQueue().Jobs(c, c.View)
			return All(jobs), err
		}),
		JSON("POST /api/jobs/retry", "Queue failed jobs again: those named, or all", func(c *Call, in retryRequest) (out retried, err error) {
			out.Queued, err = c.Store.ReviewQueue().RetryJobs(c, c.View, in.IDs...)
			return out, err
		}),
	}
}

type retryRequest struct {
	IDs []int64 `json:"ids,omitempty"`
}

type retried struct {
	Queued int `json:"queued"`
}

func entry(e memory.Entry, err error) (memory.Entry, error) {
	e.Changes = list(e.Changes)
	return e, err
}

type question struct {
	Memory    memory.Memory   `json:"memory"`
	Conflicts []memory.Memory `json:"conflicts"`
}

func inbox(c *Call, _ None) (page Page[question], err error) {
	w, err := c.window()
	if err != nil {
		return page, err
	}
	waiting, err := take(w, c.Store.Memories(c, c.View, memory.MemoryQuery{NeedsAnswer: true, Newest: true, After: w.after}), nil, memoryNum)
	page = convert(waiting, func(m memory.Memory) question {
		conflicts, failure := c.byID(m.Conflicts)
		err = errors.Join(err, failure)
		return question{m, conflicts}
	})
	return page, err
}

type verdicts struct {
	Accept []string `json:"accept,omitempty" jsonschema:"For a memory that waits to be erased, this erases it for good."`
	Reject []string `json:"reject,omitempty"`
	Keep   bool     `json:"keep,omitempty" jsonschema:"Keep what the accepted ones contradict as well."`
}

func answer(c *Call, in verdicts) (memory.Entry, error) {
	var plan memory.Plan
	for _, id := range in.Reject {
		plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpReject, ID: id})
	}
	for _, id := range in.Accept {
		plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpAccept, ID: id, Keep: in.Keep})
	}
	if plan.Ops == nil {
		return memory.Entry{}, Invalid("name a memory to accept or to reject")
	}
	return entry(c.Store.Apply(c, c.View, plan))
}

type preview struct {
	Plan    memory.Plan     `json:"plan"`
	Changes []memory.Change `json:"changes"`
	Refused []refusedStep   `json:"refused"`
}

type refusedStep struct {
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

func (c *Call) preview(plan memory.Plan) (preview, error) {
	p, err := c.Store.Preview(c, c.writingTo(c.Text("pool")), plan)
	p.Plan.Ops = list(p.Plan.Ops)
	return preview{p.Plan, list(p.Changes), convert(All(p.Refused), func(e memory.ItemError) refusedStep {
		return refusedStep{e.Index, e.Err.Error()}
	}).Items}, err
}

type reviewStatus struct {
	Estimate review.Estimate `json:"estimate"`
	Draft    *preview        `json:"draft,omitempty" jsonschema:"Absent once it has been applied, or has gone stale."`
}

func reviewState(c *Call, _ None) (out reviewStatus, err error) {
	v := c.writingTo(c.Text("pool"))
	reviewer, err := c.Reviewer()
	if err != nil { // an estimate needs no model
		reviewer = review.New(c.Store, nil, nil)
	}
	if out.Estimate, err = reviewer.Estimate(c, v.Scope, nil); err != nil {
		return out, err
	}
	plan, err := c.Store.ReviewQueue().Draft(c, v)
	if err == nil {
		var p preview
		if p, err = c.preview(plan); err == nil && len(p.Changes) > 0 {
			out.Draft = &p
		}
	}
	if errors.Is(err, memory.ErrNotFound) || errors.Is(err, memory.ErrStale) {
		err = nil
	}
	return out, err
}

type reviewRequest struct {
	Pool      string `json:"pool,omitempty" jsonschema:"For a preview."`
	MaxTokens int    `json:"max_tokens,omitempty" jsonschema:"Stop before spending more."`
}

// begin returns the reviewer and a request that reports its progress.
func (in reviewRequest) begin(c *Call, events *Events, everyPool bool) (*review.Reviewer, *review.Request, error) {
	if in.MaxTokens < 0 {
		return nil, nil, Invalid("max_tokens cannot be negative")
	}
	reviewer, err := c.Reviewer()
	if err != nil {
		return nil, nil, Refuse(http.StatusServiceUnavailable, "no_model", "%v", err)
	}
	req := &review.Request{MaxTokens: in.MaxTokens, EveryPool: everyPool}
	estimate, err := reviewer.Estimate(c, c.writingTo(in.Pool).Scope, req)
	if err != nil {
		return nil, nil, err
	}
	req.Progress = func(done int) { events.Progress(int64(done), int64(estimate.Messages)) }
	req.Progress(0)
	return reviewer, req, nil
}

func previewReview(c *Call, in reviewRequest, events *Events) (review.Draft, error) {
	reviewer, req, err := in.begin(c, events, false)
	if err != nil {
		return review.Draft{}, err
	}
	draft, err := reviewer.Preview(c, c.writingTo(in.Pool).Scope, req)
	draft.Plan.Ops, draft.Changes, draft.Report.Dropped = list(draft.Plan.Ops), list(draft.Changes), list(draft.Report.Dropped)
	return draft, err
}

func runReview(c *Call, in reviewRequest, events *Events) (review.Report, error) {
	reviewer, req, err := in.begin(c, events, true)
	if err != nil {
		return review.Report{}, err
	}
	report, err := reviewer.Review(c, c.View.Scope, req)
	report.Dropped = list(report.Dropped)
	return report, err
}

func history(c *Call, _ None) (Page[memory.Entry], error) {
	w, err := c.window()
	if err != nil {
		return Page[memory.Entry]{}, err
	}
	page, err := take(w, c.Store.JournalBefore(c, c.View, w.after), nil, func(e memory.Entry) int64 { return e.ID })
	for i := range page.Items {
		page.Items[i].Changes = list(page.Items[i].Changes)
	}
	return page, err
}

func undo(c *Call, _ None) (memory.Entry, error) {
	id, err := c.number("entry")
	if err != nil {
		return memory.Entry{}, err
	}
	return entry(c.Store.Undo(c, c.View, id))
}
