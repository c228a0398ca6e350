// Command review measures the reviewer with a real model. It replays a conversation
// into an empty store on a fake clock, one message every 30 s, with the default
// triggers, and prints what was remembered and what that cost.
//
//	go run ./internal/bench/review -url http://127.0.0.1:8801/v1 -model NAME messages.jsonl
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

var scope = memory.Scope{Owner: "bench"}

func main() {
	url := flag.String("url", os.Getenv("COMPANION_MODEL_URL"), "the model's base URL")
	name := flag.String("model", os.Getenv("COMPANION_MODEL"), "the model's name")
	window := flag.Int("context", 8192, "the model's context, in tokens")
	skip := flag.Int("skip", 0, "messages to pass over")
	count := flag.Int("n", 100, "messages to replay")
	verbose := flag.Bool("v", false, "print each prompt, answer and dropped operation on stderr")
	flag.Parse()
	log.SetFlags(0)

	client, err := openai.New(*url, *name, &openai.Options{Key: os.Getenv("COMPANION_API_KEY"), FirstToken: 10 * time.Minute})
	if err != nil {
		log.Fatal(err)
	}
	messages, err := read(flag.Arg(0), *skip, *count)
	if err != nil {
		log.Fatal(err)
	}
	m, opts := &meter{model: client, trace: io.Discard}, review.Options{Context: *window}
	if *verbose {
		m.trace, opts.Logger = os.Stderr, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	if err := replay(context.Background(), os.Stdout, m, opts, messages); err != nil {
		log.Fatal(err)
	}
}

func read(path string, skip, count int) (messages []memory.Message, err error) {
	data, err := os.ReadFile(path)
	for line := range bytes.Lines(data) {
		if skip--; skip < 0 && len(messages) < count {
			m, err := importer.ParseMessage(line, time.UTC)
			if err != nil {
				return nil, err
			}
			messages = append(messages, m)
		}
	}
	if err == nil && messages == nil {
		err = errors.New("no messages to replay")
	}
	return messages, err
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

func replay(ctx context.Context, out io.Writer, m *meter, opts review.Options, messages []memory.Message) error {
	dir, err := os.MkdirTemp("", "review-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var elapsed atomic.Int64
	start := messages[0].Time
	opts.Now = func() time.Time { return start.Add(time.Duration(elapsed.Load())) }
	store, err := memory.Open(ctx, filepath.Join(dir, "memory.db"), &memory.Options{Now: opts.Now})
	if err != nil {
		return err
	}
	defer store.Close()

	reviewer := review.New(store, m, &opts)
	const tick, ticksApart, ticksAfter = 5 * time.Second, 6, 120
	for i := range len(messages)*ticksApart + ticksAfter {
		if n := i / ticksApart; i%ticksApart == 0 && n < len(messages) {
			messages[n].Review = memory.Waiting // it keeps its own time, so that its "yesterday" is right
			if _, err := store.Append(ctx, scope.View(), messages[n]); err != nil {
				return err
			}
		}
		if err := reviewer.Step(ctx); err != nil {
			return err
		}
		elapsed.Add(int64(tick))
	}
	return report(ctx, out, store, m, len(messages))
}

func report(ctx context.Context, out io.Writer, store *memory.Store, m *meter, messages int) error {
	kept := 0
	for mem, err := range store.Memories(ctx, scope.View(), memory.MemoryQuery{}) {
		if err != nil {
			return err
		}
		kept++
		fmt.Fprintf(out, "%s %s: %s\n    %q\n", mem.Status, mem.Kind, mem.Summary, mem.Evidence[0].Quote)
	}
	jobs, err := store.ReviewQueue().Jobs(ctx, scope.View())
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
