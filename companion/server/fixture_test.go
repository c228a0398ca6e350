package server_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

const (
	token    = "token-of-the-owner"
	chatPath = "/v1/chat/completions"
	plain    = `{"model":"companion","messages":[{"role":"user","content":"我家猫叫年糕"}]}`
	streamed = `{"stream":true,"stream_options":{"include_usage":true},"messages":[{"role":"user","content":"我家猫叫年糕"}]}`
)

var owner = memory.Scope{Owner: "小林"}.Everything()

// twoUsers admits the owner's token, and gives the token "guest" to another owner.
type twoUsers struct{}

func (twoUsers) Authenticate(r *http.Request) (memory.View, error) {
	if server.Bearer(r) == "guest" {
		return memory.Scope{Owner: "阿杰"}.View(), nil
	}
	return server.Token(token, owner).Authenticate(r)
}

// A site is a server on a loopback port, with a real engine and store.
type site struct {
	server.Backend
	t      *testing.T
	server *server.Server
	url    string
}

func serve(t *testing.T, m model.Model, opts *server.Options) *site {
	t.Helper()
	store, err := memory.Open(t.Context(), filepath.Join(t.TempDir(), "memory.db"), nil)
	is.New(t).NoErr(err)
	t.Cleanup(func() { _ = store.Close() })
	ranker, err := recall.New(store, nil)
	is.New(t).NoErr(err)
	s := &site{t: t, Backend: server.Backend{Engine: companion.New(m, store, nil), Store: store, Ranker: ranker, Personas: catalog.New(store, nil)}}
	s.server = server.New(func() server.Backend { return s.Backend }, twoUsers{}, opts)
	listener := httptest.NewServer(s.server)
	t.Cleanup(func() {
		s.server.Close()
		listener.Close()
	})
	s.url = listener.URL
	return s
}

// send makes a request as the owner: a GET if body is empty. Headers come in pairs.
func (s *site) send(ctx context.Context, path, body string, headers ...string) *http.Response {
	s.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	is.New(s.t).NoErr(err)
	req.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	resp, err := http.DefaultClient.Do(req)
	is.New(s.t).NoErr(err)
	s.t.Cleanup(func() { resp.Body.Close() })
	return resp
}

func (s *site) call(path, body string, headers ...string) (int, gjson.Result) {
	s.t.Helper()
	resp := s.send(s.t.Context(), path, body, headers...)
	data, err := io.ReadAll(resp.Body)
	is.New(s.t).NoErr(err)
	return resp.StatusCode, gjson.ParseBytes(data)
}

func (s *site) stored() (texts []string) {
	s.t.Helper()
	for m, err := range s.Store.Messages(s.t.Context(), owner, memory.MessageQuery{}) {
		is.New(s.t).NoErr(err)
		texts = append(texts, m.Text)
	}
	return texts
}

type events struct{ lines *bufio.Scanner }

func (s *site) stream(ctx context.Context, body string, headers ...string) events {
	s.t.Helper()
	resp := s.send(ctx, chatPath, body, headers...)
	is.New(s.t).Equal(resp.StatusCode, http.StatusOK)
	return events{bufio.NewScanner(resp.Body)}
}

// next returns the data of the next event, or "" at the end.
func (e events) next() string {
	for e.lines.Scan() {
		if data, ok := strings.CutPrefix(e.lines.Text(), "data: "); ok {
			return data
		}
	}
	return ""
}

// rest returns the remaining text, and the remaining events as a JSON list.
func (e events) rest() (text string, all gjson.Result) {
	var list []string
	for data := e.next(); data != ""; data = e.next() {
		text += gjson.Get(data, "choices.0.delta.content").Str
		list = append(list, strings.Replace(data, "[DONE]", `"[DONE]"`, 1))
	}
	return text, gjson.Parse("[" + strings.Join(list, ",") + "]")
}
