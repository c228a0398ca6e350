package modeltest_test

import (
	"context"
	"fmt"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model/modeltest"
	"github.com/companion-go/companion/memory"
)

func Example() {
	m := modeltest.New(modeltest.Say("早", "呀"), modeltest.Fail())
	engine := companion.New(m, nil, nil)
	in := companion.Input{Scope: memory.Scope{Owner: "amy"}, Text: "早"}
	reply, _ := engine.Chat(context.Background(), in, nil)
	_, err := engine.Chat(context.Background(), in, nil)
	fmt.Println(reply.Text, err != nil, len(m.Requests()))
	// Output: 早呀 true 2
}
