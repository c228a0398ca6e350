package importer_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/memory"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "companion.db"), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	history := strings.NewReader(`{"id":"m1","time":"2024-03-01T14:20:00+08:00","text":"我昨天拔了智齿"}`)
	report, err := importer.Import(ctx, store, memory.Scope{Owner: "小林"}, []string{"-"}, &importer.Options{Stdin: history})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("added", report.Added)
	if err := importer.Export(ctx, os.Stdout, store, "小林"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// added 1
	// {"format":2,"id":"m1","scene":"main","role":"user","origin":"human","time":"2024-03-01T14:20:00+08:00","text":"我昨天拔了智齿","review":"held"}
}
