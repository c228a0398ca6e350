// Package backend is the seam between the memory store, which holds every rule,
// and a SQL database, which holds the bytes.
//
// The store writes SQL that SQLite and PostgreSQL both accept, with ? for
// arguments. Arguments are strings, ints, int64s, bools (kept as 0 or 1) and byte slices.
package backend

import (
	"context"
	"errors"
)

// ErrNewer is returned for data in a format that this version does not know.
var ErrNewer = errors.New("written by a newer version of companion; upgrade to open it")

// A DB is an open database whose schema is up to date. It is safe for concurrent use.
type DB interface {
	// Read runs fn on one consistent snapshot.
	Read(ctx context.Context, fn func(Tx) error) error
	// Write runs fn while no other writer, in any process, works on owner.
	// It commits durably if fn returns nil, and changes nothing otherwise.
	Write(ctx context.Context, owner string, fn func(Tx) error) error
	// Scrub removes the remains of deleted data from the database's files.
	Scrub(ctx context.Context) error
	Close() error
}

// A Tx is a transaction.
type Tx interface {
	// Exec runs a statement and returns how many rows it changed.
	Exec(query string, args ...any) (int, error)
	// Query calls each for every row. It must not start another statement.
	Query(query string, args []any, each func(Row)) error
}

// A Row is one result, valid during the call that receives it. NULL reads as the zero value.
type Row interface {
	Int(column int) int64
	Text(column int) string
	Bytes(column int) []byte // a copy
}
