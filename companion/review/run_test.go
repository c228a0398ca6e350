package review_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/usage"
	"github.com/companion-go/companion/memory"
)

func TestTriggers(t *testing.T) {
	const never = -1
	standard := review.DefaultTrigger()
	for name, c := range map[string]struct {
		trigger  review.Trigger
		messages int
		chatty   bool // another message comes every 10 s
		after    int  // seconds until the call
	}{
		"batch, then quiet":  {standard, 12, false, 15},
		"batch, never quiet": {standard, 12, true, 60},
		"remainder":          {standard, 11, false, 300},
		"off":                {review.Trigger{Idle: time.Second}, 12, false, never},
		"no wait for quiet":  {review.Trigger{Batch: 2}, 2, false, 0},
		"no longest wait":    {review.Trigger{Batch: 2, Quiet: time.Minute}, 2, true, never},
		"no remainder":       {review.Trigger{Batch: 12}, 11, false, never},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, review.Options{Trigger: &c.trigger})
			for range c.messages {
				w.say("嗯")
			}
			after := 0
			for w.pass(0); w.model.Calls() == 0 && after != never; w.pass(5 * time.Second) {
				if after += 5; after > 400 {
					after = never
				} else if c.chatty && after%10 == 0 {
					w.say("哈哈")
				}
			}
			w.Equal(after, c.after)
		})
	}
}

func TestSmallTalkIsBatchedAndReadOnce(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.add(memory.Message{Text: "imported", Review: memory.Held})
	w.model.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Reply{Text: `{"ops":[]}`, Usage: model.Usage{Input: 100, Cached: 60, Output: 5}}
	})
	for range 50 {
		w.say("ok", ">哈哈")
		w.pass(30 * time.Second)
	}
	start := w.now()
	for range 24 {
		w.pass(time.Hour)
	}
	w.Equal(w.model.Calls(), 9) // for 100 messages, and none while idle
	w.Equal(w.count(memory.Reviewed), 100)
	w.Equal(w.count(memory.Held), 1) // imports wait for a request
	spent, err := usage.New(w.store).Day(t.Context(), scope.Owner, start)
	w.NoErr(err)
	w.Equal(spent.Purposes[usage.Review], usage.Total{Calls: 9, Usage: model.Usage{Input: 900, Cached: 540, Output: 45}})
}

func TestRunGivesWayToRepliesAndLimitsWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is := is.New(t)
		store, err := memory.Open(t.Context(), filepath.Join(t.TempDir(), "memory.db"), nil)
		is.NoErr(err)
		defer store.Close()
		for _, owner := range []string{"a", "b", "c"} {
			_, err := store.Append(t.Context(), memory.Scope{Owner: owner}.View(), memory.Message{Text: "I am " + owner, Review: memory.Waiting})
			is.NoErr(err)
		}
		slow, m := make(chan struct{}), modeltest.NewModel()
		m.Respond(func(*model.Request) modeltest.Reply { return modeltest.Reply{Text: `{"ops":[]}`, Wait: slow} })
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() { is.NoErr(review.New(store, m, &review.Options{Workers: 1}).Run(ctx)) })
		running.Go(func() { // a second process, with no model of its own
			is.NoErr(review.New(store, nil, nil).Run(ctx))
		})

		endA := store.Chat().BeginReply("a")
		time.Sleep(10 * time.Minute)
		is.Equal(m.Calls(), 1) // one worker, whose lease is renewed
		is.True(strings.Contains(modeltest.Prompt(m.Last()), "I am b"))
		_, err = store.ReviewQueue().StartJob(ctx, memory.Scope{Owner: "b"}, true)
		is.True(err != nil)

		endB := store.Chat().BeginReply("b")
		is.NoErr(m.WaitCancelled(ctx, 1)) // the call gives way
		endA()
		endB()
		close(slow)
		time.Sleep(time.Minute)
		backlogs, err := store.ReviewQueue().Backlogs(ctx)
		is.NoErr(err)
		is.Equal(len(backlogs), 0)
		is.Equal(m.Calls(), 4)
	})
}

func TestWrongModelNameFailsVisiblyAndRetryCompletes(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.model.Respond(func(*model.Request) modeltest.Reply { return modeltest.Fail(400, "Model Not Exist") })
	for i := range 10 {
		w.say(fmt.Sprint("note ", i))
		w.pass(5 * time.Minute)
	}
	w.restart()
	w.Equal(len(w.jobs()), 10)
	for _, job := range w.jobs() {
		w.True(job.State == memory.JobFailed && job.Left == 1 && strings.Contains(job.Reason, "the provider answered 4"))
	}
	w.model.Respond(echo)
	n, err := w.store.ReviewQueue().RetryJobs(t.Context(), scope.Everything())
	w.NoErr(err)
	w.Equal(n, 10)
	for range n {
		w.pass(time.Second)
	}
	w.Equal(len(w.memories()), 10)
	w.Equal(w.jobs()[0].State, memory.JobDone)
}

