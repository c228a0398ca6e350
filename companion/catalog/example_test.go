package catalog_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func Example() {
	ctx := context.Background()
	check := func(err error) {
		if err != nil {
			log.Panic(err)
		}
	}
	dir, err := os.MkdirTemp("", "catalog")
	check(err)
	defer func() { _ = os.RemoveAll(dir) }()
	store, err := memory.Open(ctx, filepath.Join(dir, "memory.db"), nil)
	check(err)
	defer func() { _ = store.Close() }()

	personas := catalog.New(store, nil)
	shelf := personas.For("mei", "en")
	_, err = shelf.Create(ctx, &persona.Card{Name: "Juniper", Style: "Short and dry."})
	check(err)
	check(shelf.Select(ctx, "evening", "juniper"))

	for _, session := range []string{"evening", "morning"} {
		speaker, err := personas.Resolve(ctx, catalog.Query{Owner: "mei", Session: session})
		check(err)
		fmt.Println(session+":", speaker.Name, "by", speaker.By)
	}
	// Output:
	// evening: Juniper by session
	// morning: Sunny by default
}
