package storetest

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

// bilingual runs a case for an English and for a Chinese owner. Its in picks a text.
func bilingual(run func(f *fixture, in func(en, zh string) string)) func(*fixture) {
	return func(f *fixture) {
		run(f.as(memory.Scope{Owner: "amy"}.Everything()), func(en, _ string) string { return en })
		run(f.as(memory.Scope{Owner: "小林"}.Everything()), func(_, zh string) string { return zh })
	}
}

// anew returns the fixture of another owner, who has nothing yet.
func (f *fixture) anew(name string) *fixture {
	return f.as(memory.Scope{Owner: f.v.Scope.Owner + " " + name}.Everything())
}

func (f *fixture) lacks(word string) {
	f.t.Helper()
	if all := f.everything(); strings.Contains(strings.ToLower(all), strings.ToLower(word)) {
		f.t.Errorf("%q is left of %s in %s", word, f.v.Scope.Owner, all)
	}
}

// erase forgets target, and checks that its preview named exactly what went.
func (f *fixture) erase(target memory.Target) memory.Reach {
	f.Helper()
	messages, memories, before := f.messages(), f.memories(), f.everything()
	target.DryRun = true
	preview, err := f.s.Erase(f.ctx, f.v, target)
	f.NoErr(err)
	f.Equal(f.everything(), before) // a preview changes nothing
	target.DryRun = false
	f.Equal(f.forget(target), preview.Forgotten)

	var went memory.Reach
	left := f.messages()
	for _, m := range messages {
		ref := memory.MessageRef{Session: m.Session, ID: m.ID}
		if i := slices.IndexFunc(left, func(o memory.Message) bool { return o.Num == m.Num }); i < 0 {
			went.Erased = append(went.Erased, ref)
		} else if left[i].Text != m.Text || left[i].Speaker != m.Speaker {
			went.Cut = append(went.Cut, ref)
		}
	}
	f.Equal([]any{preview.Erased, preview.Cut}, []any{went.Erased, went.Cut})
	kept := ids(f.memories())
	f.Equal(ids(preview.Gone), slices.DeleteFunc(ids(memories), func(id string) bool { return slices.Contains(kept, id) }))
	return preview
}

func ids(memories []memory.Memory) []string {
	return append([]string{}, slices.Sorted(slices.Values(lists.Map(memories, func(m memory.Memory) string { return m.ID })))...)
}

func named(ids ...string) memory.Target { return memory.Target{Memories: ids} }

