package app_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/token"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// dueCheckIn serves an app whose user, two hours ago, mentioned an interview that is now over.
func dueCheckIn(t *testing.T, vars ...string) (*app.App, *served) {
	is, ctx, upstream := is.New(t), t.Context(), modeltest.NewServer(t, modeltest.Say("加油"), modeltest.Say(`{"message":"面试怎么样？","send":true}`))
	a, s := serveOn(t, upstream, vars...)
	is.NoErr(a.Configure(map[string]string{"review.batch": "0", "diary": "false"}))
	said := time.Now().Add(-2 * time.Hour)
	status, _ := s.call(http.MethodPost, "/v1/turn", `{"id":"m","text":"马上面试了","time":"`+said.Format(time.RFC3339)+`"}`)
	is.Equal(status, http.StatusOK)
	is.NoErr(a.Flush(ctx))
	m, err := a.Store.Message(ctx, a.View(), "", "m")
	is.NoErr(err)
	_, err = a.Store.Apply(ctx, a.View(), memory.Plan{Reviewed: []int64{m.Num}, Ops: []memory.Op{{Op: memory.OpAdd, Content: memory.Content{Kind: memory.Thread,
		Summary: "有一场面试", Planned: memory.Span{From: said, To: said.Add(time.Minute)}, Evidence: []memory.Evidence{{Num: m.Num, Quote: m.Text}}}}}})
	is.NoErr(err)
	return a, s
}

const careOn = `{"enabled":true,"quiet_from":"0:00","quiet_until":"0:00"}`

func TestACheckInGoesOverTheEventStreamAndIsConfirmed(t *testing.T) {
	is := is.New(t)
	a, s := dueCheckIn(t)
	pet := s.bearing(a, token.Grant{View: memory.View{Scope: a.Scope(), Scene: "pet", Scenes: []string{"pet"}}})
	expect := func(s *served, method, path, body string, status int, part string) {
		t.Helper()
		if got, answer := s.call(method, path, body); got != status || !strings.Contains(answer, part) {
			t.Errorf("%s %s: %d %s", method, path, got, answer)
		}
	}
	expect(s, http.MethodGet, "/v1/care", "", http.StatusOK, `"waiting":"off"`)
	expect(s, http.MethodGet, "/v1/agenda", "", http.StatusOK, "有一场面试")
	expect(s, http.MethodGet, "/v1/diary", "", http.StatusOK, `{"entries":[]}`)
	expect(s, http.MethodDelete, "/v1/diary/none", "", http.StatusNotFound, "")
	expect(s, http.MethodGet, "/v1/outbox?limit=0", "", http.StatusBadRequest, "limit")
	expect(s, http.MethodPatch, "/v1/care", `{"enable":true}`, http.StatusBadRequest, "enabled")
	expect(s, http.MethodPatch, "/v1/care", `{"quiet_from":"late"}`, http.StatusBadRequest, "quiet_from")
	expect(pet, http.MethodPatch, "/v1/care", careOn, http.StatusForbidden, "")
	expect(s, http.MethodPatch, "/v1/care", careOn, http.StatusOK, `"waiting":"no_channel"`)

	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+"/v1/care/events", nil)
	is.NoErr(err)
	req.Header.Set("Authorization", "Bearer "+s.token)
	resp, err := http.DefaultClient.Do(req)
	is.NoErr(err)
	defer resp.Body.Close()
	is.NoErr(a.Care().Step(t.Context()))
	var m care.Message
	for lines := bufio.NewScanner(resp.Body); m.ID == "" && lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			is.NoErr(json.Unmarshal([]byte(data), &m))
		}
	}
	is.Equal(m.Text, "面试怎么样？")
	expect(pet, http.MethodGet, "/v1/outbox", "", http.StatusOK, `{"messages":[]}`)
	expect(pet, http.MethodPost, "/v1/outbox/"+m.ID+"/confirm", "", http.StatusNotFound, "")
	expect(s, http.MethodPost, "/v1/outbox/"+m.ID+"/confirm", "", http.StatusOK, `"status":"confirmed"`)
	expect(s, http.MethodGet, "/v1/outbox", "", http.StatusOK, m.Text)

	s.cancel()
	_, err = io.ReadAll(resp.Body)
	is.NoErr(err) // a server that stops ends the stream, and need not cut it off
}

func TestAFailingWebhookShowsInHealth(t *testing.T) {
	is, keys := is.New(t), make(chan string, 1)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys <- r.Header.Get("Authorization")
		w.WriteHeader(http.StatusForbidden)
	}))
	defer hook.Close()
	a, s := dueCheckIn(t, "COMPANION_WEBHOOK", hook.URL, "COMPANION_WEBHOOK_KEY", "k")
	s.cancel() // so that only this test steps
	is.NoErr(s.wait())
	_, err := a.Care().Configure(t.Context(), a.View(), care.Change{Enabled: new(true), QuietFrom: new("0"), QuietUntil: new("0")})
	is.NoErr(err)
	is.NoErr(a.Care().Step(t.Context()))
	is.Equal(<-keys, "Bearer k")
	is.True(strings.Contains(serve(t, a).health(), "the last check-in failed"))
}
