package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// storeCommands returns the commands that work on the whole store.
func (sh *shell) storeCommands() []*cli.Command {
	vectors := func(usage string) []cli.Flag { return []cli.Flag{&cli.BoolFlag{Name: "vectors", Usage: usage}} }
	return []*cli.Command{
		{Name: "backup", Usage: "Write the whole store, of every owner, to one file; the server may keep running",
			ArgsUsage: "FILE", Action: sh.takes(1, 1, sh.withConfig(sh.backup))},
		{Name: "restore", Usage: "Replace the whole store by a backup, keeping a copy of it; stop the server first",
			ArgsUsage: "FILE", Action: sh.takes(1, 1, sh.withConfig(sh.restore))},
		{Name: "rebuild", Usage: "Make the store's indexes anew; the server may keep running",
			Flags:  vectors("also delete every vector, so that all is embedded again; stop the server first"),
			Action: sh.withConfig(sh.rebuild)},
		{Name: "compact", Usage: "Free the space of what was deleted; the server may keep running",
			Flags:  vectors("also delete the vectors of embedding models other than the one that is set"),
			Action: sh.withConfig(sh.compact)},
		{Name: "move", Usage: "Move the store to the PostgreSQL database in COMPANION_STORE, or back; stop the servers first",
			ArgsUsage: "postgres|sqlite", Action: sh.takes(1, 1, sh.withConfig(sh.move))},
	}
}

func (sh *shell) rebuild(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	return config.UseStore(ctx, cmd.Bool("vectors"), func(store *memory.Store) error {
		deleted, err := ops.Rebuild(ctx, store, cmd.Bool("vectors"))
		if err == nil {
			sh.printf("%s", sh.pick("Rebuilt the indexes.", "索引已重建。"))
			sh.printVectors(cmd, deleted)
		}
		return err
	})
}

func (sh *shell) compact(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	return config.UseStore(ctx, false, func(store *memory.Store) error {
		deleted, err := ops.Compact(ctx, store, cmd.Bool("vectors"), config.EmbedModel())
		if errors.Is(err, ops.ErrNoEmbedder) {
			return errors.New(sh.pick("no embedding model is set, so every vector would go; `companion rebuild --vectors` does that",
				"没有设置嵌入模型，这会删除全部向量；如确有此意，请用 `companion rebuild --vectors`"))
		} else if err == nil {
			sh.printVectors(cmd, deleted)
			sh.printf("%s", sh.pick("Compacted the store.", "记忆库已压缩。"))
		}
		return err
	})
}

func (sh *shell) printVectors(cmd *cli.Command, deleted int) {
	if cmd.Bool("vectors") {
		sh.printf(sh.pick("Deleted %d vectors.", "已删除 %d 个向量。"), deleted)
	}
}

func (sh *shell) move(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	var next string
	to := strings.ToLower(cmd.Args().First())
	switch to {
	case "postgres", "postgresql":
		next = sh.pick("Moved the store to PostgreSQL. Keep COMPANION_STORE set from now on.", "记忆库已迁到 PostgreSQL。今后请保持设置 COMPANION_STORE。")
	case "sqlite":
		next = sh.pick("Moved the store to the data folder. Unset COMPANION_STORE to use it.", "记忆库已迁回数据目录。请取消 COMPANION_STORE 后再使用。")
	default:
		return sh.wrongArgs(cmd)
	}
	kept, err := config.MoveStore(ctx, to != "sqlite")
	if err != nil {
		return err
	}
	sh.printf("%s", next)
	sh.printf(sh.pick("The old place is empty now; a copy is kept as %s", "原位置已清空；副本保存在 %s"), kept)
	return nil
}

func (sh *shell) backup(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	path := cmd.Args().First()
	if notBlank(path) != nil {
		return sh.wrongArgs(cmd)
	}
	err := config.UseStore(ctx, false, func(store *memory.Store) error {
		if err := sh.checkOutput(path); err != nil {
			return err
		}
		return store.Admin().Backup(ctx, path)
	})
	if err == nil {
		sh.printf(sh.pick("Backed up to %s.", "已备份到 %s。"), path)
	}
	return err
}

func (sh *shell) restore(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	if notBlank(cmd.Args().First()) != nil {
		return sh.wrongArgs(cmd)
	}
	r, err := config.Restore(ctx, cmd.Args().First())
	if err != nil {
		return err
	}
	sh.printf(sh.pick("Restored %d messages and %d memories.", "已恢复 %d 条消息和 %d 条记忆。"), r.Messages, r.Memories)
	if r.HeldMessages+r.HeldMemories > 0 {
		sh.notef(sh.pick("Held back, as forgotten or deleted since the backup: %d messages and %d memories.",
			"另有 %d 条消息和 %d 条记忆在备份之后已被忘掉或删除，没有恢复。"), r.HeldMessages, r.HeldMemories)
	}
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

func (sh *shell) scopeCommand() *cli.Command {
	return &cli.Command{
		Name:  "scope",
		Usage: "Show whose data the store holds",
		Commands: []*cli.Command{
			{Name: "list", Usage: "List every owner and pool, with its size", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.scopeList)},
		},
	}
}

func (sh *shell) scopeList(ctx context.Context, cmd *cli.Command, a *app.App) error {
	scopes, err := a.Store.Admin().Scopes(ctx)
	return showAll(sh, scopes, err, "", func(s memory.ScopeInfo) {
		last := "-"
		if !s.Last.IsZero() {
			last = s.Last.In(a.Now().Location()).Format(time.DateOnly)
		}
		sh.printf(sh.pick("%s\t%s\tmessages: %d\tmemories: %d\tlast: %s", "%s\t%s\t消息：%d\t记忆：%d\t最近：%s"),
			plain.OneLine(s.Owner), cmp.Or(plain.OneLine(s.Pool), "-"), s.Messages, s.Memories, last)
	})
}
