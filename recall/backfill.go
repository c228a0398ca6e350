package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/companion-go/companion/memory"
)

const (
	embedBatch    = 32
	embedDeadline = 2 * time.Minute // for one batch
)

var (
	errEmbedder = errors.New("the embedder failed")
	errRefused  = errors.New("the embedder refused some texts, which wait for their vectors")
)

// backfill makes the missing vectors of an owner's items after a Num. A text that the embedder refuses holds up no other.
func (r *Ranker) backfill(ctx context.Context, owner string, after int64, patience time.Duration) error {
	var refused error
	for {
		items, err := r.store.Index().Unembedded(ctx, owner, r.opts.EmbedModel, after, embedBatch)
		if err != nil || len(items) == 0 {
			return cmp.Or(err, refused)
		}
		after = items[len(items)-1].Num
		if err = r.embedItems(ctx, owner, items, patience); !errors.Is(err, errEmbedder) {
			if err != nil {
				return err
			}
			continue
		}
		// An embedder that takes a plain word is up, and the fault lies with a text.
		if _, down := r.embedTexts(ctx, []string{"hello"}, patience/2); down != nil {
			return err
		}
		for i := range items {
			if err := r.embedItems(ctx, owner, items[i:i+1], patience); errors.Is(err, errEmbedder) {
				refused = fmt.Errorf("%w: %v", errRefused, err) //nolint:errorlint // the embedder itself is up
			} else if err != nil {
				return err
			}
		}
	}
}

func (r *Ranker) embedTexts(ctx context.Context, texts []string, patience time.Duration) ([][]float32, error) {
	vectors, err := within(ctx, patience, func(ctx context.Context) ([][]float32, error) { return r.embed(ctx, texts) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if r.embedder.note(err, r.opts.Now()); err != nil {
		return nil, fmt.Errorf("%w: %w", errEmbedder, err)
	}
	return vectors, nil
}

func (r *Ranker) embedItems(ctx context.Context, owner string, items []memory.Unembedded, patience time.Duration) error {
	texts := make([]string, len(items))
	for i, it := range items {
		if texts[i] = forEmbedding(it.Text); it.Speaker != "" && !it.IsMemory {
			texts[i] = it.Speaker + ": " + texts[i]
		}
		texts[i] = cmp.Or(texts[i], "(attachment)") // services refuse an empty text
		texts[i] = r.opts.PassagePrefix + texts[i]
	}
	vectors, err := r.embedTexts(ctx, texts, patience)
	if err != nil {
		return err
	}
	if _, err = r.store.Index().PutVectors(ctx, owner, r.opts.EmbedModel, items, vectors); errors.Is(err, memory.ErrVectorWidth) {
		r.embedder.note(err, r.opts.Now())
	}
	return err
}
