package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) remindCommand() *cli.Command {
	when := func() []cli.Flag {
		return []cli.Flag{jsonFlag(),
			&cli.StringFlag{Name: "at", Required: true, Validator: notBlank,
				Usage: "at `TIME` in your zone: 2026-12-28T07:00:00, 07:00, +30m or \"tomorrow at 9am\""},
			&cli.StringFlag{Name: "repeat", Usage: "again by `RULE`: daily, weekly, monthly, yearly, none, or such as FREQ=WEEKLY;BYDAY=MO,TH"},
		}
	}
	return &cli.Command{
		Name:  "remind",
		Usage: "Be reminded of something at a time",
		Commands: []*cli.Command{
			{Name: "add", Usage: "Set a reminder", ArgsUsage: "TEXT", Flags: when(), Action: sh.takes(1, many, sh.withApp(sh.remindSet))},
			{Name: "list", Usage: "List the reminders, the next first", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.remindList)},
			{Name: "move", Usage: "Give a reminder another time", ArgsUsage: "ID", Flags: when(), Action: sh.takes(1, 1, sh.withApp(sh.remindSet))},
			{Name: "cancel", Usage: "Cancel reminders", ArgsUsage: "ID...", Action: sh.takes(1, many, sh.withApp(sh.remindCancel))},
		},
	}
}

func (sh *shell) remindSet(ctx context.Context, cmd *cli.Command, a *app.App) (err error) {
	var r care.Reminder
	req := care.ReminderRequest{At: cmd.String("at"), Repeat: cmd.String("repeat")}
	if cmd.Name == "move" {
		r, err = a.Care().ChangeReminder(ctx, a.View(), cmd.Args().First(), req)
	} else {
		req.Text = strings.Join(cmd.Args().Slice(), " ")
		r, err = a.Care().AddReminder(ctx, a.View(), req)
	}
	if errors.Is(err, memory.ErrInvalid) {
		return usagef(cmd, "%w", err)
	}
	if err = show(sh, r, err, sh.printReminder); err == nil && !a.Reaches(a.Scope().Owner) {
		sh.notef("%s", sh.text("It reaches you while `companion serve` runs, through care.webhook or an open panel or DSH. Otherwise your next chat brings it up."))
	}
	return err
}

func (sh *shell) printReminder(r care.Reminder) {
	repeat := ""
	if r.Repeat != "" {
		repeat = "  (" + plain.OneLine(r.Repeat) + ")"
	}
	sh.printf("%s  %s  %s%s", r.ID, r.At.Format(minuteLayout), plain.OneLine(r.Text), repeat)
}

func (sh *shell) remindList(ctx context.Context, _ *cli.Command, a *app.App) error {
	all, err := a.Care().Reminders(ctx, a.View())
	return showAll(sh, all, err, sh.text("There are no reminders."), sh.printReminder)
}

func (sh *shell) remindCancel(ctx context.Context, cmd *cli.Command, a *app.App) (err error) {
	for _, id := range cmd.Args().Slice() {
		err = errors.Join(err, a.Care().CancelReminder(ctx, a.View(), id))
	}
	return err
}

// showMessages prints, in a chat on a terminal, the reminders and check-ins that arrive until ctx ends.
func (sh *shell) showMessages(ctx context.Context, a *app.App) {
	messages, stop := a.Listen()
	defer stop()
	for {
		select {
		case <-ctx.Done():
			return
		case m := <-messages:
			fmt.Fprintf(sh.stderr, "\a\n%s\n> ", printable(m.Text))
			_, _ = a.Care().Confirm(ctx, a.View(), m.ID) // without the receipt, it only stays "sent"
		}
	}
}
