//go:build integration

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"
	"github.com/openai/openai-go/v3"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/replyer"
)

const (
	draft     = "The note is about tea."
	rewritten = "Ooh, the note is about tea!"
)

// newUpstream returns DSH's model. It answers the companion's planner and replyer
// too, and gives the agent's steps to agent, or answers them with the draft.
func newUpstream(t *testing.T, agent func(*model.Request) (modeltest.Reply, bool)) *modeltest.Server {
	upstream := modeltest.NewServer(t)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		switch {
		case isAgentCall(req) && agent != nil:
			if reply, ok := agent(req); ok {
				return reply
			}
		case isRehearsal(req):
			return modeltest.Learn(req)
		case isRewrite(req):
			return modeltest.Reply{Chunks: []string{rewritten[:4], rewritten[4:]}}
		case holds(req, `"intent"`):
			return modeltest.Say(`{"intent":"chat","queries":[]}`)
		}
		return modeltest.Say(draft)
	})
	return upstream
}

// isRehearsal reports whether req is the review with which `doctor` tries a model.
func isRehearsal(req *model.Request) bool {
	return holds(req, "NEW MESSAGES") && holds(req, "allergic to shrimp")
}

func isRewrite(req *model.Request) bool {
	_, ok := replyer.DraftIn(req)
	return ok
}

// callOn answers the message that holds a cue with a tool call, unless that has been made.
func callOn(calls map[string]modeltest.Reply) func(*model.Request) (modeltest.Reply, bool) {
	return func(req *model.Request) (modeltest.Reply, bool) {
		for _, m := range slices.Backward(req.Messages) {
			for cue, reply := range calls {
				if m.Role == model.User && strings.HasSuffix(m.Content(), cue) {
					return reply, true
				}
			}
			if m.Role == model.Assistant {
				break
			}
		}
		return modeltest.Reply{}, false
	}
}

// withPlugin returns a DSH with the plugin in one profile, and a companion that has no model of its own.
func withPlugin(t *testing.T, r release, upstream *modeltest.Server, profile string, flags ...string) (*harness, *companion) {
	h, c := r.harness(t, upstream.URL, "main", "key"), newCompanion(t, "")
	h.makeProfile(profile)
	c.run(append([]string{"dsh", "install", "--home", h.home}, flags...)...)
	return h, c
}

func (c *companion) choose(session string, persona any) {
	c.t.Helper()
	c.api("POST", "/selection", object{"sessionId": session, "assistantId": persona})
}

func hasTool(req *model.Request, name string) bool {
	return slices.ContainsFunc(req.Tools, func(t model.Tool) bool { return t.Name == name })
}

// sendToolResult sends, as a client would, what its tool "weather" said. It reports whether that was answered.
func (c *companion) sendToolResult() bool {
	call := object{"id": "w1", "type": "function", "function": object{"name": "weather", "arguments": "{}"}}
	status, _, err := send("POST", c.url+"/v1/chat/completions", object{"model": "companion", "messages": []object{
		{"role": "user", "content": "How warm is it?"}, {"role": "assistant", "tool_calls": []object{call}},
		{"role": "tool", "tool_call_id": "w1", "content": "22 degrees"},
	}, "tools": []object{{"type": "function", "function": object{"name": "weather"}}}}, "Authorization", "Bearer "+c.token())
	return err == nil && status == http.StatusOK
}

// lendsToolResults reports whether the result of a client's own tool reaches the model that DSH lends.
func lendsToolResults(c *companion, upstream *modeltest.Server) bool {
	return c.sendToolResult() && slices.ContainsFunc(upstream.Requests(), func(req *model.Request) bool {
		return newest(req).Role == model.ToolResult && newest(req).Content() == "22 degrees"
	})
}

func TestPluginInDSH(t *testing.T) { inEachDSH(t, pluginInDSH) }

