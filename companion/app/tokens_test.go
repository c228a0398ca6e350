package app_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/modeltest"
)

func serveOn(t *testing.T, upstream *modeltest.Server, more ...string) (*app.App, *served) {
	vars := map[string]string{"COMPANION_MODEL_URL": upstream.URL, "COMPANION_MODEL": "m"}
	for pair := range slices.Chunk(more, 2) {
		vars[pair[0]] = pair[1]
	}
	a := open(t, app.Env{Data: t.TempDir(), Getenv: func(name string) string { return vars[name] }})
	return a, serve(t, a)
}

// bearing returns s as the bearer of a new token sees it.
func (s *served) bearing(a *app.App, g token.Grant) *served {
	g.Name = "test"
	secret, _, err := token.New(a.Store).Create(s.t.Context(), g)
	is.New(s.t).NoErr(err)
	other := *s
	other.token = secret
	return &other
}

func TestAManyUserTokenKeepsUsersApart(t *testing.T) {
	is, upstream := is.New(t), modeltest.NewServer(t)
	a, owner := serveOn(t, upstream)
	bot := owner.bearing(a, token.Grant{View: a.Scope().View(), Users: "user:"})
	chat := func(s *served, user, text string) int {
		status, _ := s.call(http.MethodPost, "/v1/chat/completions", fmt.Sprintf(`{"user":%q,"messages":[{"role":"user","content":%q}]}`, user, text))
		return status
	}
	is.Equal(chat(bot, "小林", "我养了一只猫叫团子"), http.StatusOK)
	is.Equal(chat(owner, "小林", "我的猫叫年糕"), http.StatusOK) // a single owner's token ignores the field
	for user, want := range map[string]bool{"小林": true, "owner": false, "阿杰": false} {
		is.Equal(chat(bot, user, "我的猫叫什么名字"), http.StatusOK)
		prompt := modeltest.Prompt(upstream.Last())
		is.Equal(strings.Contains(prompt, "团子"), want)
		is.True(!strings.Contains(prompt, "年糕"))
	}
	for _, user := range []string{"", " ", "a\nb", strings.Repeat("x", 600)} {
		is.Equal(chat(bot, user, "hi"), http.StatusBadRequest)
	}
	for _, route := range []string{"/v1/models", "/metrics"} { // these are read with no user in mind
		status, _ := bot.call(http.MethodGet, route, "")
		is.Equal(status, http.StatusOK)
	}
}

func TestTokensAreLimitedCountedAndRevoked(t *testing.T) {
	is := is.New(t)
	a, owner := serveOn(t, modeltest.NewServer(t))
	pet := owner.bearing(a, token.Grant{View: token.PetView(a.Scope()), PerMinute: 2})
	for _, c := range []struct {
		scene string
		want  int
	}{{"main", http.StatusBadRequest}, {"pet", http.StatusOK}, {"pet", http.StatusTooManyRequests}} {
		status, _ := pet.call(http.MethodPost, "/v1/ingest", `{"messages":[{"text":"hi","scene":"`+c.scene+`"}]}`)
		is.Equal(status, c.want)
	}
	is.NoErr(token.New(a.Store).Revoke(t.Context(), "owner", "test"))
	status, _ := pet.call(http.MethodGet, "/metrics", "")
	is.Equal(status, http.StatusUnauthorized)
	_, metrics := owner.call(http.MethodGet, "/metrics", "")
	is.True(strings.Contains(metrics, `companion_http_requests_total{code="429",route="POST /v1/ingest"} 1`))
}

func TestRecallPutsLiveTalkFirstWithinItsLimits(t *testing.T) {
	is := is.New(t)
	a, owner := serveOn(t, modeltest.NewServer(t))
	owner.call(http.MethodPost, "/v1/ingest", `{"messages":[{"text":"我外婆做的粢饭糕最好吃，小时候每周都吃","time":"2024-01-01"},
		{"text":"刚开完会"},{"text":"密码是483920"},{"text":"体检结果不好","labels":["sensitive"]},{"text":"群里的话","scene":"group:1"}]}`)
	_, body := owner.bearing(a, token.Grant{View: token.PetView(a.Scope())}).call(http.MethodPost, "/v1/recall", `{"query":"粢饭糕","maxChars":8,"live":{}}`)
	var answer struct {
		Hits []struct {
			Text string
			Live bool
		}
	}
	is.NoErr(json.Unmarshal([]byte(body), &answer))
	is.Equal(fmt.Sprint(answer.Hits), "[{刚开完会 true} {密码是[***] true} {我外婆做的粢饭… false}]")
}

func TestAnEngineSharesAHubAndOutlivesIt(t *testing.T) {
	is, upstream := is.New(t), modeltest.NewServer(t)
	hubApp, hub := serveOn(t, modeltest.NewServer(t))
	hub.chat("I keep bees on the roof")
	pet := hub.bearing(hubApp, token.Grant{View: token.PetView(hubApp.Scope())})
	a, client := serveOn(t, upstream, "COMPANION_HUB_URL", hub.url, "COMPANION_HUB_TOKEN", pet.token)

	client.chat("我下周去大理")
	is.True(strings.Contains(modeltest.Prompt(upstream.Last()), "bees")) // what was just said elsewhere
	hub.cancel()
	is.NoErr(hub.wait())
	is.True(strings.Contains(client.chat("还在吗"), `"ok"`)) // the reply does not need the hub
	is.NoErr(a.Flush(t.Context()))
}
