// Package usage keeps a ledger of model calls and tokens, by owner, day and purpose.
package usage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
)

const (
	dayRecords record.Kind[map[Purpose]Total] = "usage" // by date
	// maxWaiting bounds the owner-days held while the store is away.
	maxWaiting = 100_000
)

// A Purpose says why a model was called.
type Purpose string

// The purposes.
const (
	Reply   Purpose = "reply"
	Planner Purpose = "planner"
	Replyer Purpose = "replyer"
	Review  Purpose = "review"
	Care    Purpose = "care"
	Vision  Purpose = "vision"
	Side    Purpose = "side" // passed through for a client
)

// By returns p as one caller's, so that [Ledger.Days] can tell that caller's share. A caller's name has no space.
func (p Purpose) By(caller string) Purpose {
	return Purpose(strings.TrimSpace(string(p) + " " + caller))
}

// share returns one caller's totals by plain purpose, or everyone's if caller is empty.
func share(totals map[Purpose]Total, caller string) map[Purpose]Total {
	own := map[Purpose]Total{}
	for key, t := range totals {
		if p, by, _ := strings.Cut(string(key), " "); caller == "" || by == caller {
			own[Purpose(p)] = own[Purpose(p)].Add(t)
		}
	}
	return own
}

// A Total sums some calls.
type Total struct {
	Calls int `json:"calls"`
	model.Usage
}

// Add returns the sum of t and u.
func (t Total) Add(u Total) Total { return Total{t.Calls + u.Calls, t.Usage.Add(u.Usage)} }

// A Day is one owner's usage on one date.
type Day struct {
	Date     string            `json:"date"` // as 2006-01-02
	Purposes map[Purpose]Total `json:"purposes"`
}

// Tokens returns the input and output tokens spent on the purposes, or on all if none is named.
func (d Day) Tokens(purposes ...Purpose) (n int) {
	for p, t := range d.Purposes {
		if len(purposes) == 0 || slices.Contains(purposes, p) {
			n += t.Input + t.Output
		}
	}
	return n
}

// A Ledger counts in memory and writes on [Ledger.Flush]. It is safe for concurrent
// use, and several ledgers over one store add up.
type Ledger struct {
	store *memory.Store

	writing *semaphore.Weighted // held while a count is on its way from waiting to the store
	mu      sync.Mutex
	waiting map[ownerDay]map[Purpose]Total
}

type ownerDay struct{ owner, date string }

// New returns a ledger over store.
func New(store *memory.Store) *Ledger {
	return &Ledger{store: store, writing: semaphore.NewWeighted(1), waiting: map[ownerDay]map[Purpose]Total{}}
}

// Add counts one call, on the date that at has in its own zone. It never waits for the store.
func (l *Ledger) Add(owner string, at time.Time, p Purpose, u model.Usage) {
	if l.store != nil {
		l.add(ownerDay{owner, at.Format(time.DateOnly)}, map[Purpose]Total{p: {1, u}})
	}
}

func (l *Ledger) add(key ownerDay, totals map[Purpose]Total) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting[key] != nil || len(l.waiting) < maxWaiting {
		l.waiting[key] = sum(l.waiting[key], totals)
	}
}

// sum returns a new map with the totals of a and b.
func sum(a, b map[Purpose]Total) map[Purpose]Total {
	totals := map[Purpose]Total{}
	maps.Copy(totals, a)
	for p, t := range b {
		totals[p] = totals[p].Add(t)
	}
	return totals
}

// Waiting returns how many writes the next [Ledger.Flush] has to make.
func (l *Ledger) Waiting() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.waiting)
}

// Flush writes what was counted. What it cannot write is kept for the next call.
func (l *Ledger) Flush(ctx context.Context) (err error) {
	if err := l.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.writing.Release(1)
	l.mu.Lock()
	batch := l.waiting
	l.waiting = map[ownerDay]map[Purpose]Total{}
	l.mu.Unlock()
	for key, totals := range batch {
		if err == nil {
			err = l.write(ctx, key, totals)
		}
		if errors.Is(err, memory.ErrInvalid) || errors.Is(err, memory.ErrNoScope) {
			err = nil // such an owner can never be stored
		}
		if err != nil {
			l.add(key, totals)
		}
	}
	if err != nil {
		return fmt.Errorf("write usage: %w", err)
	}
	return nil
}

func (l *Ledger) write(ctx context.Context, key ownerDay, totals map[Purpose]Total) error {
	_, err := dayRecords.Update(ctx, l.store, view(key.owner), key.date, func(day *record.Item[map[Purpose]Total]) error {
		day.Value = sum(day.Value, totals)
		return nil
	})
	return err
}

func view(owner string) memory.View { return memory.Scope{Owner: owner}.View() }

// Day returns the usage on at's date, with what this ledger has not written yet.
func (l *Ledger) Day(ctx context.Context, owner string, at time.Time) (Day, error) {
	if err := l.writing.Acquire(ctx, 1); err != nil {
		return Day{}, err
	}
	defer l.writing.Release(1)
	key := ownerDay{owner, at.Format(time.DateOnly)}
	stored, err := dayRecords.Find(ctx, l.store, view(owner), key.date)
	if err != nil {
		return Day{}, fmt.Errorf("read usage: %w", err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return Day{key.date, share(sum(stored.Value, l.waiting[key]), "")}, nil
}

// Days returns each day with usage from since's date on, oldest first, with what this ledger has not written yet.
// If caller is not empty, it counts only the calls that were made [Purpose.By] that one.
func (l *Ledger) Days(ctx context.Context, owner, caller string, since time.Time) ([]Day, error) {
	if err := l.writing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.writing.Release(1)
	byDate := map[string]map[Purpose]Total{}
	count := func(date string, totals map[Purpose]Total) {
		if totals = share(totals, caller); len(totals) > 0 && date >= since.Format(time.DateOnly) {
			byDate[date] = sum(byDate[date], totals)
		}
	}
	for r, err := range dayRecords.List(ctx, l.store, view(owner), memory.RecordQuery{}) {
		if err != nil {
			return nil, fmt.Errorf("read usage: %w", err)
		}
		count(r.Key, r.Value)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for key, totals := range l.waiting {
		if key.owner == owner {
			count(key.date, totals)
		}
	}
	days := []Day{}
	for _, date := range slices.Sorted(maps.Keys(byDate)) {
		days = append(days, Day{date, byDate[date]})
	}
	return days, nil
}
