package model_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/companion-go/companion/companion/model"
)

// A request can be read, changed and passed on without losing the fields that this package does not know.
func Example() {
	var req model.Request
	if err := json.Unmarshal([]byte(`{"seed":7,"messages":[{"role":"user","content":"早"}]}`), &req); err != nil {
		log.Fatal(err)
	}
	req.MaxTokens = 100
	body, err := json.Marshal(req)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(body))
	// Output: {"max_tokens":100,"messages":[{"content":"早","role":"user"}],"seed":7}
}
