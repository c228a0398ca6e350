package main

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestForgetListsWhatGoesAndOffersWhatItReplaced(t *testing.T) {
	is, u := is.New(t), newUser(t)
	u.ok("import", u.file("talk.jsonl", `{"id":"a","text":"我住在杭州"}`+"\n"+`{"id":"b","text":"我和阿安搬到成都了"}`))
	u.ok("review", "apply", u.file("plan.json", `{"ops":[
		{"op":"add","id":"home","summary":"住在杭州","evidence":[{"message":"a","quote":"我住在杭州"}]},
		{"op":"supersede","id":"home","summary":"住在成都","evidence":[{"message":"b","quote":"我和阿安搬到成都了"}]},
		{"op":"add","summary":"和阿安同住","evidence":[{"message":"b","quote":"我和阿安搬到成都了"}]}]}`))
	var id string
	for _, m := range jsonLines[memory.Memory](t, u.ok("memory", "list", "--json")) {
		if m.Summary == "住在成都" {
			id = m.ID
		}
	}
	goes, stays, _ := strings.Cut(u.ok("memory", "forget", "--dry-run", id), "--replaced")
	contains(t, goes, "住在成都", "和阿安同住", "message b")
	contains(t, stays, "住在杭州")
	is.True(!strings.Contains(u.ok("memory", "forget", "--replaced", id), "成都")) // it does not repeat what it has erased
	is.True(!strings.ContainsAny(u.ok("export"), "杭成"))
}

func TestAOneShotChatObeysForgetThat(t *testing.T) {
	for said, forget := range map[string]string{"I owe Zebulon money": "forget that", "我欠老周三万": "把刚才那句忘掉"} {
		is, u, upstream := is.New(t), newUser(t), modeltest.NewServer(t)
		u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"] = upstream.URL, "m"
		u.ok("chat", said)
		u.ok("chat", forget)
		u.ok("chat", "hello")
		is.True(!strings.Contains(modeltest.Prompt(upstream.Last()), said))
		contains(t, u.ok("memory", "list", "--waiting"), said, "to be forgotten")
	}
}
