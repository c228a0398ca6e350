package token_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/memory"
)

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "token")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	store, err := memory.Open(ctx, filepath.Join(dir, "companion.db"), nil)
	if err != nil {
		log.Panic(err)
	}
	defer store.Close()

	keyring := token.New(store)
	secret, _, err := keyring.Create(ctx, token.Grant{Name: "pet", View: token.PetView(memory.Scope{Owner: "小林"})})
	if err != nil {
		log.Panic(err)
	}
	grant, err := keyring.Lookup(ctx, secret)
	fmt.Println(grant.View.Scope.Owner, grant.View.Deny.Names(), err)

	if err := keyring.Revoke(ctx, "小林", "pet"); err != nil {
		log.Panic(err)
	}
	_, err = keyring.Lookup(ctx, secret)
	fmt.Println(errors.Is(err, memory.ErrNotFound))
	// Output:
	// 小林 [sensitive work] <nil>
	// true
}