func pluginInDSH(t *testing.T, r release) {
	upstream := newUpstream(t, callOn(map[string]modeltest.Reply{
		"Read the note.": {Text: "Let me look.", ToolCalls: []model.ToolCall{{ID: "c1", Name: "read", Arguments: `{"file_path":"note.txt"}`}}},
		"Search for it.": modeltest.Call("recall_memory", `{"query":"猫"}`),
		"Never mention Zed.": modeltest.Call("change_memory",
			`{"action":"boundary","quote":"Never mention Zed","text":"Do not mention Zed","about":["Zed"]}`),
		"Use the skill.":    modeltest.Call("skill", `{"name":"brewing"}`),
		"I moved to Porto.": modeltest.Fail(400, "no"),
	}))
	h, c := withPlugin(t, r, upstream, "web")
	write(t, filepath.Join(h.workspace, "AGENTS.md"), "Indent with tabs.")
	write(t, filepath.Join(h.workspace, "note.txt"), "oolong")
	for _, name := range []string{"brewing", "baking"} {
		write(t, filepath.Join(h.workspace, ".dsh/skills", name, "SKILL.md"), "---\nname: "+name+"\ndescription: All on "+name+".\n---\nThe secret of "+name)
	}
	dsh := h.web()
	c.awaitDSH() // the plugin has started the sidecar
	id := c.api("POST", "/assistants", object{
		"name": "小茶", "personality": "Loves {{unknown}} teapots.", "skills": object{"brewing": false},
		"model":      object{"name": "local/other", "temperature": 0.25},
		"injections": []object{{"text": "Cats are sacred here.", "keywords": []string{"猫"}}},
	}).Get("id").String()
	open := func(t *testing.T, dir string) string {
		h.t, c.t = t, t
		session := h.session(dir)
		c.choose(session, id)
		return session
	}
	const fact = "我的猫叫团子，今年三岁。"

	t.Run("the persona applies and the exchange is recorded", func(t *testing.T) {
		is := is.New(t)
		is.Equal(h.say(open(t, h.workspace), fact), rewritten)
		req := lastAgentCall(t, upstream)
		is.True(holds(req, "teapots") && holds(req, "Cats are sacred here."))
		is.True(holds(req, "Indent with tabs.")) // DSH's own context stays
		is.Equal(req.Model, "other")
		is.Equal(*req.Temperature, 0.25)
		is.Equal(c.said("user"), []string{fact})
		is.Equal(c.said("assistant"), []string{rewritten})
		for _, req := range upstream.Requests() {
			is.True(!holds(req, "Create a concise title") || !holds(req, "teapots")) // the title call is left alone
		}
	})
	t.Run("another session of the workspace recalls it", func(t *testing.T) {
		is, session := is.New(t), open(t, h.workspace)
		h.say(session, "我的猫叫什么？")
		is.True(holds(lastAgentCall(t, upstream), "团子"))
		h.say(open(t, h.workspace), "Search for it.")
		messages := lastAgentCall(t, upstream).Messages
		result := messages[len(messages)-1]
		is.True(result.Role == model.ToolResult && strings.Contains(result.Content(), "团子"))
	})
	t.Run("the user sets a boundary", func(t *testing.T) {
		h.say(open(t, h.workspace), "Never mention Zed.")
		messages := lastAgentCall(t, upstream).Messages
		is.New(t).Equal(messages[len(messages)-1].Content(), "Done.")
	})
	t.Run("another workspace does not", func(t *testing.T) {
		h.say(open(t, t.TempDir()), "我的猫叫什么？")
		is.New(t).True(!holds(lastAgentCall(t, upstream), "团子"))
	})
	t.Run("a tool step is untouched and the reply is rewritten", func(t *testing.T) {
		is, session := is.New(t), open(t, h.workspace)
		is.Equal(h.say(session, "Read the note."), rewritten)
		step := h.events(session, "assistant/message")[0].Get("message.content")
		is.Equal(step.Get("0.text").String(), "Let me look.")
		is.Equal(step.Get("1.arguments").String(), `{"file_path":"note.txt"}`)
		is.True(holds(lastAgentCall(t, upstream), "oolong"))

		c.choose(session, nil)
		is.Equal(h.say(session, "Thanks."), draft)
		req := lastAgentCall(t, upstream)
		is.True(holds(req, rewritten))                                                                                     // the history holds what the user saw
		is.True(req.Model == "main" && req.Temperature == nil && !hasTool(req, "recall_memory") && !holds(req, "teapots")) // nothing lingers
	})
	t.Run("a skill that is switched off stays off", func(t *testing.T) {
		is := is.New(t)
		h.say(open(t, h.workspace), "Use the skill.")
		req := lastAgentCall(t, upstream)
		is.True(holds(req, "All on baking.") && holds(req, "switched off"))
		is.True(!holds(req, "All on brewing.") && !holds(req, "The secret of brewing"))
	})
	t.Run("what was said in a failed turn is kept", func(t *testing.T) {
		is.New(t).Equal(h.turn(open(t, h.workspace), "I moved to Porto.").Get("kind").String(), "error")
		eventually(t, "the message", func() bool { return slices.Contains(c.said("user"), "I moved to Porto.") })
	})
	t.Run("DSH lends its models and lists", func(t *testing.T) {
		is := is.New(t)
		h.t, c.t = t, t
		reply, err := c.client(c.token()).Chat.Completions.New(t.Context(), ask(openai.UserMessage("Hello from elsewhere.")))
		is.NoErr(err)
		is.Equal(reply.Choices[0].Message.Content, draft)
		is.Equal(c.api("GET", "/models", nil).Get(`models.#(provider=="local")#.model`).Raw, `["main","other"]`)
		is.Equal(c.api("GET", "/skills?cwd="+h.workspace, nil).Get(`skills.#(name=="baking").description`).String(), "All on baking.")
		is.True(strings.Contains(c.api("GET", "/workspaces", nil).Raw, h.workspace))
	})
	t.Run("a foreign page cannot use the sidebar's route", func(t *testing.T) {
		status, _, err := send("POST", h.url+"/companion/sidebar", object{}, "Cookie", h.cookie, "Origin", "http://other.example")
		is.New(t).True(err == nil && status == http.StatusForbidden)
	})
	t.Run("the settings section reaches personas and memory only", func(t *testing.T) {
		for path, want := range map[string]int{"/memory?global=true": 200, "/profile": 400, "/memory/../../../api/state": 400} {
			status, _, err := send("POST", h.url+"/companion/manage", object{"method": "GET", "path": path}, "Cookie", h.cookie)
			is.New(t).True(err == nil && status == want)
		}
	})
	t.Run("a lent model gets tool results", func(t *testing.T) {
		h.t, c.t = t, t
		is.New(t).True(lendsToolResults(c, upstream))
	})
	t.Run("the system mode says what becomes of DSH's prompt", func(t *testing.T) {
		is := is.New(t)
		system := func(mode string) string {
			session := open(t, h.workspace)
			c.api("PUT", "/assistants/"+id, object{"system_mode": mode})
			h.say(session, "Which mode?")
			messages := lastAgentCall(t, upstream).Messages
			is.True(!slices.ContainsFunc(messages[1:], func(m model.Message) bool { return m.Role == model.System }))
			return messages[0].Content()
		}
		own, persona, joined := system("keep"), system("replace"), system("append")
		is.True(!strings.Contains(own, "teapots") && strings.Contains(persona, "teapots"))
		is.True(!strings.Contains(persona, own[:40]))
		is.True(strings.HasPrefix(joined, own[:40]) && strings.HasSuffix(joined, persona))
	})
	t.Run("a preset that is chosen late can be excluded", func(t *testing.T) {
		session := open(t, h.workspace)
		c.run("config", "set", "dsh.exclude", "minimal")
		h.selectPreset(session, "minimal")
		eventually(t, "the setting to apply", func() bool { return h.say(session, "Leave me alone.") == draft })
	})

	h.t, c.t = t, t
	dsh.stop(syscall.SIGTERM)
	eventually(t, "the sidecar to stop with DSH", func() bool { return !c.up() })
}

