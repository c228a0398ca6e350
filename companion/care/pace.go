package care

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

// The outbox's records, and their keys. A restore leaves that kind as it is and an export leaves
// it out, so neither turns check-ins on again, undoes a "stop" or repeats a message.
const (
	outboxRecords record.Kind[[]byte] = "outbox"
	paceRecords                       = record.Kind[pace](outboxRecords)
	letterRecords                     = record.Kind[Letter](outboxRecords)
	textRecords                       = record.Kind[string](outboxRecords)

	paceKey      = "pace"
	letterPrefix = "message/" // what became of a message; it holds no words
	textPrefix   = "text/"    // its words, which go with what they were written from
)

const (
	lull      = time.Hour // the user has been silent at least this long
	keptSends = 2 * maxDailyCap
)

// backOff is the wait after the first and the second unanswered message. After the third, it lasts until the user writes.
var backOff = [...]time.Duration{2 * day, 5 * day}

// A pace is all that decides when an owner may be written to. It is one record, so
// of several schedulers only the one that swaps it gets to send.
type pace struct {
	Settings
	Since   time.Time `json:"since,omitzero"`   // when check-ins were turned on
	Stopped time.Time `json:"stopped,omitzero"` // when the user asked for them to stop
	Cursor  int64     `json:"cursor,omitempty"` // the Num of the last message that was read
	Heard   time.Time `json:"heard,omitzero"`   // when the user last wrote
	Forgets int64     `json:"forgets"`          // the owner's count, as it was when forgetting was last followed up

	Sends  []time.Time          `json:"sends,omitempty"`  // the latest messages that may have arrived
	Raised map[string]time.Time `json:"raised,omitempty"` // the topics that have had their turn

	Rest     time.Time `json:"rest,omitzero"` // after a failure or a pass, nothing is tried before this
	Failures int       `json:"failures,omitempty"`
	Strikes  int       `json:"strikes,omitempty"` // unusable answers in a row
	Problem  string    `json:"problem,omitempty"`
	Draft    *draft    `json:"draft,omitempty"`

	record *memory.Record
}

// A draft names a message that failed, and can be tried again without a model call.
type draft struct {
	ID    string    `json:"id"`
	Topic string    `json:"topic"`
	Time  time.Time `json:"time"`
}

func (s *Scheduler) loadPace(ctx context.Context, u user) (*pace, error) {
	r, err := paceRecords.Find(ctx, s.store, u.everything(), paceKey)
	return s.paceOf(&r), err
}

// paceOf returns the pace in r, with the defaults if r is new.
func (s *Scheduler) paceOf(r *record.Item[pace]) *pace {
	if r.Version == 0 {
		r.Value, r.Due = pace{Settings: defaultSettings(), Forgets: -1}, s.opts.Now()
	}
	r.Value.record = &r.Record
	return &r.Value
}

func (s *Scheduler) savePace(ctx context.Context, p *pace) error {
	return paceRecords.Save(ctx, s.store, p.record, *p)
}

// updatePace changes the pace, and tries again if another writer came between.
func (s *Scheduler) updatePace(ctx context.Context, u user, change func(*pace) error) error {
	_, err := paceRecords.Update(ctx, s.store, u.everything(), paceKey, func(r *record.Item[pace]) error {
		return change(s.paceOf(r))
	})
	return err
}

// fromOwner reports whether m is something that the owner wrote, and not an import.
func fromOwner(m memory.Message, now time.Time) bool {
	return m.Origin == memory.Human && m.SpeakerID == "" && m.Review != memory.Held && m.Time.Before(now.Add(day))
}

// restartPace starts check-ins afresh.
func (s *Scheduler) restartPace(ctx context.Context, u user, p *pace) error {
	now := s.opts.Now()
	p.Since, p.Stopped, p.Rest, p.Failures, p.Problem = now, time.Time{}, time.Time{}, 0, ""
	for m, err := range s.store.Messages(ctx, u.everything(), memory.MessageQuery{Newest: true, AllStates: true, Limit: 1}) {
		if err != nil {
			return err
		}
		p.Cursor = m.Num
	}
	for m, err := range s.store.Messages(ctx, u.everything(), memory.MessageQuery{ByTime: true, Newest: true, Since: now.Add(-fadesAfter)}) {
		if err != nil {
			return err
		}
		if fromOwner(m, now) {
			p.Heard = m.Time
			break
		}
	}
	return nil
}

