package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) forgetCommand() *cli.Command {
	return &cli.Command{
		Name:      "forget",
		Usage:     "Erase memories, messages, a session, a phrase or everything, for good",
		ArgsUsage: "(ID... | --message ID | --session NAME | --phrase TEXT | --all)",
		Description: "A memory goes with the passages that it quotes and all that was derived from it. This cannot be undone.\n" +
			"Anything but memory ids shows the count first, and needs --yes.",
		DisableSliceFlagSeparator: true,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "message", Usage: "the message with this `ID`; add --session where the id alone is ambiguous"},
			&cli.StringFlag{Name: "session", Usage: "every message of the session `NAME`", Validator: notBlank},
			&cli.StringFlag{Name: "phrase", Usage: "`TEXT` wherever it occurs", Validator: notBlank},
			&cli.BoolFlag{Name: "all", Usage: "everything in the scope, personas included"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "erase without asking"},
			&cli.BoolFlag{Name: "dry-run", Usage: "only count"},
		},
		Action: sh.withApp(sh.forget),
	}
}

func (sh *shell) forget(ctx context.Context, cmd *cli.Command, a *app.App) error {
	target := memory.Target{Memories: cmd.Args().Slice(), Session: cmd.String("session"), Phrase: cmd.String("phrase"), Owner: cmd.Bool("all")}
	for _, id := range cmd.StringSlice("message") {
		target.Messages, target.Session = append(target.Messages, memory.MessageRef{Session: cmd.String("session"), ID: id}), ""
	}
	// Two targets would add up, where the user may have meant one to narrow the other.
	named := 0
	for _, set := range []bool{cmd.NArg() > 0, target.Messages != nil, target.Session != "", target.Phrase != "", target.Owner} {
		if set {
			named++
		}
	}
	if named != 1 {
		return sh.wrongArgs(cmd)
	}

	if target.DryRun = cmd.Bool("dry-run") || cmd.NArg() == 0 && !cmd.Bool("yes"); target.DryRun {
		if err := sh.runForget(ctx, cmd, a, target); err != nil || cmd.Bool("dry-run") {
			return err
		}
		if !sh.confirm(sh.pick("Erase this for good?", "确定永久删除吗？")) {
			return errors.New(sh.pick("nothing was erased; add --yes to erase it", "没有删除任何内容；加上 --yes 才会删除"))
		}
		target.DryRun = false
	}
	return sh.runForget(ctx, cmd, a, target)
}

func (sh *shell) runForget(ctx context.Context, cmd *cli.Command, a *app.App, target memory.Target) error {
	gone, err := a.Store.Forget(ctx, a.View(), target)
	if err != nil {
		return err
	}
	counts := fmt.Sprintf(sh.pick("memories: %d, messages: %d, passages of messages: %d", "记忆 %d 条，消息 %d 条，消息片段 %d 处"),
		gone.Memories, gone.Messages, gone.Passages)
	switch {
	case cmd.Bool("json"):
		sh.printJSON(struct {
			memory.Forgotten
			Erased bool `json:"erased"`
		}{gone, !target.DryRun})
	case target.DryRun:
		sh.printf(sh.pick("would erase %s", "将删除：%s"), counts)
	default:
		sh.printf(sh.pick("erased %s", "已删除：%s"), counts)
	}
	return nil
}
