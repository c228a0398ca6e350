package sqlite

import (
	_ "embed"
	"errors"
	"sync"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/backend"
)

// Format returns the version of the schema that this program writes.
func Format() int { return len(migrations) }

var (
	//go:embed schema/core.sql
	coreTables string
	//go:embed schema/jobs.sql
	jobTables string
	//go:embed schema/vectors.sql
	vectorTables string
)

// Schema returns the statements that make the tables. Other back ends translate them, so that they are written once.
func Schema() string { return coreTables + jobTables + vectorTables }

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
