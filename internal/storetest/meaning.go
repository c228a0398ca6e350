package storetest

import (
	"github.com/companion-go/companion/memory"
)

// corrected adds a fact and supersedes it, as a mistake or as a change. It returns the ids of both.
func (f *fixture) corrected(mistake bool) (old, next string) {
	f.say("m1", "和前任吃饭")
	f.say("m2", "是和前同事")
	old = f.add(fact("和前任吃饭", "m1", "和前任吃饭"))
	op := fact("和前同事吃饭", "m2", "是和前同事")
	op.Op, op.ID, op.Corrects = memory.OpSupersede, old, mistake
	return old, f.add(op)
}

// meanings adds a memory with each of the marks and kinds that format 2 has for what was meant.
func (f *fixture) meanings() {
	f.corrected(true)
	f.say("m3", "年糕走了，别劝我再养；和周凯分了；我生日是腊月初八")
	for _, c := range []memory.Content{
		{Kind: memory.Boundary, Summary: "别劝再养猫", Entities: []memory.Entity{{Name: "年糕"}}},
		{Kind: memory.Episode, Summary: "年糕走了", Died: true, Entities: []memory.Entity{{Name: "年糕"}}},
		{Kind: memory.Relation, Summary: "前男友", Ended: true, Edge: &memory.Edge{From: memory.AboutUser, Type: "男友", To: "周凯"}},
		{Summary: "生日", Yearly: memory.Yearly{Month: 12, Day: 8, Lunar: true}},
	} {
		c.Evidence = []memory.Evidence{{Message: "m3", Quote: "年糕走了"}}
		f.add(memory.Op{Op: memory.OpAdd, Content: c})
	}
}

func (f *fixture) hasMeanings() {
	f.Helper()
	m := f.memories()
	f.Equal(len(m), 6)
	f.True(m[0].Untrue && m[1].Corrects && m[2].Kind == memory.Boundary && m[3].Died && m[4].Ended)
	f.Equal(m[5].Yearly, memory.Yearly{Month: 12, Day: 8, Lunar: true})
}

var meaningCases = map[string]func(*fixture){
	"a change leaves history that once was true": func(f *fixture) {
		old, _ := f.corrected(false)
		f.True(f.memory(old).Status == memory.Superseded && !f.memory(old).Untrue)
	},
	"a mistake is true again once its correction goes": func(f *fixture) {
		for _, takeBack := range []func(next string){
			func(string) { _, err := f.s.Undo(f.ctx, f.v, 0); f.NoErr(err) },
			func(next string) { f.apply(memory.Op{Op: memory.OpReject, ID: next}) },
			func(string) { f.NoErr(f.s.Chat().Withdraw(f.ctx, f.v, f.messages()[1].Num)) },
		} {
			f.s = f.open()
			old, next := f.corrected(true)
			f.True(f.memory(old).Untrue)
			takeBack(next)
			f.True(f.memory(old).Status == memory.Active && !f.memory(old).Untrue)
		}
	},
	"boundaries, marks and yearly dates are restored from an export": func(f *fixture) {
		f.meanings()
		exported, messages := f.memories(), f.messages()
		f.s = f.open()
		f.append(messages...)
		_, err := f.s.Admin().RestoreMemories(f.ctx, f.v, exported)
		f.NoErr(err)
		f.hasMeanings()
	},
	"a reopened message is held for review": func(f *fixture) {
		f.append(memory.Message{ID: "m1", Text: "a", Review: memory.Reviewed, Labels: memory.Work})
		num, narrow := f.messages()[0].Num, f.v
		narrow.Deny = memory.Work
		for want, v := range []memory.View{narrow, f.v} {
			n, err := f.s.ReviewQueue().Reopen(f.ctx, v, num, num)
			f.NoErr(err)
			f.Equal(n, want)
		}
		f.Equal(f.messages()[0].Review, memory.Held)
	},
}
