package memory_test

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/companion/importer"
	"github.com/companion-go/companion/internal/storetest"
	"github.com/companion-go/companion/memory"
)

func TestFormat1KeepsACallersRecordsApart(t *testing.T) {
	is, ctx, sample := is.New(t), t.Context(), "../internal/storetest/testdata/format1"
	open := func(dir string) *memory.Store {
		store, err := memory.Open(ctx, filepath.Join(dir, "companion.db"), &memory.Options{Exclusive: true})
		is.NoErr(err)
		t.Cleanup(func() { is.NoErr(store.Close()) })
		return store
	}
	archive, err := zip.OpenReader(sample + ".zip")
	is.NoErr(err)
	defer archive.Close()
	inPlace := t.TempDir()
	is.NoErr(os.CopyFS(inPlace, archive))
	storetest.CheckUpgraded(t, open(inPlace))

	restored := open(t.TempDir())
	_, err = restored.Admin().Restore(ctx, sample+".zip")
	is.NoErr(err)
	storetest.CheckUpgraded(t, restored, "token", "outbox")

	imported := open(t.TempDir())
	_, err = importer.Import(ctx, imported, memory.Scope{Owner: "owner"}, []string{sample + ".jsonl"}, nil)
	is.NoErr(err)
	storetest.CheckUpgraded(t, imported, "token", "outbox")
}
