// Command hello answers the message on its command line, and remembers it in bot.db.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/companion-go/companion/companion/bot"
	"github.com/companion-go/companion/companion/model/openai"
)

func main() {
	ctx := context.Background()
	m, err := openai.New(os.Getenv("COMPANION_MODEL_URL"), os.Getenv("COMPANION_MODEL"),
		&openai.Options{Key: os.Getenv("COMPANION_API_KEY")})
	if err != nil {
		log.Fatal(err)
	}
	b, err := bot.Open(ctx, "bot.db", m, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	reply, err := b.Say(ctx, "amy", strings.Join(os.Args[1:], " "))
	if err != nil {
		reply = "error: " + err.Error()
	}
	fmt.Println(reply)
}
