package review

import (
	"context"
	"errors"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/tone"
	"github.com/companion-go/companion/memory"
)

// This file has what review learns that is no memory. A preview saves none of it.

// stopLife is how long a request for no more check-ins can wait for review. An older one is imported history.
const stopLife = 7 * 24 * time.Hour

// stop notes that the owner asked for no more check-ins.
func (b *builder) stop(p proposal, ss sources) error {
	if ss = b.proofs(p, nil, ss); len(ss) == 0 {
		return errNoQuote
	}
	if !b.fiction && ss[0].SpeakerID == "" {
		b.stopped = ss.latest()
	}
	return nil
}

// saveAsides saves what b has noted. Review can do without that.
func (s *session) saveAsides(ctx context.Context, b *builder) {
	if s.rehearsal != nil {
		return
	}
	err := errors.Join(s.saveCrises(ctx, b), s.saveTone(ctx, b))
	if s.now().Sub(b.stopped) < stopLife {
		err = errors.Join(err, talk.Stop(ctx, s.store, s.scope.Owner, b.stopped))
	}
	if err != nil {
		s.log.WarnContext(ctx, "a crisis, the mood or a stop to check-ins is not passed on", "error", err)
	}
}

// judge notes how the owner's own talk went. A story or a group says nothing of that.
func (b *builder) judge(p proposal, ss sources) error {
	name := bare(p.summary)
	if ss = b.proofs(p, nil, ss); !tone.Known(name) {
		return flaw("it names no mood")
	} else if len(ss) == 0 {
		return errNoQuote
	}
	if b.lane == (lane{}) {
		b.tone = &record.Item[tone.Judged]{Value: tone.Judged{Tone: name, At: ss.latest()}}
		for _, s := range ss {
			b.tone.Sources = append(b.tone.Sources, s.Num)
		}
	}
	return nil
}

// saveTone hands the judgement to the persona that took part.
func (s *session) saveTone(ctx context.Context, b *builder) error {
	persona := ""
	for _, m := range b.lines {
		if m.Role == memory.Assistant {
			persona = m.Persona
		}
	}
	if b.tone == nil || persona == "" {
		return nil
	}
	_, err := tone.Records.Update(ctx, s.store, s.scope.View(), persona, func(it *record.Item[tone.Judged]) error {
		if it.Value.At.After(b.tone.Value.At) {
			return record.ErrUnchanged
		}
		it.Value, it.Sources = b.tone.Value, b.tone.Sources
		return nil
	})
	return err
}
