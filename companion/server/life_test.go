package server_test

import (
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestTheInnerLifeOverHTTP(t *testing.T) {
	is, m := is.New(t), modeltest.NewModel(modeltest.Reply{Text: "抱抱", Usage: model.Usage{Input: 9, Cached: 4}})
	s := serve(t, m, nil)
	_, body := s.call("/v1/greeting", `{"session":"a"}`)
	is.True(body.Get("text").Str != "")
	_, body = s.call("/v1/turn", `{"session":"a","text":"好难过，我在偷偷找工作"}`)
	is.Equal(body.Get("text").Str, "抱抱")
	id := body.Get("trace.id").Str

	_, body = s.call("/v1/traces", "")
	is.Equal(body.Get("traces.#.status").Raw, `["ok"]`)
	_, body = s.call("/v1/traces/"+id, "")
	is.Equal(body.Get("reply").Str, "抱抱")
	_, body = s.call("/v1/mood", "")
	is.Equal(body.Get("changes.0.cause").Str, "distress")
	_, body = s.call("/v1/continuity", "")
	is.Equal(body.Get("recent.0.session").Str, "a")
	_, body = s.call("/v1/usage?since=2020-01-01", "")
	is.Equal(body.Get("usage.0.[purpose,calls,input,cached]").Raw, `["reply",1,9,4]`)

	status, _ := s.call("/v1/observe", `{"text":"今晚吃火锅","speaker":{"id":"1"},"group":{"id":"42"}}`)
	is.Equal(status, http.StatusOK)
	s.call("/v1/turn", `{"text":"他在找工作吗","speaker":{"id":"2"},"group":{"id":"42"}}`)
	is.True(strings.Contains(modeltest.Prompt(m.Last()), "火锅") && !strings.Contains(modeltest.Prompt(m.Last()), "偷偷"))

	for _, c := range []struct {
		path, body string
		want       int
	}{
		{"/v1/traces/" + id, "", http.StatusNotFound},
		{"/v1/turn", `{"text":"hi","scope":{"owner":"小林"}}`, http.StatusBadRequest},
		{"/v1/turn", `{"text":"hi","view":{"scope":{"owner":"小林"}}}`, http.StatusBadRequest},
		{"/v1/turn", `{}`, http.StatusBadRequest},
		{"/v1/traces?limit=0", "", http.StatusBadRequest},
		{"/v1/usage?since=yesterday", "", http.StatusBadRequest},
		{"/v1/mood?persona=nobody", "", http.StatusNotFound},
	} {
		if status, _ := s.call(c.path, c.body, "Authorization", "Bearer guest"); status != c.want {
			t.Errorf("%s %s: got %d, want %d", c.path, c.body, status, c.want)
		}
	}
}

func TestAPictureIsServedToItsOwnerAlone(t *testing.T) {
	const gif = "GIF89a, or its start"
	is, m := is.New(t), modeltest.NewModel()
	s := serve(t, m, nil)
	s.Engine = companion.New(m, s.Store, &companion.Options{Vision: m})
	s.call("/v1/turn", `{"id":"m","images":["data:image/gif;base64,`+base64.StdEncoding.EncodeToString([]byte(gif))+`"]}`)
	is.NoErr(s.Engine.Flush(t.Context()))
	said, err := s.Store.Message(t.Context(), memory.View{Scope: owner.Scope}, "", "m")
	is.NoErr(err)

	path := "/v1/pictures/" + said.Attachments[0].Hash
	resp := s.send(t.Context(), path, "")
	data, err := io.ReadAll(resp.Body)
	is.NoErr(err)
	is.Equal([]string{resp.Header.Get("Content-Type"), string(data)}, []string{"image/gif", gif})
	status, _ := s.call(path, "", "Authorization", "Bearer guest")
	is.Equal(status, http.StatusNotFound)
}
