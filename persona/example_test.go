package persona_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/companion-go/companion/persona"
)

func Example() {
	card := &persona.Card{
		Name:  "Juniper",
		Style: "Short and dry. Calls {{user}} by name.",
		Books: []persona.Book{{Entries: []persona.Entry{
			{Keys: []string{"lighthouse", "灯塔"}, Content: "The lighthouse has been dark since the storm."},
		}}},
	}
	renderer := persona.NewRenderer(card)
	env := persona.Env{User: "Mei"}

	fmt.Println(renderer.Stable(env, "").System)
	fmt.Println("---")
	question := "今晚去灯塔吗？"
	fmt.Println(renderer.Turn(env, []persona.Message{{Role: persona.User, Text: question}}).Wrap(question))
	// Output:
	// You are Juniper. Speak as Juniper, in the first person.
	// The user's name: Mei
	// Speaking style: Short and dry. Calls Mei by name.
	// ---
	// [Background that you know]
	// The lighthouse has been dark since the storm.
	//
	// 今晚去灯塔吗？
}

func ExampleRead() {
	const card = `{"spec": "chara_card_v2", "data": {"name": "Juniper", "first_mes": "Shut the door, {{user}}."}}`
	file, err := persona.Read(strings.NewReader(card)) // or persona.Load("Juniper.png")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %s\n", file.Card.Name, file.Card.Greeting)
	// Output: Juniper: Shut the door, {{user}}.
}
