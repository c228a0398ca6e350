package review_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

// must stands for a program's handling of errors.
func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

var lin = memory.Scope{Owner: "lin"}

// tempReviewer returns a reviewer of a new store with one message of Lin's. Done closes and deletes the store.
func tempReviewer() (reviewer *review.Reviewer, done func()) {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "review"))
	store := must(memory.Open(ctx, filepath.Join(dir, "memory.db"), nil))
	must(store.Append(ctx, lin.View(), memory.Message{Text: "I moved to Xiamen, finally!"}))

	// This stand-in for a model proposes one true memory and one invented one.
	m := model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
		return &model.Response{Message: model.Message{Text: `{"ops":[
			{"summary":"Lin lives in Xiamen","evidence":[{"message":"m1","quote":"I moved to Xiamen"}]},
			{"summary":"Lin is a nurse","evidence":[{"message":"m1","quote":"I work as a nurse"}]}]}`}}, nil
	})
	return review.New(store, m, nil), func() { _, _ = store.Close(), os.RemoveAll(dir) }
}

func Example() {
	reviewer, done := tempReviewer() // on "I moved to Xiamen, finally!"
	defer done()

	ctx := context.Background()
	draft := must(reviewer.Preview(ctx, lin, nil))
	entry := must(reviewer.Apply(ctx, lin.View(), draft.Plan))
	fmt.Println("kept:", entry.Changes[0].After.Summary)
	// Output: kept: Lin lives in Xiamen
}

func ExampleReviewer_Preview() {
	reviewer, done := tempReviewer() // on "I moved to Xiamen, finally!"
	defer done()

	draft := must(reviewer.Preview(context.Background(), lin, nil)) // no memory changes
	m := draft.Changes[0].After
	fmt.Printf("proposed: %s, from %q\n", m.Summary, m.Evidence[0].Quote)
	fmt.Println("dropped another:", draft.Report.Dropped[0].Reason)
	// Output:
	// proposed: Lin lives in Xiamen, from "I moved to Xiamen"
	// dropped another: its quote is in no new message
}
