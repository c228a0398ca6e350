package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/app"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestCareTerms(t *testing.T) {
	is, u := is.New(t), newUser(t)
	contains(t, u.ok("care", "status"), "off", "22:00-08:00 (Asia/Shanghai)")
	state := jsonLines[care.State](t, u.ok("care", "on", "--json", "--quiet", "23:30～7", "--cap", "1", "--avoid", "Work, sensitive"))[0]
	is.Equal(state.Settings, care.Settings{Enabled: true, QuietFrom: "23:30", QuietUntil: "07:00", DailyCap: 1, SilenceHours: 48, Avoid: memory.Work | memory.Sensitive})
	contains(t, u.ok("--scope", "other", "care", "status"), "off;")
	u.fails(2, []string{"care", "set"}, "--quiet")
	u.fails(2, []string{"care", "set", "--quiet", "night"}, "22:00-08:00")
	u.fails(2, []string{"care", "set", "--cap", "99"}, "from 1 to 12")
	u.fails(2, []string{"care", "set", "--avoid", "money"}, "unknown label")
	u.fails(2, []string{"care", "outbox", "--limit", "-1"}, "negative")
	u.fails(1, []string{"care", "run"}, "no chat model")

	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"], u.locale = modeltest.NewServer(t).URL, "m", "zh-CN"
	u.ok("chat", "以后别主动找我了")
	contains(t, u.ok("care", "status"), "已按你在聊天里的要求关闭")
}

func TestCareRunWritesTheDiaryAndSends(t *testing.T) {
	is, ctx, u := is.New(t), t.Context(), newUser(t)
	hook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer hook.Close()
	provider := modeltest.NewServer(t, modeltest.Say(`{"diary":"今天对方说年糕学会开门了。","next":"年糕还开门吗？"}`), modeltest.Say(`{"message":"年糕又开门了吗？"}`))
	u.env["COMPANION_MODEL_URL"], u.env["COMPANION_MODEL"], u.env["COMPANION_WEBHOOK"] = provider.URL, "m", hook.URL

	config, err := app.Load(u.appEnv())
	is.NoErr(err)
	store, err := config.OpenStore(ctx, memory.Options{})
	is.NoErr(err)
	scope, then := memory.Scope{Owner: app.DefaultOwner}, time.Now().AddDate(0, 0, -3)
	engine := companion.New(modeltest.NewModel(), store, &companion.Options{Now: func() time.Time { return then }})
	_, err = engine.Chat(ctx, companion.Input{Scope: scope, ID: "m", Text: "年糕学会开门了"}, nil)
	is.NoErr(err)
	is.NoErr(engine.Flush(ctx))
	m, err := store.Message(ctx, scope.View(), "", "m")
	is.NoErr(err)
	_, err = store.Apply(ctx, scope.View(), memory.Plan{Reviewed: []int64{m.Num}})
	is.NoErr(err)
	is.NoErr(store.Close())

	u.ok("care", "on", "--quiet", "none")
	contains(t, u.ok("care", "run"), "backing off", "1 of at most 2")
	contains(t, u.ok("care", "outbox"), "confirmed", "年糕又开门了吗？")
	contains(t, u.ok("care", "agenda"), "年糕还开门吗？")
	contains(t, u.ok("trace"), "care: about: diary", fmt.Sprint("diary: ", then.Format(time.DateOnly)))
	contains(t, u.ok("diary", "list"), "今天对方说年糕学会开门了。")
	id := jsonLines[care.Entry](t, u.ok("diary", "list", "--json"))[0].ID
	u.ok("diary", "delete", id)
	u.fails(1, []string{"diary", "delete", id}, "not found")
	is.Equal(u.ok("diary", "list"), "")
}
