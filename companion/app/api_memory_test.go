package app_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func walkChat(t *testing.T, s site) {
	is := is.New(t)
	s.ok("POST /api/memories", `{"text":"我家猫叫年糕"}`)
	s.upstream.Push(modeltest.Reply{Chunks: []string{"它叫", "年糕。"}}, modeltest.Fail(http.StatusUnauthorized, "bad key"))
	reply := s.ok("POST /api/chat", `{"text":"我家猫叫什么","session":"s1"}`)
	var streamed string
	for _, event := range reply.events {
		streamed += event.Get("delta").String()
	}
	is.Equal(streamed, "它叫年糕。")
	is.Equal(reply.text("result.text"), streamed)
	s.refused(http.StatusBadGateway, "upstream_auth", "POST /api/chat", `{"text":"还在吗","session":"s1"}`)
	s.refused(http.StatusBadRequest, "invalid_request", "POST /api/chat", `{}`)

	history := s.ok("GET /api/messages?session=s1", "")
	is.Equal(history.Get("items.#.text").Raw, `["它叫年糕。","我家猫叫什么"]`)
	for _, query := range []string{"trace=" + reply.text("result.trace"), "message=" + history.text("items.0.num")} {
		why := s.ok("GET /api/why?"+query, "")
		is.Equal(why.text("trace.id"), reply.text("result.trace"))
		is.Equal(why.text("memories.0.evidence.0.quote"), "我家猫叫年糕") // down to the user's own words
	}
	is.Equal(s.ok("GET /api/sessions", "").Get("items.#.session").Raw, `["s1","notes"]`)

	s.ok("POST /api/forget", `{"session":"s1"}`)
	is.True(!s.ok("GET /api/why?trace="+reply.text("result.trace"), "").Get("trace").Exists())
	is.Equal(s.ok("GET /api/sessions", "").Get("items.#.session").Raw, `["notes"]`)

	core := s.ok("POST /api/memories", `{"text":"对花生过敏"}`).text("id")
	s.ok("POST /api/plans/apply", `{"ops":[{"op":"core","id":"`+core+`"}]}`)
	trace := s.ok("POST /api/chat", `{"text":"晚饭吃点啥好呢","session":"s2"}`).text("result.trace")
	is.Equal(s.ok("GET /api/why?trace="+trace, "").text("memories.0.id"), core) // it is in every prompt, and so is a reason too

	s.upstream.Push(modeltest.Reply{Text: "说到一半", Cut: true})
	is.Equal(s.do("POST /api/chat", `{"text":"讲个故事"}`).text("error.code"), "upstream_cut")
}

// said stores a conversation of the user's, whose messages have the ids 0, 1 and so on.
func (s site) said(texts ...string) {
	for i, text := range texts {
		s.ok("POST /v1/ingest", fmt.Sprintf(`{"messages":[{"id":"%d","session":"s","text":%q,"time":"2026-03-%02dT10:00:00Z"}]}`, i, text, i+1))
	}
}

// add stores a memory that has the given fields and quotes a message, and returns its id.
func (s site) add(message int, quote, fields string) string {
	return s.ok("POST /api/plans/apply", fmt.Sprintf(`{"ops":[{"op":"add",%s,"evidence":[{"message":"%d","quote":%q}]}]}`,
		fields, message, quote)).text("changes.0.after.id")
}

