package app_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func open(t *testing.T, env app.Env) *app.App {
	t.Helper()
	env.Flags = map[string]string{"listen": "127.0.0.1:0"}
	a, err := app.Open(t.Context(), load(t, env), &app.Options{Degraded: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { is.New(t).NoErr(a.Close()) })
	return a
}

// A served app answers on loopback until stop, which returns what Serve did.
type served struct {
	t          *testing.T
	url, token string
	cancel     func()
	wait       func() error
}

func serve(t *testing.T, a *app.App) *served {
	ctx, cancel := context.WithCancel(t.Context())
	address, done := make(chan net.Addr, 1), make(chan error, 1)
	go func() { done <- a.Serve(ctx, func(at net.Addr) { address <- at }) }()
	s := &served{t: t, cancel: cancel, wait: sync.OnceValue(func() error { return <-done })}
	select {
	case at := <-address:
		s.url = "http://" + at.String()
	case err := <-done:
		t.Fatal(err)
	}
	t.Cleanup(func() { is.New(t).NoErr(s.wait()) })
	s.token, _ = a.Config().Token()
	return s
}

func (s *served) call(method, path, body string) (int, string) {
	req, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+s.token)
	req.Header.Set("Content-Type", "application/json")
	req.Close = true
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, err.Error()
	}
	defer res.Body.Close()
	text, _ := io.ReadAll(res.Body)
	return res.StatusCode, string(text)
}

func (s *served) chat(text string) string {
	_, body := s.call(http.MethodPost, "/v1/chat/completions", `{"model":"xi","messages":[{"role":"user","content":"`+text+`"}]}`)
	return body
}

func (s *served) health() string {
	status, body := s.call(http.MethodGet, "/health", "")
	is.New(s.t).Equal(status, http.StatusOK)
	return body
}

func modelAt(upstream *modeltest.Server) map[string]string {
	return map[string]string{"COMPANION_MODEL_URL": upstream.URL, "COMPANION_MODEL": "m"}
}

func TestAModelIsSetWhileServing(t *testing.T) {
	is, env := is.New(t), newEnv(t, "", nil)
	a := open(t, env)
	s := serve(t, a)
	mentions(t, s.chat("hi"), "COMPANION_MODEL_URL")
	mentions(t, s.health(), "degraded", "no chat model")
	status, _ := s.call(http.MethodPost, "/v1/ingest", `{"messages":[{"text":"我养了一只猫叫团子"}]}`)
	is.Equal(status, http.StatusOK) // memory works without one

	upstream := modeltest.NewServer(t, modeltest.Say("叫团子"), modeltest.Say("还在"))
	write(t, env, "key.txt", "from-the-panel\r\n")
	is.NoErr(a.Configure(map[string]string{"model.url": upstream.URL, "model.name": "m", "model.key_file": "key.txt"}))
	mentions(t, s.chat("我的猫叫什么"), "叫团子")
	mentions(t, modeltest.Prompt(upstream.Last()), "我养了一只猫叫团子")
	is.Equal(upstream.Headers()[0].Get("Authorization"), "Bearer from-the-panel")

	write(t, env, "config.json", "{oops")
	is.True(a.Reload() != nil)
	mentions(t, s.health(), "config.json has a mistake")
	mentions(t, s.chat("在吗"), "还在") // on the settings that were in force
}

func TestABrokenStoreStillAnswers(t *testing.T) {
	env := newEnv(t, "", modelAt(modeltest.NewServer(t, modeltest.Say("早呀"))))
	write(t, env, "companion.db", strings.Repeat("not a database ", 100))
	_, err := app.Open(t.Context(), load(t, env), nil)
	is.New(t).True(err != nil) // other commands need it

	s := serve(t, open(t, env))
	mentions(t, s.chat("早"), "早呀")
	mentions(t, s.health(), "degraded", "companion.db")
	is.New(t).True(!strings.Contains(s.health(), env.Data))
}

func TestStoppingLetsAReplyFinish(t *testing.T) {
	is, release := is.New(t), make(chan struct{})
	slow := modeltest.Say("晚安")
	slow.Wait = release
	upstream := modeltest.NewServer(t, slow)
	a := open(t, newEnv(t, "", modelAt(upstream)))
	s := serve(t, a)
	reply := make(chan string)
	go func() { reply <- s.chat("睡了") }()
	is.NoErr(upstream.WaitCalls(t.Context(), 1))
	s.cancel()
	for status := -1; status != 0; { // until it takes no more requests
		status, _ = s.call(http.MethodGet, "/health", "")
	}
	close(release)
	mentions(t, <-reply, "晚安")
	is.NoErr(s.wait())
	var texts []string
	for m, err := range a.Store.Messages(t.Context(), a.View(), memory.MessageQuery{}) {
		is.NoErr(err)
		texts = append(texts, m.Text)
	}
	is.Equal(texts, []string{"睡了", "晚安"})
}

func TestTheChatKeyGoesOnlyToTheChatAddress(t *testing.T) {
	is := is.New(t)
	chat := modeltest.NewServer(t)
	chat.Respond(modeltest.Learn)
	other, embedKeys := modeltest.NewServer(t, modeltest.Say("OK")), make(chan string, 1)
	embedder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		embedKeys <- r.Header.Get("Authorization")
		_, _ = io.WriteString(w, `{"data":[{"index":0,"embedding":[1,0]}]}`)
	}))
	defer embedder.Close()
	a := open(t, newEnv(t, "", map[string]string{
		"COMPANION_MODEL_URL": chat.URL, "COMPANION_MODEL": "big", "COMPANION_API_KEY": "chat-key", "COMPANION_AUX_MODEL": "small",
		"COMPANION_VISION_URL": other.URL, "COMPANION_VISION_MODEL": "eye", "COMPANION_EMBED_URL": embedder.URL, "COMPANION_EMBED_MODEL": "e",
	}))
	for found := range a.Check(t.Context()) {
		is.True(found.OK)
	}
	is.Equal(chat.Last().Model, "small")
	is.Equal(chat.Headers()[1].Get("Authorization"), "Bearer chat-key")
	is.Equal(other.Headers()[0].Get("Authorization"), "")
	is.Equal(<-embedKeys, "")
}

func TestCheckSaysHowToFix(t *testing.T) {
	unknown := modeltest.NewServer(t)
	unknown.Refuse(404, "no such model", nil)
	for fix, variables := range map[string]map[string]string{
		"set COMPANION_API_KEY":       modelAt(modeltest.NewServer(t, modeltest.Fail(401, "bad key"))),
		"has the model in model.name": modelAt(unknown),
		"model.name is not set":       {"COMPANION_MODEL_URL": "http://127.0.0.1:0/v1"},
		"set COMPANION_EMBED_URL":     {"COMPANION_EMBED_MODEL": "e"},
		"this server's own address":   {"COMPANION_MODEL_URL": "http://localhost:0/v1", "COMPANION_MODEL": "m"},
		"还没有设置聊天模型：请设置环境变量 COMPANION_MODEL_URL": {"COMPANION_LANG": "zh"},
	} {
		findings := slices.Collect(open(t, newEnv(t, "", variables)).Check(t.Context()))
		last := findings[len(findings)-1]
		is.New(t).True(!last.OK)
		mentions(t, last.Detail+last.Fix, fix)
	}
}
