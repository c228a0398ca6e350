package sqlite

import (
	"errors"
	"fmt"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/backend"
)

// applicationID marks a file as ours: "cmpn".
const applicationID = 0x636d706e

// migrations[i] takes a store from format i to i+1. Once released, a migration never changes.
// The first is nil: each back end makes the tables of format 1 from [Schema].
// Format 2 sets this module's records apart, and adds chapters, boundaries, situations and a memory's further marks.
var migrations = []func(backend.Tx) error{nil, backend.MoveOwnRecords}

// Upgrade takes the tables of a store, on any back end, from format version to the current one.
func Upgrade(t backend.Tx, version int) error {
	for _, migration := range migrations[max(version, 1):] {
		if err := migration(t); err != nil {
			return fmt.Errorf("migrate: %w", err)
		}
	}
	return nil
}

// formatOf returns the file's format version, 0 for a new file. It writes nothing.
func formatOf(conn *sqlite.Conn) (int, error) {
	var version, id, objects int
	err := sqlitex.ExecuteTransient(conn, `SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_user_version, pragma_application_id`, &sqlitex.ExecOptions{ResultFunc: func(s *sqlite.Stmt) error {
		version, id, objects = s.ColumnInt(0), s.ColumnInt(1), s.ColumnInt(2)
		return nil
	}})
	switch {
	case err != nil:
		return 0, err
	case version > len(migrations):
		return 0, fmt.Errorf("format %d was %w", version, backend.ErrNewer)
	case id != applicationID && (objects > 0 || version != 0):
		return 0, errors.New("the file is another program's database")
	}
	return version, nil
}

// migrate brings the file up to date in one transaction.
func migrate(conn *sqlite.Conn) (err error) {
	end, err := sqlitex.ImmediateTransaction(conn)
	if err != nil {
		return err
	}
	defer end(&err)
	// Another process may have migrated it while this one waited for the lock.
	version, err := formatOf(conn)
	if err != nil {
		return err
	}
	if version == 0 {
		if err := sqlitex.ExecuteScript(conn, Schema(), nil); err != nil {
			return fmt.Errorf("make tables: %w", err)
		}
	}
	if err := Upgrade(tx{conn}, version); err != nil {
		return err
	}
	return sqlitex.ExecuteScript(conn,
		fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d;", applicationID, len(migrations)), nil)
}
