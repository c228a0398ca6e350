package companion_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// learnMany stores n memories, spread evenly over the days before now, each with a message as its evidence.
func (w *world) learnMany(n, days int, content func(i int) memory.Content) {
	for from := 0; from < n; from += 100 {
		var messages []memory.Message
		var ops []memory.Op
		for i := from; i < min(n, from+100); i++ {
			w.added++
			id, c := fmt.Sprint("many-", w.added), content(i)
			at := w.now().Add(-time.Duration(days*24*(n-i)/n+1) * time.Hour)
			messages = append(messages, memory.Message{ID: id, Session: "old", Text: c.Summary, Time: at, Review: memory.Reviewed})
			c.Evidence = []memory.Evidence{{Message: id, Quote: c.Summary}}
			ops = append(ops, memory.Op{Op: memory.OpAdd, Content: c})
		}
		_, err := w.store.Append(w.t.Context(), lin.View(), messages...)
		w.is.NoErr(err)
		w.apply(ops...)
	}
}

// everyday makes one fact in five, and otherwise episodes, in both languages.
func everyday(i int) memory.Content {
	if i%5 == 0 {
		return memory.Content{Summary: fmt.Sprintf("用户很喜欢第%d号茶叶的味道", i)}
	}
	return memory.Content{Kind: memory.Episode, Summary: fmt.Sprintf("The user went to market number %d with a neighbour.", i)}
}

func (w *world) known() string {
	_, known, _ := strings.Cut(w.system(), "What you know of the user")
	return known
}

func TestTheSystemMessageHoldsHerLifeAndThenHerStory(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learn("上周去了趟大理", kind(memory.Episode, `用户去大理看了"风花雪月"`))
	home := kind(memory.Fact, "用户住在杭州")
	home.Attribute = "居住地"
	old := w.learn("我住杭州", home)
	home.Op, home.ID, home.Summary = memory.OpSupersede, old.ID, "用户住在成都"
	w.learn("搬到成都了", home)
	wrong := w.learn("我弟弟叫阿峰", kind(memory.Fact, "用户的哥哥叫阿峰"))
	_, err := w.store.Correct(t.Context(), lin.View(), wrong.ID, "我弟弟叫阿峰，读高三")
	w.is.NoErr(err)
	w.learnSensitive()
	plan := kind(memory.Thread, "用户要去面试")
	plan.Planned = memory.Span{From: w.now().Add(48 * time.Hour), To: w.now().Add(49 * time.Hour)}
	w.learn("后天面试", plan)
	w.apply(memory.Op{Op: memory.OpFreeze, ID: w.learn("我会拉二胡", kind(memory.Fact, "用户会拉二胡")).ID})

	w.say("s", "哈哈")
	golden(t, "standing", w.model.Last())
	lacks(t, w.system(), "哥哥") // what was never true is no part of her past

	w.pass(365 * 24 * time.Hour)
	w.restart()
	w.say("s", "哈哈")
	has(t, w.system(), `"风花雪月"`, "用户住在杭州", "用户住在成都", "舍曲林", "用户要去面试", "二胡", "读高三")
}

func TestBoundariesComeFirstHoweverLittleRoomThereIs(t *testing.T) {
	for _, budget := range []int{-1, 400, 0} {
		w := newWorld(t, companion.Options{Standing: budget, Sensitive: companion.ToNoOne})
		boundary := kind(memory.Boundary, "Never ask about her father.")
		boundary.Labels = memory.Sensitive
		w.learn("do not ask about my dad", boundary)
		w.learnMany(300, 100, everyday)
		w.say("s", "hello")
		_, first, _ := strings.Cut(w.known(), "\n- ")
		first, _, _ = strings.Cut(first, "\n")
		has(t, first, "Never ask about her father.")
	}
}

