package care

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

const (
	diaryKind  = "diary"
	dayScan    = 2000 // the most of one day's messages that are read
	dayTokens  = 3000 // the most that the model is shown of them
	lineTokens = 150  // and of one
)

// An Entry is what a persona wrote of one day's talk in one pool. It is the model's
// retelling, so it is no memory: recall does not find it, and nothing rests on it.
type Entry struct {
	ID       string            `json:"id"`
	Date     string            `json:"date"` // where the user was, as 2006-01-02
	Persona  string            `json:"persona"`
	Pool     string            `json:"pool,omitempty"`
	Text     string            `json:"text"`
	Next     string            `json:"next,omitempty"`  // what it means to ask next time
	Plain    bool              `json:"plain,omitempty"` // the model wrote nothing usable, so Text only quotes the user
	Evidence []memory.Evidence `json:"evidence"`        // the start of each message that it was written from

	sources []memory.Message
}

// A DiaryQuery selects entries. The zero value selects all.
type DiaryQuery struct {
	Persona string    // if not empty, only those of the persona with this id
	Since   time.Time // if not zero, only those from its date on
	Limit   int       // if positive, at most this many
}

// Diary returns the entries that q selects, newest first. A view sees an entry only if it sees all of its evidence.
func (s *Scheduler) Diary(ctx context.Context, v memory.View, q DiaryQuery) ([]Entry, error) {
	records, err := s.diaryRecords(ctx, v, q)
	entries := make([]Entry, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		entries[i], err = s.entryOf(ctx, v, records[i])
	}
	if err != nil {
		return nil, fmt.Errorf("read the diary: %w", err)
	}
	return entries, nil
}

func (s *Scheduler) diaryRecords(ctx context.Context, v memory.View, q DiaryQuery) (records []memory.Record, err error) {
	for r, err := range s.store.Records(ctx, v, memory.RecordQuery{Kind: diaryKind, After: q.Since.Format(time.DateOnly)}) {
		if err != nil {
			return nil, err
		}
		if _, by, _ := strings.Cut(r.Key, " "); by == cmp.Or(q.Persona, by) && by == cmp.Or(v.Persona, by) {
			records = append(records, r)
		}
	}
	slices.SortStableFunc(records, func(a, b memory.Record) int { return strings.Compare(b.Key, a.Key) })
	if q.Limit > 0 {
		records = records[:min(len(records), q.Limit)]
	}
	return records, nil
}

// A page is the part of an entry that the model wrote.
type page struct {
	Text  string `json:"text"`
	Next  string `json:"next,omitempty"`
	Plain bool   `json:"plain,omitempty"`
}

func entryID(r memory.Record) string {
	sum := sha256.Sum256([]byte(r.Scope.Pool + "\n" + r.Key))
	date, _, _ := strings.Cut(r.Key, " ")
	return fmt.Sprintf("%s-%x", date, sum[:4])
}

func (s *Scheduler) entryOf(ctx context.Context, v memory.View, r memory.Record) (Entry, error) {
	p, err := decode[page](r)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{ID: entryID(r), Pool: r.Scope.Pool, Text: p.Text, Next: p.Next, Plain: p.Plain, Evidence: []memory.Evidence{}}
	e.Date, e.Persona, _ = strings.Cut(r.Key, " ")
	messages, _, err := s.store.Fetch(ctx, v, r.Sources)
	for _, num := range r.Sources {
		if m, ok := messages[num]; ok {
			e.sources = append(e.sources, m)
			e.Evidence = append(e.Evidence, memory.Evidence{Message: m.ID, Session: m.Session, Num: num, Role: m.Role, Time: m.Time,
				Quote: tokens.Head(secret.Mask(tokens.Head(prompt.Stored(m), 3*lineTokens)), lineTokens)})
		}
	}
	return e, err
}

