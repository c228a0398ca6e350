package storetest

import (
	"errors"
	"strings"

	"github.com/companion-go/companion/memory"
)

var viewCases = map[string]func(*fixture){
	"the zero view sees nothing": func(f *fixture) {
		f.say("m1", "hello")
		_, err := f.s.Message(f.ctx, memory.View{}, "", "m1")
		f.True(errors.Is(err, memory.ErrNoScope))
		_, err = f.s.Forget(f.ctx, memory.View{EveryPool: true}, memory.Target{Owner: true})
		f.True(errors.Is(err, memory.ErrNoScope))
		f.True(!memory.View{}.Allows(f.messages()[0].Access()))
	},
	"owners and pools are compared byte for byte": func(f *fixture) {
		amy := f.as(memory.Scope{Owner: "amy"}.View())
		amy.say("m1", "I keep bees")
		id := amy.add(fact("Keeps bees", "m1", "bees"))
		for _, scope := range []memory.Scope{{Owner: "Amy"}, {Owner: "amy "}, {Owner: "am%"}, {Owner: "amy", Pool: "other"}} {
			other := f.as(scope.View())
			f.Equal(other.everything(), "[null,null]null")
			f.True(errors.Is(other.try(memory.ByUser, memory.Op{Op: memory.OpForget, ID: id}), memory.ErrNotFound))
			f.True(errors.Is(other.try(memory.ByUser, fact("Keeps bees", "m1", "bees")), memory.ErrNotFound))
		}
		reader := f.as(memory.View{Scope: memory.Scope{Owner: "amy", Pool: "other"}, Pools: []string{""}})
		f.Equal(reader.summaries(), []string{"Keeps bees"})
		f.True(errors.Is(reader.try(memory.ByUser, memory.Op{Op: memory.OpReject, ID: id}), memory.ErrInvalid)) // a further pool is read only
		scopes, err := f.s.Admin().Scopes(f.ctx)
		f.NoErr(err)
		f.Equal(scopes, []memory.ScopeInfo{{Scope: amy.v.Scope, Messages: 1, Memories: 1, Last: f.now}})
	},
	"a view that denies a label waits for review of other scenes": func(f *fixture) {
		f.append(memory.Message{ID: "main", Text: "我在偷偷找工作"}, memory.Message{ID: "pet", Scene: "pet", Text: "摸摸头"},
			memory.Message{ID: "office", Scene: "office", Text: "周报", Review: memory.Reviewed})
		pet := f.as(memory.View{Scope: f.v.Scope, Scene: "pet", Deny: memory.Work | memory.Sensitive})
		f.Equal(pet.texts(), []string{"摸摸头"}) // the office's rule labels its messages as work
		pet.v.Unreviewed = true
		f.Equal(pet.texts(), []string{"我在偷偷找工作", "摸摸头"})
		pet.v.Scenes = []string{"group:42"}
		f.Equal(pet.texts(), []string{"摸摸头"})
	},
	"a label reaches all that rests on a message": func(f *fixture) {
		f.append(memory.Message{ID: "m1", Text: "I started therapy, and I took up squash", Review: memory.Reviewed},
			memory.Message{ID: "r1", Parent: "m1", Role: memory.Assistant, Text: "How is therapy?", Review: memory.Reviewed},
			memory.Message{ID: "m2", Text: "feeling better", Review: memory.Reviewed})
		id := f.add(fact("In therapy", "m1", "started therapy"))
		line := fact("Therapy helps", "m2", "feeling better")
		line.Kind, line.DerivedFrom = memory.Profile, []string{id}
		f.apply(line, fact("Plays squash", "m1", "took up squash"))
		_, err := f.s.PutRecord(f.ctx, f.v, memory.Record{Kind: "trace", Data: []byte("therapy"), Sources: []int64{f.memory(id).Num}})
		f.NoErr(err)
		pet := f.as(memory.View{Scope: f.v.Scope, Scene: "pet", Deny: memory.Sensitive})
		f.Equal(len(pet.memories()), 3)

		label := memory.Op{Op: memory.OpLabel, ID: id, Content: memory.Content{Labels: memory.Sensitive}}
		f.NoErr(f.try(memory.ByReview, label))
		f.True(!strings.Contains(strings.ToLower(pet.everything()), "therapy"))
		f.Equal(pet.summaries(), []string{})
		label.Off = true
		f.True(errors.Is(f.try(memory.ByReview, label), memory.ErrInvalid)) // review may only add labels
	},
	"a step that writes a labelled memory labels its messages": func(f *fixture) {
		f.append(memory.Message{ID: "m1", Text: "我在看心理医生", Review: memory.Reviewed},
			memory.Message{ID: "r1", Parent: "m1", Role: memory.Assistant, Text: "心理医生怎么说", Review: memory.Reviewed},
			memory.Message{ID: "m2", Text: "我住在成都", Review: memory.Reviewed}, memory.Message{ID: "m3", Text: "早", Review: memory.Reviewed})
		home := f.add(fact("住在成都", "m2", "住在成都"))
		pet := f.as(memory.View{Scope: f.v.Scope, Scene: "pet", Deny: memory.Sensitive})
		for _, kind := range []memory.OpKind{memory.OpAdd, memory.OpRefine, memory.OpSupersede} {
			op := fact("在看心理医生", "m1", "看心理医生")
			if op.Op, op.Labels = kind, memory.Sensitive; kind != memory.OpAdd {
				op.ID = home
			}
			f.apply(op)
			f.True(!strings.Contains(pet.everything(), "心理"))
			_, err := f.s.Undo(f.ctx, f.v, 0)
			f.NoErr(err)
			f.Equal(len(pet.texts()), 4) // undo takes the labels back
		}
	},
	"labels and forgetting reach the reply in an import that names no parents": func(f *fixture) {
		f.append(memory.Message{ID: "m1", Text: "我昨天拔了智齿", Review: memory.Reviewed},
			memory.Message{ID: "r1", Role: memory.Assistant, Text: "没了智齿要好好休息", Review: memory.Reviewed},
			memory.Message{ID: "r2", Role: memory.Assistant, Text: "晚安", Review: memory.Reviewed})
		id := f.add(fact("拔过牙", "m1", "我昨天拔了智齿"))
		f.apply(memory.Op{Op: memory.OpLabel, ID: id, Content: memory.Content{Labels: memory.Sensitive}})
		f.Equal(f.as(memory.View{Scope: f.v.Scope, Scene: "pet", Deny: memory.Sensitive}).texts(), []string{"晚安"})
		f.apply(memory.Op{Op: memory.OpForget, ID: id})
		f.Equal(f.texts(), []string{"晚安"})
	},
	"one persona does not see another's promises or stories": func(f *fixture) {
		f.append(memory.Message{ID: "u", Persona: "a", Text: "remind me"},
			memory.Message{ID: "p", Persona: "a", Role: memory.Assistant, Text: "I will remind you on Friday"},
			memory.Message{ID: "story", Persona: "a", Role: memory.Assistant, Fiction: true, Text: "You are the heir of the tower"})
		promise := fact("Promised a reminder", "p", "I will remind you")
		promise.Subject = memory.AboutCompanion
		f.NoErr(f.try(memory.ByReview, promise, fact("Heir of the tower", "story", "heir of the tower")))
		a, b := f.as(memory.View{Scope: f.v.Scope, Persona: "a"}), f.as(memory.View{Scope: f.v.Scope, Persona: "b"})
		f.Equal(len(a.memories()), 2)
		f.Equal(b.summaries(), []string{})
		f.Equal(b.texts(), []string{"remind me"})

		line := fact("An heir", "story", "heir")
		line.Kind = memory.Profile
		f.True(errors.Is(f.try(memory.ByReview, line), memory.ErrInvalid)) // a story never enters the real profile
	},
}
