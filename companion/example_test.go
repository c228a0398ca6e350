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
	"github.com/companion-go/companion/companion/model/modeltest"
	"github.com/companion-go/companion/memory"
)

// must stands for a program's handling of errors.
func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// tempEngine returns an engine on an empty store, which done closes and deletes.
func tempEngine(m model.Model, opts *companion.Options) (engine *companion.Engine, done func()) {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "companion"))
	store := must(memory.Open(ctx, filepath.Join(dir, "memory.db"), nil))
	engine = companion.New(m, store, opts)
	return engine, func() { _, _, _ = engine.Flush(ctx), store.Close(), os.RemoveAll(dir) }
}

func Example() {
	// A real program would use openai.New. This stand-in only tells what it was shown.
	m := model.Func(func(_ context.Context, req *model.Request, _ func(model.Delta) error) (*model.Response, error) {
		shown := strings.Contains(req.Messages[len(req.Messages)-1].Text, "Miso")
		return &model.Response{Message: model.Message{Role: model.Assistant, Text: fmt.Sprint("knows Miso: ", shown)}}, nil
	})
	engine, done := tempEngine(m, nil)
	defer done()

	for _, in := range []companion.Input{
		{Scope: memory.Scope{Owner: "amy"}, Session: "monday", Text: "My cat is called Miso."},
		{Scope: memory.Scope{Owner: "amy"}, Session: "friday", Text: "What is my cat called?"},
		{Scope: memory.Scope{Owner: "bob"}, Session: "friday", Text: "What is my cat called?"},
	} {
		reply := must(engine.Chat(context.Background(), in, nil))
		fmt.Println(in.Scope.Owner, in.Session, reply.Text)
	}
	// Output:
	// amy monday knows Miso: true
	// amy friday knows Miso: true
	// bob friday knows Miso: false
}

func ExampleEngine_Chat() {
	engine, done := tempEngine(modeltest.New(modeltest.Say("Good morning, ", "Amy!")), nil)
	defer done()

	in := companion.Input{Scope: memory.Scope{Owner: "amy"}, Text: "Good morning."}
	reply := must(engine.Chat(context.Background(), in, func(piece model.Delta) error {
		fmt.Printf("piece: %q\n", piece.Text)
		return nil
	}))
	fmt.Println(reply.Text)
	// Output:
	// piece: "Good morning, "
	// piece: "Amy!"
	// Good morning, Amy!
}

func ExampleEngine_Prepare() {
	engine, done := tempEngine(nil, nil) // the engine needs no model of its own
	defer done()
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}
	mine := modeltest.New(modeltest.Say("A fine name."))

	turn := must(engine.Prepare(ctx, companion.Input{Scope: amy, Text: "My cat is called Miso."}))
	answer := must(mine.Generate(ctx, turn.Request, nil))
	must(engine.Record(ctx, turn, answer))

	next := must(engine.Prepare(ctx, companion.Input{Scope: amy, Text: "She is three."}))
	for _, m := range next.Request.Messages[1:3] { // between the system text and the newest message
		fmt.Printf("%s: %s\n", m.Role, m.Text)
	}
	// Output:
	// user: My cat is called Miso.
	// assistant: A fine name.
}

func ExampleEngine_Observe() {
	m := modeltest.New()
	engine, done := tempEngine(m, nil)
	defer done()

	ctx := context.Background()
	in := companion.Input{Scope: memory.Scope{Owner: "amy"}, Group: &companion.Group{ID: "42"},
		Speaker: companion.Speaker{ID: "10002", Name: "Bob"}, Text: "I am making dumplings."}
	if err := engine.Observe(ctx, in); err != nil {
		log.Panic(err)
	}
	fmt.Println("model calls:", len(m.Requests()))

	in.Speaker, in.Text = companion.Speaker{}, "What is for dinner?"
	must(engine.Chat(ctx, in, nil))
	fmt.Println("the model heard Bob:", strings.Contains(modeltest.Prompt(m.Requests()[0]), "dumplings"))
	// Output:
	// model calls: 0
	// the model heard Bob: true
}

func ExampleNewTool() {
	type place struct {
		City string `json:"city" jsonschema:"the city to look up"`
	}
	weather := companion.NewTool("weather", "Look up today's weather.",
		func(_ context.Context, turn companion.TurnInfo, in place) (string, error) {
			fmt.Println(turn.View.Scope.Owner, "asks about", in.City)
			return "rain", nil
		})
	m := modeltest.New(modeltest.Call("weather", `{"city":"Chengdu"}`), modeltest.Say("Take an umbrella."))
	engine, done := tempEngine(m, &companion.Options{Tools: []companion.Tool{weather}})
	defer done()

	in := companion.Input{Scope: memory.Scope{Owner: "amy"}, Text: "How is the weather in Chengdu?"}
	fmt.Println(must(engine.Chat(context.Background(), in, nil)).Text)
	// Output:
	// amy asks about Chengdu
	// Take an umbrella.
}
