// Command bot is a chat bot with a persona, a tool, reminders and a memory for each of its users. Type lines such as
//
//	amy: My cat is called Miso.
//	bob: What is my cat called?
//
// and run it again: it knows Amy's cat, and never tells Bob. It reads its model from COMPANION_MODEL_URL,
// COMPANION_MODEL and COMPANION_API_KEY, and keeps its memory in bot.db.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/bot"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model/openai"
	"github.com/companion-go/companion/persona"
)

func main() {
	ctx := context.Background()
	m, err := openai.New(os.Getenv("COMPANION_MODEL_URL"), os.Getenv("COMPANION_MODEL"),
		&openai.Options{Key: os.Getenv("COMPANION_API_KEY")})
	if err != nil {
		log.Fatal(err)
	}
	momo := &persona.Card{Name: "Momo", Personality: "Momo is a cheerful cat who loves board games."}

	type die struct {
		Sides int `json:"sides" jsonschema:"how many sides the die has"`
	}
	roll := companion.NewTool("roll", "Roll a die.", func(_ context.Context, _ companion.TurnInfo, d die) (int, error) {
		return 1 + rand.IntN(max(d.Sides, 1)), nil
	})

	terminal := care.ChannelFunc(func(_ context.Context, m care.Message) (arrived bool, err error) {
		fmt.Printf("to %s: %s\n", m.Scope.Owner, m.Text)
		return true, nil
	})

	b, err := bot.Open(ctx, "bot.db", m, &bot.Options{
		Persona: momo,
		Tools:   []companion.Tool{roll},
		Care:    care.Options{Channels: []care.Channel{terminal}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		user, text, _ := strings.Cut(strings.Replace(lines.Text(), "：", ":", 1), ":")
		reply, err := b.Say(ctx, user, strings.TrimSpace(text))
		if err != nil {
			reply = "error: " + err.Error()
		}
		fmt.Printf("to %s: %s\n", user, reply)
	}
}
