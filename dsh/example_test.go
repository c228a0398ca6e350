package dsh_test

import (
	"context"
	"fmt"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/dsh"
)

// A pet never gets an error, which it could not show. Here the engine has no model.
func ExamplePet_Chat() {
	engine := companion.New(nil, nil, &companion.Options{Hosts: []companion.Host{dsh.Host{}}})
	pet := dsh.NewPet(func() *companion.Engine { return engine }, nil, "owner", nil)

	request := &model.Request{Model: "xi", Messages: []model.Message{{Role: model.User, Text: "Hello"}}}
	reply, err := pet.Chat(context.Background(), companion.Input{View: new(pet.View()), Request: request}, nil)
	fmt.Println(reply.Text, err)
	// Output: I have no model to answer with. `companion doctor` says what to set. <nil>
}
