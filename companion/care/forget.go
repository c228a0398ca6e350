package care

import (
	"context"
	"errors"
	"time"

	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

// requeueDays has the diary entries that a forget took written anew.
func (s *Scheduler) requeueDays(ctx context.Context, u user) error {
	now := s.now(u)
	expiring := ""
	if s.opts.Retention > 0 {
		expiring = now.Add(-s.opts.Retention).Format(time.DateOnly)
	}
	for r, err := range talk.Days.List(ctx, s.store, u.everything(), memory.RecordQuery{}) {
		if err != nil {
			return err
		}
		d := r.Value
		if !d.Written || d.Date <= expiring {
			continue
		}
		version, err := diaryPages.Version(ctx, s.store, r.Scope.View(), r.Key)
		if err == nil && version == 0 {
			r.Due = now
			err = talk.Days.Save(ctx, s.store, &r.Record, talk.Day{Date: d.Date, Persona: d.Persona, Queued: now})
		}
		if err != nil && !errors.Is(err, memory.ErrStale) {
			return err
		}
	}
	return nil
}

// forgetCheckIns forgets the stored check-ins that were written from something forgotten.
func (s *Scheduler) forgetCheckIns(ctx context.Context, u user) error {
	letters, err := s.letters(ctx, u.everything(), "")
	for _, l := range letters {
		if err == nil && l.Value.Status == Confirmed {
			err = s.forgetCheckIn(ctx, l.Value)
		}
	}
	return err
}

func (s *Scheduler) forgetCheckIn(ctx context.Context, l Letter) error {
	v := l.Scope.View()
	text, err := s.textOf(ctx, l.Scope.Everything(), l.ID)
	if err != nil {
		return err
	}
	said, err := s.store.Message(ctx, v, Session, l.ID)
	if err == nil && text == "" && said.State == memory.Live {
		_, err = s.store.Forget(ctx, v, memory.Target{Messages: []memory.MessageRef{{Session: Session, ID: l.ID}}})
	}
	return unlessGone(err)
}
