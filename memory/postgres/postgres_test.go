//go:build integration && unix

package postgres_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/companion-go/companion/internal/pgtest"
	"github.com/companion-go/companion/internal/storetest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/memory/postgres"
)

var (
	server *pgtest.Server
	lin    = memory.Scope{Owner: "小林"}.Everything()
)

func TestMain(m *testing.M) {
	var err error
	if server, err = pgtest.Start(); err != nil {
		log.Fatal(err)
	}
	if err := os.Setenv("COMPANION_STORE", server.PublicURL()); err != nil { // for the example
		log.Fatal(err)
	}
	status := m.Run()
	if err := server.Close(); err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func open(t *testing.T, url string, opts *memory.Options) *memory.Store {
	t.Helper()
	store, err := postgres.Open(t.Context(), url, opts)
	is.New(t).NoErr(err)
	t.Cleanup(func() { is.New(t).NoErr(store.Close()) })
	return store
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T, opts *memory.Options) *memory.Store { return open(t, server.URL(t), opts) })
}

func TestUpkeep(t *testing.T) {
	storetest.RunUpkeep(t, func(t *testing.T) storetest.Opener {
		url := server.URL(t)
		return func(opts *memory.Options) (*memory.Store, error) { return postgres.Open(t.Context(), url, opts) }
	})
}

func TestEveryByteOfTextIsKept(t *testing.T) {
	is, ctx, store := is.New(t), t.Context(), open(t, server.URL(t), nil)
	for i, text := range []string{"a\x00b", "\x01", "\x01\x01\x02\x00猫", `\x00 ? $1 ' 🐈`} {
		_, err := store.Append(ctx, lin, memory.Message{ID: fmt.Sprint(i), Text: text})
		is.NoErr(err)
		m, err := store.Message(ctx, lin, "", fmt.Sprint(i))
		is.NoErr(err)
		is.Equal(m.Text, text)
	}
	_, err := store.Message(ctx, lin, "", "\xff\x00")
	is.True(errors.Is(err, memory.ErrNotFound)) // as in SQLite
}

func TestServersStartTogetherAndLoseNoWrite(t *testing.T) {
	is, ctx, url := is.New(t), t.Context(), server.URL(t)
	const servers, each = 4, 25
	var wg sync.WaitGroup
	for s := range servers {
		wg.Go(func() {
			store, err := postgres.Open(ctx, url, nil)
			if err != nil {
				t.Error(err)
				return
			}
			defer store.Close()
			for i := range each {
				if _, err := store.Append(ctx, lin, memory.Message{Text: fmt.Sprint(s, "说", i)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	changes, err := open(t, url, nil).Index().Changes(ctx, lin.Scope.Owner, 0, 1000)
	is.NoErr(err)
	is.Equal(len(changes.Messages), servers*each)
	is.Equal(changes.Next, memory.Cursor(servers*each)) // the counter was raised under the lock
}

func TestDatabaseRestart(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	store := open(t, server.URL(t)+"&synchronous_commit=off", nil) // which the store must overrule
	_, err := store.Append(ctx, lin, memory.Message{ID: "before", Text: "对花生过敏"})
	is.NoErr(err)
	is.NoErr(server.Crash())
	_, whileDown := store.Append(ctx, lin, memory.Message{ID: "during", Text: "喜欢猫"})
	is.NoErr(server.Resume())
	is.True(whileDown != nil)
	_, err = store.Message(ctx, lin, "", "before")
	is.NoErr(err) // what was acknowledged is there, and the same handle works again

	is.NoErr(server.Crash())
	is.NoErr(server.Resume())
	_, err = store.Append(ctx, lin, memory.Message{ID: "after", Text: "喜欢狗"})
	is.NoErr(err) // a dead connection in the pool costs no call
}

func TestUnfitDatabasesAreRefused(t *testing.T) {
	for cause, script := range map[string]string{
		"newer version":            "CREATE TABLE companion_format AS SELECT 99 AS version",
		"another program's tables": "CREATE TABLE messages (id int)",
		"no schema":                "DO $$ BEGIN EXECUTE 'DROP SCHEMA ' || current_schema(); END $$",
	} {
		url := server.URL(t)
		pgtest.Exec(t, url, script)
		_, err := postgres.Open(t.Context(), url, nil)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestErrorsHideThePassword(t *testing.T) {
	for _, url := range []string{
		strings.Replace(server.URL(t), "test@", "stranger:hunter2@", 1),
		strings.Replace(server.URL(t), "test@", "test:hunter2%zz@", 1),
	} {
		_, err := postgres.Open(t.Context(), url, nil)
		is.New(t).True(err != nil && !strings.Contains(err.Error(), "hunter2"))
	}
}

func TestMoveThereAndBack(t *testing.T) {
	is, ctx := is.New(t), t.Context()
	opts := &memory.Options{Exclusive: true, Copies: t.TempDir()}
	file, err := memory.Open(ctx, filepath.Join(t.TempDir(), "store.db"), opts)
	is.NoErr(err)
	defer file.Close()
	storetest.Fill(t, file)
	want, shared := storetest.Describe(t, file), open(t, server.URL(t), opts)

	_, err = file.Admin().MoveTo(ctx, shared)
	is.NoErr(err)
	is.Equal(storetest.Describe(t, shared), want)
	_, err = shared.Admin().MoveTo(ctx, file)
	is.NoErr(err)
	is.Equal(storetest.Describe(t, file), want)
}

func TestFormat1IsUpgradedOnceNoOtherServerHasItOpen(t *testing.T) {
	is, url := is.New(t), server.URL(t)
	older, err := postgres.Open(t.Context(), url, nil)
	is.NoErr(err)
	rows, err := storetest.Format1.ReadFile("testdata/format1.sql")
	is.NoErr(err)
	pgtest.Exec(t, url, "DELETE FROM companion_format;"+string(rows))
	_, err = postgres.Open(t.Context(), url, nil)
	is.True(errors.Is(err, memory.ErrInUse))
	is.NoErr(older.Close())
	storetest.CheckUpgraded(t, open(t, url, nil))
}
