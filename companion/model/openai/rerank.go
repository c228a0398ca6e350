package openai

import (
	"context"
	"fmt"
)

// A Reranker scores texts against a query through a /rerank endpoint, as llama.cpp,
// vLLM, Jina and Cohere offer it. It is safe for concurrent use.
type Reranker struct{ endpoint }

// NewReranker returns a reranker for the model called name at baseURL. It makes no call.
func NewReranker(baseURL, name string, opts *Options) (*Reranker, error) {
	e, err := newEndpoint(baseURL, "/rerank", name, opts)
	if err != nil {
		return nil, err
	}
	return &Reranker{e}, nil
}

// Rerank returns one score per text, in the same order. Higher is more relevant; the scale is the model's own.
func (r *Reranker) Rerank(ctx context.Context, query string, texts []string) ([]float64, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	var answer struct {
		Results []struct {
			Index int
			Score *float64 `json:"relevance_score"`
		}
	}
	body := map[string]any{"model": r.name, "query": query, "documents": texts, "top_n": len(texts)}
	if err := r.exchange(ctx, body, &answer); err != nil {
		return nil, fmt.Errorf("rerank: %w", err)
	}
	scores, scored := make([]float64, len(texts)), map[int]bool{}
	for _, result := range answer.Results {
		if result.Index >= 0 && result.Index < len(texts) && result.Score != nil {
			scores[result.Index], scored[result.Index] = *result.Score, true
		}
	}
	if len(scored) != len(texts) {
		return nil, fmt.Errorf("rerank: the provider scored %d of %d texts", len(scored), len(texts))
	}
	return scores, nil
}
