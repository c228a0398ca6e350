package companion

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/memory"
)

const (
	openingTurns   = 2 // a session is new for this many turns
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
	s, err := e.resolve(ctx, in)
	if err != nil || s.passive || s.card.MemoryOnly || e.opts.NoContinuity {
		return c, err
	}
	s.session = in.Session // with none named, the default session is an earlier one too
	messages, threads, err := e.unfinished(ctx, NoteQuery{TurnInfo: s.info(), Persona: s.card, Group: in.Group, MemoryErr: s.reads.down})
	for _, m := range messages {
		if m.Text = secret.Mask(m.Text); s.caller() != "" {
			m.Parent = "" // it may be hidden from the view, and its id a hash of its words
		}
		c.Recent = append(c.Recent, m)
	}
	for _, m := range threads {
		if m.Subject == memory.AboutCompanion {
			c.Agenda = append(c.Agenda, m)
		} else {
			c.Threads = append(c.Threads, m)
		}
	}
	return c, err
}

func (q NoteQuery) writer() prompt.Writer {
	return prompt.Writer{Language: lang.FromTag(q.Language), Now: q.Time}
}

// continuityNote words how the last talks ended and what is still open.
func (e *Engine) continuityNote(ctx context.Context, q NoteQuery) (Note, error) {
	if q.Persona.MemoryOnly {
		return Note{}, nil
	} else if e.opts.NoContinuity {
		return Note{}, errOff
	}
	messages, threads, err := e.unfinished(ctx, q)
	note := Note{Text: plain.Paragraphs(q.writer().Elsewhere(messages), q.writer().Threads(threads)), Quotes: quotesOf(messages),
		Detail: fmt.Sprintf("messages of other sessions: %d; open threads: %d", len(messages), len(threads))}
	for _, m := range threads {
		note.Quotes = append(note.Quotes, Quote{m.Num, m.Labels, m.Summary})
	}
	return note, err
}

func quotesOf(messages []memory.Message) (quotes []Quote) {
	for _, m := range messages {
		quotes = append(quotes, Quote{m.Num, m.Labels, m.Text})
	}
	return quotes
}

// unfinished returns the last messages of other sessions, for a new session, and the open threads, after a pause too.
func (e *Engine) unfinished(ctx context.Context, q NoteQuery) (messages []memory.Message, threads []memory.Memory, err error) {
	if q.MemoryErr != nil || q.Turns >= openingTurns && q.Time.Sub(q.Last) < threadInterval {
		return nil, nil, q.MemoryErr
	}
	bounds, err := sight.Binding(ctx, e.store, q.View, q.Speaker.ID)
	if err != nil {
		return nil, nil, err
	}
	if q.Turns < openingTurns && q.Group == nil && !q.Persona.NoRawRecall {
		if messages, err = e.elsewhere(ctx, q, bounds); err != nil {
			return nil, nil, err
		}
	}
	threads, err = e.threads(ctx, q, bounds)
	return messages, threads, err
}

// elsewhere picks the last messages of other sessions, oldest first. Like recall, it does not bypass review.
func (e *Engine) elsewhere(ctx context.Context, q NoteQuery, bounds sight.Boundaries) (picked []memory.Message, err error) {
	seen := 0
	for m, err := range e.scanRecent(ctx, q.View, memory.MessageQuery{ByTime: true, Newest: true,
		Since: q.Time.Add(-elsewhereAge), Until: q.Time.Add(time.Microsecond)}) {
		if err != nil || seen == maxElsewhere {
			return picked, err
		}
		// Held messages were imported: they are no talk that this companion had.
		if m.Origin != memory.Human || m.SpeakerID != q.Speaker.ID || m.Session == q.Session || m.Review == memory.Held {
			continue
		}
		if seen++; slices.Contains(q.Recalled, m.Num) || m.Review != memory.Reviewed && e.opts.ReviewedOnly {
			continue
		}
		if ok, err := bounds.Free(ctx, e.store, q.View, m); err != nil {
			return nil, err
		} else if ok {
			picked = slices.Insert(picked, 0, m)
		}
	}
	return picked, nil
}

// threads picks the open threads that are nearest in time.
func (e *Engine) threads(ctx context.Context, q NoteQuery, bounds sight.Boundaries) (open []memory.Memory, err error) {
	age := func(m memory.Memory) time.Duration { return q.Time.Sub(cmp.Or(m.Planned.To, m.Mentioned)) }
	for m, err := range e.store.Memories(ctx, q.View, memory.MemoryQuery{Kinds: []memory.Kind{memory.Thread},
		Statuses: []memory.Status{memory.Active}, Newest: true, Limit: threadScan}) {
		if err != nil {
			return nil, err
		}
		if sight.Of(m) == sight.Current && !m.Frozen && !m.Closed && m.SpeakerID == q.Speaker.ID && age(m) < threadAge &&
			!bounds.Cover(m) {
			open = append(open, m)
		}
	}
	slices.SortStableFunc(open, func(a, b memory.Memory) int { return int((age(a).Abs() - age(b).Abs()) / time.Minute) })
	return open[:min(len(open), maxThreads)], nil
}

// checkInNote words what the companion has said first since the user last wrote, which they may now be answering.
func (e *Engine) checkInNote(ctx context.Context, q NoteQuery) (Note, error) {
	if q.MemoryErr != nil || q.Persona.MemoryOnly || q.Group != nil || q.Session == talk.CareSession {
		return Note{}, nil
	}
	var said []memory.Message
	for m, err := range e.store.Messages(ctx, q.View, memory.MessageQuery{Session: talk.CareSession, Newest: true, Limit: maxElsewhere}) {
		if err != nil {
			return Note{}, err
		}
		if m.Origin == memory.Companion && m.Time.After(q.Last) && !m.Time.After(q.Time) {
			said = slices.Insert(said, 0, m)
		}
	}
	if said == nil {
		return Note{}, nil
	}
	return Note{Text: q.writer().CheckIns(said), Quotes: quotesOf(said),
		Detail: fmt.Sprintf("check-ins since the user last wrote: %d", len(said))}, nil
}
