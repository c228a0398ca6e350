package storetest

import (
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

func fixtureOn(t *testing.T, s *memory.Store) *fixture {
	return &fixture{I: is.New(t), t: t, ctx: t.Context(), s: s, v: memory.Scope{Owner: "小林"}.Everything()}
}

// Fill puts a little of everything into an empty store.
func Fill(t *testing.T, s *memory.Store) {
	f := fixtureOn(t, s)
	at := time.Date(2026, 5, 1, 9, 0, 0, 0, time.FixedZone("", 8*3600))
	f.NoErr(s.SetOwner(f.ctx, f.v, memory.Owner{Name: "小林", Language: "zh", Zone: "Asia/Shanghai"}))
	f.append(
		memory.Message{ID: "m1", Session: "s1", Time: at, Text: "我对花生过敏，住在杭州", Labels: memory.Sensitive},
		memory.Message{ID: "m2", Session: "s1", Time: at, Parent: "m1", Role: memory.Assistant, Text: "记住了\x00\x01🐈"},
		memory.Message{ID: "m3", Session: "s2", Time: at, Text: "I moved to Chengdu, code word tulip", Review: memory.Waiting},
		memory.Message{ID: "m4", Session: "s2", Time: at, Attachments: []memory.Attachment{{Type: "image", Description: "a cat"}}},
	)
	f.add(fact("对花生过敏", "m1", "对花生过敏"))
	moved := fact("Lives in Chengdu", "m3", "moved to Chengdu")
	moved.Op, moved.ID = memory.OpSupersede, f.add(fact("住在杭州", "m1", "住在杭州"))
	f.apply(moved)
	f.forget(memory.Target{Phrase: "tulip"})
	f.embed("sample", f.unembedded("sample"))
	f.put("note", "binary", "\x00\xff")
	f.put("note", "empty", "")
	f.as(memory.Scope{Owner: "阿杰", Pool: memory.PersonaPool("xi")}.View()).append(memory.Message{ID: "m1", Time: at, Text: "喜欢猫"})
}

// Describe returns, as text, all that the store shows of what [Fill] put there.
func Describe(t *testing.T, s *memory.Store) (text string) {
	for _, name := range []string{"小林", "阿杰"} {
		f := fixtureOn(t, s).as(memory.Scope{Owner: name}.Everything())
		owner, err := s.Owner(f.ctx, f.v)
		f.NoErr(err)
		text += f.json(owner) + f.everything() + f.json(f.vectors("sample", 0, 100))
	}
	return text
}

// put stores a record, whether or not there is one.
func (f *fixture) put(kind, key, data string) {
	f.Helper()
	version, err := f.s.Admin().RecordVersion(f.ctx, f.v, kind, key)
	f.NoErr(err)
	_, err = f.s.PutRecord(f.ctx, f.v, memory.Record{Kind: kind, Key: key, Version: version, Data: []byte(data)})
	f.NoErr(err)
}

func (f *fixture) records(kind string) (found []string) {
	for _, r := range all(f, f.s.Records(f.ctx, f.v, memory.RecordQuery{Kind: kind})) {
		found = append(found, r.Key+"="+string(r.Data))
	}
	return found
}
