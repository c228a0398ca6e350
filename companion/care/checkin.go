package care

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/safety"
	"github.com/companion-go/companion/memory"
)

const (
	lookOn     = 5 * time.Minute  // between two looks at an owner who has check-ins on
	lookOff    = 15 * time.Minute // and at one who has not, for what has been forgotten
	reviewWait = 6 * time.Hour    // the longest that review is waited for
	afterPass  = 6 * time.Hour    // the rest after the model chose not to speak
	draftFresh = 6 * time.Hour    // a failed message is sent as it was for this long, on the same day
	maxStrikes = 3                // unusable answers, after which a topic or a day is given up
)

// State says how an owner's check-ins stand.
type State struct {
	Settings
	Stopped    time.Time `json:"stopped,omitzero"` // when the user said "stop messaging me", which turned them off
	Zone       string    `json:"zone"`             // in which the quiet hours and the day are reckoned
	SentToday  int       `json:"sent_today"`
	Unanswered int       `json:"unanswered"`
	Waiting    Wait      `json:"waiting"`           // why it does not speak now; empty if it is about to
	Until      time.Time `json:"until,omitzero"`    // when that reason ends, if it is known
	Problem    string    `json:"problem,omitempty"` // why the last try failed
}

// State returns how the check-ins of v's owner stand. It calls no model, and changes nothing.
func (s *Scheduler) State(ctx context.Context, v memory.View) (state State, err error) {
	u, err := s.user(ctx, v)
	if err != nil {
		return state, err
	}
	p, err := s.loadPace(ctx, u)
	if err == nil {
		err = s.readNewMessages(ctx, u, p)
	}
	if err != nil {
		return state, fmt.Errorf("read check-ins: %w", err)
	}
	now := s.now(u)
	state = State{Settings: p.Settings, Stopped: p.Stopped, Zone: u.zone.String(), SentToday: p.sentOn(now), Unanswered: p.unanswered()}
	if u.zone == time.Local {
		state.Zone = now.Format("UTC-07:00")
	}
	if p.Enabled {
		state.Problem = p.Problem
	}
	if _, state.Waiting, state.Until, err = s.topicOrWait(ctx, u, p, now); !state.Until.IsZero() {
		state.Until = state.Until.In(u.zone)
	}
	if state.Waiting == WaitPaused && (v.Deny != 0 || len(v.Scenes) > 0) {
		state.Waiting, state.Until = WaitNothing, time.Time{} // a limited view is not to learn of a crisis
	}
	return state, err
}

// topicOrWait returns what to speak of now, or why not to.
func (s *Scheduler) topicOrWait(
	ctx context.Context, u user, p *pace, now time.Time,
) (_ *topic, why Wait, until time.Time, err error) {
	if why, until = p.wait(now); why != "" {
		return nil, why, until, nil
	}
	if end, err := safety.PausedUntil(ctx, s.store, u.id); err != nil || now.Before(end) {
		return nil, WaitPaused, end, err
	}
	// What they said last may end a thread or move its date.
	unread := memory.MessageQuery{Review: memory.Waiting, Since: now.Add(-reviewWait), Limit: recentScan}
	for m, err := range s.store.Messages(ctx, u.everything(), unread) {
		if err != nil || fromOwner(m, now) {
			return nil, WaitTalking, until, err
		}
	}
	t, err := s.nextTopic(ctx, u, p, now)
	switch {
	case t == nil || err != nil:
		return nil, WaitNothing, until, err
	case s.model == nil:
		return nil, WaitNoModel, until, nil
	case !s.Reaches(u.id):
		return nil, WaitNoChannel, until, nil
	}
	return t, "", until, nil
}

// channels returns those that reach owner now.
func (s *Scheduler) channels(owner string) []Channel {
	return slices.DeleteFunc(slices.Clone(s.opts.Channels), func(c Channel) bool {
		present, ok := c.(interface{ Reaches(owner string) bool })
		return ok && !present.Reaches(owner)
	})
}

