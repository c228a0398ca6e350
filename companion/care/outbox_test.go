package care_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion"
	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestOnlyAConfirmedMessageCountsAsSaid(t *testing.T) {
	for status, failure := range map[care.Status]error{care.Sent: nil, care.Unknown: errors.New("timed out")} {
		t.Run(string(status), func(t *testing.T) {
			w, _ := interview(t)
			tries := 0
			w.deliver = func(context.Context, care.Message) (bool, error) { tries++; return false, failure }
			w.jump(w.at(3, 19, 0))
			w.restart()
			w.run(day)
			letter := w.outbox()[0]
			w.is.Equal([]any{tries, letter.Status, len(w.said()), w.state().Unanswered}, []any{1, status, 0, 1})
			w.is.Equal(w.lastTrace().Status, companion.Degraded)

			_, err := w.Confirm(w.ctx, memory.Scope{Owner: "阿杰"}.Everything(), letter.ID)
			w.is.True(errors.Is(err, memory.ErrNotFound))
			for range 2 {
				confirmed, err := w.Confirm(w.ctx, lin.View(), letter.ID)
				w.is.NoErr(err)
				w.is.Equal([]any{confirmed.Status, confirmed.Text, len(w.said())}, []any{care.Confirmed, letter.Text, 1})
			}
			w.is.Equal(w.lastTrace().Status, companion.OK)
		})
	}
}

func TestAFailedMessageIsTriedAgainWithoutAnotherCall(t *testing.T) {
	w, _ := interview(t)
	tries := 0
	w.deliver = func(_ context.Context, m care.Message) (bool, error) {
		tries++
		return false, fmt.Errorf("%w: refused %s", care.ErrUndelivered, m.Text)
	}
	w.jump(w.at(3, 19, 0))
	w.run(time.Hour)
	letter := w.outbox()[0]
	w.is.Equal([]any{tries, letter.Status, letter.Reason, w.state().SentToday}, []any{3, care.Failed, "not delivered: refused […]", 0})
	_, err := w.Confirm(w.ctx, lin.View(), letter.ID)
	w.is.True(errors.Is(err, memory.ErrInvalid))

	w.deliver = nil
	w.run(time.Hour)
	w.is.Equal([]int{len(w.arrived), len(w.outbox()), w.model.Calls()}, []int{1, 1, 1})
	w.run(8 * day)
	w.is.Equal(w.outbox()[len(w.outbox())-1].Text, letter.Text) // it is no longer thrown out as a failed one
}

func TestACrashDuringDeliveryLeavesItUnknown(t *testing.T) {
	w, _ := interview(t)
	tries := 0
	w.deliver = func(context.Context, care.Message) (bool, error) { tries++; return true, w.store.Close() }
	w.pass(w.at(3, 19, 0).Sub(w.now()))
	w.is.True(w.Step(w.ctx) != nil)
	w.open()
	w.run(day)
	w.is.Equal([]any{tries, w.outbox()[0].Status, len(w.said())}, []any{1, care.Unknown, 0})
}

func TestAReceiptMayComeBeforeDeliveryReturns(t *testing.T) {
	w, _ := interview(t)
	w.deliver = func(ctx context.Context, m care.Message) (bool, error) {
		_, err := w.Confirm(ctx, lin.View(), m.ID)
		return false, err
	}
	w.jump(w.at(3, 19, 0))
	w.is.Equal([]any{w.outbox()[0].Status, len(w.said()), w.lastTrace().Status}, []any{care.Confirmed, 1, companion.OK})
}

func TestSeveralServersSendOneMessage(t *testing.T) {
	w, _ := interview(t)
	w.pass(w.at(3, 19, 0).Sub(w.now()))
	var running sync.WaitGroup
	for _, s := range []*care.Scheduler{w.Scheduler, w.another(w.opts), w.another(w.opts), w.another(w.opts)} {
		running.Go(func() { w.is.NoErr(s.Step(w.ctx)) })
	}
	running.Wait()
	w.is.Equal([]int{len(w.arrived), w.model.Calls()}, []int{1, 1})
}

func TestAServerThatStallsPastItsTurnSendsNothing(t *testing.T) {
	w, _ := interview(t)
	w.pass(w.at(3, 19, 0).Sub(w.now()))
	release := make(chan struct{})
	w.model.Push(modeltest.Reply{Text: `{"message":"面试顺利吗？"}`, Wait: release})
	var running sync.WaitGroup
	slow := w.another(w.opts)
	running.Go(func() { w.is.NoErr(slow.Step(w.ctx)) })
	w.is.NoErr(w.model.WaitCalls(w.ctx, 1))
	w.run(time.Hour)
	close(release)
	running.Wait()
	w.is.Equal([]int{len(w.arrived), w.model.Calls()}, []int{1, 2})
}

