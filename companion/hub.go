package companion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

// A Hub is a memory that the engine shares with other programs; package hub has the client for
// `companion serve`. Groups, stories, personas with their own memory and restricted views never use it.
type Hub interface {
	// Recall returns what the hub holds on query, worded for a model. A reply waits for it, so it must give up quickly.
	Recall(ctx context.Context, owner, query string) (string, error)
	// Ingest stores messages. After an error it gets the same ones again.
	Ingest(ctx context.Context, owner string, messages []memory.Message) error
}

const (
	maxUnshared = 5000
	shareRetry  = 15 * time.Second
)

// unshared holds the messages that the hub has yet to get.
type unshared struct {
	sending sync.Mutex

	mu       sync.Mutex
	messages map[string][]memory.Message // by owner
	count    int
	failure  error
	retryAt  time.Time
}

// shares reports whether a turn may use the hub, which knows nothing of its view's limits.
func (e *Engine) shares(turn TurnInfo) bool {
	v := turn.View
	return e.opts.Hub != nil && !turn.Fiction && v.Deny == 0 && len(v.Scenes) == 0 &&
		!strings.HasSuffix(v.Scope.Pool, memory.PersonaPool(v.Persona))
}

// hubNote returns what the hub holds on the message.
func (e *Engine) hubNote(ctx context.Context, q NoteQuery) (Note, error) {
	if !e.shares(q.TurnInfo) || plain.Blank(q.Text) {
		return Note{}, nil
	}
	text, err := e.opts.Hub.Recall(ctx, q.View.Scope.Owner, q.Text)
	return Note{Text: text, Detail: "asked"}, err
}

// hubHook queues an exchange for the hub.
func (e *Engine) hubHook(_ context.Context, x Exchange) error {
	saved := x.Messages
	if len(saved) == 0 || !e.shares(x.TurnInfo) {
		return nil
	}
	u := &e.unshared
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.count+len(saved) > maxUnshared {
		return errors.New("the exchange is not sent to the hub, for too many wait already")
	}
	if u.messages == nil {
		u.messages = map[string][]memory.Message{}
	}
	owner := x.View.Scope.Owner
	u.messages[owner], u.count = append(u.messages[owner], saved...), u.count+len(saved)
	return nil
}

// flushHub sends what is queued. A hub that is down is no error: [Engine.Health] shows it, and the messages wait.
func (e *Engine) flushHub(ctx context.Context) {
	u := &e.unshared
	if e.opts.Hub == nil || !u.sending.TryLock() {
		return
	}
	defer u.sending.Unlock()
	for {
		owner, messages := u.next(e.opts.Now())
		if len(messages) == 0 {
			return
		}
		current, err := e.stillStored(ctx, owner, messages)
		if err == nil && len(current) > 0 {
			err = e.opts.Hub.Ingest(ctx, owner, current)
		}
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			e.opts.Logger.Warn("the hub did not take the newest messages", "error", err)
		}
		u.settle(owner, len(messages), err, e.opts.Now())
	}
}

func (u *unshared) next(now time.Time) (string, []memory.Message) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if now.Before(u.retryAt) {
		return "", nil
	}
	for owner, messages := range u.messages {
		return owner, slices.Clone(messages)
	}
	return "", nil
}

// settle notes how sending an owner's first n messages ended.
func (u *unshared) settle(owner string, n int, err error, now time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.failure = err; err != nil && !refused(err) {
		u.retryAt = now.Add(shareRetry)
		return
	}
	if u.messages[owner], u.count = u.messages[owner][n:], u.count-n; len(u.messages[owner]) == 0 {
		delete(u.messages, owner)
	}
}

// problem says why the hub lacks messages, or returns "".
func (u *unshared) problem() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.failure == nil {
		return ""
	}
	return fmt.Sprintf("messages waiting for the hub: %d (%s)", u.count, reason(u.failure))
}

// stillStored returns the messages as they are now, without those replaced or forgotten since they were queued.
func (e *Engine) stillStored(ctx context.Context, owner string, messages []memory.Message) (current []memory.Message, err error) {
	if e.store == nil {
		return messages, nil
	}
	nums := make([]int64, len(messages))
	for i, m := range messages {
		nums[i] = m.Num
	}
	stored, _, err := e.store.Index().Fetch(ctx, memory.Scope{Owner: owner}.Everything(), nums)
	for _, num := range nums {
		if m, ok := stored[num]; ok {
			current = append(current, m)
			delete(stored, num) // a regenerated turn queues the user's message again
		}
	}
	return current, err
}
