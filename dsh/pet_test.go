package dsh_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/dsh"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

type petFixture struct {
	*fixture
	*dsh.Pet
	model     *modeltest.Model
	workspace string
}

func newPet(t *testing.T, opts dsh.PetOptions) *petFixture {
	f := &petFixture{fixture: newFixture(t, nil), model: modeltest.NewModel(), workspace: t.TempDir()}
	f.model.Respond(func(*model.Request) modeltest.Reply { return modeltest.Say("汪") })
	write(t, f.workspace, "memories/user/profile.md", "用户住在青岛")
	opts.Workspace = f.workspace
	engine := companion.New(f.model, f.store, &companion.Options{Hosts: []companion.Host{dsh.Host{}}})
	f.Pet = dsh.NewPet(func() *companion.Engine { return engine }, f.store, "小林", &opts)
	s := server.New(func() server.Backend { return server.Backend{Engine: engine} }, f.fixture, nil)
	s.Handle(dsh.RefreshRoute, f.Pet)
	s.Handle(dsh.ResetRoute, f.Pet)
	f.handler = s
	return f
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	is.New(t).NoErr(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

// petInput returns a request as dsh-pet makes it.
func petInput(view memory.View, text string) companion.Input {
	return companion.Input{View: &view, Request: &model.Request{Model: "xi", Messages: []model.Message{
		{Role: model.System, Text: "你是蓝发小女仆"}, {Role: model.User, Text: "its own history"}, {Role: model.Assistant, Text: "yes"}, {Role: model.User, Text: text}}}}
}

func (f *petFixture) tell(text string) string {
	f.t.Helper()
	reply, err := f.Chat(f.t.Context(), petInput(f.View(), text), nil)
	is.New(f.t).NoErr(err)
	return reply.Text
}

// stored returns all that the owner's memory holds as said.
func (f *fixture) stored() (texts []string) {
	for m, err := range f.store.Messages(f.t.Context(), memory.Scope{Owner: "小林"}.Everything(), memory.MessageQuery{}) {
		is.New(f.t).NoErr(err)
		texts = append(texts, m.Text)
	}
	return texts
}

func TestPetKeepsOnlyWhatTheUserTyped(t *testing.T) {
	is, f := is.New(t), newPet(t, dsh.PetOptions{})
	f.tell("你好\n\n[配图] 可选表情包：开心")
	sent := modeltest.Prompt(f.model.Last())
	is.True(strings.Contains(sent, "青岛") && strings.Contains(sent, "表情包：开心"))
	is.True(!strings.Contains(sent, "its own history") && !strings.Contains(sent, "小女仆"))
	is.Equal(f.tell("随便说一句日常碎碎念，一句就好，20 字以内。"), "汪")
	is.Equal(f.stored(), []string{"你好", "汪"})
}

func TestOtherCallersGetNoCardAndNoSession(t *testing.T) {
	host := newFakeDSH(t, false)
	is, f := is.New(t), newPet(t, dsh.PetOptions{Session: true, URL: host.link()})
	for _, view := range []memory.View{token.PetView(memory.Scope{Owner: "小林"}), token.PetView(memory.Scope{Owner: "阿杰", Pool: f.View().Scope.Pool})} {
		_, err := f.Chat(t.Context(), petInput(view, "你好"), nil)
		is.NoErr(err)
		is.True(!strings.Contains(modeltest.Prompt(f.model.Last()), "青岛"))
	}
	is.Equal(len(host.prompted), 0)
	f.view = f.View()
	status, _ := f.call("POST", "/admin/memory/refresh", "")
	is.Equal(status, http.StatusForbidden)
}

func TestAnAgentCannotUseThePetsModel(t *testing.T) {
	f := newPet(t, dsh.PetOptions{})
	in := petInput(f.View(), "你好")
	in.Request.Tools = []model.Tool{{Name: "read"}}
	_, err := f.Chat(t.Context(), in, nil)
	is.New(t).True(err != nil && strings.Contains(err.Error(), "desktop pet only"))
}

func TestPetIsToldInTime(t *testing.T) {
	for text, limit := range map[string]time.Duration{"在吗": time.Minute, "随便说一句日常碎碎念": 30 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			silent := model.Func(func(ctx context.Context, _ *model.Request, _ func(model.Delta) error) (*model.Response, error) {
				<-ctx.Done()
				return nil, ctx.Err()
			})
			engine := companion.New(silent, nil, nil)
			is, pet, began := is.New(t), dsh.NewPet(func() *companion.Engine { return engine }, nil, "小林", &dsh.PetOptions{Language: "zh"}), time.Now()
			reply, err := pet.Chat(t.Context(), petInput(pet.View(), text), nil)
			is.NoErr(err)
			is.True(strings.Contains(reply.Text, "超时") && time.Since(began) < limit) // on the test's own clock
		})
	}
}

