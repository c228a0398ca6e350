package api

import (
	"context"
	"errors"
	"time"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

// replyScan is how many messages after one are searched for its reply.
const replyScan = 16

// awaitTurn waits until no other request with the message's id is under way. The caller calls done.
func (b *Backend) awaitTurn(ctx context.Context, in chatRequest) (done func(), err error) {
	key, mine := [2]string{in.Session, in.ID}, make(chan struct{})
	for {
		other, busy := b.turns.LoadOrStore(key, mine)
		if !busy {
			return func() { b.turns.Delete(key); close(mine) }, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// flushBriefly has the newest turns written. The older ones can be read without it, so it does not wait long.
func (b *Backend) flushBriefly(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	_ = b.Engine.Flush(ctx)
}

// answered returns the stored answer to a message that comes again. In any doubt the engine decides, which never
// stores an id twice.
func (b *Backend) answered(c *httpx.Call, in chatRequest) (chatResult, bool) {
	if b.Store == nil {
		return chatResult{}, false
	}
	ctx, cancel := context.WithTimeout(c, 3*time.Second)
	defer cancel()
	said, err := b.Store.Message(ctx, c.View, in.Session, in.ID)
	if err != nil || said.Text != in.Text {
		return chatResult{}, false
	}
	for m, err := range b.Store.Messages(ctx, c.View, memory.MessageQuery{Session: said.Session, After: said.Num, Limit: replyScan}) {
		if err == nil && m.Role == memory.Assistant && m.Parent == said.ID {
			b.flushBriefly(ctx)
			trace, err := b.Engine.TraceOf(ctx, c.View, m.Num)
			return chatResult{Text: m.Text, Session: m.Session, Persona: m.Persona, Trace: trace.ID, Risk: trace.Risk},
				err == nil || errors.Is(err, memory.ErrNotFound)
		}
	}
	return chatResult{}, false
}
