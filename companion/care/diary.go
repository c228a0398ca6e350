package care

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/talk"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

const diaryPages record.Kind[page] = "diary" // by [talk.Key]

const (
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
	Evidence []memory.Evidence `json:"evidence"`        // the start of each message of the user's that it was written from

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

func (s *Scheduler) diaryRecords(ctx context.Context, v memory.View, q DiaryQuery) ([]record.Item[page], error) {
	records, err := diaryPages.Newest(ctx, s.store, v, memory.RecordQuery{After: q.Since.Format(time.DateOnly)})
	records = slices.DeleteFunc(records, func(r record.Item[page]) bool {
		_, by, _ := strings.Cut(r.Key, " ")
		return by != cmp.Or(q.Persona, by) || by != cmp.Or(v.Persona, by)
	})
	return lists.First(records, q.Limit), err
}

// A page is the part of an entry that the model wrote.
type page struct {
	Text  string `json:"text"`
	Next  string `json:"next,omitempty"`
	Plain bool   `json:"plain,omitempty"`
}

func entryID(r record.Item[page]) string {
	sum := sha256.Sum256([]byte(r.Scope.Pool + "\n" + r.Key))
	date, _, _ := strings.Cut(r.Key, " ")
	return fmt.Sprintf("%s-%x", date, sum[:4])
}

func (s *Scheduler) entryOf(ctx context.Context, v memory.View, r record.Item[page]) (Entry, error) {
	p := r.Value
	e := Entry{ID: entryID(r), Pool: r.Scope.Pool, Text: p.Text, Next: p.Next, Plain: p.Plain, Evidence: []memory.Evidence{}}
	e.Date, e.Persona, _ = strings.Cut(r.Key, " ")
	messages, _, err := s.store.Index().Fetch(ctx, v, r.Sources)
	for _, num := range r.Sources {
		if m, ok := messages[num]; ok && m.Role != memory.Assistant {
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
	i := slices.IndexFunc(records, func(r record.Item[page]) bool {
		return entryID(r) == id && (v.EveryPool || r.Scope == v.Scope)
	})
	if i < 0 {
		return fmt.Errorf("diary entry %.60q: %w", id, memory.ErrNotFound)
	}
	// Its day must not take it for one that a forget took.
	r, err := talk.Days.Get(ctx, s.store, records[i].Scope.View(), records[i].Key)
	if err == nil {
		r.Due = time.Time{}
		err = talk.Days.Save(ctx, s.store, &r.Record, talk.Day{Date: r.Value.Date, Persona: r.Value.Persona})
	}
	if err := unlessGone(err); err != nil {
		return fmt.Errorf("delete diary entry: %w", err)
	}
	return record.Discard(ctx, s.store, records[i].Record)
}
