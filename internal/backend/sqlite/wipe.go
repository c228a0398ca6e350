package sqlite

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/companion-go/companion/internal/backend"
)

const (
	// wipeBatch is how many pages one transaction of a wipe handles.
	wipeBatch = 512
	// maxPages holds a file to 128 GiB.
	maxPages = "33554431"
)

// wipeGaps zeroes the unused middle of every b-tree page. secure_delete zeroes a row
// where it is deleted, but not where it stood before SQLite rebalanced its page. VACUUM
// would remove those copies too, but holds the lock while it rewrites the whole file.
func (db *DB) wipeGaps(ctx context.Context) error {
	var dirty []int64
	err := db.Read(ctx, func(t backend.Tx) error {
		// Page 1 has the file's header and the schema. With auto_vacuum, pointer maps stand at fixed places.
		const pages = `SELECT pgno, data FROM sqlite_dbpage WHERE pgno > 1 AND
			((SELECT auto_vacuum FROM pragma_auto_vacuum) = 0 OR (pgno - 2) % (length(data) / 5 + 1) <> 0)`
		return t.Query(pages, nil, func(r backend.Row) {
			if gap := gapOf(r.Bytes(1)); bytes.Count(gap, []byte{0}) < len(gap) {
				dirty = append(dirty, r.Int(0))
			}
		})
	})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(dirty, wipeBatch) {
		err := db.Write(ctx, "", func(t backend.Tx) error {
			for _, number := range batch {
				var page []byte // read again, now that no one else can change it
				if err := t.Query(`SELECT data FROM sqlite_dbpage WHERE pgno = ?`, []any{number}, func(r backend.Row) { page = r.Bytes(0) }); err != nil {
					return err
				}
				if gap := gapOf(page); len(gap) > 0 {
					clear(gap)
					if _, err := t.Exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, number); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// gapOf returns the part of a b-tree page between its cell pointers and its cells, and nil
// for an overflow or free page. Those begin with a page number, whose first byte is
// below 2 in any file within maxPages. See https://sqlite.org/fileformat.html#b_tree_pages.
func gapOf(page []byte) []byte {
	if len(page) < 12 {
		return nil
	}
	var header int
	switch page[0] {
	case 2, 5: // interior
		header = 12
	case 10, 13: // leaf
		header = 8
	default:
		return nil
	}
	start, end := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start >= end || end > len(page) {
		return nil
	}
	return page[start:end]
}
