package care_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func dates(entries []care.Entry) (all []string) {
	for _, e := range entries {
		all = append(all, e.Date)
	}
	return all
}

func TestEachDayWithTalkGetsOneEntryFromItsOwnWords(t *testing.T) {
	w := newWorld(t, "America/Los_Angeles", care.Options{})
	w.jump(w.at(2, 23, 10))
	first := w.say("I got the job today, and my password is hunter2secret")
	w.pass(time.Hour)
	w.say("still awake, baking bread")
	w.is.Equal(len(w.diary(lin.View())), 0) // until the day is over
	w.run(time.Hour)
	has(t, w.prompt(), "23:10", "I got the job", "You are Sunny")
	lacks(t, w.prompt(), "bread", "hunter2")
	w.restart()
	w.run(5 * day)

	entries := w.diary(lin.View())
	w.is.Equal(dates(entries), []string{"2026-03-03", "2026-03-02"})
	w.is.Equal([]any{w.model.Calls(), entries[1].Evidence[0].Num, entries[1].Persona}, []any{2, first.Num, "companion"})
	agenda, err := w.Agenda(w.ctx, lin.View())
	w.is.NoErr(err)
	w.is.Equal([]int{len(agenda.Intentions), len(agenda.Threads)}, []int{2, 0}) // its own questions are not the user's threads
}

func TestWhatGetsNoEntry(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.on()
	_, err := w.store.Append(w.ctx, lin.View(), memory.Message{Text: "没有时间的导入"},
		memory.Message{Text: "昨天的导入", Time: w.now().Add(-day), Persona: "companion", Review: memory.Reviewed})
	w.is.NoErr(err)
	w.turn(companion.Input{Text: "群里的话", Group: &companion.Group{ID: "7"}})
	w.turn(companion.Input{Text: "我是一条龙", Persona: &persona.Card{Name: "旁白", Fiction: true}})
	w.turn(companion.Input{Text: "只要记忆", PersonaName: persona.MemoryID})
	w.turn(companion.Input{Text: "补录的旧话", Time: w.now().Add(-3 * day)})
	w.review()
	w.run(5 * day)
	w.is.Equal(w.model.Calls(), 0) // nor a check-in
}

func TestAnEntryIsWrittenAnewFromWhatAForgetLeaves(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.say("今天和阿杰吵架了")
	cat := w.say("年糕学会开门了")
	w.run(day)
	before := w.diary(lin.View())[0]

	w.forget(memory.Target{Phrase: "和阿杰吵架"})
	w.is.Equal(len(w.diary(lin.View())), 0)
	w.restart()
	w.run(time.Hour)
	has(t, w.prompt(), "年糕")
	lacks(t, w.prompt()+w.records(), "阿杰", before.Text)
	w.is.Equal(dates(w.diary(lin.View())), []string{before.Date})

	w.forget(memory.Target{Session: cat.Session})
	w.run(time.Hour)
	w.is.Equal([]int{len(w.diary(lin.View())), w.model.Calls()}, []int{0, 2})
}

func TestAForgetDuringTheCallLeavesNothingOfItInTheDiary(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.say("今天和阿杰吵架了，不过年糕学会开门了")
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if !strings.Contains(modeltest.Prompt(req), "阿杰") {
			return w.write(req)
		}
		w.forget(memory.Target{Phrase: "和阿杰吵架"})
		return modeltest.Say(`{"diary":"对方今天跟阿杰闹了别扭。"}`)
	})
	w.jump(w.at(3, 1, 0))
	lacks(t, w.records(), "阿杰")
	w.run(time.Hour)
	w.is.Equal(len(w.diary(lin.View())), 1)
}

func TestADeletedEntryStaysDeletedAndLeavesItsMessages(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.say("年糕学会开门了")
	w.run(day)
	id := w.diary(lin.View())[0].ID
	w.is.True(errors.Is(w.DeleteEntry(w.ctx, memory.Scope{Owner: "阿杰"}.Everything(), id), memory.ErrNotFound))
	w.is.NoErr(w.DeleteEntry(w.ctx, lin.View(), id))
	w.say("别的事")
	w.forget(memory.Target{Phrase: "别的事"})
	w.run(day)
	w.is.Equal(len(w.diary(lin.View())), 0)
	w.is.Equal(w.messages(memory.MessageQuery{})[0].Text, "年糕学会开门了")
}

