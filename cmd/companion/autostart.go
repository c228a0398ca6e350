package main

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

func (sh *shell) autostartCommand() *cli.Command {
	with := func(do func(*app.Autostart) error) cli.ActionFunc {
		return func(context.Context, *cli.Command) error {
			entry, err := app.NewAutostart(sh.env, runtime.GOOS)
			if err != nil {
				return err
			}
			return do(entry)
		}
	}
	return &cli.Command{
		Name:  "autostart",
		Usage: "Start the server when you log in",
		Commands: []*cli.Command{
			{Name: "on", Usage: "Start this program at each log-in, with this data folder and scope", Action: with(sh.autostartOn)},
			{Name: "off", Usage: "Remove the entry", Action: with(sh.autostartOff)},
			{Name: "status", Usage: "Print on or off, and the entry's place", Action: with(sh.autostartStatus)},
		},
	}
}

func (sh *shell) autostartOn(entry *app.Autostart) error {
	config, err := sh.load()
	if err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	variables, err := entry.Enable(config, program)
	if err != nil {
		return err
	}
	sh.printf(sh.text("Wrote %s\nThe server starts at your next log-in. To start it now: %s"), entry.Path, entry.Start)
	if len(variables) > 0 {
		sh.warnf(sh.text("a log-in may lack these variables: %s. Put them in the settings with `companion config set`; for a key, use model.key_file or its like"), strings.Join(variables, ", "))
	}
	return nil
}

func (sh *shell) autostartOff(entry *app.Autostart) error {
	if err := entry.Disable(); err != nil {
		return err
	}
	stop := cmp.Or(entry.Stop, sh.text("close its window"))
	sh.printf(sh.text("The server no longer starts at log-in. To stop one that runs: %s"), stop)
	return nil
}

func (sh *shell) autostartStatus(entry *app.Autostart) error {
	state := "off"
	if entry.Enabled() {
		state = "on"
	}
	sh.printf("%s\t%s", state, entry.Path)
	return nil
}
