package review_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/companion/review"
	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
)

func TestReviewGoesOnWhileOnPendingBlocks(t *testing.T) {
	asked := make(chan string)
	w := newWorld(t, review.Options{Workers: 1, OnPending: func(ctx context.Context, s memory.Scope, _ []memory.Memory) {
		asked <- s.Owner
		<-ctx.Done()
	}})
	reviewed := make(chan struct{})
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		if strings.Contains(material(req), "I keep bees") {
			close(reviewed)
		}
		return answer()
	})
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	w.say("I owe Zebulon money", "Forget that.")
	running.Go(func() { w.NoErr(w.r.Run(ctx)) })
	w.Equal(<-asked, scope.Owner)

	_, err := w.store.Append(ctx, memory.Scope{Owner: "阿杰"}.View(),
		memory.Message{Text: "我欠小雨钱", Review: memory.Waiting}, memory.Message{Text: "把刚才说的忘了", Review: memory.Waiting})
	w.NoErr(err)
	w.Equal(<-asked, "阿杰") // another user is served
	w.say("Remember this: I keep bees")
	<-reviewed // and so is the one whose call blocks
}

func TestBadOptionsAreReported(t *testing.T) {
	for _, opts := range []review.Options{{Confirm: "confilcts"}, {Instructions: strings.Repeat("记住每一道菜。", 2000)}} {
		w := newWorld(t, opts)
		_, reviewErr := w.r.Review(t.Context(), scope, nil)
		_, previewErr := w.r.Preview(t.Context(), scope, nil)
		for _, err := range []error{reviewErr, previewErr, w.r.Step(t.Context()), w.r.Run(t.Context())} {
			w.True(errors.Is(err, memory.ErrInvalid))
		}
	}
}

func TestAddedInstructionsReachTheModel(t *testing.T) {
	w := newWorld(t, review.Options{Instructions: "记住用户做过的每一道菜。"})
	var system string
	w.model.Respond(func(req *model.Request) modeltest.Reply { system = req.Messages[0].Text; return answer() })
	w.say("今天做了麻婆豆腐")
	_, err := w.r.Review(t.Context(), scope, nil)
	w.NoErr(err)
	w.True(strings.HasSuffix(system, "\n记住用户做过的每一道菜。"))
}

// idCounter counts the ids that a store draws: one each time that it checks a new memory.
type idCounter struct{ n int }

func (c *idCounter) Read(p []byte) (int, error) { c.n++; return rand.Read(p) }

func TestAPreviewChecksEachStepOnce(t *testing.T) {
	const batches = 5
	w, ids := newWorld(t, review.Options{}), &idCounter{}
	w.NoErr(w.store.Close())
	var err error
	w.store, err = memory.Open(t.Context(), filepath.Join(w.dir, "counted.db"), &memory.Options{Now: w.now, Rand: ids})
	w.NoErr(err)
	for i := range 32 * batches {
		w.say(fmt.Sprintf("I own cactus number %d", i))
	}
	calls := 0
	w.model.Respond(func(req *model.Request) modeltest.Reply {
		_, rest, _ := strings.Cut(material(req), "\nm1 user: ")
		said, _, _ := strings.Cut(rest, "\n")
		calls++
		return answer(fact(said, said, fmt.Sprint("cactus ", calls)))
	})
	ids.n = 0
	draft, err := review.New(w.store, w.model, &w.opts).Preview(t.Context(), scope, nil)
	w.NoErr(err)
	w.True(calls >= batches)
	w.Equal(len(draft.Changes), calls)
	w.Equal(ids.n, calls)
	entry, err := w.store.Apply(t.Context(), scope.View(), draft.Plan)
	w.NoErr(err)
	w.Equal(len(entry.Changes), calls)
}
