package main

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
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

// replyer rewrites fixed drafts. It prints every reply, how many fell back to the draft, and the time to
// the first sentence beside the time to the whole reply, which is what buffering makes a user wait.
func (b *bench) replyer(ctx context.Context) error {
	var samples []sample
	m, err := b.model()
	if err = errors.Join(err, json.Unmarshal(draftsJSON, &samples)); err != nil {
		return err
	}
	samples = slices.DeleteFunc(samples, func(s sample) bool { return lang.Of(s.Draft) != lang.FromTag(b.language) })
	voice := persona.NewRenderer(persona.Default(b.language)).Voice(persona.Env{})
	t := rewriteScore{timeout: b.timeout}
	for _, s := range samples[min(b.skip, len(samples)):] {
		if err := t.rewrite(ctx, m, voice, s); err != nil {
			return err
		}
	}
	t.print()
	return nil
}

// A rewriteScore holds the results so far. Times are those of chat-mode rewrites that passed their checks.
type rewriteScore struct {
	timeout                             time.Duration
	total, fellBack, afterShown, copied int
	first, whole                        []time.Duration
}

func (t *rewriteScore) rewrite(ctx context.Context, m model.Model, voice string, s sample) error {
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
	result, err := replyer.Rewrite(ctx, recording, in, func(string) error {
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
	return cmp.Or(err, result.Err)
}

func (t *rewriteScore) print() {
	fmt.Printf("\n%d drafts: %d fell back (%d after a sentence was shown), %d came back unchanged\n", t.total, t.fellBack, t.afterShown, t.copied)
	if n := len(t.first); n > 0 {
		slices.Sort(t.first)
		slices.Sort(t.whole)
		fmt.Printf("%d chat replies, medians: first sentence %.1f s, whole reply %.1f s\n", n, t.first[n/2].Seconds(), t.whole[n/2].Seconds())
	}
}
