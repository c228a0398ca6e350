package care_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestNothingIsSentUntilTheUserOptsIn(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.plan("明天下午面试，好紧张", w.at(3, 18, 0))
	w.run(5 * day)
	w.is.Equal(len(w.arrived), 0)
	w.is.Equal(w.model.Calls(), 1) // the diary's
	w.is.Equal(w.state().Waiting, care.WaitOff)
}

func TestAPlanIsAskedAboutOnceItHasPassed(t *testing.T) {
	w, _ := interview(t)
	w.jump(w.at(3, 18, 30))
	w.is.Equal(w.model.Calls(), 0)
	w.run(23 * time.Hour)
	w.is.Equal(len(w.arrived), 1)
	m := w.arrived[0]
	w.is.Equal([]any{m.About, m.Name, m.Scope}, []any{care.AboutThread, "小曦", lin})
	has(t, w.prompt(), "面试", "不假定结果", "你是小曦")
	w.is.Equal(w.outbox()[0].Status, care.Confirmed)
	w.is.Equal(w.said()[0].Text, m.Text)
	trace := w.lastTrace()
	w.is.Equal([]any{trace.ID, trace.Status, trace.Usage.Input}, []any{w.outbox()[0].Trace, companion.OK, 100})
	spent, err := w.engine.Usage(w.ctx, lin.Owner, w.at(3, 0, 0))
	w.is.NoErr(err)
	w.is.Equal(spent, []companion.Spend{{Date: "2026-03-03", Purpose: "care", Calls: 1, Usage: model.Usage{Input: 100, Output: 10}}})

	w.turn(companion.Input{Session: "any other", Text: "过啦"})
	has(t, modeltest.Prompt(w.chat.Last()), "主动给用户发过消息", "后来怎么样啦")
	w.turn(companion.Input{Session: "any other", Text: "嗯"})
	lacks(t, modeltest.Prompt(w.chat.Last()), "主动给用户发过消息")
}

func TestQuietHoursHoldAMessageAcrossARestart(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
	w.on()
	w.plan("夜里一点的火车", w.at(3, 1, 0))
	w.jump(w.at(2, 23, 40))
	w.say("晚安")
	w.run(4 * time.Hour)
	w.is.Equal(w.state().Waiting, care.WaitQuietHours)
	w.is.True(w.state().Until.Equal(w.at(3, 8, 0)))
	w.restart()
	w.jump(w.at(3, 7, 54))
	w.is.Equal(len(w.arrived), 0)
	w.jump(w.at(3, 8, 0))
	w.is.Equal(len(w.arrived), 1)
	w.restart()
	w.run(day)
	w.is.Equal(len(w.arrived), 1)
}

func TestSilenceGetsThreeMessagesAtGrowingGaps(t *testing.T) {
	w := newWorld(t, "Europe/Berlin", care.Options{})
	w.on()
	w.learn(w.say("I promise you, my knee is worrying me"), memory.Op{Content: memory.Content{Kind: memory.Thread}})
	w.learn(w.say("my sister Ines moved to Oslo"), memory.Op{Content: memory.Content{Kind: memory.Relation, Edge: &memory.Edge{From: "user", Type: "sister", To: "Ines"}}})
	w.run(30 * day)
	w.is.Equal(len(w.arrived), 3)
	first, second, third := w.arrived[0], w.arrived[1], w.arrived[2]
	w.is.Equal([]care.Subject{first.About, second.About, third.About}, []care.Subject{care.AboutThread, care.AboutDiary, care.AboutSomeone})
	w.is.True(!first.Time.Before(w.at(4, 20, 0)) && second.Time.Sub(first.Time) >= 2*day && third.Time.Sub(second.Time) >= 5*day)
	w.is.Equal(w.state().Waiting, care.WaitUnanswered)
	w.is.Equal(w.model.Calls(), 4) // with the diary's: waiting costs nothing

	w.say("sorry, I was away")
	w.is.Equal(w.state().Unanswered, 0)
	w.run(3 * day)
	w.is.Equal(len(w.arrived), 4)
}

