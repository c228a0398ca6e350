package server_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/server"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestGuardsHoldOnEveryRoute(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel()
	s := serve(t, m, nil)
	s.server.Handle("GET /mine", http.NotFoundHandler())
	for path, body := range map[string]string{
		"/v1/models": "", chatPath: plain, "/v1/recall": "{}", "/v1/ingest": "{}", "/mine": "", "/unknown": "", "/health": "",
	} {
		for _, c := range []struct {
			header, value string
			want          int
		}{
			{"Authorization", "", 401}, {"Authorization", "Bearer ", 401}, {"Authorization", "Bearer " + token + "x", 401},
			{"Host", "other.example", 403}, {"Host", "localhost.other.example", 403}, {"Host", "192.0.2.1", 403},
			{"Origin", "https://other.example", 403}, {"Origin", "null", 403}, {"Origin", "http://127.0.0.1:1", 403},
		} {
			status, answer := s.call(path, body, c.header, c.value)
			if path == "/health" && c.want == 401 {
				is.Equal(status, http.StatusOK)
				continue
			}
			is.Equal(status, c.want)
			is.True(answer.Get("error.message").Str != "")
		}
	}
	is.Equal(m.Calls(), 0)
}

func TestOwnAndAllowedCallers(t *testing.T) {
	is := is.New(t)
	s := serve(t, nil, &server.Options{Hosts: []string{"NAS.example:8790"}, Origins: []string{"https://chat.example/"}})
	for _, header := range [][]string{
		{"Host", "LOCALHOST:8790"}, {"Host", "[::1]:8790"}, {"Host", "nas.example"},
		{"Origin", s.url}, {"Origin", "https://chat.example"}, {"Authorization", "bearer  " + token},
	} {
		status, _ := s.call("/v1/models", "", header...)
		is.Equal(status, http.StatusOK)
	}
	req, answer := httptest.NewRequest(http.MethodOptions, s.url+chatPath, nil), httptest.NewRecorder()
	req.Header.Set("Origin", "https://chat.example")
	req.Header.Set("Access-Control-Request-Method", http.MethodPost)
	s.server.ServeHTTP(answer, req)
	is.Equal(answer.Code, http.StatusNoContent)
	is.Equal(answer.Header().Get("Access-Control-Allow-Origin"), "https://chat.example")
}

func TestEmptyTokenAdmitsNobody(t *testing.T) {
	_, err := server.Token(" ", owner).Authenticate(httptest.NewRequest(http.MethodGet, "/", nil))
	is.New(t).True(err != nil)
}

func TestMountedHandlersSeeTheCallersView(t *testing.T) {
	is, s := is.New(t), serve(t, nil, nil)
	who := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.WriteJSON(w, http.StatusOK, server.ViewOf(r.Context()).Scope.Owner)
	})
	s.server.Handle("GET /who", who)
	s.server.HandleOpen("GET /{$}", who)
	_, answer := s.call("/who", "", "Authorization", "Bearer guest")
	is.Equal(answer.Str, "阿杰")
	_, answer = s.call("/", "", "Authorization", "")
	is.Equal(answer.Raw, `""`)
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	s := serve(t, modeltest.NewModel(), nil)
	for _, c := range []struct {
		path, body string
		status     int
		mention    string
	}{
		{chatPath, `{"messages":`, 400, "not valid JSON"},
		{chatPath, plain + "x", 400, "not valid JSON"},
		{chatPath, `[]`, 400, "object"},
		{chatPath, `null`, 400, "messages"},
		{chatPath, `{"messages":[{"role":"user","content":5}]}`, 400, "content"},
		{chatPath, `{"messages":[null]}`, 400, "messages[0].role"},
		{chatPath, `{"n":2,` + plain[1:], 400, "n must be 1"},
		{chatPath, `{"stream":"yes",` + plain[1:], 400, "stream"},
		{chatPath, "{\"messages\":[{\"role\":\"user\",\"content\":\"\xd4\xe7\"}]}", 400, "UTF-8"},
		{chatPath, "", 405, "POST"},
		{"/chat/completions", plain, 404, "/v1"},
		{"/v1/recall", `{"k":3}`, 400, "query"},
		{"/v1/recall", `{"query":"猫","k":"3"}`, 400, "k:"},
		{"/v1/recall", `{"query":"猫","k":-1}`, 400, "k must"},
		{"/v1/ingest", `{}`, 400, "messages"},
		{"/v1/ingest", `{"messages":[{"text":"a"},{"text":"b","time":"soon"}]}`, 400, "messages[1]"},
		{"/v1/ingest", `{"messages":[{"text":"a"},{"id":"2"}]}`, 400, "messages[1]"},
		{"/v1/ingest", `{"messages":[{"id":"1","text":"a"},{"id":"1","text":"b"}]}`, 409, "messages[1]"},
	} {
		if status, answer := s.call(c.path, c.body); status != c.status || !strings.Contains(answer.Get("error.message").Str, c.mention) {
			t.Errorf("%s %s: got %d %s, want %d and %q", c.path, c.body, status, answer.Raw, c.status, c.mention)
		}
	}
	is.New(t).Equal(len(s.stored()), 0) // a refused list stores nothing
}

func TestBodyLimit(t *testing.T) {
	s := serve(t, nil, &server.Options{MaxBody: 50})
	// The length of the second is not known ahead.
	for _, body := range []io.Reader{strings.NewReader(plain), io.MultiReader(strings.NewReader(plain))} {
		req, answer := httptest.NewRequest(http.MethodPost, s.url+chatPath, body), httptest.NewRecorder()
		req.Header.Set("Authorization", "Bearer "+token)
		s.server.ServeHTTP(answer, req)
		is.New(t).Equal(answer.Code, http.StatusRequestEntityTooLarge)
	}
}

func TestHealthRunsTheGivenChecks(t *testing.T) {
	_, health := serve(t, modeltest.NewModel(), nil).call("/health", "")
	is.New(t).Equal(health.Get("status").Str, "ok")
	checks := map[string]server.Check{"embedder": func(context.Context) error { return errors.New("no answer") }}
	_, health = serve(t, modeltest.NewModel(), &server.Options{Checks: checks}).call("/health", "")
	is.New(t).Equal(health.Get(`[status,reasons]`).Raw, `["degraded",["embedder: no answer"]]`)
}
