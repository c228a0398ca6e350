package memory_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/memory"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "memory")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "companion.db"), nil)
	if err != nil {
		log.Panic(err)
	}
	defer store.Close()

	view := memory.Scope{Owner: "user-17"}.View()
	if _, err := store.Append(ctx, view, memory.Message{ID: "m1", Text: "周末去爬山了。对了，我对花生过敏"}); err != nil {
		log.Panic(err)
	}
	add := func(summary, quote string) memory.Plan {
		return memory.Plan{Ops: []memory.Op{{Op: memory.OpAdd, Content: memory.Content{
			Summary: summary, Evidence: []memory.Evidence{{Message: "m1", Quote: quote}},
		}}}}
	}

	entry, err := store.Apply(ctx, view, add("对花生过敏", "我对花生过敏"))
	if err != nil {
		log.Panic(err)
	}
	m := entry.Changes[0].After
	fmt.Printf("%s %s: %q\n", m.Kind, m.Summary, m.Evidence[0].Quote)

	_, err = store.Apply(ctx, view, add("是护士", "我是护士"))
	fmt.Println(err)
	// Output:
	// fact 对花生过敏: "我对花生过敏"
	// apply plan: item 1: add: the quote is not in message "m1"
}
