package main

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
)

// An appAction is a command that works on the opened app.
type appAction = func(context.Context, *cli.Command, *app.App) error

// withConfig returns an action that reads the settings and runs do.
func (sh *shell) withConfig(do func(context.Context, *cli.Command, *app.Config) error) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		config, err := sh.load()
		if err != nil {
			return err
		}
		return do(ctx, cmd, config)
	}
}

// withApp returns an action that opens the app, runs do and closes the app.
func (sh *shell) withApp(do appAction) cli.ActionFunc { return sh.withOptions(nil, do) }

func (sh *shell) withOptions(opts *app.Options, do appAction) cli.ActionFunc {
	return sh.withConfig(func(ctx context.Context, cmd *cli.Command, config *app.Config) error {
		a, err := app.Open(ctx, config, opts)
		if err != nil {
			return err
		}
		return errors.Join(do(ctx, cmd, a), a.Close())
	})
}

// many, as the most arguments, is no limit.
const many = math.MaxInt

// takes returns action for a command with from least to most arguments. Any other number is a usage error.
func (sh *shell) takes(least, most int, action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		if cmd.NArg() < least || cmd.NArg() > most {
			return sh.wrongArgs(cmd)
		}
		return action(ctx, cmd)
	}
}

// show prints the result of a call, as JSON if --json is given and else with plain. After an error it only returns
// that.
func show[T any](sh *shell, result T, err error, plain func(T)) error {
	if err == nil && sh.json {
		sh.printJSON(result)
	} else if err == nil {
		plain(result)
	}
	return err
}

// showAll prints each item as [show] does, and returns err. For an empty list, it notes ifEmpty.
func showAll[T any](sh *shell, items []T, err error, ifEmpty string, plain func(T)) error {
	if err == nil && len(items) == 0 && ifEmpty != "" {
		sh.notef("%s", ifEmpty)
	}
	for _, item := range items {
		_ = show(sh, item, nil, plain)
	}
	return err
}

// timeFlag reads a flag that holds a time, or words such as "last week". If the flag is absent, it returns otherwise.
func (sh *shell) timeFlag(cmd *cli.Command, a *app.App, name string, otherwise time.Time) (time.Time, error) {
	if !cmd.IsSet(name) {
		return otherwise, nil
	}
	t, err := a.ParseTime(cmd.String(name))
	if err != nil {
		return t, usagef(cmd, sh.text(`--%s %.40q is no date: write it as 2025-03-01, or as "last week"`), name, cmd.String(name))
	}
	return t, nil
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON, one line for each result"}
}

// listFlags returns the flags of a command that lists things, by default at most limit of them.
func listFlags(limit int) []cli.Flag {
	return []cli.Flag{jsonFlag(),
		&cli.IntFlag{Name: "limit", Usage: "list at most `N`; 0 is all", Value: limit, Local: true, Validator: notNegative}}
}

func notNegative(n int) error {
	if n < 0 {
		return errors.New("it cannot be negative")
	}
	return nil
}

func positive(n int) error {
	if n <= 0 {
		return errors.New("it must be positive")
	}
	return nil
}
