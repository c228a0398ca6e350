package langchain_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/llms/fake"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/langchain"
)

func Example() {
	llm := fake.NewFakeLLM([]string{"早呀"}) // any langchaingo model
	m := langchain.New(llm, nil)

	resp, err := m.Generate(context.Background(), &model.Request{Messages: []model.Message{{Role: model.User, Text: "早"}}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(resp.Message.Text)
	// Output: 早呀
}
