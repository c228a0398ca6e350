package care_test

import (
	"testing"
	"time"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func relation(kind, name string) memory.Op {
	return memory.Op{Content: memory.Content{Kind: memory.Relation, Entities: []memory.Entity{{Name: name}},
		Edge: &memory.Edge{From: memory.AboutUser, Type: kind, To: name}}}
}

func (w *world) boundary(text, summary, name string, under ...string) {
	b := w.learn(w.say(text), memory.Op{Content: memory.Content{Kind: memory.Boundary, Summary: summary,
		Labels: memory.Sensitive, Entities: []memory.Entity{{Name: name}}}})
	if under != nil {
		_, err := w.store.Apply(w.ctx, lin.Everything(), memory.Plan{Ops: []memory.Op{{Op: memory.OpLink, ID: b.ID, With: under}}})
		w.is.NoErr(err)
	}
}

// prompts lets a month pass, and returns all that the scheduler's model was sent.
func (w *world) prompts() (all string) {
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		all += modeltest.Prompt(req)
		return w.write(req)
	})
	w.run(20 * day)
	return all
}

func TestWhatIsUnderABoundaryIsInNoCheckInOrDiary(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.on()
	w.learn(w.say("我姐姐叫小满"), relation("姐姐", "小满"))
	w.learn(w.say("周凯是我男朋友"), relation("男朋友", "周凯"))
	dinner := w.plan("明天约了他吃火锅", w.at(3, 18, 0))
	w.say("周凱又发朋友圈了")
	w.boundary("以后别在我面前提他", "不要提起前任", "周凯", dinner.ID)

	all := w.prompts()
	has(t, all, "小满", "不要提起前任")
	lacks(t, all, "周凯", "周凱", "火锅", "别在我面前")
	w.is.True(len(w.arrived) > 0) // there is still something to say
}

func TestANewSessionIsNotToldWhatIsUnderABoundary(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	w.boundary("别提他了", "不要提起前任", "周凯")
	w.plan("明天和周凯吃饭", w.at(3, 18, 0))
	w.plan("后天体检", w.at(4, 18, 0))
	v := lin.View()
	v.Deny = memory.Sensitive // hides the boundary
	c, err := w.engine.Continuity(w.ctx, companion.Input{View: &v, Session: "new"})
	w.is.NoErr(err)
	w.is.Equal([]int{len(c.Threads), len(c.Recent)}, []int{1, 1})
	w.is.Equal([]string{c.Threads[0].Summary, c.Recent[0].Text}, []string{"后天体检", "后天体检"})
}

func TestACheckInThatNamesABoundaryIsNotSent(t *testing.T) {
	w, _ := interview(t)
	w.boundary("别提他了", "不要提起前任", "周凯")
	w.model.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Reply{Text: `{"message":"面试怎么样？周凯陪你去了吗？","send":true}`}
	})
	w.run(2 * day)
	w.is.True(w.model.Calls() > 0)
	w.is.Equal(len(w.arrived), 0)
}

func TestNoCheckInAsksAfterWhoIsGone(t *testing.T) {
	for name, loss := range map[string]memory.Content{
		"died":  {Kind: memory.Episode, Died: true, Entities: []memory.Entity{{Name: "年糕"}}, Labels: memory.Sensitive},
		"ended": {Kind: memory.Relation, Ended: true, Edge: &memory.Edge{From: memory.AboutUser, Type: "寄养", To: "年糕"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
			w.on()
			w.learn(w.say("我姐姐叫小满"), relation("姐姐", "小满"))
			w.learn(w.say("我的猫叫年糕"), relation("猫", "年糕"))
			w.plan("明天带年糕复查", w.at(3, 18, 0))
			w.pass(time.Hour)
			w.learn(w.say("它走了"), memory.Op{Content: loss})
			w.run(20 * day)
			w.is.Equal(len(w.arrived), 2) // the sister, and a hello
			has(t, w.arrived[0].Text, "小满")
			lacks(t, w.arrived[0].Text+w.arrived[1].Text, "年糕")
		})
	}
}

func TestAConflictUnderABoundaryIsNotPutToTheUser(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{})
	old := w.learn(w.say("周凯住在北京"), memory.Op{})
	w.learn(w.say("周凯住在上海"), memory.Op{Op: memory.OpSupersede, ID: old.ID, Pending: true})
	w.say("早上好")
	has(t, modeltest.Prompt(w.chat.Last()), "互相矛盾")
	w.boundary("别提他了", "不要提起前任", "周凯")
	w.turn(companion.Input{Text: "晚上好", Session: "new"})
	lacks(t, modeltest.Prompt(w.chat.Last()), "互相矛盾", "上海")
}