func inBothGenerations(t *testing.T, test func(*is.I, *petFixture, *fakeDSH)) {
	for name, later := range map[string]bool{"0.1.0": false, "0.2": true} {
		t.Run(name, func(t *testing.T) {
			host := newFakeDSH(t, later)
			test(is.New(t), newPet(t, dsh.PetOptions{Session: true, URL: host.link()}), host)
		})
	}
}

func TestSessionGetsTheCardWhenItLacksIt(t *testing.T) {
	inBothGenerations(t, func(is *is.I, f *petFixture, host *fakeDSH) {
		getsCard := func() bool {
			f.tell("在吗")
			return strings.Contains(host.prompts[len(host.prompts)-1], "青岛")
		}
		admin := func(path string) bool {
			status, answer := f.call("POST", "/admin/"+path, "")
			is.Equal(status, http.StatusOK)
			return answer.Get("changed").Bool()
		}
		is.True(getsCard())
		is.Equal(f.stored(), []string{"在吗", "回答1"})
		is.True(!admin("memory/refresh") && !getsCard())
		write(f.t, f.workspace, "memories/index.md", "- 新的一行")
		is.True(admin("memory/refresh") && getsCard() && !getsCard())

		host.with(func() { host.log("s1", "compaction/summary", nil) })
		is.True(!getsCard() && getsCard() && !getsCard()) // once the summary has been seen
		is.Equal(host.created, 1)
		admin("sessions/reset")
		is.True(getsCard() && host.created == 2)
		host.with(func() { delete(host.sessions, "s2") })
		is.True(getsCard() && host.created == 3)
		is.Equal(f.model.Calls(), 0)
	})
}

func TestSessionFailuresAreToldApart(t *testing.T) {
	inBothGenerations(t, func(is *is.I, f *petFixture, host *fakeDSH) {
		for kind, want := range map[string]string{"aborted": "was stopped", "error": "an error", "blocked": "blocked"} {
			host.with(func() { host.end = object{"kind": kind} })
			is.True(strings.Contains(f.tell("Hello"), want))
		}
		host.with(func() { host.provider = "pet-llm" })
		is.True(strings.Contains(f.tell("你好"), "也就是我自己"))
		host.with(func() { host.presets, host.sessions = []object{}, map[string][]object{} })
		is.True(strings.Contains(f.tell("Hello"), "pet-chat"))
		host.Close()
		is.True(strings.Contains(f.tell("Hello"), "can't reach DSH"))
		is.Equal(len(host.prompts), 3)
		is.Equal(len(f.stored()), 0) // an excuse is nothing that the companion said
	})
}

func TestOnePromptForEachRequest(t *testing.T) {
	inBothGenerations(t, func(is *is.I, f *petFixture, host *fakeDSH) {
		host.with(func() { host.dropOnce = true })
		is.Equal(f.tell("一"), "回答1") // DSH took it, but its answer was lost
		<-host.prompted

		host.with(func() { host.end = nil })
		ctx, hangUp := context.WithCancel(f.t.Context())
		go func() { <-host.prompted; hangUp() }()
		_, err := f.Chat(ctx, petInput(f.View(), "二"), nil)
		is.True(errors.Is(err, context.Canceled))
		host.with(func() { host.end = object{"kind": "completed"}; host.finish("s1", host.end) })
		is.Equal(f.tell("二"), "回答2") // the retry gets the first try's answer
		is.Equal(f.tell("二"), "回答3") // and the same words after that are new
	})
}

