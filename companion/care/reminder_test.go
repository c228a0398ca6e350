package care_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

// reminding returns a world with check-ins off, whose model words nothing usable.
func reminding(t *testing.T, channels ...care.Channel) *world {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true, Channels: channels})
	w.model.Respond(func(*model.Request) modeltest.Reply { return modeltest.Fail(500, "down") })
	return w
}

func (w *world) remind(text, at, repeat string) care.Reminder {
	w.is.Helper()
	r, err := w.AddReminder(w.ctx, lin.View(), care.ReminderRequest{Text: text, At: at, Repeat: repeat})
	w.is.NoErr(err)
	return r
}

func (w *world) reminders(v memory.View) []care.Reminder {
	all, err := w.Reminders(w.ctx, v)
	w.is.NoErr(err)
	return all
}

// ask has the model call a tool in a turn, and returns the user's message and the prompt that followed.
func (w *world) ask(in companion.Input, tool, arguments string) (memory.Message, string) {
	w.is.Helper()
	w.chat.Push(modeltest.Call(tool, arguments), modeltest.Say("好"))
	return w.turn(in), modeltest.Prompt(w.chat.Last())
}

func (w *world) told(text string) string {
	w.say(text)
	return modeltest.Prompt(w.chat.Last())
}

func TestAReminderIsHeldBackByNothing(t *testing.T) {
	w := reminding(t)
	w.on()
	w.pass(3 * time.Hour) // into the quiet hours
	w.say("别再给我发消息了")
	due := w.now().Add(30 * time.Minute)
	w.ask(companion.Input{Text: "半小时后叫我关火"}, "set_reminder", `{"text":"关火","at":"+30m"}`)
	w.jump(due.Add(-time.Millisecond))
	w.is.Equal(len(w.arrived), 0)
	end := w.store.Chat().BeginReply(lin.Owner)
	w.jump(due)
	end()
	w.run(time.Hour)
	w.is.Equal(len(w.arrived), 1)
	m := w.arrived[0]
	w.is.Equal([]any{m.About, m.Text, m.Late, m.Name}, []any{care.AboutReminder, "提醒：关火", false, "小曦"})
	w.is.Equal(w.state().SentToday, 0)
	w.is.Equal(len(w.reminders(lin.View())), 0)
	prompt := w.told("关了")
	has(t, prompt, "提醒：关火")
	lacks(t, prompt, "没能按时送到")
}

func TestTheModelOnlyWordsAReminder(t *testing.T) {
	for answer, want := range map[string]string{
		`{"message":"Time to take your 2 blue pills!"}`: "Time to take your 2 blue pills!",
		`{"message":"Time to take your 3 blue pills!"}`: "Reminder: take my 2 blue pills",
		`{"message":"Time to take your blue pills!"}`:   "Reminder: take my 2 blue pills",
		`{"message":"Hello, it is 2 already"}`:          "Reminder: take my 2 blue pills",
		`{"send":false}`:                                "Reminder: take my 2 blue pills",
	} {
		w := reminding(t)
		w.model.Push(modeltest.Say(answer))
		w.jump(w.remind("take my 2 blue pills", "21:00", "").At)
		w.is.Equal(w.arrived[0].Text, want)
	}
}

func TestRunIsOnTimeDespiteASlowModelAndAStuckDelivery(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		store, err := memory.Open(ctx, path, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer store.Close()
		arrived := make(chan care.Message)
		slow := modeltest.NewModel()
		slow.Respond(func(*model.Request) modeltest.Reply { return modeltest.Reply{Wait: make(chan struct{})} })
		s := care.New(store, slow, &care.Options{Channels: []care.Channel{care.ChannelFunc(func(ctx context.Context, m care.Message) (bool, error) {
			if strings.Contains(m.Text, "stuck") {
				<-ctx.Done()
				return false, ctx.Err()
			}
			arrived <- m
			return true, nil
		})}})
		done := make(chan error)
		go func() { done <- s.Run(ctx) }()
		for text, at := range map[string]string{"stuck": "+1s", "stove": "+7s"} {
			if _, err := care.New(store, nil, nil).AddReminder(ctx, lin.View(), care.ReminderRequest{Text: text, At: at}); err != nil {
				t.Fatal(err)
			}
		}
		if m := <-arrived; m.Text != "Reminder: stove" || time.Since(m.Due) < 0 || time.Since(m.Due) > 5*time.Second { // on the bubble's clock
			t.Errorf("%q came after %v", m.Text, time.Since(m.Due))
		}
		stop()
		<-done
		time.Sleep(time.Minute)
	})
}

