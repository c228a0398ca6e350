// Command shop is a shop's assistant that uses the seams beyond tools: notes in the prompt, a hook after each turn,
// a recaller of its own, added instructions for review, and chromem-go as embedder, vector index and document source.
//
//	go run ./examples/shop "When do you open?"
//
// It reads COMPANION_MODEL_URL, COMPANION_MODEL, COMPANION_EMBED_MODEL and COMPANION_API_KEY.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	chromemgo "github.com/philippgille/chromem-go"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/bot"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
	"github.com/companion-go/companion/recall/chromem"
)

func main() {
	url, key := os.Getenv("COMPANION_MODEL_URL"), os.Getenv("COMPANION_API_KEY")
	embed := chromemgo.NewEmbeddingFuncOpenAICompat(url, key, os.Getenv("COMPANION_EMBED_MODEL"), nil)
	m, err := openai.New(url, os.Getenv("COMPANION_MODEL"), &openai.Options{Key: key})
	if err == nil {
		err = run(context.Background(), "shop.db", m, embed, strings.Join(os.Args[1:], " "), os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// factsOnly recalls what review has learned, and never a raw message.
type factsOnly struct{ ranker *recall.Ranker }

func (f *factsOnly) Recall(ctx context.Context, v memory.View, q recall.Query) (recall.Result, error) {
	q.NoMessages = true
	return f.ranker.Recall(ctx, v, q)
}

var notes = []companion.NoteSource{
	{Name: "policy", Stable: true, Note: func(context.Context, companion.NoteQuery) (companion.Note, error) {
		return companion.Note{Text: "You work at a tea shop. Never promise a discount."}, nil
	}},
	{Name: "welcome", Note: func(_ context.Context, q companion.NoteQuery) (note companion.Note, err error) {
		if q.Last.IsZero() {
			note.Text = "This customer is here for the first time."
		}
		return note, nil
	}},
}

func run(ctx context.Context, path string, m model.Model, embed chromemgo.EmbeddingFunc, text string, out io.Writer) error {
	collection, err := chromemgo.NewDB().CreateCollection("shop", nil, embed)
	if err != nil {
		return err
	}
	if err := collection.AddDocument(ctx, chromemgo.Document{ID: "hours", Content: "We open at nine."}); err != nil {
		return err
	}
	index, err := chromem.Index(ctx, collection)
	if err != nil {
		return err
	}
	audit := func(_ context.Context, x companion.Exchange) error {
		_, err := fmt.Fprintf(out, "(%d messages stored for %s)\n", len(x.Messages), x.View.Scope.Owner)
		return err
	}
	recaller := &factsOnly{}
	opts := &bot.Options{
		Engine: companion.Options{Notes: notes, AfterTurn: []companion.Hook{audit}, Recaller: recaller,
			Sources: []companion.Recaller{chromem.Documents{Collection: collection}}},
		Recall: recall.Options{Embedder: chromem.Embedder(embed), EmbedModel: "shop", VectorIndex: index},
	}
	b, err := bot.Open(ctx, path, m, opts)
	if err != nil {
		return err
	}
	defer b.Close()
	recaller.ranker = b.Ranker
	reply, err := b.Say(ctx, "customer", text)
	fmt.Fprintln(out, reply)
	return err
}
