package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/review"
)

func (sh *shell) reviewJobs(ctx context.Context, cmd *cli.Command, a *app.App) error {
	jobs, err := a.Store.ReviewQueue().Jobs(ctx, a.View())
	if err != nil {
		return err
	}
	for _, job := range jobs {
		if cmd.Bool("json") {
			sh.printJSON(job)
		} else {
			sh.printJob(job, a.Now())
		}
	}
	left, err := review.New(a.Store, nil, nil).Estimate(ctx, a.View().Scope, &review.Request{EveryPool: true})
	if err == nil {
		sh.notef(sh.pick("Jobs: %d. Messages not reviewed yet: %d.", "任务：%d 个。尚未整理的消息：%d 条。"), len(jobs), left.Messages)
	}
	return err
}

func (sh *shell) reviewRetry(ctx context.Context, cmd *cli.Command, a *app.App) error {
	ids, err := sh.numbers(cmd, -1)
	if err != nil {
		return err
	}
	n, err := a.Store.ReviewQueue().RetryJobs(ctx, a.View(), ids...)
	switch {
	case err != nil:
		return err
	case cmd.Bool("json"):
		sh.printJSON(map[string]int{"queued": n})
	case n == 0:
		sh.printf("%s", sh.pick("No job has failed.", "没有失败的任务。"))
	default:
		sh.printf(sh.pick("Jobs queued again: %d. 'companion serve' or 'companion review run' works them off.",
			"已重新排队 %d 个任务，由 'companion serve' 或 'companion review run' 处理。"), n)
	}
	return nil
}
