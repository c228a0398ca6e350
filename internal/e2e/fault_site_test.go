//go:build integration && linux

package e2e

import (
	"context"
	"errors"
	"flag"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/matryer/is"
	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/pgtest"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/memory/postgres"
)

var full = flag.Bool("full", false, "run the fault and load tests at the size that docs/benchmarks.md reports")

func size(small, whole int) int {
	if *full {
		return whole
	}
	return small
}

// A site is a bot for many users: one store, one token, and any number of servers.
type site struct {
	*companion        // the first server, and the command line
	database   string // the PostgreSQL URL; empty for SQLite
	key        string
	talk       *talk
}

// newSite sets one up that reviews every exchange at once, so that faults meet reviews too.
func newSite(t *testing.T, database string) *site {
	s := &site{database: database, talk: newTalk(t)}
	s.companion = s.addServer(t)
	s.key = s.run("token", "create", "bot", "--many-users")
	return s
}

// addServer sets up a server with a data folder of its own.
func (s *site) addServer(t *testing.T) *companion {
	c := newCompanion(t, s.talk.upstream.URL)
	c.env = append(c.env, "COMPANION_STORE="+s.database)
	for key, value := range map[string]string{"review.batch": "2", "review.quiet": "0", "review.workers": "4"} {
		c.run("config", "set", key, value)
	}
	return c
}

func startPostgreSQL(t *testing.T) *pgtest.Server {
	server, err := pgtest.Start()
	is.New(t).NoErr(err)
	t.Cleanup(func() { is.New(t).NoErr(server.Close()) })
	return server
}

func (s *site) file() string { return filepath.Join(s.data, "companion.db") }

// inStore lends fn the site's store, beside whichever servers are running.
func (s *site) inStore(fn func(context.Context, *memory.Store)) {
	s.t.Helper()
	open, place := memory.Open, s.file()
	if s.database != "" {
		open, place = postgres.Open, s.database
	}
	store, err := open(s.t.Context(), place, nil)
	is.New(s.t).NoErr(err)
	defer store.Close()
	fn(s.t.Context(), store)
}

// endLeases lets every review job's lease run out now, as that of a dead server would in half a minute.
func (s *site) endLeases() {
	s.t.Helper()
	const statement = `UPDATE jobs SET due = 1 WHERE state = 'running'`
	if s.database != "" {
		pgtest.Exec(s.t, s.database, statement)
		return
	}
	conn, err := sqlite.OpenConn(s.file(), sqlite.OpenReadWrite)
	is.New(s.t).NoErr(err)
	is.New(s.t).NoErr(errors.Join(sqlitex.ExecuteTransient(conn, statement, nil), conn.Close()))
}

// settle waits until c has saved all that it holds, and nothing waits for review.
func (s *site) settle(c *companion) {
	s.t.Helper()
	eventually(s.t, "the unsaved exchanges", func() bool { return c.metrics()["companion_unsaved_exchanges"] == 0 })
	is.New(s.t).Equal(c.metrics()["companion_lost_exchanges"], 0.0)
	s.inStore(func(ctx context.Context, store *memory.Store) {
		// Patience starts anew with each step forward, since a long run leaves a long queue.
		for left := -1; left != 0; {
			before := left
			eventually(s.t, "review", func() bool {
				backlogs, err := store.ReviewQueue().Backlogs(ctx)
				is.New(s.t).NoErr(err)
				left = len(backlogs)
				return left != before
			})
		}
	})
}

// runLong is run for a command whose work grows with the test's size, so only the test's own timeout bounds it.
func (c *companion) runLong(args ...string) string {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), need(c.t, "COMPANION_BIN"), args...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = c.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("%q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

// metrics returns the server's figures by name.
func (c *companion) metrics() map[string]float64 {
	c.t.Helper()
	status, text, err := send(http.MethodGet, c.url+"/metrics", nil, "Authorization", "Bearer "+c.token())
	if err != nil || status != http.StatusOK {
		c.t.Fatalf("GET /metrics: %d %v", status, err)
	}
	values := map[string]float64{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		values[name], _ = strconv.ParseFloat(value, 64) // comments read as 0
	}
	return values
}

// countGoroutines returns a function that waits until the idle server c has no more goroutines than it has now.
func (s *site) countGoroutines(c *companion) (check func()) {
	count := func() float64 {
		s.talk.upstream.HangUp() // each idle connection has two
		return c.metrics()["go_goroutines"]
	}
	// Background work comes and goes, so the idle count is the most common one.
	seen := map[float64]int{}
	for range 21 {
		seen[count()]++
	}
	before := slices.MaxFunc(slices.Sorted(maps.Keys(seen)), func(a, b float64) int { return seen[a] - seen[b] })
	return func() {
		s.t.Helper()
		after := 0.0
		defer func() { s.t.Logf("goroutines: %v before, %v after", before, after) }()
		eventually(s.t, "the goroutines to end", func() bool {
			after = count()
			return after <= before
		})
	}
}

// shutDown stops a server as a service manager does, and expects a clean end.
func shutDown(t *testing.T, server *process) {
	t.Helper()
	server.stop(syscall.SIGTERM)
	is.New(t).Equal(server.cmd.ProcessState.ExitCode(), 0)
}
