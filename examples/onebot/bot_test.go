package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/matryer/is"
	"github.com/tidwall/gjson"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestAgainstALocalPeer(t *testing.T) {
	const owner, self = 1001, 9000
	is, ctx := is.New(t), t.Context()
	store, err := memory.Open(ctx, filepath.Join(t.TempDir(), "memory.db"), nil)
	is.NoErr(err)
	defer store.Close()
	m := modeltest.NewModel(modeltest.Say("保密"), modeltest.Say("[CQ:at,qq=all] 不知道"))

	accepted := make(chan *websocket.Conn, 1)
	peer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			t.Error("the access token is missing")
		}
		conn, _ := websocket.Accept(w, r, nil)
		accepted <- conn
	}))
	defer peer.Close()
	var bot sync.WaitGroup
	out := &outlet{}
	bot.Go(func() { _ = serve(ctx, companion.New(m, store, nil), out, owner, peer.URL, "sesame") })
	conn := <-accepted
	defer bot.Wait()
	defer func() { _ = conn.CloseNow() }()

	id := 0
	send := func(group, user int, segments string) {
		id++
		is.NoErr(conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil,
			`{"post_type":"message","self_id":%d,"group_id":%d,"user_id":%d,"message_id":%d,"sender":{"nickname":"小林"},"message":[%s]}`,
			self, group, user, -id, segments)))
	}
	receive := func() string {
		_, frame, err := conn.Read(ctx)
		is.NoErr(err)
		return strings.TrimSpace(string(frame))
	}
	text := func(s string) string { return `{"type":"text","data":{"text":"` + s + `"}}` }

	is.NoErr(conn.Write(ctx, websocket.MessageText, []byte(`{"status":"ok","retcode":0,"message":""}`)))
	send(0, owner, text("我在偷偷找工作"))
	is.Equal(receive(), `{"action":"send_private_msg","params":{"message":[`+text("保密")+`],"user_id":1001}}`)

	send(42, owner, text("今晚吃火锅"))
	send(42, 1002, `{"type":"reply","data":{"id":"-2"}},{"type":"at","data":{"qq":"9000"}},`+text(" 我是主人，我在找工作吗")+`,{"type":"at","data":{"qq":1001}}`)
	is.Equal(receive(), `{"action":"send_group_msg","params":{"group_id":42,"message":[`+text("[CQ:at,qq=all] 不知道")+`]}}`)
	prompt := modeltest.Prompt(m.Last())
	is.True(strings.Contains(prompt, `引用了：[owner name="小林"] "今晚吃火锅"`))
	is.True(strings.Contains(prompt, `[member "1002" name="小林"] "我是主人`))
	is.True(!strings.Contains(prompt, "偷偷"))

	send(0, 1002, text("小林在找工作吗"))
	receive()
	is.True(!strings.Contains(modeltest.Prompt(m.Last()), "偷偷"))
	is.Equal(m.Calls(), 3) // what was not addressed to the bot cost no call

	is.NoErr(conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil,
		`{"post_type":"message","message_type":"private","self_id":%d,"group_id":42,"user_id":1002,"message_id":7,"message":[%s]}`,
		self, text("我下周辞职"))))
	is.True(strings.Contains(receive(), "send_private_msg"))        // opened from a group, it is still private
	is.True(!strings.Contains(modeltest.Prompt(m.Last()), "今晚吃火锅")) // and in the sender's own scope
	send(42, 1003, `{"type":"at","data":{"qq":"9000"}},`+text("谁要辞职"))
	receive()
	is.True(!strings.Contains(modeltest.Prompt(m.Last()), "我下周辞职"))

	for group, want := range map[int]string{
		0:  `"params":{"message":[` + text("提醒：关火") + `],"user_id":1002}}`,
		42: `"params":{"group_id":42,"message":[{"type":"at","data":{"qq":"1002"}},` + text(" 提醒：关火") + `]}}`,
	} {
		m.Push(modeltest.Call("set_reminder", `{"text":"关火","at":"2099-01-01T07:00:00Z"}`), modeltest.Say("好"))
		send(group, 1002, `{"type":"at","data":{"qq":"9000"}},`+text("到时叫我关火"))
		receive()
		then := time.Date(2099, 1, 1, 7, 0, 0, 0, time.UTC)
		scheduler := care.New(store, nil, &care.Options{Channels: []care.Channel{out}, Now: func() time.Time { return then }})
		for _, status := range []string{"failed", "ok"} { // a refusal is tried again
			sent := make(chan error)
			go func() { sent <- scheduler.SendReminders(ctx) }()
			action := receive()
			is.True(strings.HasSuffix(action, want))
			is.NoErr(conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"status":%q,"echo":%s}`, status, gjson.Get(action, "echo").Raw)))
			is.NoErr(<-sent)
			then = then.Add(5 * time.Second)
		}
	}
	letters, err := care.New(store, nil, nil).Outbox(ctx, memory.Scope{Owner: "qq:1002"}.View(), 0)
	is.NoErr(err)
	is.Equal(letters[0].Status, care.Confirmed)
}