// DeleteEntry removes an entry for good, and leaves its messages alone. One that v may not change gives [memory.ErrNotFound].
func (s *Scheduler) DeleteEntry(ctx context.Context, v memory.View, id string) error {
	records, err := s.diaryRecords(ctx, v, DiaryQuery{})
	if err != nil {
		return fmt.Errorf("delete diary entry: %w", err)
	}
	i := slices.IndexFunc(records, func(r memory.Record) bool { return entryID(r) == id && (v.EveryPool || r.Scope == v.Scope) })
	if i < 0 {
		return fmt.Errorf("diary entry %.60q: %w", id, memory.ErrNotFound)
	}
	// Its day must not take it for one that a forget took.
	r, err := s.store.Record(ctx, records[i].Scope.View(), talk.Kind, records[i].Key)
	if err == nil {
		date, by, _ := strings.Cut(r.Key, " ")
		r.Due = time.Time{}
		err = s.save(ctx, &r, talk.Day{Date: date, Persona: by})
	}
	if err := unlessGone(err); err != nil {
		return fmt.Errorf("delete diary entry: %w", err)
	}
	return s.remove(ctx, records[i])
}

// writeDay writes the entry of a day that is due, or puts it off.
func (s *Scheduler) writeDay(ctx context.Context, r memory.Record) error {
	d, err := decode[talk.Day](r)
	if err != nil {
		return err
	}
	u, err := s.user(ctx, r.Scope.View())
	if err != nil {
		return err
	}
	now := s.now(u)
	again := func(due time.Time) error {
		r.Due = due
		return s.save(ctx, &r, d)
	}
	version, err := s.store.RecordVersion(ctx, r.Scope.View(), diaryKind, r.Key)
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
	if err := s.save(ctx, &r, d); err != nil {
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
	return s.savePace(ctx, p)
}

// dayOf returns what the model is shown of a day, and whether review has yet to read some of it.
func (s *Scheduler) dayOf(ctx context.Context, scope memory.Scope, d talk.Day) (said []memory.Message, unread bool, err error) {
	date, err := time.Parse(time.DateOnly, d.Date)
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
		if ok, err := standing.Clear(ctx, s.store, scope.View(), m); err != nil {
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

// fullest keeps the longest messages that fit in budget, in their order: short ones are mostly "ok" and "haha".
func fullest(said []memory.Message, budget int) (kept []memory.Message) {
	const frame = 10 // the time and the quotation marks
	cost := func(m memory.Message) int { return min(tokens.Count(prompt.Stored(m)), lineTokens) + frame }
	for _, m := range slices.SortedStableFunc(slices.Values(said), func(a, b memory.Message) int { return cost(b) - cost(a) }) {
		if c := cost(m); c <= budget || kept == nil {
			kept, budget = append(kept, m), budget-c
		}
	}
	slices.SortFunc(kept, func(a, b memory.Message) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Num, b.Num)) })
	return kept
}

var errForgot = errors.New("something was forgotten while it was written")

func (s *Scheduler) writeEntry(ctx context.Context, u user, of memory.Record, d talk.Day, said []memory.Message, tr *trace) error {
	l := languageOf(said)
	who, err := s.speaker(ctx, u, d.Persona, l)
	if err != nil {
		tr.add(stage{Name: "persona", Status: failed, Reason: reason(err)})
		return err
	}
	var p page
	err = s.ask(ctx, u, diaryRequest(who, said, l), tr, func(answer string) (err error) {
		p, err = readPage(answer, said, l)
		return err
	})
	if errors.Is(err, errUnusable) && d.Strikes == maxStrikes-1 {
		p, err = plainPage(said, l), nil
		last := &tr.Stages[len(tr.Stages)-1]
		last.Status, last.Reason = degraded, last.Reason+"; the entry quotes the user instead"
	}
	if err != nil {
		return err
	}
	r := memory.Record{Scope: of.Scope, Kind: diaryKind, Key: of.Key}
	for _, m := range said {
		r.Sources = append(r.Sources, m.Num)
	}
	// A forget that cut a passage meanwhile left its message there, and so would not stop the write.
	if err = s.save(ctx, &r, p); err == nil {
		var forgot bool
		if forgot, err = s.forgotSince(ctx, u); forgot || err != nil {
			err = errors.Join(cmp.Or(err, errForgot), s.remove(ctx, r))
		}
	}
	if err != nil {
		tr.add(stage{Name: "save", Status: failed, Reason: reason(err)})
	}
	return err
}
