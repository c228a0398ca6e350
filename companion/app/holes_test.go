package app_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// as returns a client with a new token for v.
func (s site) as(v memory.View) *client { return s.bearing(s.app, token.Grant{View: v}).client() }

func TestNamingAPrivatePersonaDoesNotOpenItsPool(t *testing.T) {
	is, s := is.New(t), newSite(t)
	id := s.ok("POST /api/personas", `{"card":{"name":"树洞","private_memory":true}}`).text("id")
	s.ok("POST /v1/turn", `{"persona":"树洞","session":"s","text":"我偷偷在写小说"}`)
	owner, pool := s.app.Scope(), memory.PersonaPool(id)
	for name, c := range map[string]struct {
		view  memory.View
		reads bool
	}{
		"pet":          {token.PetView(owner), false},
		"default pool": {owner.View(), false},
		"its pool":     {memory.Scope{Owner: owner.Owner, Pool: pool}.View(), true},
		"read pool":    {memory.View{Scope: owner, Pools: []string{pool}}, true},
	} {
		bearer := s.as(c.view)
		recent := bearer.ok("GET /v1/continuity?persona="+id, "").body
		bearer.ok("POST /v1/turn", `{"persona":"树洞","session":"s","text":"我在偷偷写什么"}`)
		if strings.Contains(recent+modeltest.Prompt(s.upstream.Last()), "小说") != c.reads {
			t.Errorf("%s: reading it is not %t", name, c.reads)
		}
	}
	s.as(owner.View()).ok("POST /v1/turn", `{"persona":"树洞","text":"我藏了一盒糖"}`)
	is.True(!strings.Contains(s.as(owner.View()).ok("POST /v1/recall", `{"query":"一盒糖"}`).body, "藏")) // what a token tells it stays private too

	// Each user of a token for many is an owner, and keeps the talks that they have had.
	amy := memory.Scope{Owner: "user:amy"}
	made, err := catalog.New(s.app.Store, nil).For(amy.Owner, "").Create(t.Context(), &persona.Card{Name: "Bard", Fiction: true})
	is.NoErr(err)
	_, err = s.app.Engine().Chat(t.Context(), companion.Input{Scope: amy, PersonaName: made.ID, Text: "I am the dragon's heir"}, nil)
	is.NoErr(err)
	s.bearing(s.app, token.Grant{View: owner.View(), Users: "user:"}).client().ok("POST /v1/turn", `{"user":"amy","persona":"Bard","text":"go on"}`)
	mentions(t, modeltest.Prompt(s.upstream.Last()), "dragon")
}

func TestAGuessAtAHiddenMessageIsNotConfirmed(t *testing.T) {
	for name, line := range map[string]string{"by id": `"id":"m1","session":"s",`, "by content": `"session":"s",`} {
		t.Run(name, func(t *testing.T) {
			learned := func(guess string) string {
				s := newSite(t)
				s.ok("POST /v1/ingest", `{"messages":[{`+line+`"text":"体检查出结节","labels":["sensitive"]}]}`)
				c := s.as(memory.View{Scope: s.app.Scope(), Deny: memory.Sensitive})
				ingest := `{"messages":[{` + line + `"text":"` + guess + `"}]}`
				answers := c.ok("POST /v1/ingest", ingest).body + c.ok("POST /v1/ingest", ingest).body
				answers += c.ok("POST /v1/recall", `{"query":"体检查出"}`).Get("hits.#.sources").Raw
				answers += c.ok("POST /v1/turn", `{`+line+`"text":"`+guess+`"}`).Get("unsaved").Raw
				is.New(t).Equal(c.ok("GET /v1/continuity", "").Get("recent.#.parent").Raw, "[]") // an id can be a hash of the words
				return regexp.MustCompile(`[0-9a-f]{16}`).ReplaceAllString(answers, "HASH")
			}
			right := learned("体检查出结节")
			is.New(t).Equal(right, learned("体检查出贫血"))
			mentions(t, right, `"added":1`, `"known":1`) // it is stored, and only once
		})
	}
}

func TestALimitedTokenSeesItsOwnUsage(t *testing.T) {
	is, s := is.New(t), newSite(t)
	s.upstream.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Reply{Text: "好", Usage: model.Usage{Input: 10, Output: 1}}
	})
	shop := s.as(memory.Scope{Owner: "owner", Pool: "shop"}.View())
	s.ok("POST /v1/turn", `{"text":"早"}`)
	s.ok("POST /v1/turn", `{"text":"晚安"}`)
	is.Equal(shop.ok("GET /v1/usage", "").Get("usage").Raw, "[]")
	is.NoErr(s.app.Flush(t.Context()))
	shop.ok("POST /v1/turn", `{"text":"在吗"}`)
	for c, want := range map[*client]string{shop: `["reply",1,10]`, s.client: `["reply",3,30]`} {
		is.Equal(c.ok("GET /v1/usage", "").Get("usage.#.[purpose,calls,input]").Raw, "["+want+"]")
	}
}

