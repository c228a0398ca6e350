// Petproxy answers dsh-pet, or any desktop pet that speaks OpenAI's protocol, with a memory.
// Give the pet the base URL http://127.0.0.1:8790/v1, the model "xi" and the key in PET_LLM_KEY.
//
//	PET_LLM_KEY=secret go run ./examples/petproxy -url http://127.0.0.1:11434/v1 -model NAME -workspace ~/notes
//
// With -dsh-url in place of a model, a session of that DSH answers. It needs the preset
// pet-chat, which [dsh.Home.InstallPet] adds. The model's key is read from COMPANION_API_KEY.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/memory"
)

func main() {
	var opts dsh.PetOptions
	flag.StringVar(&opts.Workspace, "workspace", "", `the folder whose "memories" the pet knows`)
	flag.StringVar(&opts.URL, "dsh-url", "", "DSH's address or start-up link")
	url := flag.String("url", os.Getenv("COMPANION_MODEL_URL"), "an OpenAI-style base URL")
	name := flag.String("model", os.Getenv("COMPANION_MODEL"), "the model's name")
	path := flag.String("db", "pet.db", "the file that holds the memory")
	address := flag.String("listen", "127.0.0.1:8790", "the address that the pet calls")
	flag.Parse()

	var m model.Model
	var err error
	if opts.Session = opts.URL != ""; !opts.Session {
		if m, err = openai.New(*url, *name, &openai.Options{Key: os.Getenv("COMPANION_API_KEY")}); err != nil {
			log.Fatal(err)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	listener, err := net.Listen("tcp", *address)
	if err == nil {
		err = run(ctx, listener, m, *path, os.Getenv("PET_LLM_KEY"), &opts)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, listener net.Listener, m model.Model, path, key string, opts *dsh.PetOptions) error {
	if key == "" {
		return errors.New("set PET_LLM_KEY to the key that the pet is to use")
	}
	store, err := memory.Open(ctx, path, nil)
	if err != nil {
		return err
	}
	defer store.Close()

	engine := companion.New(m, store, &companion.Options{Hosts: []companion.Host{dsh.Host{}}})
	pet := dsh.NewPet(func() *companion.Engine { return engine }, store, "owner", opts)
	backend := server.Backend{Engine: engine, Store: store, Chat: pet.Chat}
	handler := server.New(func() server.Backend { return backend }, server.Token(key, pet.View()), nil)
	defer handler.Close()

	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { web.Close() })
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return engine.Flush(context.WithoutCancel(ctx))
}
