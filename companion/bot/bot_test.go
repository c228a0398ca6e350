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

func ExampleBot_Say() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "bot")
	defer os.RemoveAll(dir)
	m := modeltest.New()
	m.Respond(func(req *model.Request) modeltest.Reply { // this stand-in only tells what it was shown
		return modeltest.Say(fmt.Sprint("knows Miso: ", strings.Contains(modeltest.Prompt(req), "Miso")))
	})
	b, err := bot.Open(ctx, filepath.Join(dir, "bot.db"), m, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer b.Close()
	fmt.Println(b.Say(ctx, "amy", "My cat is called Miso."))
	fmt.Println(b.Say(ctx, "amy", "What is my cat called?"))
	fmt.Println(b.Say(ctx, "bob", "What is my cat called?")) // each user has a memory of their own
	// Output:
	// knows Miso: true <nil>
	// knows Miso: true <nil>
	// knows Miso: false <nil>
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

func TestABotWithAPersonaHearsWhatItObserved(t *testing.T) {
	is, ctx, m := is.New(t), t.Context(), modeltest.New()
	opts := &bot.Options{Persona: &persona.Card{Name: "桃桃"}, Engine: companion.Options{Aux: modeltest.New()}}
	b, err := bot.Open(ctx, filepath.Join(t.TempDir(), "bot.db"), m, opts)
	is.NoErr(err)
	defer b.Close()

	in := companion.Input{Scope: memory.Scope{Owner: "小林"}, Group: &companion.Group{ID: "42"},
		Speaker: companion.Speaker{ID: "10002", Name: "小鱼"}, Text: "我包了饺子"}
	is.NoErr(b.Observe(ctx, in))
	in.Speaker, in.Text = companion.Speaker{}, "哈哈"
	_, err = b.Chat(ctx, in, nil)
	is.NoErr(err)
	is.True(strings.Contains(modeltest.Prompt(m.Requests()[0]), "我包了饺子")) // small talk recalls nothing, so it is history
}
