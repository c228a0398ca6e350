package app_test

import (
	"flag"
	"maps"
	"net/http"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

var updateOpenAPI = flag.Bool("update-openapi", false, "rewrite docs/openapi.json")

// A site is a served app with a model, in which nothing is reviewed unasked.
type site struct {
	*client
	app      *app.App
	upstream *modeltest.Server
}

func newSite(t *testing.T) site {
	upstream := modeltest.NewServer(t)
	a := open(t, newEnv(t, `{"review":{"batch":0}}`, modelAt(upstream)))
	return site{serve(t, a).client(), a, upstream}
}

// The operations that cannot succeed without a running DSH, a listener or a due check-in. Their own tests call them.
var needMore = []string{"GET /assistant-panel/api/models", "GET /assistant-panel/api/skills", "GET /assistant-panel/api/workspaces",
	"POST /admin/sessions/reset", "GET /v1/care/events", "POST /v1/outbox/{id}/confirm", "DELETE /v1/diary/{id}", "GET /v1/pictures/{hash}"}

func TestTheAPIDoesWhatItsDocumentSays(t *testing.T) {
	worked, ran := map[string]bool{}, 0
	walks := map[string]func(*testing.T, site){"first run": walkFirstRun, "settings": walkSettings, "chat": walkChat, "memory": walkMemory,
		"paging": walkPaging, "graph": walkGraph, "review": walkReview, "personas": walkPersonas, "tokens": walkTokens,
		"transfer": walkTransfer, "restore": walkRestore, "other routes": walkOthers, "steps": walkSteps, "rivals": walkRivals,
		"search": walkSearch, "about": walkAbout, "shelf": walkShelf, "repeat": walkRepeat, "problems": walkProblems}
	for name, walk := range walks {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.worked = worked
			walk(t, s)
			ran++
		})
	}
	if ran < len(walks) {
		return // some failed, or were not asked for
	}
	for pattern := range published.routes {
		if !worked[pattern] && !slices.Contains(needMore, pattern) {
			t.Errorf("no walk checks %s against the document", pattern)
		}
	}
}

func TestEveryRouteIsDocumented(t *testing.T) {
	is, s := is.New(t), newSite(t)
	documented := s.contract().routes
	mounted := map[string]bool{}
	for _, pattern := range s.app.Routes() {
		switch pattern {
		case dsh.PluginPath, dsh.APIPath: // they answer unknown paths
		case "/mcp":
			mounted["POST /mcp"] = true
		default:
			if _, err := os.Stat(path.Join("../panel/web", strings.TrimPrefix(pattern, "GET "))); err != nil {
				mounted[strings.Replace(pattern, "...}", "}", 1)] = true
			}
		}
	}
	for pattern := range mounted {
		if documented[pattern] == nil {
			t.Errorf("%s is not documented: mount it as an httpx.Route", pattern)
		}
	}
	for pattern := range documented {
		if !mounted[pattern] {
			t.Errorf("%s is documented, but not served", pattern)
		}
	}

	text := s.contract().text
	doc, err := openapi3.NewLoader().LoadFromData([]byte(text))
	is.NoErr(err)
	is.NoErr(doc.Validate(t.Context()))
	const file = "../../docs/openapi.json"
	if *updateOpenAPI {
		is.NoErr(os.WriteFile(file, []byte(text), 0o644))
	}
	kept, err := os.ReadFile(file)
	is.NoErr(err)
	is.True(strings.ReplaceAll(string(kept), "\r", "") == text) // else: go test ./companion/app -run Documented -update-openapi
}

func TestTheValidatorRefusesAnAnswerOfAnotherShape(t *testing.T) {
	s := newSite(t)
	good := s.ok("POST /api/memories", `{"text":"对花生过敏"}`)
	for _, body := range []string{`{"items":null}`, `{"items":[],"more":1}`, `{"items":[{"id":"x"}]}`,
		`{"items":[` + strings.Replace(good.body, `"active"`, `"asleep"`, 1) + `]}`} {
		req, _ := http.NewRequest(http.MethodGet, s.url+"/api/memories", nil)
		if s.check(req, "", &answer{status: http.StatusOK, header: good.header, body: body}) == nil {
			t.Errorf("%s passed", body)
		}
	}
}

