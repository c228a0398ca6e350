package main

import (
	"context"
	"log/slog"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

func (sh *shell) mcpCommand() *cli.Command {
	opts := &app.Options{Version: buildVersion(), Logger: slog.New(slog.NewTextHandler(sh.stderr, nil))}
	return &cli.Command{
		Name:  "mcp",
		Usage: "Offer memory to the MCP client that starts this command",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "read-only", Usage: "leave out the remember tool"}},
		Action: sh.withOptions(opts, func(ctx context.Context, cmd *cli.Command, a *app.App) error {
			if isTerminal(sh.stdin) {
				sh.notef("%s", sh.pick("Waiting for an MCP client on standard input; add this command to your client's settings. Ctrl-C ends it.",
					"正在标准输入上等待 MCP 客户端；请把此命令写进客户端的设置。按 Ctrl-C 退出。"))
			}
			return a.ServeMCP(ctx, sh.stdin, sh.stdout, cmd.Bool("read-only"))
		}),
	}
}