func TestTheStandingMemoryMarksEndsDeathsAndYearlyDays(t *testing.T) {
	w := newWorld(t, companion.Options{})
	for _, c := range []memory.Content{
		{Kind: memory.Relation, Summary: "Tom was her boyfriend", Ended: true},
		{Kind: memory.Relation, Summary: "Pip was her cat", Died: true},
		{Summary: "Her birthday", Yearly: memory.Yearly{Month: 12, Day: 8, Lunar: true}},
	} {
		w.learn(c.Summary, memory.Op{Op: memory.OpAdd, Content: c})
	}
	w.say("s", "hello")
	has(t, w.known(), "[ended] Tom", "[has died] Pip", "[every lunar year on 12-08] Her birthday")
}

func TestACardUsesTheNameThatWasLearned(t *testing.T) {
	w := newWorld(t, companion.Options{})
	in := companion.Input{Text: "hi", Persona: &persona.Card{Name: "Ada", Background: "You are a friend of {{user}}."}}
	for _, c := range [][2]string{{"name", "Lin Man"}, {"form of address", "满满"}} {
		line := kind(memory.Profile, c[0]+": "+c[1])
		line.Attribute, line.Entities = c[0], []memory.Entity{{Name: c[1]}}
		w.learn(c[1], line)
		w.chat(in)
		has(t, w.system(), "a friend of "+c[1])
	}
}

func TestTwoHundredMemoriesAreAllInView(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learnMany(200, 365, everyday)
	w.say("s", "hi")
	for i := range 200 {
		has(t, w.system(), everyday(i).Summary)
	}
	lacks(t, w.system(), "Left out")
}

func TestALongLifeKeepsItsBudgetAndEveryPeriod(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learn("我对花生过敏", kind(memory.Profile, "用户对花生过敏"))
	w.learnMany(1500, 5*365, everyday)
	for _, c := range []struct{ standing, context, want int }{{0, 0, 8000}, {2000, 0, 2000}, {0, 4000, 1000}} {
		w.opts.Standing, w.opts.Context = c.standing, c.context
		w.restart()
		w.say("s", "hi")
		size := tokens.Count(w.known())
		w.is.True(size <= c.want && size > c.want*3/4)
		has(t, w.known(), "用户对花生过敏", everyday(1499).Summary, "Left out: 2021-03")
		_, story, _ := strings.Cut(w.known(), "Their story")
		for year := 2021; year <= 2026; year++ {
			has(t, story, fmt.Sprint(year, "-"))
		}
	}
	w.opts.Standing = -1
	w.restart()
	w.say("s", "hi")
	has(t, w.system(), "用户对花生过敏")
	lacks(t, w.system(), "market", "茶叶")
}

type localModel struct{ model.Model }

func (localModel) Local() bool { return true }

func TestALocalModelOfUnknownContextGetsAShortOne(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learnMany(200, 365, everyday)
	w.Engine = companion.New(localModel{w.model}, w.store, &w.opts)
	w.say("s", "hi")
	w.is.True(tokens.Count(w.known()) <= 1000)
}

func TestAChapterStandsForWhatItCitesOnlyWhenRoomIsShort(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learnMany(90, 300, func(i int) memory.Content { return everyday(5*i + 1) })
	chapter := kind(memory.Chapter, "A summer of markets.")
	for m, err := range w.store.Memories(t.Context(), lin.View(), memory.MemoryQuery{Limit: 70}) {
		w.is.NoErr(err)
		chapter.DerivedFrom = append(chapter.DerivedFrom, m.ID)
	}
	chapter.Op, chapter.Occurred = memory.OpAdd, memory.Span{From: w.now().AddDate(0, 0, -300), To: w.now().AddDate(0, 0, -60)}
	w.apply(chapter)
	w.say("a", "hi")
	lacks(t, w.system(), "summer")

	w.opts.Standing = 1200
	w.restart()
	w.say("b", "hi")
	has(t, w.system(), "A summer of markets.")
	lacks(t, w.system(), "Left out")
	w.apply(memory.Op{Op: memory.OpHide, ID: chapter.DerivedFrom[3]})
	w.say("b", "hi")
	lacks(t, w.system(), "summer")
}

