// Command bench measures recall's speed, size and relevance beside its peers, on the public evaluation data.
//
//	go run ./internal/bench [-data DIR] [-n MESSAGES] words|heap|serve|scale|prompt
//
// Run it from the root of the repository. docs/benchmarks.md explains each measure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"
	"time"
)

// A bench holds what the measures share.
type bench struct {
	conversations []conversation
	dir           string // for scratch files
	bin           string
	size, queries int
	rounds        int
	embedURL      string
	embedModel    string
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var b bench
	data := flag.String("data", "../shared/eval", "folder of <set>/<conversation>/")
	flag.StringVar(&b.bin, "bin", "", "for serve and scale: the companion binary; if empty, it is built")
	flag.IntVar(&b.size, "n", 100_000, "messages in the store")
	flag.IntVar(&b.queries, "queries", 200, "queries that are timed")
	flag.IntVar(&b.rounds, "rounds", 3, "times that each query is asked; its best time counts")
	flag.StringVar(&b.embedURL, "embed-url", "", "for prompt: an OpenAI-style base URL")
	flag.StringVar(&b.embedModel, "embed-model", "", "for prompt: the embedding model")
	flag.Parse()
	measure := map[string]func(context.Context) error{
		"words": b.words, "heap": b.heap, "serve": b.serve, "scale": b.scale, "prompt": b.prompt,
	}[flag.Arg(0)]
	if measure == nil || flag.NArg() != 1 || b.size < 10 || b.queries < 1 || b.rounds < 1 {
		return errors.New("after the flags, name one measure: words, heap, serve, scale or prompt")
	}
	if b.conversations, err = readData(*data); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return measure(ctx)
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