func TestATokenForOneSceneReadsOnlyThat(t *testing.T) {
	is, s := is.New(t), newSite(t)
	s.ok("POST /v1/ingest", `{"messages":[{"text":"家里的打印机坏了"},{"text":"三楼的打印机没纸了","scene":"office"}]}`)
	made := s.ok("POST /api/tokens", `{"name":"new","scenes":["office"]}`)
	office := *s.served
	office.token = made.text("token")
	is.Equal(office.client().ok("POST /v1/recall", `{"query":"打印机"}`).Get("hits.#.text").Raw, `["三楼的打印机没纸了"]`)
	older := s.as(memory.View{Scope: s.app.Scope(), Scenes: []string{"office"}}) // as the last release stored it
	is.Equal(older.ok("POST /v1/recall", `{"query":"打印机"}`).Get("hits.#").Int(), int64(2))

	listed := s.ok("GET /api/tokens", "")
	is.Equal(listed.Get(`items.#(name=="new").reads`).Raw, `{"pools":[""],"scenes":["office"]}`)
	is.Equal(listed.Get(`items.#(name=="test").reads.scenes`).Raw, `["main","office"]`)
}

type lockedLog struct {
	sync.Mutex
	bytes.Buffer
	wrote chan struct{}
}

func (l *lockedLog) Write(p []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	if bytes.Contains(p, []byte("recall is degraded")) {
		select {
		case l.wrote <- struct{}{}:
		default:
		}
	}
	return l.Buffer.Write(p)
}

func TestAServiceThatQuotesItsInputTellsOnlyTheOwner(t *testing.T) {
	is, log := is.New(t), &lockedLog{wrote: make(chan struct{}, 1)}
	quoting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusNotFound)
		_, _ = io.WriteString(w, `{"error":{"message":"cannot take: 体检查出结节","code":"结节"}}`)
	}))
	defer quoting.Close()
	variables := map[string]string{}
	for _, service := range []string{"EMBED", "RERANK"} {
		variables["COMPANION_"+service+"_URL"], variables["COMPANION_"+service+"_MODEL"] = quoting.URL, "m"
	}
	variables["COMPANION_MODEL_URL"], variables["COMPANION_MODEL"] = quoting.URL, "m"
	env := newEnv(t, `{"review":{"batch":0}}`, variables)
	env.Flags = map[string]string{"listen": "127.0.0.1:0"}
	a, err := app.Open(t.Context(), load(t, env), &app.Options{Logger: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	is.NoErr(err)
	t.Cleanup(func() { is.NoErr(a.Close()) })
	_, err = a.Store.Append(t.Context(), a.View(), memory.Message{Text: "体检查出结节，下周去复查", Labels: memory.Sensitive, Review: memory.Waiting})
	is.NoErr(err)
	owner := serve(t, a)
	<-log.wrote

	mentions(t, owner.chat("早"), "cannot take") // the owner needs the provider's words to mend the settings
	owner.call(http.MethodPost, "/api/review/run", "")
	pet := owner.bearing(a, token.Grant{View: token.PetView(a.Scope())})
	seen := owner.health()
	mentions(t, seen, "embedder", "404")
	for _, call := range [][3]string{
		{"POST", "/v1/recall", `{"query":"下周做什么"}`}, {"POST", "/v1/turn", `{"text":"下周做什么"}`}, {"POST", "/v1/responses", `{"input":"早"}`},
		{"POST", "/v1/chat/completions", `{"stream":true,"messages":[{"role":"user","content":"早"}]}`}, {"GET", "/v1/traces"},
	} {
		_, answer := pet.call(call[0], call[1], call[2])
		mentions(t, answer, "the provider answered 404")
		seen += answer
	}
	_, jobs := owner.call(http.MethodGet, "/api/jobs", "") // a forget would not reach it there
	log.Lock()
	defer log.Unlock()
	if seen += jobs + log.String(); strings.Contains(seen, "结节") {
		t.Error(seen)
	}
}

func TestHugeShapesAreRefusedBeforeTheyAreDecoded(t *testing.T) {
	s := newSite(t)
	many := func(item string, n int) string { return strings.Repeat(item+",", n) + item }
	for _, c := range [][3]string{
		{"POST /v1/turn", `{"text":"hi","group":{"id":"7","backlog":[` + many("{}", 1<<20) + `]}}`, "100000 items"},
		{"POST /v1/ingest", `{"messages":[` + many("0", 15<<20) + `]}`, "100000 items"},
		{"POST /v1/chat/completions", `{"messages":[` + many(`{"content":[`+many("{}", 9999)+`]}`, 99) + `]}`, "500000 values"},
		{"POST /api/plans/apply", strings.Repeat("[", 500<<10), "nested"},
	} {
		if s.contract().routes[c[0]] == nil {
			t.Fatal(c[0], "is gone")
		}
		status, answer := s.call(http.MethodPost, strings.TrimPrefix(c[0], "POST "), c[1])
		mentions(t, fmt.Sprint(status, answer), "400", c[2])
	}
}

func TestDeepSettingsAreRefused(t *testing.T) {
	for _, file := range []string{strings.Repeat("[", 1<<20), strings.Repeat(`{"a":`, 200_000), `/*"*/` + strings.Repeat("[", 1<<19)} {
		_, err := app.Load(newEnv(t, file, nil))
		mentions(t, fmt.Sprint(err), "config.json", "nested")
	}
}
