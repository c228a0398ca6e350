package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) reviewCommand() *cli.Command {
	pool := func() cli.Flag {
		return &cli.StringFlag{Name: "pool", Usage: "work on the pool `NAME`, not the default one"}
	}
	request := func(more cli.Flag) []cli.Flag {
		return []cli.Flag{more, pool(), jsonFlag(),
			&cli.StringFlag{Name: "since", Usage: "only messages said from `DATE` on, such as 2025-03-01 or \"last week\"", Validator: notBlank},
			&cli.IntFlag{Name: "max-tokens", Usage: "stop before spending more than `N` tokens", HideDefault: true, Validator: positive},
		}
	}
	return &cli.Command{
		Name: "review", Usage: "Turn messages into memories, and see or undo what that changed",
		Commands: []*cli.Command{
			{Name: "preview", Usage: "Review what is waiting, imports too, and show the plan; no memory changes", Action: sh.withApp(sh.reviewPreview),
				Flags: request(&cli.StringFlag{Name: "out", Usage: "also write the plan to `FILE`, for editing", TakesFile: true, Validator: notBlank})},
			{Name: "apply", Usage: "Apply the last preview, or a plan file (- for stdin), with no model call", ArgsUsage: "[FILE]",
				Flags: []cli.Flag{pool(), jsonFlag()}, Action: sh.takes(0, 1, sh.withApp(sh.reviewApply))},
			{Name: "run", Usage: "Review and apply as it goes, for long imports; run it again to resume",
				Action: sh.withApp(sh.reviewAll),
				Flags:  request(&cli.BoolFlag{Name: "estimate", Usage: "print what it would cost, and stop"})},
			{Name: "undo", Usage: "Undo the last applied plan, or the one with this number", ArgsUsage: "[NUMBER]",
				Flags: []cli.Flag{jsonFlag()}, Action: sh.takes(0, 1, sh.withApp(sh.reviewUndo))},
			{Name: "history", Usage: "List the applied plans, newest first", Action: sh.withApp(sh.reviewHistory),
				Flags: listFlags(20)},
			{Name: "jobs", Usage: "List review jobs, and why any waits or failed", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.reviewJobs)},
			{Name: "again", Usage: "Put up for review again the messages behind the doubtful dates that doctor lists",
				Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.reviewAgain)},
			{Name: "retry", Usage: "Queue failed jobs again: all, or those with these numbers", ArgsUsage: "[NUMBER...]",
				Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.reviewRetry)},
		},
	}
}

// reviewView is the owner's view, writing to the pool that --pool names.
func reviewView(cmd *cli.Command, a *app.App) memory.View {
	v := a.View()
	v.Scope.Pool = cmd.String("pool")
	return v
}

func (sh *shell) noteOtherPools(ctx context.Context, a *app.App, scope memory.Scope) error {
	backlogs, err := a.Store.ReviewQueue().Backlogs(ctx)
	for _, b := range backlogs {
		if b.Scope.Owner == scope.Owner && b.Scope != scope {
			sh.notef(sh.text("More is waiting under --pool %q."), b.Scope.Pool)
		}
	}
	return err
}

// A reviewRun is a review that the flags have asked for, ready to start.
type reviewRun struct {
	reviewer *review.Reviewer
	scope    memory.Scope
	request  *review.Request
	estimate review.Estimate
}

// prepareReview reads the flags and estimates the cost. With --estimate it needs no model.
func (sh *shell) prepareReview(ctx context.Context, cmd *cli.Command, a *app.App, everyPool bool) (r reviewRun, err error) {
	r.scope, r.request = reviewView(cmd, a).Scope, &review.Request{MaxTokens: cmd.Int("max-tokens"), EveryPool: everyPool, OnDrop: sh.noteDrop}
	if r.request.Since, err = sh.timeFlag(cmd, a, "since", time.Time{}); err != nil {
		return r, err
	}
	if r.reviewer, err = a.Reviewer(); err != nil && !cmd.Bool("estimate") {
		return r, err
	}
	r.estimate, err = ops.Estimate(ctx, a.Store, r.reviewer, r.scope, r.request)
	return r, err
}

// announce prints the estimate and gives the request a progress bar.
func (sh *shell) announce(r reviewRun) (finish func()) {
	total := r.estimate.Messages
	if total == 0 {
		return func() {}
	}
	sh.notef("%s", sh.estimateText(r.estimate))
	bar := sh.progress(sh.text("reviewing"), int64(total))
	r.request.Progress = func(done int) { _ = bar.Set(min(done, total)) } // a bar that cannot be drawn is no failure
	return func() { _ = bar.Clear() }
}

