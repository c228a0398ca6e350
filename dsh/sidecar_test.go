package dsh_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

const api = dsh.APIPath

type fixture struct {
	t       *testing.T
	store   *memory.Store
	view    memory.View // of the caller
	handler http.Handler
}

func (f *fixture) Authenticate(*http.Request) (memory.View, error) { return f.view, nil }

func newFixture(t *testing.T, opts *dsh.Options) *fixture {
	t.Helper()
	store, err := memory.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"), nil)
	is.New(t).NoErr(err)
	t.Cleanup(func() { store.Close() })
	engine := companion.New(modeltest.NewModel(), store, nil)
	f := &fixture{t: t, store: store, view: memory.Scope{Owner: "小林"}.Everything()}
	s := server.New(func() server.Backend { return server.Backend{Engine: engine} }, f, nil)
	sidecar := dsh.NewSidecar(func() *companion.Engine { return engine }, store, "小林", opts)
	s.Handle(dsh.PluginPath, sidecar)
	s.Handle(dsh.APIPath, sidecar)
	f.handler = s
	return f
}

func (f *fixture) call(method, path, body string) (int, gjson.Result) {
	w := httptest.NewRecorder()
	f.handler.ServeHTTP(w, httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)))
	return w.Code, gjson.Parse(w.Body.String())
}

