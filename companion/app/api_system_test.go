package app_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// beside returns a client of a new app that has no model, whose calls count with those of s.
func (s site) beside(t *testing.T) site {
	a := open(t, newEnv(t, "", nil))
	return site{&client{serve(t, a), s.worked}, a, s.upstream}
}

func (s site) files(pattern string) []string {
	names, err := filepath.Glob(s.app.Config().Path(pattern))
	is.New(s.t).NoErr(err)
	return names
}

func lastKey(upstream *modeltest.Server) string {
	headers := upstream.Headers()
	return strings.TrimSpace(strings.TrimPrefix(headers[len(headers)-1].Get("Authorization"), "Bearer"))
}

func walkFirstRun(t *testing.T, s site) {
	const key = "typedintothepanel"
	is, s := is.New(t), s.beside(t)
	is.True(s.ok("GET /api/state", "").Get("first_run").Bool())
	is.Equal(s.ok("GET /api/providers", "").text("items.0.name"), "DeepSeek")
	s.refused(http.StatusServiceUnavailable, "no_model", "POST /api/chat", `{"text":"hi"}`)

	choice := fmt.Sprintf(`{"provider":"openai","url":%q,"name":"m","key":" %s\n"}`, s.upstream.URL, key)
	s.upstream.Push(modeltest.Fail(http.StatusUnauthorized, "no such key: "+key))
	failed := s.ok("POST /api/model/test", choice)
	is.True(!failed.Get("ok").Bool() && !strings.Contains(failed.body, key))
	mentions(t, failed.text("fix"), "key")
	s.upstream.Push(modeltest.Say("ok"), modeltest.Say(`{"ops":[]}`))
	is.True(s.ok("POST /api/model/test", choice).Get("ok").Bool())
	is.Equal(lastKey(s.upstream), key)
	is.Equal(len(s.files("keys/*")), 0) // a test saves nothing
	s.refused(http.StatusBadRequest, "invalid_request", "PUT /api/model", `{"url":"localhost","name":"m","key":"k"}`)
	s.refused(http.StatusBadRequest, "invalid_request", "PUT /api/model", strings.Replace(choice, key, "我的 key", 1))

	for range 2 {
		is.True(s.ok("PUT /api/model", choice).Get("keys.model").Bool())
	}
	is.True(!s.ok("GET /api/state", "").Get("first_run").Bool())
	s.ok("POST /api/chat", `{"text":"你好"}`)
	is.Equal(lastKey(s.upstream), key)
	is.Equal(len(s.files("keys/*")), 1)
	info, err := os.Stat(s.files("keys/*")[0])
	is.NoErr(err)
	is.True(runtime.GOOS == "windows" || info.Mode().Perm() == 0o600)
	settings, err := os.ReadFile(s.app.Config().Path("config.json"))
	is.NoErr(err)
	shown := string(settings) + s.ok("POST /api/check", "").body
	for _, path := range []string{"/api/state", "/api/settings", "/api/export", "/api/backup", "/health", "/v1/traces"} {
		shown += s.ok("GET "+path, "").body
	}
	is.True(!strings.Contains(shown, key))

	// The key stays with its host, and follows the model to no other.
	s.ok("PUT /api/model", fmt.Sprintf(`{"url":%q,"name":"larger"}`, s.upstream.URL))
	s.ok("POST /api/chat", `{"text":"在吗"}`)
	is.Equal(lastKey(s.upstream), key)
	other := modeltest.NewServer(t)
	other.Respond(modeltest.Learn)
	s.ok("POST /api/model/test", fmt.Sprintf(`{"url":%q,"name":"m"}`, other.URL))
	is.Equal(lastKey(other), "")
	s.ok("PUT /api/settings", fmt.Sprintf(`{"version":%q,"values":{"model.url":%q}}`, s.ok("GET /api/settings", "").text("version"), other.URL))
	s.ok("POST /api/chat", `{"text":"还在吗"}`)
	is.Equal(other.Calls(), 3) // the test's chat and review, and this chat
	is.Equal(lastKey(other), "")
	is.Equal(len(s.files("keys/*")), 0)
}

