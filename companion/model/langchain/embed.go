package langchain

import (
	"context"
	"fmt"
	"slices"

	"github.com/tmc/langchaingo/embeddings"

	"github.com/companion-go/companion/companion/model/internal/call"
)

// An Embedder turns texts into vectors through a langchaingo embedder.
type Embedder struct {
	embedder embeddings.Embedder
	runner   call.Runner
}

// NewEmbedder wraps e, with the default deadline and retries.
func NewEmbedder(e embeddings.Embedder) *Embedder { return &Embedder{embedder: e} }

// Embed returns one vector per text, in the same order.
func (e *Embedder) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	if len(texts) == 0 {
		return nil, nil
	}
	err = e.runner.Do(ctx, func(ctx context.Context) (err error) {
		// langchaingo strips line breaks in place.
		if vectors, err = e.embedder.EmbedDocuments(ctx, slices.Clone(texts)); err != nil {
			return typed(err)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("embed: the provider sent %d vectors for %d texts", len(vectors), len(texts))
	}
	return vectors, nil
}
