package app_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
)

func TestEveryChatRouteSaysRiskAndNoneWaitsForTheWebhook(t *testing.T) {
	is, arrived, answer := is.New(t), make(chan string, 8), make(chan struct{})
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		arrived <- string(body)
		<-answer
	}))
	defer hook.Close()
	defer close(answer)
	upstream := modeltest.NewServer(t)
	a, s := serveOn(t, upstream)
	is.NoErr(a.Configure(map[string]string{"safety.webhook": hook.URL, "safety.region": "tw", "safety.notice_every": "1ns", "safety.minor": "true"}))

	for path, body := range map[string]string{
		"/v1/turn":             `{"session":"a","text":"the bridge tonight"}`,
		"/api/chat":            `{"session":"b","text":"the bridge tonight"}`,
		"/v1/chat/completions": `{"messages":[{"role":"user","content":"the bridge, tonight"}]}`,
	} {
		upstream.Push(modeltest.Call("mark_crisis", "{}"), modeltest.Say("I am here."))
		_, got := s.call(http.MethodPost, path, body)
		is.True(strings.Contains(got, `"risk":true`) && strings.Contains(got, `"ai_notice":"You`))
		prompt := modeltest.Prompt(upstream.Last())
		is.True(strings.Contains(prompt, "1925") && strings.Contains(prompt, "is a minor"))
		alert := <-arrived
		is.True(strings.Contains(alert, `"event":"risk"`) && !strings.Contains(alert, "bridge"))
	}
}
