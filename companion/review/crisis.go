package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/companion-go/companion/internal/safety"
	"github.com/companion-go/companion/memory"
)

const (
	crisisLife  = 24 * time.Hour // older words are history: they get their label, and alarm nobody
	tellTimeout = 3 * time.Second
)

// A Crisis is the same as the engine's, so that one function can be told by both. It holds no message text.
type Crisis = safety.Crisis

// crisis notes that a speaker may harm themselves, and labels their words.
func (b *builder) crisis(p proposal, ss sources) error {
	if ss = b.proofs(p, nil, ss.where(func(s source) bool { return s.Role == memory.User })); len(ss) == 0 {
		return errNoQuote
	}
	b.aside(memory.Op{Op: memory.OpLabel, Content: memory.Content{Labels: memory.Sensitive, Evidence: ss.evidence()}})
	b.crises = append(b.crises, ss...)
	return nil
}

// saveCrises marks the talks, and tells the operator of those that the chat model had not marked.
func (s *session) saveCrises(ctx context.Context, b *builder) (err error) {
	for _, m := range b.crises {
		if s.now().Sub(m.Time) >= crisisLife {
			continue
		}
		c := Crisis{Scope: s.scope, Scene: cmp.Or(m.Scene, memory.MainScene), Session: m.Session, Speaker: m.SpeakerID,
			Persona: m.Persona, Time: m.Time, By: safety.ByReview}
		begins, saveErr := safety.Save(ctx, s.store, c, safety.Mark{At: m.Time, Speaker: m.SpeakerID}, m.Num)
		if err = errors.Join(err, saveErr); begins && s.opts.OnCrisis != nil {
			err = errors.Join(err, s.tellCrisis(ctx, c))
		}
	}
	return err
}

func (s *session) tellCrisis(ctx context.Context, c Crisis) (err error) {
	ctx, cancel := context.WithTimeout(ctx, tellTimeout)
	defer cancel()
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("OnCrisis panicked: %v", p)
		}
	}()
	return s.opts.OnCrisis(ctx, c)
}
