// Package standing words all that is known of a user, within a budget, for a system message.
//
// A [Library] follows the store's memories. [Library.Page] picks and words those that one writer may see:
// first the user's life now, then their story by date.
package standing

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

const (
	maxOwners = 256 // whose memories are held
	maxPages  = 32  // that are kept of each
)

// A Library holds the memories of the owners in use, and catches up with the store before each answer.
// It is safe for concurrent use.
type Library struct {
	store   *memory.Store
	shelves *lru.Cache[string, *shelf]
}

// A shelf holds one owner's memories.
type shelf struct {
	busy    *semaphore.Weighted
	cursor  memory.Cursor
	current *snapshot // nil until it is loaded
}

// A snapshot is an owner's memories at one time. Only its pages change.
type snapshot struct {
	all  []*entry // by date
	byID map[string]*entry

	mu    sync.Mutex
	pages map[string]*Page
}

// New returns a library over store.
func New(store *memory.Store) *Library {
	shelves, _ := lru.New[string, *shelf](maxOwners) // fails only for a size below 1
	return &Library{store, shelves}
}

func (l *Library) snapshot(ctx context.Context, v memory.View) (*snapshot, error) {
	owner := v.Scope.Owner
	s, ok := l.shelves.Get(owner)
	if !ok {
		s = &shelf{busy: semaphore.NewWeighted(1)}
		l.shelves.Add(owner, s)
	}
	if err := s.busy.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.busy.Release(1)
	after := s.cursor
	if s.current == nil {
		after = math.MaxInt64 // asks only where the counter stands
	}
	changes, err := l.store.Index().Changes(ctx, owner, after, 0)
	if err != nil {
		return nil, err
	}
	entries := map[int64]*entry{}
	switch {
	case changes.More: // as after an import, whose messages are not worth reading
		s.current = nil
		if changes, err = l.store.Index().Changes(ctx, owner, math.MaxInt64, 0); err != nil {
			return nil, err
		}
		fallthrough
	case s.current == nil || changes.Next < s.cursor:
		for m, err := range l.store.Memories(ctx, memory.Scope{Owner: owner}.Everything(), memory.MemoryQuery{}) {
			if err != nil {
				return nil, err
			}
			entries[m.Num] = newEntry(m)
		}
	case len(changes.Memories)+len(changes.Gone) == 0:
		s.cursor = changes.Next
		return s.current, nil
	default:
		for _, e := range s.current.all {
			entries[e.Num] = e
		}
		for _, m := range changes.Memories {
			entries[m.Num] = newEntry(m)
		}
		for _, num := range changes.Gone {
			delete(entries, num)
		}
	}
	s.cursor, s.current = changes.Next, newSnapshot(entries)
	return s.current, nil
}

func newSnapshot(entries map[int64]*entry) *snapshot {
	s := &snapshot{byID: make(map[string]*entry, len(entries)), pages: map[string]*Page{}}
	s.all = slices.SortedFunc(maps.Values(entries), func(a, b *entry) int {
		return cmp.Or(a.date.Compare(b.date), cmp.Compare(a.Num, b.Num))
	})
	for _, e := range s.all {
		s.byID[e.ID] = e
	}
	return s
}

// shows reports whether a writer under r may see e in a standing memory or a list.
func (s *snapshot) shows(e *entry, r Rules) bool {
	switch {
	case e.Kind == memory.Diary, e.Fiction != r.Fiction, e.SpeakerID != "" && !r.Members, !r.View.Allows(e.access):
		return false
	case e.Kind == memory.Boundary: // one that is not shown cannot be kept
		return e.level == sight.Current
	case e.Labels&memory.Sensitive != 0 && !r.Sensitive && (!r.Essentials || !e.essential()):
		return false
	case e.level != sight.Past, e.Untrue:
		return e.level == sight.Current
	}
	// Like what never was true, what was only reworded or was corrected by the user is no part of their past.
	next := s.byID[e.SupersededBy]
	return e.Kind != memory.Chapter && e.Kind != memory.Expression && (next == nil || next.level != sight.Hidden && !next.typed &&
		!slices.ContainsFunc(next.quotes, func(num int64) bool { return slices.Contains(e.quotes, num) }))
}

// Ordinary returns those of the terms that stand in a memory with no label which v may see.
// Such a term gives nothing away. Terms are as [terms.Distinctive] makes them.
func (l *Library) Ordinary(ctx context.Context, v memory.View, wanted []string) (found []string, err error) {
	s, err := l.snapshot(ctx, v)
	if err != nil {
		return nil, err
	}
	for _, term := range wanted {
		if slices.ContainsFunc(s.all, func(e *entry) bool {
			return e.Labels == 0 && e.level == sight.Current && v.Allows(e.access) &&
				strings.Contains(e.folded, term[:min(len(term), 3)]) && slices.Contains(terms.Distinctive(e.Summary), term)
		}) {
			found = append(found, term)
		}
	}
	return found, nil
}
