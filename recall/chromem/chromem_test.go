package chromem_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/matryer/is"
	chromemgo "github.com/philippgille/chromem-go"

	"github.com/companion-go/companion/internal/modeltest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
	"github.com/companion-go/companion/recall/chromem"
)

func embed(_ context.Context, text string) ([]float32, error) { return modeltest.Vector(text), nil }

func ExampleDocuments() {
	ctx := context.Background()
	manual, _ := chromemgo.NewDB().CreateCollection("manual", nil, embed)
	_ = manual.Add(ctx, []string{"returns", "hours"}, nil, nil, []string{"退货要在七天内", "店里九点开门"})
	found, err := chromem.Documents{Collection: manual}.Recall(ctx, memory.Scope{Owner: "amy"}.View(), recall.Query{Text: "几点开门"})
	fmt.Println(len(found.Hits), found.Hits[0].Text, err)
	// Output: 1 店里九点开门 <nil>
}

func TestACallersCollectionIsTheIndexAndForgettingReachesIt(t *testing.T) {
	is, ctx, dir := is.New(t), t.Context(), t.TempDir()
	store, err := memory.Open(ctx, filepath.Join(dir, "memory.db"), nil)
	is.NoErr(err)
	defer store.Close()
	open := func() (*chromemgo.Collection, *recall.Ranker) {
		db, err := chromemgo.NewPersistentDB(filepath.Join(dir, "vectors"), false)
		is.NoErr(err)
		c, err := db.GetOrCreateCollection("mine", nil, embed)
		is.NoErr(err)
		index, err := chromem.Index(ctx, c)
		is.NoErr(err)
		ranker, err := recall.New(store, &recall.Options{Embedder: chromem.Embedder(embed), EmbedModel: "hash", VectorIndex: index,
			Weights: map[string]float64{recall.Words: 0, recall.Neighbours: 0}})
		is.NoErr(err)
		return c, ranker
	}
	c, ranker := open()
	is.NoErr(c.AddDocument(ctx, chromemgo.Document{ID: "mine", Content: "猫粮在二楼"}))
	lin, jie := memory.Scope{Owner: "小林"}.Everything(), memory.Scope{Owner: "阿杰"}.Everything()
	for v, texts := range map[*memory.View][]string{&lin: {"我的猫叫年糕", "明天去爬山"}, &jie: {"我的猫叫汤圆"}} {
		for _, text := range texts {
			_, err := store.Append(ctx, *v, memory.Message{Text: text})
			is.NoErr(err)
		}
		is.NoErr(ranker.Sync(ctx, v.Scope.Owner))
	}
	is.Equal(c.Count(), 4)
	found, err := ranker.Search(ctx, lin, recall.Query{Text: "我的猫叫汤圆"})
	is.NoErr(err)
	is.Equal(found.Hits[0].Text, "我的猫叫年糕") // by its vector alone, and never another owner's
	found, err = chromem.Documents{Collection: c, MinSimilarity: 0.1}.Recall(ctx, lin, recall.Query{Text: "我的猫叫年糕"})
	is.NoErr(err)
	is.Equal(len(found.Hits), 1) // the index's entries are no documents

	_, err = store.Forget(ctx, lin, memory.Target{Phrase: "我的猫叫年糕"})
	is.NoErr(err)
	_, err = store.Forget(ctx, jie, memory.Target{Owner: true})
	is.NoErr(err)
	for _, v := range []memory.View{lin, jie} {
		_, err = ranker.Search(ctx, v, recall.Query{Text: "猫"})
		is.NoErr(err)
	}
	is.Equal(c.Count(), 2)
	c, _ = open()
	is.Equal(c.Count(), 1) // the caller's own
}
