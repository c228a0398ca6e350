package recall_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func (w *world) save() { w.NoErr(w.ranker.Save(w.t.Context(), w.view.Scope.Owner)) }

func (w *world) savedFiles() []string {
	paths, err := filepath.Glob(filepath.Join(w.path+".copies", "search", "*"))
	w.NoErr(err)
	return paths
}

func (w *world) read(path string) []byte {
	data, err := os.ReadFile(path)
	w.NoErr(err)
	return data
}

// loadsSaved reports whether a new ranker finds nothing left to save, as it does only if it took the saved index.
func (w *world) loadsSaved() bool {
	before, err := os.Stat(w.savedFiles()[0])
	w.NoErr(err)
	long := time.Unix(1e9, 0)
	w.NoErr(os.Chtimes(w.savedFiles()[0], long, long))
	w.use(&recall.Options{SaveAfter: 1})
	w.save()
	after, err := os.Stat(filepath.Join(w.path+".copies", "search", before.Name()))
	return len(w.savedFiles()) == 1 && err == nil && after.ModTime().Equal(long)
}

func TestASavedIndexAnswersAsOneThatIsBuiltAnew(t *testing.T) {
	w, r := newWorld(t, &recall.Options{SaveAfter: 1}), rand.New(rand.NewPCG(3, 4))
	var facts, messages []string
	change := func() {
		switch n := r.IntN(12); {
		case n < 7 || len(facts) == 0:
			messages = append(messages, w.add(memory.Message{Session: fmt.Sprint(r.IntN(4)), Scene: []string{"main", "office"}[r.IntN(2)], Speaker: fmt.Sprint("w", r.IntN(3)),
				Text: randomText(r, 8) + " 榴莲 painting", Time: now.Add(-time.Duration(r.IntN(900)) * time.Hour)}))
			fact := w.fact(randomText(r, 4), randomText(r, 6))
			fact.Entities = []memory.Entity{{Name: randomText(r, 1)}}
			facts = append(facts, w.remember(fact))
		case n == 7:
			_, _ = w.store.Forget(t.Context(), w.view, memory.Target{Messages: []memory.MessageRef{{ID: messages[r.IntN(len(messages))]}}}) // it may be gone
		default:
			op := memory.Op{ID: facts[r.IntN(len(facts))], Op: []memory.OpKind{memory.OpFreeze, memory.OpReject, memory.OpRefine, memory.OpForget}[n-8]}
			if op.Op == memory.OpRefine {
				op.Summary = randomText(r, 4)
			}
			_, _ = w.store.Apply(t.Context(), w.view, memory.Plan{Ops: []memory.Op{op}}) // a step may no longer fit its memory
		}
	}
	results := func() map[string]bool {
		all, office := map[string]bool{}, w.view
		office.Scenes = []string{"office"}
		for i := range 30 {
			for _, v := range []memory.View{w.view, office} {
				result, err := w.ranker.Search(t.Context(), v, recall.Query{Text: fmt.Sprint("w", i, []string{"", " 榴莲", " paintings last week"}[i%3]), Limit: recall.MaxLimit})
				w.NoErr(err)
				for _, hit := range result.Hits {
					all[fmt.Sprintf("%d %v %s %v %.3f", i, v.Scenes, idOf(hit), hit.Marks, hit.Score)] = true
				}
			}
		}
		return all
	}
	for round := range 12 {
		for range 10 {
			change()
			w.search("w1")
		}
		w.save()
		w.True(w.loadsSaved()) // and the next round goes on from the loaded one
		if round%4 == 3 {
			loaded, ranker := results(), w.ranker
			w.use(&recall.Options{SaveAfter: -1})
			w.True(len(loaded) > 300)
			w.Equal(loaded, results())
			w.ranker = ranker
		}
	}
}

func TestASavedIndexCatchesUp(t *testing.T) {
	w := newWorld(t, &recall.Options{SaveAfter: 3})
	w.talk("s", "我喜欢榴莲", "Durian!")
	w.save()
	w.Equal(len(w.savedFiles()), 0) // too small to be worth a file
	w.say("I play the violin")
	w.save()
	late := w.say("榴莲太贵了")
	w.use(&recall.Options{SaveAfter: 3})
	w.Equal(find(w.search("榴莲"), late).Text, "榴莲太贵了")
	w.Equal(w.ranker.Health().Items, 4)
}

func TestForgettingReachesASavedIndex(t *testing.T) {
	w := newWorld(t, &recall.Options{SaveAfter: 1})
	w.say("the weather is fine")
	w.add(memory.Message{Session: "zanzibarsession", Scene: "zanzibarscene", Speaker: "zanzibarname", Text: "zanzibarword 榴莲"})
	w.save()
	w.True(bytes.Contains(w.read(w.savedFiles()[0]), []byte("zanzibarword")))
	w.NoErr(os.WriteFile(w.savedFiles()[0]+".123", []byte("zanzibarword"), 0o600)) // as a crash leaves it

	_, err := w.open().Forget(t.Context(), w.view, memory.Target{Session: "zanzibarsession"})
	w.NoErr(err)
	w.Equal(len(w.savedFiles()), 0)

	w.save() // from the ranker that knew the words
	data := w.read(w.savedFiles()[0])
	w.True(bytes.Contains(data, []byte("weather")))
	w.True(!bytes.Contains(data, []byte("zanzibar")) && !bytes.Contains(data, []byte("榴")))
}

