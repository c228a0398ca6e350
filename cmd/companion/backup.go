package main

import (
	"context"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/memory"
)

// withConfig returns an action for a command that takes args arguments and opens the store itself.
func (sh *shell) withConfig(args int, do func(context.Context, *cli.Command, *app.Config) error) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if cmd.NArg() != args || args > 0 && notBlank(cmd.Args().First()) != nil {
			return sh.wrongArgs(cmd)
		}
		config, err := sh.load()
		if err != nil {
			return err
		}
		return do(ctx, cmd, config)
	}
}

func (sh *shell) backupCommand() *cli.Command {
	return &cli.Command{
		Name:      "backup",
		Usage:     "Write the whole store, of every owner, to one file; the server may keep running",
		ArgsUsage: "FILE",
		Action: sh.withConfig(1, func(ctx context.Context, cmd *cli.Command, config *app.Config) error {
			return config.UseStore(ctx, false, func(store *memory.Store) error {
				if err := sh.checkOutput(cmd.Args().First()); err != nil {
					return err
				}
				err := store.Admin().Backup(ctx, cmd.Args().First())
				if err == nil {
					sh.printf(sh.pick("Backed up to %s.", "已备份到 %s。"), cmd.Args().First())
				}
				return err
			})
		}),
	}
}

func (sh *shell) restoreCommand() *cli.Command {
	return &cli.Command{
		Name:      "restore",
		Usage:     "Replace the whole store by a backup, keeping a copy of it; stop the server first",
		ArgsUsage: "FILE",
		Action:    sh.withConfig(1, sh.restore),
	}
}

func (sh *shell) restore(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	r, err := config.Restore(ctx, cmd.Args().First())
	if err != nil {
		return err
	}
	sh.printf(sh.pick("Restored %d messages and %d memories.", "已恢复 %d 条消息和 %d 条记忆。"), r.Messages, r.Memories)
	switch {
	case r.Damaged:
		sh.printf(sh.pick("The damaged store is now %s. The next forget deletes it, so move it elsewhere to keep it.",
			"损坏的记忆库已移到 %s。下一次遗忘会删除它；如需保留，请移到别处。"), r.Kept)
	case r.Kept != "":
		sh.printf(sh.pick("To take this back, restore %s", "如需撤销，请恢复 %s"), r.Kept)
	}
	if r.Unchecked {
		sh.warnf("%s", sh.pick("the damaged store could not say what was forgotten since the backup: forget it again, and make client tokens anew",
			"无法从损坏的记忆库读出备份之后遗忘过的内容：请重新遗忘，并重新创建客户端令牌"))
	}
	return nil
}
