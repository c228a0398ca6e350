package app_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
)

func walkRepeat(t *testing.T, s site) {
	is := is.New(t)
	s.upstream.Push(modeltest.Say("第一次"), modeltest.Say("第二次"))
	greeting := s.ok("POST /v1/greeting", `{"session":"s"}`).text("text")
	const message = `{"id":"m1","text":"在吗","session":"s"}`
	first, again := s.ok("POST /api/chat", message), s.ok("POST /api/chat", message)
	is.Equal(again.Get("result").Raw, first.Get("result").Raw)
	is.Equal(s.upstream.Calls(), 1)
	is.Equal(s.ok("GET /api/messages?session=s", "").Get("items.#.text").Raw, `["第一次","在吗"]`)
	s.refused(http.StatusConflict, "conflict", "POST /api/chat", `{"id":"m1","text":"别的话","session":"s"}`)
	is.True(greeting != "")
	is.Equal(s.ok("GET /api/opening?session=s", "").text("greeting"), greeting)
	s.ok("POST /api/import/stop", "")
}

func walkProblems(t *testing.T, s site) {
	is := is.New(t)
	change := func(values string) string {
		return `{"version":"` + s.ok("GET /api/settings", "").text("version") + `","values":` + values + `}`
	}
	s.ok("PUT /api/model", `{"group":"embed","url":"`+s.upstream.URL+`?key=secret","name":"e"}`)
	for _, c := range []struct{ route, body, want string }{
		{"PUT /api/settings", change(`{"review.workers":"9999"}`), "range review.workers"},
		{"PUT /api/settings", change(`{"retention":"6m"}`), "range retention"},
		{"PUT /api/settings", change(`{"zone":"Mars"}`), "malformed zone"},
		{"PUT /api/settings", change(`{"review.batch":"1.5"}`), "malformed review.batch"},
		{"PUT /api/model", `{"group":"embed","url":"http://localhost:1/v1?xxxxx","name":"e"}`, "malformed embed.url"},
		{"PATCH /v1/care", `{"daily_cap":1.5}`, "malformed daily_cap"},
		{"PATCH /v1/care", `{"daily_cap":99}`, "range daily_cap"},
		{"POST /api/import", "{\"text\":\"好\"}\n{oops", "bad_line "},
		{"POST /api/restore", "no backup", "no_backup "},
	} {
		got := s.do(c.route, c.body)
		is.Equal(got.text("error.problem.code")+" "+got.text("error.problem.field"), c.want)
	}
	s.ok("PUT /api/model", `{"group":"embed","url":"`+s.upstream.URL+`/other?xxxxx","name":"e"}`)
	is.True(strings.HasSuffix(s.app.Config().Embed.URL, "/other?key=secret")) // the mask is not saved
	is.Equal(s.ok("GET /api/expiring?retention=180d", "").text("messages"), "0")
}