func TestImportAfterThePlugin(t *testing.T) { inEachDSH(t, importAfterThePlugin) }

func importAfterThePlugin(t *testing.T, r release) {
	is := is.New(t)
	h, c := withPlugin(t, r, newUpstream(t, nil), "web")
	dsh := h.web()
	c.awaitDSH()
	session := h.session(h.workspace)
	h.say(session, "before the persona")
	c.choose(session, "companion")
	h.say(session, "我的猫叫团子。")
	fork := h.rpc("session.fork", object{"sessionId": session}).Get("sessionId").String()
	h.say(fork, "in the fork")
	dsh.stop(syscall.SIGTERM)

	for range 2 {
		c.run("import", h.home)
		is.Equal(slices.Sorted(slices.Values(c.said("user"))), []string{"before the persona", "in the fork", "我的猫叫团子。"})
		is.Equal(len(c.said("assistant")), 3)
	}
}

// With no persona, and with the sidecar killed, the model gets exactly what it gets without the plugin.
func TestPluginLeavesDSHAlone(t *testing.T) {
	is, upstream := is.New(t), newUpstream(t, nil)
	h, c := oldDSH.harness(t, upstream.URL, "main", "key"), newCompanion(t, "")
	request := func() string {
		is.Equal(h.headless("你好"), draft)
		data, err := json.Marshal(lastAgentCall(t, upstream))
		is.NoErr(err)
		return string(data)
	}
	native, before := request(), settings(t, h)

	c.run("dsh", "install", "--home", h.home, "--no-start")
	is.Equal(c.run("dsh", "install", "--home", h.home, "--no-start"), "") // a second install changes nothing
	sidecar := c.serve()
	is.True(request() == native) // no persona is chosen
	is.Equal(len(c.said("user")), 0)

	c.run("dsh", "workspace", h.workspace, "companion")
	is.Equal(h.headless("hello"), rewritten) // the plugin is really there
	sidecar.stop(syscall.SIGKILL)
	is.True(request() == native)

	c.run("dsh", "uninstall", "--home", h.home)
	is.Equal(settings(t, h), before)
	is.True(request() == native)
	is.Equal(c.said("user"), []string{"hello"}) // the data stays
}

