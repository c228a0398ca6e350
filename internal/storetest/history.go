package storetest

import (
	"encoding/json"
	"time"

	"github.com/companion-go/companion/memory"
)

// place presents lines, which alternate and end with the user's, as a client with no session id does.
func (f *fixture) place(lines ...string) memory.Exchange {
	f.Helper()
	h := memory.History{Resent: true, Said: []memory.Message{{Text: lines[len(lines)-1]}}}
	for i, text := range lines[:len(lines)-1] {
		h.Before = append(h.Before, memory.Line{Role: []memory.Role{memory.Assistant, memory.User}[(len(lines)-i)%2], Text: text})
	}
	x, err := f.s.Chat().Place(f.ctx, f.v, h)
	f.NoErr(err)
	return x
}

// turn saves a conversation whose last line is the reply to the one before.
func (f *fixture) turn(lines ...string) memory.Exchange {
	f.Helper()
	x := f.place(lines[:len(lines)-1]...)
	_, err := f.s.Chat().SaveExchange(f.ctx, f.v, x, &memory.Message{Text: lines[len(lines)-1]})
	f.NoErr(err)
	f.now = f.now.Add(5 * time.Second)
	return x
}

var historyCases = map[string]func(*fixture){
	"resent history is saved once, in one session": func(f *fixture) {
		a := f.turn("我养了只猫", "叫什么")
		f.turn("hello", "hi")
		b := f.turn("我养了只猫", "叫什么\n", "团子", "好名字")
		f.Equal(f.texts(), []string{"我养了只猫", "叫什么", "hello", "hi", "团子", "好名字"})
		f.Equal(a.Session, b.Session)
		f.Equal(f.messages()[5].Review, memory.Waiting)
	},
	"saving is idempotent, also after a trip through JSON": func(f *fixture) {
		var x memory.Exchange
		f.NoErr(json.Unmarshal([]byte(f.json(f.turn("hello", "hi"))), &x))
		before := f.state()
		_, err := f.s.Chat().SaveExchange(f.ctx, f.v, x, &memory.Message{Text: "hi"})
		f.NoErr(err)
		f.Equal(f.state(), before)
	},
	"a regenerate replaces the reply": func(f *fixture) {
		f.turn("hello", "first")
		f.turn("hello", "second")
		f.turn("hello", "second", "and?", "third")
		f.turn("hello", "second", "and?", "fourth")
		f.turn("hello", "second", "and?", "fourth")
		f.Equal(f.texts(), []string{"hello", "second", "and?", "fourth"})
	},
	"a regenerate after a greeting that was never stored replaces the reply": func(f *fixture) {
		f.turn("welcome", "hello", "first")
		f.turn("welcome", "hello", "second")
		f.Equal(f.texts(), []string{"hello", "second"})
	},
	"the same greeting every morning is new each time": func(f *fixture) {
		for range 3 {
			f.turn("早安", "早呀")
			f.now = f.now.Add(24 * time.Hour)
		}
		f.Equal(len(f.texts()), 6)
	},
	"the same opening after a follow-up is a new conversation": func(f *fixture) {
		f.turn("hi", "hello")
		f.turn("hi", "hello", "I keep bees", "nice")
		f.turn("hi", "hello")
		f.turn("hi", "hello", "I play cello", "nice")
		f.Equal(len(f.texts()), 8)
	},
	"repeating oneself in one conversation is not a regenerate": func(f *fixture) {
		var lines []string
		for range 12 {
			lines = append(lines, "嗯", "ok")
			f.turn(lines...)
		}
		f.Equal(len(f.texts()), 24)
	},
	"a short window of identical turns is not a regenerate": func(f *fixture) {
		f.turn("嗯", "ok")
		for range 4 {
			f.turn("嗯", "ok", "嗯", "ok")
		}
		f.Equal(len(f.texts()), 10)
	},
	"an edit replaces the turn and withdraws what rested on it": func(f *fixture) {
		f.turn("hi", "hello")
		x := f.turn("hi", "hello", "我住在成都", "成都好")
		f.apply(fact("住在成都", x.Said[0].ID, "我住在成都"))
		f.turn("hi", "hello", "我住在厦门", "厦门好")
		f.Equal(f.texts(), []string{"hi", "hello", "我住在厦门", "厦门好"})
		f.Equal(f.summaries(), []string{})
	},
	"an old turn is replaced only by words that resemble it": func(f *fixture) {
		f.turn("hi", "hello")
		f.turn("hi", "hello", "My cat is called Miso", "cute")
		f.now = f.now.Add(time.Hour)
		f.turn("hi", "hello", "What about dinner?", "soup")
		f.Equal(len(f.texts()), 6) // a branch
		f.now = f.now.Add(time.Hour)
		f.turn("hi", "hello", "My cat is called Mochi", "cuter")
		f.Equal(f.texts(), []string{"hi", "hello", "What about dinner?", "soup", "My cat is called Mochi", "cuter"})
	},
	"going on from an earlier version of a reply brings it back": func(f *fixture) {
		f.turn("hello", "first")
		f.turn("hello", "second")
		f.turn("hello", "first", "go on", "third")
		f.Equal(f.texts(), []string{"hello", "first", "go on", "third"})
	},
	"shortened, compacted or altered history replaces nothing": func(f *fixture) {
		a := f.turn("u1", "a1")
		f.turn("u1", "a1", "u2", "a2")
		f.turn("u2", "a2", "u3", "a3")
		b := f.turn("u3", "a3 as the client rewrote it", "u4", "a4")
		f.turn("a summary", "noted", "u5", "a5")
		f.Equal(f.texts(), []string{"u1", "a1", "u2", "a2", "u3", "a3", "u4", "a4", "u5", "a5"})
		f.Equal(a.Session, b.Session)
	},
	"tool steps share one user message": func(f *fixture) {
		for range 2 {
			_, err := f.s.Chat().SaveExchange(f.ctx, f.v, f.place("fix the build"), nil)
			f.NoErr(err)
			f.now = f.now.Add(time.Hour)
		}
		f.turn("fix the build", "done")
		f.Equal(f.texts(), []string{"fix the build", "done"})
	},
	"a named session given only the newest message grows": func(f *fixture) {
		for range 2 {
			x, err := f.s.Chat().Place(f.ctx, f.v, memory.History{Session: "chat", Said: []memory.Message{{Text: "嗯"}}})
			f.NoErr(err)
			_, err = f.s.Chat().SaveExchange(f.ctx, f.v, x, &memory.Message{Text: "ok"})
			f.NoErr(err)
		}
		m := f.messages()
		f.Equal([]any{len(m), m[2].Parent, m[3].Session}, []any{4, m[1].ID, "chat"})
	},
	"resent history does not bring back what was forgotten": func(f *fixture) {
		f.turn("hi", "hello")
		x := f.turn("hi", "hello", "我在偷偷找工作", "祝你顺利")
		f.forget(memory.Target{Messages: []memory.MessageRef{{ID: x.Said[0].ID}}})
		f.turn("hi", "hello", "我在偷偷找工作", "找工作加油")
		f.turn("hi", "hello", "我在偷偷找工作", "祝你顺利", "晚安", "好梦")
		f.Equal(f.texts(), []string{"hi", "hello", "晚安", "好梦"})
		f.turn("我在偷偷找工作", "嗯")
		f.Equal(len(f.texts()), 6) // said anew, it is a new message
	},
}
