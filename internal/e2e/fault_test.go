//go:build integration && linux

package e2e

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func pause(milliseconds int) { time.Sleep(time.Duration(milliseconds) * time.Millisecond) }

// onBoth runs a test on a site of each back end.
func onBoth(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		t.Parallel()
		test(t, newSite(t, ""))
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		t.Parallel()
		test(t, newSite(t, startPostgreSQL(t).PublicURL()))
	})
}

// The server is killed at a random moment of chats and reviews, and now and then again while it starts.
func TestFaultKills(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		random, kills := rand.New(rand.NewPCG(1, 2)), size(10, 200)
		for round := range kills {
			if round%5 == 0 {
				early := start(t, "", s.env, need(t, "COMPANION_BIN"), "serve")
				pause(random.IntN(80))
				early.stop(syscall.SIGKILL)
			}
			server := s.serve()
			stop := s.crowd(s.companion, size(50, 500))
			s.talk.await(1, saved)
			pause(random.IntN(100))
			server.stop(syscall.SIGKILL)
			stop()
		}
		s.endLeases()
		s.serve()
		s.settle(s.companion)
		s.audit(saved)
		t.Logf("%d kills under load, and %d during a start", kills, kills/5)
	})
}

// A server dies while the model is reviewing. Another one freezes there, and wakes with its answer once its job has been done.
func TestFaultMidReview(t *testing.T) {
	t.Parallel()
	s := newSite(t, startPostgreSQL(t).PublicURL())
	answer := make(chan struct{})
	s.talk.setMeddle(func(review bool, r *modeltest.Reply) {
		if review {
			r.Wait = answer
		}
	})
	reviewing := func(c *companion, user int) *process {
		server := c.serve()
		is.New(t).Equal(s.say(t.Context(), c, user, nil), saved)
		eventually(t, "the review call", func() bool { return s.talk.reviews.Load() == int64(user) })
		return server
	}
	reviewing(s.companion, 1).stop(syscall.SIGKILL)
	frozen := reviewing(s.addServer(t), 2)
	is.New(t).NoErr(frozen.cmd.Process.Signal(syscall.SIGSTOP))
	wake := func() { _ = frozen.cmd.Process.Signal(syscall.SIGCONT) } // it may have ended
	defer wake()
	close(answer)

	s.endLeases()
	s.serve()
	s.settle(s.companion)
	wake()
	eventually(t, "the late worker to give up", func() bool { return strings.Contains(frozen.said(), memory.ErrJobTaken.Error()) })
	s.audit(saved)
	is.New(t).Equal(s.talk.reviews.Load(), int64(4)) // each job was begun twice
}

// PostgreSQL crashes under load. One server lives through it, and another is started while it is down.
func TestFaultDatabaseRestart(t *testing.T) {
	t.Parallel()
	is, database := is.New(t), startPostgreSQL(t)
	s := newSite(t, database.PublicURL())
	late := s.addServer(t)
	s.serve()
	noLeak := s.countGoroutines(s.companion)
	stop := s.crowd(s.companion, 50)
	for round := range size(2, 10) {
		s.talk.await(20, saved)
		is.NoErr(database.Crash())
		s.talk.await(8, broken) // no token can be checked meanwhile
		if round == 0 {
			late.serve()
			status, _, _ := send(http.MethodGet, late.url+"/v1/models", nil, "Authorization", "Bearer "+s.key)
			is.Equal(status, http.StatusServiceUnavailable) // not 401, which a client would take as final
		}
		is.NoErr(database.Resume())
	}
	s.talk.await(20, saved)
	stop()
	eventually(t, "the late server to find its store", func() bool { return s.say(t.Context(), late, 1, nil) == saved })
	s.settle(s.companion)
	s.audit(unsaved)
	noLeak()
}

var rubbish = []modeltest.Reply{
	{Raw: "<html><h1>502 Bad Gateway</h1></html>"},
	{Raw: "data: {\"choices\":[{\"delta\":{\"content\":\"收\xff\x00"},
	{Raw: "data: {\"choices\":7}\n\ndata: [DONE]\n\n"},
	{Raw: "data: " + strings.Repeat("[", 1<<20)},
	{Raw: "\x1f\x8b\x08\x00\xde\xad", Status: http.StatusInternalServerError},
	{Raw: "{}"},
	{Chunks: []string{"收到", " 一半"}, Cut: true},
	modeltest.Fail(http.StatusTooManyRequests, "slow down"),
}

// The model sends rubbish, and then stalls: before its first word, and after it.
func TestFaultUpstream(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), newSite(t, "")
	s.serve()
	noLeak := s.countGoroutines(s.companion)
	all := func(ctx context.Context, users int, want outcome) {
		var chats sync.WaitGroup
		for user := range users {
			chats.Go(func() {
				if got := s.say(ctx, s.companion, user, nil); got != want {
					t.Errorf("user %d had outcome %d, want %d", user, got, want)
				}
			})
		}
		chats.Wait()
	}
	var calls atomic.Int64
	s.talk.setMeddle(func(_ bool, r *modeltest.Reply) { *r = rubbish[int(calls.Add(1))%len(rubbish)] })
	all(t.Context(), size(24, 200), broken)

	never, stalls := make(chan struct{}), size(20, 200)
	giveUp, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls.Store(0)
	s.talk.setMeddle(func(_ bool, r *modeltest.Reply) {
		n := calls.Add(1)
		if r.Hold = never; n%2 == 0 {
			r.Wait = never
		}
		if n == int64(stalls) && !*full { // the full run waits for the server's own deadlines
			cancel()
		}
	})
	all(giveUp, stalls, broken)
	is.NoErr(s.talk.upstream.WaitCancelled(t.Context(), stalls)) // the server hung up on each

	// Chat works again, while each kind of rubbish goes to one review.
	calls.Store(0)
	s.talk.setMeddle(func(review bool, r *modeltest.Reply) {
		if !review {
			return
		}
		if n := int(calls.Add(1)); n <= len(rubbish) {
			*r = rubbish[n-1]
		}
	})
	for user := range 2 * len(rubbish) {
		is.Equal(s.say(t.Context(), s.companion, user, nil), saved)
	}
	s.settle(s.companion)
	s.audit(saved)
	noLeak()
}

// A server that is told to stop takes no new chat, and finishes and saves those under way.
func TestFaultShutdown(t *testing.T) {
	onBoth(t, func(t *testing.T, s *site) {
		const users = 20
		server, goOn := s.serve(), make(chan struct{})
		s.talk.setMeddle(func(_ bool, r *modeltest.Reply) { r.Hold = goOn })
		var chats sync.WaitGroup
		var streaming atomic.Int64
		for user := range users {
			chats.Go(func() { s.say(t.Context(), s.companion, user, func() { streaming.Add(1) }) })
		}
		eventually(t, "the streams", func() bool { return streaming.Load() == users })
		is.New(t).NoErr(server.cmd.Process.Signal(syscall.SIGTERM))
		eventually(t, "the port to close", func() bool { return !s.up() })
		close(goOn)
		chats.Wait()
		<-server.exited
		is.New(t).Equal(server.cmd.ProcessState.ExitCode(), 0)
		is.New(t).Equal(s.talk.count(broken), 0)
		s.serve()
		s.settle(s.companion)
		s.audit(unsaved)
	})
}
