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
			sh.printf("%s", sh.text("Rebuilt the indexes."))
			sh.printVectors(cmd, deleted)
		}
		return err
	})
}

func (sh *shell) compact(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	return config.UseStore(ctx, false, func(store *memory.Store) error {
		deleted, err := ops.Compact(ctx, store, cmd.Bool("vectors"), config.EmbedModel())
		if errors.Is(err, ops.ErrNoEmbedder) {
			return errors.New(sh.text("no embedding model is set, so every vector would go; `companion rebuild --vectors` does that"))
		} else if err == nil {
			sh.printVectors(cmd, deleted)
			sh.printf("%s", sh.text("Compacted the store."))
		}
		return err
	})
}

func (sh *shell) printVectors(cmd *cli.Command, deleted int) {
	if cmd.Bool("vectors") {
		sh.printf(sh.text("Deleted %d vectors."), deleted)
	}
}

func (sh *shell) move(ctx context.Context, cmd *cli.Command, config *app.Config) error {
	var next string
	to := strings.ToLower(cmd.Args().First())
	switch to {
	case "postgres", "postgresql":
		next = sh.text("Moved the store to PostgreSQL. Keep COMPANION_STORE set from now on.")
	case "sqlite":
		next = sh.text("Moved the store to the data folder. Unset COMPANION_STORE to use it.")
	default:
		return sh.wrongArgs(cmd)
	}
	kept, err := config.MoveStore(ctx, to != "sqlite")
	if err != nil {
		return err
	}
	sh.printf("%s", next)
	sh.printf(sh.text("The old place is empty now; a copy is kept as %s"), kept)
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
		sh.printf(sh.text("Backed up to %s."), path)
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
	sh.printf(sh.text("Restored %d messages and %d memories."), r.Messages, r.Memories)
	if r.HeldMessages+r.HeldMemories > 0 {
		sh.notef(sh.text("Held back, as forgotten or deleted since the backup: %d messages and %d memories."), r.HeldMessages, r.HeldMemories)
	}
	switch {
	case r.Damaged:
		sh.printf(sh.text("The damaged store is now %s. The next forget deletes it, so move it elsewhere to keep it."), r.Kept)
	case r.Kept != "":
		sh.printf(sh.text("To take this back, restore %s"), r.Kept)
	}
	if r.Unchecked {
		sh.warnf("%s", sh.text("the damaged store could not say what was forgotten since the backup: forget it again, and make client tokens anew"))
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
		sh.printf(sh.text("%s\t%s\tmessages: %d\tmemories: %d\tlast: %s"),
			plain.OneLine(s.Owner), cmp.Or(plain.OneLine(s.Pool), "-"), s.Messages, s.Memories, last)
	})
}