// handleOutbox deals with a due record of the outbox: an owner's pace, or a message that has been kept long enough.
func (s *Scheduler) handleOutbox(ctx context.Context, r record.Item[[]byte]) error {
	if r.Key != paceKey {
		return s.discard(ctx, r.Record)
	}
	u, err := s.user(ctx, r.Scope.View())
	if err != nil {
		return err
	}
	p, err := s.loadPace(ctx, u)
	if err != nil || p.record.Version != r.Version { // another scheduler has taken it
		return err
	}
	// This comes first, for a "stop" can be forgotten too.
	if err := s.readNewMessages(ctx, u, p); err != nil {
		return err
	}
	now := s.now(u)
	why, _ := p.wait(now)
	unreached := why == "" && !s.Reaches(u.id)
	if unreached && p.Forgets == u.Forgets && len(s.opts.Channels) > 0 && now.Sub(r.Due) < lookOn {
		return nil // it stays due a while, for another server that has a listener
	}
	if p.Forgets != u.Forgets {
		if err := errors.Join(s.requeueDays(ctx, u), s.forgetCheckIns(ctx, u)); err != nil {
			return err
		}
		p.Forgets = u.Forgets
	}
	var t *topic
	if !unreached {
		t, _, _, err = s.topicOrWait(ctx, u, p, now)
	}
	switch {
	case t != nil:
		p.record.Due = now.Add(callTimeout + lookOn) // keeps other schedulers off
	case p.Enabled:
		p.record.Due = now.Add(lookOn)
	default:
		p.record.Due = now.Add(lookOff)
	}
	if err := errors.Join(err, s.savePace(ctx, p)); t == nil || err != nil {
		return err
	}
	return s.checkIn(ctx, u, p, t)
}

// checkIn writes a message on t and sends it, if the model wants to and nothing has come between.
func (s *Scheduler) checkIn(ctx context.Context, u user, p *pace, t *topic) error {
	tr := s.newTrace(u, t.place, "care", "about: "+string(t.about))
	m, written, err := s.compose(ctx, u, p, t, tr)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	now := s.now(u)
	p.record.Due = now.Add(lookOn)
	switch {
	case errors.Is(err, memory.ErrReplying):
		return s.savePace(ctx, p)
	case err != nil:
		if p.fail(now, reason(err)); errors.Is(err, errUnusable) {
			if p.Strikes++; p.Strikes >= maxStrikes {
				p.markRaised(t.key, now)
			}
		}
	case m.Text == "":
		p.markRaised(t.key, now)
		p.Rest, p.Failures, p.Problem = now.Add(afterPass), 0, ""
		tr.add(stage{Name: "delivery", Status: skipped, Reason: "it chose not to speak"})
	default:
		m.Time = now
		return s.send(ctx, u, p, t, m, written, tr)
	}
	return s.finish(ctx, p, tr)
}

// finish ends a check-in that sent nothing.
func (s *Scheduler) finish(ctx context.Context, p *pace, tr *trace) error {
	if err := s.savePace(ctx, p); err != nil {
		return err
	}
	return s.storeTrace(ctx, tr)
}

// compose returns the message on t and when it was written. It has no text if the model chose not to speak.
func (s *Scheduler) compose(ctx context.Context, u user, p *pace, t *topic, tr *trace) (m Message, written time.Time, err error) {
	now := s.now(u)
	l := t.language(u, s.opts.Language)
	who, err := s.speaker(ctx, u, t.place, l, tr)
	if err != nil {
		return m, now, err
	}
	t.known = who.known
	m = Message{ID: tr.ID, Scope: t.scope, Scene: t.scene, Persona: t.persona, Name: who.name, About: t.about}
	_, m.Labels = t.sources()
	if d := p.Draft; d != nil && d.Topic == t.key && d.Time.After(p.Heard) && now.Sub(d.Time) < draftFresh && d.Time.In(u.zone).Day() == now.Day() {
		if m.Text, err = s.textOf(ctx, t.scope.Everything(), d.ID); m.Text != "" || err != nil {
			m.ID = d.ID
			return m, d.Time, err
		}
	}
	err = s.ask(ctx, u, checkInRequest(who, t, l, now), tr, func(answer string) (err error) {
		m.Text, err = readCheckIn(answer, t, l)
		return err
	})
	return m, now, err
}
