package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

func (sh *shell) doctorCommand() *cli.Command {
	return &cli.Command{
		Name:  "doctor",
		Usage: "Test the settings, store, indexes, models and DSH, and say how to fix what fails",
		Flags: []cli.Flag{jsonFlag()},
		Action: func(ctx context.Context, cmd *cli.Command) error {
			_, _ = sh.load() // for the language; bad settings are the first finding
			return errors.Join(sh.printFindings(app.Doctor(ctx, sh.env), cmd.Bool("json")), ctx.Err())
		},
	}
}
