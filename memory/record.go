package memory

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/backend"
)

// A Record is durable state other than a message or a memory, such as a persona
// or a trace. It lives in one pool, under a kind and a key. The kinds that this module
// uses start with "companion" and a tab; any kind without a control character is the caller's.
type Record struct {
	Kind    string    `json:"kind"`
	Key     string    `json:"key"`
	Version int64     `json:"version"` // 0 for a record not yet stored
	Data    []byte    `json:"data"`
	Due     time.Time `json:"due,omitzero"`     // see [Admin.DueRecords]
	Scene   string    `json:"scene,omitempty"`  // if set, only views that read this scene see it
	Labels  Labels    `json:"labels,omitempty"` // views that deny one do not see it
	// Sources lists, by Num, the messages and memories whose words the record may hold. Only
	// a view that sees them all sees the record, and forgetting any of them deletes it.
	Sources []int64 `json:"sources,omitempty"`
	// Forgets, if set, is [Owner.Forgets] from before the author read the sources. It holds for one write.
	Forgets *int64 `json:"-"`

	// The store sets these.
	Scope   Scope     `json:"scope"`
	Updated time.Time `json:"updated"`
}

// Limits on a record. A key is often made of several names.
const (
	maxKind    = 64
	maxKey     = 3 * MaxName
	maxSources = 10000
)

func (t *tx) records(where string, args ...any) (found []Record) {
	t.query(`SELECT owner, pool, kind, name, version, scene, labels, due, updated, sources, data FROM records WHERE `+where, args, func(r backend.Row) {
		rec := Record{Scope: Scope{r.Text(0), r.Text(1)}, Kind: r.Text(2), Key: r.Text(3), Version: r.Int(4), Scene: r.Text(5),
			Labels: Labels(r.Int(6)), Due: fromMicros(r.Int(7)), Updated: fromMicros(r.Int(8)), Data: r.Bytes(10)}
		t.decode(r.Text(9), &rec.Sources)
		found = append(found, rec)
	})
	return found
}

func recordName(kind string) string { return strings.TrimPrefix(kind, backend.OwnKinds) + " record" }

const recordKey = `owner = ? AND pool = ? AND kind = ? AND name = ?`

func (t *tx) record(kind, key string) *Record {
	return first(t.records(recordKey, t.owner, t.view.Scope.Pool, kind, key))
}

// sourceAccess returns the access of a message or memory, if it still has its words.
func (t *tx) sourceAccess(num int64) (Access, bool) {
	if m := t.messageByNum(num); m != nil {
		return m.Access(), m.State != Erased
	}
	if m := t.memoryByNum(num); m != nil {
		return m.Access(), true
	}
	return Access{}, false
}

func (t *tx) seesRecord(r *Record) bool {
	if r == nil || r.Kind == intentKind || !t.view.Allows(r.access()) {
		return false
	}
	return t.view.whole() || !slices.ContainsFunc(r.Sources, func(num int64) bool {
		a, ok := t.sourceAccess(num)
		return !ok || !t.view.Allows(a)
	})
}

// PutRecord stores r in v's pool and returns it with its new version. r.Version
// must be the stored one, or 0 if there is none: otherwise the error is [ErrStale].
// A source that has been forgotten gives [ErrNotFound], and so does any forget since r.Forgets.
func (s *Store) PutRecord(ctx context.Context, v View, r Record) (Record, error) {
	err := s.write(ctx, v, func(t *tx) error {
		if err := r.check(); err != nil {
			return err
		}
		if t.int(`SELECT version FROM records WHERE `+recordKey, t.owner, v.Scope.Pool, r.Kind, r.Key) != r.Version {
			return fmt.Errorf("%w: it has changed since it was read", ErrStale)
		}
		if r.Forgets != nil && *r.Forgets != t.forgets() {
			return fmt.Errorf("something was forgotten meanwhile: %w", ErrNotFound)
		}
		if r.Kind == reminderKind && t.hasTombstone(t.recordHash(r)) {
			return fmt.Errorf("it has been forgotten: %w", ErrNotFound)
		}
		r.Forgets = nil
		sources := ""
		if r.Sources = slices.Compact(slices.Sorted(slices.Values(r.Sources))); len(r.Sources) > 0 {
			sources = t.encode(r.Sources)
		}
		for _, num := range r.Sources {
			if _, ok := t.sourceAccess(num); !ok {
				return fmt.Errorf("source %d: %w", num, ErrNotFound)
			}
		}
		r.Scope, r.Version, r.Updated = v.Scope, t.next(), t.now.UTC()
		t.exec(`INSERT INTO records (owner, pool, kind, name, version, scene, labels, due, updated, sources, data) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (owner, pool, kind, name) DO UPDATE SET version = excluded.version, scene = excluded.scene, labels = excluded.labels,
			due = excluded.due, updated = excluded.updated, sources = excluded.sources, data = excluded.data`,
			t.owner, v.Scope.Pool, r.Kind, r.Key, r.Version, r.Scene, int(r.Labels), micros(r.Due), micros(t.now), sources, append([]byte{}, r.Data...))
		return nil
	})
	if err != nil {
		return Record{}, fmt.Errorf("save %.40s: %w", recordName(r.Kind), err)
	}
	return r, nil
}

func (r Record) access() Access { return Access{pool: r.Scope.Pool, scenes: r.Scene, labels: r.Labels} }

