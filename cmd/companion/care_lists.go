package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

func listFlags() []cli.Flag {
	return []cli.Flag{jsonFlag(), &cli.IntFlag{Name: "limit", Usage: "list at most `N`; 0 is all", Value: 30, Local: true,
		Validator: func(n int) error {
			if n < 0 {
				return errors.New("it cannot be negative")
			}
			return nil
		}}}
}

func (sh *shell) diaryCommand() *cli.Command {
	return &cli.Command{
		Name:  "diary",
		Usage: "Read what the companion wrote of each day",
		Commands: []*cli.Command{
			{Name: "list", Usage: "Print the entries, newest first", Flags: listFlags(), Action: sh.withApp(sh.diaryList)},
			{Name: "delete", Usage: "Remove an entry for good; its messages stay", ArgsUsage: "ID", Action: sh.withApp(sh.diaryDelete)},
		},
	}
}

func (sh *shell) diaryList(ctx context.Context, cmd *cli.Command, a *app.App) error {
	entries, err := a.Care().Diary(ctx, a.View(), care.DiaryQuery{Limit: cmd.Int("limit")})
	if err == nil && len(entries) == 0 {
		sh.notef("%s", sh.pick("No entries yet. `companion serve` writes one after each day with talk, as does `companion care run`.",
			"还没有日记。聊过天的日子结束后，`companion serve` 或 `companion care run` 会写一篇。"))
	}
	for _, e := range entries {
		if cmd.Bool("json") {
			sh.printJSON(e)
		} else {
			sh.printf("%s  %s\n  %s", e.ID, plain.OneLine(e.Persona+" "+e.Pool), plain.OneLine(e.Text))
		}
	}
	return err
}

func (sh *shell) diaryDelete(ctx context.Context, cmd *cli.Command, a *app.App) error {
	if err := sh.needArgs(cmd, 1, 1); err != nil {
		return err
	}
	return a.Care().DeleteEntry(ctx, a.View(), cmd.Args().First())
}

func (sh *shell) careOutbox(ctx context.Context, cmd *cli.Command, a *app.App) error {
	letters, err := a.Care().Outbox(ctx, a.View(), cmd.Int("limit"))
	if err == nil && len(letters) == 0 {
		sh.notef("%s", sh.pick("Nothing has been sent.", "还没有发过主动消息。"))
	}
	for _, l := range letters {
		if cmd.Bool("json") {
			sh.printJSON(l)
			continue
		}
		sh.printf("%s  %-9s  %s", l.Time.In(a.Now().Location()).Format(momentLayout), l.Status, cmp.Or(plain.OneLine(l.Text), sh.pick("(forgotten)", "（已忘记）")))
		if l.Reason != "" {
			sh.printf("    %s", plain.OneLine(l.Reason))
		}
	}
	return err
}

func (sh *shell) careAgenda(ctx context.Context, cmd *cli.Command, a *app.App) error {
	agenda, err := a.Care().Agenda(ctx, a.View())
	if err != nil {
		return err
	}
	if cmd.Bool("json") {
		sh.printJSON(agenda)
		return nil
	}
	list := func(heading string, memories []memory.Memory) {
		sh.printf("%s", heading)
		for _, m := range memories {
			when := ""
			if !m.Planned.IsZero() {
				when = "  (" + m.Planned.From.In(a.Now().Location()).Format(momentLayout) + ")"
			}
			sh.printf("  %s  %s%s", m.ID, m.Summary, when)
		}
	}
	list(sh.pick("Open in your life:", "你那边还没有下文的事："), agenda.Threads)
	list(sh.pick("What the companion means to do:", "它自己打算做的事："), agenda.Promises)
	for _, e := range agenda.Intentions {
		sh.printf("  %s  %s", e.ID, plain.OneLine(e.Next))
	}
	return nil
}
