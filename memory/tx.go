package memory

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"io"
	"iter"
	"time"

	"github.com/companion-go/companion/internal/backend"
)

// batchSize is how many rows one transaction of a long job handles, so that no lock is held for long.
const batchSize = 256

// A tx is a transaction on one owner's data. Its errors are sticky: after the
// first, statements do nothing, and the transaction fails with that error.
type tx struct {
	store *Store
	sql   backend.Tx
	view  View
	owner string
	now   time.Time
	err   error

	seq int64  // the change counter; loaded only for a write
	key []byte // the owner's hash key, once loaded
}

// readAll runs fn on a snapshot that no view restricts.
func (s *Store) readAll(ctx context.Context, fn func(*tx) error) error {
	return s.db().Read(ctx, s.within(View{}, fn))
}

// read runs fn on a snapshot of v's owner.
func (s *Store) read(ctx context.Context, v View, fn func(*tx) error) error {
	if err := v.check(); err != nil {
		return err
	}
	return s.db().Read(ctx, s.within(v, fn))
}

// write runs fn with v's owner locked, and commits only if all went well.
func (s *Store) write(ctx context.Context, v View, fn func(*tx) error) error {
	if err := v.check(); err != nil {
		return err
	}
	return s.db().Write(ctx, v.Scope.Owner, s.within(v, func(t *tx) error {
		t.query(`SELECT seq, hash_key FROM owners WHERE owner = ?`, []any{t.owner}, func(r backend.Row) {
			t.seq, t.key = r.Int(0), r.Bytes(1)
		})
		if t.key == nil {
			t.key = t.random(32)
			t.exec(`INSERT INTO owners (owner, hash_key) VALUES (?, ?)`, t.owner, t.key)
		}
		start := t.seq
		err := fn(t)
		if err == nil && t.seq != start {
			t.exec(`UPDATE owners SET seq = ? WHERE owner = ?`, t.seq, t.owner)
		}
		return err
	}))
}

// within runs fn on a transaction. The database's error comes first, since any other may only be its consequence.
func (s *Store) within(v View, fn func(*tx) error) func(backend.Tx) error {
	return func(sql backend.Tx) error {
		t := &tx{store: s, sql: sql, view: v, owner: v.Scope.Owner, now: s.now().Truncate(time.Microsecond)}
		err := fn(t)
		return cmp.Or(t.err, err)
	}
}

func (t *tx) fail(err error) { t.err = cmp.Or(t.err, err) }

// exec runs a statement and returns how many rows it changed.
func (t *tx) exec(query string, args ...any) int {
	if t.err != nil {
		return 0
	}
	n, err := t.sql.Exec(query, args...)
	t.fail(err)
	return n
}

func (t *tx) query(query string, args []any, each func(backend.Row)) {
	if t.err == nil {
		t.fail(t.sql.Query(query, args, each))
	}
}

// ints returns the first column of a query's rows.
func (t *tx) ints(query string, args ...any) (values []int64) {
	t.query(query, args, func(r backend.Row) { values = append(values, r.Int(0)) })
	return values
}

// int returns the one value that a query gives, or 0.
func (t *tx) int(query string, args ...any) (value int64) {
	t.query(query, args, func(r backend.Row) { value = r.Int(0) })
	return value
}

// text returns the one text that a query gives, or "".
func (t *tx) text(query string, args ...any) (value string) {
	t.query(query, args, func(r backend.Row) { value = r.Text(0) })
	return value
}

// next raises the owner's change counter and returns it.
func (t *tx) next() int64 {
	t.seq++
	return t.seq
}

// hash returns a hash of parts under the owner's key. It is never 0.
func (t *tx) hash(parts ...string) int64 {
	if t.key == nil {
		t.key = []byte{}
		t.query(`SELECT hash_key FROM owners WHERE owner = ?`, []any{t.owner}, func(r backend.Row) { t.key = r.Bytes(0) })
	}
	mac := hmac.New(sha256.New, t.key)
	for _, part := range parts {
		mac.Write(binary.AppendUvarint(nil, uint64(len(part))))
		_, _ = io.WriteString(mac, part) // a hash never fails to write
	}
	return int64(binary.BigEndian.Uint64(mac.Sum(nil))>>1) | 1
}

func (t *tx) encode(value any) string {
	data, err := json.Marshal(value)
	t.fail(err)
	return string(data)
}

func (t *tx) decode(data string, into any) {
	if data != "" {
		t.fail(wrap("damaged row", json.Unmarshal([]byte(data), into)))
	}
}

// micros returns a time as the database keeps it: 0 for the zero time.
func micros(at time.Time) int64 {
	if at.IsZero() {
		return 0
	}
	return at.UnixMicro()
}

func fromMicros(n int64) time.Time {
	if n == 0 {
		return time.Time{}
	}
	return time.UnixMicro(n).UTC()
}

// paged lists what page finds, at most limit items if that is positive. Each page
// is a transaction of its own, so the loop's body may use the store. Given the
// number of rows to look at, page returns those to yield and whether more follow.
// newPage starts a listing, so that the sequence can be ranged over again.
func paged[T any](ctx context.Context, s *Store, v View, operation string, limit int,
	newPage func() func(t *tx, size int) ([]T, bool),
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		page, left, size := newPage(), limit, 8 // many callers stop early
		if limit > 0 {
			size = min(limit, batchSize)
		}
		for more := true; more; size = min(4*size, batchSize) {
			var items []T
			err := s.read(ctx, v, func(t *tx) error {
				items, more = page(t, size)
				return nil
			})
			if err != nil {
				yield(*new(T), wrap(operation, err))
				return
			}
			for _, item := range items {
				if left--; !yield(item, nil) || left == 0 {
					return
				}
			}
		}
	}
}

// A filter gathers the conditions of a query.
type filter struct {
	sql  string
	args []any
}

func (f *filter) and(condition string, args ...any) {
	f.sql += " AND " + condition
	f.args = append(f.args, args...)
}

// inPools narrows f to v's one pool, where it has only one. [View.Allows] still decides.
func (f *filter) inPools(v View) {
	if !v.EveryPool && len(v.Pools) == 0 {
		f.and("pool = ?", v.Scope.Pool)
	}
}

// direction returns the comparison that moves on, and the sort order.
func direction(descending bool) (beyond, order string) {
	if descending {
		return "<", "DESC"
	}
	return ">", "ASC"
}
