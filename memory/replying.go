package memory

import (
	"context"
	"errors"
	"sync"
)

// ErrReplying is the cause with which a context from [Chat.WhileQuiet] ends.
var ErrReplying = errors.New("a reply is being written")

// replies lets background work in this process give way to live turns.
type replies struct {
	mu       sync.Mutex
	writing  map[string]int // by owner, and in all under ""
	watchers map[*context.CancelCauseFunc]string
}

// BeginReply notes that this process is writing a reply to owner, until end is called.
func (c Chat) BeginReply(owner string) (end func()) {
	c.store.replies.count(owner, 1)
	return sync.OnceFunc(func() { c.store.replies.count(owner, -1) })
}

func (r *replies) count(owner string, step int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.writing == nil {
		r.writing = map[string]int{}
	}
	for _, key := range []string{owner, ""} {
		if r.writing[key] += step; r.writing[key] == 0 {
			delete(r.writing, key)
		}
	}
	for cancel, watched := range r.watchers {
		if r.writing[watched] > 0 {
			(*cancel)(ErrReplying)
		}
	}
}

// Replying reports whether this process is writing a reply to owner or, if owner is empty, to anyone.
func (c Chat) Replying(owner string) bool {
	c.store.replies.mu.Lock()
	defer c.store.replies.mu.Unlock()
	return c.store.replies.writing[owner] > 0
}

// WhileQuiet returns a context that ends, with cause [ErrReplying], as soon as [Chat.Replying] is true for owner.
func (c Chat) WhileQuiet(ctx context.Context, owner string) (context.Context, context.CancelFunc) {
	r := &c.store.replies
	ctx, cancel := context.WithCancelCause(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.writing[owner] > 0 {
		cancel(ErrReplying)
	}
	if r.watchers == nil {
		r.watchers = map[*context.CancelCauseFunc]string{}
	}
	r.watchers[&cancel] = owner
	return ctx, func() {
		cancel(nil)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.watchers, &cancel)
	}
}