func TestWhatWasMissedWhileDownGoesOnceAndSaysSo(t *testing.T) {
	w := reminding(t)
	w.remind("吃药", "07:00", "daily")
	w.jump(w.at(6, 9, 0))
	w.run(time.Hour)
	w.is.Equal(len(w.arrived), 1)
	has(t, w.arrived[0].Text, "吃药", "晚了", "2026-03-06 07:00")
	w.is.True(w.arrived[0].Late && w.reminders(lin.View())[0].At.Equal(w.at(7, 7, 0)))
}

func TestTheNextTurnCarriesWhatNoChannelCould(t *testing.T) {
	var stream care.Stream
	w := reminding(t, &stream)
	_, prompt := w.ask(companion.Input{Text: "明早七点叫我"}, "set_reminder", `{"text":"起床赶飞机","at":"2026-03-03T07:00:00"}`)
	has(t, prompt, "2026-03-03 07:00 周二", "不要保证")
	lacks(t, w.told("晚安"), "没能按时送到")
	w.run(12 * time.Hour)

	w.turn(companion.Input{Text: "大家早", Group: &companion.Group{ID: "7"}})
	lacks(t, modeltest.Prompt(w.chat.Last()), "赶飞机")
	w.chat.Push(modeltest.Fail(401, "no"))
	_, err := w.engine.Chat(w.ctx, companion.Input{Scope: lin, Text: "早"}, nil)
	w.is.True(err != nil) // a turn with no reply has told nobody
	has(t, w.told("早啊"), "没能按时送到", "起床赶飞机")
	lacks(t, w.told("算了"), "没能按时送到")
	w.is.Equal(len(w.reminders(lin.View())), 0) // it is not sent as well
	lacks(t, w.records(), "赶飞机")
}

func TestAReminderThatMayNotHaveArrivedIsOwnedUpToAndNeverRepeated(t *testing.T) {
	w, tries := reminding(t), 0
	w.deliver = func(context.Context, care.Message) (bool, error) { tries++; return false, errors.New("no answer") }
	w.jump(w.remind("call the bank", "21:00", "").At)
	w.run(time.Hour)
	w.is.Equal(tries, 1)
	has(t, w.told("hello there"), `"call the bank" (it may not have arrived)`)
	lacks(t, w.told("never mind"), "call the bank")
}

func TestCancellingOrMovingWhileItIsWordedHolds(t *testing.T) {
	w := reminding(t)
	r := w.remind("关火", "21:00", "")
	w.model.Respond(func(*model.Request) modeltest.Reply {
		_, err := w.ChangeReminder(w.ctx, lin.View(), r.ID, care.ReminderRequest{At: "22:00"})
		w.is.NoErr(err)
		return modeltest.Say("")
	})
	w.jump(r.At)
	w.model.Respond(func(*model.Request) modeltest.Reply {
		w.is.NoErr(w.CancelReminder(w.ctx, lin.View(), r.ID))
		return modeltest.Say("")
	})
	w.jump(w.at(2, 22, 0))
	w.run(time.Hour)
	w.is.Equal([]int{w.model.Calls(), len(w.arrived)}, []int{2, 0})
	w.is.True(errors.Is(w.CancelReminder(w.ctx, lin.View(), r.ID), memory.ErrNotFound))
}

