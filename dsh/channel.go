package dsh

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/companion-go/companion/companion/care"
	"github.com/companion-go/companion/internal/httpx"
)

// watchLease is how long a page counts as looked at. A visible one asks for news every second.
const watchLease = 12 * time.Second

// An inbox hands messages to the pages of DSH that are open.
type inbox struct {
	mu      sync.Mutex
	watched time.Time
	waiting []*notice
}

type notice struct {
	care.Message
	taken bool          // a page has fetched it
	shown chan struct{} // closed when that page says so
}

// Reaches reports whether owner has a page of DSH in sight. See [care.Channel].
func (s *Sidecar) Reaches(owner string) bool {
	s.inbox.mu.Lock()
	defer s.inbox.mu.Unlock()
	return owner == s.owner && time.Since(s.inbox.watched) < watchLease
}

// Deliver implements [care.Channel]. It has one of DSH's pages show m, and waits for its word that it did.
func (s *Sidecar) Deliver(ctx context.Context, m care.Message) (confirmed bool, err error) {
	if !s.Reaches(m.Scope.Owner) {
		return false, fmt.Errorf("%w: no page of DSH is in sight", care.ErrUndelivered)
	}
	in, n := &s.inbox, &notice{Message: m, shown: make(chan struct{})}
	in.mu.Lock()
	in.waiting = append(in.waiting, n)
	in.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, watchLease)
	defer cancel()
	select {
	case <-n.shown:
		return true, nil
	case <-ctx.Done():
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.remove(m.ID); !n.taken {
		return false, fmt.Errorf("%w: no page of DSH fetched it", care.ErrUndelivered)
	}
	return false, nil
}

func (in *inbox) remove(id string) *notice {
	for i, n := range in.waiting {
		if n.ID == id {
			in.waiting = append(in.waiting[:i], in.waiting[i+1:]...)
			return n
		}
	}
	return nil
}

// news takes a page's receipt, and gives it the next message that no page has had, if any.
func (s *Sidecar) news(_ *httpx.Call, q struct{ Shown string }) (any, error) {
	in := &s.inbox
	in.mu.Lock()
	defer in.mu.Unlock()
	in.watched = time.Now()
	if n := in.remove(q.Shown); n != nil {
		close(n.shown)
	}
	for _, n := range in.waiting {
		if !n.taken && q.Shown == "" {
			n.taken = true
			return object{"id": n.ID, "name": n.Name, "text": n.Text}, nil
		}
	}
	return nil, nil
}
