package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/backend/sqlite"
)

// The SQLSTATE codes that get a message of their own.
const (
	duplicateTable   = "42P07"
	lockNotAvailable = "55P03"
	dataCorrupted    = "XX001"
	indexCorrupted   = "XX002"
)

func code(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// The "C" collation compares byte for byte, as SQLite does.
var (
	dialect    = map[string]string{"INTEGER": "BIGINT", "TEXT": `TEXT COLLATE "C"`, "BLOB": "BYTEA", "WITHOUT ROWID": ""}
	sqliteOnly = regexp.MustCompile(`\b(INTEGER|TEXT|BLOB|WITHOUT ROWID)\b`)
)

// prepare makes the tables of an empty database, or checks the format of those that are there.
func (db *database) prepare(ctx context.Context, exclusive bool) error {
	// No owner's name is empty, so this lock only keeps apart servers that start together.
	return db.Write(ctx, "", func(t backend.Tx) error {
		var encoding, schema string
		var exists bool
		err := t.Query(`SELECT current_setting('server_encoding'), current_schema(),
			(SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'companion_format')`, nil,
			func(r backend.Row) { encoding, schema, exists = r.Text(0), r.Text(1), r.Int(2) > 0 })
		switch {
		case err != nil:
			return err
		case encoding != "UTF8":
			return fmt.Errorf("the database's encoding is %s: create one with ENCODING 'UTF8'", encoding)
		case schema == "":
			return errors.New("no schema in search_path exists: create it first")
		case exists:
			return upgrade(t, exclusive)
		}
		return create(t)
	})
}

// upgrade brings older tables up to date, but only if no server of an older version can be using them.
func upgrade(t backend.Tx, exclusive bool) error {
	var version int
	if err := t.Query(`SELECT version FROM companion_format`, nil, func(r backend.Row) { version = int(r.Int(0)) }); err != nil {
		return err
	}
	switch {
	case version > sqlite.Format():
		return fmt.Errorf("format %d was %w", version, backend.ErrNewer)
	case version == sqlite.Format():
		return nil
	case !exclusive:
		return errOlder
	}
	if err := sqlite.Upgrade(t, version); err != nil {
		return err
	}
	_, err := t.Exec(`UPDATE companion_format SET version = ?`, sqlite.Format())
	return err
}

var errOlder = fmt.Errorf("the tables need an upgrade: stop the older servers that use them: %w", backend.ErrInUse)

func create(t backend.Tx) error {
	script := sqliteOnly.ReplaceAllStringFunc(strings.ReplaceAll(sqlite.Schema(), "?", ""), func(word string) string { return dialect[word] })
	_, err := t.Exec(script + fmt.Sprintf("CREATE TABLE companion_format AS SELECT %d AS version;", sqlite.Format()))
	if code(err) == duplicateTable {
		return fmt.Errorf("another program's tables are in the way: use an empty database, or add search_path=SCHEMA to the URL: %w", err)
	}
	return err
}

// eachTable runs a statement, in which %s stands for the table, on each of the store's tables.
func (db *database) eachTable(ctx context.Context, statement string) error {
	tables, err := sqlite.Tables()
	if err != nil {
		return err
	}
	for _, table := range tables {
		_, err := db.pool.Exec(ctx, fmt.Sprintf(statement, table.Name))
		if c := code(err); c == dataCorrupted || c == indexCorrupted {
			return fmt.Errorf("%w: %w", backend.ErrDamaged, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// Check implements [backend.Keeper]. It reads every row; stock PostgreSQL offers no check of indexes.
func (db *database) Check(ctx context.Context) error {
	return db.eachTable(ctx, `SELECT max(length(t::text)) FROM %s t`)
}

// Rebuild implements [backend.Keeper]. Without the whole table's lock, REINDEX can deadlock with a writer that has read from it.
func (db *database) Rebuild(ctx context.Context) error {
	return db.eachTable(ctx, `LOCK TABLE %[1]s; REINDEX TABLE %[1]s`)
}

// Compact implements [backend.Keeper].
func (db *database) Compact(ctx context.Context) error {
	return db.eachTable(ctx, `VACUUM (ANALYZE) %s`)
}