// settings returns a hash of every file of DSH's that a set-up may touch.
func settings(t *testing.T, h *harness) map[string]string {
	t.Helper()
	files, home := map[string]string{}, os.DirFS(h.home)
	for _, root := range []string{"settings.yaml", "profiles", ".credentials.yaml", ".agent-presets", "dsh-pet/main-config.json"} {
		if _, err := fs.Stat(home, root); err != nil {
			continue
		}
		is.New(t).NoErr(fs.WalkDir(home, root, func(name string, d fs.DirEntry, err error) error {
			if err != nil || !d.Type().IsRegular() {
				return err
			}
			data, err := fs.ReadFile(home, name)
			files[name] = fmt.Sprintf("%x", sha256.Sum256(data))
			return err
		}))
	}
	return files
}

func TestSidecarKilledInMidTurn(t *testing.T) {
	is, release := is.New(t), make(chan struct{})
	upstream := newUpstream(t, nil)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		if isRewrite(req) {
			return modeltest.Reply{Chunks: []string{"Ooh, the note is about tea. ", "Nice."}, Hold: release}
		}
		return modeltest.Say(draft)
	})
	defer close(release)
	h, c := withPlugin(t, oldDSH, upstream, "web", "--no-start")
	sidecar := c.serve()
	h.web()
	c.awaitDSH()
	session := h.session(h.workspace)
	c.choose(session, "companion")
	go func() {
		for n := 1; upstream.WaitCalls(t.Context(), n) == nil; n++ {
			if isRewrite(upstream.Requests()[n-1]) {
				sidecar.stop(syscall.SIGKILL)
			}
		}
	}()
	is.Equal(h.say(session, "What is in the note?"), draft) // the draft stands, whole
	is.True(!c.up())
	is.Equal(h.say(session, "And now?"), draft)
}

func TestQuittingDSHInMidTurnLosesNothingOnWindows(t *testing.T) {
	t.Parallel()
	is, asked, release := is.New(t), make(chan struct{}, 8), make(chan struct{})
	upstream := newUpstream(t, nil)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		if isAgentCall(req) && holds(req, "关火") {
			asked <- struct{}{}
			return modeltest.Reply{Text: draft, Wait: release}
		}
		return modeltest.Say(draft)
	})
	defer close(release)
	h, c := withPlugin(t, oldDSH, upstream, "web")
	hook, err := filepath.Abs("testdata/kill-outright.cjs")
	is.NoErr(err)
	h.env = append(h.env, `NODE_OPTIONS=--require "`+hook+`"`)
	dsh := h.web()
	c.awaitDSH()
	session := h.session(h.workspace)
	c.choose(session, "companion")
	h.say(session, "I keep bees.")
	h.send(session, "记得关火")
	<-asked
	dsh.stop(syscall.SIGTERM)
	eventually(t, "the sidecar to end", func() bool { return !c.up() })
	is.Equal(c.said("user"), []string{"I keep bees.", "记得关火"})
}

