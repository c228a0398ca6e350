package sqlite

import (
	"errors"
	"io/fs"
	"strings"
	"sync"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/backend"
)

// Format returns the version of the schema that this program writes.
func Format() int { return len(migrations) }

// Schema returns the statements that make an empty database of the current format.
// Other back ends translate them, so that the schema is written once.
func Schema() (string, error) {
	var all strings.Builder
	for _, pattern := range migrations {
		names, err := fs.Glob(schema, pattern)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			script, err := fs.ReadFile(schema, name)
			if err != nil {
				return "", err
			}
			all.Write(append(script, '\n'))
		}
	}
	return all.String(), nil
}

// Tables describes every table of the current format. The caller must not change the result.
var Tables = sync.OnceValues(func() (tables []backend.Table, err error) {
	conn, err := sqlite.OpenConn(":memory:", sqlite.OpenReadWrite|sqlite.OpenMemory)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	if err := migrate(conn); err != nil {
		return nil, err
	}
	const columns = `SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' ORDER BY t.name, c.cid`
	err = sqlitex.ExecuteTransient(conn, columns, &sqlitex.ExecOptions{ResultFunc: func(s *sqlite.Stmt) error {
		if name := s.ColumnText(0); len(tables) == 0 || tables[len(tables)-1].Name != name {
			tables = append(tables, backend.Table{Name: name})
		}
		t := &tables[len(tables)-1]
		t.Columns, t.Types = append(t.Columns, s.ColumnText(1)), append(t.Types, s.ColumnText(2))
		return nil
	}})
	return tables, err
})