func walkMemory(t *testing.T, s site) {
	is := is.New(t)
	s.said("早", "在吗", "跟你说", "一件事", "我住在杭州 <b>西湖</b>", "去年拔了智齿", "嗯", "好", "再见")
	home := s.add(4, "住在杭州", `"summary":"用户住在杭州"`)
	s.add(5, "拔了智齿", `"kind":"episode","summary":"用户拔了智齿","occurred":{"from":"2025-06-01T00:00:00Z","to":"2025-07-01T00:00:00Z"}`)
	s.ok("POST /api/memories", `{"text":"杭州项目用 Go 写","pool":"workspace:a"}`)
	for query, want := range map[string]string{
		"":                                  `["杭州项目用 Go 写","用户拔了智齿","用户住在杭州"]`,
		"kind=Episode,thread":               `["用户拔了智齿"]`,
		"pool=workspace:a":                  `["杭州项目用 Go 写"]`,
		"pool=&q=杭州":                        `["用户住在杭州"]`,
		"q=智齿&status=pending":               `[]`,
		"since=2026-03-05&until=2026-03-06": `["用户住在杭州"]`,
	} {
		is.Equal(s.ok("GET /api/memories?"+query, "").Get("items.#.summary").Raw, want)
	}
	for _, query := range []string{"kind=dream", "q=x&status=gone", "limit=0", "limit=201", "after=-1", "since=soon", "core=maybe"} {
		s.refused(http.StatusBadRequest, "invalid_request", "GET /api/memories?"+query, "")
	}
	is.Equal(s.ok("GET /api/timeline?pool=", "").Get("items.#.basis").Raw, `["mentioned","occurred"]`)
	is.Equal(s.ok("GET /api/explain?q=智齿", "").text("hits.0.why.0.signal"), "words")
	is.True(s.ok("GET /api/explain?q=再见&search=true", "").Get("hits.0").Exists())

	detail := s.ok("GET /api/memories/"+home, "")
	is.Equal(detail.Get("sources.0.context.#.id").Raw, `["1","2","3","4","5","6","7"]`)
	is.Equal(s.ok("GET /api/messages?around="+detail.text("sources.0.evidence.num"), "").Get("items").Raw, detail.Get("sources.0.context").Raw)

	second := s.ok("POST /api/memories/"+home+"/correct", `{"text":"住在苏州"}`).text("id")
	third := s.ok("POST /api/memories/"+second+"/correct", `{"text":"住在无锡"}`).text("id")
	for _, id := range []string{home, second, third} {
		is.Equal(s.ok("GET /api/memories/"+id, "").Get("chain.#.summary").Raw, `["用户住在杭州","住在苏州","住在无锡"]`)
	}
	for _, off := range []bool{false, true, false} { // the same click twice is no repeated plan
		s.ok("POST /api/plans/apply", fmt.Sprintf(`{"ops":[{"op":"protect","id":%q,"off":%t}]}`, third, off))
		is.Equal(s.ok("GET /api/memories/"+third, "").Get("memory.protected").Bool(), !off)
	}

	for _, body := range []string{`{}`, `{"phrase":"无锡","dryrun":true}`, `{"phrase":"无锡","session":"s"}`} {
		s.refused(http.StatusBadRequest, "invalid_request", "POST /api/forget", body)
	}
	is.Equal(s.ok("POST /api/forget", `{"memories":["`+third+`"],"dry_run":true}`).text("memories"), "3") // with what it corrected
	s.ok("POST /api/forget", `{"memories":["`+third+`"]}`)
	s.refused(http.StatusNotFound, "not_found", "GET /api/memories/"+third, "")
	s.refused(http.StatusNotFound, "not_found", "GET /api/memories/"+home, "")
	for _, path := range []string{"/api/memories", "/api/messages", "/api/history", "/api/export"} {
		is.True(!strings.Contains(s.ok("GET "+path, "").body, "无锡"))
	}
}

func walkPaging(t *testing.T, s site) {
	is, v := is.New(t), s.app.View()
	for i := range 23 {
		m := memory.Message{ID: fmt.Sprint(i), Session: []string{"", "a", "b", "c", "d", "e", "f"}[i*i%11%7], Text: fmt.Sprintf("第 %d 次去灯塔", i)}
		_, err := s.app.Store.Append(t.Context(), v, m)
		is.NoErr(err)
		s.add(i, "灯塔", fmt.Sprintf(`"summary":%q,"pending":%t`, m.Text, i%3 == 0))
	}
	s.ok("POST /api/forget", `{"messages":[{"id":"22"}]}`) // a session then ends earlier than its last row
	for path, want := range map[string]int{"messages?": 22, "messages?session=&": 2, "sessions?": 6, "memories?": 22, "memories?q=灯塔&": 22,
		"memories?q=灯塔&status=pending&": 8, "timeline?": 14, "inbox?": 8, "history?": 23, "personas?": 2} {
		whole := s.ok("GET /api/"+path+"limit=200", "")
		is.Equal(path+whole.text("items.#"), fmt.Sprint(path, want))
		for _, limit := range []int{1, 4} {
			var items []string
			for after := "0"; after != ""; {
				page := s.ok(fmt.Sprintf("GET /api/%slimit=%d&after=%s", path, limit, after), "")
				is.True(len(page.Get("items").Array()) <= limit)
				items, after = append(items, strings.Trim(page.Get("items").Raw, "[]")), page.text("next")
			}
			is.Equal("["+strings.Join(items, ",")+"]", whole.Get("items").Raw) // the pages add up to the list
		}
	}
	ends := s.ok("GET /api/sessions", "").Get("items.#.last.id").Raw
	is.Equal(ends, `["21","20","19","18","17","11"]`)
}

