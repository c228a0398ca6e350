package bot_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/bot"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "bot")
	defer os.RemoveAll(dir)
	type dice struct {
		Sides int `json:"sides"`
	}
	roll := companion.NewTool("roll", "Roll a die.", func(_ context.Context, turn companion.TurnInfo, in dice) (int, error) {
		fmt.Println(turn.View.Scope.Owner, "rolls a die of", in.Sides)
		return 4, nil
	})
	m := modeltest.New(modeltest.Call("roll", `{"sides":6}`), modeltest.Say("A four!")) // a real bot would use openai.New
	b, err := bot.Open(ctx, filepath.Join(dir, "bot.db"), m, &bot.Options{Persona: &persona.Card{Name: "Momo"}, Tools: []companion.Tool{roll}})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	fmt.Println(b.Say(ctx, "amy", "Roll for me."))
	// Output:
	// amy rolls a die of 6
	// A four! <nil>
}

func Example_reminder() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "bot")
	defer os.RemoveAll(dir)
	arrived := make(chan care.Message, 1)
	send := care.ChannelFunc(func(_ context.Context, m care.Message) (confirmed bool, err error) {
		arrived <- m // a real bot would write to m.Scope.Owner
		return true, nil
	})
	m := modeltest.New(modeltest.Call("set_reminder", `{"text":"turn off the stove","at":"+1s"}`), modeltest.Say("I will."),
		modeltest.Say(`{"message":"Time to turn off the stove!"}`))
	b, err := bot.Open(ctx, filepath.Join(dir, "bot.db"), m, &bot.Options{Care: care.Options{Channels: []care.Channel{send}}})
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	fmt.Println(b.Say(ctx, "amy", "Tell me in a second to turn off the stove.")) // or call b.Care.AddReminder
	reminder := <-arrived
	fmt.Println(reminder.About, "for", reminder.Scope.Owner+":", reminder.Text)
	// Output:
	// I will. <nil>
	// reminder for amy: Time to turn off the stove!
}

func TestABotLearnsInTheBackgroundAndNeedsNoFlush(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bot.db")
	synctest.Test(t, func(t *testing.T) {
		is, ctx, m, aux := is.New(t), t.Context(), modeltest.New(), modeltest.New()
		aux.Respond(func(*model.Request) modeltest.Reply {
			return modeltest.Say(`{"ops":[{"op":"add","kind":"fact","summary":"用户对花生过敏","evidence":[{"message":"m1","quote":"我对花生过敏"}]}]}`)
		})
		opts := &bot.Options{Persona: &persona.Card{Name: "桃桃", Personality: "桃桃是一只猫"}, Engine: companion.Options{Aux: aux}}
		b, err := bot.Open(ctx, path, m, opts)
		is.NoErr(err)
		_, err = b.Say(ctx, "小林", "我对花生过敏")
		is.NoErr(err)
		time.Sleep(10 * time.Minute) // on the bubble's clock
		_, err = b.Say(ctx, "小林", "花生能吃吗")
		is.NoErr(err)
		is.NoErr(b.Close())
		is.NoErr(b.Close())
		prompt := modeltest.Prompt(m.Requests()[len(m.Requests())-1])
		is.True(strings.Contains(prompt, "桃桃是一只猫"))

		b, err = bot.Open(ctx, path, m, opts)
		is.NoErr(err)
		defer b.Close()
		view := memory.Scope{Owner: "小林"}.View()
		traces, err := b.Engine.Traces(ctx, view, 0)
		is.NoErr(err)
		is.Equal(len(traces), 2) // the last one was written by Close
		var learned []string
		for m, err := range b.Store.Memories(ctx, view, memory.MemoryQuery{}) {
			is.NoErr(err)
			learned = append(learned, m.Summary)
		}
		is.Equal(learned, []string{"用户对花生过敏"})
	})
}
