// Command bench makes the figures of docs/benchmarks.md, which explains each measure. Run it from the repository's
// root.
//
//	go run ./internal/bench [FLAGS] words|heap|serve|scale|start|prompt   recall, beside its peers, on the data in -data
//	go run ./internal/bench [FLAGS] review messages.jsonl                 what review remembers, and at what cost
//	go run ./internal/bench [FLAGS] replyer                               rewrites of fixed drafts
//
// The last two call the model that COMPANION_MODEL_URL, COMPANION_MODEL and COMPANION_API_KEY name.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/internal/replyer"
)

// A bench holds the flags, and what the measures share.
type bench struct {
	data, bin, against, embedURL, embedModel, language string
	size, queries, rounds, skip, context               int
	verbose                                            bool
	timeout                                            time.Duration

	args          []string // after the measure's name
	getenv        func(string) string
	out           io.Writer
	dir           string // for scratch files
	conversations []conversation
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := bench{getenv: os.Getenv, out: os.Stdout}
	flag.IntVar(&b.size, "n", 0, "messages to store (100000) or to review (100)")
	flag.StringVar(&b.data, "data", "../shared/eval", "folder of <set>/<conversation>/")
	flag.StringVar(&b.bin, "bin", "", "for serve, scale and start: the companion binary; if empty, it is built")
	flag.StringVar(&b.against, "against", "", "for start: another companion binary to compare with")
	flag.IntVar(&b.queries, "queries", 200, "queries that are timed")
	flag.IntVar(&b.rounds, "rounds", 3, "times that each query is asked; its best time counts")
	flag.StringVar(&b.embedURL, "embed-url", "", "for prompt: an OpenAI-style base URL")
	flag.StringVar(&b.embedModel, "embed-model", "", "for prompt: the embedding model")
	flag.IntVar(&b.skip, "skip", 0, "for review and replyer: messages or drafts to pass over")
	flag.IntVar(&b.context, "context", 8192, "for review: the model's context, in tokens")
	flag.BoolVar(&b.verbose, "v", false, "for review: print each prompt, answer and dropped operation on stderr")
	flag.StringVar(&b.language, "lang", "en", "for replyer: the drafts to use, en or zh")
	flag.DurationVar(&b.timeout, "timeout", replyer.DefaultTimeout, "for replyer: how long a rewrite may take")
	flag.Parse()
	measure := map[string]func(context.Context) error{
		"words": b.onData(b.words), "heap": b.onData(b.heap), "serve": b.onData(b.serve), "scale": b.onData(b.scale),
		"start": b.onData(b.starts), "prompt": b.onData(b.prompt), "review": b.review, "replyer": b.replyer,
	}[flag.Arg(0)]
	if measure == nil || b.size < 0 || b.skip < 0 {
		return errors.New("after the flags, name a measure: words, heap, serve, scale, start, prompt, review or replyer")
	}
	b.args = flag.Args()[1:]
	if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return measure(ctx)
}

// onData returns a measure that first reads the evaluation data.
func (b *bench) onData(measure func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		if b.size = cmp.Or(b.size, 100_000); len(b.args) > 0 || b.size < 10 || b.queries < 1 || b.rounds < 1 {
			return errors.New("this measure takes no argument, 10 messages or more, and a query and a round at least")
		}
		if b.conversations, err = readData(b.data); err != nil {
			return err
		}
		return measure(ctx)
	}
}

// model returns the chat model of the environment. A local one may take minutes to begin.
func (b *bench) model() (model.Model, error) {
	return openai.New(b.getenv("COMPANION_MODEL_URL"), b.getenv("COMPANION_MODEL"),
		&openai.Options{Key: b.getenv("COMPANION_API_KEY"), FirstToken: 10 * time.Minute})
}

// A rival is one of the things that are timed against each other.
type rival struct {
	name  string
	ask   func(query string) (time.Duration, error)
	times []time.Duration
}

func timed(ask func(query string) error) func(string) (time.Duration, error) {
	return func(query string) (time.Duration, error) {
		began := time.Now()
		err := ask(query)
		return time.Since(began), err
	}
}

// race gives the queries to the rivals in turn, twenty at a time, so that a busy machine slows them alike.
// Each query counts with its best time of all rounds.
func (b *bench) race(rivals ...*rival) error {
	queries := b.sample()
	for _, r := range rivals {
		r.times = slices.Repeat([]time.Duration{math.MaxInt64}, len(queries))
	}
	for range b.rounds {
		for first := 0; first < len(queries); first += 20 {
			for _, r := range rivals {
				for i := first; i < min(first+20, len(queries)); i++ {
					took, err := r.ask(queries[i])
					if err != nil {
						return fmt.Errorf("%s: %w", r.name, err)
					}
					r.times[i] = min(r.times[i], took)
				}
			}
		}
	}
	for _, r := range rivals {
		fmt.Printf("%-44s p50 %8.3f ms   p95 %8.3f ms\n", r.name, r.ms(50), r.ms(95))
	}
	return nil
}

func (r *rival) ms(percentile int) float64 {
	return slices.Sorted(slices.Values(r.times))[len(r.times)*percentile/100].Seconds() * 1000
}
