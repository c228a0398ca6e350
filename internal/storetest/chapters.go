package storetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/memory"
)

// chapter adds n facts, each from its own message, and a chapter on them. It returns their ids and the chapter's.
func (f *fixture) chapter(n int) (sources []string, id string) {
	var messages []memory.Message
	var facts []memory.Op
	for i := range n {
		text := fmt.Sprintf("第%d天去跑步", i)
		messages = append(messages, memory.Message{ID: fmt.Sprint("m", i), Text: text})
		facts = append(facts, fact(text, fmt.Sprint("m", i), text))
	}
	f.append(messages...)
	f.apply(facts...)
	for _, m := range f.memories() {
		sources = append(sources, m.ID)
	}
	return sources, f.add(memory.Op{Op: memory.OpAdd, Content: memory.Content{Kind: memory.Chapter, Summary: "跑步的春天",
		Occurred: memory.Span{From: f.now.AddDate(0, -1, 0), To: f.now}, DerivedFrom: sources}})
}

var chapterCases = map[string]func(*fixture){
	"a chapter follows each of its many sources": func(f *fixture) {
		f = f.as(memory.Scope{Owner: "小林", Pool: memory.PersonaPool("xi")}.View())
		sources, id := f.chapter(2 * memory.MaxItems)
		f.Equal(f.memory(id).Pool, f.v.Scope.Pool)
		f.apply(memory.Op{Op: memory.OpLabel, ID: sources[100], Content: memory.Content{Labels: memory.Work}})
		f.Equal(f.memory(id).Labels, memory.Work)
		f.apply(memory.Op{Op: memory.OpHide, ID: sources[0]}, memory.Op{Op: memory.OpHide, ID: sources[1]})
		f.apply(memory.Op{Op: memory.OpReject, ID: sources[0]})
		f.True(f.memory(id).Forgetting) // one source is still hidden
		f.forget(memory.Target{Memories: sources[1:2]})
		f.True(!strings.Contains(f.everything(), "春天"))
	},
	"a chapter is withdrawn with a source": func(f *fixture) {
		f.chapter(2)
		f.NoErr(f.s.Chat().Withdraw(f.ctx, f.v, f.messages()[0].Num))
		f.Equal(f.summaries(), []string{"第1天去跑步"})
	},
	"a chapter needs sources, and nothing else goes without a quote": func(f *fixture) {
		sources, _ := f.chapter(1)
		period := memory.Span{From: f.now, To: f.now}
		for _, c := range []memory.Content{
			{Kind: memory.Chapter, Summary: "a", Occurred: period},
			{Kind: memory.Chapter, Summary: "a", DerivedFrom: sources},
			{Kind: memory.Fact, Summary: "a", Occurred: period, DerivedFrom: sources},
		} {
			f.True(errors.Is(f.try(memory.ByUser, memory.Op{Op: memory.OpAdd, Content: c}), memory.ErrInvalid))
		}
	},
	"a chapter is restored only with all of its sources": func(f *fixture) {
		f.chapter(2)
		exported, messages := f.memories(), f.messages()
		for missing, want := range []int{3, 1} {
			f.s = f.open()
			f.append(messages...)
			counts, err := f.s.Admin().RestoreMemories(f.ctx, f.v, exported[missing:])
			f.NoErr(err)
			f.Equal(counts.Added, want)
			f.Equal(len(f.memories()), want)
		}
	},
	"situations are kept like keywords": func(f *fixture) {
		f.say("m1", "我对花生过敏")
		op := fact("对花生过敏", "m1", "花生过敏")
		for _, bad := range [][]string{slices.Repeat([]string{"a"}, memory.MaxSituations+1), {"my password is hunter2!x"}} {
			op.Situations = bad
			f.True(errors.Is(f.try(memory.ByUser, op), memory.ErrInvalid))
		}
		op.Situations = []string{" 点外卖 ", "点外卖"}
		preview, err := f.s.Preview(f.ctx, f.v, memory.Plan{Ops: []memory.Op{op}})
		f.NoErr(err)
		f.Equal(preview.Plan.Format, memory.LatestPlanFormat)
		id := f.add(op)
		f.apply(memory.Op{Op: memory.OpRefine, ID: id, Content: memory.Content{Situations: []string{"去泰国"}}})
		f.Equal(f.memory(id).Situations, []string{"去泰国", "点外卖"})
		f.forget(memory.Target{Phrase: "泰国"})
		f.True(!strings.Contains(f.everything(), "泰国"))
	},
}
