package app_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestAServerSendsTheRemindersOfEverySurface(t *testing.T) {
	is, arrived := is.New(t), make(chan care.Message, 8)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var m care.Message
		is.NoErr(json.NewDecoder(r.Body).Decode(&m))
		arrived <- m
	}))
	defer hook.Close()
	upstream := modeltest.NewServer(t)
	upstream.Respond(func(req *model.Request) modeltest.Reply {
		switch last := req.Messages[len(req.Messages)-1]; {
		case last.Role == model.ToolResult:
			return modeltest.Say(last.Content())
		case len(req.Tools) > 0:
			words := strings.Fields(last.Content())
			return modeltest.Call("set_reminder", `{"text":"`+words[len(words)-1]+`","at":"+1s"}`)
		}
		return modeltest.Say("")
	})
	_, s := serveOn(t, upstream, "COMPANION_WEBHOOK", hook.URL)

	is.True(strings.Contains(s.chat("remind me of completions"), "Tell the user this day and time"))
	s.call(http.MethodPost, "/v1/turn", `{"text":"remind me of turn"}`)
	s.call(http.MethodPost, "/v1/reminders", `{"text":"route","at":"+1s"}`)
	session, err := s.mcp("")
	is.NoErr(err)
	defer session.Close()
	s.callTool(session, "set_reminder", map[string]any{"text": "mcp", "at": "+1s"})

	texts := map[string]care.Subject{}
	for range 4 {
		m := <-arrived
		texts[strings.TrimPrefix(strings.Split(m.Text, " (")[0], "Reminder: ")] = m.About
	}
	is.Equal(texts, map[string]care.Subject{"completions": "reminder", "turn": "reminder", "route": "reminder", "mcp": "reminder"})
}
