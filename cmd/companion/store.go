package main

import (
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) rebuildCommand() *cli.Command {
	return &cli.Command{
		Name:  "rebuild",
		Usage: "Make the store's indexes anew; the server may keep running",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "vectors", Usage: "also delete every vector, so that all is embedded again; stop the server first"}},
		Action: sh.withConfig(0, func(ctx context.Context, cmd *cli.Command, config *app.Config) error {
			return config.UseStore(ctx, cmd.Bool("vectors"), func(store *memory.Store) error {
				if err := store.Admin().Rebuild(ctx); err != nil {
					return err
				}
				sh.printf("%s", sh.pick("Rebuilt the indexes.", "索引已重建。"))
				return sh.dropVectors(ctx, cmd, store, "")
			})
		}),
	}
}

func (sh *shell) compactCommand() *cli.Command {
	return &cli.Command{
		Name:  "compact",
		Usage: "Free the space of what was deleted; the server may keep running",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "vectors", Usage: "also delete the vectors of embedding models other than the one that is set"}},
		Action: sh.withConfig(0, func(ctx context.Context, cmd *cli.Command, config *app.Config) error {
			if cmd.Bool("vectors") && config.Embed.Name == "" {
				return errors.New(sh.pick("no embedding model is set, so every vector would go; `companion rebuild --vectors` does that",
					"没有设置嵌入模型，这会删除全部向量；如确有此意，请用 `companion rebuild --vectors`"))
			}
			return config.UseStore(ctx, false, func(store *memory.Store) error {
				if err := sh.dropVectors(ctx, cmd, store, config.EmbedModel()); err != nil {
					return err
				}
				err := store.Admin().Compact(ctx)
				if err == nil {
					sh.printf("%s", sh.pick("Compacted the store.", "记忆库已压缩。"))
				}
				return err
			})
		}),
	}
}

// dropVectors deletes the vectors of all models but keep, if --vectors is given.
func (sh *shell) dropVectors(ctx context.Context, cmd *cli.Command, store *memory.Store, keep string) error {
	if !cmd.Bool("vectors") {
		return nil
	}
	n, err := store.Index().DropVectors(ctx, keep)
	if err == nil {
		sh.printf(sh.pick("Deleted %d vectors.", "已删除 %d 个向量。"), n)
	}
	return err
}

func (sh *shell) moveCommand() *cli.Command {
	return &cli.Command{
		Name:      "move",
		Usage:     "Move the store to the PostgreSQL database in COMPANION_STORE, or back; stop the servers first",
		ArgsUsage: "postgres|sqlite",
		Action:    sh.withConfig(1, sh.move),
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
