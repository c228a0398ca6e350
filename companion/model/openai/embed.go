package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/companion-go/companion/companion/model"
)

const defaultBatch = 32

// tooMany are the statuses with which a provider may refuse a batch for its size.
var tooMany = []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}

// An Embedder turns texts into vectors through an /embeddings endpoint. It is safe for concurrent use.
type Embedder struct {
	endpoint
	batch *atomic.Int64 // the most texts in one call
}

// NewEmbedder returns an embedder for the model called name at baseURL. It makes no call.
func NewEmbedder(baseURL, name string, opts *Options) (*Embedder, error) {
	e, err := newEndpoint(baseURL, "/embeddings", name, opts)
	if err != nil {
		return nil, err
	}
	embedder := &Embedder{e, new(atomic.Int64)}
	embedder.batch.Store(int64(cmp.Or(max(e.options.Batch, 0), defaultBatch)))
	return embedder, nil
}

// Embed returns one vector per text, in the same order and all of one length.
// A refused batch is halved. If all the texts then go through, later calls keep to the smaller size.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	usual := e.batch.Load()
	size := int(usual)
	for len(texts) > 0 {
		batch := texts[:min(size, len(texts))]
		more, err := e.embed(ctx, batch)
		status, refused := errors.AsType[*model.StatusError](err)
		switch {
		case err == nil:
			vectors, texts = append(vectors, more...), texts[len(batch):]
		case refused && len(batch) > 1 && slices.Contains(tooMany, status.Status):
			size = (len(batch) + 1) / 2
		default:
			return nil, fmt.Errorf("embed: %w", err)
		}
	}
	e.batch.CompareAndSwap(usual, int64(size))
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