func TestTheDailyCapHoldsWhenEachMessageIsAnswered(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
	w.on()
	for i := range 5 {
		op := thread(w.at(3, 9, i))
		op.Subject, op.Planned.To = memory.AboutCompanion, w.at(5, 0, 0) // a promise that has lapsed would be owned up to in a turn
		w.learn(w.say(fmt.Sprint("明早提醒我第", i, "件事")), op)
	}
	w.jump(w.at(3, 8, 30))
	for range 6 {
		w.say("好的")
		w.run(50 * time.Minute)
		w.is.True(w.now().Sub(w.arrived[len(w.arrived)-1].Time) >= 50*time.Minute) // none within an hour of the user's message
		w.run(time.Hour)
	}
	w.is.Equal(len(w.arrived), 2)
	w.is.Equal(w.arrived[0].About, care.AboutAgenda)
	w.is.Equal(w.state().Waiting, care.WaitDailyCap)
	w.jump(w.at(4, 9, 0))
	w.is.Equal(len(w.arrived), 3)
}

func TestWhatIsNoReasonToSpeak(t *testing.T) {
	change := func(op memory.OpKind) func(*world, memory.Memory) {
		return func(w *world, m memory.Memory) {
			_, err := w.store.Apply(w.ctx, lin.View(), memory.Plan{Ops: []memory.Op{{Op: op, ID: m.ID}}})
			w.is.NoErr(err)
		}
	}
	move := func(pending bool) func(*world, memory.Memory) {
		return func(w *world, m memory.Memory) {
			op := thread(w.at(12, 18, 0))
			op.Op, op.ID, op.Pending = memory.OpSupersede, m.ID, pending
			w.learn(w.say("面试改到十二号了"), op)
		}
	}
	for name, happen := range map[string]func(*world, memory.Memory){
		"a closed thread": change(memory.OpClose), "a rejected one": change(memory.OpReject), "a hidden one": change(memory.OpHide),
		"a moved date": move(false), "a disputed date": move(true),
		"a user who has been back since": func(w *world, _ memory.Memory) { w.pass(w.at(3, 18, 10).Sub(w.now())); w.say("回来了") },
		"words that review has not read": func(w *world, _ memory.Memory) {
			w.pass(w.at(3, 16, 0).Sub(w.now()))
			w.turn(companion.Input{Text: "取消了"})
		},
		"an avoided label": func(w *world, m memory.Memory) {
			_, err := w.store.Apply(w.ctx, lin.View(), memory.Plan{Ops: []memory.Op{{Op: memory.OpLabel, ID: m.ID, Content: memory.Content{Labels: memory.Work}}}})
			w.is.NoErr(err)
			w.set(care.Change{Avoid: new(memory.Work)})
		},
		"an import, even reviewed": func(w *world, m memory.Memory) {
			change(memory.OpClose)(w, m)
			_, err := w.store.Append(w.ctx, lin.View(), memory.Message{Text: "三号考试", Time: w.at(1, 9, 0), Persona: "companion", Review: memory.Reviewed})
			w.is.NoErr(err)
			w.learn(w.messages(memory.MessageQuery{Newest: true})[0], thread(w.at(3, 12, 0)))
		},
		"a plan told in a group": func(w *world, m memory.Memory) {
			change(memory.OpClose)(w, m)
			w.learn(w.turn(companion.Input{Text: "三号考试", Group: &companion.Group{ID: "7"}}), thread(w.at(3, 12, 0)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, m := interview(t)
			happen(w, m)
			w.jump(w.at(3, 20, 0))
			w.is.Equal(w.model.Calls(), 0)
		})
	}
}

func TestTheModelMayDecideNotToSpeak(t *testing.T) {
	w, _ := interview(t)
	w.model.Push(modeltest.Say("```json\n{\"message\":\"面试怎么样？\",\"send\":\"false\"}\n```"))
	w.jump(w.at(3, 19, 0))
	w.run(day)
	w.is.Equal([]int{w.model.Calls(), len(w.outbox()), w.state().Unanswered}, []int{1, 0, 0})
	has(t, fmt.Sprint(w.lastTrace().Stages), "delivery skipped it chose not to speak")
}

func TestABadAnswerIsNeverSent(t *testing.T) {
	for name, reply := range map[string]modeltest.Reply{
		"blank":              modeltest.Say(`{"message":" ","send":true}`),
		"prose":              modeltest.Say("面试怎么样？"),
		"cut off":            {Text: `{"message":"面试怎么样？","send":true}`, Finish: model.FinishLength},
		"another language":   modeltest.Say(`{"message":"How did the interview go?","send":true}`),
		"an outcome made up": modeltest.Say(`{"message":"面试通过了，恭喜你！","send":true}`),
		"a note to itself":   modeltest.Say(`{"message":"问用户面试怎么样？","send":true}`),
		"an echo":            modeltest.Say(`{"message":"明天下午面试，好紧张？","send":true}`),
		"another subject":    modeltest.Say(`{"message":"晚饭吃了吗？","send":true}`),
		"the example":        modeltest.Say(`{"message":"面试和大提琴演出怎么样啦？","send":true}`),
		"guilt":              modeltest.Say(`{"message":"你怎么不理我了，面试怎么样？","send":true}`),
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := interview(t)
			w.model.Respond(func(*model.Request) modeltest.Reply { return reply })
			w.jump(w.at(3, 19, 0))
			w.is.Equal(w.state().Waiting, care.WaitRetrying)
			w.is.Equal(w.lastTrace().Status, companion.Failed)
			w.run(day)
			w.is.Equal([]int{w.model.Calls(), len(w.outbox())}, []int{3, 0}) // and then the topic is given up
		})
	}
}