func TestListingMovingAndCancellingInAChat(t *testing.T) {
	w := reminding(t)
	say := func(text, tool, arguments string) string {
		_, prompt := w.ask(companion.Input{Text: text}, tool, arguments)
		return prompt
	}
	has(t, say("at six", "set_reminder", `{"text":"bins","at":"2026-03-02T18:00:00"}`), "that time has passed", "Now: 2026-03-02 20:00, Monday")
	has(t, say("every other Tuesday", "set_reminder", `{"text":"bins","at":"2026-03-03T18:00:00","repeat":"FREQ=WEEKLY;INTERVAL=2"}`),
		"2026-03-03 18:00 Tuesday", "next on 2026-03-17 18:00 Tuesday")
	id := w.reminders(lin.View())[0].ID
	has(t, say("which are there", "list_reminders", ""), "id="+id)
	has(t, say("make it Wednesdays", "set_reminder", `{"id":"`+id+`","text":"bins","at":"2026-03-04T18:00"}`), "next on 2026-03-18 18:00 Wednesday")
	w.is.Equal(len(w.reminders(lin.View())), 1)
	has(t, say("drop that one", "cancel_reminder", `{"id":"nonsense"}`), "no reminder has that id")
	has(t, say("drop it please", "cancel_reminder", `{"id":"`+id+`"}`), "Cancelled")
	w.is.Equal(len(w.reminders(lin.View())), 0)
}

func TestAReplyMadeAnewOrAnEditSetsOneReminder(t *testing.T) {
	w := reminding(t)
	w.chat.Push(modeltest.Say("在"))
	w.turn(companion.Input{Session: "s", Text: "在吗"})
	for _, text := range []string{"半小时后叫我", "半小时后叫我", "一小时后叫我"} {
		w.ask(companion.Input{Session: "s", Request: &model.Request{Messages: []model.Message{
			{Role: model.User, Text: "在吗"}, {Role: model.Assistant, Text: "在"}, {Role: model.User, Text: text}}}},
			"set_reminder", `{"text":"关火","at":"+30m"}`)
		w.is.Equal(len(w.reminders(lin.View())), 1)
	}
}

func TestAMemberOfAGroupHasOnlyTheirOwnReminders(t *testing.T) {
	w, group := reminding(t), &companion.Group{ID: "7"}
	w.remind("看医生", "23:00", "")
	w.ask(companion.Input{Text: "九点叫我", Group: group}, "set_reminder", `{"text":"开团","at":"21:30"}`)
	member := companion.Input{Text: "也叫我", Group: group, Speaker: companion.Speaker{ID: "9"}}
	w.ask(member, "set_reminder", `{"text":"抢票","at":"21:00"}`)
	member.Text = "有哪些提醒"
	_, prompt := w.ask(member, "list_reminders", "")
	has(t, prompt, "抢票")
	lacks(t, prompt, "开团", "看医生")
	member.Text = "取消群主的"
	_, prompt = w.ask(member, "cancel_reminder", `{"id":"`+w.reminders(lin.View())[1].ID+`"}`)
	has(t, prompt, "no reminder has that id")
	w.jump(w.at(2, 21, 0))
	w.is.Equal([]string{w.arrived[0].Scene, w.arrived[0].SpeakerID}, []string{"group:7", "9"})
}

func TestAReminderIsNoMoreVisibleThanTheWordsThatSetIt(t *testing.T) {
	w := reminding(t)
	pet := memory.View{Scope: lin, Scene: "pet", Deny: memory.Sensitive}
	said, _ := w.ask(companion.Input{Text: "每晚九点提醒我吃舍曲林"}, "set_reminder", `{"text":"吃舍曲林","at":"21:00","repeat":"daily"}`)
	id := w.reminders(lin.View())[0].ID
	for date := 2; date <= 3; date++ { // before review, and once it has given the label
		w.jump(w.at(date, 21, 0))
		w.is.True(!w.arrived[date-2].VisibleTo(pet) && w.arrived[date-2].VisibleTo(lin.View()))
		w.is.Equal(len(w.reminders(pet)), 0)
		w.is.True(errors.Is(w.CancelReminder(w.ctx, pet, id), memory.ErrNotFound))
		for m, err := range w.store.Messages(w.ctx, pet, memory.MessageQuery{}) {
			w.is.NoErr(err)
			lacks(t, m.Text, "舍曲林")
		}
		if date == 2 {
			w.learn(said, memory.Op{Content: memory.Content{Labels: memory.Sensitive}})
			w.review()
		}
	}
	w.is.Equal(len(w.reminders(memory.Scope{Owner: "阿杰"}.Everything())), 0)
}

