package review

import (
	"context"
	"slices"
	"sync"

	"github.com/companion-go/companion/memory"
)

// newlyPending returns the memories that began to wait for the user with entry.
func newlyPending(entry memory.Entry) (pending []memory.Memory) {
	for _, c := range entry.Changes {
		if !entry.Repeated && c.After != nil && c.After.NeedsAnswer() && (c.Before == nil || !c.Before.NeedsAnswer()) {
			pending = append(pending, *c.After)
		}
	}
	return pending
}

// tellPending calls OnPending with those of the memories that have not been answered or forgotten meanwhile.
func (r *Reviewer) tellPending(ctx context.Context, scope memory.Scope, pending []memory.Memory) {
	if r.opts.OnPending == nil {
		return
	}
	pending = slices.DeleteFunc(pending, func(m memory.Memory) bool {
		now, err := r.store.Memory(context.WithoutCancel(ctx), scope.Everything(), m.ID)
		return err != nil || !now.NeedsAnswer()
	})
	if len(pending) > 0 {
		r.opts.OnPending(ctx, scope, pending)
	}
}

// untold holds what OnPending has yet to be told. A scope is in it for as long as a goroutine tells of that scope.
type untold struct {
	mu      sync.Mutex
	byScope map[memory.Scope][]memory.Memory
}

// tellPendingLater is tellPending on a goroutine of calls, after the scope's earlier calls have returned.
func (s *session) tellPendingLater(ctx context.Context, calls *sync.WaitGroup) {
	u := &s.untold
	u.mu.Lock()
	defer u.mu.Unlock()
	queued, telling := u.byScope[s.scope]
	if len(s.pending) == 0 {
		return
	}
	if u.byScope[s.scope] = append(queued, s.pending...); !telling {
		calls.Go(func() {
			for pending := u.take(s.scope); pending != nil; pending = u.take(s.scope) {
				s.tellPending(ctx, s.scope, pending)
			}
		})
	}
}

// take empties a scope's queue. If it was empty already, the scope's goroutine must end.
func (u *untold) take(scope memory.Scope) []memory.Memory {
	u.mu.Lock()
	defer u.mu.Unlock()
	pending := u.byScope[scope]
	if u.byScope[scope] = nil; pending == nil {
		delete(u.byScope, scope)
	}
	return pending
}
