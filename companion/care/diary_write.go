package care

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/refusal"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

// writeDay writes the entry of a day that is due, or puts it off.
func (s *Scheduler) writeDay(ctx context.Context, due record.Item[talk.Day]) error {
	r, d := due.Record, due.Value
	u, err := s.user(ctx, r.Scope.View())
	if err != nil {
		return err
	}
	now := s.now(u)
	again := func(due time.Time) error {
		r.Due = due
		return talk.Days.Save(ctx, s.store, &r, d)
	}
	version, err := diaryPages.Version(ctx, s.store, r.Scope.View(), r.Key)
	if err != nil {
		return err
	}
	if d.Written = version != 0; d.Written || s.opts.NoDiary || d.Strikes >= maxStrikes || now.Sub(d.Queued) > fadesAfter {
		return again(time.Time{})
	}
	said, unread, err := s.dayOf(ctx, r.Scope, d)
	switch {
	case err != nil:
		return err
	case s.model == nil, unread && (s.opts.ReviewedOnly || now.Sub(d.Queued) < reviewWait):
		return again(now.Add(lookOff))
	case len(said) == 0:
		return again(time.Time{})
	}
	if err := again(now.Add(callTimeout + lookOn)); err != nil { // keeps other schedulers off
		return err
	}
	tr := s.newTrace(u, place{r.Scope, said[0].Scene, d.Persona}, "diary", fmt.Sprintf("%s; messages: %d", d.Date, len(said)))
	switch err := s.writeEntry(ctx, u, r, d, said, tr); {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, memory.ErrReplying):
		return again(now.Add(lookOn))
	case err != nil:
		if d.Tries++; errors.Is(err, errUnusable) {
			d.Strikes++
		}
		r.Due = now.Add(pause(d.Tries))
	default:
		d.Written, r.Due = true, time.Time{}
	}
	if err := talk.Days.Save(ctx, s.store, &r, d); err != nil {
		return err
	}
	// The owner's pace is what follows up a forget, so there has to be one.
	return errors.Join(s.storeTrace(ctx, tr), s.ensurePace(ctx, u))
}

func (s *Scheduler) ensurePace(ctx context.Context, u user) error {
	p, err := s.loadPace(ctx, u)
	if err != nil || p.record.Version != 0 {
		return err
	}
	if err = s.savePace(ctx, p); errors.Is(err, memory.ErrStale) {
		return nil // another has just made it
	}
	return err
}

// dayOf returns what the model is shown of a day, and whether review has yet to read some of it.
func (s *Scheduler) dayOf(ctx context.Context, scope memory.Scope, d talk.Day) (said []memory.Message, unread bool, err error) {
	date, err := time.Parse(time.DateOnly, d.Date)
	if err != nil {
		return nil, false, err
	}
	bounds, err := sight.Binding(ctx, s.store, scope.View(), "")
	if err != nil {
		return nil, false, err
	}
	// Each message keeps its own offset, so its date holds even if the user has changed zones since.
	q := memory.MessageQuery{ByTime: true, Since: date.Add(-15 * time.Hour), Until: date.Add(day + 13*time.Hour)}
	for m, err := range s.store.Messages(ctx, scope.View(), q) {
		if err != nil {
			return nil, false, err
		}
		if !talk.Personal(m) || talk.Key(m) != d.Date+" "+d.Persona || m.Review == memory.Held || m.Review == memory.SetAside && s.opts.ReviewedOnly {
			continue
		}
		unread = unread || m.Review == memory.Waiting
		if ok, err := bounds.Free(ctx, s.store, scope.View(), m); err != nil {
			return nil, false, err
		} else if ok {
			m.Text = tokens.Head(m.Text, 3*lineTokens)
			said = append(said, m)
		}
		if len(said) == dayScan {
			break
		}
	}
	return fullest(said, min(dayTokens, cmp.Or(s.opts.Context/3, dayTokens))), unread, nil
}

func lineCost(m memory.Message) int {
	const frame = 10 // the time and the quotation marks
	return min(tokens.Count(prompt.Stored(m)), lineTokens) + frame
}

