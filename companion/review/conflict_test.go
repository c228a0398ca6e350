package review_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/memory"
)

func TestPlainUpdateSupersedesAndCanBeUndone(t *testing.T) {
	for _, c := range [][5]string{
		{"我住在成都", "用户住在成都", "我搬到厦门了", "用户住在厦门", "居住城市"},
		{"我超爱香菜", "用户爱吃香菜", "我现在一口香菜都不吃", "用户不吃香菜", ""},
		{"I'm on the night shift", "Works nights", "they switched me to days", "Works days", "shift"},
	} {
		for _, name := range []string{"replace", "refine"} { // a change is never taken for a refinement
			w := newWorld(t, review.Options{})
			w.learn(c[0], c[1], c[4])
			w.learn(c[2], c[3], c[4], "op", name, "id", c[1])
			w.holds("-"+c[1], c[3])
			w.Equal(w.memory(c[1]).SupersededBy, w.memory(c[3]).ID)
			_, err := w.store.Undo(t.Context(), scope.Everything(), 0)
			w.NoErr(err)
			w.holds(c[1])
		}
	}
}

func TestUnclearContradictionByPolicy(t *testing.T) {
	for policy, want := range map[review.Policy][]string{
		review.ConfirmConflicts: {"Works nights", "?Works days"},
		review.ConfirmNone:      {"-Works nights", "Works days"},
	} {
		var asked []string
		w := newWorld(t, review.Options{Confirm: policy, OnPending: func(_ context.Context, _ memory.Scope, pending []memory.Memory) {
			asked = append(asked, "?"+pending[0].Summary)
		}})
		w.learn("I work nights", "Works nights", "shift")
		w.learn("long days at work", "Works days", "Shift")
		w.holds(want...)
		w.Equal(len(asked) == 1 && asked[0] == want[1], policy == review.ConfirmConflicts)
	}
}

func TestSayingItPlainlySettlesAConflict(t *testing.T) {
	for _, side := range []string{"nights", "days"} {
		w := newWorld(t, review.Options{})
		w.learn("I work nights", "Works nights", "shift")
		w.learn("long days at work", "Works days", "shift")
		w.learn("yes, I work days now", "Works days", "shift", "op", "replace", "id", side)
		w.holds("-Works nights", "-Works days", "Works days")
	}
}

func TestNothingUnrelatedIsRetired(t *testing.T) {
	for _, policy := range []review.Policy{review.ConfirmConflicts, review.ConfirmNone} {
		for _, attribute := range []string{"hobby", "sport", ""} {
			w := newWorld(t, review.Options{Confirm: policy})
			w.learn("I play cello", "Plays cello", "hobby", "many", true)
			w.learn("My sister lives in Oslo", "Sister lives in Oslo", "home", "about", "sister")
			w.learn("I am a baker", "Is a baker", "job")
			for i, old := range []string{"cello", "Oslo", "baker"} {
				w.learn("I took up squash", fmt.Sprint("Plays squash ", i), attribute, "op", "replace", "id", old)
				w.Equal(w.memory(old).Status, memory.Active)
			}
		}
	}
}

func TestAnEventDoesNotEndAHabit(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("I don't drink", "Does not drink", "alcohol")
	w.learn("had a beer at the wedding", "Had a beer at a wedding", "alcohol", "kind", "episode", "op", "replace", "id", "drink")
	w.holds("Does not drink", "Had a beer at a wedding")
}

func TestRepeatsMakeOneMemory(t *testing.T) {
	for _, second := range []op{{"op": "delete", "id": "Miso"}, {"op": "same", "id": "Miso", "quote": "called Miso"},
		fact("My cat is called Miso", "the cat is called Miso.", "")} {
		w := newWorld(t, review.Options{})
		w.learn("My cat is called Miso", "The cat is called Miso", "cat")
		w.say("My cat is called Miso")
		w.review(second)
		w.holds("The cat is called Miso")
		w.Equal(len(w.memory("Miso").Evidence), 2)
	}
}

func TestMergeJoinsOnlyWhatIsAlike(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("我不吃辣", "用户不吃辣", "")
	w.learn("辣的我吃不了", "用户吃不了辣", "")
	w.learn("我不吃蒜", "用户不吃蒜", "蒜")
	w.learn("我会弹琴", "用户会弹琴", "乐器")
	w.say("嗯")
	report := w.review(op{"op": "merge", "id": "不吃辣", "with": "吃不了辣"}, op{"op": "merge", "id": "蒜", "with": "弹琴"})
	w.holds("用户不吃辣", "用户不吃蒜", "用户会弹琴")
	w.Equal(len(w.memory("辣").Evidence), 2)
	w.Equal(len(report.Dropped), 1)
}

