package companion

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	sessionKind = "session"
	sessionLife = 30 * 24 * time.Hour
)

// A sessionState is what keeps the start of a session's prompts the same from turn to turn.
type sessionState struct {
	Language string       `json:"language,omitempty"` // of the built-in persona
	Greeting string       `json:"greeting,omitempty"`
	Start    int64        `json:"start,omitempty"` // the Num of the oldest message that is still sent
	Pinned   bool         `json:"pinned,omitempty"`
	Profile  []pinnedLine `json:"profile,omitempty"`
}

type pinnedLine struct {
	Num  int64  `json:"num"`
	Text string `json:"text"`
}

// A cachedState stands in for the record, which is written after the reply.
type cachedState struct {
	sessionState
	forgets int64
	unsaved bool
}

func stateKey(v memory.View, session string) string {
	sum := sha256.Sum256([]byte(v.Key() + "\n" + session))
	return hex.EncodeToString(sum[:16])
}

// loadState returns the session's state, or a new one.
func (t *turn) loadState(ctx context.Context) (cachedState, error) {
	key := stateKey(t.view, t.session)
	state, cached := t.e.states.Get(key)
	switch {
	case t.session == "":
		return cachedState{}, nil
	case cached && (state.forgets == t.owner.Forgets || t.down != nil):
		return state, nil
	}
	state = cachedState{forgets: t.owner.Forgets}
	err := t.read(ctx, func(ctx context.Context) error {
		r, err := t.e.store.Record(ctx, t.view, sessionKind, key)
		if err != nil {
			return err
		}
		return json.Unmarshal(r.Data, &state.sessionState)
	})
	if errors.Is(err, memory.ErrNotFound) {
		err = nil
	}
	return state, err
}

func (t *turn) keepState(state cachedState) {
	if t.session != "" {
		t.e.states.Add(stateKey(t.view, t.session), state)
	}
}

// storeState writes a session's state later, if it has changed. Its sources take it along when they are forgotten.
func (e *Engine) storeState(v memory.View, session string) {
	key := stateKey(v, session)
	state, ok := e.states.Get(key)
	if !ok || !state.unsaved {
		return
	}
	state.unsaved = false
	e.states.Add(key, state)
	r := memory.Record{Kind: sessionKind, Key: key, Scene: v.Scene, Due: e.opts.Now().Add(sessionLife)}
	for _, line := range state.Profile {
		r.Sources = append(r.Sources, line.Num)
	}
	e.later(v, func(ctx context.Context) error { return e.put(ctx, v, state.forgets, r, state.sessionState) })
}

// speak switches the built-in persona to the session's language, where no setting names one.
func (t *turn) speak(ctx context.Context, state *cachedState, first string) error {
	if !t.builtin || t.setLanguage() != "" {
		return nil
	}
	if state.Language == "" && !plain.Blank(first) {
		state.Language, state.unsaved = string(lang.Of(first)), true
	}
	if state.Language != string(lang.Chinese) {
		return nil
	}
	return t.choose(ctx, state.Language)
}

func (t *turn) env() persona.Env {
	return persona.Env{User: t.owner.Name, Now: t.now, Session: t.session}
}

// Greet returns the persona's greeting if in's session has no messages yet, and else nothing. It calls no
// model and needs no Text. The greeting then opens that session's prompts, but is no part of memory.
func (e *Engine) Greet(ctx context.Context, in Input) (string, error) {
	in.Request = nil
	t, err := e.begin(ctx, in)
	if err != nil || t.passive {
		return "", err
	}
	unlock, err := e.sessions.lock(ctx, t.view.Scope, t.session)
	if err != nil {
		return "", err
	}
	defer unlock()
	// Without memory every chat is a new one, so neither read has to succeed.
	if past, _ := t.stored(ctx, 0, 1); len(past) > 0 {
		return "", nil
	}
	state, _ := t.loadState(ctx)
	state.Greeting, state.unsaved = t.renderer.Greeting(t.env()), true
	t.keepState(state)
	e.storeState(t.view, t.session)
	return state.Greeting, nil
}
