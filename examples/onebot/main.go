// Command onebot is a QQ bot. It connects to the forward WebSocket of a OneBot v11 implementation, which must
// report messages as arrays. It answers private messages, and in a group when it is @-mentioned.
// A reminder goes to the chat in which it was asked for.
//
//	go run ./examples/onebot -ws ws://127.0.0.1:3001 -owner YOUR_QQ_NUMBER -url http://127.0.0.1:11434/v1 -model NAME
//
// It speaks the protocol itself, since ZeroBot, the usual Go framework for OneBot, is under the GPL.
// It reads the OneBot access token from ONEBOT_TOKEN, and the model's key from COMPANION_API_KEY.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/bot"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model/openai"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ws := flag.String("ws", "ws://127.0.0.1:3001", "the OneBot WebSocket")
	owner := flag.Int64("owner", 0, "the owner's QQ number")
	url := flag.String("url", os.Getenv("COMPANION_MODEL_URL"), "an OpenAI-style base URL")
	name := flag.String("model", os.Getenv("COMPANION_MODEL"), "the model's name")
	path := flag.String("db", "onebot.db", "the file that holds the memory")
	flag.Parse()
	if *owner == 0 {
		return errors.New("-owner is required")
	}
	m, err := openai.New(*url, *name, &openai.Options{Key: os.Getenv("COMPANION_API_KEY")})
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	out := &outlet{}
	b, err := bot.Open(ctx, *path, m, &bot.Options{Engine: companion.Options{Language: "zh"},
		Care: care.Options{NoDiary: true, Channels: []care.Channel{out}}})
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		log.Print("disconnected: ", serve(ctx, b.Engine, out, *owner, *ws, os.Getenv("ONEBOT_TOKEN")))
		select {
		case <-ctx.Done():
		case <-time.After(5 * time.Second):
		}
	}
	return b.Close()
}
