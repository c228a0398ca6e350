package recall

import (
	"context"
	"fmt"
	"slices"

	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/vector"
)

// embedTokens is how much of a text is embedded. Small models refuse more than 512 of their own tokens.
const embedTokens = 400

// nearestCount is how many items the vectors bring up by themselves.
var nearestCount = 32

// forEmbedding returns what is sent of a text to an outside service.
func forEmbedding(text string) string {
	return tokens.Head(secret.Mask(tokens.Head(text, 2*embedTokens)), embedTokens)
}

func (r *Ranker) embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := r.opts.Embedder.Embed(ctx, texts)
	if err == nil && len(vectors) != len(texts) {
		return nil, fmt.Errorf("got %d vectors for %d texts", len(vectors), len(texts))
	}
	return vectors, err
}

// loadVectors brings the index's vectors up to date with the store.
func (r *Ranker) loadVectors(ctx context.Context, ix *index) error {
	release, err := ix.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	for more := true; more; {
		page, err := r.store.Vectors(ctx, ix.owner, r.opts.EmbedModel, ix.vectorsAt, pageSize)
		if err != nil {
			return err
		}
		// A change of text drops the old vector, so it must be seen before the new one goes in.
		if len(page.Vectors) > 0 {
			if _, err := ix.follow(ctx, r.store); err != nil {
				return err
			}
		}
		for _, v := range page.Vectors {
			if err := ix.vectors.Put(v.Num, v.Values); err != nil {
				return err
			}
		}
		ix.vectorsAt, more = page.Next, page.More
	}
	return nil
}

// nearest finds the items nearest in meaning to the query.
func (r *Ranker) nearest(ctx context.Context, s *search, out *outside) error {
	if r.opts.Embedder == nil {
		return nil
	}
	if err := r.loadVectors(ctx, s.index); err != nil || s.vectors.Len() == 0 {
		if err == nil {
			err = r.embedder.failure()
		}
		return err
	}
	query, err := guarded(ctx, r, &r.embedder, r.deadline(s), func(ctx context.Context) ([]float32, error) {
		vectors, err := r.embed(ctx, []string{forEmbedding(s.meaning())})
		if err != nil {
			return nil, err
		}
		_, err = s.vectors.Similarity(vectors[0], nil) // a vector of the wrong width is the embedder's failure
		return vectors[0], err
	})
	if err != nil {
		return err
	}
	hits, err := s.vectors.Search(ctx, query, vector.Query{
		K: max(nearestCount, s.Limit),
		Keep: func(num int64) bool {
			s.mu.RLock()
			defer s.mu.RUnlock()
			s.look()
			at, ok := s.slots[num]
			return ok && s.usable(at) && s.wanted(at)
		},
		Fetch: func(ctx context.Context, nums []int64) (map[int64][]float32, error) {
			return r.store.FetchVectors(ctx, s.owner, r.opts.EmbedModel, nums)
		},
	})
	if err != nil {
		return err
	}
	out.similar = make(map[int64]float32, len(hits))
	for _, hit := range hits {
		out.similar[hit.Num] = hit.Score
	}
	out.similarity = func(nums []int64) map[int64]float32 {
		cosines, _ := s.vectors.Similarity(query, nums) // the query has passed this check above
		return cosines
	}
	return nil
}

// compare scores the candidates by their vectors. Models differ in how their cosines
// spread, so the scale runs from the candidates' lower quarter to the best.
func (s *search) compare(out outside, around []surrounding) {
	if out.similarity == nil || len(s.found) == 0 {
		return
	}
	nums := make([]int64, len(s.found))
	for i, c := range s.found {
		nums[i] = c.num
	}
	cosines := out.similarity(nums)
	known := make([]float32, 0, len(cosines))
	for i := range s.found {
		c := &s.found[i]
		cosine, ok := out.similar[c.num]
		if !ok {
			cosine, ok = cosines[c.num]
		}
		if c.cosine = cosine; ok {
			known = append(known, cosine)
		} else { // what was just said must not lose for lack of a vector
			c.words *= 1 + vectorWeight
		}
	}
	if len(known) == 0 {
		return
	}
	slices.Sort(known)
	high := known[len(known)-1]
	low := max(min(known[len(known)/4], high-0.1), 0)
	for i := range s.found {
		c := &s.found[i]
		if c.cosine <= low {
			continue
		}
		own := vectorWeight * s.weights.vectors * pow((c.cosine-low)/(high-low), vectorPower)
		c.vectors += own
		for _, n := range &around[i] {
			if n.place > 0 {
				s.found[n.place-1].vectors += own * n.weight * vectorSpread
			}
		}
	}
}
