package companion

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

const (
	recentScan     = 48 // the newest messages that are read for the gap and for other sessions
	openingTurns   = 2  // a session is new for this many turns
	maxElsewhere   = 3
	elsewhereAge   = 14 * 24 * time.Hour
	maxThreads     = 5
	threadScan     = 100
	threadAge      = 30 * 24 * time.Hour // an open thread is left alone this long after its date
	threadInterval = 3 * time.Hour       // a pause this long brings up the threads again
)

// Continuity is what a new session is told of the earlier ones.
type Continuity struct {
	Recent  []memory.Message `json:"recent"`  // the speaker's last messages in other sessions, oldest first
	Threads []memory.Memory  `json:"threads"` // what is still open in their life
	Agenda  []memory.Memory  `json:"agenda"`  // what the companion itself meant to do
}

// Continuity returns what in's session would be told if it began now. It needs no Text, and changes nothing.
func (e *Engine) Continuity(ctx context.Context, in Input) (Continuity, error) {
	in.Request = nil
	c := Continuity{Recent: []memory.Message{}, Threads: []memory.Memory{}, Agenda: []memory.Memory{}}
	t, err := e.begin(ctx, in)
	if err != nil || t.passive || t.card.MemoryOnly || e.opts.NoContinuity {
		return c, err
	}
	t.session = in.Session // with none named, the default session is an earlier one too
	recent, err := t.loadRecent(ctx)
	if err != nil {
		return c, err
	}
	messages, err := t.elsewhere(ctx, recent)
	if err != nil {
		return c, err
	}
	for _, m := range messages {
		m.Text = secret.Mask(m.Text)
		c.Recent = append(c.Recent, m)
	}
	threads, err := t.threads(ctx)
	for _, m := range threads {
		if m.Subject == memory.AboutCompanion {
			c.Agenda = append(c.Agenda, m)
		} else {
			c.Threads = append(c.Threads, m)
		}
	}
	return c, err
}

// recentTalk is the human's newest messages in all sessions of a view.
type recentTalk struct {
	last      time.Time        // when the speaker last wrote
	elsewhere []memory.Message // newest first
	checkIns  []memory.Message // what the companion has said first since, newest first
}

func (t *turn) loadRecent(ctx context.Context) (r recentTalk, err error) {
	if t.card.MemoryOnly {
		return r, nil
	}
	wanted := 0
	if t.opening() {
		wanted = maxElsewhere
	}
	q := memory.MessageQuery{ByTime: true, Newest: true, Since: t.now.Add(-elsewhereAge), Until: t.now.Add(time.Microsecond), Limit: recentScan}
	if t.in.Group != nil {
		q.Session = t.session
	}
	scan := func(ctx context.Context) error {
		for m, err := range t.e.store.Messages(ctx, t.view, q) {
			if err != nil {
				return err
			}
			if m.Session == talk.CareSession && m.Session != t.session && m.Origin == memory.Companion && r.last.IsZero() {
				r.checkIns = append(r.checkIns, m)
			}
			if m.Origin != memory.Human || m.SpeakerID != t.in.Speaker.ID {
				continue
			}
			r.last = cmp.Or(r.last, m.Time)
			// Held messages were imported: they are no talk that this companion had.
			if len(r.elsewhere) < wanted && m.Session != t.session && m.Review != memory.Held {
				r.elsewhere = append(r.elsewhere, m)
			}
			if len(r.elsewhere) == wanted {
				break
			}
		}
		return nil
	}
	if err = t.read(ctx, scan); err == nil && r.last.IsZero() {
		q.Since, q.Until, wanted = time.Time{}, q.Since, 0
		err = t.read(ctx, scan)
	}
	return r, err
}

// opening reports whether the session is new.
func (t *turn) opening() bool {
	turns := 0
	for _, m := range t.talk.Earlier {
		if isUser(m) {
			turns++
		}
	}
	return turns < openingTurns
}

// continuity words how the last talks ended and what is still open.
func (t *turn) continuity(ctx context.Context, w prompt.Writer, r recentTalk) string {
	began := t.e.opts.Now()
	checkIns := t.checkIns(w, r)
	if t.e.opts.NoContinuity {
		t.note("continuity", began, errOff, "")
		return checkIns
	}
	var elsewhere []memory.Message
	var threads []memory.Memory
	err := t.read(ctx, func(ctx context.Context) (err error) {
		if elsewhere, err = t.elsewhere(ctx, r); err != nil {
			return err
		}
		if t.opening() || t.now.Sub(r.last) >= threadInterval {
			threads, err = t.threads(ctx)
		}
		return err
	})
	t.note("continuity", began, err, fmt.Sprintf("messages of other sessions: %d; open threads: %d", len(elsewhere), len(threads)))
	for _, m := range elsewhere {
		t.keep.shows(m.Labels, m.Text)
	}
	for _, m := range threads {
		t.keep.shows(m.Labels, m.Summary)
	}
	return plain.Paragraphs(w.Elsewhere(elsewhere), w.Threads(threads), checkIns)
}

// checkIns words what the companion said first, which the user may now be answering.
func (t *turn) checkIns(w prompt.Writer, r recentTalk) string {
	if len(r.checkIns) == 0 {
		return ""
	}
	said := slices.Clone(r.checkIns[:min(len(r.checkIns), maxElsewhere)])
	slices.Reverse(said)
	for _, m := range said {
		t.keep.shows(m.Labels, m.Text)
	}
	t.note("care", t.e.opts.Now(), nil, fmt.Sprintf("check-ins since the user last wrote: %d", len(said)))
	return w.CheckIns(said)
}

// noteTalk marks the day as one with live talk, from which package care works.
func (e *Engine) noteTalk(x *exchange, saved []memory.Message) {
	// A turn that its caller dates days back is history.
	if !x.Personal || len(saved) == 0 || !talk.Personal(saved[0]) || e.opts.Now().Sub(x.Time) > 24*time.Hour {
		return
	}
	e.later(x.View, func(ctx context.Context) error {
		return talk.Note(ctx, e.store, x.View.Scope, saved[0], x.Time.Location())
	})
}

// elsewhere picks the last messages of other sessions, oldest first. Like recall, it does not bypass review.
func (t *turn) elsewhere(ctx context.Context, r recentTalk) (picked []memory.Message, err error) {
	if t.card.NoRawRecall {
		return nil, nil
	}
	for _, m := range r.elsewhere {
		if t.recalled[m.Num] || m.Review != memory.Reviewed && t.e.opts.ReviewedOnly {
			continue
		}
		if ok, err := standing.Clear(ctx, t.e.store, t.view, m); err != nil {
			return nil, err
		} else if ok {
			picked = append(picked, m)
		}
	}
	slices.Reverse(picked)
	return picked, nil
}

// threads picks the open threads that are nearest in time.
func (t *turn) threads(ctx context.Context) (open []memory.Memory, err error) {
	due := func(m memory.Memory) time.Time {
		if m.Planned.IsZero() {
			return m.Mentioned
		}
		return m.Planned.To
	}
	q := active(memory.Thread, true)
	q.Limit = threadScan
	err = t.memories(ctx, q, func(m memory.Memory) bool {
		if usable(m) && !m.Closed && m.SpeakerID == t.in.Speaker.ID && t.now.Sub(due(m)) < threadAge {
			open = append(open, m)
		}
		return true
	})
	slices.SortStableFunc(open, func(a, b memory.Memory) int {
		return int((t.now.Sub(due(a)).Abs() - t.now.Sub(due(b)).Abs()) / time.Minute)
	})
	return open[:min(len(open), maxThreads)], err
}
