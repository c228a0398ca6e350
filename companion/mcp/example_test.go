package mcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/companion-go/companion/companion/mcp"
	"github.com/companion-go/companion/memory"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleServer_Handler() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	store := must(memory.Open(ctx, filepath.Join(dir, "bot.db"), nil))
	defer store.Close()

	// A real program takes the view from the request's token: see Handler.
	amy := func(context.Context) memory.View { return memory.Scope{Owner: "amy"}.View() }
	web := httptest.NewServer(mcp.New(store, nil).Handler(amy))
	defer web.Close()

	client := sdk.NewClient(&sdk.Implementation{Name: "example"}, nil)
	session := must(client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: web.URL}, nil))
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		fmt.Println(must(tool, err).Name)
	}
	// Output:
	// list_memories
	// read_memory
	// read_profile
	// recall_memory
	// remember
}
