package companion

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/prompt"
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

// recentTalk is the human's newest messages in all sessions of a view.
type recentTalk struct {
	last      time.Time        // when the speaker last wrote
	elsewhere []memory.Message // newest first
}

func (t *turn) loadRecent(ctx context.Context) (r recentTalk, err error) {
	if t.card.MemoryOnly {
		return r, nil
	}
	err = t.read(ctx, func(ctx context.Context) error {
		q := memory.MessageQuery{ByTime: true, Newest: true, Until: t.now.Add(time.Microsecond), Limit: recentScan}
		for m, err := range t.e.store.Messages(ctx, t.view, q) {
			if err != nil {
				return err
			}
			if m.Origin != memory.Human || m.SpeakerID != t.in.Speaker.ID {
				continue
			}
			if r.last.IsZero() {
				r.last = m.Time
			}
			if !t.opening() {
				break
			}
			// Held messages were imported: they are no talk that this companion had.
			if m.Session != t.session && m.Review != memory.Held && t.now.Sub(m.Time) < elsewhereAge {
				r.elsewhere = append(r.elsewhere, m)
			}
		}
		return nil
	})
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
func (t *turn) continuity(ctx context.Context, w prompt.Writer, k known, r recentTalk) string {
	began := t.e.opts.Now()
	if t.e.opts.NoContinuity {
		t.note("continuity", began, errOff, "")
		return ""
	}
	var elsewhere []memory.Message
	var threads []memory.Memory
	err := t.read(ctx, func(ctx context.Context) (err error) {
		if elsewhere, err = t.elsewhere(ctx, k, r); err != nil {
			return err
		}
		if t.opening() || t.now.Sub(r.last) >= threadInterval {
			threads, err = t.threads(ctx)
		}
		return err
	})
	t.note("continuity", began, err, fmt.Sprintf("messages of other sessions: %d; open threads: %d", len(elsewhere), len(threads)))
	return prompt.Join(w.Elsewhere(elsewhere), w.Threads(threads))
}

// elsewhere picks the last messages of other sessions, oldest first. Like recall, it does not bypass review.
func (t *turn) elsewhere(ctx context.Context, k known, r recentTalk) (picked []memory.Message, err error) {
	if t.card.NoRawRecall {
		return nil, nil
	}
	for _, m := range r.elsewhere[:min(len(r.elsewhere), maxElsewhere)] {
		ok := !k.hidden[m.Num] && !t.recalled[m.Num] && (m.Review == memory.Reviewed || !t.e.opts.ReviewedOnly)
		// The memories that rest on it may be hidden from this view, and still decide its standing.
		for rests, err := range t.e.store.Memories(ctx, t.view.Scope.Everything(), memory.MemoryQuery{Quoting: m.Num}) {
			if err != nil {
				return nil, err
			}
			ok = ok && rests.Status == memory.Active && !rests.Forgetting
		}
		if ok {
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