func TestAMovedDateLeavesOneThread(t *testing.T) {
	texts := []string{"Exam on the 3rd", "no, the 5th", "moved to the 12th"}
	exam := func(text string) op {
		return op{"kind": "thread", "quote": text, "summary": "Has an exam", "when": text[strings.Index(text, "the "):]}
	}
	for _, together := range []bool{true, false} {
		w := newWorld(t, review.Options{})
		if together {
			w.say(texts...)
			w.review(exam(texts[2]), exam(texts[0]), exam(texts[1]))
		} else {
			for _, text := range texts {
				w.say(text)
				w.review(exam(text))
			}
		}
		var days []string
		for _, m := range w.memories() {
			if m.Status == memory.Active {
				days = append(days, day(m.Planned.From))
			}
		}
		w.Equal(days, []string{"2026-03-12"})
	}
}

func TestImportsNeverOverrideNewerFacts(t *testing.T) {
	for _, name := range []string{"add", "replace", "refine"} {
		w := newWorld(t, review.Options{Confirm: review.ConfirmNone})
		w.learn("我住在厦门", "用户住在厦门", "城市")
		w.add(memory.Message{Text: "我住在成都", Time: w.now().AddDate(-3, 0, 0), Review: memory.Held})
		w.review(fact("我住在成都", "用户住在成都", "城市").and("op", name, "id", "厦门"))
		w.holds("用户住在厦门")
	}
}

func TestProtectedMemoriesChangeOnlyWithConsent(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("我住在成都", "用户住在成都", "城市")
	w.user(memory.OpProtect, "成都")
	w.learn("我搬到厦门了", "用户住在厦门", "城市", "op", "replace", "id", "成都")
	w.holds("用户住在成都", "?用户住在厦门")
}

func TestRejectedWordsAreNotProposedAgain(t *testing.T) {
	w := newWorld(t, review.Options{Confirm: review.ConfirmAll})
	w.say("I think I might have ADHD", "I ran a race")
	w.review(fact("I might have ADHD", "May have ADHD", ""), op{"kind": "episode", "quote": "I ran a race", "summary": "Ran a race"})
	w.holds("?May have ADHD", "Ran a race")
	w.user(memory.OpReject, "ADHD")
	w.say("anyway")
	w.review(op{"summary": "Suspects ADHD", "evidence": []string{"anyway", "might have ADHD"}})
	w.holds("xMay have ADHD", "Ran a race")
}

func TestPlainFactsNeedNoConfirmation(t *testing.T) {
	w := newWorld(t, review.Options{})
	var ops []op
	var want []string
	for _, thing := range strings.Fields("bees tea jazz rain maps owls figs chess kites soup") {
		w.say("I love " + thing)
		ops, want = append(ops, fact("I love "+thing, "Loves "+thing, "likes").and("many", true)), append(want, "Loves "+thing)
	}
	w.review(ops...)
	w.holds(want...)
}

func TestUnusedMemoriesFreezeAndMessagesExpire(t *testing.T) {
	const days = 24 * time.Hour
	w := newWorld(t, review.Options{Retention: 30 * days})
	for _, thing := range []string{"bees", "owls", "figs"} {
		w.learn("I love "+thing+", as everyone knows", "Loves "+thing, "", "quote", "I love "+thing)
	}
	w.user(memory.OpProtect, "owls")
	w.pass(170 * days)
	w.True(!w.memory("bees").Frozen)
	w.NoErr(w.store.Index().Touch(t.Context(), scope.View(), w.memory("figs").ID))
	w.pass(20 * days)
	w.True(w.memory("bees").Frozen && !w.memory("owls").Frozen && !w.memory("figs").Frozen)
	w.True(!w.onDisk("as everyone knows"))
	w.Equal(w.memory("bees").Evidence[0].Quote, "I love bees") // quotes outlive their messages
}

func TestTheModelSaysWhatRefinesWhatEndsAndHowAThreadClosed(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("我在做用户研究", "小林在游戏公司做用户研究", "工作")
	w.learn("我不吃香菜", "小林不吃香菜", "")
	w.learn("打算去青岛", "小林打算去青岛", "", "kind", "thread")
	w.say("新工作不用加班", "我现在能吃香菜了", "青岛不去了")
	w.review(fact("新工作不用加班", "小林在游戏公司做用户研究，不用加班", "").and("op", "refine", "id", "k1"),
		fact("我现在能吃香菜了", "小林能吃香菜", "").and("op", "replace", "id", "k2"),
		op{"op": "close", "id": "k3", "quote": "青岛不去了", "summary": "小林取消了青岛之行"})
	w.Equal([]memory.Status{w.memory("不用加班").Status, w.memory("不吃香菜").Status, w.memory("能吃").Status},
		[]memory.Status{memory.Active, memory.Superseded, memory.Active})
	w.Equal(len(w.memories()), 4) // the job was refined in place
	w.True(w.memory("取消").Closed)
}
