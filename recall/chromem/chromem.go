// Package chromem connects chromem-go to recall. Any of its embedding functions can be the [Embedder], and a
// collection of your own can be the vector [Index], a source of [Documents], or both.
package chromem

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/philippgille/chromem-go"
	"golang.org/x/sync/errgroup"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// The metadata of the documents that an [Index] adds.
const (
	markKey  = "companion-index"
	ownerKey = "companion-owner"
)

const parallelEmbeds = 4

// An Embedder is one of chromem-go's embedding functions, as a [recall.Embedder].
type Embedder chromem.EmbeddingFunc

// Embed calls the function once for each text, four at a time.
func (e Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(parallelEmbeds)
	for i, text := range texts {
		calls.Go(func() (err error) {
			vectors[i], err = e(ctx, text)
			return err
		})
	}
	return vectors, calls.Wait()
}

type index struct{ collection *chromem.Collection }

// Index returns c as a [recall.VectorIndex]. It adds documents that hold a vector and no text, and leaves your own alone.
// It first removes those that an earlier run has left, since their sources may have been forgotten since.
func Index(ctx context.Context, c *chromem.Collection) (recall.VectorIndex, error) {
	if err := c.Delete(ctx, map[string]string{markKey: "1"}, nil); err != nil {
		return nil, fmt.Errorf("clear the vector index: %w", err)
	}
	return index{c}, nil
}

func documentID(owner string, num int64) string { return fmt.Sprintf("companion/%s/%d", owner, num) }

func (ix index) Put(ctx context.Context, owner string, num int64, vector []float32) error {
	return ix.collection.AddDocument(ctx, chromem.Document{ID: documentID(owner, num), Embedding: vector,
		Metadata: map[string]string{markKey: "1", ownerKey: owner}})
}

func (ix index) Remove(ctx context.Context, owner string, nums ...int64) error {
	if len(nums) == 0 {
		return ix.collection.Delete(ctx, map[string]string{markKey: "1", ownerKey: owner}, nil)
	}
	ids := make([]string, len(nums))
	for i, num := range nums {
		ids[i] = documentID(owner, num)
	}
	return ix.collection.Delete(ctx, nil, nil, ids...)
}

func (ix index) Similarities(ctx context.Context, owner string, query []float32) (map[int64]float32, error) {
	results, err := rankAll(ctx, ix.collection, func(n int) ([]chromem.Result, error) {
		return ix.collection.QueryEmbedding(ctx, query, n, map[string]string{markKey: "1", ownerKey: owner}, nil)
	})
	cosines := make(map[int64]float32, len(results))
	for _, r := range results {
		if num, err := strconv.ParseInt(r.ID[strings.LastIndexByte(r.ID, '/')+1:], 10, 64); err == nil {
			cosines[num] = r.Similarity
		}
	}
	return cosines, err
}

// rankAll asks for every document, since chromem-go's filters know only equality. It refuses to be asked for
// more than it has, so a query is repeated if documents were deleted meanwhile.
func rankAll(ctx context.Context, c *chromem.Collection, query func(n int) ([]chromem.Result, error)) ([]chromem.Result, error) {
	for n := c.Count(); n > 0; n = c.Count() {
		if results, err := query(n); err == nil || c.Count() >= n {
			return results, cmp.Or(err, ctx.Err()) // a cancelled query returns a part of the answer and no error
		}
	}
	return nil, nil
}

// Documents recalls from your own documents in a collection, which embeds the query with its own function.
// Put it in the engine's Options.Sources.
type Documents struct {
	Collection *chromem.Collection
	// Where returns the metadata that a document must have for a view to see it. If nil, every user sees them all.
	Where         func(memory.View) map[string]string
	Limit         int     // the most documents for a message; if 0, 3
	MinSimilarity float32 // the least cosine; if 0, 0.55
}

// Recall returns the documents that are nearest to the query's text.
func (d Documents) Recall(ctx context.Context, v memory.View, q recall.Query) (found recall.Result, err error) {
	if plain.Blank(q.Text) {
		return found, nil
	}
	var where map[string]string
	if d.Where != nil {
		where = d.Where(v)
	}
	results, err := rankAll(ctx, d.Collection, func(n int) ([]chromem.Result, error) {
		return d.Collection.Query(ctx, secret.Mask(q.Text), n, where, nil)
	})
	if err != nil {
		return found, fmt.Errorf("search the documents: %w", err)
	}
	for _, r := range results {
		if r.Metadata[markKey] == "" && r.Similarity >= cmp.Or(d.MinSimilarity, 0.55) && len(found.Hits) < cmp.Or(d.Limit, 3) {
			found.Hits = append(found.Hits, recall.Hit{Text: r.Content, Sources: []string{r.ID}, Score: float64(r.Similarity)})
		}
	}
	return found, nil
}
