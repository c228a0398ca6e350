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
		return fmt.Errorf(sh.text("%w; nothing was changed: preview again"), err)
	case err != nil:
		return err
	case sh.json:
		sh.printJSON(entry)
	case entry.Repeated:
		sh.printf(sh.text("This plan was applied already, as number %d."), entry.ID)
	case entry.ID == 0:
		sh.printf("%s", sh.text("Applied. No memory changed."))
	default:
		sh.printChanges(entry.Changes, true)
		sh.printf(sh.text("Applied as number %d."), entry.ID)
	}
	return nil
}

func (sh *shell) reviewPlan(ctx context.Context, cmd *cli.Command, a *app.App, v memory.View) (memory.Plan, error) {
	path, in := cmd.Args().First(), sh.stdin
	if cmd.NArg() == 0 {
		plan, err := a.Store.ReviewQueue().Draft(ctx, v)
		if errors.Is(err, memory.ErrNotFound) {
			err = errors.New(sh.text("there is no previewed plan: run 'companion review preview', or name a plan file"))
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
		return errors.New(sh.text("there is nothing to undo"))
	}
	return show(sh, entry, err, func(entry memory.Entry) {
		for _, c := range entry.Changes {
			sh.printChanges([]memory.Change{{Before: c.After, After: c.Before}}, true)
		}
		sh.printf(sh.text("Undid number %d."), entry.ID)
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
		sh.notef("%s", sh.text("No plan has been applied yet."))
	}
	return nil
}