func TestAnEntryKeepsToItsPersonaAndItsEvidencesViews(t *testing.T) {
	other := &persona.Card{Name: "阿墨", Personality: "话少"}
	w := newWorld(t, "Asia/Shanghai", care.Options{Cards: []*persona.Card{other}})
	w.turn(companion.Input{Text: "复查结果不太好", Labels: memory.Sensitive})
	w.turn(companion.Input{Text: "今天练了书法", Persona: other})
	turnedDown := w.learn(w.turn(companion.Input{Text: "我可能有多动症", Persona: other}), memory.Op{Pending: true})
	_, err := w.store.Apply(w.ctx, lin.View(), memory.Plan{Ops: []memory.Op{{Op: memory.OpReject, ID: turnedDown.ID}}})
	w.is.NoErr(err)
	w.jump(w.at(3, 1, 0))
	w.is.Equal(w.model.Calls(), 0) // it waits for review
	w.review()
	w.run(time.Hour)

	w.is.Equal(len(w.diary(lin.View())), 2)
	for _, req := range w.model.Requests() {
		text := modeltest.Prompt(req)
		w.is.True(strings.Contains(text, "书法") == strings.Contains(text, "阿墨") && strings.Contains(text, "书法") != strings.Contains(text, "复查"))
		lacks(t, text, "多动症")
	}
	for _, v := range []memory.View{{Scope: lin, Deny: memory.Sensitive}, {Scope: lin, Persona: "阿墨"}} {
		entries := w.diary(v)
		w.is.True(len(entries) == 1 && entries[0].Persona == "阿墨")
	}
	w.is.Equal(len(w.diary(memory.View{Scope: lin, Scene: "group:7", Scenes: []string{"group:7"}})), 0)
}

func TestALongDayFitsASmallContext(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{Context: 2048})
	for i := range 40 {
		w.turn(companion.Input{Session: fmt.Sprint(i), Text: fmt.Sprint(i, strings.Repeat("今天发生了很多事。", i%2*30), "嗯")})
	}
	w.review()
	w.run(day)
	w.is.True(tokens.Count(w.prompt())+w.model.Last().MaxTokens <= 2048)
	w.is.Equal(len(w.diary(lin.View())), 1)
}

func TestAnOutageDelaysAnEntryAndAMadeUpDayGivesWayToQuotes(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.say("年糕学会开门了")
	for range 5 {
		w.model.Push(modeltest.Fail(503, "busy"))
	}
	w.run(2 * day)
	w.is.Equal([]int{len(w.diary(lin.View())), w.model.Calls()}, []int{1, 6})

	w.say("年糕又开门了")
	w.model.Push(modeltest.Say(`{"diary":"我的年糕又开门了。"}`)) // not its own cat
	w.model.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Say(`{"diary":"今天对方说想换工作。"}`)
	})
	w.run(3 * day)
	entry := w.diary(lin.View())[0]
	w.is.Equal([]any{entry.Text, entry.Plain, w.model.Calls(), w.lastTrace().Status}, []any{`今天对方说："年糕又开门了"`, true, 9, companion.Degraded})
}

func TestTheDailyTokenCapHolds(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{DailyTokens: 50})
	w.say("年糕学会开门了")
	w.run(day)
	w.is.Equal(w.model.Calls(), 0)
	has(t, w.lastTrace().Reason, "daily cap")
}

func TestTheDiaryKnowsTheUserAndGoesWithWhatItDrewOn(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	cello, err := w.store.Remember(w.ctx, lin.View(), "我会拉二胡")
	w.is.NoErr(err)
	_, err = w.store.AddNote(w.ctx, lin.View(), memory.Note{Text: "我在吃舍曲林", Labels: memory.Sensitive})
	w.is.NoErr(err)
	w.say("今天年糕学会开门了")
	w.model.Push(modeltest.Say(`{"diary":"今天对方说年糕学会开门了。小心二胡。"}`))
	w.run(day)
	has(t, w.model.Requests()[0].Messages[0].Text, "我会拉二胡")
	lacks(t, w.model.Requests()[0].Messages[0].Text, "舍曲林")
	has(t, w.diary(lin.View())[0].Text, "二胡")
	w.forget(memory.Target{Memories: []string{cello.ID}})
	w.is.Equal(len(w.diary(lin.View())), 0)
}

func TestTheDiaryKnowsTheDayAndWhatAShortAnswerAnswers(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.chat.Respond(func(*model.Request) modeltest.Reply { return modeltest.Reply{Text: "考过了吗？"} })
	w.say("今天去考科目二")
	w.say("嗯")
	w.run(day)
	has(t, w.prompt(), "2026-03-02，周一", `（你先说了 "考过了吗？"）"嗯"`)
	lacks(t, w.prompt(), "开头写")
	w.is.Equal(len(w.diary(lin.View())[0].Evidence), 2) // only the user's words are evidence

	w.forget(memory.Target{Phrase: "考过了吗"})
	w.is.Equal(len(w.diary(lin.View())), 0) // it goes with the question too
}
