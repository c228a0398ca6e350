//go:build integration

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

const passPhrase = "薄荷汽水 7731"

// addPet puts dsh-pet in the web profile, as DSH's package manager would. Its code is
// copied, since that gets patched, and its pictures and films are linked.
func (h *harness) addPet() {
	is, from, to := is.New(h.t), module(h.t, "dsh-pet"), filepath.Join(h.home, "profiles/web/node_modules/dsh-pet")
	for _, dir := range []string{"lib", "runtime"} {
		is.NoErr(os.CopyFS(filepath.Join(to, dir), os.DirFS(filepath.Join(from, dir))))
	}
	for _, name := range []string{"package.json", "cordis.patch.yml"} {
		content, err := os.ReadFile(filepath.Join(from, name))
		is.NoErr(err)
		write(h.t, filepath.Join(to, name), string(content))
	}
	is.NoErr(os.Symlink(filepath.Join(from, "assets"), filepath.Join(to, "assets")))
	is.NoErr(os.Symlink(module(h.t, ""), filepath.Join(to, "node_modules")))
	write(h.t, filepath.Join(h.home, "profiles/web/package.json"), `{"name": "web", "dependencies": {"dsh-pet": "0.2.11"},
  "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", "dsh-pet"]}}}`)
	// On the web only and without the balance, it downloads nothing and asks no billing service.
	write(h.t, filepath.Join(h.home, "dsh-pet/main-config.json"), `{
  // 我的桌宠
  "pets": [{"id": "main", "name": "小蓝", "display": "web", "balanceEnabled": false, "whisperEnabled": true, "workStatusEnabled": true}]
}`)
}

// withPet returns a DSH with dsh-pet and a workspace with notes, and a companion that has no model of its own.
func withPet(t *testing.T, r release, upstream *modeltest.Server) (*harness, *companion) {
	h, c := r.harness(t, upstream.URL, "main", "key"), newCompanion(t, "")
	h.makeProfile("web")
	h.addPet()
	h.allowPet()
	for name, text := range map[string]string{
		"AGENTS.md":                         "Call the user captain. {{unknown}}",
		"memories/user/profile.md":          "用户住在青岛。",
		"memories/50-knowledge/bike.md":     "The bicycle lock's code is 4812.",
		"memories/.meta/identity-canary.md": "# 身份暗号\n\n暗号：`" + passPhrase + "`\n",
	} {
		write(t, filepath.Join(h.workspace, name), text)
	}
	return h, c
}

// tellPet types text into the real dsh-pet, and returns what it shows.
func (h *harness) tellPet(text string) string {
	h.t.Helper()
	_, answer, err := send(http.MethodPost, h.url+"/dsh-pet-7340/chat?pet=main", object{"text": text}, "Cookie", h.cookie)
	if err != nil || !gjson.Get(answer, "ok").Bool() {
		h.t.Fatalf("the pet said %v %s", err, answer)
	}
	return gjson.Get(answer, "reply").String()
}

// findings returns what `doctor` says of each part. It must find no fault.
func (c *companion) findings() map[string]gjson.Result {
	c.t.Helper()
	found := map[string]gjson.Result{}
	for line := range strings.Lines(c.run("doctor", "--json")) {
		found[gjson.Get(line, "part").String()] = gjson.Parse(line)
	}
	return found
}

// finding returns what `doctor` says of one part, whatever it finds in the others.
func (c *companion) finding(part string) gjson.Result {
	c.t.Helper()
	doctor := start(c.t, "", c.env, need(c.t, "COMPANION_BIN"), "doctor", "--json")
	<-doctor.exited
	return gjson.Get(doctor.said(), `..#(part=="`+part+`")`)
}

// steps returns a function that runs a subtest on the same DSH and companion.
func steps(t *testing.T, h *harness, c *companion) func(name string, test func(*is.I)) {
	return func(name string, test func(*is.I)) {
		t.Run(name, func(t *testing.T) {
			h.t, c.t = t, t
			test(is.New(t))
		})
		h.t, c.t = t, t
	}
}