func walkSettings(t *testing.T, s site) {
	is := is.New(t)
	read := s.ok("GET /api/settings", "")
	change := func(version, values string) string { return `{"version":"` + version + `","values":` + values + `}` }
	all := map[string]string{}
	for _, item := range read.Get("items").Array() {
		all[item.Get("key").String()] = item.Get("text").String()
	}
	all["review.quiet"] = "90s"
	saved := s.ok("PUT /api/settings", change(read.text("version"), quoted(t, all))) // a form may send back all that it got
	is.Equal(saved.text(`items.#(key=="review.quiet").text`), "1m30s")
	s.refused(http.StatusConflict, "conflict", "PUT /api/settings", change(read.text("version"), `{"mood":"false"}`))
	mentions(t, s.refused(http.StatusBadRequest, "invalid_request", "PUT /api/settings",
		change(saved.text("version"), `{"mood":"false","zone":"Mars"}`)).body, "zone")
	for _, values := range []string{`{"model.name":"other"}`, `{"aux.key_file":"token.txt"}`} {
		s.refused(http.StatusConflict, "locked", "PUT /api/settings", change(saved.text("version"), values))
	}
	is.True(s.app.Config().Mood) // nothing of a refused change is saved

	is.NoErr(os.WriteFile(s.app.Config().Path("config.json"), []byte(`{"tools":false}`), 0o600))
	s.refused(http.StatusConflict, "conflict", "PUT /api/settings", change(saved.text("version"), `{"mood":"false"}`))
	is.Equal(s.ok("GET /api/settings", "").text(`items.#(key=="tools").text`), "false")
	s.refused(http.StatusBadRequest, "invalid_request", "PUT /api/owner", `{"zone":"Mars"}`)
}

func walkTransfer(t *testing.T, s site) {
	is := is.New(t)
	const lines = "\uFEFF{\"text\":\"拔了智齿\"}\r\n{\"text\":\"Does it hurt?\",\"role\":\"assistant\"}\r\n"
	bad := s.do("POST /api/import?file=../../旧记录.jsonl", lines+"{oops")
	mentions(t, bad.text("error.message"), "旧记录.jsonl:3")
	is.True(!strings.Contains(bad.body, s.app.Config().Dir))
	s.refused(http.StatusBadRequest, "invalid_request", "POST /api/import", "")
	const twoUsers = `[{"memory":"养猫","user_id":"lin"},{"memory":"养狗","user_id":"mei"}]`
	mentions(t, s.do("POST /api/import?me=", twoUsers).text("error.message"), "lin", "mei")
	is.Equal(s.ok("POST /api/import?dry_run=true&me=lin", twoUsers).text("result.added"), "1")
	is.Equal(s.ok("POST /api/import?dry_run=true&skip_bad=true", lines+"{oops").text("result.bad"), "1")
	is.Equal(s.ok("GET /api/messages", "").text("items.#"), "0")
	imported := s.ok("POST /api/import", lines+strings.Repeat(strings.Repeat(" ", 1<<20)+"\n", 33)) // over the limit of other routes
	is.Equal(imported.text("result.added"), "2")
	is.True(imported.events[0].Get("progress.total").Int() > 0)

	s.ok("POST /api/memories", `{"text":"怕看牙医"}`)
	export := s.ok("GET /api/export", "")
	mentions(t, export.header.Get("Content-Disposition"), "attachment", ".jsonl")
	is.Equal(s.beside(t).ok("POST /api/import", export.body).text("result.memories"), "1")
	pages := s.ok("GET /api/export?format=markdown", "").body
	archive, err := zip.NewReader(strings.NewReader(pages), int64(len(pages)))
	is.NoErr(err)
	_, err = archive.Open("memories.md")
	is.NoErr(err)
	s.ok("POST /api/compact", "")
	is.Equal(len(s.files("transfers/*")), 0) // no copy stays out of a forget's reach
}

func walkRestore(t *testing.T, s site) {
	is := is.New(t)
	summaries := func() string { return s.ok("GET /api/memories?q=记得", "").Get("items.#.summary").Raw }
	s.ok("POST /api/memories", `{"text":"记得浇花"}`)
	secret := s.ok("POST /api/memories", `{"text":"记得那个秘密"}`).text("id")
	backup := s.ok("GET /api/backup", "").body
	s.ok("POST /api/forget", `{"memories":["`+secret+`"]}`)
	s.ok("POST /api/memories", `{"text":"记得买菜"}`)
	before := summaries()

	is.True(s.do("POST /api/restore", "not a backup").status/100 == 4)
	elsewhere, err := s.app.Config().OpenStore(t.Context(), memory.Options{})
	is.NoErr(err)
	s.refused(http.StatusConflict, "in_use", "POST /api/restore", backup)
	is.NoErr(elsewhere.Close())
	is.Equal(summaries(), before) // a refusal changes nothing, and the server goes on

	req, _ := http.NewRequest(http.MethodGet, s.url+"/v1/care/events", nil)
	req.Header.Set("Authorization", "Bearer "+s.token)
	listening, err := http.DefaultClient.Do(req)
	is.NoErr(err)
	defer listening.Body.Close()
	done := make(chan struct{})
	var others sync.WaitGroup
	others.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			if status, body := s.call(http.MethodGet, "/api/memories", ""); status != http.StatusOK && !strings.Contains(body, `"maintenance"`) {
				t.Errorf("during a restore: %d %s", status, body)
			}
			s.health()
		}
	})
	restored := s.ok("POST /api/restore", backup)
	s.ok("POST /api/rebuild", `{"vectors":true}`)
	close(done)
	others.Wait()
	_, err = io.ReadAll(listening.Body)
	is.NoErr(err) // a listener is let go in good order
	is.True(restored.text("kept") != "")
	is.Equal(summaries(), `["记得浇花"]`) // what was forgotten stays so
	s.ok("POST /api/chat", `{"text":"我该记得浇什么花"}`)
	mentions(t, modeltest.Prompt(s.upstream.Last()), "记得浇花")
	is.Equal(len(s.files("transfers/*")), 0)
}