func TestBackOff(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.model.Respond(func(*model.Request) modeltest.Reply {
		return modeltest.Fail(503, "cannot process: I owe Zebulon some money")
	})
	w.say("I owe Zebulon some money")
	w.pass(5 * time.Minute)
	for i, wait := range []time.Duration{30 * time.Second, 2 * time.Minute, 8 * time.Minute, 32 * time.Minute, 2 * time.Hour} {
		w.pass(wait - time.Second)
		w.Equal(w.model.Calls(), i+1)
		w.pass(time.Second)
	}
	job := w.jobs()[0]
	w.True(job.State == memory.JobFailed && strings.Contains(job.Reason, "503"))
	w.True(!strings.Contains(job.Reason, "Zebulon")) // a reason never repeats what was said
}

func TestBeingOfflineNeverFailsAJob(t *testing.T) {
	w := newWorld(t, review.Options{})
	w.r = review.New(w.store, model.Func(func(context.Context, *model.Request, func(model.Delta) error) (*model.Response, error) {
		return nil, model.ErrUnreachable
	}), &w.opts)
	w.say("I row")
	for range 10 {
		w.pass(time.Hour)
	}
	w.restart()
	w.model.Respond(echo)
	w.pass(2 * time.Minute)
	w.holds("I row")
}

func TestAMessageThatKeepsFailingIsSetAside(t *testing.T) {
	w := newWorld(t, review.Options{})
	for i := range 12 {
		w.say(fmt.Sprint("note ", i))
	}
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if strings.Contains(material(req), "note 7") {
			return modeltest.Fail(400, "Content Exists Risk")
		}
		return echo(req)
	})
	w.pass(time.Minute)
	w.Equal(len(w.memories()), 11)
	job := w.jobs()[0]
	w.True(job.State == memory.JobFailed && job.SetAside == 1 && strings.Contains(job.Reason, "the provider answered 4"))
	w.model.Respond(echo)
	_, err := w.store.ReviewQueue().RetryJobs(t.Context(), scope.Everything(), job.ID)
	w.NoErr(err)
	w.pass(time.Second)
	w.Equal(len(w.memories()), 12)
}

func TestAHugeMessageIsReadInPiecesAcrossARestart(t *testing.T) {
	w := newWorld(t, review.Options{Context: 4096})
	var text, read strings.Builder
	for i := range 600 {
		fmt.Fprintf(&text, "这是第%d句话。", i)
	}
	w.say(text.String())
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if w.model.Calls() == 3 {
			return modeltest.Fail(429, "slow down")
		}
		w.True(tokens.Count(modeltest.Prompt(req))+req.MaxTokens <= 4096)
		read.WriteString(newLine.FindStringSubmatch(material(req))[1])
		return answer()
	})
	w.pass(5 * time.Minute)
	w.Equal(w.count(memory.Reviewed), 0)
	w.restart()
	w.pass(time.Minute)
	w.Equal(w.count(memory.Reviewed), 1)
	w.True(read.String() == text.String()) // every piece, once
}

type budget struct {
	wait  time.Duration
	spent model.Usage
}

func (b *budget) Wait(context.Context, memory.Scope, int) time.Duration { return b.wait }

func (b *budget) Spent(_ context.Context, _ memory.Scope, u model.Usage) { b.spent = b.spent.Add(u) }

func TestBudgetAndDailyCapDefer(t *testing.T) {
	b := &budget{wait: time.Hour}
	w := newWorld(t, review.Options{Budget: b, DailyTokens: 5000})
	w.model.Push(modeltest.Reply{Text: `{"ops":[]}`, Usage: model.Usage{Input: 4000, Output: 900}})
	w.say("one")
	w.pass(5 * time.Minute)
	b.wait = 0
	w.pass(59 * time.Minute)
	w.Equal(w.model.Calls(), 0)
	w.pass(time.Minute)
	w.Equal(b.spent, model.Usage{Input: 4000, Output: 900})

	w.restart()
	w.say("two")
	w.pass(5 * time.Minute)
	job := w.jobs()[0]
	w.True(w.model.Calls() == 1 && job.Attempts == 0 && strings.Contains(job.Reason, "daily cap"))
	w.pass(job.Due.Sub(w.now()))
	w.Equal(w.now().Format(time.DateTime), "2026-03-03 00:00:00")
	w.Equal(w.model.Calls(), 2)
}
