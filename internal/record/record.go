// Package record keeps this module's own typed values in a store's records, apart from any caller's.
package record

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

// maxTries bounds how often [Kind.Update] starts again after another writer came first.
const maxTries = 50

// A Kind names the records that hold a T. A []byte is stored as it is, and any other T as JSON.
type Kind[T any] string

// An Item is a record with its value. Kind and Data are set when it is stored.
type Item[T any] struct {
	memory.Record
	Value T
}

// ErrUnchanged, returned by the function given to [Kind.Update], leaves the record as it is.
var ErrUnchanged = errors.New("the record needs no change")

// Name returns the kind under which the records are stored.
func (k Kind[T]) Name() string { return backend.OwnKinds + string(k) }

func (k Kind[T]) decode(r memory.Record) (it Item[T], err error) {
	it.Record = r
	if raw, ok := any(&it.Value).(*[]byte); ok {
		*raw = r.Data
	} else if err := json.Unmarshal(r.Data, &it.Value); err != nil {
		return it, fmt.Errorf("%s record %.60q: %w", string(k), r.Key, err)
	}
	return it, nil
}

// Get returns one record of v's own pool, or [memory.ErrNotFound].
func (k Kind[T]) Get(ctx context.Context, s *memory.Store, v memory.View, key string) (Item[T], error) {
	r, err := s.Record(ctx, v, k.Name(), key)
	if err != nil {
		return Item[T]{}, err
	}
	return k.decode(r)
}

// Find is Get for a record that may be missing: it then returns a new item with that key.
func (k Kind[T]) Find(ctx context.Context, s *memory.Store, v memory.View, key string) (Item[T], error) {
	it, err := k.Get(ctx, s, v, key)
	if errors.Is(err, memory.ErrNotFound) {
		return Item[T]{Record: memory.Record{Scope: v.Scope, Key: key}}, nil
	}
	return it, err
}

// Put stores an item, under the rules of [memory.Store.PutRecord], and returns it with its new version.
func (k Kind[T]) Put(ctx context.Context, s *memory.Store, v memory.View, it Item[T]) (_ Item[T], err error) {
	it.Kind = k.Name()
	if raw, ok := any(it.Value).([]byte); ok {
		it.Data = raw
	} else if it.Data, err = json.Marshal(it.Value); err != nil {
		return it, err
	}
	it.Record, err = s.PutRecord(ctx, v, it.Record)
	return it, err
}

// Save is Put of value into r, in r's own pool. If it succeeds, r has the new version.
func (k Kind[T]) Save(ctx context.Context, s *memory.Store, r *memory.Record, value T) error {
	saved, err := k.Put(ctx, s, r.Scope.View(), Item[T]{*r, value})
	if err == nil {
		*r = saved.Record
	}
	return err
}

// Version returns the version of a record of v's own pool, or 0 if there is none, without reading it.
func (k Kind[T]) Version(ctx context.Context, s *memory.Store, v memory.View, key string) (int64, error) {
	return s.Admin().RecordVersion(ctx, v, k.Name(), key)
}

// Delete deletes a record of scope, if there is one.
func (k Kind[T]) Delete(ctx context.Context, s *memory.Store, scope memory.Scope, key string) error {
	return Discard(ctx, s, memory.Record{Scope: scope, Kind: k.Name(), Key: key})
}

// Update lets change alter a record, or a new one with Version 0, and stores the result.
// If another writer comes first, change is called again with what that one stored.
func (k Kind[T]) Update(
	ctx context.Context, s *memory.Store, v memory.View, key string, change func(*Item[T]) error,
) (it Item[T], err error) {
	for range maxTries {
		if it, err = k.Find(ctx, s, v, key); err != nil {
			return it, err
		}
		if err = change(&it); errors.Is(err, ErrUnchanged) {
			return it, nil
		} else if err != nil {
			return it, err
		}
		if it, err = k.Put(ctx, s, v, it); !errors.Is(err, memory.ErrStale) {
			break
		}
	}
	return it, err
}

// List returns the records, of every pool, that v may see and q selects.
func (k Kind[T]) List(ctx context.Context, s *memory.Store, v memory.View, q memory.RecordQuery) iter.Seq2[Item[T], error] {
	q.Kind = k.Name()
	return func(yield func(Item[T], error) bool) {
		for r, err := range s.Records(ctx, v, q) {
			var it Item[T]
			if err == nil {
				it, err = k.decode(r)
			}
			if !yield(it, err) {
				return
			}
		}
	}
}

// Due returns at most limit records, of any owner, that are due by then, the earliest first.
func (k Kind[T]) Due(ctx context.Context, s *memory.Store, by time.Time, limit int) (due []Item[T], err error) {
	records, err := s.Admin().DueRecords(ctx, k.Name(), by, limit)
	for _, r := range records {
		it, failure := k.decode(r)
		if err = errors.Join(err, failure); failure == nil {
			due = append(due, it)
		}
	}
	return due, err
}

// Expire deletes at most limit records that are due by then, and reports whether more may be.
func (k Kind[T]) Expire(ctx context.Context, s *memory.Store, by time.Time, limit int) (more bool, err error) {
	records, err := s.Admin().DueRecords(ctx, k.Name(), by, limit)
	for _, r := range records {
		if err := Discard(ctx, s, r); err != nil {
			return true, err
		}
	}
	return len(records) == limit, err
}

// Discard deletes a record that was read, unless it has changed or gone since.
func Discard(ctx context.Context, s *memory.Store, r memory.Record) error {
	err := s.DeleteRecord(ctx, r.Scope.Everything(), r.Kind, r.Key, r.Version)
	if errors.Is(err, memory.ErrNotFound) || errors.Is(err, memory.ErrStale) {
		return nil
	}
	return err
}

// Newest returns all that [Kind.List] does, by descending key. It is for keys that start with a time.
func (k Kind[T]) Newest(ctx context.Context, s *memory.Store, v memory.View, q memory.RecordQuery) ([]Item[T], error) {
	all, err := lists.Collect(k.List(ctx, s, v, q))
	slices.SortStableFunc(all, func(a, b Item[T]) int { return strings.Compare(b.Key, a.Key) })
	return all, err
}