var reachCases = map[string]func(*fixture){
	"a short statement goes from every conversation, and a filler takes nothing": bilingual(func(f *fixture, in func(en, zh string) string) {
		said, brief, filler := in("I like durian", "我喜欢榴莲"), in("I knit", "我怕狗"), in("ok", "嗯")
		f.append(memory.Message{ID: "a", Session: "a", Text: said}, memory.Message{ID: "b", Session: "a", Text: filler},
			memory.Message{ID: "c", Session: "a", Text: brief}, memory.Message{Session: "b", Text: brief},
			memory.Message{Session: "b", Text: in("Well, i like Durian a lot", "其实我喜欢榴莲啊"), Review: memory.Waiting},
			memory.Message{Session: "b", Text: filler}, memory.Message{Session: "b", Role: memory.Assistant, Parent: "x", Text: filler})
		f.erase(named(f.add(fact(in("Likes durian", "喜欢榴莲"), "a", said)), f.add(fact(in("Agreed to go", "答应去"), "b", filler)),
			f.add(fact(in("Knits", "怕狗"), "c", brief))))
		f.Equal(f.texts(), []string{in("Well, […] a lot", "其实[…]啊"), filler, filler})
	}),
	"a name in a quote stays in other facts": bilingual(func(f *fixture, in func(en, zh string) string) {
		city, other := in("San Diego", "哈尔滨"), in("My aunt flew to San Diego", "姑姑飞去了哈尔滨")
		f.say("a", city)
		f.say("b", other)
		f.erase(named(f.add(fact(in("Born in that city", "在那里出生"), "a", city))))
		f.Equal(f.texts(), []string{other})
	}),
	"an echo goes, whatever names its source": bilingual(func(f *fixture, in func(en, zh string) string) {
		said, word := in("I am allergic to penicillin", "我对青霉素过敏"), in("penicillin", "青霉素")
		for _, route := range []string{"memory", "message", "session"} {
			f := f.anew(route)
			f.append(memory.Message{ID: "m", Session: "a", Text: in("Hello. ", "你好。") + said + in(". It rains.", "。下雨了。")},
				memory.Message{Session: "b", Role: memory.Assistant, Text: in("You said: ", "你说过：") + strings.ToUpper(said)},
				memory.Message{Session: "c", Role: memory.Assistant, Text: in("Hello, you are allergic  to Penicillin", "你好，你对青霉素过敏")})
			target := map[string]memory.Target{"message": {Messages: []memory.MessageRef{{ID: "m"}}}, "session": {Session: "a"}}[route]
			if route == "memory" {
				target = named(f.add(fact(in("Has an allergy", "有药物过敏"), "m", said)))
			}
			f.erase(target)
			f.lacks(word)
			f.True(slices.Contains(f.texts(), in("Hello, you are […]", "你好，你[…]")))
		}
	}),
	"the same words go in a shorter sentence, with emphasis or in Traditional characters": bilingual(func(f *fixture, in func(en, zh string) string) {
		said, other := in("By the way I collect fossils now", "其实我喜欢榴莲啦"), in("I collect stamps, 5*3 of them", "我喜欢芒果")
		for _, route := range []string{"memory", "session"} {
			f := f.anew(route)
			f.append(memory.Message{ID: "m", Session: "a", Text: said}, memory.Message{Session: "b", Text: other},
				memory.Message{Session: "c", Role: memory.Assistant, Text: in("You collect **fossils**, so go", "你喜欢「榴莲」，去吧")})
			target := memory.Target{Session: "a"}
			if route == "memory" {
				f.append(memory.Message{Session: "d", Text: in("I collect fossils", "我喜歡榴蓮")})
				target = named(f.add(fact(in("The user collects fossils", "用户喜欢榴莲"), "m", said)))
			}
			f.erase(target)
			f.erase(memory.Target{Phrase: "53"})
			f.Equal(f.texts(), []string{other, in("You […], so go", "你[…]，去吧")})
		}
	}),
	"a sentence that only starts alike stays": bilingual(func(f *fixture, in func(en, zh string) string) {
		said, other := in("I flew to Reykjavik with a friend", "我去了哈尔滨看朋友"), in("I flew to Reykjavik alone once", "我去了哈尔滨出差")
		f.say("a", said)
		f.say("b", other)
		f.erase(named(f.add(fact(in("Visited Reykjavik with a friend", "去哈尔滨看了朋友"), "a", said))))
		f.Equal(f.texts(), []string{other})
	}),
	"a correction that was undone goes too": bilingual(func(f *fixture, in func(en, zh string) string) {
		said := in("my cat is called Moki", "我的猫叫糯米")
		f.say("m", said)
		id := f.add(fact(said, "m", said))
		_, err := f.s.Correct(f.ctx, f.v, id, in("The cat is Mochi", "猫叫年糕"))
		f.NoErr(err)
		_, err = f.s.Undo(f.ctx, f.v, 0)
		f.NoErr(err)
		f.Equal(f.forget(named(id)).Memories, 1)
		f.lacks(in("Mochi", "年糕"))
	}),
	"wordings go together, whichever is named": bilingual(func(f *fixture, in func(en, zh string) string) {
		for _, route := range []string{"new", "old", "phrase", "session"} {
			f := f.anew(route)
			said := in("my cat is called Moki", "我的猫叫糯米")
			f.append(memory.Message{ID: "m", Session: "a", Text: said}, memory.Message{Session: "b", Role: memory.Assistant, Text: in("So: Owns a pet Moki", "记着：养着宠物糯米")})
			old := f.add(fact(in("Owns a pet Moki", "养着宠物糯米"), "m", said))
			f.apply(memory.Op{Op: memory.OpRefine, ID: old, Content: memory.Content{Summary: in("Has a cat, Moki", "有只猫，糯米")}})
			m, err := f.s.Correct(f.ctx, f.v, old, in("The cat is Mochi", "猫叫年糕"))
			f.NoErr(err)
			targets := map[string]memory.Target{"new": named(m.ID), "old": named(old), "phrase": {Phrase: in("mochi", "年糕")}, "session": {Session: "a"}}
			f.Equal(len(f.erase(targets[route]).Gone), 2)
			f.lacks(in("Moki", "糯米"))
			f.lacks(in("Mochi", "年糕"))
		}
	}),
	"a succession is offered, and goes only on request": bilingual(func(f *fixture, in func(en, zh string) string) {
		for _, route := range []string{"offered", "requested", "mistaken"} {
			f := f.anew(route)
			then, now := in("I live in Hangzhou", "我住在杭州"), in("I moved to Chengdu", "我搬到成都了")
			f.say("then", then)
			f.say("now", now)
			old, next := f.add(fact(then, "then", then)), fact(now, "now", now)
			next.Op, next.ID, next.Corrects = memory.OpSupersede, old, route == "mistaken"
			reach := f.erase(memory.Target{Memories: []string{f.add(next)}, Replaced: route == "requested"})
			if f.lacks(in("Chengdu", "成都")); route == "offered" {
				f.Equal([]any{ids(reach.Replaced), f.texts(), f.summaries()}, []any{[]string{old}, []string{then}, []string{then}})
			} else {
				f.Equal(len(reach.Replaced), 0)
				f.lacks(in("Hangzhou", "杭州"))
			}
		}
	}),
	"the preview names a memory that shares the sentence": bilingual(func(f *fixture, in func(en, zh string) string) {
		said := in("Ann and I keep bees", "我和阿安一起养蜂")
		f.say("m", said)
		one, other := f.add(fact(in("Keeps bees", "养蜂"), "m", said)), f.add(fact(in("Knows Ann", "认识阿安"), "m", said))
		f.Equal(ids(f.erase(named(one)).Gone), slices.Sorted(slices.Values([]string{one, other})))
	}),
	"the names of speakers and sessions go": bilingual(func(f *fixture, in func(en, zh string) string) {
		name, session, text := in("Zebulon", "欧阳锋"), in("divorce talk", "离婚的事"), in("I play the oboe", "我会吹双簧管")
		lines := []memory.Message{{ID: "m", Session: session, Speaker: name, SpeakerID: name + "7", Text: text}}
		f.append(lines...)
		id := f.add(fact(in("Plays the oboe", "会吹双簧管"), "m", text))
		f.NoErr(f.s.SetOwner(f.ctx, f.v, memory.Owner{Name: name}))
		f.erase(memory.Target{Phrase: name})
		f.lacks(name)
		owner, err := f.s.Owner(f.ctx, f.v)
		f.NoErr(err)
		f.Equal([]any{owner.Name, f.texts(), f.memory(id).SpeakerID}, []any{"", []string{text}, f.messages()[0].SpeakerID})
		f.erase(memory.Target{Owner: true})
		f.lacks(session)
		f.Equal(f.append(lines...), memory.Appended{Forgotten: 1}) // the session is still recognised
	}),
	"a time with no zone is forgotten in every zone": func(f *fixture) {
		in := func(offset int) memory.Message {
			return memory.Message{Text: "我欠老周三万", Time: time.Date(2025, 3, 1, 14, 20, 0, 0, time.FixedZone("", offset*3600))}
		}
		f.append(in(8))
		f.erase(memory.Target{Phrase: "老周"})
		f.Equal(f.append(in(-5)), memory.Appended{Forgotten: 1})
	},
	"a waiting preview loses only what rested on the words": bilingual(func(f *fixture, in func(en, zh string) string) {
		debt, bees := in("I owe Zebulon", "我欠老周钱"), in("I keep bees", "我养蜂")
		f.append(memory.Message{ID: "a", Text: debt, Review: memory.Waiting}, memory.Message{ID: "b", Text: bees, Review: memory.Waiting})
		first, second := fact(debt, "a", debt), fact(bees, "b", bees)
		first.ID, second.ID = "debt", "bees"
		preview, err := f.s.Preview(f.ctx, f.v, memory.Plan{By: memory.ByReview, Reviewed: []int64{f.messages()[0].Num, f.messages()[1].Num},
			Ops: []memory.Op{first, second, {Op: memory.OpLink, ID: "bees", With: []string{"debt"}}}})
		f.NoErr(err)
		f.NoErr(f.s.ReviewQueue().SaveDraft(f.ctx, f.v, preview.Plan))
		f.erase(memory.Target{Phrase: in("zebulon", "老周")})
		plan, err := f.s.ReviewQueue().Draft(f.ctx, f.v)
		f.NoErr(err)
		f.Equal(len(plan.Ops), 1)
		_, err = f.s.Apply(f.ctx, f.v, plan)
		f.NoErr(err)
		f.Equal([]any{f.summaries(), f.messages()[0].Review, f.messages()[1].Review}, []any{[]string{bees}, memory.Waiting, memory.Reviewed})
	}),
	"the rest of a review can still be undone": func(f *fixture) {
		f.say("m", "I keep bees. I owe Zebulon. 我会吹双簧管。")
		bees, debt := fact("Keeps bees", "m", "keep bees"), fact("Owes Zebulon", "m", "owe Zebulon")
		debt.ID = "debt"
		known := f.add(bees)
		f.apply(debt, fact("会吹双簧管", "m", "吹双簧管"), memory.Op{Op: memory.OpLink, ID: known, With: []string{"debt"}})
		f.erase(named(f.memory(known).Links...))
		_, err := f.s.Undo(f.ctx, f.v, 0)
		f.NoErr(err)
		f.Equal(f.summaries(), []string{"Keeps bees"})
		f.lacks("Zebulon")
		f.checkInvariants()
	},
	"work that began before a forget cannot write after it": func(f *fixture) {
		f.say("m", "I keep bees with Zebulon")
		began := int64(0)
		f.erase(memory.Target{Phrase: "Zebulon"})
		_, err := f.s.PutRecord(f.ctx, f.v, memory.Record{Kind: "diary", Data: []byte("Zebulon"), Sources: []int64{f.messages()[0].Num}, Forgets: &began})
		f.True(errors.Is(err, memory.ErrNotFound))
		_, err = f.s.ReviewQueue().ApplyStage(f.ctx, f.v.Scope, memory.Stage{Plan: memory.Plan{Forgets: &began,
			Ops: []memory.Op{fact("Zebulon's bees", "m", "keep bees")}}})
		f.True(errors.Is(err, memory.ErrStale))
	},
}
