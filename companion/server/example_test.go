package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
)

func Example() {
	m := model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
		return &model.Response{Message: model.Message{Role: model.Assistant, Text: "早呀"}, Finish: model.FinishStop}, nil
	})
	backend := server.Backend{Engine: companion.New(m, nil, nil)} // with a store, it would remember
	s := server.New(func() server.Backend { return backend }, server.Token("secret", memory.Scope{Owner: "小林"}.View()), nil)
	defer s.Close()

	req := httptest.NewRequest(http.MethodPost, "http://localhost/v1/chat/completions",
		strings.NewReader(`{"model":"companion","messages":[{"role":"user","content":"早"}]}`))
	req.Header.Set("Authorization", "Bearer secret")
	answer := httptest.NewRecorder()
	s.ServeHTTP(answer, req)

	var resp model.Response
	if err := json.Unmarshal(answer.Body.Bytes(), &resp); err != nil {
		log.Print(err)
	}
	fmt.Println(answer.Code, resp.Message.Text)
	// Output: 200 早呀
}
