// Package sight decides whether a model may see a memory, among those that a view allows.
package sight

import (
	"context"

	"github.com/companion-go/companion/memory"
)

// A Level says how a model may see a memory.
type Level int

// The levels.
const (
	Hidden   Level = iota // rejected, or about to be erased
	Proposed              // waits for the user to confirm it; only review sees it, so as not to propose it again
	Disputed              // contradicts an earlier memory, and is shown only with that warning
	Past                  // superseded, and is shown only as no longer true, or as never true
	Current
)

// Of returns how a model may see m.
func Of(m memory.Memory) Level {
	switch {
	case m.Forgetting:
		return Hidden
	case m.Status == memory.Active:
		return Current
	case m.Status == memory.Superseded:
		return Past
	case m.Status == memory.Pending && len(m.Conflicts) > 0:
		return Disputed
	case m.Status == memory.Pending:
		return Proposed
	}
	return Hidden
}

// InChat reports whether a model that writes to the user may see a memory of this level at all.
func (l Level) InChat() bool { return l >= Disputed }

// Plain reports whether a message may be shown with no warning: every memory that quotes it is current.
func Plain(ctx context.Context, store *memory.Store, v memory.View, m memory.Message) (bool, error) {
	return Boundaries(nil).Free(ctx, store, v, m)
}
