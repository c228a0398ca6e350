package companion

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// A reply that repeats something sensitive or about work would show it to views that deny
// those labels. So it takes the labels of each text in its prompt with which it shares a
// distinctive term, and of all that the memory tools found for it. Review judges the rest.

// labelRecords holds, for each reply in progress, the labels of what the memory tools found. They are in the store,
// so that a [Turn] can be recorded by another engine than the one that ran its tools.
const (
	labelRecords record.Kind[memory.Labels] = "reply-labels"
	labelLife                               = 7 * 24 * time.Hour
)

// noteLabels notes that a tool found something with labels.
func (e *Engine) noteLabels(ctx context.Context, x exchange, labels memory.Labels) error {
	if labels == 0 {
		return nil
	}
	_, err := labelRecords.Update(ctx, e.store, x.View, x.replyKey(), func(it *record.Item[memory.Labels]) error {
		it.Value, it.Due = it.Value|labels, e.opts.Now().Add(labelLife)
		return nil
	})
	return err
}

// replyLabels returns the labels that a reply takes from what it drew on.
func (e *Engine) replyLabels(ctx context.Context, x exchange, reply string) (memory.Labels, error) {
	found, err := labelRecords.Find(ctx, e.store, x.View, x.replyKey())
	labels := found.Value
	if err != nil || len(x.Guarded) == 0 {
		return labels, err
	}
	said, shared := map[string]bool{}, map[string]memory.Labels{}
	for _, term := range terms.Distinctive(reply) {
		said[term] = true
	}
	for _, g := range x.Guarded {
		for _, term := range terms.Distinctive(g.Text) {
			if said[term] {
				shared[term] |= g.Labels
			}
		}
	}
	if len(shared) == 0 {
		return labels, nil
	}
	ordinary, err := e.library.Ordinary(ctx, x.View, slices.Collect(maps.Keys(shared)))
	for term, of := range shared {
		if !slices.Contains(ordinary, term) {
			labels |= of
		}
	}
	return labels, err
}
