package main

import (
	"bufio"
	"context"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

func (sh *shell) panelCommand() *cli.Command {
	return &cli.Command{
		Name:  "panel",
		Usage: "Print a fresh link that signs you in to the running server's web panel",
		Flags: []cli.Flag{&cli.BoolFlag{Name: "open", Usage: "open the panel in a browser too"}},
		Action: sh.withConfig(func(ctx context.Context, cmd *cli.Command, config *app.Config) error {
			link, err := config.PanelLink(ctx)
			if err != nil {
				return err
			}
			sh.printf("%s", link)
			if cmd.Bool("open") {
				return sh.browse(link)
			}
			sh.notef("%s", sh.text("It works once, within 15 minutes."))
			return nil
		}),
	}
}

func (sh *shell) showLink(link string) {
	sh.printf(sh.text("panel: %s (works once; `companion panel` prints another)"), link)
}

func (sh *shell) openLink(link string) {
	if err := sh.browse(link); err != nil {
		sh.warnf(sh.text("no browser opened (%v); use the link above"), err)
	}
}

// doubleClick opens the panel, and first starts the server unless one is running.
func (sh *shell) doubleClick(ctx context.Context) int {
	args := []string{"companion", "serve", "--open"}
	if config, err := app.Load(sh.env); err == nil { // else serve reports it
		if _, err := config.PanelLink(ctx); err == nil {
			args[1] = "panel"
		}
	}
	if args[1] == "serve" {
		sh.notef("%s", sh.text("The companion runs for as long as this window is open."))
	}
	status := sh.run(ctx, args)
	if status != 0 { // the window would close before the error is read
		sh.notef("%s", sh.text("Press Enter to close."))
		bufio.NewScanner(sh.stdin).Scan()
	}
	return status
}