func TestChangesRideUntilAPauseOrTheirSizeCallsForPinningAnew(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.learnMany(20, 100, everyday)
	w.say("s", "hi")
	first := w.system()
	w.learnMany(1, 0, func(int) memory.Content { return everyday(101) })
	w.restart()
	w.say("s", "hi")
	w.is.Equal(w.system(), first)
	has(t, w.tail(), everyday(101).Summary)

	w.pass(2 * time.Hour)
	w.say("s", "hi")
	w.is.True(strings.HasPrefix(w.system(), first)) // it grows at its end
	has(t, w.system(), everyday(101).Summary)
	lacks(t, w.tail(), everyday(101).Summary)

	w.learnMany(40, 0, func(i int) memory.Content { return everyday(200 + i) })
	w.say("s", "hi")
	has(t, w.system(), everyday(239).Summary)
}

func TestSensitiveMemoriesAreForTheOwnersOwnTurns(t *testing.T) {
	withTools := request(user("hi"))
	withTools.Request.Tools = []model.Tool{{Name: "bash"}}
	inputs := []companion.Input{{Text: "hi"}, {Text: "hi", Persona: persona.Memory()}, {Text: "hi", Agent: true}, withTools}
	for setting, want := range map[companion.Disclosure]string{"": "11 0 0", companion.ToAgents: "11 1 1", companion.ToNoOne: "00 0 0"} {
		w := newWorld(t, companion.Options{Sensitive: setting})
		w.learnSensitive()
		got := ""
		for _, in := range inputs {
			in.Scope = lin
			turn, err := w.Prepare(t.Context(), in)
			w.is.NoErr(err)
			got += fmt.Sprint(strings.Count(turn.System, "[私密] 用户在吃舍曲林"))
		}
		w.is.Equal(got, strings.ReplaceAll(want, " ", ""))
	}
}

func TestAReplyIsLabelledByDistinctiveTermsAlone(t *testing.T) {
	w := newWorld(t, companion.Options{})
	for _, summary := range []string{"用户被招牌砸伤肩膀，缝了七针，老板赔偿五千", "用户最近在成都查出胃炎，晚上经常睡不好", "The user has been taking sertraline every morning since last week"} {
		op := kind(memory.Fact, summary)
		op.Labels = memory.Sensitive
		w.learn(summary, op)
	}
	w.learn("我住成都", kind(memory.Fact, "用户住在成都"))
	for reply, want := range map[string]memory.Labels{
		"你有胃炎，别吃辣": memory.Sensitive, "Did the sertraline help?": memory.Sensitive,
		"最近成都晚上经常下雨，早点休息": 0, "Good morning! Take it easy this week.": 0, "这家店的招牌是什么": 0,
	} {
		w.chat(companion.Input{Text: "嗯"}, modeltest.Say(reply))
		w.is.Equal(w.labelsOf(reply), want)
	}
}

func TestTheListToolAnswersWhatSearchCannot(t *testing.T) {
	w := newWorld(t, companion.Options{Standing: -1})
	w.learnMany(60, 180, everyday) // one every three days, from 2025-09-07
	friend := kind(memory.Relation, "朵朵是用户的室友")
	friend.Entities = []memory.Entity{{Name: "朵朵", Aliases: []string{"阿朵"}}}
	old := w.learn("朵朵是我室友", friend)
	friend.Op, friend.ID, friend.Summary, friend.Entities = memory.OpSupersede, old.ID, "朵朵搬去了上海", nil
	w.learn("朵朵搬去上海了", friend)
	list := func(arguments string) string {
		w.chat(companion.Input{Text: "tell me about it"}, modeltest.Call("list_memories", arguments))
		return w.tail()
	}
	has(t, list(`{"from":"2025-11-01","to":"2025-11-30"}`), "match: 10.", "2025-11-30", "messages of those days: 10.")
	has(t, list(`{"from":"2025-10","to":"2025-10","about":"markets"}`), "match: 9.")
	has(t, list(`{"about":"阿朵"}`), "match: 2.", "搬去了上海")
	has(t, list(`{"kind":"fact"}`), "match: 12.")
	has(t, list(`{"changes":true}`), "match: 2.", "[past] 朵朵是用户的室友")
	has(t, list(`{"from":"whenever"}`), "write from and to as dates")
	w.is.True(prompt.ToolCost(w.model.Last().Tools) < 1000)
}