func TestAdministrationIsTheOwnersAlone(t *testing.T) {
	s := newSite(t)
	others := []*served{
		s.bearing(s.app, token.Grant{View: token.PetView(s.app.Scope())}),
		s.bearing(s.app, token.Grant{View: s.app.Scope().View()}),
		s.bearing(s.app, token.Grant{View: memory.Scope{Owner: "amy"}.Everything()}),
	}
	stranger := *s.served
	stranger.token = "wrong"
	for _, pattern := range slices.Sorted(maps.Keys(s.contract().routes)) {
		op, route := s.contract().routes[pattern].Operation, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(pattern, "1")
		if op.Security != nil {
			continue
		}
		stranger.client().refused(http.StatusUnauthorized, "invalid_api_key", route, "")
		forOwner := strings.Contains(op.Description, "owner's own")
		if strings.Contains(pattern, " /api/") && !forOwner && pattern != "POST /api/signout" {
			t.Errorf("%s is open to limited tokens", pattern)
		}
		for _, other := range others {
			if forOwner && other.client().do(route, "").status != http.StatusForbidden {
				t.Errorf("a limited token may %s", pattern)
			}
		}
	}
}

func walkTokens(t *testing.T, s site) {
	is := is.New(t)
	made := s.ok("POST /api/tokens", `{"name":"桌宠","pet":true}`)
	pet := *s.served
	pet.token = made.text("token")
	pet.client().ok("GET /v1/models", "")
	listed := s.ok("GET /api/tokens", "")
	is.Equal(listed.Get("items.0.view.deny").Raw, `["sensitive","work"]`)
	is.True(!strings.Contains(listed.body, pet.token))
	s.refused(http.StatusBadRequest, "invalid_request", "POST /api/tokens", `{"name":"x","denny":["work"]}`) // it would see more than was meant
	s.ok("DELETE /api/tokens/"+made.text("id"), "")
	pet.client().refused(http.StatusUnauthorized, "invalid_api_key", "GET /v1/models", "")
}

// walkOthers holds the routes outside /api to the document.
func walkOthers(_ *testing.T, s site) {
	const chat, panel = `{"model":"xi","messages":[{"role":"user","content":"膝盖还疼"}]`, " /assistant-panel/api"
	for _, step := range [][2]string{
		{"POST /v1/ingest", `{"messages":[{"text":"下周三去复查膝盖","scene":"pet"}]}`},
		{"POST /v1/recall", `{"query":"膝盖","k":3,"live":{"minutes":5}}`},
		{"POST /v1/chat/completions", chat + `}`},
		{"POST /v1/chat/completions", chat + `,"stream":true,"stream_options":{"include_usage":true}}`},
		{"POST /v1/responses", `{"input":"早"}`},
		{"POST /v1/responses", `{"input":"晚安","stream":true}`},
		{"POST /v1/observe", `{"text":"早","group":{"id":"7"},"speaker":{"id":"1","name":"阿杰"}}`},
		{"POST /v1/greeting", `{"session":"new"}`},
		{"PATCH /v1/care", `{"daily_cap":1}`},
		{"POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`},
		{"POST /dsh/sidebar", `{"session":"s"}`},
		{"POST /admin/memory/refresh"}, {"POST /admin/dsh/check/dsh"}, {"POST /api/signout"},
		{"POST" + panel + "/selection", `{"sessionId":"s","assistantId":null}`},
		{"PUT" + panel + "/profile", `{"userName":"小林"}`},
	} {
		s.ok(step[0], step[1])
	}
	trace := s.ok("POST /v1/turn", `{"text":"谢谢你，膝盖好多了"}`).text("trace.id")
	card := s.ok("POST"+panel+"/assistants", `{"name":"阿澈"}`).text("data.id")
	s.ok("GET"+panel+"/assistants/"+card, "")
	s.ok("PUT"+panel+"/assistants/"+card, `{"style":"简短"}`)
	s.ok("DELETE"+panel+"/assistants/"+card, "")
	entry := s.ok("POST"+panel+"/memory", `{"content":"住在杭州"}`).text("data.id")
	entry = s.ok("PUT"+panel+"/memory/"+entry, `{"content":"住在苏州"}`).text("data.id")
	for _, path := range []string{"/health", "/assistants", "/selection?sessionId=s", "/memory?global=true", "/profile"} {
		s.ok("GET"+panel+path, "")
	}
	s.ok("DELETE"+panel+"/memory/"+entry, "")
	s.refused(http.StatusServiceUnavailable, "UNAVAILABLE", "GET"+panel+"/skills", "")
	for path := range strings.FieldsSeq(`/ /health /metrics /openapi.json /api/session /v1/models /v1/models/companion /v1/traces
		/v1/usage /v1/mood /v1/continuity /v1/diary /v1/agenda /v1/care /v1/outbox /v1/days /v1/traces/` + trace) {
		s.ok("GET "+path, "")
	}
	reminder := "/v1/reminders/" + s.ok("POST /v1/reminders", `{"text":"交房租","at":"+48h","repeat":"monthly"}`).text("id")
	s.ok("PATCH "+reminder, `{"at":"+72h"}`)
	s.ok("GET /v1/reminders", "")
	s.ok("DELETE "+reminder, "")
	s.ok("GET "+s.ok("POST /api/links", "").text("path"), "")
}
