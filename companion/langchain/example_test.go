package langchain_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/fake"

	"github.com/companion-go/companion/companion/langchain"
	"github.com/companion-go/companion/memory"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func exampleStore() (store *memory.Store, remove func()) {
	dir := must(os.MkdirTemp("", "example"))
	store = must(memory.Open(context.Background(), filepath.Join(dir, "bot.db"), nil))
	return store, func() {
		store.Close()
		os.RemoveAll(dir)
	}
}

func ExampleMemory_Wrap() {
	ctx, amy := context.Background(), memory.Scope{Owner: "amy"}.View()
	store, remove := exampleStore()
	defer remove()
	var llm llms.Model = fake.NewFakeLLM([]string{"What a good name."}) // or any other

	llm = langchain.New(store, amy, nil).Wrap(llm)

	must(llms.GenerateFromSinglePrompt(ctx, llm, "My cat is called Miso."))
	for m, err := range store.Messages(ctx, amy, memory.MessageQuery{}) {
		fmt.Printf("%s: %s\n", m.Role, must(m, err).Text)
	}
	// Output:
	// user: My cat is called Miso.
	// assistant: What a good name.
}

func ExampleMemory() {
	ctx := context.Background()
	store, remove := exampleStore()
	defer remove()

	mem := langchain.New(store, memory.Scope{Owner: "amy"}.View(), &langchain.Options{Session: "monday"})
	chain := chains.NewConversation(fake.NewFakeLLM([]string{"What a good name."}), mem)

	must(chains.Run(ctx, chain, "My cat is called Miso."))
	fmt.Println(must(mem.LoadMemoryVariables(ctx, nil))["history"])
	// Output:
	// Human: My cat is called Miso.
	// AI: What a good name.
}

func ExampleMemory_GetRelevantDocuments() {
	ctx, lin := context.Background(), memory.Scope{Owner: "小林"}.View()
	store, remove := exampleStore()
	defer remove()
	must(store.Append(ctx, lin, memory.Message{Text: "我对花生过敏", Time: time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)}))

	retriever := langchain.New(store, lin, &langchain.Options{Zone: time.UTC})
	for _, document := range must(retriever.GetRelevantDocuments(ctx, "过敏")) {
		fmt.Println(document.PageContent)
	}
	// Output: [2025-03-01, user] "我对花生过敏"
}

func ExampleMemory_Tools() {
	store, remove := exampleStore()
	defer remove()

	// Give these to agents.NewOneShotAgent or agents.NewOpenAIFunctionsAgent.
	for _, tool := range langchain.New(store, memory.Scope{Owner: "amy"}.View(), nil).Tools() {
		fmt.Println(tool.Name())
	}
	// Output:
	// recall_memory
	// read_memory
	// read_profile
	// remember
	// list_memories
}
