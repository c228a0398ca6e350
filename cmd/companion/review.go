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
	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) reviewCommand() *cli.Command {
	pool := func() cli.Flag {
		return &cli.StringFlag{Name: "pool", Usage: "work on the pool `NAME`, not the default one"}
	}
	request := func(more cli.Flag) []cli.Flag {
		return []cli.Flag{more, pool(), jsonFlag(),
			&cli.StringFlag{Name: "since", Usage: "only messages said from `DATE` on, such as 2025-03-01", Validator: notBlank},
			&cli.IntFlag{Name: "max-tokens", Usage: "stop before spending more than `N` tokens", HideDefault: true, Validator: func(n int) error {
				if n <= 0 {
					return errors.New("it must be positive")
				}
				return nil
			}},
		}
	}
	return &cli.Command{
		Name: "review", Usage: "Turn messages into memories, and see or undo what that changed",
		Commands: []*cli.Command{
			{Name: "preview", Usage: "Review what is waiting, imports too, and show the plan; no memory changes", Action: sh.withApp(sh.reviewPreview),
				Flags: request(&cli.StringFlag{Name: "out", Usage: "also write the plan to `FILE`, for editing", TakesFile: true, Validator: notBlank})},
			{Name: "apply", Usage: "Apply the last preview, or a plan file (- for stdin), with no model call", ArgsUsage: "[FILE]",
				Flags: []cli.Flag{pool(), jsonFlag()}, Action: sh.withApp(sh.reviewApply)},
			{Name: "run", Usage: "Review and apply as it goes, for long imports; run it again to resume", Action: sh.withApp(sh.reviewRun),
				Flags: request(&cli.BoolFlag{Name: "estimate", Usage: "print what it would cost, and stop"})},
			{Name: "undo", Usage: "Undo the last applied plan, or the one with this number", ArgsUsage: "[NUMBER]",
				Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.reviewUndo)},
			{Name: "history", Usage: "List the applied plans, newest first", Action: sh.withApp(sh.reviewHistory),
				Flags: []cli.Flag{jsonFlag(), &cli.UintFlag{Name: "limit", Value: 20, Usage: "list at most `N` plans; 0 for all"}}},
			{Name: "jobs", Usage: "List review jobs, and why any waits or failed", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.reviewJobs)},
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

func (sh *shell) reviewRequest(cmd *cli.Command, a *app.App) (*review.Request, error) {
	req := &review.Request{MaxTokens: cmd.Int("max-tokens")}
	if text := strings.TrimSpace(cmd.String("since")); text != "" {
		var err error
		if req.Since, err = time.Parse(time.RFC3339, text); err != nil {
			m, ok := dates.Resolve(text, a.Now(), dates.Past)
			if !ok || m.End-m.Start < len(text) {
				return nil, usagef(cmd, sh.pick("--since %.40q is no date: write it as 2025-03-01", "--since %.40q 不是日期：请写成 2025-03-01"), text)
			}
			req.Since = m.From
		}
	}
	return req, nil
}

func (sh *shell) reviewPreview(ctx context.Context, cmd *cli.Command, a *app.App) error {
	req, err := sh.reviewRequest(cmd, a)
	if err != nil {
		return err
	}
	reviewer, err := a.Reviewer()
	if err != nil {
		return err
	}
	scope := reviewView(cmd, a).Scope
	estimate, err := reviewer.Estimate(ctx, scope, req)
	if err != nil {
		return err
	}
	finish := sh.announce(estimate, req)
	draft, reviewErr := reviewer.Preview(ctx, scope, req)
	finish()
	if reviewErr != nil && draft.Plan.Ops == nil {
		sh.noteDrops(draft.Report)
		return reviewErr
	}
	if cmd.Bool("json") {
		sh.printJSON(draft)
	} else {
		sh.printChanges(draft.Changes, false)
		sh.printReport(draft.Report)
	}
	sh.noteDrops(draft.Report)
	if path := cmd.String("out"); path != "" {
		reviewErr = errors.Join(reviewErr, sh.writeWhole(path, func(w io.Writer) error {
			out := json.NewEncoder(w)
			out.SetIndent("", "  ")
			return out.Encode(draft.Plan)
		}))
	}
	if draft.Report.Messages > 0 {
		sh.notef("%s", sh.pick("Nothing has changed yet. 'companion review apply' applies this plan.", "还没有任何改动。用 'companion review apply' 应用这份计划。"))
	}
	return errors.Join(reviewErr, sh.noteOtherPools(ctx, a, scope))
}

func (sh *shell) noteOtherPools(ctx context.Context, a *app.App, scope memory.Scope) error {
	backlogs, err := a.Store.ReviewQueue().Backlogs(ctx)
	for _, b := range backlogs {
		if b.Scope.Owner == scope.Owner && b.Scope != scope {
			sh.notef(sh.pick("More is waiting under --pool %q.", "--pool %q 下还有等待整理的消息。"), b.Scope.Pool)
		}
	}
	return err
}

func (sh *shell) reviewRun(ctx context.Context, cmd *cli.Command, a *app.App) error {
	req, err := sh.reviewRequest(cmd, a)
	if err != nil {
		return err
	}
	reviewer, err := a.Reviewer()
	if err != nil && !cmd.Bool("estimate") {
		return err
	} else if err != nil {
		reviewer = review.New(a.Store, nil, nil)
	}
	req.EveryPool = !cmd.IsSet("pool")
	scope := reviewView(cmd, a).Scope
	estimate, err := reviewer.Estimate(ctx, scope, req)
	switch {
	case err != nil:
		return err
	case cmd.Bool("estimate") && cmd.Bool("json"):
		sh.printJSON(estimate)
		return nil
	case cmd.Bool("estimate"):
		sh.printf("%s", sh.estimateText(estimate))
		return nil
	}
	finish := sh.announce(estimate, req)
	report, err := reviewer.Review(ctx, scope, req)
	finish()
	if cmd.Bool("json") {
		sh.printJSON(report)
	} else if err == nil || report.Messages > 0 {
		sh.printReport(report)
	}
	sh.noteDrops(report)
	return err
}

// announce prints the estimate and gives req a progress bar.
func (sh *shell) announce(e review.Estimate, req *review.Request) (finish func()) {
	if e.Messages == 0 {
		return func() {}
	}
	sh.notef("%s", sh.estimateText(e))
	bar := sh.progress(sh.pick("reviewing", "整理中"), int64(e.Messages))
	req.Progress = func(done int) { _ = bar.Set(min(done, e.Messages)) } // a bar that cannot be drawn is no failure
	return func() { _ = bar.Clear() }
}

// numbers reads cmd's arguments, at most the given count, as numbers of plans or jobs.
func (sh *shell) numbers(cmd *cli.Command, most int) (ids []int64, err error) {
	for _, arg := range cmd.Args().Slice() {
		id, err := strconv.ParseInt(strings.TrimPrefix(arg, "#"), 10, 64)
		if err != nil || id <= 0 {
			return nil, usagef(cmd, sh.pick("%.40q is not a number from 1 up", "%.40q 不是从 1 起的编号"), arg)
		}
		ids = append(ids, id)
	}
	return ids, sh.needArgs(cmd, 0, most)
}