// readNewMessages reads what the owner has written since it last did, and obeys a "stop".
func (s *Scheduler) readNewMessages(ctx context.Context, u user, p *pace) error {
	if !p.Enabled {
		return nil
	}
	if stop, err := talk.Stops.Find(ctx, s.store, memory.Scope{Owner: u.everything().Scope.Owner}.View(), talk.StopKey); err != nil {
		return err
	} else if stop.Version != 0 {
		p.Enabled, p.Stopped = false, stop.Value
	}
	now := s.opts.Now()
	for m, err := range s.store.Messages(ctx, u.everything(), memory.MessageQuery{After: p.Cursor}) {
		if err != nil {
			return err
		}
		if p.Cursor = m.Num; !fromOwner(m, now) {
			continue
		}
		if m.Time.After(p.Heard) {
			p.Heard = m.Time
		}
		if !m.Fiction && !m.Time.Before(p.Since.Truncate(time.Second)) && asksToStop(m.Text) {
			p.Enabled, p.Stopped = false, m.Time
		}
	}
	return nil
}

func (p *pace) unanswered() (n int) {
	for _, t := range p.Sends {
		if !t.Before(p.Heard) && !t.Before(p.Since) {
			n++
		}
	}
	return n
}

func (p *pace) sentOn(now time.Time) (n int) {
	for _, t := range p.Sends {
		if t.In(now.Location()).Format(time.DateOnly) == now.Format(time.DateOnly) {
			n++
		}
	}
	return n
}

// countSend enters a message that is about to leave.
func (p *pace) countSend(topic string, now time.Time) {
	p.Sends = append(p.Sends[max(len(p.Sends)-keptSends+1, 0):], now)
	p.markRaised(topic, now)
}

// uncountSend takes that back, for a message that certainly did not arrive.
func (p *pace) uncountSend(topic string, at time.Time) {
	p.Sends = slices.DeleteFunc(p.Sends, at.Equal)
	delete(p.Raised, topic)
}

func (p *pace) markRaised(topic string, now time.Time) {
	if p.Raised == nil {
		p.Raised = map[string]time.Time{}
	}
	maps.DeleteFunc(p.Raised, func(_ string, at time.Time) bool { return now.Sub(at) > raisedFor })
	p.Raised[topic], p.Strikes = now, 0
}

func (p *pace) fail(now time.Time, problem string) {
	p.Failures++
	p.Rest, p.Problem = now.Add(pause(p.Failures)), problem
}

// A Wait is a reason not to speak.
type Wait string

// The reasons. The first that holds is given.
const (
	WaitStopped    Wait = "stopped" // the user asked for no more messages
	WaitOff        Wait = "off"
	WaitUnanswered Wait = "unanswered"  // three messages got no answer; it waits for the user
	WaitBackingOff Wait = "backing_off" // two days after one unanswered message, five after two
	WaitDailyCap   Wait = "daily_cap"
	WaitQuietHours Wait = "quiet_hours"
	WaitTalking    Wait = "talking"  // the user wrote within the hour, or review has yet to read it
	WaitRetrying   Wait = "retrying" // the model or every channel failed
	WaitPaused     Wait = "paused"   // for three days after a crisis
	WaitNothing    Wait = "nothing_to_say"
	WaitNoModel    Wait = "no_model"
	WaitNoChannel  Wait = "no_channel"
)

// wait returns why nothing may be sent at now, which is in the owner's zone, and until when, if that is known.
func (p *pace) wait(now time.Time) (Wait, time.Time) {
	unanswered := p.unanswered()
	var backedOff time.Time
	if unanswered > 0 && unanswered <= len(backOff) {
		backedOff = p.Sends[len(p.Sends)-1].Add(backOff[unanswered-1])
	}
	landed := now.Add(deliverTimeout) // a slow delivery must not reach into the quiet hours either
	switch {
	case !p.Enabled && !p.Stopped.IsZero():
		return WaitStopped, time.Time{}
	case !p.Enabled:
		return WaitOff, time.Time{}
	case unanswered > len(backOff):
		return WaitUnanswered, time.Time{}
	case now.Before(backedOff):
		return WaitBackingOff, backedOff
	case p.sentOn(now) >= p.DailyCap:
		return WaitDailyCap, time.Date(now.Year(), now.Month(), now.Day()+1, 0, 0, 0, 0, now.Location())
	case p.quiet(now):
		return WaitQuietHours, p.awake(now)
	case p.quiet(landed):
		return WaitQuietHours, p.awake(landed)
	case now.Before(p.Heard.Add(lull)):
		return WaitTalking, p.Heard.Add(lull)
	case now.Before(p.Rest) && p.Failures > 0:
		return WaitRetrying, p.Rest
	case now.Before(p.Rest):
		return WaitNothing, p.Rest
	}
	return "", time.Time{}
}
