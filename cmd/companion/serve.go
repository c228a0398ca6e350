package main

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"net"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/plain"
)

func (sh *shell) serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "Answer as an OpenAI-style provider, and learn in the background",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "listen", Usage: "listen on `ADDRESS`; port 0 takes a free one", DefaultText: "127.0.0.1:8790"},
			&cli.StringFlag{Name: "dsh-url", Usage: "reach DSH at `URL`, which may be its start-up link with the token", DefaultText: "as its plugin says"},
			&cli.BoolFlag{Name: "open", Usage: "open the panel in a browser"},
			&cli.BoolFlag{Name: "check", Usage: "make the token, test the set-up, say how to fix it, and exit"},
			&cli.BoolFlag{Name: "json", Usage: "with --check, print JSON, one line for each part"},
		},
		Action: sh.serve,
	}
}

func (sh *shell) serve(ctx context.Context, cmd *cli.Command) (err error) {
	sh.env.Flags = map[string]string{"listen": cmd.String("listen"), "dsh.url": cmd.String("dsh-url")}
	config, err := sh.load()
	if bad := (*app.FlagError)(nil); errors.As(err, &bad) {
		return usagef(cmd, "%w", err)
	} else if err != nil {
		return err
	}
	opts := &app.Options{Degraded: true, Version: buildVersion()}
	if !cmd.Bool("check") {
		file := config.Log()
		defer file.Close()
		opts.Logger = slog.New(slog.NewMultiHandler(slog.NewTextHandler(sh.stderr, nil), slog.NewTextHandler(file, nil)))
	}
	a, err := app.Open(ctx, config, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	if cmd.Bool("check") {
		return errors.Join(sh.printFindings(a.Check(ctx)), ctx.Err())
	}
	return a.Serve(ctx, func(address net.Addr) {
		sh.printf(sh.text("listening on http://%s (base URL for clients: /v1; their key is in %s)"), address, config.TokenPath())
		sh.showLink(a.PanelLink())
		if cmd.Bool("open") {
			go sh.openLink(a.PanelLink()) // some browsers return only once they are closed
		}
	})
}

// printFindings prints each finding as it comes, and fails if one is not OK.
func (sh *shell) printFindings(findings iter.Seq[app.Finding]) error {
	var failed []string
	for f := range findings {
		verdict := sh.text("ok  ")
		if f.Warning {
			verdict = sh.text("note")
		}
		if !f.OK {
			verdict, failed = sh.text("FAIL"), append(failed, f.Part)
		}
		if sh.json {
			sh.printJSON(f)
			continue
		}
		sh.printf("%s  %-7s %s", verdict, f.Part, plain.OneLine(f.Detail))
		if f.Fix != "" {
			sh.printf("%14s%s%s", "", sh.text("fix: "), f.Fix)
		}
	}
	if failed != nil {
		return errors.New(sh.text("the set-up has faults in: ") + strings.Join(failed, ", "))
	}
	return nil
}

func (sh *shell) doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "Test the settings, store, indexes, models and DSH, and say how to fix what fails",
		Flags: []cli.Flag{jsonFlag()},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			_, _ = sh.load() // for the language; bad settings are the first finding
			return errors.Join(sh.printFindings(app.Doctor(ctx, sh.env)), ctx.Err())
		},
	}
}

func (sh *shell) mcpCommand() *cli.Command {
	opts := &app.Options{Version: buildVersion(), Logger: slog.New(slog.NewTextHandler(sh.stderr, nil))}
	return &cli.Command{
		Name:  "mcp",
		Usage: "Offer memory to the MCP client that starts this command",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "read-only", Usage: "leave out the remember tool"}},
		Action: sh.withOptions(opts, func(ctx context.Context, cmd *cli.Command, a *app.App) error {
			if isTerminal(sh.stdin) {
				sh.notef("%s", sh.text("Waiting for an MCP client on standard input; add this command to your client's settings. Ctrl-C ends it."))
			}
			return a.ServeMCP(ctx, sh.stdin, sh.stdout, cmd.Bool("read-only"))
		}),
	}
}
