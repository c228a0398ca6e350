package postgres

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/companion-go/companion/internal/backend"
)

// PostgreSQL's text cannot hold a NUL, but a message can. The escapes keep the order of strings.
var (
	escaper   = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")
	unescaper = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")
)

// tx translates the store's statements and arguments.
type tx struct {
	ctx  context.Context
	conn *pgx.Conn
}

func (t tx) Exec(query string, args ...any) (int, error) {
	tag, err := t.conn.Exec(t.ctx, numbered(query), converted(args)...)
	return int(tag.RowsAffected()), err
}

func (t tx) Query(query string, args []any, each func(backend.Row)) error {
	rows, err := t.conn.Query(t.ctx, numbered(query), converted(args)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		values, err := rows.Values()
		if err != nil {
			return err
		}
		r := &row{values: values}
		if each(r); r.err != nil {
			return r.err
		}
	}
	return rows.Err()
}

// numbered replaces each ? by $1, $2 and so on. The store's statements have none in a literal.
func numbered(query string) string {
	var out strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			out.WriteString("$" + strconv.Itoa(i))
		}
		out.WriteString(part)
	}
	return out.String()
}

func converted(args []any) []any {
	out := make([]any, len(args))
	for i, arg := range args {
		switch v := arg.(type) {
		case bool:
			arg = 0
			if v {
				arg = 1
			}
		case string:
			// Stored text is valid. A malformed key must find nothing, as in SQLite, and no escaped text has this mark.
			arg = strings.ToValidUTF8(escaper.Replace(v), "\x01\x03")
		case []byte:
			if v == nil {
				arg = []byte{}
			}
		}
		out[i] = arg
	}
	return out
}

type row struct {
	values []any
	err    error
}

func (r *row) Int(column int) int64 {
	if v, ok := r.values[column].(int32); ok { // the type of a literal
		return int64(v)
	}
	return value[int64](r, column)
}

func (r *row) Text(column int) string {
	text := value[string](r, column)
	if strings.Contains(text, "\x01") {
		return unescaper.Replace(text)
	}
	return text
}

func (r *row) Bytes(column int) []byte { return value[[]byte](r, column) }

// value fails the query, rather than give a zero, if a column has another type than the store expects.
func value[T any](r *row, column int) T {
	v, ok := r.values[column].(T)
	if !ok && r.values[column] != nil {
		r.err = fmt.Errorf("column %d is a %T, not a %T", column, r.values[column], v)
	}
	return v
}
