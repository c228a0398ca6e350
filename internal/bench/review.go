package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

// review replays a conversation into an empty store on a fake clock, one message every 30 s,
// with the default triggers, and prints what was remembered and what that cost.
func (b *bench) review(ctx context.Context) error {
	if len(b.args) != 1 {
		return errors.New("name one file of messages")
	}
	client, badModel := b.model()
	messages, err := readLines[memory.Message](b.args[0])
	if err = errors.Join(err, badModel); err != nil || len(messages) <= b.skip {
		return cmp.Or(err, errors.New("no messages to replay"))
	}
	m, opts := &meter{model: client, trace: io.Discard}, review.Options{Context: b.context}
	if b.verbose {
		m.trace, opts.Logger = os.Stderr, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	return b.replay(ctx, m, opts, messages[b.skip:min(b.skip+cmp.Or(b.size, 100), len(messages))])
}

// A meter counts what passes through a model.
type meter struct {
	model model.Model
	trace io.Writer
	calls int
	cut   int
	usage model.Usage
}

func (m *meter) Generate(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
	m.calls++
	fmt.Fprintf(m.trace, "%s=> ", req.Messages[len(req.Messages)-1].Text)
	resp, err := m.model.Generate(ctx, req, func(d model.Delta) error {
		fmt.Fprint(m.trace, d.Text)
		return emit(d)
	})
	if err == nil {
		if m.usage = m.usage.Add(resp.Usage); resp.Finish == model.FinishLength {
			m.cut++
		}
		fmt.Fprintf(m.trace, "\n%+v\n\n", resp.Usage)
	}
	return resp, err
}

func (b *bench) replay(ctx context.Context, m *meter, opts review.Options, messages []memory.Message) error {
	var elapsed atomic.Int64
	start := messages[0].Time
	opts.Now = func() time.Time { return start.Add(time.Duration(elapsed.Load())) }
	store, err := memory.Open(ctx, filepath.Join(b.dir, "memory.db"), &memory.Options{Now: opts.Now})
	if err != nil {
		return err
	}
	defer store.Close()

	reviewer := review.New(store, m, &opts)
	const tick, ticksApart, ticksAfter = 5 * time.Second, 6, 120
	for i := range len(messages)*ticksApart + ticksAfter {
		if n := i / ticksApart; i%ticksApart == 0 && n < len(messages) {
			messages[n].Review = memory.Waiting // it keeps its own time, so that its "yesterday" is right
			if _, err := store.Append(ctx, view, messages[n]); err != nil {
				return err
			}
		}
		if err := reviewer.Step(ctx); err != nil {
			return err
		}
		elapsed.Add(int64(tick))
	}
	return report(ctx, b.out, store, m, len(messages))
}

func report(ctx context.Context, out io.Writer, store *memory.Store, m *meter, messages int) error {
	kept := 0
	for mem, err := range store.Memories(ctx, view, memory.MemoryQuery{}) {
		if err != nil {
			return err
		}
		kept++
		fmt.Fprintf(out, "%s %s: %s\n    %q\n", mem.Status, mem.Kind, mem.Summary, mem.Evidence[0].Quote)
	}
	jobs, err := store.ReviewQueue().Jobs(ctx, view)
	if err != nil {
		return err
	}
	if len(jobs) > 0 && jobs[0].ID > int64(len(jobs)) {
		return errors.New("the store no longer lists every job: replay fewer messages")
	}
	var proposed, dropped, unreviewed int
	for _, job := range jobs {
		proposed, dropped, unreviewed = proposed+job.Proposed, dropped+job.Dropped, unreviewed+job.Left+job.SetAside
	}
	per100 := func(n int) float64 { return 100 * float64(n) / float64(messages) }
	fmt.Fprintf(out, "\nmessages %d, left unreviewed %d, memories %d\n", messages, unreviewed, kept)
	fmt.Fprintf(out, "operations %d, passed %d (%.0f%%); answers cut off %d\n", proposed, proposed-dropped, 100*float64(proposed-dropped)/float64(max(proposed, 1)), m.cut)
	fmt.Fprintf(out, "per 100 messages: calls %.1f, input tokens %.0f (cached %.0f), output tokens %.0f\n",
		per100(m.calls), per100(m.usage.Input), per100(m.usage.Cached), per100(m.usage.Output))
	return nil
}
