package vector_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/matryer/is"
	"github.com/philippgille/chromem-go"

	"github.com/companion-go/companion/internal/vector"
)

// synthetic returns vectors shaped like embeddings: a shared offset, a few latent factors and noise.
func synthetic(count, width int) [][]float32 {
	r := rand.New(rand.NewPCG(7, uint64(width)))
	normal := func(scale float32) []float32 {
		v := make([]float32, width)
		for i := range v {
			v[i] = scale * float32(r.NormFloat64())
		}
		return v
	}
	offset, factors := normal(2), make([][]float32, 48)
	for i := range factors {
		factors[i] = normal(1)
	}
	vectors := make([][]float32, count)
	for n := range vectors {
		v := normal(1)
		for range 6 {
			factor, weight := factors[r.IntN(len(factors))], float32(r.NormFloat64())
			for i := range v {
				v[i] += weight*factor[i] + offset[i]/6
			}
		}
		vectors[n] = v
	}
	return vectors
}

func fetchFrom(vectors [][]float32) func(context.Context, []int64) (map[int64][]float32, error) {
	return func(_ context.Context, nums []int64) (map[int64][]float32, error) {
		found := make(map[int64][]float32, len(nums))
		for _, num := range nums {
			found[num] = vectors[num]
		}
		return found, nil
	}
}

func indexOf(tb testing.TB, vectors [][]float32) *vector.Index {
	is, ix := is.New(tb), vector.New()
	for num, v := range vectors {
		is.NoErr(ix.Put(int64(num), v))
	}
	return ix
}

func chromemOf(tb testing.TB, vectors [][]float32) *chromem.Collection {
	is := is.New(tb)
	c, err := chromem.NewDB().CreateCollection("peer", nil, func(context.Context, string) ([]float32, error) {
		return nil, errors.New("vectors only")
	})
	is.NoErr(err)
	for num, v := range vectors {
		is.NoErr(c.AddDocument(tb.Context(), chromem.Document{ID: strconv.Itoa(num), Embedding: slices.Clone(v)}))
	}
	return c
}

// bothSizes runs test on a small index and a large one, at a width that needs padding.
func bothSizes(t *testing.T, test func(t *testing.T, ix *vector.Index, vectors [][]float32)) {
	for _, count := range []int{300, 2*1024 + 1} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			vectors := synthetic(count, 100)
			test(t, indexOf(t, vectors), vectors)
		})
	}
}

func TestSearchGivesChromemsAnswer(t *testing.T) {
	bothSizes(t, func(t *testing.T, ix *vector.Index, vectors [][]float32) {
		is, peer := is.New(t), chromemOf(t, vectors)
		for _, query := range synthetic(len(vectors)+30, 100)[len(vectors):] {
			want, err := peer.QueryEmbedding(t.Context(), query, 10, nil, nil)
			is.NoErr(err)
			got, err := ix.Search(t.Context(), query, vector.Query{K: 10, Fetch: fetchFrom(vectors)})
			is.NoErr(err)
			rough, err := ix.Search(t.Context(), query, vector.Query{K: 10})
			is.NoErr(err)
			is.Equal(len(got), 10)
			for i, w := range want {
				is.Equal(fmt.Sprint(got[i].Num), w.ID)
				is.True(math.Abs(float64(got[i].Score-w.Similarity)) < 1e-5)
				is.True(math.Abs(float64(rough[i].Score-w.Similarity)) < 0.005) // estimates are close
				scores, err := ix.Similarity(query, []int64{got[i].Num, -1})
				is.NoErr(err)
				is.Equal(len(scores), 1)
				is.True(math.Abs(float64(scores[got[i].Num]-w.Similarity)) < 0.005)
			}
		}
	})
}

func TestFilterAndFloorComeBeforeTopK(t *testing.T) {
	bothSizes(t, func(t *testing.T, ix *vector.Index, vectors [][]float32) {
		is := is.New(t)
		rare := func(num int64) bool { return ix.Len() > 0 && num%50 == 1 } // Keep may use the index
		hits, err := ix.Search(t.Context(), vectors[0], vector.Query{K: 5, Min: -1, Keep: rare, Fetch: fetchFrom(vectors)})
		is.NoErr(err)
		is.Equal(len(hits), 5) // hidden vectors take no places
		for _, hit := range hits {
			is.True(rare(hit.Num))
		}
		hits, err = ix.Search(t.Context(), vectors[0], vector.Query{K: math.MaxInt, Min: 0.9999, Fetch: fetchFrom(vectors)})
		is.NoErr(err)
		is.Equal(len(hits), 1)
	})
}