func TestCheckNamesTheCallThatDoesNotFit(t *testing.T) {
	for _, call := range []string{"", "agentPresets/list", "session/create", "commands/execute", "session/projections", "session/page"} {
		is, host := is.New(t), newFakeDSH(t, true)
		host.missing = call
		generation, err := newPet(t, dsh.PetOptions{Session: true, URL: host.link()}).CheckDSH(t.Context())
		if call == "" {
			is.True(err == nil && generation == "0.1.5 or later")
			continue
		}
		is.True(err != nil && strings.HasPrefix(err.Error(), call+": this version of DSH does not fit"))
	}
}

func TestAStaleLinkGivesWayToThePlugins(t *testing.T) {
	is, host, link := is.New(t), newFakeDSH(t, true), new(dsh.Link)
	f := newPet(t, dsh.PetOptions{Session: true, URL: host.link(), Link: link})
	is.Equal(f.tell("一"), "回答1")
	host.with(func() { host.token = "second" })
	_, err := f.CheckDSH(t.Context())
	is.True(err != nil && strings.Contains(err.Error(), "--dsh-url") && !strings.Contains(err.Error(), "first"))
	newFixture(t, &dsh.Options{Link: link}).data("POST", "/dsh/attach", `{"protocol":1,"url":"`+host.URL+`","web":"`+host.link()+`"}`)
	is.Equal(f.tell("二"), "回答2")
}

func TestCheckMemory(t *testing.T) {
	is, f := is.New(t), newPet(t, dsh.PetOptions{})
	is.True(errors.Is(f.CheckMemory(t.Context(), f.model), dsh.ErrNoCanary))
	write(t, f.workspace, "memories/.meta/identity-canary.md", "暗号：薄荷汽水 7731")
	is.True(f.CheckMemory(t.Context(), f.model) != nil) // the model only barks
	is.True(strings.Contains(modeltest.Prompt(f.model.Last()), "薄荷汽水 7731"))
	is.NoErr(f.CheckMemory(t.Context(), modeltest.NewModel(modeltest.Say("是“薄荷汽水7731”！"))))
	is.Equal(len(f.stored()), 0)

	host := newFakeDSH(t, true)
	f = newPet(t, dsh.PetOptions{Session: true, URL: host.link()})
	write(t, f.workspace, "memories/.meta/identity-canary.md", "回答1")
	err := f.CheckMemory(t.Context(), nil)
	is.True(err != nil && strings.Contains(err.Error(), "without opening")) // knowing it is not reading it
}

func TestImportedNotesFollowTheirFiles(t *testing.T) {
	is, f, dir, scope := is.New(t), newFixture(t, nil), t.TempDir(), memory.Scope{Owner: "小林"}
	imports := func(dir, text string) [2]int {
		write(t, dir, "memories/家.md", text)
		added, withdrawn, err := dsh.ImportNotes(t.Context(), f.store, scope, dir, time.UTC)
		is.NoErr(err)
		return [2]int{added, withdrawn}
	}
	const both = "# 家\n\n住在青岛\n\n猫叫团子\n\n猫叫团子"
	is.Equal(imports(dir, both), [2]int{2, 0})
	is.Equal(imports(dir, both), [2]int{0, 0})
	is.Equal(imports(dir, "# 家\n\n住在大连\n\n猫叫团子"), [2]int{1, 1})
	is.Equal(f.stored(), []string{"家\n猫叫团子", "家\n住在大连"})
	is.Equal(imports(t.TempDir(), ""), [2]int{0, 0}) // another workspace leaves these alone
	is.Equal(imports(dir, both), [2]int{1, 1})

	_, err := f.store.Forget(t.Context(), scope.View(), memory.Target{Phrase: "团子"})
	is.NoErr(err)
	is.Equal(imports(dir, both), [2]int{0, 0})
	is.True(!strings.Contains(strings.Join(f.stored(), ""), "团子"))
	is.Equal(imports(dir, "")[0], 0)
	is.Equal(len(f.stored()), 0)
}
