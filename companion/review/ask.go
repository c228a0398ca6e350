package review

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/modeljson"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
)

// errTokensSpent ends a request that has reached its MaxTokens.
var errTokensSpent = errors.New("the tokens allowed are spent")

// A deferral is an [ErrDeferred] that says until when.
type deferral struct {
	until time.Time
	why   string
}

func (d *deferral) Error() string {
	return fmt.Sprintf("%v until %s: %s", ErrDeferred, d.until.Format(time.RFC3339), d.why)
}

func (*deferral) Unwrap() error { return ErrDeferred }

// propose makes the plan for one batch, with at most one model call. In a preview, the plan continues the draft.
func (s *session) propose(ctx context.Context, b batch) (memory.Plan, error) {
	if b.sources() == 0 {
		return s.check(ctx, &builder{reading: &reading{batch: b}})
	}
	reading, err := s.gather(ctx, b)
	if err != nil {
		return memory.Plan{}, err
	}
	_, _, room := s.room()
	answer, err := s.call(ctx, reading.owner, reading.request(room, s.opts.Instructions))
	if err != nil {
		return memory.Plan{}, err
	}
	proposals, err := parseAnswer(answer)
	if err != nil {
		return memory.Plan{}, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	build := newBuilder(reading, s.opts.Confirm, s.named)
	defer func() { s.named += len(build.ops) }()
	build.addAll(proposals)
	plan, err := s.check(ctx, build)
	if err == nil {
		s.saveAsides(ctx, build)
	}
	return plan, err
}

// call asks the model, if the budgets allow, and accounts for the call.
func (s *session) call(ctx context.Context, owner memory.Owner, req *model.Request) (string, error) {
	cost := 0
	for _, m := range req.Messages {
		cost += tokens.Count(m.Text)
	}
	now := s.local(owner, s.now())
	if err := s.afford(ctx, now, cost); err != nil {
		return "", err
	}
	quiet, cancel := s.store.Chat().WhileQuiet(ctx, s.scope.Owner)
	defer cancel()
	if quiet.Err() != nil {
		return "", context.Cause(quiet)
	}
	// Streaming lets the adapter tell a slow model from a dead one.
	resp, err := s.model.Generate(quiet, req, func(model.Delta) error { return nil })

	var (
		spent  model.Usage
		status *model.StatusError
	)
	switch {
	case err == nil && resp.Usage != model.Usage{}:
		spent = resp.Usage
	case err == nil:
		spent = model.Usage{Input: cost, Output: tokens.Count(resp.Message.Content())}
	case !errors.As(err, &status) && !errors.Is(err, model.ErrUnreachable):
		spent = model.Usage{Input: cost}
	}
	s.account(ctx, now, spent)

	switch {
	case err != nil && quiet.Err() != nil:
		return "", context.Cause(quiet)
	case errors.Is(err, model.ErrBlank), errors.Is(err, refusal.ErrContent):
		return "", fmt.Errorf("%w: %w", ErrUnusable, withoutEcho(err, req))
	case err != nil:
		return "", withoutEcho(err, req)
	case resp.Finish == model.FinishLength:
		return "", fmt.Errorf("%w: %w", ErrUnusable, modeljson.ErrCut)
	}
	return resp.Message.Content(), nil
}

// withoutEcho drops a provider's explanation that repeats what was said, since reasons are logged and stored.
func withoutEcho(err error, req *model.Request) error {
	var status *model.StatusError
	if errors.As(err, &status) && echoes(status.Message, req.Messages[len(req.Messages)-1].Text) {
		bare := *status
		bare.Message = bare.Code
		return &bare
	}
	return err
}

func (s *session) afford(ctx context.Context, now time.Time, cost int) error {
	if limit := s.request.MaxTokens; limit > 0 && s.report.Usage.Input+s.report.Usage.Output+cost > limit {
		return errTokensSpent
	}
	if limit := s.opts.DailyTokens; limit > 0 {
		day, err := s.ledger.Day(ctx, s.scope.Owner, now)
		if err != nil {
			return err
		}
		if used := day.Tokens(usage.Review); used+cost > limit {
			midnight := time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
			return &deferral{midnight, fmt.Sprintf("the daily cap is %d tokens, %d are spent, and the next call needs %d", limit, used, cost)}
		}
	}
	if s.opts.Budget != nil {
		if wait := s.opts.Budget.Wait(ctx, s.scope, cost); wait > 0 {
			return &deferral{now.Add(wait), "the budget put it off"}
		}
	}
	return nil
}

func (s *session) account(ctx context.Context, now time.Time, spent model.Usage) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	s.report.Calls++
	s.report.Usage = s.report.Usage.Add(spent)
	if s.opts.Budget != nil {
		s.opts.Budget.Spent(ctx, s.scope, spent)
	}
	if left, err := lists.Collect(s.store.Messages(ctx, s.scope.View(), memory.MessageQuery{Limit: 1})); err == nil && len(left) == 0 {
		return // the scope was erased during the call, and must stay empty
	}
	s.ledger.Add(s.scope.Owner, now, usage.Review, spent)
	if err := s.ledger.Flush(ctx); err != nil {
		s.log.WarnContext(ctx, "review usage is not saved yet", "error", err)
	}
}
