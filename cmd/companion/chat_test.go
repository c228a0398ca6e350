package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
)

func (u *user) useModel(replies ...modeltest.Reply) *modeltest.Server {
	upstream := modeltest.NewServer(u.t, replies...)
	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"] = upstream.URL, "m"
	return upstream
}

func TestChatRemembersAcrossRunsAndSessions(t *testing.T) {
	is, u := is.New(t), newUser(t)
	upstream := u.useModel(modeltest.Say("好可爱"), modeltest.Say("Hello."), modeltest.Say("团子"))
	is.Equal(u.ok("chat", "我养了一只猫叫团子"), "好可爱\n")

	u.stdin = "\uFEFFhelp\r\n\r\n我的猫叫什么\r\n/exit\r\nnever sent"
	is.Equal(u.run("chat", "--session", "new"), result{stdout: "Hello.\n团子\n"}) // with no prompt
	contains(t, modeltest.Prompt(upstream.Last()), "我养了一只猫叫团子", "Hello.")
	u.fails(1, []string{"chat", "--persona", "nobody", "hi"}, "nobody")
}

func TestChatRefusesTextThatIsNotUTF8(t *testing.T) {
	u := newUser(t)
	u.useModel(modeltest.Say("好"))
	u.stdin = "\xce\xd2\xd1\xf8\xc1\xcb\xc3\xa8\r\n" // 我养了猫 in GBK
	u.fails(1, []string{"chat"}, "UTF-8", "GBK")
	u.fails(1, []string{"chat", u.stdin}, "UTF-8")
	is.New(t).Equal(u.ok("export"), "")
}

func TestImportAsksWhoYouAre(t *testing.T) {
	u := newUser(t)
	u.stdin = `{"type":"private_group","id":1,"messages":[
		{"id":1,"type":"message","date":"2025-03-01","from":"Lin, Mei","from_id":"user1","text":"早"},
		{"id":2,"type":"message","date":"2025-03-01","from":"表姐","from_id":"user2","text":"我对花生过敏"}]}`
	u.fails(1, []string{"import", "-"}, "--me", "Lin, Mei", "表姐")
	u.ok("import", "--me", "Lin, Mei", "-")
	is.New(t).Equal(strings.Count(u.ok("export"), `"speaker_id"`), 1)
	u.stdin = "[]"
	u.fails(1, []string{"import", "-"}, "no chat history")
}

func TestADryRunNeedsNoModelAndStoresNothing(t *testing.T) {
	u := userWithHistory(t)
	before := u.ok("export")
	contains(t, u.ok("chat", "--dry-run", "膝盖复查是哪天"), "--- system", "下周三要去医院复查膝盖")
	is.New(t).Equal(u.ok("export"), before)
}

func TestChatSaysWhatToSet(t *testing.T) {
	u := newUser(t)
	u.fails(1, []string{"chat", "hi"}, "no chat model", "COMPANION_MODEL_URL")
	u.locale = "zh-CN"
	u.fails(1, []string{"chat", "hi"}, "还没有设置聊天模型", "COMPANION_MODEL_URL")
	u.useModel(modeltest.Fail(401, "bad key"))
	u.fails(1, []string{"chat", "hi"}, "密钥缺失或有误", "COMPANION_API_KEY")
}

func TestServeCheck(t *testing.T) {
	is, u := is.New(t), newUser(t)
	args := []string{"serve", "--check", "--listen", "127.0.0.1:0"}
	r := u.run(args...)
	is.Equal(r.status, 1)
	contains(t, r.stdout, "FAIL  model", "COMPANION_MODEL_URL")
	token, err := os.ReadFile(filepath.Join(u.data, "token.txt"))
	is.NoErr(err)

	u.useModel(modeltest.Say("OK"), modeltest.Say(`{"ops":[]}`))
	is.True(!strings.Contains(u.ok(args...), strings.TrimSpace(string(token))))
	u.fails(2, []string{"serve", "--listen", "8790"}, "127.0.0.1:8790")
}
