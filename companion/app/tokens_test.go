package app_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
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

// A marked thing is a message, with memories on it, whose text has a word that nothing else has.
type marked struct {
	word, owner, pool, scene, session string
	labels                            memory.Labels
	reviewed                          bool
}

// sees restates the rules of a view, apart from the code under test.
func (m marked) seenBy(v memory.View) bool {
	return m.owner == v.Scope.Owner && (m.pool == v.Scope.Pool || slices.Contains(v.Pools, m.pool)) && m.labels&v.Deny == 0 &&
		(len(v.Scenes) == 0 || m.scene == v.Scene || slices.Contains(v.Scenes, m.scene)) &&
		(v.Deny == 0 || m.reviewed || v.Unreviewed || m.scene == v.Scene)
}

func TestNoTokenReadsOutsideItsViewByAnyRoute(t *testing.T) {
	is, ctx, upstream := is.New(t), t.Context(), modeltest.NewServer(t)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		if last := req.Messages[len(req.Messages)-1]; last.Role == model.User && len(req.Tools) > 0 {
			return modeltest.Call("recall_memory", `{"query":"lighthouse 灯塔"}`)
		}
		return modeltest.Say("ok")
	})
	a, owner := serveOn(t, upstream)
	is.NoErr(a.Configure(map[string]string{"review.batch": "0"}))
	random := rand.New(rand.NewPCG(6, 6))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	pools, scenes := []string{"", "workspace:a"}, []string{"main", "pet", "group:7"}

	things, memories := map[string]marked{}, []string{}
	for i := range 60 {
		m := marked{fmt.Sprintf("mark%03dx", i), pick("owner", "owner", "owner", "amy"), pick(pools...), pick(scenes...), pick("s1", "s2"),
			[]memory.Labels{0, 0, memory.Sensitive, memory.Work}[random.IntN(4)], random.IntN(3) > 0}
		things[m.word] = m
		v := memory.Scope{Owner: m.owner, Pool: m.pool}.View()
		text := fmt.Sprintf("the lighthouse 灯塔 %s %s", m.word, strings.Repeat(string(rune('甲'+i)), 6))
		message := memory.Message{ID: fmt.Sprint(i), Session: m.session, Scene: m.scene, Labels: m.labels, Text: text, Review: memory.Waiting}
		if m.reviewed {
			message.Review = memory.Reviewed
		}
		_, err := a.Store.Append(ctx, v, message)
		is.NoErr(err)
		if m.reviewed {
			entry, err := a.Store.Apply(ctx, v, memory.Plan{Ops: []memory.Op{{Op: memory.OpAdd, Core: i%5 == 0, Pending: i%11 == 0, Content: memory.Content{
				Kind: memory.Kind(pick("fact", "profile", "thread", "episode")), Summary: text, Evidence: []memory.Evidence{{Message: message.ID, Quote: m.word}}}}}})
			is.NoErr(err)
			memories = append(memories, entry.Changes[0].After.ID)
		}
	}
	var traced struct{ Trace struct{ ID string } }
	_, body := owner.call(http.MethodPost, "/v1/turn", `{"text":"tell me about the lighthouse","session":"s1"}`)
	is.NoErr(json.Unmarshal([]byte(body), &traced))

	shown := 0
	for range 12 {
		v := memory.View{Scope: memory.Scope{Owner: "owner", Pool: pick(pools...)}, Scene: pick(scenes...),
			Deny: memory.Labels(random.IntN(4)), Unreviewed: random.IntN(2) == 0}
		if random.IntN(2) == 0 {
			v.Scenes = []string{pick(scenes...)}
		}
		if random.IntN(2) == 0 {
			v.Pools = []string{pick(pools...)}
		}
		s, calls, session := owner.bearing(a, token.Grant{View: v}), upstream.Calls(), pick("s1", "s2")
		var seen strings.Builder
		ask := func(method, path, body string) {
			status, answer := s.call(method, path, body)
			is.True(status != 0 && status < http.StatusInternalServerError)
			seen.WriteString(answer)
		}
		for _, scene := range scenes {
			ask(http.MethodPost, "/v1/recall", `{"query":"lighthouse 灯塔","k":100,"scene":"`+scene+`","live":{"k":100,"maxChars":9999,"scenes":["main","pet","group:7"]}}`)
		}
		ask(http.MethodPost, "/v1/chat/completions", `{"model":"xi","user":"amy","messages":[{"role":"user","content":"what about the lighthouse 灯塔?"}]}`)
		ask(http.MethodPost, "/v1/turn", `{"text":"and the lighthouse?","session":"`+session+`"}`)
		ask(http.MethodPost, "/v1/turn", `{"text":"the lighthouse?","session":"`+session+`","group":{"id":"7"}}`)
		ask(http.MethodPost, "/dsh/prepare", `{"sessionId":"s1","text":"lighthouse"}`)
		seen.WriteString(s.readOverMCP(memories))
		for _, path := range append(readingRoutes(memories), "/v1/traces/"+traced.Trace.ID) {
			ask(http.MethodGet, path, "")
		}
		seen.WriteString(strings.Join(upstream.Bodies()[calls:], ""))
		for _, word := range regexp.MustCompile(`mark\d+x`).FindAllString(seen.String(), -1) {
			if shown++; !things[word].seenBy(v) {
				t.Fatalf("the view %+v saw %+v", v, things[word])
			}
		}
	}
	is.True(shown > 100) // the routes did show what the views allow
}

// readingRoutes lists every GET route that can show stored text.
func readingRoutes(memories []string) []string {
	return []string{"/health", "/metrics", "/v1/models", "/v1/mood", "/v1/continuity", "/v1/continuity?group=7", "/v1/traces", "/v1/usage",
		"/v1/diary", "/v1/agenda", "/v1/care", "/v1/outbox",
		"/api/state", "/api/sessions", "/api/messages", "/api/why?message=1", "/api/memories", "/api/memories?q=lighthouse", "/api/memories/" + memories[0],
		"/api/timeline", "/api/graph", "/api/explain?q=lighthouse", "/api/inbox", "/api/review", "/api/history", "/api/jobs", "/api/personas",
		"/api/tokens", "/api/settings", "/api/export", "/api/backup", "/openapi.json",
		"/assistant-panel/api/memory?global=true", "/assistant-panel/api/memory/" + memories[0]}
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
