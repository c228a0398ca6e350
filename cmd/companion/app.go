package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

// withApp returns an action that opens the app, runs do and closes the app.
func (sh *shell) withApp(do func(context.Context, *cli.Command, *app.App) error) cli.ActionFunc {
	return sh.withOptions(nil, do)
}

func (sh *shell) withOptions(opts *app.Options, do func(context.Context, *cli.Command, *app.App) error) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		config, err := sh.load()
		if err != nil {
			return err
		}
		a, err := app.Open(ctx, config, opts)
		if err != nil {
			return err
		}
		return errors.Join(do(ctx, cmd, a), a.Close())
	}
}
