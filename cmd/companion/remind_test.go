package main

import (
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/modeltest"
)

func TestRemind(t *testing.T) {
	is, u := is.New(t), newUser(t)
	r := jsonLines[care.Reminder](t, u.ok("remind", "add", "--json", "--at", "2099-01-31T07:00:00", "--repeat", "monthly", "交房租"))[0]
	is.Equal(r.At.Format("2006-01-02 15:04-07"), "2099-01-31 07:00+08")
	u.ok("remind", "move", "--at", "2099-02-01 08:00", r.ID)
	contains(t, u.ok("remind", "list"), r.ID, "2099-02-01 08:00", "交房租", "monthly")
	is.Equal(u.ok("--scope", "other", "remind", "list"), "")
	u.fails(2, []string{"remind", "add", "关火"}, "at")
	u.fails(2, []string{"remind", "add", "--at", "2020-01-01T07:00", "关火"}, "has passed")
	u.fails(2, []string{"remind", "add", "--at", "soon", "关火"}, "2026-12-28T07:00:00")
	u.ok("remind", "cancel", r.ID)
	u.fails(1, []string{"remind", "cancel", r.ID}, "not found")

	provider := modeltest.NewServer(t, modeltest.Call("set_reminder", `{"text":"关火","at":"+30m"}`), modeltest.Say("好"))
	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"], u.env["COMPANION_WEBHOOK"] = provider.URL, "m", provider.URL
	u.ok("chat", "半小时后叫我关火")
	contains(t, modeltest.Prompt(provider.Last()), "不要保证") // there is a webhook, but no server to call it
	contains(t, u.ok("remind", "list"), "关火")
}
