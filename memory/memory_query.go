package memory

import (
	"context"
	"fmt"
	"iter"
	"slices"
)

// A MemoryQuery selects memories. The zero value selects all, oldest first.
type MemoryQuery struct {
	Kinds       []Kind   // if not empty, only these
	Statuses    []Status // if not empty, only these
	Core        bool     // only core ones
	NeedsAnswer bool     // only those that wait for the user
	Quoting     int64    // if not 0, only those that rest on the message or memory with this Num
	Newest      bool     // in reverse order
	After       int64    // resume past the memory with this Num
	Limit       int      // if positive, at most this many
}

// Memories lists the memories that v may see and q selects. The loop's body may use the store.
// It includes hidden ones: leave out those that are Forgetting before showing any to a model.
func (s *Store) Memories(ctx context.Context, v View, q MemoryQuery) iter.Seq2[Memory, error] {
	return paged(ctx, s, v, "list memories", q.Limit, func() func(*tx, int) ([]Memory, bool) {
		q := q
		return func(t *tx, size int) (found []Memory, more bool) {
			f := q.filter(t)
			rows := t.memories(f.sql+" LIMIT ?", append(f.args, size)...)
			for _, m := range rows {
				if q.After = m.Num; v.Allows(m.Access()) {
					found = append(found, m)
				}
			}
			return found, len(rows) == size
		}
	})
}

func (q MemoryQuery) filter(t *tx) (f filter) {
	f.inPools(t.view)
	t.fail(oneOf(&f, "kind", q.Kinds, kinds))
	t.fail(oneOf(&f, "status", q.Statuses, statuses))
	if q.Core {
		f.and("core = 1")
	}
	if q.NeedsAnswer {
		f.and("asks = 1")
	}
	if q.Quoting != 0 {
		f.and("num IN (SELECT memory FROM supports WHERE owner = ? AND source = ?)", t.owner, q.Quoting)
	}
	beyond, order := direction(q.Newest)
	if q.After != 0 {
		f.and("num "+beyond+" ?", q.After)
	}
	f.sql += " ORDER BY num " + order
	return f
}

// oneOf narrows f to the wanted values of a column, each of which must be a known one.
func oneOf[S ~string](f *filter, column string, wanted, known []S) error {
	var marks string
	var args []any
	for _, value := range wanted {
		if !slices.Contains(known, fold(value)) {
			return invalid("unknown %s %.40q: use one of %s", column, value, known)
		}
		if arg := any(string(fold(value))); !slices.Contains(args, arg) {
			marks, args = marks+", ?", append(args, arg)
		}
	}
	if args != nil {
		f.and(column+" IN ("+marks[2:]+")", args...)
	}
	return nil
}

// Memory returns one memory.
func (s *Store) Memory(ctx context.Context, v View, id string) (m Memory, err error) {
	err = s.read(ctx, v, func(t *tx) error {
		found := t.memoryByID(id)
		if found == nil || !v.Allows(found.Access()) {
			return ErrNotFound
		}
		m = *found
		return nil
	})
	return m, wrap(fmt.Sprintf("memory %.40q", id), err)
}

// Touch notes that memories were used just now, and thaws those that are frozen. Unknown ids are ignored.
func (ix Index) Touch(ctx context.Context, v View, ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	return wrap("touch memories", ix.store.write(ctx, v, func(t *tx) error {
		for _, id := range ids {
			m := t.memoryByID(id)
			if m == nil || !v.Allows(m.Access()) {
				continue
			}
			if m.Frozen {
				thawed := *m
				thawed.Frozen, thawed.Version = false, t.next()
				t.putMemory(m, &thawed)
			}
			t.exec(`UPDATE memories SET used = ? WHERE owner = ? AND id = ?`, micros(t.now), t.owner, id)
		}
		return nil
	}))
}
