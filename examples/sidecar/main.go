// Sidecar is the least program that the DSH plugin can talk to. It has no model
// of its own: it borrows DSH's. Run it, then start DSH and choose a persona:
//
//	companion --data ./data dsh install --no-start
//	go run ./examples/sidecar -data ./data
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/memory"
)

func main() {
	data := flag.String("data", "data", "the folder of the store and of token.txt")
	address := flag.String("listen", "127.0.0.1:8790", "the address that the plugin calls")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	listener, err := net.Listen("tcp", *address)
	if err == nil {
		err = run(ctx, listener, *data)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, listener net.Listener, data string) error {
	token, err := readToken(data)
	if err != nil {
		return err
	}
	store, err := memory.Open(ctx, filepath.Join(data, "companion.db"), nil)
	if err != nil {
		return err
	}
	defer store.Close()

	owner, link := memory.Scope{Owner: "owner"}, new(dsh.Link)
	engine := companion.New(link, store, nil)
	sidecar := dsh.NewSidecar(func() *companion.Engine { return engine }, store, owner.Owner, &dsh.Options{Link: link})
	handler := server.New(func() server.Backend { return server.Backend{Engine: engine, Store: store} }, server.Token(token, owner.Everything()), nil)
	defer handler.Close()
	sidecar.Mount(handler)

	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { web.Close() })
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return engine.Flush(context.WithoutCancel(ctx))
}

// readToken returns the token that the plugin reads too, and makes it at the first start.
func readToken(data string) (string, error) {
	path := filepath.Join(data, "token.txt")
	token, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		token = []byte(rand.Text())
		err = errors.Join(os.MkdirAll(data, 0o700), os.WriteFile(path, token, 0o600))
	}
	return string(token), err
}
