//go:build integration

package e2e

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	engine "github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

var panelOwner = memory.Scope{Owner: "owner"}

// both holds a text in English and in Chinese, with a bar between.
type both string

func (b both) in(language string) string {
	english, chinese, found := strings.Cut(string(b), "|")
	if found && language == "zh" {
		return chinese
	}
	return english
}

// sampleWeek is made-up talk that gives every page of the panel something to show.
var sampleWeek = []struct {
	day, hour      int
	said, reply    both
	kind           memory.Kind
	summary        both
	edge           both // from, type and to, with commas between
	core, pending  bool
	replacesLatest bool
}{
	{day: 6, hour: 17, said: "I adopted a ginger cat, Mochi. I'm so happy!|我领养了一只橘猫，叫年糕，好开心！", reply: "Tell me everything.|快跟我讲讲！",
		kind: memory.Relation, summary: "You adopted a ginger cat called Mochi|你领养了一只叫年糕的橘猫", edge: "user,adopted,Mochi|user,养了,年糕"},
	{day: 6, hour: 19, said: "Haha, Mochi is already asleep in my cello case.|哈哈，年糕已经在我的大提琴盒里睡着了。", reply: "A musician, then.|看来是位音乐家。",
		kind: memory.Episode, summary: "Mochi spent the first night in the cello case|年糕到家第一晚睡在琴盒里", edge: "Mochi,sleeps in,Cello case|年糕,睡在,琴盒"},
	{day: 6, hour: 21, said: "I work best late at night, with jasmine tea. Thanks for listening.|我习惯夜里干活，配一杯茉莉花茶。谢谢你听我说。", reply: "Any time.|随时都在。",
		kind: memory.Profile, summary: "A night owl who runs on jasmine tea|夜猫子，离不开茉莉花茶"},
	{day: 5, hour: 12, said: "I'm allergic to peanuts, by the way.|对了，我对花生过敏。", reply: "I'll keep that in mind.|我会记着的。",
		kind: memory.Fact, summary: "You are allergic to peanuts|你对花生过敏", core: true},
	{day: 5, hour: 15, said: "I live in Leeds, and I feel a bit lonely here.|我住在杭州，在这儿有点孤独。", reply: "That sounds heavy. I'm listening.|听起来不好受，我在听。",
		kind: memory.Fact, summary: "You live in Leeds|你住在杭州"},
	{day: 5, hour: 19, said: "Good news: I've moved to York!|好消息，我搬到苏州了！", reply: "A fresh start!|新的开始！",
		kind: memory.Fact, summary: "You live in York|你住在苏州", edge: "user,lives in,York|user,住在,苏州", replacesLatest: true},
	{day: 5, hour: 21, said: "My sister Ada bakes bread in Lisbon. Love you for asking.|我姐姐阿岚在厦门开面包店。有你真好。", reply: "She sounds wonderful.|她听起来真棒。",
		kind: memory.Relation, summary: "Your sister Ada is a baker|你姐姐阿岚开面包店", edge: "user,sister,Ada|user,姐姐,阿岚"},
	{day: 4, hour: 10, said: "Ada may move to Porto, haha.|哈哈，阿岚可能要搬去泉州。", reply: "Big plans.|大计划呀。",
		kind: memory.Relation, summary: "Ada may move to Porto|阿岚可能搬去泉州", edge: "Ada,may move to,Porto|阿岚,可能搬去,泉州", pending: true},
	{day: 4, hour: 14, said: "My cello recital is coming up and I'm anxious.|大提琴演奏会快到了，我有点焦虑。", reply: "Nerves mean that it matters to you.|紧张说明你在乎。",
		kind: memory.Thread, summary: "A cello recital is coming, and you are nervous|大提琴演奏会快到了，你有点紧张"},
	{day: 4, hour: 17, said: "I never drink coffee. Thank you, though.|我从来不喝咖啡，不过谢谢你。", reply: "Tea it is.|那就喝茶。",
		kind: memory.Fact, summary: "You never drink coffee|你从不喝咖啡"},
	{day: 4, hour: 20, said: "I had two flat whites today, lol.|今天喝了两杯拿铁，哈哈。", reply: "Oh really?|真的假的？",
		kind: memory.Fact, summary: "You drink flat whites|你会喝拿铁", replacesLatest: true, pending: true},
	{said: "The recital went well! I'm so happy.|演奏会很顺利！太开心了。", reply: "You did it! And you were so nervous last week. How did the slow part go?|你做到了！上周你还那么紧张呢。慢板那段拉得怎么样？"},
	{said: "Not one wrong note. Should I bring my cat Mochi a treat?|一个音都没错。要不要给我的猫年糕带点好吃的？",
		reply: "Of course. Anyone who sleeps in the **cello case** is part of the orchestra.\n\nAnd a pot of jasmine tea for the soloist.|当然要。睡过**琴盒**的，都算乐团成员。\n\n再给独奏家泡一壶茉莉花茶吧。"},
}