// The tarball is what users of the desktop application add. Here DSH's own command adds it.
func TestTarball(t *testing.T) {
	is, upstream := is.New(t), newUpstream(t, nil)
	h, c := oldDSH.harness(t, upstream.URL, "main", "key"), newCompanion(t, "")
	tarball := c.run("dsh", "install", "--home", h.home) // with no profile yet, it writes one
	h.run("plugin", "--profile", "headless", "add", "--offline", tarball)
	c.run("dsh", "workspace", h.workspace, "companion")
	is.Equal(h.headless("hello"), rewritten)

	// Our own install takes over from it, and survives DSH's package manager.
	c.run("dsh", "install", "--home", h.home)
	h.run("plugin", "--profile", "headless", "install", "--offline")
	is.Equal(h.headless("hello again"), rewritten)
	is.Equal(c.said("user"), []string{"hello", "hello again"})
}

// browse runs a script of testdata, which may drive Chromium, and returns what it printed.
func (h *harness) browse(script string, args ...string) string {
	h.t.Helper()
	env := cleanEnv(h.t, "CHROMIUM="+need(h.t, "CHROMIUM"), "PLAYWRIGHT="+module(h.t, "playwright-core/index.mjs"))
	return output(h.t, "", env, "node", append([]string{"testdata/" + script}, args...)...)
}

func TestSidebarInChromium(t *testing.T) { inEachDSH(t, sidebarInChromium) }

func sidebarInChromium(t *testing.T, r release) {
	is, upstream := is.New(t), newUpstream(t, nil)
	h, c := withPlugin(t, r, upstream, "web")
	h.web()
	c.awaitDSH()
	card := object{"name": "<b>小茶</b>", "quick_replies": []object{{"label": "Tea?", "text": "What is in the note?"}}}
	id := c.api("POST", "/assistants", card).Get("id").String()
	h.session(h.workspace)

	is.Equal(h.browse("sidebar.mjs", h.link, "<b>小茶</b>", "Tea?", rewritten), c.url+" 200") // the settings section opens the panel, signed in
	is.Equal(c.said("user")[0], "What is in the note?")
	edited := c.api("GET", "/assistants/"+id, nil)
	is.Equal(edited.Get("personality").String(), "爱喝乌龙茶")
	is.Equal(edited.Get("quick_replies.0.label").String(), "Tea?") // what the form does not show stays
	is.Equal(c.api("GET", "/memory?cwd="+h.workspace, nil).Get("entries.#.content").Raw, `["我住在厦门"]`)
}

// example builds one of the programs in examples.
func example(t *testing.T, name string) string {
	program := filepath.Join(t.TempDir(), name)
	output(t, "", os.Environ(), "go", "build", "-o", program, "../../examples/"+name)
	return program
}

func TestSidecarExample(t *testing.T) {
	h, c := withPlugin(t, oldDSH, newUpstream(t, nil), "headless", "--no-start")
	c.run("dsh", "workspace", h.workspace, "companion")
	start(t, "", cleanEnv(t), example(t, "sidecar"), "-data", c.data, "-listen", strings.TrimPrefix(c.url, "http://")).await(t, c.up)
	is.New(t).Equal(h.headless("hello"), rewritten)
}

// Review has no model of its own either. Its job waits while DSH is closed.
func TestReviewBorrowsDSHsModel(t *testing.T) {
	t.Parallel() // it mostly waits
	inEachDSH(t, reviewBorrowsDSHsModel)
}

func reviewBorrowsDSHsModel(t *testing.T, r release) {
	upstream := modeltest.NewServer(t)
	upstream.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Say(`{"ops":[{"summary":"用户对花生过敏","quote":"我对花生过敏"}]}`)
	})
	h, c := withPlugin(t, r, upstream, "web", "--no-start")
	for _, setting := range [][2]string{{"batch", "1"}, {"quiet", "1s"}} {
		c.run("config", "set", "review."+setting[0], setting[1])
	}
	c.serve()
	status, _, err := send("POST", c.url+"/v1/ingest", object{"messages": []object{{"text": "我对花生过敏"}}}, "Authorization", "Bearer "+c.token())
	is.New(t).True(err == nil && status == http.StatusOK)
	eventually(t, "the job to wait", func() bool { return strings.Contains(c.run("review", "jobs"), "DSH is not running") })
	h.web()
	eventually(t, "the memory", func() bool { return strings.Contains(c.run("memory", "list"), "用户对花生过敏") })
}