func TestThePanelRestoresAStoreThatCannotBeOpened(t *testing.T) {
	is, good := is.New(t), newSite(t)
	good.ok("POST /api/memories", `{"text":"记得浇花"}`)
	env := newEnv(t, "", nil)
	write(t, env, "companion.db", strings.Repeat("not a database ", 100))
	c := serve(t, open(t, env)).client()
	is.True(!c.ok("GET /api/state", "").Get("memory").Bool())
	c.refused(http.StatusServiceUnavailable, "no_memory", "GET /api/memories", "")
	is.True(c.ok("POST /api/restore", good.ok("GET /api/backup", "").body).Get("damaged").Bool())
	is.Equal(c.ok("GET /api/memories", "").text("items.0.summary"), "记得浇花")
}

func TestAnAbandonedBackupLeavesNoCopy(t *testing.T) {
	is, s := is.New(t), newSite(t)
	_, err := s.app.Store.PutRecord(t.Context(), s.app.View(), memory.Record{Kind: "ballast", Key: "k", Data: make([]byte, 16<<20)})
	is.NoErr(err) // more than a connection buffers
	req, _ := http.NewRequest(http.MethodGet, s.url+"/api/backup", nil)
	req.Header.Set("Authorization", "Bearer "+s.token)
	res, err := http.DefaultClient.Do(req)
	is.NoErr(err)
	is.NoErr(res.Body.Close())
	s.cancel()
	is.NoErr(s.wait())
	is.Equal(len(s.files("transfers/*")), 0)
}

func TestALinkComesFromAnotherProcess(t *testing.T) {
	is, env := is.New(t), newEnv(t, "", nil)
	s := serve(t, open(t, env)) // on a port that the settings do not name
	link, err := load(t, env).PanelLink(t.Context())
	is.NoErr(err)
	res, err := unredirected.Get(link)
	is.NoErr(err)
	is.NoErr(res.Body.Close())
	req, _ := http.NewRequest(http.MethodGet, s.url+"/api/settings", nil)
	req.AddCookie(res.Cookies()[0])
	res, err = unredirected.Do(req)
	is.NoErr(err)
	is.NoErr(res.Body.Close())
	is.Equal(res.StatusCode, http.StatusOK)

	s.cancel()
	is.NoErr(s.wait())
	other := modeltest.NewServer(t) // another program has the port by now
	env.Flags = map[string]string{"listen": strings.TrimSuffix(strings.TrimPrefix(other.URL, "http://"), "/v1")}
	_, err = load(t, env).PanelLink(t.Context())
	is.True(err != nil)
	mentions(t, err.Error(), env.Flags["listen"], "companion serve")
}

func TestTheAppsStoreOutlastsARestore(t *testing.T) {
	is, s := is.New(t), newSite(t)
	store, personas := s.app.Store, s.app.Personas
	s.ok("POST /api/memories", `{"text":"记得浇花"}`)
	backup := s.ok("GET /api/backup", "").body
	s.ok("POST /api/memories", `{"text":"备份之后"}`)
	s.ok("POST /api/personas", `{"card":{"name":"阿澈"}}`)
	_, err := personas.For("owner", "zh").Get(t.Context(), "阿澈")
	is.NoErr(err)

	s.ok("POST /api/restore", backup)
	is.True(s.app.Store == store && s.app.Personas == personas) // the fields are never written again
	var kept []string
	for m, err := range store.Memories(t.Context(), s.app.View(), memory.MemoryQuery{}) {
		is.NoErr(err)
		kept = append(kept, m.Summary)
	}
	is.Equal(kept, []string{"记得浇花"}) // the handle from before reads the restored data
	_, err = personas.For("owner", "zh").Get(t.Context(), "阿澈")
	is.True(errors.Is(err, catalog.ErrNotFound))
}