func walkGraph(t *testing.T, s site) {
	is := is.New(t)
	s.said("我妹妹小雨养了 Bobo", "雨雨带它去了西湖", "老王是我同事")
	s.add(0, "我妹妹小雨", `"kind":"relation","summary":"妹妹是小雨","edge":{"from":"user","type":"妹妹","to":"小雨"},"entities":[{"name":"小雨","aliases":["雨雨"]}]`)
	s.add(0, "养了 Bobo", `"kind":"relation","summary":"小雨养狗","pending":true,"edge":{"from":"小雨","type":"狗","to":"Bobo"}`)
	s.add(1, "去了西湖", `"kind":"episode","summary":"去西湖","entities":[{"name":"雨雨"},{"name":"西湖"}]`)
	s.add(2, "老王是我同事", `"kind":"relation","summary":"同事是老王","edge":{"from":"user","type":"同事","to":"老王"}`)
	edges := func(query string) (list []string) {
		for _, e := range s.ok("GET /api/graph?"+query, "").Get("edges").Array() {
			list = append(list, fmt.Sprint(e.Get("from"), " ", e.Get("type"), " ", e.Get("to"), " ", e.Get("confirmed"), " ", e.Get("quote")))
		}
		slices.Sort(list)
		return list
	}
	all := []string{"user 同事 老王 true 老王是我同事", "user 妹妹 小雨 true 我妹妹小雨", "小雨  西湖 false 去了西湖", "小雨 狗 bobo false 养了 Bobo"}
	is.Equal(edges(""), all)
	is.Equal(edges("focus=雨雨"), all[1:]) // no way leads on through the user
	is.Equal(len(edges("focus=nobody")), 0)
	is.True(s.ok("GET /api/graph?limit=2", "").Get("more").Bool())
}

func walkReview(t *testing.T, s site) {
	is := is.New(t)
	s.said("我住在杭州", "其实搬到苏州了", "我是护士，昨天拔了智齿")
	s.upstream.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Say(`{"ops":[{"summary":"用户是护士","quote":"我是护士"}]}`)
	})
	is.Equal(s.ok("GET /api/review", "").text("estimate.messages"), "3")
	draft := s.ok("POST /api/review/preview", "")
	is.Equal(draft.events[0].Get("progress").Raw, `{"done":0,"total":3}`)
	is.Equal(s.ok("GET /api/memories", "").text("items.#"), "0")
	kept := s.ok("GET /api/review", "")
	is.Equal(kept.text("draft.changes.0.after.summary"), "用户是护士")
	applied := s.ok("POST /api/plans/apply", kept.Get("draft.plan").Raw)
	is.True(!s.ok("GET /api/review", "").Get("draft").Exists())
	s.ok("POST /api/history/"+applied.text("id")+"/undo", "")
	is.True(s.ok("GET /api/history", "").Get("items.0.undone").Bool())
	is.Equal(s.ok("POST /api/review/run", "{}").text("result.changed"), "1")
	is.Equal(s.ok("GET /api/jobs", "").text("items.0.state"), "done")
	is.Equal(s.ok("POST /api/jobs/retry", "").text("queued"), "0")
	is.Equal(s.ok("POST /api/plans/preview", `{"ops":[{"op":"protect","id":"nothing"}]}`).text("refused.0.index"), "0")

	old := s.add(0, "住在杭州", `"summary":"住在杭州"`)
	s.ok("POST /api/plans/apply", `{"ops":[{"op":"supersede","id":"`+old+`","pending":true,"summary":"住在苏州","evidence":[{"message":"1","quote":"苏州"}]}]}`)
	tooth := s.add(2, "拔了智齿", `"summary":"拔了智齿","pending":true`)
	inbox := s.ok("GET /api/inbox", "")
	is.Equal(inbox.text("items.1.conflicts.0.id"), old)
	is.Equal(s.ok("GET /api/state", "").text("inbox"), "2")
	s.refused(http.StatusNotFound, "not_found", "POST /api/inbox", `{"accept":["`+tooth+`","nothing"]}`)
	verdicts := `{"accept":["` + inbox.text("items.1.memory.id") + `"],"reject":["` + tooth + `"]}`
	for range 2 {
		s.ok("POST /api/inbox", verdicts)
		is.Equal(s.ok("GET /api/memories", "").Get("items.#.status").Raw, `["rejected","active","superseded","active"]`)
		s.ok("POST /api/history/0/undo", "")
		is.Equal(s.ok("GET /api/inbox", "").text("items.#"), "2") // one undo takes back all of it
	}
}

