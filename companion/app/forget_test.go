package app_test

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// This file runs the property that a forgotten marker is nowhere. What it drives is listed in forget_features_test.go.

func TestAForgottenMarkerIsNowhere(t *testing.T) {
	forgetMarkers(t, func(*testing.T) string { return "" })
}

// forgetMarkers lives one life for each seed. Store returns the URL of a new store, or "" for SQLite.
func forgetMarkers(t *testing.T, store func(*testing.T) string) {
	ran, seen := 0, map[string]bool{}
	for seed := range *lives {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			l := newLife(t, seed, store(t))
			// The first seeds take every route, language and kind of late work in turn.
			l.live(routes[seed%len(routes)], underWay[seed%len(underWay)], seen)
			ran++
		})
	}
	for _, f := range slices.Concat(features, underWay) {
		if ran == *lives && !seen[f.name] {
			t.Errorf("%s never handled the marker, so nothing was shown about it", f.name)
		}
	}
}

// A life is one user's data folder, with a server on it and a model that repeats the marker whenever it sees it.
type life struct {
	*is.I
	*rand.Rand
	tongue
	*client
	t        *testing.T
	ctx      context.Context
	env      app.Env
	app      *app.App
	upstream *modeltest.Server
	backup   string // as downloaded before the forget

	gate     atomic.Pointer[gate]
	sessions atomic.Int64
}

// A gate holds back the model's next answer that was made from the marker.
type gate struct{ reached, open chan struct{} }

func newLife(t *testing.T, seed int, store string) *life {
	l := &life{I: is.New(t), Rand: rand.New(rand.NewPCG(uint64(seed), 16)), t: t, ctx: t.Context(), upstream: modeltest.NewServer(t)} //nolint:gosec // seeded
	l.tongue = tongues[(seed+seed/len(routes))%len(tongues)]
	l.upstream.Respond(l.answer)
	vars := modelAt(l.upstream)
	vars["COMPANION_EMBED_URL"], vars["COMPANION_EMBED_MODEL"], vars["COMPANION_STORE"] = l.upstream.URL, "e", store
	l.env = newEnv(t, `{"review":{"batch":0},"diary":false,"vision":{"name":"eyes"}}`, vars)
	l.env.Flags = map[string]string{"listen": "127.0.0.1:0"}
	l.start()
	t.Cleanup(l.stop)
	return l
}

func (l *life) start() {
	var err error
	l.app, err = app.Open(l.ctx, load(l.t, l.env), nil)
	l.NoErr(err)
	l.client = serve(l.t, l.app).client()
}

func (l *life) stop() {
	l.cancel()
	l.NoErr(l.wait())
	l.NoErr(l.app.Close())
}

func (l *life) holds(text string) bool { return strings.Contains(strings.ToLower(text), l.marker) }

// answer plays every model.
func (l *life) answer(req *model.Request) (r modeltest.Reply) {
	prompt, last := modeltest.Prompt(req), req.Messages[len(req.Messages)-1]
	switch {
	case slices.ContainsFunc(last.Parts, func(p model.Part) bool { return p.Type == model.ImagePart }) && len(req.Messages) == 1:
		r, prompt = modeltest.Say(l.fact), l.fact
	case strings.Contains(last.Content(), "NEW MESSAGES") || strings.Contains(last.Content(), "新消息"):
		r = modeltest.Learn(req)
	case !l.holds(prompt):
		return modeltest.Say("ok")
	case strings.Contains(prompt, `"diary"`):
		r = modeltest.Say(`{"diary":"` + l.diary + `"}`)
	default:
		r = modeltest.Say(l.echoes[len(prompt)%len(l.echoes)])
	}
	if g := l.gate.Load(); g != nil && l.holds(prompt) && l.gate.CompareAndSwap(g, nil) {
		close(g.reached)
		r.Wait = g.open
	}
	return r
}

// turn says text and returns the reply. An empty session means a new one.
func (l *life) turn(session, text string) string {
	if session == "" {
		session = fmt.Sprint("talk ", l.sessions.Add(1))
	}
	_, body := l.call(http.MethodPost, "/v1/turn", quoted(l.t, map[string]string{"session": session, "text": text}))
	return body
}

