package main

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

func (sh *shell) careCommand() *cli.Command {
	terms := func() []cli.Flag {
		return []cli.Flag{
			jsonFlag(),
			&cli.StringFlag{Name: "quiet", Usage: "send nothing in `FROM-UNTIL`, such as 22:00-08:00, or \"none\""},
			&cli.IntFlag{Name: "cap", Usage: "send at most `N` messages a day", HideDefault: true},
			&cli.IntFlag{Name: "silence", Usage: "with no date to go by, wait for `HOURS` of silence", HideDefault: true},
			&cli.StringFlag{Name: "avoid", Usage: "never bring up what has one of these `LABELS`: sensitive,work or \"none\""},
		}
	}
	return &cli.Command{
		Name:  "care",
		Usage: "Let the companion write to you first, and see what it sent",
		Commands: []*cli.Command{
			{Name: "status", Usage: "Show the terms, and why it is not writing now", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.careStatus)},
			{Name: "on", Usage: "Turn check-ins on", Flags: terms(), Action: sh.withApp(sh.careSet(new(true)))},
			{Name: "off", Usage: "Turn check-ins off", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.careSet(new(false)))},
			{Name: "set", Usage: "Change the terms", Flags: terms(), Action: sh.withApp(sh.careSet(nil))},
			{Name: "outbox", Usage: "List the check-ins, newest first", Flags: listFlags(30), Action: sh.withApp(sh.careOutbox)},
			{Name: "agenda", Usage: "List your open threads, and what the companion means to do", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.careAgenda)},
			{Name: "run", Usage: "Write the diary entries and send the check-ins that are due, as serve does", Flags: []cli.Flag{jsonFlag()}, Action: sh.withApp(sh.careRun)},
		},
	}
}

func (sh *shell) careSet(enabled *bool) appAction {
	return func(ctx context.Context, cmd *cli.Command, a *app.App) error {
		change, err := sh.careChange(cmd)
		if err != nil {
			return err
		}
		if change.Enabled = enabled; change == (care.Change{}) {
			return usagef(cmd, "%s", sh.text("give --quiet, --cap, --silence or --avoid"))
		}
		state, err := a.Care().Configure(ctx, a.View(), change)
		if errors.Is(err, memory.ErrInvalid) {
			return usagef(cmd, "%w", err)
		}
		if err = show(sh, state, err, sh.printCare); err == nil && state.Enabled && a.Config().Care.Webhook == "" {
			sh.notef("%s", sh.text("Check-ins reach you while `companion serve` runs and the panel or DSH is open. To get them elsewhere, set care.webhook."))
		}
		return err
	}
}

var dashes = strings.NewReplacer("~", "-", "～", "-", "–", "-", "—", "-", "－", "-")

func (sh *shell) careChange(cmd *cli.Command) (change care.Change, err error) {
	if cmd.IsSet("quiet") {
		from, until, ok := strings.Cut(dashes.Replace(cmd.String("quiet")), "-")
		if strings.EqualFold(from, "none") {
			from, until = "00:00", "00:00"
		} else if !ok {
			return change, usagef(cmd, "%s", sh.text("--quiet takes two times, such as 22:00-08:00"))
		}
		change.QuietFrom, change.QuietUntil = &from, &until
	}
	if cmd.IsSet("cap") {
		change.DailyCap = new(cmd.Int("cap"))
	}
	if cmd.IsSet("silence") {
		change.SilenceHours = new(cmd.Int("silence"))
	}
	if cmd.IsSet("avoid") {
		change.Avoid = new(memory.Labels)
		if names := cmd.String("avoid"); names != "" && !strings.EqualFold(names, "none") {
			if *change.Avoid, err = memory.ParseLabels(strings.Split(names, ",")...); err != nil {
				return change, usagef(cmd, "--avoid: %w", err)
			}
		}
	}
	return change, nil
}

func (sh *shell) careStatus(ctx context.Context, cmd *cli.Command, a *app.App) error {
	state, err := a.Care().State(ctx, a.View())
	return show(sh, state, err, sh.printCare)
}

func (sh *shell) careRun(ctx context.Context, cmd *cli.Command, a *app.App) error {
	if err := a.NeedModel(); err != nil {
		return err
	}
	if err := a.Care().Step(ctx); err != nil {
		return err
	}
	return sh.careStatus(ctx, cmd, a)
}

