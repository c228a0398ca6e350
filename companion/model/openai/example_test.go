package openai_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/model/openai"
)

func Example() {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"<think>a greeting</think>早呀"},"finish_reason":"stop"}]}`)
	}))
	defer provider.Close()

	client, err := openai.New(provider.URL+"/v1", "qwen3", nil)
	if err != nil {
		log.Print(err)
		return
	}
	req := &model.Request{Messages: []model.Message{{Role: model.User, Text: "早"}}}
	_, err = client.Generate(context.Background(), req, func(d model.Delta) error {
		fmt.Print(d.Text)
		return nil
	})
	if err != nil {
		log.Print(err)
	}
	// Output: 早呀
}