func TestReplaceAndRemoveInPlace(t *testing.T) {
	bothSizes(t, func(t *testing.T, ix *vector.Index, vectors [][]float32) {
		is := is.New(t)
		same := func(v []float32) (nums []int64) {
			hits, err := ix.Search(t.Context(), v, vector.Query{K: 5, Min: 0.995})
			is.NoErr(err)
			for _, hit := range hits {
				nums = append(nums, hit.Num)
			}
			return nums
		}
		is.NoErr(ix.Put(5, vectors[4]))
		is.Equal(same(vectors[4]), []int64{5, 4}) // equals come newest first
		is.Equal(same(vectors[5]), nil)
		ix.Remove(4, -9)
		is.Equal(ix.Len(), len(vectors)-1) // one removal removes one
		is.Equal(same(vectors[4]), []int64{5})
		is.NoErr(ix.Put(1<<40, vectors[5]))
		is.NoErr(ix.Put(1<<41, vectors[5]))
		is.Equal(same(vectors[5]), []int64{1 << 41, 1 << 40})
		for num := range vectors {
			ix.Remove(int64(num))
		}
		ix.Remove(1<<40, 1<<41)
		hits, err := ix.Search(t.Context(), vectors[0], vector.Query{K: 5, Min: -1})
		is.NoErr(err)
		is.Equal(len(hits), 0)
	})
}

func TestBadVectorsAreRefusedAndHarmNothing(t *testing.T) {
	bothSizes(t, func(t *testing.T, ix *vector.Index, vectors [][]float32) {
		is := is.New(t)
		filled := func(v float64) []float32 { return slices.Repeat([]float32{float32(v)}, 100) }
		for want, list := range map[error][][]float32{
			vector.ErrZero:  {nil, filled(0), filled(math.NaN()), filled(math.Inf(1))},
			vector.ErrWidth: {{1, 2}, make([]float32, vector.MaxWidth+1)},
		} {
			for _, bad := range list {
				is.True(errors.Is(ix.Put(0, bad), want))
				_, err := ix.Search(t.Context(), bad, vector.Query{K: 1})
				is.True(errors.Is(err, want))
			}
		}
		hits, err := ix.Search(t.Context(), vectors[0], vector.Query{K: 1})
		is.NoErr(err)
		is.Equal(hits[0].Num, int64(0))

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err = ix.Search(ctx, vectors[0], vector.Query{K: 1})
		is.True(errors.Is(err, context.Canceled)) // never an empty answer
	})
}

func TestRescoringReportsFailureAndKeepsAnEstimate(t *testing.T) {
	is, vectors := is.New(t), synthetic(1024, 32)
	ix, broken := indexOf(t, vectors), errors.New("store is down")
	_, err := ix.Search(t.Context(), vectors[0], vector.Query{K: 1,
		Fetch: func(context.Context, []int64) (map[int64][]float32, error) { return nil, broken }})
	is.True(errors.Is(err, broken))
	query := vectors[0]
	vectors[0] = nil
	hits, err := ix.Search(t.Context(), query, vector.Query{K: 1, Fetch: fetchFrom(vectors)})
	is.NoErr(err)
	is.Equal(hits[0].Num, int64(0)) // its floats are being made anew
}

func TestWidestVectorsDoNotOverflow(t *testing.T) {
	is, flat := is.New(t), slices.Repeat([]float32{1}, vector.MaxWidth)
	ix := indexOf(t, slices.Repeat([][]float32{flat}, 1024))
	hits, err := ix.Search(t.Context(), flat, vector.Query{K: 1})
	is.NoErr(err)
	is.True(math.Abs(float64(hits[0].Score-1)) < 0.001)
}

func TestSearchesRunWhileTheIndexGrows(t *testing.T) {
	is, vectors := is.New(t), synthetic(2*1024, 32)
	ix := indexOf(t, vectors[:1])
	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() {
		for num, v := range vectors[1:] {
			ix.Remove(int64(num + 1))
			if err := ix.Put(int64(num+1), v); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for done := false; !done && !t.Failed(); {
		done = ix.Len() == len(vectors)
		hits, err := ix.Search(t.Context(), vectors[0], vector.Query{K: 1, Fetch: fetchFrom(vectors)})
		is.NoErr(err)
		is.Equal(hits[0].Num, int64(0)) // found before, during and after the change to a scan
	}
}