func walkPersonas(t *testing.T, s site) {
	is := is.New(t)
	s.ok("PUT /api/owner", `{"name":"小林"}`)
	const card = `{"name":"阿澈","personality":"{{char}}很安静","quick_replies":[{"text":"我是{{user}}"}],"avatar":"data:image/gif;base64,R0lGODlhAQABAAAAACw=",
		"books":[{"entries":[{"name":"灯塔","keys":["灯塔"],"content":"灯塔建于1903年"}]}]}`
	preview := s.ok("POST /api/personas/preview", `{"card":`+card+`,"text":"去灯塔吧"}`)
	mentions(t, preview.text("system")+preview.text("message"), "阿澈很安静", "灯塔建于1903年", "去灯塔吧")
	mentions(t, s.ok("POST /api/personas/preview", `{"card":{"name":""}}`).text("problem"), "name")

	made := s.ok("POST /api/personas", `{"card":`+card+`}`)
	is.Equal(made.text("quick_replies.0.text"), "我是小林")
	at := " /api/personas/" + made.text("id")
	s.refused(http.StatusConflict, "exists", "POST /api/personas", `{"card":`+card+`}`)
	change := `{"version":` + made.text("version") + `,"card":` + strings.Replace(made.Get("card").Raw, "安静", "吵", 1) + `}`
	s.ok("PUT"+at, change)
	s.refused(http.StatusConflict, "conflict", "PUT"+at, change)
	mentions(t, s.ok("POST"+at+"/undo", "").text("card.personality"), "安静")
	is.True(s.ok("POST"+at+"/use", "").Get("default").Bool())
	is.Equal(s.ok("GET "+s.ok("GET /api/personas", "").text("items.2.avatar_url"), "").header.Get("Content-Type"), "image/gif")
	is.True(s.ok("POST"+at+"/copy", "").text("id") != made.text("id"))

	file := s.ok("GET"+at+"/export?format=charx", "").body
	s.refused(http.StatusConflict, "exists", "POST /api/personas/import", file)
	s.ok("DELETE"+at, "")
	s.refused(http.StatusNotFound, "not_found", "GET"+at, "")
	imported := s.ok("POST /api/personas/import", file)
	is.Equal(imported.text("outcome"), "added")
	is.Equal(s.ok("POST /api/personas/"+imported.text("id")+"/reset", "").text("card.name"), "阿澈")
	is.Equal(s.ok("POST /api/personas/import?file=海港.json", `{"entries":{"0":{"key":["港"],"content":"港口"}}}`).text("name"), "海港")
	s.refused(http.StatusBadRequest, "invalid_request", "POST /api/personas/import", "not a card")
	s.refused(http.StatusBadRequest, "invalid_request", "DELETE /api/personas/companion", "")
	s.ok("GET /api/personas/companion", "")
}