func TestForgettingTakesAReminder(t *testing.T) {
	w := reminding(t)
	said, _ := w.ask(companion.Input{Text: "每晚九点提醒我给阿岚打电话"}, "set_reminder", `{"text":"给阿岚打电话","at":"21:00","repeat":"daily"}`)
	w.jump(w.at(2, 21, 0))
	known := w.learn(said, memory.Op{})
	_, err := w.store.Apply(w.ctx, lin.View(), memory.Plan{Ops: []memory.Op{{Op: memory.OpHide, ID: known.ID}}})
	w.is.NoErr(err)
	w.run(2 * day)
	w.is.Equal(len(w.arrived), 1) // what waits to be erased is not sent
	listed := func(target memory.Target) []string {
		target.DryRun = true
		preview, err := w.store.Erase(w.ctx, lin.Everything(), target)
		w.is.NoErr(err)
		return preview.Reminders
	}
	w.is.Equal(listed(memory.Target{Memories: []string{known.ID}}), []string{"给阿岚打电话"})
	w.forget(memory.Target{Memories: []string{known.ID}})
	w.run(day)
	lacks(t, w.records()+fmt.Sprint(w.messages(memory.MessageQuery{AllStates: true})), "阿岚")

	w.remind("water the <Quince>", "+1h", "daily")
	w.remind("pay the rent", "+1h", "daily")
	w.deliver = func(context.Context, care.Message) (bool, error) { return false, nil }
	w.run(2 * time.Hour)
	w.is.Equal(listed(memory.Target{Phrase: "<quince>"}), []string{"water the <Quince>"})
	w.is.Equal(len(listed(memory.Target{Phrase: "daily"})), 0)
	w.is.Equal(len(listed(memory.Target{Owner: true})), 2)
	w.forget(memory.Target{Phrase: "<quince>"})
	w.forget(memory.Target{Phrase: "daily"}) // none of the user's words
	lacks(t, w.records(), "Quince")
	w.is.Equal(len(w.reminders(lin.View())), 1)
}

func TestAForgottenReminderComesBackFromNoBackupOrExport(t *testing.T) {
	w := reminding(t)
	w.remind("take wombatol", "21:00", "")
	w.remind("关火", "21:00", "")
	backup, file := filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "export.jsonl")
	w.is.NoErr(w.store.Admin().Backup(w.ctx, backup))
	var export bytes.Buffer
	w.is.NoErr(importer.Export(w.ctx, &export, w.store, lin.Owner))
	w.is.NoErr(os.WriteFile(file, export.Bytes(), 0o600))
	w.forget(memory.Target{Phrase: "wombatol"})

	w.restore(backup)
	_, err := importer.Import(w.ctx, w.store, lin, []string{file}, nil)
	w.is.NoErr(err)
	lacks(t, w.records(), "wombatol")
	w.is.Equal(len(w.reminders(lin.View())), 1)
}

func TestADailyReminderComesOnceAfterAMoveToAnotherZone(t *testing.T) {
	w := reminding(t)
	w.remind("吃药", "21:00", "daily")
	first := w.at(2, 21, 0)
	w.is.NoErr(w.store.SetOwner(w.ctx, lin.Everything(), memory.Owner{Zone: "Asia/Bangkok"})) // an hour behind
	w.jump(first)
	w.is.Equal(len(w.arrived), 0)
	w.jump(first.Add(time.Hour))
	w.is.Equal(len(w.arrived), 1)
}