func (r Record) check() error {
	r.Kind = strings.TrimPrefix(r.Kind, backend.OwnKinds)
	switch {
	case r.Kind == "":
		return invalid("kind is missing")
	case len(r.Kind) > maxKind || len(r.Key) > maxKey:
		return invalid("a kind has at most %d bytes, and a key %d", maxKind, maxKey)
	case len(r.Data) > MaxRecord:
		return invalid("it has %d bytes; the limit is %d", len(r.Data), MaxRecord)
	case len(r.Sources) > maxSources:
		return invalid("it has %d sources; the limit is %d", len(r.Sources), maxSources)
	}
	if err := checkLength("key", r.Key, maxKey); err != nil {
		return err
	}
	return checkNames("kind", r.Kind, "scene", r.Scene)
}

// Record returns one record of v's own pool.
func (s *Store) Record(ctx context.Context, v View, kind, key string) (r Record, err error) {
	err = s.read(ctx, v, func(t *tx) error {
		found := t.record(kind, key)
		if !t.seesRecord(found) {
			return ErrNotFound
		}
		r = *found
		return nil
	})
	return r, wrap("read "+recordName(kind), err)
}

// RecordVersion returns the version of a record of v's own pool, or 0 if there is
// none, without reading its data. It lets a cache check its copy cheaply.
func (a Admin) RecordVersion(ctx context.Context, v View, kind, key string) (version int64, err error) {
	err = a.store.read(ctx, v, func(t *tx) error {
		version = t.int(`SELECT version FROM records WHERE `+recordKey, t.owner, v.Scope.Pool, kind, key)
		return nil
	})
	return version, wrap("read "+recordName(kind), err)
}

// DeleteRecord deletes a record of v's own pool. If version is not 0 it must be the stored one, or the error is [ErrStale].
func (s *Store) DeleteRecord(ctx context.Context, v View, kind, key string, version int64) error {
	return wrap("delete "+recordName(kind), s.write(ctx, v, func(t *tx) error {
		switch r := t.record(kind, key); {
		case !t.seesRecord(r):
			return ErrNotFound
		case version != 0 && version != r.Version:
			return fmt.Errorf("%w: it has changed since it was read", ErrStale)
		}
		t.exec(`DELETE FROM records WHERE `+recordKey, t.owner, v.Scope.Pool, kind, key)
		return nil
	}))
}

// A RecordQuery selects records. The zero value selects all, by pool, kind and key.
type RecordQuery struct {
	Kind       string // if not empty, only this kind
	Prefix     string // only keys that start so
	After      string // only keys past this one
	Descending bool
	Limit      int // if positive, at most this many
}

// Records lists the records, of every pool, that v may see and q selects. The loop's body may use the store.
func (s *Store) Records(ctx context.Context, v View, q RecordQuery) iter.Seq2[Record, error] {
	return paged(ctx, s, v, "list records", q.Limit, func() func(*tx, int) ([]Record, bool) {
		var last *Record
		return func(t *tx, size int) (found []Record, more bool) {
			size = min(size, 32) // records can be large
			f := filter{sql: "owner = ?", args: []any{t.owner}}
			f.inPools(v)
			beyond, order := direction(q.Descending)
			if q.Kind != "" {
				f.and("kind = ?", q.Kind)
			}
			if q.Prefix != "" {
				f.and("name >= ? AND name <= ?", q.Prefix, q.Prefix+"\U0010FFFF")
			}
			if q.After != "" {
				f.and("name "+beyond+" ?", q.After)
			}
			if last != nil {
				f.and("(pool, kind, name) "+beyond+" (?, ?, ?)", last.Scope.Pool, last.Kind, last.Key)
			}
			rows := t.records(f.sql+" ORDER BY pool "+order+", kind "+order+", name "+order+" LIMIT ?", append(f.args, size)...)
			for i := range rows {
				if last = &rows[i]; strings.HasPrefix(last.Key, q.Prefix) && t.seesRecord(last) {
					found = append(found, *last)
				}
			}
			return found, len(rows) == size
		}
	})
}

// DueRecords returns at most limit records of a kind, of any owner, whose Due time is
// set and not after by, the earliest first. It is for background workers: no view limits it.
func (a Admin) DueRecords(ctx context.Context, kind string, by time.Time, limit int) (due []Record, err error) {
	err = a.store.readAll(ctx, func(t *tx) error {
		due = t.records(`kind = ? AND due <> 0 AND due <= ? ORDER BY due LIMIT ?`, kind, by.UnixMicro(), max(limit, 0))
		return nil
	})
	return due, wrap("list due records", err)
}

// dropRecords deletes the owner's records that have one of nums among their sources and,
// if holds is not nil, those with any source whose data it matches.
func (t *tx) dropRecords(nums map[int64]bool, holds func(string) bool) {
	if len(nums) == 0 && holds == nil {
		return
	}
	var keys [][]any
	columns := "pool, kind, name, sources"
	if holds != nil {
		columns += ", data"
	}
	t.query(`SELECT `+columns+` FROM records WHERE owner = ? AND sources <> ''`, []any{t.owner}, func(r backend.Row) {
		var sources []int64
		t.decode(r.Text(3), &sources)
		if slices.ContainsFunc(sources, func(num int64) bool { return nums[num] }) || holds != nil && r.Text(1) != reminderKind && holds(string(r.Bytes(4))) {
			keys = append(keys, []any{t.owner, r.Text(0), r.Text(1), r.Text(2)})
		}
	})
	for _, key := range keys {
		t.exec(`DELETE FROM records WHERE `+recordKey, key...)
	}
}