func TestTheServerWithAListenerSends(t *testing.T) {
	w, _ := interview(t, new(care.Stream))
	w.jump(w.at(3, 19, 0))
	w.is.Equal([]any{w.state().Waiting, w.model.Calls()}, []any{care.WaitNoChannel, 0})
	w.run(5 * time.Minute) // the server without one looks first

	stream, opts := new(care.Stream), w.opts
	opts.Channels = []care.Channel{stream}
	messages, stop := stream.Listen(lin.View())
	defer stop()
	for _, v := range []memory.View{{Scope: memory.Scope{Owner: "阿杰"}}, {Scope: lin, Scene: "pet", Scenes: []string{"pet"}}} {
		_, stop := stream.Listen(v) // newer, but may not see it
		defer stop()
	}
	got := make(chan care.Message, 1)
	go func() { got <- <-messages }()
	w.is.NoErr(w.another(opts).Step(w.ctx))
	w.is.Equal(w.outbox()[0].Status, care.Sent)
	w.is.Equal((<-got).Text, w.outbox()[0].Text)
}

func TestTheNextChannelIsTriedOnlyAfterACertainFailure(t *testing.T) {
	for failure, want := range map[error]int{care.ErrUndelivered: 1, errors.New("no answer"): 0} {
		got := 0
		w, _ := interview(t, care.ChannelFunc(func(context.Context, care.Message) (bool, error) { return false, failure }),
			care.ChannelFunc(func(context.Context, care.Message) (bool, error) { got++; return true, nil }))
		w.jump(w.at(3, 19, 0))
		w.is.Equal(got, want)
	}
}

func TestACheckInIsNoMoreVisibleThanItsSourceAndGoesWithIt(t *testing.T) {
	w := newWorld(t, "Asia/Shanghai", care.Options{NoDiary: true})
	w.on()
	plan := w.learn(w.turn(companion.Input{Text: "明天复查", Labels: memory.Sensitive}), thread(w.at(3, 12, 0)))
	w.review()
	w.jump(w.at(3, 19, 0))
	w.is.Equal(w.said()[0].Labels, memory.Sensitive)
	for _, v := range []memory.View{{Scope: lin, Deny: memory.Sensitive}, {Scope: lin, Scene: "pet", Scenes: []string{"pet"}}, {Scope: lin, Persona: "other"}} {
		letters, err := w.Outbox(w.ctx, v, 0)
		w.is.NoErr(err)
		w.is.True(len(letters) == 0 && !w.arrived[0].VisibleTo(v))
	}

	w.forget(memory.Target{Memories: []string{plan.ID}})
	w.is.Equal([]any{w.outbox()[0].Text, w.outbox()[0].Status}, []any{"", care.Confirmed})
	w.run(10 * time.Minute)
	w.is.Equal(len(w.said()), 0)
	lacks(t, w.records(), "怎么样")
}

func TestForgettingACheckInTakesTheOutboxsCopy(t *testing.T) {
	w, _ := interview(t)
	w.jump(w.at(3, 19, 0))
	w.forget(memory.Target{Session: care.Session})
	lacks(t, w.records(), "怎么样")
	w.run(day)
	w.is.Equal(len(w.arrived), 1)
}

func TestWebhook(t *testing.T) {
	const hangUp, gone = -1, -2
	for status, want := range map[int]care.Status{200: care.Confirmed, 204: care.Confirmed, 202: care.Sent, 307: care.Failed, 401: care.Failed,
		503: care.Failed, gone: care.Failed, 500: care.Unknown, 504: care.Unknown, hangUp: care.Unknown} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			is, posts := is.New(t), make(chan care.Message, 2)
			hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var m care.Message
				is.NoErr(json.NewDecoder(r.Body).Decode(&m))
				is.Equal(r.Header.Get("Authorization"), "Bearer k")
				if posts <- m; status == hangUp {
					panic(http.ErrAbortHandler)
				}
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
			}))
			defer hook.Close()
			w, _ := interview(t, care.Webhook{URL: hook.URL + "/hook-s3cret", Key: "k"})
			if status == gone {
				hook.Close()
			}
			w.jump(w.at(3, 19, 0))
			is.Equal(w.outbox()[0].Status, want)
			lacks(t, w.records(), "s3cret")
			if status != gone {
				is.Equal(len(posts), 1)
				is.Equal((<-posts).Text, w.outbox()[0].Text)
			}
		})
	}
}
