package memory_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/companion-go/companion/memory"
)

func TestABackupStandsThoughItsScratchFolderIsHeld(t *testing.T) {
	is, dir := is.New(t), t.TempDir()
	var log strings.Builder
	scanner := func() time.Time { // the clock is read while the backup is packed
		paths, _ := filepath.Glob(filepath.Join(dir, ".companion-backup-*", "companion.db"))
		for _, path := range paths {
			held, err := os.Open(path)
			is.NoErr(err)
			t.Cleanup(func() { held.Close() })
		}
		return time.Unix(1e9, 0)
	}
	store, err := memory.Open(t.Context(), filepath.Join(dir, "store.db"), &memory.Options{Now: scanner, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	is.NoErr(err)
	defer store.Close()
	is.NoErr(store.Admin().Backup(t.Context(), filepath.Join(dir, "备份")))
	_, err = os.Stat(filepath.Join(dir, "备份"))
	is.NoErr(err)
	is.True(strings.Contains(log.String(), "could not be removed"))
}
