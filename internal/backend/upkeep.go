package backend

import (
	"context"
	"errors"
	"strings"
)

var (
	// ErrInUse is returned when a database cannot be opened for one process alone, or is so held by another.
	ErrInUse = errors.New("another program has the store open")
	// ErrDamaged is returned for a database or a backup whose bytes are not what was written.
	ErrDamaged = errors.New("the stored data is damaged")
)

// A Keeper is a [DB] that can look after its own storage.
type Keeper interface {
	DB
	// Check reads everything, and returns [ErrDamaged] if the tables or their indexes are unsound.
	Check(ctx context.Context) error
	// Rebuild makes every index anew from its table. Writers wait meanwhile.
	Rebuild(ctx context.Context) error
	// Compact frees unused space without keeping writers out for long.
	Compact(ctx context.Context) error
}

// A Table describes one table of the schema, so that rows can be copied between databases.
type Table struct {
	Name    string
	Columns []string
	Types   []string // of each column: INTEGER, TEXT or BLOB
}

// Select returns the statement that reads all of t.
func (t Table) Select() string { return "SELECT " + strings.Join(t.Columns, ", ") + " FROM " + t.Name }

// Insert returns the statement that adds the given number of rows to t.
func (t Table) Insert(rows int) string {
	row := "(?" + strings.Repeat(", ?", len(t.Columns)-1) + ")"
	return "INSERT INTO " + t.Name + " (" + strings.Join(t.Columns, ", ") + ") VALUES " + row + strings.Repeat(", "+row, rows-1)
}

// Values returns a row of all of t's columns, as arguments for a statement.
func (t Table) Values(r Row) []any {
	values := make([]any, len(t.Types))
	for i, typ := range t.Types {
		switch typ {
		case "INTEGER":
			values[i] = r.Int(i)
		case "TEXT":
			values[i] = r.Text(i)
		default:
			values[i] = r.Bytes(i)
		}
	}
	return values
}