// data makes a call that must succeed.
func (f *fixture) data(method, path, body string) gjson.Result {
	f.t.Helper()
	status, answer := f.call(method, path, body)
	if status != http.StatusOK || !answer.Get("ok").Bool() {
		f.t.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	return answer.Get("data")
}

// turn holds a turn as the plugin does, and returns the text that the model was given.
func (f *fixture) turn(session, cwd, text string) string {
	f.t.Helper()
	f.data("POST", api+"selection", `{"sessionId":"`+session+`","assistantId":"companion"}`)
	plan := f.data("POST", "/dsh/prepare", `{"session":"`+session+`","cwd":"`+cwd+`","id":"m1","text":"`+text+`"}`)
	_, last := f.call("POST", "/dsh/finish", `{"draft":"好","turn":`+plan.Get("turn").Raw+`}`)
	is.New(f.t).Equal(last.Raw, `{"text":"好"}`+"\n")
	return plan.Get("user").String()
}

func TestSharing(t *testing.T) {
	for sharing, want := range map[dsh.Sharing][2]bool{"": {true, false}, dsh.PerSession: {false, false}, dsh.Global: {true, true}} {
		is, f := is.New(t), newFixture(t, &dsh.Options{Sharing: sharing})
		f.data("POST", api+"memory", `{"content":"猫粮在柜子里"}`)
		f.turn("first", "/a", "我的猫叫团子")
		same, other := f.turn("second", "/a/", "我的猫叫什么"), f.turn("third", "/b", "我的猫叫什么，猫粮在哪")
		is.Equal([2]bool{strings.Contains(same, "团子"), strings.Contains(other, "团子")}, want)
		is.True(strings.Contains(other, "柜子")) // global memory is read everywhere
	}
}

func TestTurnsThatAreLeftAlone(t *testing.T) {
	is, f := is.New(t), newFixture(t, &dsh.Options{Exclude: []string{"code", "schedule"}})
	plan := func(more string) gjson.Result { return f.data("POST", "/dsh/prepare", `{"session":"s"`+more+`}`) }
	is.Equal(plan(`,"text":"hi"`).Raw, "null") // no persona is chosen
	f.data("POST", api+"selection", `{"sessionId":"s","assistantId":"companion"}`)
	for _, more := range []string{`,"preset":"code"`, `,"preset":"pet-chat"`, `,"plugins":["schedule"]`} {
		is.Equal(plan(`,"text":"hi"`+more).Raw, "null")
	}
	notice := plan(`,"plugins":["tool-jobs"]`)
	is.True(notice.Get("system").String() != "" && !notice.Get("turn").Exists()) // in character, with nothing to record
}

func TestAssistants(t *testing.T) {
	is, f := is.New(t), newFixture(t, nil)
	id := f.data("POST", api+"assistants", `{"name":"小茶","style":"简短","model":{"temperature":0,"max_tokens":99}}`).Get("id").String()
	f.data("PUT", api+"assistants/"+id, `{"style":null,"model":{"max_tokens":50},"private_memory":true}`)
	card := f.data("GET", api+"assistants/"+id, "")
	is.Equal(card.Get("[name,style,model]").Raw, `["小茶",{"temperature":0,"max_tokens":50}]`)
	status, _ := f.call("PUT", api+"assistants/"+id, `{"version":1,"style":"from a stale page"}`)
	is.Equal(status, http.StatusConflict)

	is.Equal(f.data("POST", api+"selection", `{"sessionId":"s","assistantId":"小茶"}`).Get("assistantId").String(), id)
	f.data("POST", api+"memory?assistantId="+id, `{"content":"只告诉小茶"}`)
	is.Equal(f.data("GET", api+"memory?global=true", "").Get("entries").Raw, "[]")
	is.Equal(f.data("GET", api+"memory?global=false&assistantId="+id, "").Get("entries.0.content").String(), "只告诉小茶")
	plan := f.data("POST", "/dsh/prepare", `{"session":"s","cwd":"/a","text":"一个秘密"}`)
	f.data("POST", "/dsh/abandon", `{"turn":`+plan.Get("turn").Raw+`}`)

	f.data("DELETE", api+"assistants/"+id, "")
	is.Equal(f.data("GET", api+"selection?sessionId=s", "").Get("assistantId").Raw, "null")
	for m, err := range f.store.Messages(t.Context(), f.view, memory.MessageQuery{}) {
		t.Errorf("%q outlived its persona (%v)", m.Text, err)
	}
}

func TestAnEntryKeepsAnsweringToItsFirstID(t *testing.T) {
	is, f := is.New(t), newFixture(t, nil)
	route := api + "memory/" + f.data("POST", api+"memory", `{"content":"住在杭州"}`).Get("id").String()
	f.data("PUT", route, `{"content":"住在上海"}`)
	f.data("PUT", route, `{"content":"住在厦门"}`)
	is.Equal(f.data("GET", api+"memory", "").Get("entries.#.content").Raw, `["住在厦门"]`)
	f.data("DELETE", route, "")
	for m, err := range f.store.Memories(t.Context(), f.view, memory.MemoryQuery{}) {
		t.Errorf("%q is left (%v)", m.Summary, err)
	}
}

func TestMemoryAndProfile(t *testing.T) {
	is, f := is.New(t), newFixture(t, &dsh.Options{DataDir: "here"})
	id := f.data("POST", api+"memory?cwd=/a", "\uFEFF"+`{"content":"住在杭州"}`).Get("id").String()
	id = f.data("PUT", api+"memory/"+id, `{"content":"住在上海"}`).Get("id").String()
	is.Equal(f.data("GET", api+"memory?cwd=/a", "").Get("entries.#.content").Raw, `["住在上海"]`)
	f.data("DELETE", api+"memory/"+id, "")
	is.Equal(f.data("GET", api+"memory?cwd=/a", "").Get("entries").Raw, "[]")

	f.data("PUT", api+"profile", `{"userName":"小林","locale":"zh"}`)
	f.data("PUT", api+"profile", `{"timezone":"Asia/Shanghai","dataDir":"here"}`)
	is.Equal(f.data("GET", api+"profile", "").Raw, `{"userName":"小林","locale":"zh","timezone":"Asia/Shanghai","dataDir":"here"}`)
}

func TestRefusals(t *testing.T) {
	f := newFixture(t, nil)
	for _, tc := range []struct{ call, body, want string }{
		{"POST " + api + "assistants", `{}`, "400 BAD_REQUEST"},
		{"POST " + api + "assistants", `{"name":"a","persnality":"x"}`, "400 BAD_REQUEST"},
		{"POST " + api + "assistants", `[`, "400 BAD_REQUEST"},
		{"DELETE " + api + "assistants/companion", ``, "409 CONFLICT"},
		{"GET " + api + "assistants/nobody", ``, "404 NOT_FOUND"},
		{"GET " + api + "selection", ``, "400 BAD_REQUEST"},
		{"POST " + api + "selection", `{"sessionId":"s","assistantId":"nobody"}`, "404 NOT_FOUND"},
		{"POST " + api + "memory", `{"content":" "}`, "400 BAD_REQUEST"},
		{"DELETE " + api + "memory/none", ``, "404 NOT_FOUND"},
		{"PUT " + api + "profile", `{"timezone":"Mars/Olympus"}`, "400 BAD_REQUEST"},
		{"PUT " + api + "profile", `{"dataDir":"elsewhere"}`, "400 BAD_REQUEST"},
		{"GET " + api + "models", ``, "503 UNAVAILABLE"},
		{"GET " + api + "nothing", ``, "404 NOT_FOUND"},
		{"POST /dsh/attach", `{"protocol":0,"url":"http://127.0.0.1:1"}`, "400 BAD_REQUEST"},
		{"POST /dsh/attach", `{"protocol":1,"url":"http://dsh.example:1"}`, "400 BAD_REQUEST"},
		{"POST /dsh/finish", `{"draft":"x","turn":{"view":{"scope":{"owner":"阿杰"}}}}`, "400 BAD_REQUEST"},
	} {
		method, path, _ := strings.Cut(tc.call, " ")
		if status, answer := f.call(method, path, tc.body); strconv.Itoa(status)+" "+answer.Get("error.code").String() != tc.want {
			t.Errorf("%s %s: got %d %s, want %s", tc.call, tc.body, status, answer, tc.want)
		}
	}
}

func TestOnlyTheOwnerIsServed(t *testing.T) {
	f := newFixture(t, nil)
	narrow := f.view
	narrow.Deny = memory.Sensitive
	for _, f.view = range []memory.View{narrow, narrow.Scope.View(), memory.Scope{Owner: "阿杰"}.Everything()} {
		status, _ := f.call("GET", api+"memory", "")
		is.New(t).Equal(status, http.StatusForbidden)
	}
}

func TestLink(t *testing.T) {
	is, link := is.New(t), new(dsh.Link)
	req := &model.Request{Messages: []model.Message{
		{Role: model.System, Text: "be brief"},
		{Role: model.Assistant, ToolCalls: []model.ToolCall{{ID: "c1", Name: "look"}}},
		{Role: model.ToolResult, ToolCallID: "c1", Text: "猫"},
	}}
	generate := func() (*model.Response, error) { return link.Generate(t.Context(), req, nil) }
	_, err := generate()
	is.True(errors.Is(err, dsh.ErrClosed) && errors.Is(err, model.ErrUnreachable))

	answers, asked := make(chan string, 1), make(chan string, 3)
	plugin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		asked <- string(body)
		_, _ = io.WriteString(w, <-answers)
	}))
	defer plugin.Close()
	newFixture(t, &dsh.Options{Link: link}).data("POST", "/dsh/attach", `{"protocol":1,"url":"`+plugin.URL+`","web":"`+plugin.URL+`"}`)
	is.Equal(link.Address(), plugin.URL)

	const text = `{"type":"text-delta","text":"喵"}`
	answers <- text + `{"type":"usage","usage":{"inputTokens":3,"cacheReadTokens":4,"outputTokens":1}}{"type":"finish","reason":{"kind":"stop"}}`
	resp, err := generate()
	is.NoErr(err)
	is.Equal(resp.Message.Text, "喵")
	is.Equal(resp.Usage, model.Usage{Input: 7, Cached: 4, Output: 1})
	is.Equal(gjson.Get(<-asked, "[system,messages.1.content.0.toolCallId]").Raw, `["be brief","c1"]`)

	answers <- text
	_, err = generate()
	is.True(errors.Is(err, model.ErrCut))
	answers <- `{"type":"finish","reason":{"kind":"error","failure":{"code":"RATE_LIMIT"}}}`
	_, err = generate()
	refusal, ok := errors.AsType[*model.StatusError](err)
	is.True(ok && refusal.Temporary())

	plugin.Close()
	_, err = generate()
	is.True(errors.Is(err, dsh.ErrClosed) && !link.Connected())
}
