package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
)

// learns has the user say text on 14 May 2025, and applies a plan that quotes it. Fields is JSON.
func (u *user) learns(id, text, fields string) {
	u.ok("import", u.file(id+".jsonl", fmt.Sprintf(`{"id":%q,"time":"2025-05-14T12:00:00+08:00","text":%q}`, id, text)))
	u.ok("review", "apply", u.file(id+".json",
		fmt.Sprintf(`{"ops":[{"op":"add",%s,"evidence":[{"message":%q,"quote":%q}]}]}`, fields, id, text)))
}

func TestDoctorListsTheDatesThatQuotesDoNotBearOut(t *testing.T) {
	u := newUser(t)
	cases := []struct {
		text, kind, summary string
		listed              bool
	}{
		{"我最爱玩明日方舟", "fact", "最爱玩2025-05-15方舟", true},
		{"刷了今日头条", "episode", "刷了2025-05-14头条", true},
		{"I watched The Day After Tomorrow", "episode", "Watched 2025-05-16", true},
		{"去年今天搬的家", "episode", "20242025-05-14搬家", true},
		{"明天下午3點面試", "thread", "2025-05-153點面試", true},
		{"大後天出发", "thread", "2025-05-16出发", true},
		{"昨天去爬山了", "episode", "2025-05-13去爬山", false},
		{"下周要出差", "thread", "2025-05-19~2025-05-25出差", false},
		{"上个月换了工作", "fact", "2025-04换了工作", false},
		{"合同2026-01-31到期", "fact", "合同于2026-01-31到期", false},
	}
	for i, c := range cases {
		u.learns(fmt.Sprint("m", i), c.text, fmt.Sprintf(`"kind":%q,"summary":%q,"keywords":["今日头条"]`, c.kind, c.summary))
	}
	_, found := u.doctor()
	for _, c := range cases {
		if strings.Contains(found["dates"].Detail, c.summary) != c.listed {
			t.Errorf("%s: want listed %t in %s", c.summary, c.listed, found["dates"].Detail)
		}
	}
	contains(t, found["dates"].Fix, "companion review again")
	contains(t, u.ok("review", "again", "--json"), `"memories":6`)
}

func TestReviewAgainLetsTheModelMendADate(t *testing.T) {
	u := newUser(t)
	server := u.useModel()
	server.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Say(`{"ops":[{"op":"refine","id":"k1","summary":"最爱玩明日方舟","quote":"我最爱玩明日方舟"}]}`)
	})
	u.ok("import", u.file("chat.jsonl", `{"id":"m1","time":"2025-05-14T12:00:00+08:00","text":"我最爱玩明日方舟"}`))
	u.ok("review", "apply", u.file("old.json",
		`{"reviewed":[1],"ops":[{"op":"add","summary":"最爱玩2025-05-15方舟","evidence":[{"message":"m1","quote":"明日方舟"}]}]}`))
	contains(t, u.ok("review", "again", "--json"), `"messages":1`)
	u.ok("review", "preview")
	u.ok("review", "apply")
	contains(t, u.oneMemory("list").Summary, "最爱玩明日方舟")
	contains(t, u.ok("review", "again", "--json"), `"memories":0`)
}

func TestBoundariesAndMarksAreShownAfterAnExportAndImport(t *testing.T) {
	from, to := newUser(t), newUser(t)
	from.learns("m1", "别劝我再养猫", `"kind":"boundary","summary":"别劝再养猫"`)
	from.learns("m2", "年糕走了", `"summary":"年糕走了","died":true`)
	from.learns("m3", "我生日是腊月初八", `"summary":"生日","yearly":{"month":12,"day":8,"lunar":true}`)
	to.ok("import", to.file("all.jsonl", from.ok("export")))
	contains(t, to.ok("memory", "list"), "boundary", "has died", "every year on lunar 12-08")

	dir := filepath.Join(t.TempDir(), "book")
	to.ok("export", "--markdown", dir)
	page, err := os.ReadFile(filepath.Join(dir, "memories.md"))
	if err != nil {
		t.Fatal(err)
	}
	contains(t, string(page), "## Boundaries", "has died", "every year on lunar 12-08")
}