func TestAProvidersFailureShowsWithoutItsWordsAndIsTriedAgain(t *testing.T) {
	w, _ := interview(t)
	w.model.Push(modeltest.Fail(402, "no balance for 明天下午面试"))
	w.jump(w.at(3, 19, 0))
	w.is.Equal(w.state().Problem, "the provider answered 402")
	lacks(t, w.records(), "面试")
	w.run(time.Hour)
	w.is.Equal([]any{len(w.arrived), w.state().Problem}, []any{1, ""})
}

func TestWhatHappensWhileTheModelWritesStopsTheMessage(t *testing.T) {
	for name, happen := range map[string]func(*world){
		"the user writes":       func(w *world) { w.turn(companion.Input{Text: "在吗"}) },
		"they turn it off":      func(w *world) { w.set(care.Change{Enabled: new(false)}) },
		"they forget the plan":  func(w *world) { w.forget(memory.Target{Phrase: "面试"}) },
		"the quiet hours begin": func(w *world) { w.pass(2 * time.Minute) },
		"they erase everything": func(w *world) { w.forget(memory.Target{Owner: true}) },
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := interview(t)
			w.model.Respond(func(req *model.Request) modeltest.Reply { happen(w); return w.write(req) })
			w.jump(w.at(3, 21, 58))
			w.is.Equal([]int{w.model.Calls(), len(w.arrived), len(w.outbox())}, []int{1, 0, 0})
			if name == "they erase everything" {
				w.is.Equal(w.records(), "")
			}
		})
	}
}

func TestStopMessagingMe(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
	for want, texts := range map[bool][]string{
		true: {"stop messaging me", "STOP TEXTING ME!!", "Please don’t message me first anymore.", "ok, can you stop checking in on me", "I'm fine, just leave me alone",
			"no more check-ins please", "I don't want you to text me", "could you not message me so much?", "I like you but stop sending me messages",
			"别再给我发消息了", "以后不要主动找我了，谢谢", "求你别烦我", "請別再給我發訊息", "好了 别联系我了", "能不能别老给我发消息", "我不想再收到你的消息了", "关闭主动消息"},
		false: {"don't stop messaging me", "I told him to stop messaging me", `my ex said "stop texting me"`, "my boss won't stop messaging me", "never stop checking in",
			"how do I stop notifications on my phone", "我让他别再给我发消息了", "我跟前任说，别再给我发消息了", "I told him, stop texting me", "别忘了给我发消息", "他说“别联系我”", "你怎么不给我发消息", "别不给我发消息", "记得找我聊天"},
	} {
		for _, text := range texts {
			w.on()
			w.say(text)
			if state := w.state(); state.Enabled == want {
				t.Errorf("after %q: %+v", text, state)
			}
		}
	}
}

