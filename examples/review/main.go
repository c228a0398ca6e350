// Command review shows the review API: it previews what a model would remember
// from a short chat, applies that plan, and undoes it.
//
//	go run ./examples/review -url http://127.0.0.1:11434/v1 -model NAME
//
// A key, if one is needed, is read from COMPANION_API_KEY.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

func main() {
	url := flag.String("url", os.Getenv("COMPANION_MODEL_URL"), "an OpenAI-style base URL")
	name := flag.String("model", os.Getenv("COMPANION_MODEL"), "the model's name")
	flag.Parse()
	m, err := openai.New(*url, *name, &openai.Options{Key: os.Getenv("COMPANION_API_KEY")})
	if err == nil {
		err = run(context.Background(), os.Stdout, m)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, m model.Model) error {
	dir, err := os.MkdirTemp("", "review")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "memory.db"), nil)
	if err != nil {
		return err
	}
	defer store.Close()

	scope := memory.Scope{Owner: "lin"}
	if _, err := store.Append(ctx, scope.View(),
		memory.Message{Speaker: "Lin", Text: "Took the bus home with Dad yesterday. He finally apologised."},
		memory.Message{Role: memory.Assistant, Text: "After all these years. How do you feel?"},
		memory.Message{Speaker: "Lin", Text: "Lighter. Also, I'm allergic to shrimp, so no more of those recipes."},
	); err != nil {
		return err
	}

	// A bot would also run `go reviewer.Run(ctx)`, and ask its user about what OnPending is given.
	reviewer := review.New(store, m, &review.Options{
		OnPending: func(_ context.Context, _ memory.Scope, pending []memory.Memory) {
			for _, p := range pending {
				fmt.Fprintln(out, "please confirm:", p.Summary)
			}
		},
	})
	draft, err := reviewer.Preview(ctx, scope, nil)
	if err != nil {
		return err
	}
	for _, c := range draft.Changes {
		fmt.Fprintf(out, "+ %s: %s\n    %q\n", c.After.Kind, c.After.Summary, c.After.Evidence[0].Quote)
	}
	for _, d := range draft.Report.Dropped {
		fmt.Fprintf(out, "dropped %s: %s\n", d.Op, d.Reason)
	}

	entry, err := reviewer.Apply(ctx, scope.View(), draft.Plan)
	if err != nil || entry.ID == 0 { // with no change there is nothing to undo
		return err
	}
	fmt.Fprintln(out, "changes applied:", len(entry.Changes))
	if entry, err = store.Undo(ctx, scope.View(), entry.ID); err == nil {
		fmt.Fprintln(out, "changes undone:", len(entry.Changes))
	}
	return err
}