func TestAForgetOvertakesASave(t *testing.T) {
	w := newWorld(t, nil)
	id := w.say("榴莲")
	err := w.store.Index().Save(t.Context(), w.view.Scope.Owner, func(to io.Writer) (memory.Cursor, error) {
		_, _ = w.store.Forget(t.Context(), w.view, memory.Target{Messages: []memory.MessageRef{{ID: id}}}) // Windows cannot delete the open file
		_, err := io.WriteString(to, "榴莲")
		return 1, err
	})
	w.True(errors.Is(err, memory.ErrStale))
	w.Equal(len(w.savedFiles()), 0)
}

func TestADamagedIndexIsBuiltAgain(t *testing.T) {
	w, r := newWorld(t, &recall.Options{SaveAfter: 1}), rand.New(rand.NewPCG(5, 6))
	w.everyday()
	id := w.remember(w.fact("喜欢榴莲", "我喜欢榴莲"))
	w.save()
	path := w.savedFiles()[0]
	sound := w.read(path)
	for i := range 200 {
		data := bytes.Clone(sound)
		if at := r.IntN(len(data)); i%4 == 0 {
			data = data[:at*(i%8)/4]
		} else {
			data[at] ^= 1 << r.IntN(8)
		}
		w.NoErr(os.WriteFile(path, data, 0o600))
		w.use(&recall.Options{SaveAfter: 1})
		w.Equal(find(w.search("榴莲"), id).Text, "喜欢榴莲")
	}
	var log strings.Builder
	w.NoErr(os.WriteFile(path, sound[1:], 0o600))
	w.use(&recall.Options{SaveAfter: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	w.save()
	w.True(strings.Contains(log.String(), "built again"))
	w.True(w.loadsSaved())
}

func TestTheIndexOfAnotherStoreOrHistoryIsNotUsed(t *testing.T) {
	w := newWorld(t, &recall.Options{SaveAfter: 1})
	w.say("hello")
	w.NoErr(w.store.Close())
	older := w.read(w.path)
	w.store = w.open()
	w.use(&recall.Options{SaveAfter: 1})
	w.say("I play the violin")
	w.save()

	other := newWorld(t, &recall.Options{SaveAfter: 1})
	other.say("hello")
	id := other.say("我喜欢榴莲")
	other.save()
	w.NoErr(os.WriteFile(other.savedFiles()[0], w.read(w.savedFiles()[0]), 0o600))
	other.use(nil)
	w.Equal(idsOf(other.search("榴莲")), []string{id})

	w.NoErr(w.store.Close())
	w.NoErr(os.WriteFile(w.path, older, 0o600)) // the user puts an older file back, and talks on
	w.store = w.open()
	id = w.say("我喜欢榴莲")
	w.use(nil)
	w.Equal(idsOf(w.search("榴莲")), []string{id})
}

func TestARankerStartsAgainAfterARestore(t *testing.T) {
	w := newWorld(t, nil)
	w.say("hello")
	w.NoErr(w.store.Close())
	older := w.read(w.path)
	w.NoErr(w.store.Admin().Reopen(t.Context()))
	w.say("I play the violin")
	w.search("violin")
	w.NoErr(w.store.Close())
	w.NoErr(os.WriteFile(w.path, older, 0o600))
	w.NoErr(w.store.Admin().Reopen(t.Context()))
	id := w.say("我喜欢榴莲")
	w.Equal(idsOf(w.search("榴莲")), []string{id})
}

func TestVectorsAreSavedForTheirModel(t *testing.T) {
	ctx := t.Context()
	use := func(w *world, e *embedder, model string) {
		w.use(&recall.Options{SaveAfter: 1, Embedder: e, EmbedModel: model})
	}
	w := newWorld(t, nil)
	use(w, &embedder{}, "a")
	w.everyday()
	dog := w.say("We have a beagle")
	w.NoErr(w.ranker.Sync(ctx, w.view.Scope.Owner))

	e := &embedder{}
	use(w, e, "a")
	w.save() // loads the index, and reads no vector from the store
	w.Equal(w.ranker.Health().Waiting, 0)
	violin := w.say("I play the violin")
	w.NoErr(w.ranker.Sync(ctx, w.view.Scope.Owner))
	w.Equal(e.seen, []string{"I play the violin"})
	w.Equal(idOf(w.search("狗")[0]), dog)
	w.Equal(idOf(w.search("琴")[0]), violin)

	// The same name now stands for a wider model.
	_, err := w.store.Index().DropVectors(ctx, "")
	w.NoErr(err)
	for _, model := range []string{"a", "b"} {
		use(w, &embedder{extra: 40}, model)
		w.NoErr(w.ranker.Sync(ctx, w.view.Scope.Owner))
		w.Equal(idOf(w.search("狗")[0]), dog)
	}
}

func TestAnEmbedderThatHangsLeavesTheWords(t *testing.T) {
	w := newWorld(t, &recall.Options{Embedder: &embedder{hang: true}, EmbedModel: "a"})
	id := w.say("我喜欢榴莲")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := w.ranker.SyncWithin(ctx, w.view.Scope.Owner, time.Millisecond)
	w.True(err != nil && strings.Contains(err.Error(), "no answer within 1ms"))
	w.Equal(idsOf(w.search("榴莲")), []string{id})
}
