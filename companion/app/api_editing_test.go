package app_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

func (s site) active() string {
	return s.ok("GET /api/memories?status=active", "").Get("items.#.summary").Raw
}

func walkSteps(t *testing.T, s site) {
	is := is.New(t)
	s.said("我住在杭州", "我是护士", "我养了猫")
	add := func(name, message, text string) memory.Op {
		return memory.Op{Op: memory.OpAdd, ID: name, Content: memory.Content{Summary: text, Evidence: []memory.Evidence{{Message: message, Quote: text}}}}
	}
	plan := memory.Plan{By: memory.ByReview, Ops: []memory.Op{add("home", "0", "住在杭州"), add("job", "1", "护士"), add("cat", "2", "养了猫"),
		{Op: memory.OpCore, ID: "job"}, {Op: memory.OpCore, ID: "cat"}}}
	for _, num := range s.ok("GET /api/messages", "").Get("items.#.num").Array() {
		plan.Reviewed = append(plan.Reviewed, num.Int())
	}
	save := func() { is.NoErr(s.app.Store.ReviewQueue().SaveDraft(t.Context(), s.app.View(), plan)) }
	step := func(index int, action, summary string) string {
		return fmt.Sprintf(`{"version":%q,"index":%d,"action":%q,"summary":%q}`, s.ok("GET /api/review", "").text("draft.version"), index, action, summary)
	}
	save()
	s.ok("DELETE /api/review", "")
	is.True(!s.ok("GET /api/review", "").Get("draft").Exists())
	is.Equal(s.ok("GET /api/review/pools", "").Get("items").Raw, `[""]`) // a discarded plan leaves its messages unread

	save()
	const route = "POST /api/review/step"
	drop := step(2, "drop", "")
	is.Equal(s.ok(route, drop).text("dropped"), "1")        // with the step that rested on it
	s.refused(http.StatusConflict, "conflict", route, drop) // a second one would hit another step
	s.refused(http.StatusBadRequest, "invalid_request", route, step(1, "reword", " "))
	s.ok(route, step(1, "reword", "用户是护士"))
	is.Equal(s.ok(route, step(1, "apply", "")).text("dropped"), "0")
	is.Equal(s.active(), `["用户是护士"]`)
	is.True(s.ok(route, step(1, "apply", "")).Get("entry.changes.0.after.core").Bool()) // it found the memory by its real id
	s.ok(route, step(0, "drop", ""))

	empty := s.ok("GET /api/review", "")
	is.Equal(empty.text("draft.plan.ops"), "[]")
	s.ok("POST /api/plans/apply", empty.Get("draft.plan").Raw)
	is.True(!s.ok("GET /api/review", "").Get("draft").Exists())
	is.Equal(s.ok("GET /api/review/pools", "").Get("items").Raw, `[]`)
}

func walkRivals(t *testing.T, s site) {
	is := is.New(t)
	s.said("住在杭州", "住在苏州", "住在成都")
	old := s.add(0, "住在杭州", `"summary":"住在杭州"`)
	rival := func(message int, text string) string {
		return s.ok("POST /api/plans/apply", fmt.Sprintf(
			`{"ops":[{"op":"supersede","id":%q,"pending":true,"summary":%q,"evidence":[{"message":"%d","quote":%[2]q}]}]}`, old, text, message)).text("changes.0.after.id")
	}
	newer, older := rival(2, "住在成都"), rival(1, "住在苏州")
	for _, ids := range [][2]string{{newer, older}, {older, newer}} {
		s.ok("POST /api/inbox", fmt.Sprintf(`{"accept":[%q,%q]}`, ids[0], ids[1]))
		is.Equal(s.active(), `["住在成都"]`)
		s.ok("POST /api/history/0/undo", "")
	}
	s.ok("POST /api/inbox", fmt.Sprintf(`{"accept":[%q],"reject":[%q]}`, older, newer))
	preview := s.ok("POST /api/forget", `{"memories":["`+older+`"],"dry_run":true}`)
	is.Equal(preview.text("replaced.0.summary"), "住在杭州")
	is.Equal(preview.Get("texts.#.quotes.0").Raw, `["住在苏州"]`)
	s.ok("POST /api/forget", `{"memories":["`+older+`"],"replaced":true}`)
	s.ok("POST /api/inbox", `{"accept":["`+newer+`"]}`) // though its rivals are gone
	is.Equal(s.active(), `["住在成都"]`)
}

