//go:build integration && unix

package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/memory/postgres"
)

// The store is the same as one on SQLite, and any number of servers may open it.
func ExampleOpen() {
	ctx := context.Background()
	store, err := postgres.Open(ctx, os.Getenv("COMPANION_STORE"), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	m, err := store.Remember(ctx, memory.Scope{Owner: "user:42"}.View(), "对花生过敏")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Summary)
	// Output: 对花生过敏
}
