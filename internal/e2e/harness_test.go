//go:build integration

package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

// A harness is the real DSH with a home and a workspace of its own.
type harness struct {
	release
	t                       *testing.T
	home, workspace         string
	env                     []string
	defaultModel, providers string // as YAML
	url, link, cookie       string // of the web server, once started; the link signs in
}

// harness sets up a DSH whose default model is name at an OpenAI-style URL. It also has a model "other" there.
func (r release) harness(t *testing.T, url, name, key string) *harness {
	h := &harness{release: r, t: t, home: t.TempDir(), workspace: t.TempDir()}
	h.env = cleanEnv(t, "DSH_HOME="+h.home, "DSH_TELEMETRY_DISABLED=1", "LOCAL_KEY="+key)
	for _, service := range []string{"DEEPSEEK_BASE", "DEEPSEEK_SEARCH_BASE", "DSH_TELEMETRY_OTLP", "DSH_PRODUCT_ANALYTICS_OTLP"} {
		h.env = append(h.env, service+"_URL="+url) // so that nothing calls out
	}
	h.defaultModel = "{provider: local, model: " + name + "}"
	h.providers = fmt.Sprintf(`    providers:
      local: # a comment that must survive
        api: openai-completions
        baseURL: %s
        apiKeyEnv: LOCAL_KEY
        retryPolicy: {mode: normal, maxRetries: 0}
        models: [{id: %s}, {id: other}]
`, url, name)
	if r == oldDSH {
		write(t, filepath.Join(h.home, "settings.yaml"), "# 我的设置\nui-onboarding: {welcomeNoticeVersion: 2026-08-13.1}\n"+
			"agent-default-model: "+h.defaultModel+"\nllm-pi-ai:\n"+h.providers)
	}
	return h
}

func write(t *testing.T, path, content string) {
	t.Helper()
	is := is.New(t)
	is.NoErr(os.MkdirAll(filepath.Dir(path), 0o700))
	is.NoErr(os.WriteFile(path, []byte(content), 0o600))
}

// module returns the path of something that .ci/dsh/package.json installed.
func module(t *testing.T, name string) string {
	return filepath.Join(need(t, "COMPANION_TEST_DSH"), "node_modules", name)
}

// run runs dsh to its end, in the workspace.
func (h *harness) run(args ...string) string {
	h.t.Helper()
	program, env := h.command()
	return output(h.t, h.workspace, env, program, args...)
}

// makeProfile lets DSH create a profile, as its first start would.
func (h *harness) makeProfile(name string) {
	h.run("--profile", name, "--dump-config")
	h.configure(name)
}

// headless holds one turn in a new session and returns the reply.
func (h *harness) headless(text string) string {
	h.t.Helper()
	return h.run("--profile", "headless", text)
}

// web starts the web server and waits for it.
func (h *harness) web() *process {
	h.t.Helper()
	address := freeAddress(h.t)
	_, port, _ := net.SplitHostPort(address)
	h.url = "http://" + address
	program, env := h.command()
	p := start(h.t, h.workspace, env, program, "web", "--no-open", "--port", port)
	p.await(h.t, func() bool { return startUpLink.MatchString(p.said()) })
	h.link = startUpLink.FindStringSubmatch(p.said())[1]
	h.logIn()
	return p
}

var startUpLink = regexp.MustCompile(`dsh web: (http\S+)\s`)

// session creates a session in the folder dir.
func (h *harness) session(dir string) string {
	h.t.Helper()
	workspace := h.rpc("workspace.create", object{"path": dir}).Get("workspace.workspaceId").String()
	return h.rpc("session.create", object{"workspaceId": workspace}).Get("sessionId").String()
}

// events returns the data of a session's events of one type.
func (h *harness) events(session, kind string) []gjson.Result {
	h.t.Helper()
	return h.history(session).Get(`#(event.type=="` + kind + `")#.event.data`).Array()
}

func (h *harness) send(session, text string) {
	h.t.Helper()
	h.rpc("session.prompt", object{"sessionId": session, "mode": "queue", "content": []object{{"type": "text", "text": text}}})
}

// turn sends a message, and returns how its turn ended.
func (h *harness) turn(session, text string) gjson.Result {
	h.t.Helper()
	before := len(h.events(session, "turn/end"))
	h.send(session, text)
	eventually(h.t, "the turn's end", func() bool { return len(h.events(session, "turn/end")) > before })
	return h.events(session, "turn/end")[before].Get("reason")
}

// say holds one turn, which must complete, and returns the reply as DSH keeps it.
func (h *harness) say(session, text string) string {
	h.t.Helper()
	if reason := h.turn(session, text); reason.Get("kind").String() != "completed" {
		h.t.Fatalf("the turn ended with %s", reason)
	}
	replies := h.events(session, "assistant/message")
	return replies[len(replies)-1].Get(`message.content.#(type=="text").text`).String()
}

// isAgentCall tells a step of DSH's agent from titles and from the companion's own calls.
func isAgentCall(req *model.Request) bool { return len(req.Tools) > 2 }

// lastAgentCall returns the newest step of DSH's agent that reached the model.
func lastAgentCall(t *testing.T, upstream *modeltest.Server) (last *model.Request) {
	t.Helper()
	for _, req := range upstream.Requests() {
		if isAgentCall(req) {
			last = req
		}
	}
	if last == nil {
		t.Fatal("no agent call reached the model")
	}
	return last
}

// holds reports whether a request's messages hold text.
func holds(req *model.Request, text string) bool {
	return strings.Contains(modeltest.Prompt(req), text)
}
