package memory_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/memory"
)

// must stands for a program's handling of errors.
func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// tempStore opens an empty store, which done closes and deletes.
func tempStore() (store *memory.Store, done func()) {
	dir := must(os.MkdirTemp("", "memory"))
	store = must(memory.Open(context.Background(), filepath.Join(dir, "memory.db"), nil))
	return store, func() { _, _ = store.Close(), os.RemoveAll(dir) }
}

func Example() {
	store, done := tempStore()
	defer done()
	ctx, view := context.Background(), memory.Scope{Owner: "user-17"}.View()
	must(store.Append(ctx, view, memory.Message{ID: "m1", Text: "周末去爬山了。对了，我对花生过敏"}))
	add := func(summary, quote string) memory.Plan {
		return memory.Plan{Ops: []memory.Op{{Op: memory.OpAdd, Content: memory.Content{
			Summary: summary, Evidence: []memory.Evidence{{Message: "m1", Quote: quote}},
		}}}}
	}

	entry := must(store.Apply(ctx, view, add("对花生过敏", "我对花生过敏")))
	m := entry.Changes[0].After
	fmt.Printf("%s %s: %q\n", m.Kind, m.Summary, m.Evidence[0].Quote)

	_, err := store.Apply(ctx, view, add("是护士", "我是护士"))
	fmt.Println(err)
	// Output:
	// fact 对花生过敏: "我对花生过敏"
	// apply plan: item 1: add: the quote is not in message "m1"
}

func ExampleStore_Append() {
	store, done := tempStore()
	defer done()
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}.View()

	said := memory.Message{ID: "m1", Session: "monday", Text: "My cat is called Miso."}
	fmt.Printf("%+v\n", must(store.Append(ctx, amy, said)))
	fmt.Printf("%+v\n", must(store.Append(ctx, amy, said))) // a repeat adds nothing
	// Output:
	// {Added:1 Known:0 Forgotten:0}
	// {Added:0 Known:1 Forgotten:0}
}

func ExampleStore_Remember() {
	store, done := tempStore()
	defer done()
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}.View()

	m := must(store.Remember(ctx, amy, "I am allergic to peanuts"))
	fmt.Printf("%s %s, proved by %q\n", m.Status, m.Kind, m.Evidence[0].Quote)
	// Output: active fact, proved by "I am allergic to peanuts"
}

func ExampleStore_Correct() {
	store, done := tempStore()
	defer done()
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}.View()

	old := must(store.Remember(ctx, amy, "I live in Hangzhou"))
	must(store.Correct(ctx, amy, old.ID, "I live in Chengdu"))
	for m, err := range store.Memories(ctx, amy, memory.MemoryQuery{}) {
		fmt.Printf("%s: %s\n", must(m, err).Status, m.Summary)
	}
	// Output:
	// superseded: I live in Hangzhou
	// active: I live in Chengdu
}

func ExampleStore_Apply() {
	store, done := tempStore()
	defer done()
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}.View()

	id := must(store.Remember(ctx, amy, "I am allergic to peanuts")).ID
	entry := must(store.Apply(ctx, amy, memory.Plan{Ops: []memory.Op{{Op: memory.OpCore, ID: id}}}))
	fmt.Println("core after Apply:", must(store.Memory(ctx, amy, id)).Core)

	must(store.Undo(ctx, amy, entry.ID))
	fmt.Println("core after Undo:", must(store.Memory(ctx, amy, id)).Core)
	// Output:
	// core after Apply: true
	// core after Undo: false
}

func ExampleStore_Forget() {
	store, done := tempStore()
	defer done()
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}.View()

	must(store.Append(ctx, amy, memory.Message{ID: "m1", Session: "monday", Text: "I left Acme in May, and I sleep better."}))
	fmt.Printf("%+v\n", must(store.Forget(ctx, amy, memory.Target{Phrase: "Acme"})))
	fmt.Println(must(store.Message(ctx, amy, "monday", "m1")).Text)
	// Output:
	// {Messages:0 Passages:1 Memories:0}
	// I left […] in May, and I sleep better.
}

func ExampleAdmin_Backup() {
	store, done := tempStore()
	defer done()
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}.View()

	id := must(store.Remember(ctx, amy, "My cat is called Miso")).ID
	dir := must(os.MkdirTemp("", "backup"))
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "companion.backup")
	if err := store.Admin().Backup(ctx, file); err != nil {
		log.Panic(err)
	}

	other := must(memory.Open(ctx, filepath.Join(dir, "other.db"), &memory.Options{Exclusive: true})) // as a restore needs
	defer other.Close()
	must(other.Admin().Restore(ctx, file))
	fmt.Println(must(other.Memory(ctx, amy, id)).Summary)
	// Output: My cat is called Miso
}
