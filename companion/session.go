package companion

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

const (
	sessionRecords record.Kind[sessionState] = "session"
	sessionLife                              = 30 * 24 * time.Hour
)

// A sessionState keeps the start of a session's prompts the same from turn to turn.
type sessionState struct {
	Revision int    `json:"revision,omitempty"` // counts its changes, so that a stale copy never replaces a newer one
	Language string `json:"language,omitempty"` // of the built-in persona
	Greeting string `json:"greeting,omitempty"`
	Start    int64  `json:"start,omitempty"` // the Num of the oldest message that is still sent
	Room     int    `json:"room,omitempty"`  // tokens kept for the standing memory
	Pin      pin    `json:"pin,omitzero"`

	// These are of the cached copy, which stands in for the record until that is written.
	forgets int64
	unsaved bool
	cut     int // how many of a client's messages were left out last time
}

func (s sessionState) changed() sessionState {
	s.Revision, s.unsaved = s.Revision+1, true
	return s
}

// withLanguage fixes the language at that of the conversation's first message.
func (s sessionState) withLanguage(c conversation) sessionState {
	texts := c.userTexts()
	for _, m := range c.newest() {
		texts = append(texts, m.Content())
	}
	if s.Language != "" || len(texts) == 0 || plain.Blank(texts[0]) {
		return s
	}
	s.Language = string(lang.Of(texts[0]))
	return s.changed()
}

// startingAt moves the window on. The prefix changes with it, so this is the time to pin anew.
func (s sessionState) startingAt(num int64) sessionState {
	if num <= s.Start {
		return s
	}
	s.Start, s.Pin = num, pin{}
	return s.changed()
}

// withRoom keeps room for a standing memory of that size, in large steps and never less than before,
// so that a new memory seldom moves the start of the history.
func (s sessionState) withRoom(size, budget int) sessionState {
	step := budget/3 + 1
	s.Room = min(max(s.Room, (size/step+1)*step), budget)
	return s
}

// viewKey returns a short key for a name within a view.
func viewKey(v memory.View, name string) string {
	sum := sha256.Sum256([]byte(v.Key() + "\n" + name))
	return hex.EncodeToString(sum[:16])
}

// loadSession returns the session's state, or a new one.
func (e *Engine) loadSession(ctx context.Context, s setting) (sessionState, error) {
	key := viewKey(s.view, s.session)
	state, cached := e.states.Get(key)
	if s.session == "" || cached && (state.forgets == s.owner.Forgets || s.reads.down != nil) {
		return state, nil
	}
	var stored record.Item[sessionState]
	err := s.reads.do(ctx, func(ctx context.Context) (err error) {
		// The view may no longer see a pinned line. Pinning checks each, and the rest of the state still holds.
		stored, err = sessionRecords.Find(ctx, e.store, s.view.Scope.Everything(), key)
		return err
	})
	stored.Value.forgets = s.owner.Forgets
	return stored.Value, err
}

func (e *Engine) cacheSession(s setting, state sessionState) {
	if s.session != "" {
		e.states.Add(viewKey(s.view, s.session), state)
	}
}

// storeSession writes a session's state later, if it has changed. Its sources take it along when they are forgotten.
func (e *Engine) storeSession(v memory.View, session string) {
	key := viewKey(v, session)
	state, ok := e.states.Get(key)
	if !ok || !state.unsaved {
		return
	}
	state.unsaved = false
	e.states.Add(key, state)
	updateLater(e, sessionRecords, v.Scope.Everything(), state.forgets, key, func(it *record.Item[sessionState]) error {
		if it.Value.Revision >= state.Revision {
			e.states.Remove(key) // another engine came first, and the next turn reads its state
			return record.ErrUnchanged
		}
		it.Value, it.Scene, it.Due, it.Sources = state, v.Scene, e.opts.Now().Add(sessionLife), nil
		for _, line := range state.Pin.Lines {
			it.Sources = append(it.Sources, line.Num)
		}
		return nil
	})
}

// Greet returns the persona's greeting if in's session has no messages yet, and else nothing. It calls no
// model and needs no Text. The greeting then opens that session's prompts, but is no part of memory.
func (e *Engine) Greet(ctx context.Context, in Input) (string, error) {
	in.Request = nil
	s, err := e.resolve(ctx, in)
	if err != nil || s.passive {
		return "", err
	}
	unlock, err := e.sessions.lock(ctx, s.view.Scope, s.session)
	if err != nil {
		return "", err
	}
	defer unlock()
	// Without memory every chat is a new one, so neither read has to succeed.
	if past, _ := e.sessionMessages(ctx, s, 0, 1); len(past) > 0 {
		return "", nil
	}
	state, _ := e.loadSession(ctx, s)
	state.Greeting = s.renderer.Greeting(s.env())
	e.cacheSession(s, state.changed())
	e.storeSession(s.view, s.session)
	return state.Greeting, nil
}

// Greeted returns the greeting that [Engine.Greet] opened in's session with, if it did. It changes nothing.
func (e *Engine) Greeted(ctx context.Context, in Input) (string, error) {
	in.Request = nil
	s, err := e.resolve(ctx, in)
	if err != nil || s.passive {
		return "", err
	}
	state, err := e.loadSession(ctx, s)
	return state.Greeting, err
}