func walkSearch(t *testing.T, s site) {
	is := is.New(t)
	s.said("I saw The Who in Leeds", "the whole day went by", "昨天去看了演唱会")
	found := func(q string) string { return s.ok("GET /api/search?q="+url.QueryEscape(q), "").Get("items.#.id").Raw }
	is.Equal(found("the  who"), `["0"]`)
	is.Equal(found("演唱會"), `["2"]`)
	is.Equal(found("Leeds concert"), `["0"]`) // not the very words, so by the ranker
	is.Equal(found(" "), `[]`)

	id := s.add(0, "The Who", `"summary":"Saw The Who","entities":[{"name":"The Who"},{"name":"利兹","aliases":["Leeds"]}]`)
	is.Equal(s.ok("GET /api/memories?q=The+Who", "").text("items.0.id"), id)
	is.Equal(s.ok("GET /api/graph?q=lee", "").Get("nodes.#.name").Raw, `["利兹"]`)
	s.refused(http.StatusBadRequest, "invalid_request", "POST /api/memories/"+id+"/date", `{"from":"2025-06-02","to":"2025-06-01"}`)
	s.ok("POST /api/memories/"+id+"/date", `{"from":"2025-06-01","to":"2025-06-10"}`)
	for period, want := range map[string]string{"since=2025-06-10&until=2025-06-11": "1", "since=2025-06-11": "0", "until=2025-06-01": "0"} {
		is.Equal(s.ok("GET /api/memories?"+period, "").text("items.#"), want) // by its date, not by when it was said
	}
}

func walkAbout(t *testing.T, s site) {
	is := is.New(t)
	s.said("别再提前任", "和他分手了", "去爬了山")
	boundary := s.add(0, "别再提", `"kind":"boundary","summary":"不提前任"`)
	breakup := s.add(1, "分手", `"kind":"episode","summary":"分手了"`)
	s.add(2, "爬了山", `"kind":"episode","summary":"爬了山"`)
	s.ok("POST /api/plans/apply", `{"ops":[{"op":"link","id":"`+boundary+`","with":["`+breakup+`"]},
		{"op":"add","kind":"chapter","summary":"难熬的春天","derived_from":["`+breakup+`"],"occurred":{"from":"2026-03-01T00:00:00Z","to":"2026-04-01T00:00:00Z"}}]}`)
	part := func(name string) answer { return s.ok("GET /api/about?part="+name, "") }
	is.Equal(part("story").Get("items.#.summary").Raw, `["爬了山"]`) // the chapter stands for the other
	s.refused(http.StatusBadRequest, "invalid_request", "GET /api/about?part=other", "")

	s.ok("POST /api/memories/"+boundary+"/correct", `{"text":"不要提起他"}`)
	is.Equal(part("boundaries").text("items.0.links.0"), breakup) // a reworded boundary still covers it
	s.ok("POST /api/memories/"+part("chapters").text("items.0.id")+"/correct", `{"text":"重新开始的春天"}`)
	is.Equal(part("chapters").Get("items.#.summary").Raw, `["重新开始的春天"]`)
}

func walkShelf(t *testing.T, s site) {
	is := is.New(t)
	saveBuiltin := func(personality string) {
		builtin := s.ok("GET /api/personas/companion", "")
		s.ok("PUT /api/personas/companion", fmt.Sprintf(`{"version":%s,"card":{"name":%q,"personality":%q}}`, builtin.text("version"), builtin.text("name"), personality))
	}
	saveBuiltin("安静")
	namesake := s.ok("POST /api/personas", `{"card":{"name":`+s.ok("GET /api/personas/companion", "").Get("name").Raw+`}}`).text("id")
	saveBuiltin("活泼")

	card := func(text string) string {
		return `{"spec":"chara_card_v2","data":{"name":"阿澈","description":"` + text + `"}}`
	}
	is.True(!s.ok("POST /api/personas/import?dry_run=true", card("一")).Get("taken").Bool())
	is.Equal(s.ok("POST /api/personas/import", card("一")).text("outcome"), "added")
	is.True(s.ok("POST /api/personas/import?dry_run=true", card("二")).Get("taken").Bool())
	second := s.ok("POST /api/personas/import?keep_both=true", card("二"))
	is.Equal(second.text("name"), "阿澈 2")
	is.Equal(s.ok("GET /api/personas/"+second.text("id"), "").text("card.nickname"), "阿澈")

	for range 2 {
		s.ok("POST /api/personas/import?keep_both=true&file=海港.json", `{"entries":{"0":{"key":["港"],"content":"港口"}}}`)
	}
	is.Equal(s.ok("GET /api/books", "").Get("items.#.name").Raw, `["海港","海港 2"]`)
	s.ok("POST /api/books/give", `{"name":"海港 2","persona":"`+namesake+`"}`)
	is.Equal(s.ok("GET /api/personas/"+namesake, "").text("card.books.0.name"), "海港 2")
	s.ok("DELETE /api/books?name=海港", "")
	is.Equal(s.ok("GET /api/books", "").text("items.#"), "0")

	s.ok("POST /api/memories", `{"text":"只告诉你","pool":"`+memory.PersonaPool(namesake)+`"}`)
	is.Equal(s.ok("GET /api/personas/"+namesake+"/private", "").text("memories"), "1")
	is.Equal(s.active(), `["只告诉你"]`) // counting erases nothing
}
