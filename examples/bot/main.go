// Command bot is a chat bot with a memory for each of its users. Type lines such as
//
//	amy: My cat is called Miso.
//	bob: What is my cat called?
//
// and run it again: it knows Amy's cat, and never tells Bob.
//
//	go run ./examples/bot -url http://127.0.0.1:11434/v1 -model NAME
//
// A key, if one is needed, is read from COMPANION_API_KEY.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

func main() {
	url := flag.String("url", os.Getenv("COMPANION_MODEL_URL"), "an OpenAI-style base URL")
	name := flag.String("model", os.Getenv("COMPANION_MODEL"), "the model's name")
	path := flag.String("db", "bot.db", "the file that holds the memory")
	session := flag.String("session", "", "the conversation; if empty, each user's one lasting conversation")
	flag.Parse()
	m, err := openai.New(*url, *name, &openai.Options{Key: os.Getenv("COMPANION_API_KEY")})
	if err == nil {
		err = run(context.Background(), m, *path, *session, os.Stdin, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, m model.Model, path, session string, in io.Reader, out io.Writer) error {
	store, err := memory.Open(ctx, path, nil)
	if err != nil {
		return err
	}
	defer store.Close()
	engine := companion.New(m, store, nil)

	// The bot remembers without a reviewer. With one, it also learns facts and a profile in the background.
	learning, stop := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { _ = review.New(store, m, nil).Run(learning) })
	defer background.Wait()
	defer stop()

	lines := bufio.NewScanner(in)
	lines.Buffer(nil, memory.MaxText)
	for lines.Scan() {
		user, text, _ := strings.Cut(lines.Text(), ":")
		reply, err := engine.Chat(ctx, companion.Input{Scope: memory.Scope{Owner: user}, Session: session, Text: strings.TrimSpace(text)}, nil)
		if err != nil {
			fmt.Fprintln(out, "error:", err)
			continue
		}
		fmt.Fprintf(out, "to %s: %s\n", user, reply.Text)
	}
	return errors.Join(lines.Err(), engine.Flush(ctx))
}
