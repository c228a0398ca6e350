package sqlite

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/backend"
)

func TestACopyComesBeforeAMigration(t *testing.T) {
	is, ctx, dir := is.New(t), t.Context(), t.TempDir()
	path, copies := filepath.Join(dir, "store.db"), filepath.Join(dir, "copies")
	db, err := Open(ctx, path, Options{Copies: copies})
	is.NoErr(err)
	is.NoErr(db.Write(ctx, "", func(t backend.Tx) error {
		_, err := t.Exec(`INSERT INTO owners (owner, hash_key) VALUES ('小林', x'00')`)
		return err
	}))
	is.NoErr(db.Close())

	current := migrations
	defer func() { migrations = current }()
	migrations = append(slices.Clone(current), func(backend.Tx) error { return nil })
	_, err = Open(ctx, path, Options{Copies: filepath.Join(path, "not a folder")})
	is.True(err != nil)
	db, err = Open(ctx, path, Options{Frozen: true}) // neither of these migrates it, so the next still makes a copy
	is.NoErr(err)
	is.NoErr(db.Close())
	db, err = Open(ctx, path, Options{Copies: copies})
	is.NoErr(err)
	is.NoErr(db.Close())

	migrations = current
	_, err = Open(ctx, path, Options{})
	is.True(errors.Is(err, backend.ErrNewer))
	kept, err := os.ReadDir(copies)
	is.NoErr(err)
	is.Equal(len(kept), 1)
	db, err = Open(ctx, filepath.Join(copies, kept[0].Name()), Options{}) // the earlier version can still open the copy
	is.NoErr(err)
	defer db.Close()
	var owner string
	is.NoErr(db.Read(ctx, func(t backend.Tx) error {
		return t.Query(`SELECT owner FROM owners`, nil, func(r backend.Row) { owner = r.Text(0) })
	}))
	is.Equal(owner, "小林")
}

func TestASweepSparesAScratchFolderInUse(t *testing.T) {
	is, parent := is.New(t), t.TempDir()
	is.NoErr(Scratch(parent, func(dir string) error {
		is.NoErr(SweepScratch(parent))
		_, err := os.Stat(dir)
		return err
	}))
	left, err := os.ReadDir(parent)
	is.NoErr(err)
	is.Equal(len(left), 0)
}
