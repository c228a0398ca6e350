package recall

import (
	"context"
	"fmt"
	"math"

	"github.com/companion-go/companion/internal/redact"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/internal/vector"
)

// embedTokens is how much of a text is embedded. Small models refuse more than 512 of their own tokens.
const embedTokens = 400

// nearestCount is how many items the vectors bring up by themselves.
const nearestCount = 32

// forEmbedding returns what is sent of a text to an outside service.
func forEmbedding(text string) string {
	return tokens.Head(secret.Mask(tokens.Head(text, 2*embedTokens)), embedTokens)
}

func (r *Ranker) embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := r.opts.Embedder.Embed(ctx, texts)
	if err == nil && len(vectors) != len(texts) {
		return nil, fmt.Errorf("got %d vectors for %d texts", len(vectors), len(texts))
	}
	return vectors, redact.Mark(err)
}

// loadVectors brings the index's vectors up to date with the store.
func (r *Ranker) loadVectors(ctx context.Context, ix *index) error {
	release, err := ix.hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	for more := true; more; {
		page, err := r.store.Index().Vectors(ctx, ix.owner, r.opts.EmbedModel, ix.vectorsAt, pageSize)
		if err != nil {
			return err
		}
		if len(page.Vectors) > 0 {
			// A change of text drops the old vector, so it must be seen before the new one goes in. The page may hold the old one.
			voided := ix.voided
			if ok, err := ix.follow(ctx, r.store); err != nil || !ok {
				return err
			} else if ix.voided != voided {
				continue
			}
			if ix.vectorsAt == 0 {
				if ix.firstVector, err = r.firstVector(ctx, ix.owner); err != nil {
					return err
				}
			}
		}
		ix.unsaved.Add(int64(len(page.Vectors)))
		for _, v := range page.Vectors {
			if err := ix.vectors.put(ctx, v.Num, v.Values); err != nil {
				return err
			}
		}
		ix.vectorsAt, more = page.Next, page.More
	}
	return ix.vectors.settle(ctx)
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
	meaning := s.withoutRegulars(s.meaning())
	query, err := guarded(ctx, r, &r.embedder, r.deadline(s), func(ctx context.Context) ([]float32, error) {
		vectors, err := r.embed(ctx, []string{r.opts.QueryPrefix + forEmbedding(meaning)})
		if err != nil {
			return nil, err
		}
		if own, ok := s.vectors.(ownVectors); ok {
			_, err = own.Similarity(vectors[0], nil) // a vector of the wrong width is the embedder's failure
		}
		return vectors[0], err
	})
	if err != nil {
		return err
	}
	hits, similarity, err := s.vectors.compare(ctx, query, vector.Query{
		K: max(nearestCount, s.Limit),
		Keep: func(num int64) bool {
			s.mu.RLock()
			defer s.mu.RUnlock()
			s.look()
			at, ok := s.slots[num]
			return ok && s.usable(at) && s.wanted(at)
		},
		Fetch: func(ctx context.Context, nums []int64) (map[int64][]float32, error) {
			return r.store.Index().FetchVectors(ctx, s.owner, r.opts.EmbedModel, nums)
		},
	})
	if err != nil {
		return err
	}
	out.similar = make(map[int64]float32, len(hits))
	for _, hit := range hits {
		out.similar[hit.Num] = hit.Score
	}
	out.similarity = similarity
	return nil
}

// usualSample is how many items show how similar the query is to just anything.
const usualSample = 96

// usual returns the mean and the spread of the query's cosines with a sample of the items. Both differ by model and by query.
func (s *search) usual(out outside) (mean, spread float32) {
	var nums []int64
	for at := 0; at < len(s.items); at += 1 + len(s.items)/usualSample {
		if s.usable(slot(at)) {
			nums = append(nums, s.items[at].num)
		}
	}
	cosines := out.similarity(nums)
	// A few items say little, so the count starts from a guess.
	n, sum, squares := float32(4), float32(4*0.2), float32(4*(0.2*0.2+0.15*0.15))
	for _, num := range nums {
		if cosine, ok := cosines[num]; ok {
			n, sum, squares = n+1, sum+cosine, squares+cosine*cosine
		}
	}
	mean = sum / n
	return mean, pow(max(squares/n-mean*mean, 1e-6), 0.5)
}

// compare scores the candidates by how far their cosines, and those of the turns around them, stand out.
// That both adds to a score and multiplies it, so meaning alone finds a hit, and meaning with words wins.
func (s *search) compare(out outside, around []surrounding) {
	if out.similarity == nil || len(s.found) == 0 {
		return
	}
	nums := make([]int64, len(s.found))
	for i, c := range s.found {
		nums[i] = c.num
	}
	cosines := out.similarity(nums)
	mean, spread := s.usual(out)
	leads := make([]float32, len(s.found)) // in spreads above the mean
	most := float32(1)
	for i := range s.found {
		c := &s.found[i]
		cosine, ok := out.similar[c.num]
		if !ok {
			cosine, ok = cosines[c.num]
		}
		if c.cosine, leads[i] = cosine, -1; ok {
			leads[i] = min(max(cosine-mean, 0)/spread, mostLead)
			most = max(most, leads[i])
		}
	}
	for i := range s.found {
		c, own := &s.found[i], leads[i]
		if own < 0 { // what was just said must not lose for lack of a vector
			c.words *= exp(min(s.weights.vectors, 4) * (vectorGain + contextGain/2) * most)
			continue
		}
		context, turns := own, float32(2)
		for _, n := range &around[i] {
			if n.place > 0 && leads[n.place-1] >= 0 {
				context, turns = context+leads[n.place-1], turns+1
			}
		}
		others := c.words + c.neighbours + c.graph + c.dated + c.added
		alone := vectorWeight * s.weights.vectors * (own / most) * (own / most)
		c.vectors = (others+alone)*exp(min(s.weights.vectors, 4)*(vectorGain*own+contextGain*context/turns)) - others
	}
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }
