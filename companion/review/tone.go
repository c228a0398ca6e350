package review

import (
	"context"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/tone"
	"github.com/companion-go/companion/memory"
)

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

// saveTone hands the judgement to the persona that took part. Review can do without that.
func (s *session) saveTone(ctx context.Context, b *builder) {
	persona := ""
	for _, m := range b.lines {
		if m.Role == memory.Assistant {
			persona = m.Persona
		}
	}
	if b.tone == nil || persona == "" || s.rehearsal != nil {
		return
	}
	_, err := tone.Records.Update(ctx, s.store, s.scope.View(), persona, func(it *record.Item[tone.Judged]) error {
		if it.Value.At.After(b.tone.Value.At) {
			return record.ErrUnchanged
		}
		it.Value, it.Sources = b.tone.Value, b.tone.Sources
		return nil
	})
	if err != nil {
		s.log.WarnContext(ctx, "the mood is not corrected", "error", err)
	}
}
