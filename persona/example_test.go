package persona_test

import (
	"fmt"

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