// marked returns the memories that hold the marker and have not been replaced.
func (l *life) marked() (found []memory.Memory) {
	for m, err := range l.app.Store.Memories(l.ctx, l.app.View(), memory.MemoryQuery{Statuses: []memory.Status{memory.Active}}) {
		if l.NoErr(err); l.holds(m.Summary) && m.Kind == memory.Fact {
			found = append(found, m)
		}
	}
	return found
}

func (l *life) live(r route, late feature, seen map[string]bool) {
	picture := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n"+l.marker))
	l.turn("other", l.unrelated)
	l.ok("POST /v1/turn", quoted(l.t, map[string]any{"session": secretSession, "id": secretID, "text": l.fact, "images": []string{picture}}))
	story := []string{r.name, late.name + " under way"}
	defer func() { l.t.Log(l.marker, story) }()
	for _, i := range l.Perm(len(features)) {
		if f := features[i]; l.IntN(4) > 0 && !late.alone && late.name != "a late "+f.name && (r.everywhere || !f.saysItAgain) {
			l.NoErr(l.app.Flush(l.ctx))
			story, seen[f.name] = append(story, f.name), f.run(l) || seen[f.name]
		}
	}
	l.NoErr(l.app.Flush(l.ctx))
	forget := r.prepare(l)
	l.True(l.holds(l.stored())) // the search below can find it

	g, done := &gate{make(chan struct{}), make(chan struct{})}, make(chan struct{})
	release := sync.OnceFunc(func() { close(g.open); <-done })
	defer release()
	l.gate.Store(g)
	go func() { defer close(done); late.run(l) }()
	select {
	case <-g.reached:
		seen[late.name] = true
	case <-done:
	}
	l.gate.Store(nil)
	forget()
	release()
	l.search()
	if r.name != "all" {
		mentions(l.t, l.ok("GET /api/export", "").body, l.unrelated)
	}
	if l.backup != "" {
		l.restore()
		l.search()
	}
}

// stored returns the bytes of a new backup's database, which is every row of either back end.
func (l *life) stored() string {
	_, body := l.call(http.MethodGet, "/api/backup", "")
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	l.NoErr(err)
	file, err := archive.File[0].Open()
	l.NoErr(err)
	data, err := io.ReadAll(file)
	l.NoErr(err)
	return string(data)
}

// search looks for the marker in every file, in the answer of every GET that needs no id, and in later prompts.
func (l *life) search() {
	l.t.Helper()
	check := func(where, text string) {
		l.t.Helper()
		if text = strings.ToLower(text); l.holds(text) {
			at := strings.Index(text, l.marker)
			l.t.Errorf("the marker is in %s: %q", where, text[max(at-200, 0):min(at+60, len(text))])
		}
	}
	files := func() {
		l.NoErr(l.app.Flush(l.ctx))
		l.NoErr(filepath.WalkDir(l.env.Data, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "-shm") { // that holds locks and page numbers
				data, _ := os.ReadFile(path) // it may have gone meanwhile
				check(path, string(bytes.ReplaceAll(data, []byte{0}, nil)))
			}
			if os.IsNotExist(err) {
				return nil
			}
			return err
		}))
	}
	files()
	prompts, embedded := len(l.upstream.Bodies()), len(l.upstream.Embedded())
	check("the rows", l.stored())
	for pattern := range l.contract().routes {
		path, isGet := strings.CutPrefix(pattern, "GET ")
		if isGet && !strings.Contains(path, "{") && !slices.Contains(needMore, pattern) && path != "/api/backup" && path != "/openapi.json" {
			_, body := l.call(http.MethodGet, path, "")
			check(pattern, body)
		}
	}
	check("recall", l.ok("POST /v1/recall", quoted(l.t, map[string]string{"query": l.question})).body)
	check("a reply", l.turn(secretSession, l.question)+l.turn("other", l.question)+l.turn("", l.question))
	l.review()
	l.writeDiary()
	l.NoErr(l.app.SyncRecall(l.ctx))
	for _, req := range l.upstream.Requests()[prompts:] {
		check("a prompt", modeltest.Prompt(req))
	}
	check("a text to embed", fmt.Sprint(l.upstream.Embedded()[embedded:]))
	files()
}

// later is a clock by which today's diary entry and a confirmed erasure are due.
func later() time.Time { return time.Now().Add(30 * time.Hour) }
