package recall_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// An embedder knows three meanings. It shows how vectors are used, not how good a model's are.
type embedder struct {
	mu     sync.Mutex
	refuse string // a batch with this word fails
	hang   bool
	extra  int // further dimensions
	seen   []string
}

func (e *embedder) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	e.mu.Lock()
	refuse, hang := e.refuse, e.hang
	e.seen = append(e.seen, texts...)
	e.mu.Unlock()
	if hang {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	for _, text := range texts {
		if refuse == "*" || refuse != "" && strings.Contains(text, refuse) {
			return nil, errors.New("status 500")
		}
		v := append([]float32{0, 0, 0, 0.3}, make([]float32, e.extra)...)
		for i, words := range [][]string{{"beagle", "狗"}, {"mortgage", "房贷"}, {"violin", "琴"}} {
			if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) }) {
				v[i] = 1
			}
		}
		vectors = append(vectors, v)
	}
	return vectors, nil
}

func (e *embedder) set(refuse string, hang bool) (seen int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.refuse, e.hang = refuse, hang
	return len(e.seen)
}

func (w *world) sync() error { return w.ranker.Sync(w.t.Context(), w.view.Scope.Owner) }

func TestVectorsFindWhatNoWordMatches(t *testing.T) {
	e := &embedder{}
	w := newWorld(t, &recall.Options{Embedder: e, EmbedModel: "m"})
	dog := w.say("My beagle snores")
	w.say("The mortgage is paid, my password is hunter2!x")
	w.add(memory.Message{Text: "A private beagle", Labels: memory.Sensitive})
	w.view.Deny = memory.Sensitive
	w.NoErr(w.sync())
	hits := w.recall(recall.Query{Text: "我的狗"}).Hits
	w.Equal(idsOf(hits), []string{dog}) // neither the dissimilar nor the hidden
	w.True(share(hits[0], recall.Vectors) > 0.8)
	w.True(!strings.Contains(strings.Join(e.seen, " "), "hunter2")) // secrets do not go to the embedder

	calls := e.set("", false)
	w.Equal(w.prompt("哈哈"), "")
	w.use(&recall.Options{Embedder: e, EmbedModel: "m"})
	w.NoErr(w.sync())
	w.Equal(e.set("", false), calls) // small talk embeds nothing, and a restart embeds nothing again
}

func TestARegularSpeakersNameIsNotEmbeddedWithTheQuery(t *testing.T) {
	e := &embedder{}
	w := newWorld(t, &recall.Options{Embedder: e, EmbedModel: "m"})
	w.add(memory.Message{Text: "My beagle snores", Speaker: "Ann Lee"})
	w.add(memory.Message{Text: "房贷还完了", Speaker: "小林"})
	w.NoErr(w.sync())
	for query, embedded := range map[string]string{"Is Ann's beagle annoying?": "Is beagle annoying?", "小林的房贷": "的房贷", "ann": "ann"} {
		w.search(query)
		w.Equal(e.seen[len(e.seen)-1], embedded)
	}
}

func TestARewrittenMemoryGetsANewVector(t *testing.T) {
	w := newWorld(t, &recall.Options{Embedder: &embedder{}, EmbedModel: "m"})
	id := w.remember(w.fact("Has a beagle", "got one"))
	w.NoErr(w.sync())
	w.apply(memory.Op{Op: memory.OpRefine, ID: id, Content: memory.Content{Keywords: []string{"hound"}}})
	w.True(w.prompt("狗") != "") // a new keyword leaves the vector as it is
	w.apply(memory.Op{Op: memory.OpRefine, ID: id, Content: memory.Content{Summary: "Has a violin"}})
	w.Equal(w.prompt("狗"), "")
	w.NoErr(w.sync())
	w.Equal(idsOf(w.recall(recall.Query{Text: "琴"}).Hits), []string{id})
}

func TestModelsNeverMix(t *testing.T) {
	w := newWorld(t, &recall.Options{Embedder: &embedder{}, EmbedModel: "old"})
	w.say("My beagle snores")
	w.NoErr(w.sync())

	w.use(&recall.Options{Embedder: &embedder{extra: 4}, EmbedModel: "new"})
	w.Equal(w.prompt("狗"), "")
	w.NoErr(w.sync())
	w.True(w.prompt("狗") != "")

	w.use(&recall.Options{Embedder: &embedder{extra: 4}, EmbedModel: "old"}) // another model under the same name
	result := w.recall(recall.Query{Text: "beagle"})
	w.Equal(len(result.Hits), 1)
	w.True(strings.Contains(result.Degraded[0], "width"))
}

func TestARefusedTextHoldsUpNoOther(t *testing.T) {
	e := &embedder{refuse: "mortgage"}
	w := newWorld(t, &recall.Options{Embedder: e, EmbedModel: "m"})
	for _, text := range []string{"My beagle snores", "The mortgage is paid", "I play violin"} {
		w.say(text)
	}
	w.True(w.sync() != nil)
	w.Equal(w.ranker.Health().Waiting, 1)
	w.True(w.prompt("琴") != "")
	w.Equal(len(w.search("paid")) > 0, true) // words still find it
	e.set("", false)
	w.NoErr(w.sync())
	w.Equal(w.ranker.Health(), recall.Health{Items: 3})
}

func TestWordsGoOnWhenTheEmbedderFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := &embedder{}
		w := newWorld(t, &recall.Options{Embedder: e, EmbedModel: "m"})
		id := w.say("My beagle snores")
		w.NoErr(w.sync())
		degraded := func(cause string, took time.Duration) {
			t.Helper()
			began := time.Now()
			result := w.recall(recall.Query{Text: "beagle"})
			w.Equal(idsOf(result.Hits), []string{id})
			w.Equal(result.Degraded, []string{"vectors: " + cause})
			w.Equal(w.ranker.Health().Embedder, cause)
			w.Equal(time.Since(began), took)
		}
		e.set("*", false)
		degraded("the service failed; its own words are left out", 0)
		e.set("", true)
		degraded("no answer within 1.5s", 1500*time.Millisecond)
		degraded("no answer within 1.5s", 0) // the next reply does not wait again

		e.set("", false)
		w.clock = w.clock.Add(time.Minute)
		w.Equal(len(w.recall(recall.Query{Text: "beagle"}).Degraded), 0)
		w.Equal(w.ranker.Health().Embedder, "")
	})
}

func TestRunBackfillsAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := &embedder{refuse: "*"}
		w := newWorld(t, &recall.Options{Embedder: e, EmbedModel: "m"})
		w.say("My beagle snores")
		ctx, stop := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- w.ranker.Run(ctx) }()
		time.Sleep(10 * time.Minute)
		w.Equal(w.ranker.Health(), recall.Health{Embedder: "the service failed; its own words are left out", Waiting: 1, Items: 1})
		w.True(e.set("", false) < 60) // it backs off

		time.Sleep(2 * time.Minute)
		w.say("I play violin")
		time.Sleep(2 * time.Second)
		synctest.Wait()
		w.Equal(w.ranker.Health(), recall.Health{Items: 2}) // with no search to prompt it
		stop()
		w.NoErr(<-done)
	})
}

type rerankFunc func(texts []string) ([]float64, error)

func (f rerankFunc) Rerank(_ context.Context, _ string, texts []string) ([]float64, error) {
	return f(texts)
}

func TestARerankerReordersOrIsLeftOut(t *testing.T) {
	scores := []float64{-4, 7}
	w := newWorld(t, nil)
	w.say("kayak kayak")
	w.say("a kayak and a paddle")
	plain := idsOf(w.search("kayak"))
	w.use(&recall.Options{Reranker: rerankFunc(func([]string) ([]float64, error) { return scores, nil })})
	hits := w.search("kayak")
	w.Equal(idsOf(hits), []string{plain[1], plain[0]})
	w.True(share(hits[0], recall.Rerank) > 0.5)

	scores = scores[:1]
	result := w.recall(recall.Query{Text: "kayak"})
	w.Equal(idsOf(result.Hits), plain)
	w.True(strings.HasPrefix(result.Degraded[0], "rerank: "))
	w.True(w.ranker.Health().Reranker != "")
}

type fixed map[int64]float64

func (f fixed) Score(context.Context, memory.View, recall.Query) (map[int64]float64, error) {
	if f == nil {
		return nil, errors.New("down")
	}
	return f, nil
}

func TestASignalCanBeAddedOrReplaced(t *testing.T) {
	w := newWorld(t, nil)
	kayak, boat := w.say("kayak"), w.say("boat")
	w.add(memory.Message{Text: "hidden", Labels: memory.Sensitive})
	signal := fixed{w.search("boat")[0].Num: 0.9, w.search("hidden")[0].Num: 1, 999: 1}
	w.view.Deny = memory.Sensitive

	w.use(&recall.Options{Signals: map[string]recall.Signal{"mine": signal, "broken": fixed(nil)}})
	result := w.recall(recall.Query{Text: "my kayak"})
	w.Equal(idsOf(result.Hits), []string{kayak, boat})
	w.True(share(result.Hits[1], "mine") > 0.8)
	w.Equal(result.Degraded, []string{"broken: down"})

	w.use(&recall.Options{Signals: map[string]recall.Signal{recall.Words: signal}})
	w.Equal(idsOf(w.search("kayak")), []string{boat})
}

func TestBadOptionsAreRefused(t *testing.T) {
	w := newWorld(t, nil)
	for cause, opts := range map[string]recall.Options{
		"EmbedModel": {Embedder: &embedder{}}, "wrods": {Weights: map[string]float64{"wrods": 1}},
		"between 0": {Weights: map[string]float64{recall.Time: -1}}, "MinSimilarity": {MinSimilarity: 55},
	} {
		_, err := recall.New(w.store, &opts)
		w.True(err != nil && strings.Contains(err.Error(), cause))
	}
}
