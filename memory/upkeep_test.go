package memory_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/storetest"
	"github.com/companion-go/companion/memory"
)

func TestUpkeep(t *testing.T) {
	storetest.RunUpkeep(t, func(t *testing.T) storetest.Opener {
		path := filepath.Join(t.TempDir(), "store.db")
		return func(opts *memory.Options) (*memory.Store, error) { return memory.Open(t.Context(), path, opts) }
	})
}

// ruin overwrites the first page of a table or an index in a closed store.
func ruin(t *testing.T, path, object string) {
	is := is.New(t)
	conn, err := sqlite.OpenConn(path, sqlite.OpenReadWrite)
	is.NoErr(err)
	page, err := sqlitex.ResultInt64(conn.Prep(`SELECT rootpage FROM sqlite_schema WHERE name = '` + object + `' UNION SELECT 1 WHERE '` + object + `' = 'header'`))
	is.NoErr(errors.Join(err, conn.Close()))
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	is.NoErr(err)
	_, err = f.WriteAt(bytes.Repeat([]byte{0xee}, 4096), (page-1)*4096)
	is.NoErr(errors.Join(err, f.Close()))
}

func TestRebuildMendsADamagedIndex(t *testing.T) {
	is, ctx, path := is.New(t), t.Context(), filepath.Join(t.TempDir(), "store.db")
	store := openFile(t, path, nil)
	storetest.Fill(t, store)
	want := storetest.Describe(t, store)
	is.NoErr(store.Close())
	ruin(t, path, "messages_num")
	ruin(t, path, "supports_memory")

	store = openFile(t, path, &memory.Options{Exclusive: true})
	is.True(errors.Is(store.Admin().Check(ctx), memory.ErrDamaged))
	is.True(errors.Is(store.Admin().Ping(ctx), memory.ErrDamaged)) // damage that was met once is remembered
	is.NoErr(store.Admin().Rebuild(ctx))
	is.NoErr(errors.Join(store.Admin().Ping(ctx), store.Admin().Check(ctx)))
	is.Equal(storetest.Describe(t, store), want)
}

func TestRecoverReplacesADamagedStore(t *testing.T) {
	for object, unchecked := range map[string]bool{"header": true, "messages": true, "journal": false, "messages_num": false} {
		t.Run(object, func(t *testing.T) {
			is, ctx, dir := is.New(t), t.Context(), t.TempDir()
			path, file := filepath.Join(dir, "store.db"), filepath.Join(dir, "backup")
			store := openFile(t, path, nil)
			storetest.Fill(t, store)
			is.NoErr(store.Admin().Backup(ctx, file))
			_, err := store.Forget(ctx, linView, memory.Target{Phrase: "花生"})
			is.NoErr(err)
			_, err = memory.Recover(ctx, path, file, nil)
			is.True(errors.Is(err, memory.ErrInUse))
			is.NoErr(store.Close())
			ruin(t, path, object)

			r, err := memory.Recover(ctx, path, file, nil)
			is.NoErr(err)
			is.Equal(r.Unchecked, unchecked)
			_, err = os.Stat(r.Kept)
			is.NoErr(err)
			store = openFile(t, path, nil)
			is.NoErr(store.Admin().Check(ctx))
			is.Equal(r.Messages, 5)
			is.Equal(strings.Contains(storetest.Describe(t, store), "花生"), unchecked) // a forget is undone only with that warning
		})
	}
}

func TestTheStoresOwnFilesAreNoBackup(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "store.db")
	store := openFile(t, path, &memory.Options{Exclusive: true})
	is.True(errors.Is(store.Admin().Backup(t.Context(), path), memory.ErrInvalid))
	is.True(errors.Is(store.Admin().Backup(t.Context(), path+"-wal"), memory.ErrInvalid))
	_, err := store.Admin().Restore(t.Context(), path)
	is.True(errors.Is(err, memory.ErrInvalid))
}

func TestCompactGivesSpaceBack(t *testing.T) {
	is, ctx, path := is.New(t), t.Context(), filepath.Join(t.TempDir(), "store.db")
	store := openFile(t, path, nil)
	for i := range 6 {
		_, err := store.Append(ctx, linView, memory.Message{Session: fmt.Sprint(i % 6 / 5), Text: strings.Repeat(fmt.Sprint("话", i), 250_000)})
		is.NoErr(err)
	}
	_, err := store.Forget(ctx, linView, memory.Target{Session: "0"})
	is.NoErr(err)
	is.NoErr(store.Admin().Compact(ctx))
	is.NoErr(store.Admin().Check(ctx))
	info, err := os.Stat(path)
	is.NoErr(err)
	is.True(info.Size() < 1_500_000) // one megabyte of six is left
}
