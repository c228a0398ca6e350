package companion

import (
	"context"
	"sync"
	"time"

	"github.com/companion-go/companion/memory"
)

// sessionLocks runs the turns of a session in their order of arrival. The zero value is ready for use.
type sessionLocks struct {
	mu   sync.Mutex
	held map[sessionKey]*sessionLock
}

type sessionKey struct {
	scope   memory.Scope
	session string
}

type sessionLock struct {
	token chan struct{} // a channel serves its blocked senders first in, first out
	users int
}

// lock waits for the session's turn. A session with no name needs none: its client holds the history.
func (s *sessionLocks) lock(ctx context.Context, scope memory.Scope, session string) (unlock func(), err error) {
	if session == "" {
		return func() {}, nil
	}
	key := sessionKey{scope, session}
	s.mu.Lock()
	if s.held == nil {
		s.held = map[sessionKey]*sessionLock{}
	}
	l := s.held[key]
	if l == nil {
		l = &sessionLock{token: make(chan struct{}, 1)}
		s.held[key] = l
	}
	l.users++
	s.mu.Unlock()
	leave := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if l.users--; l.users == 0 {
			delete(s.held, key)
		}
	}
	select {
	case l.token <- struct{}{}:
		return func() { <-l.token; leave() }, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

// hostedLease is the longest that review gives way to a turn that was prepared and not recorded.
const hostedLease = time.Minute

// hostedReplies tells the store of the replies that hosts are writing. The zero value is ready for use.
type hostedReplies struct {
	ends sync.Map // by sessionKey: a *func() that ends the reply
}

func (h *hostedReplies) begin(store *memory.Store, key sessionKey) {
	if store == nil {
		return
	}
	end := store.Chat().BeginReply(key.scope.Owner)
	if earlier, ok := h.ends.Swap(key, &end); ok {
		(*earlier.(*func()))()
	}
	time.AfterFunc(hostedLease, func() {
		h.ends.CompareAndDelete(key, &end)
		end()
	})
}

func (h *hostedReplies) end(key sessionKey) {
	if end, ok := h.ends.LoadAndDelete(key); ok {
		(*end.(*func()))()
	}
}
