package memory

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/backend/sqlite"
)

// One statement of a copy adds this many rows, or fewer once they hold this many bytes.
const (
	copyRows  = 32
	copyBytes = 1 << 20
)

// replaceRows makes to hold exactly what from holds, in one transaction
// that commits only if every table reads back as it was read.
func replaceRows(ctx context.Context, to, from backend.DB) error {
	return from.Read(ctx, func(source backend.Tx) error {
		return eachTable(ctx, to, func(target backend.Tx, table backend.Table) error {
			if _, err := target.Exec("DELETE FROM " + table.Name); err != nil {
				return err
			}
			return copyTable(target, source, table)
		})
	})
}

// eachTable calls fn for every table, in one transaction. No other writer may be at work.
func eachTable(ctx context.Context, db backend.DB, fn func(backend.Tx, backend.Table) error) error {
	tables, err := sqlite.Tables()
	if err != nil {
		return err
	}
	return db.Write(ctx, "", func(t backend.Tx) error {
		for _, table := range tables {
			if err := fn(t, table); err != nil {
				return fmt.Errorf("table %s: %w", table.Name, err)
			}
		}
		return nil
	})
}

func copyTable(target, source backend.Tx, table backend.Table) error {
	var read, written checksum
	var pending []any
	var failed error
	size := 0
	flush := func() {
		if rows := len(pending) / len(table.Columns); rows > 0 && failed == nil {
			_, failed = target.Exec(table.Insert(rows), pending...)
		}
		pending, size = pending[:0], 0
	}
	err := source.Query(table.Select(), nil, func(r backend.Row) {
		values := table.Values(r)
		pending, size = append(pending, values...), size+read.add(values)
		if len(pending) == copyRows*len(values) || size > copyBytes {
			flush()
		}
	})
	if err != nil {
		return err
	}
	if flush(); failed != nil {
		return failed
	}
	if err := target.Query(table.Select(), nil, func(r backend.Row) { written.add(table.Values(r)) }); err != nil {
		return err
	}
	if read != written {
		return fmt.Errorf("the copy differs from its source (%d rows for %d)", written.rows, read.rows)
	}
	return nil
}

// A checksum stands for a set of rows, in any order.
type checksum struct{ rows, sum uint64 }

// add takes in a row, and returns its size.
func (c *checksum) add(values []any) int {
	var row []byte
	for _, value := range values {
		switch v := value.(type) {
		case int64:
			row = binary.AppendVarint(row, v)
		case string:
			row = append(binary.AppendVarint(row, int64(len(v))), v...)
		case []byte:
			row = append(binary.AppendVarint(row, int64(len(v))), v...)
		}
	}
	hash := sha256.Sum256(row)
	c.rows, c.sum = c.rows+1, c.sum+binary.LittleEndian.Uint64(hash[:])
	return len(row)
}

// MoveTo moves everything into to, which must hold no message or memory and may use the other back end.
// Once the rows have been read back and compared, it empties s, so that no second store lingers out of a
// forget's reach. It returns the path of a copy that it keeps. Both stores need [Options.Exclusive].
func (a Admin) MoveTo(ctx context.Context, to *Store) (kept string, err error) {
	defer func() { err = wrap("move store", err) }()
	if !a.store.exclusive || !to.exclusive {
		return "", errShared
	}
	if used, err := to.strings(ctx, `SELECT owner FROM messages UNION ALL SELECT owner FROM memories LIMIT 1`); err != nil {
		return "", err
	} else if len(used) > 0 || a.store == to {
		return "", invalid("the destination already holds a store: name an empty one")
	}
	// A server that was started on the destination may have left tokens or personas there.
	if _, err := to.keepCopy(ctx, "before-move"); err != nil {
		return "", err
	}
	if kept, err = a.store.keepCopy(ctx, "moved"); err != nil {
		return "", err
	} else if kept == "" {
		return "", invalid("the store is empty: there is nothing to move")
	}
	if err := replaceRows(ctx, to.db(), a.store.db()); err != nil {
		return kept, err
	}
	err = eachTable(ctx, a.store.db(), func(t backend.Tx, table backend.Table) error {
		_, err := t.Exec("DELETE FROM " + table.Name)
		return err
	})
	if err == nil {
		err = a.store.db().Compact(ctx)
	}
	return kept, wrap("the destination is complete, but the source could not be emptied", err)
}
