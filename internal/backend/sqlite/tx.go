package sqlite

import (
	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/backend"
)

// tx prepares each statement once per connection, so queries must come from a bounded set.
type tx struct{ conn *sqlite.Conn }

func (t tx) Exec(query string, args ...any) (int, error) {
	err := sqlitex.Execute(t.conn, query, &sqlitex.ExecOptions{Args: args})
	return t.conn.Changes(), err
}

func (t tx) Query(query string, args []any, each func(backend.Row)) error {
	return sqlitex.Execute(t.conn, query, &sqlitex.ExecOptions{Args: args, ResultFunc: func(s *sqlite.Stmt) error {
		each(row{s})
		return nil
	}})
}

type row struct{ stmt *sqlite.Stmt }

func (r row) Int(column int) int64 { return r.stmt.ColumnInt64(column) }

func (r row) Text(column int) string { return r.stmt.ColumnText(column) }

func (r row) Bytes(column int) []byte {
	data := make([]byte, r.stmt.ColumnLen(column))
	r.stmt.ColumnBytes(column, data)
	return data
}
