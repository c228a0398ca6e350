package companion

import (
	"context"
	"sync"

	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/memory"
)

// The most that one prompt shows, and the most waiting memories that are read to find it.
const (
	maxConflicts = 3
	maxWaiting   = 200
)

// unsettled is what waits for the user's answer.
type unsettled struct {
	conflicts [][2]memory.Memory
	hidden    map[int64]bool // the messages that the user asked to have forgotten
}

func (e *Engine) loadUnsettled(ctx context.Context, s setting) (k unsettled, err error) {
	k.hidden = map[int64]bool{}
	err = s.reads.do(ctx, func(ctx context.Context) error { return e.readUnsettled(ctx, s, &k) })
	return k, err
}

func (e *Engine) readUnsettled(ctx context.Context, s setting, k *unsettled) error {
	binding := sync.OnceValues(func() (sight.Boundaries, error) { return sight.Binding(ctx, e.store, s.view, s.in.Speaker.ID) })
	for m, err := range e.store.Memories(ctx, s.view, memory.MemoryQuery{NeedsAnswer: true, Newest: true, Limit: maxWaiting}) {
		if err != nil {
			return err
		}
		if sight.Of(m) == sight.Hidden {
			for _, e := range m.Evidence {
				k.hidden[e.Num] = e.Num != 0
			}
			continue
		}
		for _, id := range m.Conflicts {
			if len(k.conflicts) == maxConflicts || m.SpeakerID != s.in.Speaker.ID || s.card.MemoryOnly {
				break
			}
			if other, err := e.store.Memory(ctx, s.view, id); err == nil && sight.Of(other) == sight.Current {
				bounds, err := binding()
				if err != nil {
					return err
				} else if !bounds.Cover(m) && !bounds.Cover(other) {
					k.conflicts = append(k.conflicts, [2]memory.Memory{other, m})
				}
			}
		}
	}
	return nil
}
