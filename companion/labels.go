package companion

import (
	"context"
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

// shortText is the most distinctive terms in a text that any one of them gives away.
const shortText = 3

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
	said := terms.Distinctive(reply)
	for _, g := range x.Guarded {
		own := slices.Compact(slices.Sorted(slices.Values(terms.Distinctive(g.Text))))
		if labels&g.Labels == g.Labels || !slices.ContainsFunc(own, func(term string) bool { return slices.Contains(said, term) }) {
			continue
		}
		ordinary, err := e.library.Ordinary(ctx, x.View, own)
		if err != nil {
			return 0, err
		}
		own = slices.DeleteFunc(own, func(term string) bool { return slices.Contains(ordinary, term) })
		shared := slices.DeleteFunc(slices.Clone(own), func(term string) bool { return !slices.Contains(said, term) })
		// One word of a long text is chance, unless it is a telling one.
		if len(shared) > 1 || len(shared) == 1 && (len(own) <= shortText || terms.Telling(shared[0])) {
			labels |= g.Labels
		}
	}
	return labels, nil
}
