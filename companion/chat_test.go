package companion_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

func TestRemembersAcrossARestartAndKeepsUsersApart(t *testing.T) {
	w := newWorld(t, companion.Options{NoContinuity: true})
	w.say("a", "我的猫叫年糕，今年三岁")
	w.restart()
	has(t, w.say("b", "我的猫叫什么名字？"), "年糕", "2026-03-06")
	w.chat(companion.Input{Scope: memory.Scope{Owner: "阿杰"}, Session: "a", Text: "我的猫叫什么名字？"})
	lacks(t, w.prompt(), "年糕")
}

func TestTextAloneLoadsTheSessionsHistory(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(companion.Input{Text: "one"}, modeltest.Say("uno"))
	w.chat(companion.Input{Text: "one"}, modeltest.Say("dos"))
	w.restart()
	w.say("", "three")
	got := w.model.Last().Messages
	w.is.Equal(got[1:5], []model.Message{user("one"), assistant("uno"), user("one"), assistant("dos")})
	w.is.True(strings.HasSuffix(got[5].Text, "\n\nthree")) // the user's words come last
}

func TestBadInputIsRefusedBeforeAnyCall(t *testing.T) {
	w := newWorld(t, companion.Options{})
	other, bound := memory.Scope{Owner: "x"}.View(), memory.View{Scope: lin, Persona: "someone"}
	for name, c := range map[string]struct {
		in   companion.Input
		want error
	}{
		"no scope":          {companion.Input{Text: "hi"}, memory.ErrNoScope},
		"blank owner":       {companion.Input{Scope: memory.Scope{Owner: " "}, Text: "hi"}, memory.ErrNoScope},
		"no text":           {companion.Input{Scope: lin, Text: " \n"}, companion.ErrInvalid},
		"no messages":       {request(), companion.ErrInvalid},
		"huge text":         {companion.Input{Scope: lin, Text: strings.Repeat("a", memory.MaxText+1)}, companion.ErrInvalid},
		"huge message":      {request(user(strings.Repeat("a", memory.MaxText+1))), companion.ErrInvalid},
		"bad session":       {companion.Input{Scope: lin, Text: "hi", Session: "a\nb"}, companion.ErrInvalid},
		"two scopes":        {companion.Input{Scope: lin, View: &other, Text: "hi"}, companion.ErrInvalid},
		"stranger":          {companion.Input{Scope: lin, Text: "hi", Speaker: companion.Speaker{ID: "7"}}, companion.ErrInvalid},
		"nameless card":     {companion.Input{Scope: lin, Text: "hi", Persona: &persona.Card{}}, companion.ErrInvalid},
		"another's view":    {companion.Input{View: &bound, Text: "hi", PersonaName: "xi"}, companion.ErrInvalid},
		"unknown persona":   {companion.Input{Scope: lin, Text: "hi", PersonaName: "nobody"}, catalog.ErrNotFound},
		"group without id":  {companion.Input{Scope: lin, Text: "hi", Group: &companion.Group{}}, companion.ErrInvalid},
		"text with request": {companion.Input{Scope: lin, Text: "hi", Request: request(user("hi")).Request}, companion.ErrInvalid},
	} {
		if _, err := w.Chat(t.Context(), c.in, nil); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	w.is.Equal(w.model.Calls(), 0)
}

func TestWithoutAModelOrAStore(t *testing.T) {
	is, in := is.New(t), companion.Input{Scope: lin, Text: "你好"}
	_, err := companion.New(nil, nil, nil).Chat(t.Context(), in, nil)
	is.True(errors.Is(err, companion.ErrNoModel))

	m := modeltest.NewModel(modeltest.Say("嗨"))
	e := companion.New(m, nil, nil)
	reply, err := e.Chat(t.Context(), in, nil)
	is.NoErr(err)
	is.Equal(reply.Text, "嗨")
	is.True(reply.Unsaved)
	is.Equal(reply.Trace.Status, companion.Degraded)
	has(t, m.Last().Messages[0].Text, "小曦")
	is.Equal(len(m.Last().Tools), 0) // there is no memory to search
	has(t, e.Health(t.Context()).Degraded, "memory is unavailable")
	is.NoErr(e.Flush(t.Context()))
}

func TestAFailedTurnStoresNothing(t *testing.T) {
	w := newWorld(t, companion.Options{})
	gone := errors.New("gone")
	for _, c := range []struct {
		reply modeltest.Reply
		emit  error
		want  error
	}{
		{reply: modeltest.Reply{Chunks: []string{" ", "\n"}}, want: companion.ErrBlank},
		{reply: modeltest.Reply{Text: "half a", Cut: true}, want: model.ErrCut},
		{reply: modeltest.Say("hello"), emit: gone, want: gone},
	} {
		w.model.Push(c.reply)
		_, err := w.Chat(t.Context(), companion.Input{Scope: lin, Text: "hi"}, func(d model.Delta) error {
			w.is.True(strings.TrimSpace(d.Text) != "") // a blank reply shows nothing
			return c.emit
		})
		w.is.True(errors.Is(err, c.want))
	}
	w.is.Equal(w.texts(lin), nil)
}

func TestSideCallsPassThroughUnremembered(t *testing.T) {
	w := newWorld(t, companion.Options{})
	in := request(system("Write a title for this."), user("我对花生过敏"))
	in.Request.Model, in.Request.MaxTokens = "xi", 64
	w.chat(in)
	w.is.Equal(*w.model.Last(), model.Request{Messages: in.Request.Messages, MaxTokens: 64, Effort: model.EffortNone})
	w.is.Equal(w.texts(lin), nil)
}

func TestInjectedTextIsNotTheUsers(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(request(user("brb, shower"), user("<reminder> Read AGENTS.md")), modeltest.Say("see you"))
	got := w.model.Last().Messages
	has(t, got[1].Text, "Now: ", "brb, shower")
	w.is.Equal(got[2], user("<reminder> Read AGENTS.md"))

	w.pass(9 * 24 * time.Hour)
	before, err := w.Mood(t.Context(), companion.Input{Scope: lin})
	w.is.NoErr(err)
	w.chat(request(user("brb, shower"), assistant("see you"), user("<reminder> The timer is up, thank you, haha")))
	w.pass(-time.Second)
	after, err := w.Mood(t.Context(), companion.Input{Scope: lin})
	w.is.NoErr(err)
	w.is.Equal(after, before)
	w.is.Equal(w.texts(lin), []string{"brb, shower", "see you"})

	w.chat(request(user("hi")))
	has(t, w.tail(), "Now: 2026-03-15 21:30, Sunday (UTC+08:00).", "9 days ago")
}

func TestTheClockIsInTheOwnersZone(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.is.NoErr(w.store.SetOwner(t.Context(), lin.View(), memory.Owner{Zone: "America/Los_Angeles"}))
	has(t, w.say("", "good morning to you"), "2026-03-06 05:30, Friday (UTC-08:00)")
	w.chat(companion.Input{Text: "what time is it", Persona: &persona.Card{Name: "Ada", NoTime: true}})
	lacks(t, w.prompt(), "Now:")
}

func TestRegeneratingAndEditingSaveEachExchangeOnce(t *testing.T) {
	w := newWorld(t, companion.Options{})
	w.chat(request(user("早安")), modeltest.Say("早"))
	w.chat(request(user("早安"), assistant("早"), user("我下周三去医院复查膝盖")), modeltest.Say("复查膝盖记得带上片子"))
	w.chat(request(user("早安"), assistant("早"), user("我下周三去医院复查膝盖")), modeltest.Say("几点去？"))
	lacks(t, w.prompt(), "片子") // the reply that is being replaced is not recalled
	w.chat(request(user("早安"), assistant("早"), user("我下周五去医院复查膝盖")), modeltest.Say("周五好"))
	lacks(t, w.prompt(), "周三")
	w.is.Equal(w.texts(lin), []string{"早安", "早", "我下周五去医院复查膝盖", "周五好"})
}

func TestAMessageDeliveredTwiceIsStoredOnce(t *testing.T) {
	w := newWorld(t, companion.Options{})
	for range 2 {
		w.chat(companion.Input{ID: "42", Text: "hello there"}, modeltest.Say("hi"))
		w.is.Equal(len(w.model.Last().Messages), 2)
	}
	w.is.Equal(w.texts(lin), []string{"hello there", "hi"})
}

func TestASessionRunsInOrderAndOthersInParallel(t *testing.T) {
	w := newWorld(t, companion.Options{})
	release := make(chan struct{})
	w.model.Push(modeltest.Reply{Text: "first answer", Wait: release})
	var turns sync.WaitGroup
	turns.Go(func() { w.chat(companion.Input{Session: "a", Text: "first"}) })
	w.is.NoErr(w.model.WaitCalls(t.Context(), 1))
	w.is.True(w.store.Chat().Replying(lin.Owner)) // review holds off meanwhile
	turns.Go(func() { w.chat(companion.Input{Session: "a", Text: "second"}) })

	w.chat(companion.Input{Session: "b", Text: "elsewhere"})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := w.Chat(cancelled, companion.Input{Scope: lin, Session: "a", Text: "impatient"}, nil)
	w.is.True(errors.Is(err, context.Canceled))
	w.is.Equal(w.model.Calls(), 2)

	close(release)
	turns.Wait()
	has(t, w.prompt(), "first answer", "second")
	w.is.True(!w.store.Chat().Replying(lin.Owner))
}

func TestManyUsersAtOnce(t *testing.T) {
	w := newWorld(t, companion.Options{})
	var users sync.WaitGroup
	for i := range 8 {
		users.Go(func() {
			scope := memory.Scope{Owner: fmt.Sprint("user", i%4)}
			for j := range 5 {
				w.chat(companion.Input{Scope: scope, Text: fmt.Sprintf("thanks, secret%d number %d", i%4, j)})
			}
		})
	}
	users.Wait()
	w.flush()
	for _, req := range w.model.Requests() {
		owners := 0
		for i := range 4 {
			owners += min(strings.Count(modeltest.Prompt(req), fmt.Sprint("secret", i)), 1)
		}
		w.is.Equal(owners, 1)
	}
	w.is.Equal(len(w.texts(memory.Scope{Owner: "user0"})), 20)
	spent, err := w.Usage(t.Context(), "user0", time.Time{})
	w.is.NoErr(err)
	w.is.Equal(spent[0].Calls, 10)
}
