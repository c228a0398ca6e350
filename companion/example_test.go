package companion_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/memory"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "companion")
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "memory.db"), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	// A real program would use openai.New. This stand-in only tells what it was shown.
	m := model.Func(func(_ context.Context, req *model.Request, _ func(model.Delta) error) (*model.Response, error) {
		shown := strings.Contains(req.Messages[len(req.Messages)-1].Text, "Miso")
		return &model.Response{Message: model.Message{Role: model.Assistant, Text: fmt.Sprint("knows Miso: ", shown)}}, nil
	})
	engine := companion.New(m, store, nil)
	defer engine.Flush(ctx)

	for _, in := range []companion.Input{
		{Scope: memory.Scope{Owner: "amy"}, Session: "monday", Text: "My cat is called Miso."},
		{Scope: memory.Scope{Owner: "amy"}, Session: "friday", Text: "What is my cat called?"},
		{Scope: memory.Scope{Owner: "bob"}, Session: "friday", Text: "What is my cat called?"},
	} {
		reply, err := engine.Chat(ctx, in, nil)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(in.Scope.Owner, in.Session, reply.Text)
	}
	// Output:
	// amy monday knows Miso: true
	// amy friday knows Miso: true
	// bob friday knows Miso: false
}
