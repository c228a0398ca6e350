// Measure runs the replyer on a fixed set of drafts against a real model. It
// prints every reply, the fallback rate, and the time to the first sentence
// beside the time to the whole reply, which is what buffering makes a user wait.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/planner"
	"github.com/companion-go/companion/internal/replyer"
	"github.com/companion-go/companion/persona"
)

//go:embed drafts.json
var draftsJSON []byte

type sample struct {
	Message, Draft string
	Tools          bool
	Memories       []string
}

func main() {
	url := flag.String("url", "", "the model's OpenAI-style base URL; its key, if any, is read from COMPANION_API_KEY")
	name := flag.String("model", "", "the model's name")
	language := flag.String("lang", "en", "the drafts to use: en or zh")
	skip := flag.Uint("skip", 0, "drafts to pass over")
	rounds := flag.Int("rounds", 1, "how often to rewrite each draft")
	plan := flag.Bool("plan", false, "print the planner's answer to each message instead")
	timeout := flag.Duration("timeout", replyer.DefaultTimeout, "how long a rewrite may take")
	flag.Parse()
	m, err := openai.New(*url, *name, &openai.Options{Key: os.Getenv("COMPANION_API_KEY"), FirstToken: *timeout})
	var samples []sample
	if err == nil {
		err = json.Unmarshal(draftsJSON, &samples)
	}
	if err != nil {
		log.Fatal(err)
	}
	samples = slices.DeleteFunc(samples, func(s sample) bool { return lang.Of(s.Draft) != lang.FromTag(*language) })
	samples = samples[min(*skip, uint(len(samples))):]
	if *plan {
		for _, s := range samples {
			start := time.Now()
			r := planner.Plan(context.Background(), m, planner.Input{Message: s.Message, Timeout: time.Minute})
			fmt.Printf("%.1f s  %s -> %s %q %s\n", time.Since(start).Seconds(), s.Message, r.Intent, r.Queries, r.Failure)
		}
		return
	}
	voice := persona.NewRenderer(persona.Default(*language)).Voice(persona.Env{})
	t := tally{timeout: *timeout}
	for _, s := range slices.Repeat(samples, *rounds) {
		if err := t.rewrite(m, voice, s); err != nil {
			log.Fatal(err)
		}
	}
	t.print()
}

// A tally holds the results so far. Times are those of chat-mode rewrites that passed their checks.
type tally struct {
	timeout                             time.Duration
	total, fellBack, afterShown, copied int
	first, whole                        []time.Duration
}

func (t *tally) rewrite(m model.Model, voice string, s sample) error {
	raw := ""
	recording := model.Func(func(ctx context.Context, req *model.Request, emit func(model.Delta) error) (*model.Response, error) {
		return m.Generate(ctx, req, func(d model.Delta) error {
			raw += d.Text
			return emit(d)
		})
	})
	in := replyer.Input{Draft: &model.Response{Message: model.Message{Text: s.Draft}}, Message: s.Message, Voice: voice, Memories: s.Memories, RanTools: s.Tools, Timeout: t.timeout}
	var first time.Duration
	start := time.Now()
	result, err := replyer.Rewrite(context.Background(), recording, in, func(string) error {
		if first == 0 {
			first = time.Since(start)
		}
		return nil
	})
	whole := time.Since(start)
	fmt.Printf("> %s\n  %s %s (%.1f s, %.1f s)\n  %q\n", s.Message, result.Outcome, result.Reason, first.Seconds(), whole.Seconds(), raw)
	t.total++
	switch {
	case result.Outcome == replyer.FellBack:
		t.fellBack++
		if result.Text != s.Draft {
			t.afterShown++
		}
	case result.Text == s.Draft:
		t.copied++
	}
	if result.Outcome == replyer.Rewritten && !result.Strict {
		t.first, t.whole = append(t.first, first), append(t.whole, whole)
	}
	if err != nil {
		return err
	}
	return result.Err
}

func (t *tally) print() {
	fmt.Printf("\n%d drafts: %d fell back (%d after a sentence was shown), %d came back unchanged\n", t.total, t.fellBack, t.afterShown, t.copied)
	if n := len(t.first); n > 0 {
		slices.Sort(t.first)
		slices.Sort(t.whole)
		fmt.Printf("%d chat replies, medians: first sentence %.1f s, whole reply %.1f s\n", n, t.first[n/2].Seconds(), t.whole[n/2].Seconds())
	}
}
