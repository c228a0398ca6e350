package api

import (
	"errors"
	"net/http"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/memory"
)

func (b *Backend) reviewRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("GET /api/inbox", "List the memories that wait for the user, each with what it contradicts",
			paged(b.inbox)).Query("limit", "after"),
		httpx.JSON("POST /api/inbox", "Accept and reject memories, as one plan; of two rivals the newer wins", b.answerInbox),
		httpx.Stream("POST /api/review/preview", "Review a pool's new messages and return the plan; no memory changes",
			b.previewReview),
		httpx.Stream("POST /api/review/run", "Review the new messages of every pool, and apply each plan as it is made",
			b.runReview),
		httpx.JSON("POST /api/plans/preview", "Show what a plan would change",
			func(c *httpx.Call, plan memory.Plan) (preview, error) {
				return b.preview(c, plan)
			}).Query("pool"),
		httpx.JSON("POST /api/plans/apply", "Carry out all of a plan, or nothing",
			func(c *httpx.Call, plan memory.Plan) (memory.Entry, error) {
				return entry(b.Store.Apply(c, writingTo(c, c.Text("pool")), plan))
			}).Query("pool"),
		httpx.JSON("GET /api/history", "List the applied plans, newest first", paged(b.history)).Query("limit", "after"),
		httpx.JSON("POST /api/history/{entry}/undo", "Undo a plan; 0 is the newest", b.undo),
		httpx.JSON("GET /api/jobs", "List the review jobs, newest first",
			func(c *httpx.Call, _ httpx.None) (Page[memory.Job], error) {
				jobs, err := b.Store.ReviewQueue().Jobs(c, c.View)
				return All(jobs), err
			}),
		httpx.JSON("POST /api/jobs/retry", "Queue failed jobs again: those named, or all",
			func(c *httpx.Call, in retryRequest) (out retried, err error) {
				out.Queued, err = b.Store.ReviewQueue().RetryJobs(c, c.View, in.IDs...)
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
	e.Changes = lists.NotNil(e.Changes)
	return e, err
}

type question struct {
	Memory    memory.Memory   `json:"memory"`
	Conflicts []memory.Memory `json:"conflicts"`
}

func (b *Backend) inbox(c *httpx.Call, w window) (page Page[question], err error) {
	waiting, err := take(w, b.Store.Memories(c, c.View,
		memory.MemoryQuery{NeedsAnswer: true, Newest: true, After: w.after}), nil, memoryNum)
	page = convert(waiting, func(m memory.Memory) question {
		conflicts, failure := b.byID(c, m.Conflicts)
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

func (b *Backend) answerInbox(c *httpx.Call, in verdicts) (memory.Entry, error) {
	var plan memory.Plan
	for _, id := range in.Reject {
		plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpReject, ID: id})
	}
	for _, id := range ops.OldestFirst(c, b.Store, c.View, in.Accept) {
		plan.Ops = append(plan.Ops, memory.Op{Op: memory.OpAccept, ID: id, Keep: in.Keep})
	}
	if plan.Ops == nil {
		return memory.Entry{}, httpx.Invalid("name a memory to accept or to reject")
	}
	return entry(b.Store.Apply(c, c.View, plan))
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

func (b *Backend) preview(c *httpx.Call, plan memory.Plan) (preview, error) {
	p, err := b.Store.Preview(c, writingTo(c, c.Text("pool")), plan)
	p.Plan.Ops = lists.NotNil(p.Plan.Ops)
	return preview{p.Plan, lists.NotNil(p.Changes), lists.Map(p.Refused, func(e memory.ItemError) refusedStep {
		return refusedStep{e.Index, e.Err.Error()}
	})}, err
}

type reviewRequest struct {
	Pool      string `json:"pool,omitempty" jsonschema:"For a preview."`
	MaxTokens int    `json:"max_tokens,omitempty" jsonschema:"Stop before spending more."`
}

// beginReview returns the reviewer and a request that reports its progress.
func (b *Backend) beginReview(c *httpx.Call, in reviewRequest, events *httpx.Events, everyPool bool) (*review.Reviewer, *review.Request, error) {
	if in.MaxTokens < 0 {
		return nil, nil, httpx.Invalid("max_tokens cannot be negative")
	}
	reviewer, err := b.Reviewer()
	if err != nil {
		return nil, nil, httpx.Refuse(http.StatusServiceUnavailable, "no_model", "%v", err)
	}
	req := &review.Request{MaxTokens: in.MaxTokens, EveryPool: everyPool}
	estimate, err := reviewer.Estimate(c, writingTo(c, in.Pool).Scope, req)
	if err != nil {
		return nil, nil, err
	}
	req.Progress = func(done int) { events.Progress(int64(done), int64(estimate.Messages)) }
	req.Progress(0)
	return reviewer, req, nil
}

func (b *Backend) previewReview(c *httpx.Call, in reviewRequest, events *httpx.Events) (review.Draft, error) {
	reviewer, req, err := b.beginReview(c, in, events, false)
	if err != nil {
		return review.Draft{}, err
	}
	draft, err := reviewer.Preview(c, writingTo(c, in.Pool).Scope, req)
	draft.Plan.Ops, draft.Changes, draft.Report.Dropped = lists.NotNil(draft.Plan.Ops), lists.NotNil(draft.Changes), lists.NotNil(draft.Report.Dropped)
	return draft, err
}

func (b *Backend) runReview(c *httpx.Call, in reviewRequest, events *httpx.Events) (review.Report, error) {
	reviewer, req, err := b.beginReview(c, in, events, true)
	if err != nil {
		return review.Report{}, err
	}
	report, err := reviewer.Review(c, c.View.Scope, req)
	report.Dropped = lists.NotNil(report.Dropped)
	return report, err
}

func (b *Backend) history(c *httpx.Call, w window) (Page[memory.Entry], error) {
	page, err := take(w, b.Store.JournalBefore(c, c.View, w.after), nil, func(e memory.Entry) int64 { return e.ID })
	for i := range page.Items {
		page.Items[i].Changes = lists.NotNil(page.Items[i].Changes)
	}
	return page, err
}

func (b *Backend) undo(c *httpx.Call, _ httpx.None) (memory.Entry, error) {
	id, err := c.Number("entry")
	if err != nil {
		return memory.Entry{}, err
	}
	return entry(b.Store.Undo(c, c.View, id))
}
