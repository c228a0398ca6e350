package main

import (
	"context"
	"io"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/importer"
)

func (sh *shell) exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "Write everything in the scope, as JSON Lines or as pages to read",
		ArgsUsage: "[--markdown DIR]",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write to `FILE` instead of standard output", TakesFile: true},
			&cli.BoolFlag{Name: "markdown", Usage: "write Markdown pages to a new folder, named as the argument or with --out"},
		},
		Action: sh.withApp(sh.export),
	}
}

func (sh *shell) export(ctx context.Context, cmd *cli.Command, a *app.App) error {
	out, owner := cmd.String("out"), a.Scope().Owner
	switch markdown := cmd.Bool("markdown"); {
	case markdown && (out == "" && cmd.NArg() == 1 || out != "" && cmd.NArg() == 0):
		opts := &importer.MarkdownOptions{Language: a.Language(), Zone: a.Now().Location()}
		return importer.ExportMarkdown(ctx, out+cmd.Args().First(), a.Store, owner, opts)
	case markdown || cmd.NArg() > 0:
		return usagef(cmd, "%s", sh.pick("expected: export [--out FILE], or export --markdown DIR", "应为：export [--out FILE] 或 export --markdown DIR"))
	case out == "" || out == "-":
		return importer.Export(ctx, sh.stdout, a.Store, owner)
	}
	return sh.writeWhole(out, func(w io.Writer) error { return importer.Export(ctx, w, a.Store, owner) })
}