// Whatever is learned, relabelled, hidden or forgotten, and in whichever order, the list shows exactly the memories
// that the store gives the view, and the next prompt holds nothing of the others.
func TestStandingMemoryFollowsViewsAndForgetting(t *testing.T) {
	views := []memory.View{lin.View(), {Scope: lin, Deny: memory.Sensitive}, {Scope: lin, Scene: "pet", Scenes: []string{"pet"}},
		{Scope: memory.Scope{Owner: lin.Owner, Pool: "other"}}}
	chapters := 0
	for seed := range uint64(4) {
		w, random := newWorld(t, companion.Options{NoTrace: true, Standing: 900}), rand.New(rand.NewPCG(seed, 1))
		w.learnMany(30, 900, func(i int) memory.Content { return everyday(5*i + 1) }) // more than fit, so that chapters show
		var all []memory.Memory
		for step := range 30 {
			marker := fmt.Sprintf("marker%dx", step)
			if pick := random.IntN(6); pick < 3 || len(all) == 0 {
				op := kind([]memory.Kind{memory.Fact, memory.Episode, memory.Thread}[random.IntN(3)], marker)
				op.Labels, op.Situations = memory.Labels(random.IntN(3)), []string{"situation of " + marker}
				all = append(all, w.learn("quote "+marker, op))
			} else if id := all[random.IntN(len(all))].ID; pick == 3 {
				_, _ = w.store.Forget(t.Context(), lin.Everything(), memory.Target{Memories: []string{id}}) // it may be gone already
			} else {
				op := []memory.Op{{Op: memory.OpHide, ID: id}, {Op: memory.OpRefine, ID: id, Content: memory.Content{Labels: memory.Sensitive}}}[pick-4]
				_, _ = w.store.Apply(t.Context(), lin.View(), memory.Plan{Ops: []memory.Op{op}})
			}
			if source := all[random.IntN(len(all))]; random.IntN(4) == 0 && source.Kind != memory.Chapter {
				op := memory.Op{Op: memory.OpAdd, Content: memory.Content{Kind: memory.Chapter, Summary: "chapter on " + source.Summary,
					Detail: fmt.Sprint(step), DerivedFrom: []string{source.ID}, Occurred: memory.Span{From: w.now(), To: w.now().Add(time.Hour)}}}
				_, _ = w.store.Apply(t.Context(), lin.View(), memory.Plan{Ops: []memory.Op{op}}) // its source may be gone
			}
			if random.IntN(8) == 0 {
				w.restart()
			}
			v := views[random.IntN(len(views))]
			w.chat(companion.Input{View: &v, Text: "what situation?"}, modeltest.Call("list_memories", "{}"))
			before := modeltest.Prompt(w.model.Requests()[w.model.Calls()-2])
			for _, m := range all {
				now, err := w.store.Memory(t.Context(), v, m.ID)
				visible := err == nil && !now.Forgetting
				w.is.True(visible || !strings.Contains(before, m.Summary)) // nor in a chapter, nor by its situation
				w.is.Equal(strings.Contains(w.tail(), m.Summary), visible)
			}
			chapters += strings.Count(before, "chapter on")
		}
	}
	is.New(t).True(chapters > 0)
}

// BenchmarkStanding prepares warm turns over 5,000 memories of five years, in turn with and without the standing memory.
func BenchmarkStanding(b *testing.B) {
	w := newWorld(b, companion.Options{})
	w.learnMany(5000, 5*365, everyday)
	off := w.opts
	off.Standing = -1
	engines := []*companion.Engine{w.Engine, companion.New(w.model, w.store, &off)}
	var took [2]time.Duration
	prepare := func(i int) {
		_, err := engines[i].Prepare(b.Context(), companion.Input{Scope: lin, Session: "s", Text: "hotpot tonight?"})
		w.is.NoErr(err)
	}
	prepare(0)
	prepare(1)
	for b.Loop() {
		for i := range engines {
			began := time.Now()
			prepare(i)
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took[0]-took[1])/float64(b.N)/1e6, "added-ms")
	b.ReportMetric(float64(took[0])/float64(took[1]), "ratio")
}
