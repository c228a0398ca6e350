package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/wait"
	"github.com/companion-go/companion/memory"
)

// maxDraftOps leaves room in a plan for one more answer.
const maxDraftOps = memory.MaxOps - 4*maxProposals

// A Request asks for the review of a scope's waiting and imported messages, oldest first.
// A nil *Request means all of them.
type Request struct {
	Since     time.Time      // if not zero, only those said from then on
	MaxTokens int            // if positive, make no call whose prompt would take the total past this
	EveryPool bool           // cover all of the owner's pools; a preview cannot
	Progress  func(done int) // if not nil, told how many messages have been reviewed so far
	// OnDrop, if not nil, is told of each operation that the checks refuse, with its summary. That is for the owner, not for a log.
	OnDrop func(d Drop, summary string)
}

// An Estimate is the likely cost of a [Request], if no call has to be repeated.
type Estimate struct {
	Messages int `json:"messages"`
	Calls    int `json:"calls"`
	Tokens   int `json:"tokens"` // input and output
}

// A Draft is a plan that has not been applied.
type Draft struct {
	Plan    memory.Plan     `json:"plan"`
	Changes []memory.Change `json:"changes"`
	Report  Report          `json:"report"`
}

// Estimate tells what a request would cost, MaxTokens apart. It calls no model.
func (r *Reviewer) Estimate(ctx context.Context, scope memory.Scope, req *Request) (e Estimate, err error) {
	_, known, _ := r.room()
	for messages, err := range r.session(scope, req).unreviewed(ctx) {
		if err != nil {
			return e, err
		}
		e.Messages += len(messages)
		for at := (memory.JobCursor{}); len(messages) > 0; {
			b := r.cut(messages, at)
			if b.sources() > 0 {
				// What is known grows towards its room, and an answer runs to about a third of what it covers.
				e.Calls, e.Tokens = e.Calls+1, e.Tokens+r.instructionTokens()+min(150*e.Calls, known/2)+b.tokens+100+b.tokens/3
			}
			messages, at = without(messages, b.done), b.next(at)
		}
	}
	return e, nil
}

// Review reviews what req asks for and applies each plan as it is made. Whatever stops it,
// another call goes on from there. The report is valid even beside an error, which is
// [ErrUnusable] if any message had to be set aside.
func (r *Reviewer) Review(ctx context.Context, scope memory.Scope, req *Request) (Report, error) {
	s := r.session(scope, req)
	if r.invalid != nil || r.model == nil {
		return s.report, cmp.Or(r.invalid, ErrNoModel)
	}
	err := s.reviewAll(ctx)
	if s.scope = scope; err == nil {
		err = s.condenseAfter(ctx)
	}
	if errors.Is(err, errTokensSpent) {
		err = nil
	}
	left, countErr := r.Estimate(context.WithoutCancel(ctx), scope, req)
	s.report.Left = left.Messages
	return s.report, cmp.Or(err, countErr)
}

// condenseAfter ends a request with chapters: a few beside its messages, or more if it had none.
// The messages are reviewed by then, so only the end of ctx is an error.
func (s *session) condenseAfter(ctx context.Context) error {
	limit := maxChapters
	if s.report.Messages > 0 {
		limit = 1 + s.report.Messages/100
	}
	if err := s.condense(ctx, limit); err != nil && !errors.Is(err, errTokensSpent) {
		s.log.WarnContext(ctx, "old memories were not condensed", "error", err)
	}
	return ctx.Err()
}

func (s *session) reviewAll(ctx context.Context) (setAside error) {
	for messages, err := range s.unreviewed(ctx) {
		var nums []int64
		for _, m := range messages {
			nums, s.scope.Pool = append(nums, m.Num), m.Pool
		}
		// An unfinished job comes first, so go round until none of these messages is left.
		for !errors.Is(err, memory.ErrNotFound) {
			switch {
			case errors.Is(err, errSetAside):
				setAside, err = err, nil
			case errors.Is(err, memory.ErrJobTaken), errors.Is(err, memory.ErrReplying):
				err = wait.For(ctx, pollEvery)
			case err != nil:
				return err
			default:
				var job memory.Job
				if job, err = s.store.ReviewQueue().StartJob(ctx, s.scope, true, nums...); err == nil {
					err = s.work(ctx, job)
					s.tellPending(ctx, s.scope, s.pending)
					s.pending = nil
				}
			}
		}
	}
	return setAside
}

