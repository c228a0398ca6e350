package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/importer"
)

// importMemory is the size above which an import collects garbage more eagerly.
const importMemory = 220 << 20

func (sh *shell) importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "Add chat history from files, folders or archives",
		ArgsUsage: "FILE...",
		Description: `Reads JSON Lines of {"id","session","scene","speaker","role","time","text"}, where only text is required,
and also our own export, OpenAI-style message lists, the exports of ChatGPT, DeepSeek, Claude and Gemini,
Telegram's and Discord's chats, mem0's memories, SillyTavern chats and user folders,
DSH session logs and dsh-zhushou's data. "-" is standard input.
Everything is checked first, and a second import adds only what is new.`,
		DisableSliceFlagSeparator: true, // a name can hold a comma
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "me", Usage: "you are `NAME` in a chat between people; repeat it for other names"},
			&cli.StringFlag{Name: "persona", Usage: "the chats were with the persona `NAME`"},
			&cli.BoolFlag{Name: "fiction", Usage: "the chats are a story, not real life"},
			&cli.StringFlag{Name: "zone", Usage: "read times that name no zone in `ZONE`, such as Asia/Shanghai or +08:00", DefaultText: "yours"},
			&cli.StringFlag{Name: "dates", Usage: "read 01/02/2024 in `ORDER` dmy or mdy"},
			&cli.StringFlag{Name: "encoding", Usage: "read text that has no byte order mark as `NAME`, such as gbk", DefaultText: "utf-8"},
			&cli.BoolFlag{Name: "dry-run", Usage: "check and count, but store nothing"},
			&cli.BoolFlag{Name: "no-index", Usage: "leave the search index to the first search, which saves time and memory now"},
			&cli.BoolFlag{Name: "skip-bad", Usage: "name each bad line and import the rest"},
			jsonFlag(),
		},
		Action: sh.takes(1, many, sh.withApp(sh.importFiles)),
	}
}

// indexAfter is how many messages an import must add for the search index to be made at once.
const indexAfter = 1000

func (sh *shell) importFiles(ctx context.Context, cmd *cli.Command, a *app.App) error {
	paths, err := sh.files(cmd)
	if err != nil {
		return err
	}
	// The check keeps a hash of every message. For millions, garbage must not double that.
	limit := debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), importMemory))
	defer debug.SetMemoryLimit(limit)
	bar := sh.progress(sh.text("importing"), 1000)
	opts := &importer.Options{
		Zone: a.Now().Location(), Dates: importer.DateOrder(cmd.String("dates")), Encoding: cmd.String("encoding"),
		Persona: cmd.String("persona"), Fiction: cmd.Bool("fiction"), DryRun: cmd.Bool("dry-run"), Stdin: sh.stdin,
		Me:       cmd.StringSlice("me"),
		Progress: func(done, total int64) { _ = bar.Set64(done * 999 / max(total, 1)) },
	}
	if cmd.IsSet("zone") {
		if opts.Zone, err = app.ParseZone(cmd.String("zone")); err != nil {
			return usagef(cmd, "--zone: %w", err)
		}
	}
	if cmd.Bool("skip-bad") {
		opts.SkipBad = func(bad *importer.LineError) {
			_ = bar.Clear()
			sh.warnf("%v", bad)
		}
	}
	report, err := importer.Import(ctx, a.Store, a.Scope(), paths, opts)
	_ = bar.Finish()
	var bad *importer.LineError
	switch {
	case errors.Is(err, importer.ErrOption):
		return usagef(cmd, "%w", err)
	case err != nil && report.Added > 0:
		sh.notef(sh.text("%d messages were stored; import again to add the rest"), report.Added)
		return err
	case errors.Is(err, importer.ErrWho):
		return fmt.Errorf(sh.text("nothing was imported:\n%w"), err)
	case errors.Is(err, importer.ErrNothing):
		return fmt.Errorf(sh.text("no chat history was found, so nothing was imported:\n%w"), err)
	case errors.As(err, &bad):
		return fmt.Errorf(sh.text("nothing was imported; correct this, or leave it out with --skip-bad:\n%w"), err)
	case err != nil:
		return err
	}
	if report.Elsewhere > 0 {
		sh.warnf(sh.text("%d of the new messages were imported before into another pool, such as a private persona's; each keeps its own copy"), report.Elsewhere)
	}
	for _, warning := range report.Warnings {
		sh.warnf("%s", warning)
	}
	err = show(sh, report, nil, func(r importer.Report) { sh.printf("%s", sh.importSummary(r, opts.DryRun)) })
	if report.Added >= indexAfter && !opts.DryRun && !cmd.Bool("no-index") {
		debug.SetMemoryLimit(limit)
		sh.saveIndex(ctx, a)
	}
	return err
}

func (sh *shell) importSummary(r importer.Report, dryRun bool) string {
	text := fmt.Sprintf(sh.text("messages imported: %d"), r.Added)
	if dryRun {
		text = fmt.Sprintf(sh.text("dry run; messages to import: %d"), r.Added)
	}
	for _, count := range []struct {
		n    int
		what string
	}{
		{r.Memories, "memories"}, {r.Personas, "personas"}, {r.Books, "world books"}, {r.Records, "records"},
		{r.Known, "already there"}, {r.Forgotten, "forgotten before"},
		{r.Skipped, "not conversation"}, {r.Bad, "bad"},
	} {
		if count.n > 0 {
			text += fmt.Sprintf(sh.text(", %s: %d"), sh.text(count.what), count.n)
		}
	}
	return text
}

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
		return usagef(cmd, "%s", sh.text("expected: export [--out FILE], or export --markdown DIR"))
	case out == "" || out == "-":
		return importer.Export(ctx, sh.stdout, a.Store, owner)
	}
	return sh.writeWhole(out, func(w io.Writer) error { return importer.Export(ctx, w, a.Store, owner) })
}