func TestNothingIsPromisedWhileTheChannelFails(t *testing.T) {
	w := reminding(t)
	working := w.deliver
	w.deliver = func(context.Context, care.Message) (bool, error) { return false, care.ErrUndelivered }
	w.remind("关火", "21:00", "")
	told := func() string {
		_, prompt := w.ask(companion.Input{Text: "明早七点叫我"}, "set_reminder", `{"text":"起床","at":"07:00"}`)
		return prompt
	}
	lacks(t, told(), "不要保证")
	w.jump(w.at(2, 21, 0))
	has(t, told(), "不要保证")
	w.deliver = working
	w.jump(w.at(2, 21, 1))
	lacks(t, told(), "不要保证")
}

func TestAReminderOutlastsTheRetentionOfItsMessage(t *testing.T) {
	w := reminding(t)
	said, _ := w.ask(companion.Input{Text: "每晚九点提醒我吃药"}, "set_reminder", `{"text":"吃药","at":"21:00","repeat":"daily"}`)
	w.learn(said, memory.Op{Content: memory.Content{Labels: memory.Sensitive}})
	w.review()
	_, err := w.store.Admin().Expire(w.ctx, w.now())
	w.is.NoErr(err)
	w.jump(w.at(2, 21, 0))
	w.is.Equal(len(w.arrived), 1)
	w.is.Equal(w.arrived[0].Labels, memory.Sensitive)
}

func TestRemindersTravelInBackupsAndExportsAndAreNotSentAgain(t *testing.T) {
	w := reminding(t)
	w.ask(companion.Input{Text: "每晚九点提醒我吃药"}, "set_reminder", `{"text":"吃药","at":"21:00","repeat":"daily"}`)
	w.remind("关火", "21:00", "")
	before, backup := fmt.Sprint(w.reminders(lin.View())), filepath.Join(t.TempDir(), "backup")
	w.is.NoErr(w.store.Admin().Backup(w.ctx, backup))
	var export bytes.Buffer
	w.is.NoErr(importer.Export(w.ctx, &export, w.store, lin.Owner))
	w.jump(w.at(2, 21, 0))

	w.restore(backup)
	w.is.Equal(fmt.Sprint(w.reminders(lin.View())), before)
	w.run(time.Hour)
	w.is.Equal([]int{len(w.arrived), len(w.reminders(lin.View()))}, []int{2, 1})

	other, file := reminding(t), filepath.Join(t.TempDir(), "export.jsonl")
	w.is.NoErr(os.WriteFile(file, export.Bytes(), 0o600))
	_, err := importer.Import(w.ctx, other.store, lin, []string{file}, nil)
	w.is.NoErr(err)
	w.is.Equal(fmt.Sprint(other.reminders(lin.View())), before)
	other.jump(w.at(2, 21, 0))
	w.is.Equal(len(other.arrived), 2)
}

func TestAPromiseIsKeptOnceOrOwnedUpToOnce(t *testing.T) {
	for _, how := range []string{"by a reminder", "by a check-in", "not at all"} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
			if how == "by a reminder" {
				w.chat.Push(modeltest.Call("set_reminder", `{"text":"交报告","at":"2026-03-03T10:00"}`))
			}
			if how != "not at all" {
				w.on()
			}
			promise := thread(w.at(3, 11, 0))
			promise.Subject = memory.AboutCompanion
			w.learn(w.say("明早十点提醒我交报告"), promise)
			lacks(t, w.told("晚安"), "你答应过")
			w.run(16 * time.Hour)
			lapsed := strings.Contains(w.told("中午好"), "你答应过")
			w.is.Equal(lapsed, how == "not at all")
			lacks(t, w.told("吃饭去了"), "你答应过")
			w.on()
			w.run(3 * time.Hour)
			w.is.Equal(len(w.arrived) == 1, !lapsed)
			w.is.True(len(w.arrived) <= 1)
		})
	}
}
