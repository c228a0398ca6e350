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

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "review")
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "memory.db"), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	scope := memory.Scope{Owner: "lin"}
	if _, err := store.Append(ctx, scope.View(), memory.Message{Text: "I moved to Xiamen, finally!"}); err != nil {
		log.Fatal(err)
	}

	// This stand-in for a model proposes one true memory and one invented one.
	m := model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
		return &model.Response{Message: model.Message{Text: `{"ops":[
			{"summary":"Lin lives in Xiamen","evidence":[{"message":"m1","quote":"I moved to Xiamen"}]},
			{"summary":"Lin is a nurse","evidence":[{"message":"m1","quote":"I work as a nurse"}]}]}`}}, nil
	})
	reviewer := review.New(store, m, nil)
	draft, err := reviewer.Preview(ctx, scope, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("dropped:", draft.Report.Dropped[0].Reason)

	entry, err := reviewer.Apply(ctx, scope.View(), draft.Plan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("kept:", entry.Changes[0].After.Summary)
	// Output:
	// dropped: its quote is in no new message
	// kept: Lin lives in Xiamen
}