// sampleReview is what a model proposes for the sample's last turns.
func sampleReview(language string) modeltest.Reply {
	answer, _ := json.Marshal(object{"ops": []object{{"kind": "episode", // strings always marshal
		"summary": both("Your cello recital went well|你的演奏会很顺利").in(language), "quote": both("The recital went well|演奏会很顺利").in(language)}}})
	return modeltest.Say(string(answer))
}

// liveAWeek fills a store by playing the sample through the engine and the scheduler. It returns the last thing said.
func liveAWeek(t *testing.T, path, language string) (question string) {
	is, ctx, view := is.New(t), t.Context(), panelOwner.View()
	today := time.Now().UTC()
	clock := today.AddDate(0, 0, -7)
	var ticks atomic.Int64 // so that each stage of a turn takes some time
	now := func() time.Time { return clock.Add(time.Duration(ticks.Add(1)) * time.Millisecond) }
	store, err := memory.Open(ctx, path, &memory.Options{Now: now})
	is.NoErr(err)
	defer store.Close()
	is.NoErr(store.SetOwner(ctx, view, memory.Owner{Language: language, Zone: "UTC"}))

	chat, writer := modeltest.NewModel(), modeltest.NewModel()
	writer.Respond(func(*model.Request) modeltest.Reply {
		answer, _ := json.Marshal(object{"send": true, // strings always marshal
			"message": both("Thinking of you. How is the cello recital coming along?|想起你了，大提琴演奏会准备得怎么样？").in(language),
			"diary":   both("They told me about Mochi, the ginger cat who is already asleep in the cello case. We talked until the jasmine tea went cold.|对方领养了一只叫年糕的橘猫，它已经在大提琴盒里睡着了。我们一直聊到茉莉花茶都凉了。").in(language),
			"next":    both("Has Mochi settled in?|年糕住得习惯吗？").in(language)})
		return modeltest.Say(string(answer))
	})
	e := engine.New(chat, store, &engine.Options{Now: now})
	arrives := care.ChannelFunc(func(context.Context, care.Message) (bool, error) { return true, nil })
	scheduler := care.New(store, writer, &care.Options{Now: now, Channels: []care.Channel{arrives}})
	_, err = scheduler.Configure(ctx, view, care.Change{Enabled: new(true), SilenceHours: new(24)})
	is.NoErr(err)

	var latest string
	for i, turn := range sampleWeek {
		session, id := "panel-"+strconv.Itoa(turn.day), strconv.Itoa(i)
		if turn.day == 0 && sampleWeek[i-1].day > 0 { // the quiet days before it are when the companion writes
			clock = today.Truncate(24*time.Hour).AddDate(0, 0, -2).Add(12 * time.Hour)
			is.NoErr(scheduler.Step(ctx))
		}
		clock = today.Truncate(24*time.Hour).AddDate(0, 0, -turn.day).Add(time.Duration(turn.hour) * time.Hour)
		if turn.day == 0 {
			clock = today.Add(time.Duration(i-len(sampleWeek)) * time.Minute)
		}
		question = turn.said.in(language)
		chat.Respond(func(*model.Request) modeltest.Reply {
			return modeltest.Reply{Text: turn.reply.in(language), Usage: model.Usage{Input: 900, Cached: 640, Output: 30}}
		})
		_, err := e.Chat(ctx, engine.Input{Scope: panelOwner, Session: session, ID: id, Text: question}, nil)
		is.NoErr(err)
		is.NoErr(e.Flush(ctx))
		if turn.summary == "" {
			continue
		}
		op := memory.Op{Op: memory.OpAdd, Core: turn.core, Pending: turn.pending, Content: memory.Content{Kind: turn.kind, Summary: turn.summary.in(language),
			Evidence: []memory.Evidence{{Message: id, Session: session, Quote: question}}}}
		if edge := strings.Split(turn.edge.in(language), ","); len(edge) == 3 {
			op.Edge = &memory.Edge{From: edge[0], Type: edge[1], To: edge[2]}
		}
		if turn.replacesLatest {
			op.Op, op.ID = memory.OpSupersede, latest
		}
		plan := memory.Plan{By: memory.ByReview, Ops: []memory.Op{op}}
		for m, err := range store.Messages(ctx, view, memory.MessageQuery{Review: memory.Waiting}) {
			is.NoErr(err)
			plan.Reviewed = append(plan.Reviewed, m.Num)
		}
		entry, err := store.Apply(ctx, view, plan)
		is.NoErr(err)
		for _, change := range entry.Changes {
			if change.Before == nil {
				latest = change.After.ID
			}
		}
	}
	letters, err := scheduler.Outbox(ctx, view, 0)
	is.NoErr(err)
	entries, err := scheduler.Diary(ctx, view, care.DiaryQuery{})
	is.NoErr(err)
	is.True(len(letters) > 0 && len(entries) > 0) // the scripted texts passed the scheduler's checks
	return question
}
