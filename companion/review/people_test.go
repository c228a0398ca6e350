package review_test

import (
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

func TestASlipNeverWasTrue(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("我和前任吃饭了", "小林和前任吃了饭", "", "kind", "episode")
	w.learn("说错了，是和前同事", "小林和前同事吃了饭", "", "kind", "episode", "op", "replace", "id", "前任", "wrong", true)
	w.learn("I live in Leeds", "Lin lives in Leeds", "home")
	w.learn("I moved to Ghent", "Lin lives in Ghent", "home", "op", "replace", "id", "Leeds")
	w.holds("-小林和前任吃了饭", "小林和前同事吃了饭", "-Lin lives in Leeds", "Lin lives in Ghent")
	w.True(w.memory("前任").Untrue)
	w.True(!w.memory("Leeds").Untrue)
}

func TestAChangeOfOneOfManyIsPlain(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("我不吃香菜", "小林不吃香菜", "忌口", "many", true, "keywords", []string{"香菜"})
	w.learn("我现在能吃香菜了", "小林现在能吃香菜了", "口味", "op", "replace", "id", "不吃")
	w.holds("-小林不吃香菜", "小林现在能吃香菜了")
	w.Equal(w.memory("能吃").Status, memory.Active)
}

func TestARelationEndsAndAPetDies(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("Tom is my boyfriend", "Tom is Lin's boyfriend", "", "kind", "relation", "name", "Tom", "relation", "boyfriend")
	w.learn("团子是我的猫", "团子是小林的猫", "", "kind", "relation", "name", "团子", "relation", "猫")
	w.learn("we are done, for good", "Lin broke up with Tom", "status", "op", "replace", "id", "boyfriend")
	w.learn("它今天走了", "团子去世了", "", "op", "replace", "id", "的猫", "died", true)
	ex, cat := w.memory("broke up"), w.memory("去世")
	w.Equal([]any{ex.Kind, ex.Status, *ex.Edge, ex.Ended, ex.Died},
		[]any{memory.Relation, memory.Active, memory.Edge{From: "user", Type: "boyfriend", To: "Tom"}, true, false})
	w.Equal([]any{cat.Edge.To, cat.Ended, cat.Died}, []any{"团子", false, true})
}

func TestReviewLearnsWhatTheUserIsCalled(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.learn("叫我满满就行", "用户希望被叫作满满", "form of address", "kind", "profile", "name", "满满")
	w.learn("我大名叫林小满", "用户叫林小满", "name", "kind", "profile", "name", "林小满")
	w.True(strings.Contains(w.prompt(), "用户叫满满。"))
	w.learn("我养了只猫", "林小满养了一只猫", "", "about", "林小满")
	w.True(strings.Contains(w.prompt(), "用户叫林小满。"))
	w.Equal(w.memory("一只猫").Subject, memory.AboutUser)
}

func TestYearlyDates(t *testing.T) {
	for text, want := range map[string]memory.Yearly{
		"妈妈的生日是10月28日":               {Month: 10, Day: 28},
		"我生日是腊月初八":                   {Month: 12, Day: 8, Lunar: true},
		"my birthday is February 29": {Month: 2, Day: 29},
		"we marry every June":        {},
		"他3月1日生日，我是4月2日":             {},
	} {
		w := newWorld(t, review.Options{})
		w.learn(text, text, "", "yearly", true)
		m := w.memories()[0]
		w.Equal(m.Yearly, want)
		w.True(m.Occurred.IsZero() && m.Planned.IsZero())
	}
}

func TestABoundaryHoldsAtOnceUntilItIsLifted(t *testing.T) {
	w := newWorld(t, review.Options{Confirm: review.ConfirmAll})
	w.learn("I saw Tom at the station", "Lin saw Tom at the station", "", "kind", "episode")
	w.learn("never mention him again", "Never mention Tom", "", "kind", "boundary", "name", "Tom", "with", []string{"k1"})
	b := w.memory("Never")
	w.Equal([]any{b.Kind, b.Status, b.Links, b.Entities[0].Name},
		[]any{memory.Boundary, memory.Active, []string{w.memory("station").ID}, "Tom"})

	w.opts.Confirm = ""
	w.restart()
	w.learn("I can talk about him now", "Lin is fine with talk of Tom", "", "op", "replace", "id", "Never")
	w.Equal(w.memory("Never").Status, memory.Superseded)
}

func TestReviewStopsCheckInsInAnyWordsButNotFromOldHistory(t *testing.T) {
	for age, want := range map[time.Duration]bool{time.Hour: true, 30 * 24 * time.Hour: false} {
		w := newWorld(t, review.Options{})
		w.add(memory.Message{Text: "I'll come to you when I want a chat", Time: w.now().Add(-age)})
		w.review(op{"op": "stop", "quote": "I'll come to you"})
		stop, err := talk.Stops.Find(t.Context(), w.store, scope.View(), talk.StopKey)
		w.NoErr(err)
		w.Equal(stop.Version != 0, want)
	}
}

func TestAPlanKeepsItsHourAcrossAChangeOfClocks(t *testing.T) {
	zone, err := time.LoadLocation("Pacific/Auckland")
	w := newWorld(t, review.Options{Zone: zone})
	w.NoErr(err)
	w.add(memory.Message{Text: "my operation is on 19 November at 7:30am", Time: time.Date(2025, 9, 25, 18, 0, 0, 0, time.FixedZone("", 12*3600))})
	w.review(op{"kind": "thread", "quote": "my operation", "summary": "Has an operation", "when": "19 November at 7:30am", "date": "2025-11-19 07:30"})
	w.Equal(w.memories()[0].Planned.From.In(zone).Format("01-02 15:04"), "11-19 07:30")
}