func (sh *shell) reviewPreview(ctx context.Context, cmd *cli.Command, a *app.App) error {
	r, err := sh.prepareReview(ctx, cmd, a, false)
	if err != nil {
		return err
	}
	finish := sh.announce(r)
	draft, err := r.reviewer.Preview(ctx, r.scope, r.request)
	finish()
	if err != nil && draft.Plan.Ops == nil {
		return err
	}
	_ = show(sh, draft, nil, func(d review.Draft) { // a review that failed midway still has a plan
		sh.printChanges(d.Changes, false)
		sh.printReport(d.Report)
	})
	if path := cmd.String("out"); path != "" {
		err = errors.Join(err, sh.writeWhole(path, func(w io.Writer) error {
			out := json.NewEncoder(w)
			out.SetIndent("", "  ")
			return out.Encode(draft.Plan)
		}))
	}
	if draft.Report.Messages > 0 {
		sh.notef("%s", sh.text("Nothing has changed yet. 'companion review apply' applies this plan."))
	}
	return errors.Join(err, sh.noteOtherPools(ctx, a, r.scope))
}

func (sh *shell) reviewAll(ctx context.Context, cmd *cli.Command, a *app.App) error {
	r, err := sh.prepareReview(ctx, cmd, a, !cmd.IsSet("pool"))
	if err != nil || cmd.Bool("estimate") {
		return show(sh, r.estimate, err, func(e review.Estimate) { sh.printf("%s", sh.estimateText(e)) })
	}
	finish := sh.announce(r)
	report, err := r.reviewer.Review(ctx, r.scope, r.request)
	finish()
	if sh.json || err == nil || report.Messages > 0 {
		_ = show(sh, report, nil, sh.printReport)
	}
	return err
}

// numbers reads cmd's arguments as numbers of plans or jobs.
func (sh *shell) numbers(cmd *cli.Command) (ids []int64, err error) {
	for _, arg := range cmd.Args().Slice() {
		id, err := strconv.ParseInt(strings.TrimPrefix(arg, "#"), 10, 64)
		if err != nil || id <= 0 {
			return nil, usagef(cmd, sh.text("%.40q is not a number from 1 up"), arg)
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (sh *shell) reviewJobs(ctx context.Context, cmd *cli.Command, a *app.App) error {
	jobs, err := a.Store.ReviewQueue().Jobs(ctx, a.View())
	if err := showAll(sh, jobs, err, "", func(j memory.Job) { sh.printJob(j, a.Now()) }); err != nil {
		return err
	}
	left, err := ops.Estimate(ctx, a.Store, nil, a.View().Scope, &review.Request{EveryPool: true})
	if err == nil {
		sh.notef(sh.text("Jobs: %d. Messages not reviewed yet: %d."), len(jobs), left.Messages)
	}
	return err
}

func (sh *shell) reviewAgain(ctx context.Context, _ *cli.Command, a *app.App) error {
	found, err := ops.Misdated(ctx, a.Store, a.View())
	if err != nil {
		return err
	}
	var nums []int64
	for _, m := range found {
		for _, e := range m.Evidence {
			nums = append(nums, e.Num)
		}
	}
	n, err := a.Store.ReviewQueue().Reopen(ctx, a.View(), nums...)
	return show(sh, map[string]int{"memories": len(found), "messages": n}, err, func(map[string]int) {
		sh.printf(sh.text("Summaries with a doubtful date: %d. Messages put up for review: %d. Next: 'companion review preview'."), len(found), n)
	})
}

func (sh *shell) reviewRetry(ctx context.Context, cmd *cli.Command, a *app.App) error {
	ids, err := sh.numbers(cmd)
	if err != nil {
		return err
	}
	n, err := a.Store.ReviewQueue().RetryJobs(ctx, a.View(), ids...)
	switch {
	case err != nil:
		return err
	case sh.json:
		sh.printJSON(map[string]int{"queued": n})
	case n == 0:
		sh.printf("%s", sh.text("No job has failed."))
	default:
		sh.printf(sh.text("Jobs queued again: %d. 'companion serve' or 'companion review run' works them off."), n)
	}
	return nil
}
