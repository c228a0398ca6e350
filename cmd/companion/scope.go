package main

import (
	"cmp"
	"context"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/plain"
)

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
	if err != nil {
		return err
	}
	for _, s := range scopes {
		if cmd.Bool("json") {
			sh.printJSON(s)
			continue
		}
		last := "-"
		if !s.Last.IsZero() {
			last = s.Last.In(a.Now().Location()).Format(time.DateOnly)
		}
		sh.printf(sh.pick("%s\t%s\tmessages: %d\tmemories: %d\tlast: %s", "%s\t%s\t消息：%d\t记忆：%d\t最近：%s"),
			plain.OneLine(s.Owner), cmp.Or(plain.OneLine(s.Pool), "-"), s.Messages, s.Memories, last)
	}
	return nil
}
