package recall_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func TestAnotherProcessesChangesShowAtOnce(t *testing.T) {
	w, ctx := newWorld(t, nil), t.Context()
	other := w.open()
	w.Equal(len(w.search("kayak")), 0)
	for _, target := range []memory.Target{{Messages: []memory.MessageRef{{ID: "a"}}}, {Phrase: "kayak"}, {Owner: true}} {
		id := fmt.Sprint(len(target.Phrase), target.Owner)
		if target.Messages != nil {
			id = "a"
		}
		_, err := other.Append(ctx, w.view, memory.Message{ID: id, Session: id, Text: "I bought a kayak for the lake, " + id})
		w.NoErr(err)
		w.Equal(idsOf(w.search("kayak")), []string{id})
		_, err = other.Forget(ctx, w.view.Scope.Everything(), target)
		w.NoErr(err)
		w.Equal(len(w.search("kayak")), 0)
	}
	w.Equal(w.ranker.Health().Items, 0)
	id := w.say("a new kayak")
	w.Equal(idsOf(w.search("kayak")), []string{id}) // an erased owner can start again
}

func randomText(r *rand.Rand, words int) string {
	text := make([]string, words)
	for i := range text {
		text[i] = fmt.Sprint("w", int(r.ExpFloat64()*40))
	}
	return strings.Join(text, " ")
}

func TestAnIndexThatFollowedEveryChangeEqualsANewOne(t *testing.T) {
	w, r := newWorld(t, nil), rand.New(rand.NewPCG(1, 2))
	var facts []string
	for range 120 {
		switch n := r.IntN(10); {
		case n < 6 || len(facts) == 0:
			w.add(memory.Message{Session: fmt.Sprint(r.IntN(4)), Text: randomText(r, 8), Time: now.Add(-time.Duration(r.IntN(9000)) * time.Second)})
			facts = append(facts, w.remember(w.fact(randomText(r, 4), randomText(r, 6))))
		default:
			op := memory.Op{ID: facts[r.IntN(len(facts))], Op: []memory.OpKind{memory.OpFreeze, memory.OpReject, memory.OpRefine, memory.OpForget}[n-6]}
			if op.Op == memory.OpRefine {
				op.Summary = randomText(r, 4)
			}
			_, _ = w.store.Apply(t.Context(), w.view, memory.Plan{Ops: []memory.Op{op}}) // a step may no longer fit its memory
		}
		w.search("w1")
	}
	results := func() (all []string) {
		for i := range 40 {
			result, err := w.ranker.Search(t.Context(), w.view, recall.Query{Text: fmt.Sprint("w", i), Limit: recall.MaxLimit})
			w.NoErr(err)
			for _, hit := range result.Hits {
				all = append(all, fmt.Sprintf("%d %s %v %.3f", i, idOf(hit), hit.Marks, hit.Score))
			}
		}
		return all
	}
	followed := results()
	w.use(nil)
	fresh := results()
	w.True(len(fresh) > 400)
	set := func(all []string) map[string]bool {
		seen := map[string]bool{}
		for _, hit := range all {
			seen[hit[:strings.LastIndex(hit, " ")]] = true // scores differ a little: a dead item still counts for rarity
		}
		return seen
	}
	w.Equal(set(followed), set(fresh))
}

func TestSearchesRunBesideWrites(t *testing.T) {
	w := newWorld(t, &recall.Options{Embedder: &embedder{}, EmbedModel: "m"})
	var wg sync.WaitGroup
	for g := range 4 {
		wg.Go(func() {
			for i := range 20 {
				word := fmt.Sprintf("dog%dx%d", g, i)
				_, err := w.store.Append(t.Context(), w.view, memory.Message{ID: word, Session: "s", Text: "about " + word})
				if err == nil && g == 0 {
					err = w.ranker.Sync(t.Context(), w.view.Scope.Owner)
				}
				result, failed := w.ranker.Recall(t.Context(), w.view, recall.Query{Text: word, Limit: 100})
				if err != nil || failed != nil || find(result.Hits, word).Num == 0 {
					t.Errorf("%s was not found right after it was stored: %v, %v", word, err, failed)
				}
			}
		})
	}
	wg.Wait()
}

func TestIdleIndexesAreDropped(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 10 {
		w.view.Scope.Owner = fmt.Sprint("owner", i)
		w.say("kayak")
		w.search("kayak")
		w.clock = w.clock.Add(time.Second)
	}
	w.Equal(w.ranker.Health().Items, 10)
	w.clock = w.clock.Add(time.Hour)
	w.search("kayak")
	w.Equal(w.ranker.Health().Items, 4) // the last few owners stay
	w.view.Scope.Owner = "owner0"
	w.Equal(len(w.search("kayak")), 1)
}
