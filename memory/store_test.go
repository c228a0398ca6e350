package memory_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"
	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/storetest"
	"github.com/companion-go/companion/memory"
)

var linView = memory.Scope{Owner: "小林"}.View()

func openFile(t *testing.T, path string, opts *memory.Options) *memory.Store {
	t.Helper()
	store, err := memory.Open(t.Context(), path, opts)
	is.New(t).NoErr(err)
	t.Cleanup(func() { is.New(t).NoErr(store.Close()) })
	return store
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T, opts *memory.Options) *memory.Store {
		return openFile(t, filepath.Join(t.TempDir(), "store.db"), opts)
	})
}

func TestFilesArePrivate(t *testing.T) {
	is, dir := is.New(t), filepath.Join(t.TempDir(), "新 folder #%")
	_, err := openFile(t, filepath.Join(dir, "store.db"), nil).Remember(t.Context(), linView, "对花生过敏")
	is.NoErr(err)
	files, err := os.ReadDir(dir)
	is.NoErr(err)
	is.Equal(len(files), 3) // the file, its log and the log's index
	for _, file := range files {
		info, err := file.Info()
		is.NoErr(err)
		is.True(runtime.GOOS == "windows" || info.Mode().Perm() == 0o600)
	}
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	sql := func(path, script string) {
		conn, err := sqlite.OpenConn(path, sqlite.OpenReadWrite|sqlite.OpenCreate)
		is.New(t).NoErr(err)
		is.New(t).NoErr(errors.Join(sqlitex.ExecuteScript(conn, script, nil), conn.Close()))
	}
	for cause, prepare := range map[string]func(path string){
		"newer version": func(path string) {
			is.New(t).NoErr(openFile(t, path, nil).Close())
			sql(path, "PRAGMA user_version = 99")
		},
		"another program": func(path string) { sql(path, "CREATE TABLE theirs (x)") },
		"not a database":  func(path string) { is.New(t).NoErr(os.WriteFile(path, bytes.Repeat([]byte("rubbish "), 999), 0o600)) },
	} {
		is, path := is.New(t), filepath.Join(t.TempDir(), "store.db")
		prepare(path)
		before := folderBytes(t, filepath.Dir(path))
		_, err := memory.Open(t.Context(), path, nil)
		is.True(err != nil && strings.Contains(err.Error(), cause))
		is.Equal(errors.Is(err, memory.ErrNewer), cause == "newer version")
		is.True(bytes.Equal(folderBytes(t, filepath.Dir(path)), before))
	}
}

func TestSeveralHandlesShareANewFile(t *testing.T) {
	is, path := is.New(t), filepath.Join(t.TempDir(), "store.db")
	var wg sync.WaitGroup
	errs := make([]error, 6)
	for i := range errs {
		wg.Go(func() {
			store, err := memory.Open(t.Context(), path, nil)
			for n := 0; err == nil && n < 10; n++ {
				_, err = store.Remember(t.Context(), linView, fmt.Sprint("note ", i, n))
			}
			if errs[i] = err; store != nil {
				errs[i] = errors.Join(err, store.Close())
			}
		})
	}
	wg.Wait()
	is.NoErr(errors.Join(errs...))
	scopes, err := openFile(t, path, nil).Admin().Scopes(t.Context())
	is.NoErr(err)
	is.Equal(scopes[0].Memories, 60)
}

func TestCancelledAndClosedCallsFail(t *testing.T) {
	is, store := is.New(t), openFile(t, filepath.Join(t.TempDir(), "store.db"), nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		_, err := store.Remember(ctx, linView, "never stored")
		is.True(errors.Is(err, context.Canceled))
	}
	is.NoErr(store.Admin().Ping(t.Context()))
	is.NoErr(store.Close())
	is.True(store.Admin().Ping(t.Context()) != nil)
}

func TestBackgroundWorkGivesWayToAReply(t *testing.T) {
	is, store := is.New(t), openFile(t, filepath.Join(t.TempDir(), "store.db"), nil)
	mine, cancel := store.Chat().WhileQuiet(t.Context(), "小林")
	defer cancel()
	other, cancel := store.Chat().WhileQuiet(t.Context(), "amy")
	defer cancel()
	end := store.Chat().BeginReply("小林")
	is.Equal(context.Cause(mine), memory.ErrReplying)
	is.NoErr(other.Err())
	is.True(store.Chat().Replying("") && !store.Chat().Replying("amy"))
	end()
	end()
	is.True(!store.Chat().Replying(""))
}

// Rows that grow and shrink move between pages, which is what leaves stale copies behind.
func TestForgottenWordsLeaveTheFiles(t *testing.T) {
	is, ctx, dir := is.New(t), t.Context(), t.TempDir()
	store := openFile(t, filepath.Join(dir, "store.db"), nil)
	reader := openFile(t, filepath.Join(dir, "store.db"), nil)
	random := rand.New(rand.NewPCG(1, 2))
	const count = 1500
	word := func(i int) string { return fmt.Sprintf("秘%05dword", i) }
	lines, ops := make([]memory.Message, count), make([]memory.Op, count)
	for i := range lines {
		lines[i] = memory.Message{ID: word(i)[3:8], Session: fmt.Sprint(random.IntN(8)), Text: word(i) + strings.Repeat(" pad", random.IntN(200))}
		ops[i] = memory.Op{Op: memory.OpAdd, Content: memory.Content{Summary: word(i), Evidence: []memory.Evidence{{Message: lines[i].ID, Quote: word(i)}}}}
	}
	_, err := store.Append(ctx, linView, lines...)
	is.NoErr(err)
	entry, err := store.Apply(ctx, linView, memory.Plan{Ops: ops})
	is.NoErr(err)
	for i, n := range random.Perm(count) {
		ops[i] = memory.Op{Op: memory.OpRefine, ID: entry.Changes[n].After.ID, Content: memory.Content{Detail: strings.Repeat("more ", 1+random.IntN(300))}}
	}
	_, err = store.Apply(ctx, linView, memory.Plan{Ops: ops})
	is.NoErr(err)

	for session := range 7 {
		is.NoErr(reader.Admin().Ping(ctx))
		_, err := store.Forget(ctx, linView, memory.Target{Session: fmt.Sprint(session)})
		is.NoErr(err)
		found := map[string]bool{}
		for _, rest := range bytes.Split(folderBytes(t, dir), []byte("秘"))[1:] {
			found["秘"+string(rest[:min(9, len(rest))])] = true
		}
		for i, line := range lines {
			is.Equal(found[word(i)], line.Session > fmt.Sprint(session)) // only what is not forgotten is in the files
		}
	}
	conn, err := sqlite.OpenConn(filepath.Join(dir, "store.db"), sqlite.OpenReadOnly)
	is.NoErr(err)
	verdict, err := sqlitex.ResultText(conn.Prep("PRAGMA integrity_check"))
	is.NoErr(errors.Join(err, conn.Close()))
	is.Equal(verdict, "ok") // wiping harmed nothing
}

func folderBytes(t *testing.T, dir string) (all []byte) {
	files, err := os.ReadDir(dir)
	is.New(t).NoErr(err)
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), "-shm") { // Windows locks parts of it, and it holds no text
			data, err := os.ReadFile(filepath.Join(dir, file.Name()))
			is.New(t).NoErr(err)
			all = append(all, data...)
		}
	}
	return all
}
