package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/recall"
)

type turn struct{ Language, Text string }

type tally struct{ n, found, hits, tokens float64 }

// prompt measures how much of the evidence reaches a prompt of the default size, and how often small talk brings anything.
func (b *bench) prompt(ctx context.Context) (err error) {
	opts := &recall.Options{EmbedModel: b.embedModel, Deadline: time.Minute}
	if b.embedURL != "" {
		if opts.Embedder, err = openai.NewEmbedder(b.embedURL, b.embedModel, nil); err != nil {
			return err
		}
	}
	smallTalk := map[string][]turn{}
	for _, name := range []string{"smalltalk.jsonl", "smalltalk-later.jsonl"} {
		if smallTalk[name], err = readLines[turn](filepath.Join("recall", "testdata", name)); err != nil {
			return err
		}
	}
	sets, quiet := map[string]tally{}, map[string]tally{}
	for i, c := range b.conversations {
		store, err := b.fill(ctx, fmt.Sprint("prompt", i), c.messages)
		if err != nil {
			return err
		}
		defer store.Close()
		ranker, err := index(ctx, store, opts)
		if err != nil {
			return err
		}
		ask := func(text string) (result recall.Result) {
			if err == nil {
				result, err = ranker.Recall(ctx, view, recall.Query{Text: text})
			}
			if err == nil && len(result.Degraded) > 0 {
				err = fmt.Errorf("recall was degraded: %s", result.Degraded)
			}
			return result
		}
		for _, q := range c.questions {
			sets[c.set] = sets[c.set].with(ask(q.Question), q.Evidence)
		}
		for name, turns := range smallTalk {
			for _, turn := range turns {
				if (turn.Language == "zh") == strings.HasSuffix(c.set, "-zh") {
					t := quiet[name]
					if t.n++; ask(turn.Text).Text == "" {
						t.found++
					}
					quiet[name] = t
				}
			}
		}
		if err != nil {
			return err
		}
	}
	var mean float64
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		t := sets[set]
		mean += t.found / t.n / float64(len(sets))
		fmt.Printf("%-14s evidence in the prompt %.3f, in %.1f hits and %.0f tokens\n", set, t.found/t.n, t.hits/t.n, t.tokens/t.n)
	}
	fmt.Printf("%-14s evidence in the prompt %.3f\n", "mean of sets", mean)
	for _, name := range slices.Sorted(maps.Keys(quiet)) {
		fmt.Printf("%s: %.1f%% of turns recall nothing\n", name, 100*quiet[name].found/quiet[name].n)
	}
	return nil
}

func (t tally) with(result recall.Result, evidence []string) tally {
	for _, hit := range result.Hits {
		if slices.Contains(evidence, hit.Sources[0]) {
			t.found += 1 / float64(len(evidence))
		}
	}
	return tally{t.n + 1, t.found, t.hits + float64(len(result.Hits)), t.tokens + float64(tokens.Count(result.Text))}
}