func passed(f gjson.Result) bool { return f.Get("ok").Bool() && !f.Get("warning").Bool() }

func newest(req *model.Request) model.Message { return req.Messages[len(req.Messages)-1] }

func TestPetAnsweredDirectly(t *testing.T) { inEachDSH(t, petAnsweredDirectly) }

func petAnsweredDirectly(t *testing.T, r release) {
	upstream, working := newUpstream(t, nil), make(chan struct{})
	defer close(working)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		switch {
		case isAgentCall(req) && holds(req, "Work for a long time."):
			return modeltest.Reply{Chunks: []string{"On ", "it."}, Hold: working}
		case newest(req).Content() == "What is the pass phrase?" && holds(req, passPhrase):
			return modeltest.Say("It is " + passPhrase + ".")
		case isRehearsal(req):
			return modeltest.Learn(req)
		case holds(req, "speech bubble"):
			return modeltest.Say("Woof from the bubble.")
		case holds(req, `"intent"`):
			return modeltest.Say(`{"intent":"chat","queries":[]}`)
		}
		return modeltest.Say(draft)
	})
	lastPet := func() *model.Request {
		for _, req := range slices.Backward(upstream.Requests()) {
			if holds(req, "speech bubble") {
				return req
			}
		}
		return &model.Request{}
	}
	h, c := withPet(t, r, upstream)
	write(t, filepath.Join(h.home, "dsh-pet/memory.json"), `{"main":{"main":{"messages":[{"role":"user","content":"the pet's own history"},{"role":"assistant","content":"yes"}]}}}`)
	before := settings(t, h)
	setUp := []string{"dsh", "pet", "--home", h.home, "--workspace", h.workspace}
	c.run(setUp...)
	is.New(t).Equal(c.run(setUp...), "") // a second time changes nothing
	c.run("dsh", "workspace", h.workspace, "companion")
	c.run("dsh", "import")
	dsh := h.web()
	c.awaitDSH()
	run := steps(t, h, c)

	run("the pet recalls what a session heard, and the reverse", func(is *is.I) {
		h.say(h.session(h.workspace), "我的猫叫团子。")
		is.Equal(h.tellPet("我的猫叫什么？"), "Woof from the bubble.")
		is.True(holds(lastPet(), "团子"))
		is.True(holds(lastPet(), "青岛")) // the memory card
		is.True(!holds(lastPet(), "the pet's own history"))
		h.tellPet("My sister lives in Lisbon.")
		h.say(h.session(h.workspace), "Where does my sister live?")
		is.True(holds(lastAgentCall(h.t, upstream), "Lisbon"))
		is.Equal(lastAgentCall(h.t, upstream).Model, "main") // the default model is still the user's
	})
	run("imported notes are recalled", func(is *is.I) {
		is.True(!holds(lastPet(), "4812"))
		h.tellPet("What is the code of the bicycle lock?")
		is.True(holds(lastPet(), "4812"))
	})
	run("a whisper is not the user's", func(is *is.I) {
		said := c.said("user")
		_, answer, err := send(http.MethodGet, h.url+"/dsh-pet-7340/whisper/trigger?pet=main", nil, "Cookie", h.cookie)
		is.NoErr(err)
		is.Equal(gjson.Get(answer, "text").String(), "Woof from the bubble.")
		is.Equal(c.said("user"), said)
	})
	run("doctor passes with a borrowed model", func(is *is.I) {
		found := c.findings()
		is.True(passed(found["model"]) && passed(found["dsh"]) && passed(found["pet"]) && passed(found["notes"]))
		is.True(slices.ContainsFunc(upstream.Requests(), isRehearsal)) // DSH's model was tried on a real review
	})
	run("the reply shows over the work bubble", func(is *is.I) {
		busy, idle := h.session(h.workspace), h.session(h.workspace)
		h.rpc("session.prompt", object{"sessionId": busy, "mode": "queue", "content": []object{{"type": "text", "text": "Work for a long time."}}})
		chat, err := json.Marshal(h.slash(idle, "/chat Are you busy?"))
		is.NoErr(err)
		is.Equal(h.browse("bubble.mjs", h.link, string(chat), "Woof from the bubble."), `["Woof from the bubble."]`)

		sprite := filepath.Join(h.home, "profiles/web/node_modules/dsh-pet/runtime/electron-helper/sprite.js")
		is.Equal(h.browse("sprite.mjs", sprite, sprite+".bak-petllm"), "reply\nwork") // on the desktop too, and only with the patch
	})

	dsh.stop(syscall.SIGTERM)
	c.run("dsh", "uninstall", "--home", h.home)
	after := settings(t, h)
	if r == newDSH { // it keeps the key of its own login in that file
		credentials, err := os.ReadFile(filepath.Join(h.home, ".credentials.yaml"))
		is.New(t).True(err == nil && !strings.Contains(string(credentials), "PET_LLM_KEY"))
		delete(after, ".credentials.yaml")
	}
	is.New(t).Equal(after, before)
}

