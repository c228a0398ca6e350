package storetest

import (
	"errors"
	"fmt"
	"time"

	"github.com/companion-go/companion/memory"
)

func supersede(id string, op memory.Op) memory.Op {
	op.Op, op.ID = memory.OpSupersede, id
	return op
}

// moved stores two homes, remembers the first, and returns its id.
func (f *fixture) moved() string {
	f.say("jan", "我住在成都")
	f.say("jun", "我搬到厦门了")
	return f.add(fact("住在成都", "jan", "住在成都"))
}

var planCases = map[string]func(*fixture){
	"a plan with one bad step changes nothing": func(f *fixture) {
		f.append(memory.Message{ID: "u", Text: "my brother is vegan. my password is hunter22"},
			memory.Message{ID: "a", Role: memory.Assistant, Text: "I grew up by the sea"},
			memory.Message{ID: "h", Origin: memory.Host, Text: "timer fired"})
		before, good := f.everything(), fact("Brother is vegan", "u", "my brother is vegan")
		for _, bad := range []memory.Op{
			fact("Is a nurse", "u", "I am a nurse"), fact("Grew up by the sea", "a", "grew up by the sea"), fact("A timer", "h", "timer"),
			fact("No proof"), fact("", "u", "vegan"), fact("Blank quote", "u", " "), fact("Unknown", "nowhere", "vegan"),
			fact("Has a login", "u", "hunter22"), fact("Password is hunter22", "u", "my password"),
			{Op: "delete"}, {Op: memory.OpRefine, ID: "invented"},
		} {
			item, ok := errors.AsType[*memory.ItemError](f.try(memory.ByReview, good, bad))
			f.True(ok)
			f.Equal(item.Index, 1)
			preview, err := f.s.Preview(f.ctx, f.v, memory.Plan{Ops: []memory.Op{bad, good}})
			f.NoErr(err)
			f.Equal([]int{len(preview.Refused), len(preview.Plan.Ops), len(preview.Changes)}, []int{1, 1, 1})
			f.Equal(f.everything(), before)
		}
	},
	"applying a plan twice applies it once": func(f *fixture) {
		id := f.moved()
		plan := memory.Plan{Ops: []memory.Op{supersede(id, fact("住在厦门", "jun", "搬到厦门"))}, Reviewed: []int64{f.messages()[1].Num}}
		_, err := f.s.Apply(f.ctx, f.v, plan)
		f.NoErr(err)
		before := f.everything()
		again, err := f.s.Apply(f.ctx, f.v, plan)
		f.NoErr(err)
		f.True(again.Repeated)
		f.Equal(f.everything(), before)
		f.Equal(f.messages()[1].Review, memory.Reviewed)
		plan.Ops = []memory.Op{fact("搬过家", "jun", "搬到")}
		_, err = f.s.Apply(f.ctx, f.v, plan)
		f.True(errors.Is(err, memory.ErrStale)) // a second review of the same message
	},
	"a flag can be set again after it was cleared": func(f *fixture) {
		id := f.moved()
		for _, off := range []bool{false, true, false} {
			f.apply(memory.Op{Op: memory.OpProtect, ID: id, Off: off})
			f.Equal(f.memory(id).Protected, !off)
		}
	},
	"the same fact twice is one memory with two sources": func(f *fixture) {
		f.say("m1", "My cat is called Miso")
		f.say("m2", "My cat is called Miso!")
		id := f.add(fact("Cat is called Miso", "m1", "called Miso"))
		f.NoErr(f.try(memory.ByReview, fact("cat is called Miso.", "m2", "called Miso")))
		f.Equal([]int{len(f.memories()), len(f.memory(id).Evidence)}, []int{1, 2})
	},
	"superseding keeps the chain, and undo restores it": func(f *fixture) {
		id := f.moved()
		before := f.state()
		heir := f.add(supersede(id, fact("住在厦门", "jun", "搬到厦门")))
		f.Equal(f.summaries(memory.Active), []string{"住在厦门"})
		f.Equal([]any{f.memory(id).SupersededBy, f.memory(heir).Supersedes}, []any{heir, []string{id}})
		_, err := f.s.Undo(f.ctx, f.v, 0)
		f.NoErr(err)
		f.Equal(f.state(), before)
		_, err = f.s.Undo(f.ctx, f.v, 0)
		f.NoErr(err) // and on to the one before
		_, err = f.s.Undo(f.ctx, f.v, 0)
		f.True(errors.Is(err, memory.ErrNotFound))
	},
	"a conflict waits, and the user settles it either way": func(f *fixture) {
		id := f.moved()
		op := supersede(id, fact("住在厦门", "jun", "搬到厦门"))
		op.Pending = true
		rival := f.add(op)
		f.Equal(f.summaries(memory.Active), []string{"住在成都"})
		f.True(errors.Is(f.try(memory.ByReview, memory.Op{Op: memory.OpAccept, ID: rival}), memory.ErrInvalid))
		f.apply(memory.Op{Op: memory.OpAccept, ID: rival})
		f.Equal(f.summaries(memory.Active), []string{"住在厦门"})
		f.apply(memory.Op{Op: memory.OpReject, ID: rival})
		f.Equal(f.summaries(memory.Active), []string{"住在成都"})
		f.True(errors.Is(f.try(memory.ByReview, fact("现居厦门", "jun", "厦门了")), memory.ErrInvalid)) // not again from the same words
	},
	"a rejected rival that is accepted after all replaces what is current by then": func(f *fixture) {
		op := supersede(f.moved(), fact("住在厦门", "jun", "搬到厦门"))
		op.Pending = true
		rival := f.add(op)
		f.apply(memory.Op{Op: memory.OpReject, ID: rival})
		_, err := f.s.Correct(f.ctx, f.v, op.ID, "住在重庆")
		f.NoErr(err)
		f.apply(memory.Op{Op: memory.OpAccept, ID: rival})
		f.Equal(f.summaries(memory.Active), []string{"住在厦门"})
	},
	"a retired memory is history, and what it replaced stays so": func(f *fixture) {
		retire := memory.Op{Op: memory.OpRetire, ID: f.moved()}
		f.True(errors.Is(f.try(memory.ByReview, retire), memory.ErrInvalid))
		f.apply(retire)
		f.Equal(len(f.summaries(memory.Active)), 0)
		f.Equal(f.memory(retire.ID).Status, memory.Superseded)
	},
	"a plan or an undo is stale once its memory has changed": func(f *fixture) {
		id := f.moved()
		preview, err := f.s.Preview(f.ctx, f.v, memory.Plan{Ops: []memory.Op{supersede(id, fact("住在厦门", "jun", "搬到厦门"))}})
		f.NoErr(err)
		f.apply(memory.Op{Op: memory.OpCore, ID: id})
		_, err = f.s.Apply(f.ctx, f.v, preview.Plan)
		f.True(errors.Is(err, memory.ErrStale))
		_, err = f.s.Undo(f.ctx, f.v, 1)
		f.True(errors.Is(err, memory.ErrStale))
	},
	"use is not a change, but it thaws": func(f *fixture) {
		id := f.moved()
		version := f.memory(id).Version
		f.now = f.now.Add(time.Hour)
		f.NoErr(f.s.Index().Touch(f.ctx, f.v, id, "unknown"))
		f.Equal([]any{f.memory(id).Version, f.memory(id).Used}, []any{version, f.now})
		f.apply(memory.Op{Op: memory.OpFreeze, ID: id})
		f.NoErr(f.s.Index().Touch(f.ctx, f.v, id))
		f.True(!f.memory(id).Frozen)
	},
	"merging keeps all the evidence": func(f *fixture) {
		f.say("m1", "我不吃辣")
		f.say("m2", "辣的我吃不了")
		a, b := f.add(fact("不吃辣", "m1", "不吃辣")), f.add(fact("吃不了辣", "m2", "吃不了"))
		f.NoErr(f.try(memory.ByReview, memory.Op{Op: memory.OpMerge, ID: a, With: []string{b}}))
		f.Equal([]any{f.summaries(), len(f.memory(a).Evidence)}, []any{[]string{"不吃辣"}, 2})
	},
	"review cannot rewrite what is protected, erase, or confirm an expression": func(f *fixture) {
		id := f.moved()
		f.apply(memory.Op{Op: memory.OpProtect, ID: id})
		for _, op := range []memory.Op{
			supersede(id, fact("住在厦门", "jun", "搬到厦门")), {Op: memory.OpFreeze, ID: id}, {Op: memory.OpProtect, ID: id, Off: true},
			{Op: memory.OpRefine, ID: id, Content: memory.Content{Summary: "other"}},
		} {
			f.True(errors.Is(f.try(memory.ByReview, op), memory.ErrInvalid))
		}
		phrase := fact("爱说“了”", "jun", "了")
		phrase.Kind = memory.Expression
		f.NoErr(f.try(memory.ByReview, phrase, memory.Op{Op: memory.OpForget, ID: id}))
		f.Equal(len(all(f, f.s.Memories(f.ctx, f.v, memory.MemoryQuery{NeedsAnswer: true}))), 2)
		f.apply(memory.Op{Op: memory.OpAccept, ID: id}) // the user confirms the erasure
		f.Equal(f.texts(), []string{"我[…]", "我搬到厦门了"})
	},
	"a member's words follow the member's id": func(f *fixture) {
		f.append(memory.Message{ID: "own", Text: "我爱吃虾"}, memory.Message{ID: "a", SpeakerID: "1", Speaker: "小鱼", Text: "我对虾过敏"},
			memory.Message{ID: "b", SpeakerID: "2", Speaker: "小鱼", Text: "我对虾过敏"})
		own := f.add(fact("爱吃虾", "own", "爱吃虾"))
		f.NoErr(f.try(memory.ByReview, fact("对虾过敏", "a", "对虾过敏"), fact("对虾过敏", "b", "对虾过敏")))
		f.Equal([]string{f.memories()[1].SpeakerID, f.memories()[2].SpeakerID}, []string{"1", "2"})
		refine := fact("对虾过敏", "a", "对虾过敏")
		refine.Op, refine.ID = memory.OpRefine, own
		f.True(errors.Is(f.try(memory.ByReview, refine), memory.ErrInvalid))
		f.True(errors.Is(f.try(memory.ByReview, supersede(own, refine)), memory.ErrInvalid))
	},
	"the profile stays short": func(f *fixture) {
		f.say("m1", "words")
		var lines []memory.Op
		for i := range memory.MaxProfile + 1 {
			lines = append(lines, fact(fmt.Sprint("line ", i), "m1", "words"))
			lines[i].Kind = memory.Profile
		}
		f.apply(lines[:memory.MaxProfile]...)
		f.True(errors.Is(f.try(memory.ByReview, lines[memory.MaxProfile]), memory.ErrInvalid))
		f.apply(supersede(f.memories()[0].ID, lines[memory.MaxProfile])) // revising needs no room
	},
	"text added or corrected by hand is quoted": func(f *fixture) {
		m, err := f.s.Remember(f.ctx, f.v, "对花生过敏")
		f.NoErr(err)
		fixed, err := f.s.Correct(f.ctx, f.v, m.ID, "对腰果过敏")
		f.NoErr(err)
		f.Equal([]any{fixed.Evidence[0].Quote, fixed.Evidence[0].Message}, []any{"对腰果过敏", f.messages()[1].ID})
		f.Equal(f.summaries(memory.Superseded), []string{"对花生过敏"})
		_, err = f.s.Remember(f.ctx, f.v, "银行卡密码是 483920")
		f.True(errors.Is(err, memory.ErrInvalid))
		f.Equal(len(f.texts()), 2) // nor is the refused text kept
	},
	"memories move to another store with their history": func(f *fixture) {
		f.add(supersede(f.moved(), fact("住在厦门", "jun", "搬到厦门")))
		messages, memories := f.messages(), f.memories()
		f.s = f.open()
		f.append(messages...)
		for _, want := range []memory.Appended{{Added: 2}, {Known: 2}} {
			counts, err := f.s.Admin().RestoreMemories(f.ctx, f.v, memories)
			f.NoErr(err)
			f.Equal(counts, want)
		}
		f.Equal(f.memory(memories[0].ID).SupersededBy, memories[1].ID)
		f.forget(memory.Target{Memories: []string{memories[1].ID}})
		counts, err := f.s.Admin().RestoreMemories(f.ctx, f.v, memories)
		f.NoErr(err)
		f.Equal(counts, memory.Appended{Known: 1, Forgotten: 1})
	},
}
