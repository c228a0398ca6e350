package dsh_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// A fakeDSH is the web server of either generation, as far as the pet uses it.
type fakeDSH struct {
	*httptest.Server
	later bool

	mu       sync.Mutex
	token    string
	sessions map[string][]object // their events
	created  int
	prompts  []string // each that was run
	provider string
	presets  []object
	end      object        // the reason with which turns end; if nil, they run until finish
	missing  string        // a call that this release lacks
	dropOnce bool          // cut the connection after taking the next prompt
	prompted chan struct{} // gets a value for each prompt
}

func newFakeDSH(t *testing.T, later bool) *fakeDSH {
	f := &fakeDSH{later: later, token: "first", sessions: map[string][]object{}, provider: "deepseek",
		presets: []object{{"id": "standard"}, {"id": "pet-chat"}}, end: object{"kind": "completed"}, prompted: make(chan struct{}, 100)}
	f.Server = httptest.NewServer(f)
	t.Cleanup(f.Close)
	return f
}

// link returns what DSH prints when it starts.
func (f *fakeDSH) link() string {
	if f.later {
		return f.URL + "/?token=" + f.token
	}
	return f.URL
}

// with runs change between two calls.
func (f *fakeDSH) with(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *fakeDSH) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r.Method == http.MethodGet && r.URL.Query().Get("token") == f.token {
		http.SetCookie(w, &http.Cookie{Name: "dsh-auth-1f", Value: f.token, Path: "/"})
		http.Redirect(w, r, "/", http.StatusSeeOther)
		return
	}
	if cookie, err := r.Cookie("dsh-auth-1f"); f.later && (err != nil || cookie.Value != f.token) {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	data, _ := io.ReadAll(r.Body)
	body, method := gjson.ParseBytes(data), strings.TrimPrefix(r.URL.Path, "/api/")
	value, code := f.call(method, body)
	if value == nil && code == "" || method == f.missing || body.Get("method").String() != method {
		http.NotFound(w, r)
		return
	}
	if strings.HasSuffix(method, "prompt") && f.dropOnce {
		f.dropOnce = false
		panic(http.ErrAbortHandler)
	}
	if method == "session/projections" && code == "session/not-found" {
		code = "" // it answers null
	}
	result := object{"ok": code == "", "value": value, "error": object{"code": code}}
	_ = json.NewEncoder(w).Encode(object{"type": "server-response", "result": result})
}

// call returns a value, or an error's code, or neither for an unknown method.
func (f *fakeDSH) call(method string, body gjson.Result) (value object, code string) {
	args, id, notFound, attachments := body.Get("payload"), body.Get("rpcId").String(), "session-not-found", "images"
	if f.later {
		args, notFound, attachments = args.Get("args.request"), "session/not-found", "submittedAttachments"
		id = args.Get("requestId").String()
	}
	spelled := func(old, later string) string { return map[bool]string{false: old, true: later}[f.later] }
	session := args.Get("sessionId").String() + args.Get("address.sessionId").String()
	events, known := f.sessions[session]
	if session != "" && !known {
		return nil, notFound
	}
	switch method {
	case spelled("host.describe", "none"):
		return object{}, ""
	case spelled("agentPreset.list", "agentPresets/list"):
		return object{"presets": f.presets}, ""
	case spelled("workspace.create", "workspace/create"):
		return object{"workspace": object{"workspaceId": args.Get("path").String()}}, ""
	case spelled("session.create", "session/create"):
		if args.Get("agentPreset").String() != "pet-chat" || args.Get("workspaceId").String() == "" {
			return nil, "bad-request"
		}
		f.created++
		f.sessions[fmt.Sprint("s", f.created)] = []object{}
		return object{"sessionId": fmt.Sprint("s", f.created)}, ""
	case "commands/execute":
		if !body.Get("payload.args." + attachments).IsArray() {
			return nil, "bad-request"
		}
		return object{"result": object{"kind": "success"}}, ""
	case spelled("session.rename", "session/rename"):
		return object{}, ""
	case spelled("session.models", "session/projections"):
		route := object{"provider": f.provider}
		if f.later {
			return object{"asOfSeq": len(events), "values": object{"modelSelection": object{"next": route}}}, ""
		}
		return object{"current": route}, ""
	case spelled("session.history", "session/page"):
		return object{spelled("events", "records"): events}, ""
	case spelled("session.cancel", "session/cancel"):
		f.log(session, "turn/end", object{"reason": object{"kind": "aborted"}})
		return object{}, ""
	case spelled("session.prompt", "session/prompt"):
		if id == "" {
			return nil, "bad-request"
		}
		f.run(session, id, args.Get("content.0.text").String())
		return object{"accepted": true}, ""
	}
	return nil, ""
}

func (f *fakeDSH) log(session, kind string, data object) {
	f.sessions[session] = append(f.sessions[session], object{"event": object{"type": kind, "seq": len(f.sessions[session]) + 1, "data": data}})
}

func (f *fakeDSH) run(session, id, text string) {
	f.prompts = append(f.prompts, text)
	f.prompted <- struct{}{}
	message := object{"source": object{"kind": "user", "rpcId": id}}
	f.log(session, "agent/inbox/spliced", object{"inserted": []object{message}})
	f.log(session, "turn/start", nil)
	if f.end["kind"] != "blocked" {
		f.log(session, "user/message", message)
	}
	if f.end != nil {
		f.finish(session, f.end)
	}
}

func (f *fakeDSH) finish(session string, reason object) {
	if reason["kind"] == "completed" {
		for _, text := range []string{"让我看看", fmt.Sprint("回答", len(f.prompts))} {
			f.log(session, "assistant/message", object{"message": object{"content": []object{{"type": "reasoning", "text": "hm"}, {"type": "text", "text": text}}}})
		}
	}
	f.log(session, "turn/end", object{"reason": reason})
}
