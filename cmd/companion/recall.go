package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/recall"
)

func (sh *shell) recallCommand() *cli.Command {
	return &cli.Command{
		Name:      "recall",
		Usage:     "Search memories and messages",
		ArgsUsage: "(QUERY | --queries FILE)",
		Flags: []cli.Flag{
			jsonFlag(),
			&cli.IntFlag{Name: "limit", Aliases: []string{"k"}, Usage: "print at most `N` hits for a query", Value: recall.DefaultLimit},
			&cli.StringFlag{Name: "at", Usage: "count \"yesterday\" and the like from `TIME`", DefaultText: "now"},
			&cli.StringFlag{Name: "queries", Usage: "read lines of {\"id\",\"query\"} from `FILE`, or - for standard input", TakesFile: true},
			&cli.StringFlag{Name: "encoding", Usage: "read that file as `NAME`, such as gbk", DefaultText: "utf-8"},
			&cli.BoolFlag{Name: "explain", Usage: "show each signal's share of a hit's score"},
		},
		Action: sh.withApp(sh.recall),
	}
}

func (sh *shell) recall(ctx context.Context, cmd *cli.Command, a *app.App) (err error) {
	q := recall.Query{Limit: cmd.Int("limit")}
	if q.Limit < 1 || q.Limit > recall.MaxLimit {
		return usagef(cmd, sh.text("--limit must be from 1 to %d"), recall.MaxLimit)
	}
	if q.Now, err = sh.timeFlag(cmd, a, "at", a.Now()); err != nil {
		return err
	}
	queries, err := sh.queries(cmd)
	if err != nil {
		return err
	}
	warned := map[string]bool{}
	degraded := func(why string) {
		if !warned[why] {
			warned[why] = true
			sh.warnDegraded(why)
		}
	}
	if err := a.SyncRecall(ctx); err != nil && ctx.Err() == nil {
		degraded(err.Error())
	}
	for _, query := range queries {
		q.Text = query.Text
		result, err := a.Ranker().Search(ctx, a.View(), q)
		if err = cmp.Or(err, sh.writeErr); err != nil {
			return err
		}
		for _, why := range result.Degraded {
			degraded(why)
		}
		if sh.json {
			result.Hits = lists.NotNil(result.Hits)
			sh.printJSON(struct {
				ID any `json:"id"`
				recall.Result
			}{query.ID, result})
			continue
		}
		if cmd.IsSet("queries") {
			sh.printf("# %s", plain.OneLine(query.Text))
		}
		sh.printHits(a, result.Hits, cmd.Bool("explain"))
	}
	return nil
}

// saveIndex makes the search index ready, for this command and the next.
func (sh *shell) saveIndex(ctx context.Context, a *app.App) {
	if a.NeedStore() != nil {
		return
	}
	if err := a.Ranker().Save(ctx, a.Scope().Owner); err != nil && ctx.Err() == nil {
		sh.warnf("%v", err)
	}
}

// keepIndex loads the saved search index, which a forget deletes, and returns a function that saves what is left of it.
// It does not wait for one to be built.
func (sh *shell) keepIndex(ctx context.Context, a *app.App) (save func()) {
	loading, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if a.Ranker().Save(loading, a.Scope().Owner) != nil {
		return func() {}
	}
	return func() { sh.saveIndex(ctx, a) }
}

func (sh *shell) warnDegraded(why string) {
	sh.warnf(sh.text("recall is degraded: %s"), why)
}

// queries returns the query of the command line, or those of the --queries file.
func (sh *shell) queries(cmd *cli.Command) ([]app.Query, error) {
	text := strings.Join(cmd.Args().Slice(), " ")
	if cmd.IsSet("queries") == (strings.TrimSpace(text) != "") {
		return nil, sh.wrongArgs(cmd)
	}
	if !cmd.IsSet("queries") {
		return []app.Query{{ID: "", Text: text}}, nil
	}
	return app.ReadQueries(cmd.String("queries"), sh.stdin, cmd.String("encoding"))
}

func (sh *shell) printHits(a *app.App, hits []recall.Hit, explain bool) {
	if len(hits) == 0 {
		sh.notef("%s", sh.text("nothing found"))
	}
	for i, hit := range hits {
		about := []string{hit.Mentioned.In(a.Now().Location()).Format(minuteLayout), cmp.Or(hit.Speaker, string(hit.Role)), strings.Join(hit.Sources, ",")}
		if hit.Memory != "" {
			about[1], about[2] = string(hit.Kind), hit.Memory
		}
		for _, mark := range hit.Marks {
			about = append(about, "["+string(mark)+"]")
		}
		sh.printf("%2d. %s\n    %s", i+1, plain.OneLine(hit.Text), strings.Join(about, "  "))
		if explain {
			shares := lists.Map(hit.Why, func(why recall.Share) string { return fmt.Sprintf("%s %.0f%%", why.Signal, 100*why.Share) })
			sh.printf("    %s %.3f = %s", sh.text("score"), hit.Score, strings.Join(shares, " + "))
		}
	}
}
