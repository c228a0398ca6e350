package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) memoryCommand() *cli.Command {
	off := func(usage string) cli.Flag { return &cli.BoolFlag{Name: "off", Usage: usage} }
	commands := []*cli.Command{
		{Name: "list", Usage: "List memories, oldest first", Action: sh.withApp(sh.memoryList), Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "status", Usage: "only those that are `S`: active, pending, superseded or rejected"},
			&cli.StringSliceFlag{Name: "kind", Usage: "only those of `KIND`: fact, episode, relation, expression, profile, thread, boundary, chapter or diary"},
			&cli.BoolFlag{Name: "waiting", Usage: "only those that wait for you to accept or reject them, or their erasure"},
		}},
		{Name: "show", Usage: "Show memories with their detail and quotes", ArgsUsage: "ID...",
			Action: sh.takes(1, many, sh.withApp(sh.memoryShow))},
		{Name: "profile", Usage: "Show the companion's picture of you, with the words behind each line", Action: sh.withApp(sh.memoryProfile)},
		{Name: "add", Usage: "Remember a fact", ArgsUsage: "TEXT", Action: sh.takes(1, many, sh.withApp(sh.memoryAdd))},
		{Name: "correct", Usage: "Replace a memory with your words; the old one stays as history", ArgsUsage: "ID TEXT",
			Action: sh.takes(2, many, sh.withApp(sh.memoryCorrect))},
		{Name: "accept", Usage: "Adopt waiting memories, or confirm their erasure", ArgsUsage: "ID...", Action: sh.marking(memory.OpAccept),
			Flags: []cli.Flag{&cli.BoolFlag{Name: "keep", Usage: "keep what they conflict with as well"}}},
		{Name: "reject", Usage: "Turn memories down, or decline their erasure", ArgsUsage: "ID...", Action: sh.marking(memory.OpReject)},
		{Name: "protect", Usage: "Keep review from rewriting, retiring or freezing memories", ArgsUsage: "ID...", Action: sh.marking(memory.OpProtect),
			Flags: []cli.Flag{off("take the protection away")}},
		{Name: "label", Usage: "Label memories and their messages, to hide them from some callers", ArgsUsage: "ID... (sensitive | work)...",
			Action: sh.marking(memory.OpLabel), Flags: []cli.Flag{off("take the labels away")}},
		sh.forgetCommand(),
	}
	for _, cmd := range commands {
		cmd.Flags = append(cmd.Flags, jsonFlag())
	}
	return &cli.Command{Name: "memory", Usage: "See and change what is remembered", Commands: commands}
}

func (sh *shell) memoryList(ctx context.Context, cmd *cli.Command, a *app.App) error {
	q := memory.MemoryQuery{
		Statuses: convert[memory.Status](cmd.StringSlice("status")), Kinds: convert[memory.Kind](cmd.StringSlice("kind")),
		NeedsAnswer: cmd.Bool("waiting"),
	}
	if len(q.Statuses) == 1 && q.Statuses[0] == "all" {
		q.Statuses = nil
	}
	return sh.listMemories(ctx, cmd, a, q, sh.printMemoryLine)
}

func convert[S ~string](texts []string) []S {
	return lists.Map(texts, func(text string) S { return S(text) })
}

func (sh *shell) memoryProfile(ctx context.Context, cmd *cli.Command, a *app.App) error {
	q := memory.MemoryQuery{Kinds: []memory.Kind{memory.Profile}, Statuses: []memory.Status{memory.Active}}
	return sh.listMemories(ctx, cmd, a, q, func(m memory.Memory) {
		sh.printf("%s  %s", m.ID, plain.OneLine(m.Summary))
		sh.printQuotes(a, m)
	})
}

func (sh *shell) memoryShow(ctx context.Context, cmd *cli.Command, a *app.App) error {
	for _, id := range cmd.Args().Slice() {
		m, err := a.Store.Memory(ctx, a.View(), id)
		if err := show(sh, m, err, func(m memory.Memory) { sh.printMemoryPage(a, m) }); err != nil {
			return err
		}
	}
	return nil
}

func (sh *shell) memoryAdd(ctx context.Context, cmd *cli.Command, a *app.App) error {
	m, err := a.Store.Remember(ctx, a.View(), strings.Join(cmd.Args().Slice(), " "))
	return show(sh, m, err, sh.printMemoryLine)
}

func (sh *shell) memoryCorrect(ctx context.Context, cmd *cli.Command, a *app.App) error {
	m, err := a.Store.Correct(ctx, a.View(), cmd.Args().First(), strings.Join(cmd.Args().Tail(), " "))
	return show(sh, m, err, sh.printMemoryLine)
}

// marking returns an action that applies one operation to each memory named, as one plan that can be undone.
func (sh *shell) marking(kind memory.OpKind) cli.ActionFunc {
	return sh.withApp(func(ctx context.Context, cmd *cli.Command, a *app.App) error {
		op := memory.Op{Op: kind, Off: cmd.Bool("off"), Keep: cmd.Bool("keep")}
		var ids []string
		for _, arg := range cmd.Args().Slice() {
			if labels, err := memory.ParseLabels(arg); kind == memory.OpLabel && err == nil {
				op.Labels |= labels
			} else {
				ids = append(ids, arg)
			}
		}
		if len(ids) == 0 || kind == memory.OpLabel && op.Labels == 0 {
			return sh.wrongArgs(cmd)
		}
		plan := memory.Plan{Versions: map[string]int64{}}
		for _, op.ID = range ops.OldestFirst(ctx, a.Store, a.View(), ids) {
			m, err := a.Store.Memory(ctx, a.View(), op.ID)
			if err != nil {
				return err
			}
			plan.Ops, plan.Versions[m.ID] = append(plan.Ops, op), m.Version
		}
		if _, err := a.Store.Apply(ctx, a.View(), plan); err != nil {
			return err
		}
		return sh.printMemoriesNow(ctx, a, ids)
	})
}