// fullest keeps the longest messages that fit in budget, in their order: short ones are mostly "ok" and "haha".
func fullest(said []memory.Message, budget int) (kept []memory.Message) {
	for _, m := range slices.SortedStableFunc(slices.Values(said), func(a, b memory.Message) int { return lineCost(b) - lineCost(a) }) {
		if c := lineCost(m); c <= budget || kept == nil {
			kept, budget = append(kept, m), budget-c
		}
	}
	slices.SortFunc(kept, func(a, b memory.Message) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Num, b.Num)) })
	return kept
}

// A message of up to shortAnswer tokens may mean little without its question. At most maxAsked of those are shown.
const (
	shortAnswer = 12
	maxAsked    = 8
)

// questionsBefore returns, by the Num of each short message, the companion's question that it answers. A reply tends
// to repeat what it replies to, so that too must be among said.
func (s *Scheduler) questionsBefore(
	ctx context.Context, scope memory.Scope, said []memory.Message, bounds sight.Boundaries,
) (map[int64]memory.Message, error) {
	asked := map[int64]memory.Message{}
	for i, m := range said {
		if m.Parent == "" || tokens.Count(m.Text) > shortAnswer || len(asked) == maxAsked {
			continue
		}
		q, err := s.store.Message(ctx, scope.View(), m.Session, m.Parent)
		if err := unlessGone(err); err != nil {
			return nil, err
		}
		follows := func(before memory.Message) bool { return before.Session == q.Session && before.ID == q.Parent }
		if q.Role != memory.Assistant || q.State != memory.Live || !question.MatchString(q.Text) || !slices.ContainsFunc(said[:i], follows) {
			continue
		}
		if ok, err := bounds.Free(ctx, s.store, scope.View(), q); err != nil {
			return nil, err
		} else if ok {
			asked[m.Num] = q
		}
	}
	return asked, nil
}

// maxCuts is how often a day is halved for a provider that refuses it, perhaps for its length.
const maxCuts = 3

func (s *Scheduler) writeEntry(ctx context.Context, u user, of memory.Record, d talk.Day, said []memory.Message, tr *trace) error {
	l := languageOf(said)
	who, err := s.speaker(ctx, u, place{of.Scope, said[0].Scene, d.Persona}, l, tr)
	if err != nil {
		return err
	}
	asked, err := s.questionsBefore(ctx, of.Scope, said, who.sore.bounds)
	if err != nil {
		return err
	}
	var p page
	for cuts := 0; ; cuts++ {
		err = s.ask(ctx, u, diaryRequest(who, dayTold{said, asked, s.local || d.Strikes > 0}, l), tr, func(answer string) (err error) {
			if p, err = readPage(answer, said, who.user, l); err == nil && who.sore.bounds.Named(p.Text) {
				err = unusable("it names what is not to be brought up")
			}
			return err
		})
		if !errors.Is(err, refusal.ErrContent) || len(said) == 1 || cuts == maxCuts {
			break
		}
		tr.Stages[len(tr.Stages)-1].Status = degraded
		half := 0
		for _, m := range said {
			half += lineCost(m) / 2
		}
		said = fullest(said, half)
	}
	if errors.Is(err, errUnusable) && d.Strikes == maxStrikes-1 {
		p, err = plainPage(said, l), nil
		last := &tr.Stages[len(tr.Stages)-1]
		last.Status, last.Reason = degraded, last.Reason+"; the entry quotes the user instead"
	}
	if err != nil {
		return err
	}
	if who.sore.all().Named(p.Next) {
		p.Next = ""
	}
	r := memory.Record{Scope: of.Scope, Key: of.Key, Sources: who.known.DrawnOn(p.Text + "\n" + p.Next)}
	for _, m := range said {
		if r.Sources = append(r.Sources, m.Num); asked[m.Num].Num != 0 {
			r.Sources = append(r.Sources, asked[m.Num].Num)
		}
	}
	r.Forgets = &u.Forgets // a forget that only cut a passage leaves its message among the sources
	if err = diaryPages.Save(ctx, s.store, &r, p); err != nil {
		tr.add(stage{Name: "save", Status: failed, Reason: reason(err)})
	}
	return err
}
