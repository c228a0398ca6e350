package openai

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

const defaultBatch = 32

// An Embedder turns texts into vectors through an /embeddings endpoint. It is safe for concurrent use.
type Embedder struct{ endpoint }

// NewEmbedder returns an embedder for the model called name at baseURL. It makes no call.
func NewEmbedder(baseURL, name string, opts *Options) (*Embedder, error) {
	e, err := newEndpoint(baseURL, "/embeddings", name, opts)
	if err != nil {
		return nil, err
	}
	if e.options.Batch <= 0 {
		e.options.Batch = defaultBatch
	}
	return &Embedder{e}, nil
}

// Embed returns one vector per text, in the same order and all of one length.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, e.options.Batch) {
		more, err := e.embed(ctx, batch)
		if err != nil {
			return nil, fmt.Errorf("embed: %w", err)
		}
		vectors = append(vectors, more...)
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(vectors[0]) }) {
		return nil, errors.New("embed: the provider left a text without a vector, or sent vectors of different lengths")
	}
	return vectors, nil
}

func (e *Embedder) embed(ctx context.Context, texts []string) ([][]float32, error) {
	var answer struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if err := e.exchange(ctx, map[string]any{"model": e.name, "input": texts, "encoding_format": "float"}, &answer); err != nil {
		return nil, err
	}
	if len(answer.Data) != len(texts) {
		return nil, fmt.Errorf("the provider sent %d vectors for %d texts", len(answer.Data), len(texts))
	}
	vectors := make([][]float32, len(texts))
	for i, item := range answer.Data {
		if item.Index != nil {
			i = *item.Index
		}
		if i < 0 || i >= len(texts) {
			return nil, fmt.Errorf("the provider sent a vector for text %d of %d", i, len(texts))
		}
		vectors[i] = item.Embedding
	}
	return vectors, nil
}
