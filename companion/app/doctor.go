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
			yield(Finding{Part: "config", Detail: err.Error(), Fix: env.Pick(
				"correct or remove each line or variable that is named, then run `companion doctor` again",
				"请改正或删除上面提到的行或环境变量，再运行一次 `companion doctor`")})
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
		c.Pick("searchable messages and memories of %q: %d", "%q 可检索的消息和记忆：%d 条"), c.Owner, ranker.Health().Items)}
}

func (rt *runtime) findReviews(ctx context.Context) Finding {
	c := rt.config
	if err := rt.checkReview(ctx); err != nil {
		return Finding{Part: "review", Detail: err.Error(), Fix: c.Pick(
			"mend that cause, then run `companion review retry`", "排除原因后，运行 `companion review retry`")}
	}
	return Finding{Part: "review", OK: true, Detail: c.Pick("no review has failed", "没有失败的整理任务")}
}

func (rt *runtime) findDates(ctx context.Context) Finding {
	c := rt.config
	found, err := ops.Misdated(ctx, rt.store, memory.Scope{Owner: c.Owner}.Everything())
	if err != nil {
		return Finding{Part: "dates", Detail: err.Error(), Fix: c.damageFix()}
	} else if len(found) == 0 {
		return Finding{Part: "dates", OK: true, Detail: c.Pick("no summary has a doubtful date", "没有日期可疑的摘要")}
	}
	lines := lists.Map(found, func(m memory.Memory) string { return fmt.Sprintf("%s %q", m.ID, m.Summary) })
	return Finding{Part: "dates", OK: true, Warning: true,
		Detail: c.Pick("their quotes may not bear out the dates in: ", "这些摘要里的日期可能与原话不符：") + strings.Join(lines, "; "),
		Fix: c.Pick("run `companion review again`, or `companion memory protect ID` for one that is right",
			"运行 `companion review again` 重新整理；没有错的可以用 `companion memory protect ID` 标明")}
}

func (rt *runtime) findVectors(ctx context.Context) Finding {
	c, embedder := rt.config, rt.embedder
	if embedder == nil {
		return Finding{Part: "embed", OK: true, Warning: true,
			Detail: c.Pick("none is set, so recall matches on words alone", "未设置，因此只按字词检索"),
			Fix: fmt.Sprintf(c.Pick("to match on meaning too, set %s and %s", "如需按语义检索，请设置 %s 和 %s"),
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
		return Finding{Part: "vectors", Detail: fmt.Sprintf(c.Pick("the stored ones are %d wide, but the model of that name now gives %d",
			"已存的向量是 %d 维，而同名模型现在返回 %d 维"), status.Width, len(probe[0])),
			Fix: c.Pick("stop the server and run `companion rebuild --vectors`", "请停止服务，再运行 `companion rebuild --vectors`")}
	}
	found := Finding{Part: "vectors", OK: true, Warning: status.Waiting > 0,
		Detail: fmt.Sprintf(c.Pick("made: %d; still to make: %d", "已生成：%d；待生成：%d"), status.Embedded, status.Waiting)}
	if found.Warning {
		found.Fix = c.Pick("`companion serve` makes them in the background; until then those items are found by words",
			"`companion serve` 会在后台补齐；在此之前，这些内容按字词检索")
	}
	return found
}