// Preview reviews what req asks for, and changes no memory. The store keeps the plan,
// where [memory.ReviewQueue.Draft] finds it. Beside an error, the draft covers what was reviewed before it.
func (r *Reviewer) Preview(ctx context.Context, scope memory.Scope, req *Request) (Draft, error) {
	s := r.session(scope, req)
	s.rehearsal = r.store.ReviewQueue().Rehearse(scope.View())
	s.draft.Plan = memory.Plan{Format: memory.PlanFormat, Owner: scope.Owner, By: memory.ByReview, Ops: []memory.Op{}}
	if s.request.EveryPool {
		return Draft{}, fmt.Errorf("%w: a preview covers one pool", memory.ErrInvalid)
	}
	if err := cmp.Or(r.invalid, s.countForgets(ctx)); err != nil {
		return Draft{}, err
	}
	total, err := r.Estimate(ctx, scope, req)
	if err == nil && r.model == nil && total.Calls > 0 {
		err = ErrNoModel
	}
	if err != nil {
		return Draft{}, err
	}
	if err = s.previewAll(ctx); err == nil {
		err = s.condenseAfter(ctx)
	}
	s.report.Left, s.report.Changed = max(total.Messages-s.report.Messages, 0), len(s.draft.Changes)
	if err != nil && s.report.Messages == 0 {
		return Draft{Report: s.report}, err
	}
	if saveErr := r.store.ReviewQueue().SaveDraft(context.WithoutCancel(ctx), scope.View(), s.draft.Plan); saveErr != nil {
		return Draft{Report: s.report}, saveErr
	}
	return Draft{s.draft.Plan, append([]memory.Change{}, s.draft.Changes...), s.report}, err
}

func (s *session) previewAll(ctx context.Context) (setAside error) {
	for messages, err := range s.unreviewed(ctx) {
		if err != nil {
			return err
		}
		w, job := &inDraft{session: s, left: messages}, &memory.Job{Messages: len(messages)}
		for err = s.reviewBatches(ctx, w, job); errors.Is(err, memory.ErrReplying); {
			if err = wait.For(ctx, pollEvery); err == nil {
				err = s.reviewBatches(ctx, w, job)
			}
		}
		switch {
		case errors.Is(err, errSetAside):
			setAside = err
		case errors.Is(err, errTokensSpent):
			return setAside
		case err != nil:
			return err
		}
	}
	return setAside
}

// inDraft is the workspace of a preview, which writes nothing. Checking a batch's plan has added it to the draft.
type inDraft struct {
	*session
	left []memory.Message
	done []int64 // those of the batch that was cut last
}

func (w *inDraft) nextBatch(_ context.Context, job memory.Job) (b batch, ok bool, err error) {
	if ok = len(w.left) > 0 && len(w.draft.Plan.Ops) <= maxDraftOps; ok {
		b = w.cut(w.left, job.Cursor)
		w.done = b.done
	}
	return b, ok, nil
}

func (w *inDraft) apply(context.Context, memory.Plan) error {
	w.left = without(w.left, w.done)
	w.progress(len(w.done))
	return nil
}

func (w *inDraft) save(_ context.Context, _ memory.Job, aside []int64) error {
	w.left = without(w.left, aside)
	return nil
}

// Apply applies a plan, such as a draft's or one from [ReadPlan], with no model call.
// It is [memory.Store.Apply], and also tells OnPending.
func (r *Reviewer) Apply(ctx context.Context, v memory.View, plan memory.Plan) (memory.Entry, error) {
	entry, err := r.store.Apply(ctx, v, plan)
	r.tellPending(ctx, v.Scope, newlyPending(entry))
	return entry, err
}

func (r *Reviewer) session(scope memory.Scope, req *Request) *session {
	return &session{Reviewer: r, scope: scope, request: *cmp.Or(req, &Request{}), report: Report{Dropped: []Drop{}}}
}

// unreviewed lists the messages that the request covers, a job's worth of one pool at a time.
func (s *session) unreviewed(ctx context.Context) iter.Seq2[[]memory.Message, error] {
	return func(yield func([]memory.Message, error) bool) {
		v := s.scope.View()
		v.EveryPool = s.request.EveryPool
		groups := map[string][]memory.Message{} // by pool
		for m, err := range s.store.Messages(ctx, v, memory.MessageQuery{Since: s.request.Since, ByTime: true}) {
			if err != nil {
				yield(nil, err)
				return
			}
			if m.Review != memory.Held && m.Review != memory.Waiting {
				continue
			}
			// A group ends before a user's message, so that no reply is parted from what it answers.
			group := groups[m.Pool]
			if len(group) >= jobSize-2 && (m.Role == memory.User || len(group) >= 2*jobSize) {
				if !yield(group, nil) {
					return
				}
				group = nil
			}
			groups[m.Pool] = append(group, m)
		}
		for _, pool := range slices.Sorted(maps.Keys(groups)) {
			if !yield(groups[pool], nil) {
				return
			}
		}
	}
}

func (s *session) progress(done int) {
	if s.report.Messages += done; s.request.Progress != nil {
		s.request.Progress(s.report.Messages)
	}
}

func without(messages []memory.Message, nums []int64) []memory.Message {
	return slices.DeleteFunc(messages, func(m memory.Message) bool { return slices.Contains(nums, m.Num) })
}
