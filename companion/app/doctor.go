package app

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// Doctor tests all that [App.Check] does, and then what the owner's data has come to: the search index, the
// vectors and the review queue. It opens the app itself, so that bad settings are a finding too. It mends nothing.
func Doctor(ctx context.Context, env Env) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		var a *App
		c, err := Load(env)
		if err == nil {
			a, err = Open(ctx, c, &Options{Degraded: true})
		}
		if err != nil {
			yield(Finding{Part: "config", Detail: err.Error(), Fix: env.Text("correct or remove each line or variable that is named, then run `companion doctor` again")})
			return
		}
		defer a.Close()
		if !yield(Finding{Part: "config", OK: true, Detail: c.Dir}) {
			return
		}
		ok := map[string]bool{}
		for f := range a.Check(ctx) {
			if ok[f.Part] = f.OK; !yield(f) {
				return
			}
		}
		if !ok["store"] {
			return
		}
		rt := a.current()
		checks := []check{rt.findIndex, rt.findReviews, rt.findDates}
		if embeds, set := ok["embed"]; embeds || !set {
			checks = append(checks, rt.findVectors)
		}
		runChecks(ctx, checks)(yield)
	}
}

// findIndex builds the word index as a first search would, with no call to a model.
func (rt *runtime) findIndex(ctx context.Context) Finding {
	c := rt.config
	ranker, err := recall.New(rt.store, nil)
	if err == nil {
		err = ranker.Sync(ctx, c.Owner)
	}
	if err != nil {
		return Finding{Part: "index", Detail: err.Error(), Fix: c.damageFix()}
	}
	return Finding{Part: "index", OK: true, Detail: fmt.Sprintf(
		c.Text("searchable messages and memories of %q: %d"), c.Owner, ranker.Health().Items)}
}

func (rt *runtime) findReviews(ctx context.Context) Finding {
	c := rt.config
	if err := rt.checkReview(ctx); err != nil {
		return Finding{Part: "review", Detail: err.Error(), Fix: c.Text("mend that cause, then run `companion review retry`")}
	}
	return Finding{Part: "review", OK: true, Detail: c.Text("no review has failed")}
}

func (rt *runtime) findDates(ctx context.Context) Finding {
	c := rt.config
	found, err := ops.Misdated(ctx, rt.store, memory.Scope{Owner: c.Owner}.Everything())
	if err != nil {
		return Finding{Part: "dates", Detail: err.Error(), Fix: c.damageFix()}
	} else if len(found) == 0 {
		return Finding{Part: "dates", OK: true, Detail: c.Text("no summary has a doubtful date")}
	}
	lines := lists.Map(found, func(m memory.Memory) string { return fmt.Sprintf("%s %q", m.ID, m.Summary) })
	return Finding{Part: "dates", OK: true, Warning: true,
		Detail: c.Text("their quotes may not bear out the dates in: ") + strings.Join(lines, "; "),
		Fix:    c.Text("run `companion review again`, or `companion memory protect ID` for one that is right")}
}

func (rt *runtime) findVectors(ctx context.Context) Finding {
	c, embedder := rt.config, rt.embedder
	if embedder == nil {
		return Finding{Part: "embed", OK: true, Warning: true,
			Detail: c.Text("none is set, so recall matches on words alone"),
			Fix: fmt.Sprintf(c.Text("to match on meaning too, set %s and %s"),
				settingNames("embed.url"), settingNames("embed.name"))}
	}
	status, err := rt.store.Index().VectorStatus(ctx, c.Owner, c.EmbedModel())
	if err != nil {
		return Finding{Part: "vectors", Detail: err.Error(), Fix: c.damageFix()}
	}
	probe, err := embedder.Embed(ctx, []string{"hello"})
	if err == nil && len(probe) != 1 {
		err = errors.New("the embedder returned no vector")
	}
	switch {
	case err != nil:
		return Finding{Part: "vectors", Detail: err.Error(), Fix: c.fixFor("embed", err)}
	case status.Embedded > 0 && status.Width != len(probe[0]):
		return Finding{Part: "vectors", Detail: fmt.Sprintf(c.Text("the stored ones are %d wide, but the model of that name now gives %d"), status.Width, len(probe[0])),
			Fix: c.Text("stop the server and run `companion rebuild --vectors`")}
	}
	found := Finding{Part: "vectors", OK: true, Warning: status.Waiting > 0,
		Detail: fmt.Sprintf(c.Text("made: %d; still to make: %d"), status.Embedded, status.Waiting)}
	if found.Warning {
		found.Fix = c.Text("`companion serve` makes them in the background; until then those items are found by words")
	}
	return found
}
