package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/tokens"
)

func (sh *shell) traceCommand() *cli.Command {
	return &cli.Command{
		Name:      "trace",
		Usage:     "List the latest turns, newest first, or show each stage of one",
		ArgsUsage: "[ID | last]",
		Flags:     listFlags(50),
		Action:    sh.takes(0, 1, sh.withApp(sh.trace)),
	}
}

func (sh *shell) trace(ctx context.Context, cmd *cli.Command, a *app.App) error {
	traces, err := findTraces(ctx, a, cmd.Args().First(), cmd.Int("limit"))
	if err != nil {
		return err
	}
	return showAll(sh, traces, nil, sh.text("No turns have been traced."), func(t companion.Trace) {
		sh.printf("%s  %s  %-8s %7s  %s", t.ID, t.Time.In(a.Now().Location()).Format("01-02 15:04"), t.Status,
			t.Took.Round(time.Millisecond), tokens.Head(plain.OneLine(gist(t)), 40))
		if cmd.NArg() > 0 {
			sh.printStages(t)
		}
	})
}

// gist says in a few words what a trace is of. A diary entry and a check-in have no input.
func gist(t companion.Trace) string {
	job := ""
	if len(t.Stages) > 0 && (t.Stages[0].Name == "diary" || t.Stages[0].Name == "care") {
		job = t.Stages[0].Name + ": "
		t.Input = t.Stages[0].Reason
	}
	return job + cmp.Or(t.Reason, t.Input)
}

func findTraces(ctx context.Context, a *app.App, id string, limit int) ([]companion.Trace, error) {
	switch id {
	case "":
		return a.Engine().Traces(ctx, a.View(), limit)
	case "last":
		return a.Engine().Traces(ctx, a.View(), 1)
	}
	t, err := a.Engine().Trace(ctx, a.View(), id)
	return []companion.Trace{t}, err
}

func (sh *shell) printStages(t companion.Trace) {
	if t.Input != "" {
		sh.printf("  > %s", plain.OneLine(t.Input))
	}
	if t.Reply != "" {
		sh.printf("  < %s", plain.OneLine(t.Reply))
	}
	for _, s := range t.Stages {
		sh.printf("  %-10s %-8s %9s %6d tokens  %s", s.Name, s.Status, s.Took.Round(10*time.Microsecond), s.Usage.Input+s.Usage.Output, plain.OneLine(s.Reason))
		for _, c := range s.Candidates {
			sh.printf("      %.3f  %s", c.Score, cmp.Or(plain.OneLine(c.Text), c.Memory))
		}
	}
}

func (sh *shell) usageCommand() *cli.Command {
	return &cli.Command{
		Name:  "usage",
		Usage: "Total the model calls and tokens by purpose",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.StringFlag{Name: "since", Usage: "count from the day of `TIME`, such as 2025-03-01 or \"last week\"", DefaultText: "the start"},
			&cli.BoolFlag{Name: "daily", Usage: "keep the days apart"},
		},
		Action: sh.withApp(sh.usage),
	}
}

func (sh *shell) usage(ctx context.Context, cmd *cli.Command, a *app.App) error {
	since, err := sh.timeFlag(cmd, a, "since", time.Time{})
	if err != nil {
		return err
	}
	spent, err := a.Engine().Usage(ctx, a.View().Scope.Owner, since.In(a.Now().Location()))
	if err != nil {
		return err
	}
	if !cmd.Bool("daily") {
		spent = byPurpose(spent)
	}
	const row = "%-8v %7v %12v %12v %12v  %v"
	if !sh.json {
		sh.printf(row, "purpose", "calls", "input", "cached", "output", "")
	}
	return showAll(sh, spent, nil, "", func(s companion.Spend) {
		sh.printf(row, s.Purpose, s.Calls, s.Input, s.Cached, s.Output, s.Date)
	})
}

func byPurpose(days []companion.Spend) []companion.Spend {
	totals := map[string]companion.Spend{}
	for _, s := range days {
		sum := totals[s.Purpose]
		totals[s.Purpose] = companion.Spend{Purpose: s.Purpose, Calls: sum.Calls + s.Calls, Usage: sum.Add(s.Usage)}
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b companion.Spend) int { return cmp.Compare(a.Purpose, b.Purpose) })
}