var waitWords = map[care.Wait]string{
	"":                  "on, and about to write",
	care.WaitOff:        "off; `companion care on` turns them on",
	care.WaitStopped:    "off, as you asked in a chat; `companion care on` turns them on",
	care.WaitUnanswered: "on, but silent until you write",
	care.WaitBackingOff: "on, and backing off after no answer",
	care.WaitDailyCap:   "on, and today's cap is reached",
	care.WaitQuietHours: "on, and in the quiet hours",
	care.WaitTalking:    "on; you have just talked",
	care.WaitPaused:     "on, and paused after a hard talk",
	care.WaitRetrying:   "on, and will try again after a failure",
	care.WaitNothing:    "on, with nothing to say now",
	care.WaitNoModel:    "on, and waiting for a chat model",
	care.WaitNoChannel:  "on, and waiting for a way to reach you",
}

func (sh *shell) printCare(s care.State) {
	now := sh.text(waitWords[s.Waiting])
	if !s.Until.IsZero() {
		now += sh.text(", until ") + s.Until.Format(minuteLayout)
	}
	quiet := s.QuietFrom + "-" + s.QuietUntil
	if s.QuietFrom == s.QuietUntil {
		quiet = sh.text("none")
	}
	sh.printf(sh.text("Check-ins:   %s"), now)
	sh.printf(sh.text("Quiet hours: %s (%s)"), quiet, s.Zone)
	sh.printf(sh.text("Today:       %d of at most %d"), s.SentToday, s.DailyCap)
	sh.printf(sh.text("Silence:     %d hours"), s.SilenceHours)
	if s.Avoid != 0 {
		sh.printf(sh.text("Avoids:      %s"), strings.Join(s.Avoid.Names(), ", "))
	}
	if s.Problem != "" {
		sh.printf(sh.text("Last try:    %s"), plain.OneLine(s.Problem))
	}
}

func (sh *shell) diaryCommand() *cli.Command {
	return &cli.Command{
		Name:  "diary",
		Usage: "Read what the companion wrote of each day",
		Commands: []*cli.Command{
			{Name: "list", Usage: "Print the entries, newest first", Flags: listFlags(30), Action: sh.withApp(sh.diaryList)},
			{Name: "delete", Usage: "Remove an entry for good; its messages stay", ArgsUsage: "ID",
				Action: sh.takes(1, 1, sh.withApp(sh.diaryDelete))},
		},
	}
}

func (sh *shell) diaryList(ctx context.Context, cmd *cli.Command, a *app.App) error {
	entries, err := a.Care().Diary(ctx, a.View(), care.DiaryQuery{Limit: cmd.Int("limit")})
	none := sh.text("No entries yet. `companion serve` writes one after each day with talk, as does `companion care run`.")
	return showAll(sh, entries, err, none, func(e care.Entry) {
		sh.printf("%s  %s\n  %s", e.ID, plain.OneLine(e.Persona+" "+e.Pool), plain.OneLine(e.Text))
	})
}

func (sh *shell) diaryDelete(ctx context.Context, cmd *cli.Command, a *app.App) error {
	return a.Care().DeleteEntry(ctx, a.View(), cmd.Args().First())
}

func (sh *shell) careOutbox(ctx context.Context, cmd *cli.Command, a *app.App) error {
	letters, err := a.Care().Outbox(ctx, a.View(), cmd.Int("limit"))
	return showAll(sh, letters, err, sh.text("Nothing has been sent."), func(l care.Letter) {
		sh.printf("%s  %-9s  %s", l.Time.In(a.Now().Location()).Format(minuteLayout), l.Status,
			cmp.Or(plain.OneLine(l.Text), sh.text("(forgotten)")))
		if l.Reason != "" {
			sh.printf("    %s", plain.OneLine(l.Reason))
		}
	})
}

func (sh *shell) careAgenda(ctx context.Context, cmd *cli.Command, a *app.App) error {
	agenda, err := a.Care().Agenda(ctx, a.View())
	list := func(heading string, memories []memory.Memory) {
		sh.printf("%s", heading)
		for _, m := range memories {
			when := ""
			if !m.Planned.IsZero() {
				when = "  (" + m.Planned.From.In(a.Now().Location()).Format(minuteLayout) + ")"
			}
			sh.printf("  %s  %s%s", m.ID, m.Summary, when)
		}
	}
	return show(sh, agenda, err, func(agenda care.Agenda) {
		list(sh.text("Open in your life:"), agenda.Threads)
		list(sh.text("What the companion means to do:"), agenda.Promises)
		for _, e := range agenda.Intentions {
			sh.printf("  %s  %s", e.ID, plain.OneLine(e.Next))
		}
	})
}
