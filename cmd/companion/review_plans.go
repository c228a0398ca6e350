package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) reviewApply(ctx context.Context, cmd *cli.Command, a *app.App) error {
	v := reviewView(cmd, a)
	plan, err := sh.reviewPlan(ctx, cmd, a, v)
	if err != nil {
		return err
	}
	entry, err := a.Store.Apply(ctx, v, plan)
	switch {
	case errors.Is(err, memory.ErrStale):
		return fmt.Errorf(sh.pick("%w; nothing was changed: preview again", "%w；未作任何改动，请重新预览"), err)
	case err != nil:
		return err
	case sh.json:
		sh.printJSON(entry)
	case entry.Repeated:
		sh.printf(sh.pick("This plan was applied already, as number %d.", "这份计划已经应用过，编号 %d。"), entry.ID)
	case entry.ID == 0:
		sh.printf("%s", sh.pick("Applied. No memory changed.", "已应用，记忆没有变化。"))
	default:
		sh.printChanges(entry.Changes, true)
		sh.printf(sh.pick("Applied as number %d.", "已应用，编号 %d。"), entry.ID)
	}
	return nil
}

func (sh *shell) reviewPlan(ctx context.Context, cmd *cli.Command, a *app.App, v memory.View) (memory.Plan, error) {
	path, in := cmd.Args().First(), sh.stdin
	if cmd.NArg() == 0 {
		plan, err := a.Store.ReviewQueue().Draft(ctx, v)
		if errors.Is(err, memory.ErrNotFound) {
			err = errors.New(sh.pick("there is no previewed plan: run 'companion review preview', or name a plan file",
				"没有预览过的计划：请先运行 'companion review preview'，或指定计划文件"))
		}
		return plan, err
	}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return memory.Plan{}, err
		}
		defer file.Close()
		in = file
	}
	plan, err := review.ReadPlan(in, a.Now().Location())
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return plan, err
}

func (sh *shell) reviewUndo(ctx context.Context, cmd *cli.Command, a *app.App) error {
	ids, err := sh.numbers(cmd)
	if err != nil {
		return err
	}
	entry, err := a.Store.Undo(ctx, a.View(), append(ids, 0)[0])
	if errors.Is(err, memory.ErrNotFound) && ids == nil {
		return errors.New(sh.pick("there is nothing to undo", "没有可以撤销的计划"))
	}
	return show(sh, entry, err, func(entry memory.Entry) {
		for _, c := range entry.Changes {
			sh.printChanges([]memory.Change{{Before: c.After, After: c.Before}}, true)
		}
		sh.printf(sh.pick("Undid number %d.", "已撤销编号 %d。"), entry.ID)
	})
}

func (sh *shell) reviewHistory(ctx context.Context, cmd *cli.Command, a *app.App) error {
	listed := 0
	for entry, err := range a.Store.Journal(ctx, a.View()) {
		if err := show(sh, entry, err, func(e memory.Entry) { sh.printEntry(e, a.Now().Location()) }); err != nil {
			return err
		}
		if listed++; listed == cmd.Int("limit") {
			break
		}
	}
	if listed == 0 {
		sh.notef("%s", sh.pick("No plan has been applied yet.", "还没有应用过任何计划。"))
	}
	return nil
}
