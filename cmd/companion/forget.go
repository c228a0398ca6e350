package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) forgetCommand() *cli.Command {
	return &cli.Command{
		Name:      "forget",
		Usage:     "Erase memories, messages, a session, a phrase or everything, for good",
		ArgsUsage: "(ID... | --message ID | --session NAME | --phrase TEXT | --all)",
		Description: "A memory goes with the passages that it quotes, its other wordings and all that was derived from it. This cannot be undone.\n" +
			"Anything but memory ids shows what would go first, and needs --yes.",
		DisableSliceFlagSeparator: true,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "message", Usage: "the message with this `ID`; add --session where the id alone is ambiguous"},
			&cli.StringFlag{Name: "session", Usage: "every message of the session `NAME`", Validator: notBlank},
			&cli.StringFlag{Name: "phrase", Usage: "`TEXT` wherever it occurs", Validator: notBlank},
			&cli.BoolFlag{Name: "all", Usage: "everything in the scope, personas included"},
			&cli.BoolFlag{Name: "replaced", Usage: "also the earlier facts that those memories replaced"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "erase without asking"},
			&cli.BoolFlag{Name: "dry-run", Usage: "only list what would go"},
		},
		Action: sh.withApp(sh.forget),
	}
}

func (sh *shell) forget(ctx context.Context, cmd *cli.Command, a *app.App) error {
	target := memory.Target{Memories: cmd.Args().Slice(), Session: cmd.String("session"), Phrase: cmd.String("phrase"),
		Owner: cmd.Bool("all"), Replaced: cmd.Bool("replaced")}
	for _, id := range cmd.StringSlice("message") {
		target.Messages, target.Session = append(target.Messages, memory.MessageRef{Session: cmd.String("session"), ID: id}), ""
	}

	asks := !cmd.Bool("yes") && (cmd.NArg() == 0 || isTerminal(sh.stdin) && takesMore(ctx, a, target))
	if target.DryRun = cmd.Bool("dry-run") || asks; target.DryRun {
		if err := sh.runForget(ctx, cmd, a, target); err != nil || cmd.Bool("dry-run") {
			return err
		}
		if !sh.confirm(sh.text("Erase this for good?")) {
			return errors.New(sh.text("nothing was erased; add --yes to erase it"))
		}
		target.DryRun = false
	}
	defer sh.keepIndex(ctx, a)()
	return sh.runForget(ctx, cmd, a, target)
}

// takesMore reports whether a reminder would go, or more memories than the target names.
func takesMore(ctx context.Context, a *app.App, target memory.Target) bool {
	target.DryRun = true
	gone, _ := ops.Forget(ctx, a.Store, a.View(), target) // the forget itself reports an error
	return gone.Memories > len(target.Memories) || gone.Reminders > 0
}

func (sh *shell) runForget(ctx context.Context, cmd *cli.Command, a *app.App, target memory.Target) error {
	gone, err := ops.Forget(ctx, a.Store, a.View(), target)
	if errors.Is(err, ops.ErrTarget) {
		return sh.wrongArgs(cmd)
	}
	type outcome struct {
		ops.Forgotten
		Erased bool `json:"erased"`
	}
	return show(sh, outcome{gone, !target.DryRun}, err, func(o outcome) {
		verb := sh.text("would erase ")
		if o.Erased {
			verb = sh.text("erased ")
		}
		sh.printf(sh.text("%smemories: %d, messages: %d, passages of messages: %d"),
			verb, o.Memories, o.Messages, o.Passages)
		sh.printNamed(o.Gone)
		if cmd.Bool("dry-run") && !target.Owner {
			sh.printRefs(sh.text("message"), o.Whole)
			sh.printRefs(sh.text("part of"), o.Cut)
		}
		if o.Reminders > 0 {
			sh.printf(sh.text("%sreminders: %d"), verb, o.Reminders)
		}
		for _, text := range o.ReminderTexts {
			sh.printf("  %s", text)
		}
		if len(o.Replaced) > 0 {
			sh.printf("%s", sh.text("These earlier facts stay, unless you name them or add --replaced:"))
			sh.printNamed(o.Replaced)
		}
	})
}

func (sh *shell) printNamed(memories []ops.Named) {
	for _, m := range memories {
		if m.Summary == "" {
			sh.printf("  %s", m.ID)
		} else {
			sh.printf("  %s  %s", m.ID, m.Summary)
		}
	}
}

func (sh *shell) printRefs(what string, refs []memory.MessageRef) {
	for _, ref := range refs {
		sh.printf("  %s %s  %s", what, ref.ID, ref.Session)
	}
}
