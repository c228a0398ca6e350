package care

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/companion-go/companion/memory"
)

// A Stream is a [Channel] to listeners in this process, such as the server's event stream. Each message
// goes to one of them: the newest whose view may see it. It is then [Sent], until the listener
// calls [Scheduler.Confirm]. The zero Stream is ready for use, and must not be copied.
type Stream struct {
	mu        sync.Mutex
	listeners []*listener
}

type listener struct {
	view     memory.View
	messages chan Message
	gone     chan struct{}
}

// Listen returns the messages for v, until stop is called. The channel is never closed.
func (s *Stream) Listen(v memory.View) (messages <-chan Message, stop func()) {
	l := &listener{v, make(chan Message), make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, l)
	return l.messages, sync.OnceFunc(func() {
		close(l.gone)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listeners = slices.DeleteFunc(s.listeners, func(o *listener) bool { return o == l })
	})
}

func (s *Stream) all() []*listener {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.listeners)
}

// Reaches reports whether anyone listens for owner.
func (s *Stream) Reaches(owner string) bool {
	return slices.ContainsFunc(s.all(), func(l *listener) bool { return l.view.Scope.Owner == owner })
}

// Deliver implements [Channel].
func (s *Stream) Deliver(ctx context.Context, m Message) (confirmed bool, err error) {
	for _, l := range slices.Backward(s.all()) {
		if !m.VisibleTo(l.view) {
			continue
		}
		select {
		case l.messages <- m:
			return false, nil
		case <-l.gone:
		case <-ctx.Done():
			return false, fmt.Errorf("stream: %w: the listener is not reading", ErrUndelivered)
		}
	}
	return false, fmt.Errorf("stream: %w: no listener may see it", ErrUndelivered)
}