func TestAStopOutlastsARestartARestoreAndItsOwnForgetting(t *testing.T) {
	w, _ := interview(t)
	backup := filepath.Join(t.TempDir(), "backup")
	w.is.NoErr(w.store.Admin().Backup(w.ctx, backup))
	w.turn(companion.Input{Text: "别再给我发消息了", Speaker: companion.Speaker{ID: "9"}, Group: &companion.Group{ID: "7"}})
	w.is.True(w.state().Enabled) // a member does not speak for the owner
	stop := w.say("别再给我发消息了")
	w.run(10 * time.Minute)
	w.forget(memory.Target{Messages: []memory.MessageRef{{Session: stop.Session, ID: stop.ID}}})

	w.restore(backup)
	w.run(3 * day)
	w.is.Equal([]any{len(w.arrived), w.state().Waiting}, []any{0, care.WaitStopped})
	w.on()
	w.run(time.Hour)
	w.is.Equal(len(w.arrived), 1)
}

func TestSettings(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.set(care.Change{Enabled: new(true), QuietFrom: new("１３：３０"), QuietUntil: new(" 9 ")})
	want := care.Settings{Enabled: true, QuietFrom: "13:30", QuietUntil: "09:00", DailyCap: 2, SilenceHours: 48}
	for _, bad := range []care.Change{{QuietFrom: new("25:00")}, {QuietUntil: new("")}, {DailyCap: new(0)}, {DailyCap: new(13)}, {SilenceHours: new(-1), Enabled: new(false)}} {
		_, err := w.Configure(w.ctx, lin.View(), bad)
		w.is.True(errors.Is(err, memory.ErrInvalid))
	}
	pet := memory.View{Scope: lin, Scene: "pet", Scenes: []string{"pet"}}
	_, err := w.Configure(w.ctx, pet, care.Change{DailyCap: new(12)})
	w.is.True(errors.Is(err, care.ErrNarrowView))
	w.is.Equal(w.state().Settings, want)
	state, err := w.Configure(w.ctx, pet, care.Change{Enabled: new(false)})
	w.is.NoErr(err)
	w.is.True(!state.Enabled)
}

func TestWhatReviewKeepsLeadsToCheckIns(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
	w.on()
	w.chat.Push(modeltest.Say("明天早上九点我提醒你带简历"))
	w.turn(companion.Input{Text: "明天下午面试，好紧张"})
	reviewer := review.New(w.store, modeltest.NewModel(modeltest.Say(`{"ops":[
		{"op":"add","kind":"thread","summary":"小林有一场面试","when":"明天下午","evidence":[{"message":"m1","quote":"明天下午面试"}]},
		{"op":"add","kind":"promise","summary":"提醒小林带简历","when":"明天早上九点","evidence":[{"message":"m2","quote":"明天早上九点我提醒你带简历"}]}]}`)),
		&review.Options{Now: w.now})
	_, err := reviewer.Review(w.ctx, lin, nil)
	w.is.NoErr(err)
	agenda, err := w.Agenda(w.ctx, lin.View())
	w.is.NoErr(err)
	w.is.Equal([]int{len(agenda.Threads), len(agenda.Promises)}, []int{1, 1})

	w.jump(w.at(3, 8, 50))
	w.run(10 * time.Minute)
	w.is.Equal([]any{len(w.arrived), w.arrived[0].About, w.arrived[0].Time.Hour()}, []any{1, care.AboutAgenda, 9})
	w.pass(time.Minute)
	w.say("带了")
	w.run(day)
	w.is.Equal([]any{len(w.arrived), w.arrived[1].About, w.arrived[1].Time.Day()}, []any{2, care.AboutThread, 3})
}
