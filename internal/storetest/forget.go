package storetest

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/companion-go/companion/memory"
)

var forgetCases = map[string]func(*fixture){
	"forgetting a memory takes its passage and all its copies, and no more": func(f *fixture) {
		lines := []memory.Message{
			{ID: "m1", Time: f.now, Text: "我对青霉素严重过敏。我住在厦门。", Review: memory.Reviewed},
			{ID: "r1", Parent: "m1", Role: memory.Assistant, Text: "记下了，青霉素不能碰"},
			{ID: "r2", Role: memory.Assistant, Text: "你说过对青霉素严重过敏，对吧"},
			{ID: "m2", Text: "我很怕打针", Review: memory.Reviewed},
		}
		f.append(lines...)
		id := f.add(fact("青霉素过敏", "m1", "对青霉素严重过敏"))
		line := fact("怕打针，不能用青霉素", "m2", "很怕打针")
		line.Kind, line.DerivedFrom = memory.Profile, []string{id}
		f.apply(line, fact("住在厦门", "m1", "住在厦门"))
		f.apply(fact("不用青霉素", "m1", "青霉素"))
		_, err := f.s.Undo(f.ctx, f.v, 0) // leaves a copy in the journal alone
		f.NoErr(err)
		_, err = f.s.PutRecord(f.ctx, f.v, memory.Record{Kind: "trace", Data: []byte("青霉素"), Sources: []int64{f.memory(id).Num}})
		f.NoErr(err)

		before, want := f.everything(), memory.Forgotten{Messages: 1, Passages: 2, Memories: 2}
		f.Equal(f.forget(memory.Target{Memories: []string{id}, DryRun: true}), want)
		f.Equal(f.everything(), before)
		f.Equal(f.forget(memory.Target{Memories: []string{id}}), want)
		f.True(!strings.Contains(f.everything(), "青霉素"))
		f.Equal(f.summaries(), []string{"住在厦门"})
		f.Equal(f.texts(), []string{"我[…]。我住在厦门。", "你说过[…]，对吧", "我很怕打针"})
		f.Equal(f.messages()[2].Review, memory.Waiting) // the profile is rebuilt from what remains

		lines = append(lines, lines[0])
		lines[4].ID = "the same words under another id"
		f.Equal(f.append(lines...), memory.Appended{Known: 1, Forgotten: 4})
		_, err = f.s.Undo(f.ctx, f.v, 1)
		f.True(errors.Is(err, memory.ErrInvalid))
	},
	"a plan made before a forget cannot bring it back": func(f *fixture) {
		f.say("m1", "I am leaving Acme next month")
		preview, err := f.s.Preview(f.ctx, f.v, memory.Plan{By: memory.ByReview,
			Ops: []memory.Op{fact("Leaves Acme", "m1", "next month")}, Reviewed: []int64{f.messages()[0].Num}})
		f.NoErr(err)
		f.forget(memory.Target{Phrase: "acme"})
		_, err = f.s.Apply(f.ctx, f.v, preview.Plan)
		f.True(errors.Is(err, memory.ErrStale))
	},
	"a phrase goes in any case and width": func(f *fixture) {
		f.say("m1", "I work at Acme  Corp (really)")
		f.say("m2", "ＡＣＭＥ　ｃｏｒｐ")
		f.say("m3", "my employer is big")
		f.apply(fact("Works at ACME Corp", "m3", "my employer"))
		f.Equal(f.forget(memory.Target{Phrase: "acme corp"}), memory.Forgotten{Messages: 1, Passages: 1, Memories: 1})
		f.Equal(f.texts(), []string{"I work at […] (really)", "my employer is big"})
		f.Equal(f.forget(memory.Target{Phrase: ".*"}), memory.Forgotten{}) // it is text, not a pattern
	},
	"an empty or unknown target is refused": func(f *fixture) {
		f.say("m1", "hello")
		for _, target := range []memory.Target{{}, {Phrase: " \t"}, {Owner: true}} {
			_, err := f.s.Forget(f.ctx, f.v, target)
			f.True(errors.Is(err, memory.ErrInvalid))
		}
		_, err := f.s.Forget(f.ctx, f.v, memory.Target{Memories: []string{"unknown"}, Messages: []memory.MessageRef{{ID: "m1"}}})
		f.True(errors.Is(err, memory.ErrNotFound))
		f.Equal(f.texts(), []string{"hello"})
	},
	"a fact that was also said elsewhere outlives a session": func(f *fixture) {
		f.append(memory.Message{ID: "m1", Session: "a", Text: "My cat is Miso and has diabetes"}, memory.Message{ID: "m2", Session: "b", Text: "My cat is Miso"})
		f.apply(fact("Cat Miso", "m1", "cat is Miso", "m2", "cat is Miso"), fact("Miso has diabetes", "m1", "has diabetes", "m2", "Miso"))
		f.forget(memory.Target{Session: "a"})
		f.Equal(f.summaries(), []string{"Cat Miso"})
		f.True(!strings.Contains(f.everything(), "diabetes"))
	},
	"erasing an owner takes every pool and spares others": func(f *fixture) {
		amy := f.as(memory.Scope{Owner: "amy"}.Everything())
		lines := make([]memory.Message, 5000)
		for i := range lines {
			lines[i] = memory.Message{ID: fmt.Sprint(i), Text: "private words", Speaker: "private name", Review: memory.Waiting}
		}
		amy.append(lines...)
		amy.apply(fact("private fact", "4999", "private"))
		_, err := f.s.Remember(f.ctx, memory.Scope{Owner: "amy", Pool: "p"}.View(), "private note")
		f.NoErr(err)
		_, err = f.s.PutRecord(f.ctx, amy.v, memory.Record{Kind: "mood", Data: []byte("private")})
		f.NoErr(err)
		f.say("m1", "private words")
		f.Equal(amy.forget(memory.Target{Owner: true}), memory.Forgotten{Messages: 5001, Memories: 2})
		f.True(!strings.Contains(amy.everything(), "private"))
		f.Equal(amy.append(lines[:3]...), memory.Appended{Forgotten: 3})
		f.Equal(f.texts(), []string{"private words"})
	},
	"quotes outlive retention, but not a forget": func(f *fixture) {
		f.say("m1", "I keep bees. I play cello. It rained.")
		f.append(memory.Message{Text: "not reviewed yet", Review: memory.Waiting})
		id := f.add(fact("Keeps bees", "m1", "keep bees"))
		f.add(fact("Plays cello", "m1", "play cello"))
		f.now = f.now.Add(48 * time.Hour)
		f.say("m2", "recent")
		n, err := f.s.Admin().Expire(f.ctx, f.now.Add(-24*time.Hour))
		f.NoErr(err)
		f.Equal([]any{n, f.texts(), f.memory(id).Evidence[0].Quote}, []any{1, []string{"not reviewed yet", "recent"}, "keep bees"})
		f.forget(memory.Target{Memories: []string{id}})
		f.Equal(f.summaries(), []string{"Plays cello"})
		f.True(!strings.Contains(f.everything(), "bees"))
	},
}