func TestPetAnsweredBySession(t *testing.T) { inEachDSH(t, petAnsweredBySession) }

func petAnsweredBySession(t *testing.T, r release) {
	var calls map[string]modeltest.Reply
	upstream := newUpstream(t, func(req *model.Request) (modeltest.Reply, bool) {
		if last := newest(req); last.Role == model.ToolResult {
			return modeltest.Say("Result: " + last.Content()), true
		}
		return callOn(calls)(req)
	})
	h, c := withPet(t, r, upstream)
	outside := filepath.Join(t.TempDir(), "diary.md")
	write(t, outside, "private words")
	write(t, filepath.Join(h.workspace, "other.txt"), "private words")
	write(t, filepath.Join(h.home, "AGENTS.md"), "private words")
	is.New(t).NoErr(os.Symlink(outside, filepath.Join(h.workspace, "memories/link.md")))
	call := func(name string, arguments object) modeltest.Reply {
		text, _ := json.Marshal(arguments)
		return modeltest.Call(name, string(text))
	}
	refused := map[string]modeltest.Reply{
		"Write a note.":     call("write", object{"file_path": "memories/new.md", "content": "x"}),
		"Edit a note.":      call("edit", object{"file_path": "memories/user/profile.md", "old_string": "青岛", "new_string": "x"}),
		"Read outside.":     call("read", object{"file_path": outside}),
		"Read beside.":      call("read", object{"file_path": "memories/../other.txt"}),
		"Read the link.":    call("read", object{"file_path": "memories/link.md"}),
		"Search outside.":   call("grep", object{"pattern": "private", "path": filepath.Dir(outside)}),
		"Search all of it.": call("grep", object{"pattern": "private"}),
	}
	calls = map[string]modeltest.Reply{
		"Find the code.":           call("grep", object{"pattern": "lock|private", "path": "memories"}),
		"What is the pass phrase?": call("read", object{"file_path": "memories/.meta/identity-canary.md"}),
		"Break.":                   modeltest.Fail(400, "no"),
	}
	for cue, reply := range refused {
		calls[cue] = reply
	}
	c.run("dsh", "pet", "--home", h.home, "--workspace", h.workspace, "--session", "--no-start")
	c.run("dsh", "workspace", h.workspace, "companion")
	c.serve()
	dsh := h.web()
	c.awaitDSH()
	run := steps(t, h, c)
	sessions := func() []gjson.Result {
		return h.rpc("session.list", object{}).Get(`items.#(` + r.pick("", "projections.values.") + `agentPreset=="pet-chat")#`).Array()
	}
	restart := func() {
		step := h.t
		h.t = t // DSH outlives the step
		dsh = h.web()
		h.t = step
		eventually(step, "the plugin", func() bool {
			_, models, _ := send(http.MethodGet, c.url+"/assistant-panel/api/models", nil, "Authorization", "Bearer "+c.token())
			return gjson.Get(models, "ok").Bool()
		})
	}
	cards := func() int { return strings.Count(modeltest.Prompt(lastAgentCall(h.t, upstream)), "# Memory card") }
	admin := func(path string) gjson.Result {
		_, answer, err := send(http.MethodPost, c.url+"/admin/"+path, nil, "Authorization", "Bearer "+c.token())
		is.New(h.t).NoErr(err)
		return gjson.Parse(answer)
	}

	run("one named session answers, with memory, AGENTS.md and the card", func(is *is.I) {
		h.say(h.session(h.workspace), "我的猫叫团子。")
		is.Equal(h.tellPet("我的猫叫什么？"), draft)
		req := lastAgentCall(h.t, upstream)
		is.True(holds(req, "团子") && holds(req, "Call the user captain.") && holds(req, "青岛"))
		is.True(len(req.Tools) == 3 && hasTool(req, "read") && hasTool(req, "glob") && hasTool(req, "grep"))
		h.tellPet("My sister lives in Lisbon.")
		is.Equal(cards(), 1) // it is sent once
		is.Equal(len(sessions()), 1)
		is.Equal(sessions()[0].Get("projections.values.title").String(), "Desktop pet")
		is.Equal(c.said("user"), []string{"我的猫叫团子。", "我的猫叫什么？", "My sister lives in Lisbon."})
		h.say(h.session(h.workspace), "Where does my sister live?")
		is.True(holds(lastAgentCall(h.t, upstream), "Lisbon"))
	})
	run("a refresh that changes the card sends it again", func(is *is.I) {
		is.True(!admin("memory/refresh").Get("changed").Bool())
		write(h.t, filepath.Join(h.workspace, "memories/00-inbox/live-context.md"), "正在写周报")
		is.True(admin("memory/refresh").Get("changed").Bool())
		h.tellPet("Hello.")
		is.True(cards() == 2 && holds(lastAgentCall(h.t, upstream), "正在写周报"))
	})
	run("it reads the notes and nothing else, and changes nothing", func(is *is.I) {
		is.True(strings.Contains(h.tellPet("Find the code."), "4812"))
		// The guard must hold by itself, so the permission is lifted.
		h.rpc("commands/execute", h.slash(sessions()[0].Get("sessionId").String(), "/permission workspace-write"))
		for cue := range refused {
			is.True(strings.Contains(h.tellPet(cue), "You can only read"))
		}
		is.True(!holds(lastAgentCall(h.t, upstream), "private words"))
		_, err := os.Stat(filepath.Join(h.workspace, "memories/new.md"))
		is.True(os.IsNotExist(err))
	})
	run("doctor has it open the canary", func(is *is.I) {
		found := c.findings()
		is.True(passed(found["notes"]) && strings.Contains(found["dsh"].Get("detail").String(), r.pick("0.1.0", "or later")))
	})
	run("it outlasts a restart of DSH on another port", func(is *is.I) {
		dsh.stop(syscall.SIGTERM)
		restart()
		is.Equal(h.tellPet("Still there?"), draft)
		is.True(len(sessions()) == 1 && cards() == 2)
	})
	run("a deleted session is made anew, with the card", func(is *is.I) {
		old := sessions()[0].Get("sessionId").String()
		dsh.stop(syscall.SIGTERM)
		is.NoErr(os.RemoveAll(filepath.Join(h.home, "sessions")))
		restart()
		is.Equal(h.tellPet("And now?"), draft)
		is.True(sessions()[0].Get("sessionId").String() != old && cards() == 1)
	})
	run("an error is told as one", func(is *is.I) {
		is.True(strings.Contains(h.tellPet("Break."), "ran into an error"))
	})
	run("a reset starts a new session", func(is *is.I) {
		before := len(sessions())
		admin("sessions/reset")
		is.Equal(h.tellPet("Hello again."), draft)
		is.Equal(len(sessions()), before+1)
	})
	run("a session whose model is pet-llm is refused", func(is *is.I) {
		for _, session := range sessions() {
			h.rpc("session.selectModel", object{"sessionId": session.Get("sessionId").String(), "provider": "pet-llm", "model": "xi"})
		}
		is.True(strings.Contains(h.tellPet("Who are you?"), "uses pet-llm"))
	})
}
