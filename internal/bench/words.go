package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

var errNothing = errors.New("a query found nothing")

// words times a search for the ten best messages, with their text. The peers cannot cut Chinese
// into short words, so they are given our terms, stemmed and without stop words, and are not charged for the cutting.
func (b *bench) words(ctx context.Context) error {
	messages := slices.Collect(b.messages(b.size))
	store, err := b.fill(ctx, "words", messages)
	if err != nil {
		return err
	}
	defer store.Close()
	ranker, err := index(ctx, store, nil)
	if err != nil {
		return err
	}
	ours := &rival{name: "Ranker.Search", ask: timed(func(query string) error {
		result, err := ranker.Search(ctx, view, recall.Query{Text: query})
		if err == nil && len(result.Hits) == 0 {
			return errNothing
		}
		return err
	})}
	conn, err := sqlite.OpenConn(filepath.Join(b.dir, "fts.db"))
	if err != nil {
		return err
	}
	defer conn.Close()
	fts, err := newFTS(conn, messages)
	if err != nil {
		return err
	}
	bleve, stop, err := b.newBleve(ctx, messages)
	if err != nil {
		return err
	}
	defer stop()
	if err := b.race(ours, fts, bleve); err != nil {
		return err
	}
	// A Chinese question has many more terms, so one median would hide half of the story.
	queries := b.sample()
	for _, language := range []lang.Lang{lang.English, lang.Chinese, ""} {
		mean := func(r *rival) float64 {
			var sum, n float64
			for i, query := range queries {
				if language == "" || lang.Of(query) == language {
					sum, n = sum+r.times[i].Seconds()*1000, n+1
				}
			}
			return sum / n
		}
		fmt.Printf("%d messages, mean of %s: %.2f ms; FTS5 %.2f ms (%.1f times); bleve %.2f ms (%.1f times)\n", b.size,
			cmp.Or(language, "all"), mean(ours), mean(fts), mean(fts)/mean(ours), mean(bleve), mean(bleve)/mean(ours))
	}
	return nil
}

func termsOf(m memory.Message) string { return strings.Join(terms.Of(m.Speaker+" "+m.Text), " ") }

func distinctTerms(query string) []string {
	return slices.Compact(slices.Sorted(slices.Values(terms.Of(query))))
}

func newFTS(conn *sqlite.Conn, messages []memory.Message) (*rival, error) {
	exec := func(sql string, args ...any) error {
		return sqlitex.Execute(conn, sql, &sqlitex.ExecOptions{Args: args})
	}
	err := errors.Join(exec(`PRAGMA cache_size = -500000`), exec(`BEGIN`),
		exec(`CREATE VIRTUAL TABLE f USING fts5(terms, body UNINDEXED)`))
	for _, m := range messages {
		if err == nil {
			err = exec(`INSERT INTO f VALUES (?, ?)`, termsOf(m), m.Text)
		}
	}
	if err = errors.Join(err, exec(`INSERT INTO f(f) VALUES ('optimize')`), exec(`COMMIT`)); err != nil {
		return nil, err
	}
	return &rival{name: "SQLite FTS5", ask: func(query string) (time.Duration, error) {
		var texts []string
		match := `"` + strings.Join(distinctTerms(query), `" OR "`) + `"`
		began := time.Now()
		err := sqlitex.Execute(conn, `SELECT body FROM f WHERE rowid IN (SELECT rowid FROM f WHERE f MATCH ? ORDER BY bm25(f) LIMIT 10)`,
			&sqlitex.ExecOptions{Args: []any{match}, ResultFunc: func(row *sqlite.Stmt) error {
				texts = append(texts, row.ColumnText(0))
				return nil
			}})
		if err == nil && len(texts) == 0 {
			err = errNothing
		}
		return time.Since(began), err
	}}, nil
}

// newBleve starts the program in ./bleve, a module of its own, which times itself.
func (b *bench) newBleve(ctx context.Context, messages []memory.Message) (r *rival, stop func(), err error) {
	cmd := exec.CommandContext(ctx, "go", "run", ".", filepath.Join(b.dir, "bleve"))
	cmd.Dir, cmd.Stderr = filepath.Join("internal", "bench", "bleve"), os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, nil, err
	}
	stop = func() { in.Close(); _ = cmd.Wait() }
	requests, answers := json.NewEncoder(in), json.NewDecoder(out)
	r = &rival{name: "bleve", ask: func(query string) (took time.Duration, err error) {
		if err = requests.Encode(map[string]string{"query": strings.Join(distinctTerms(query), " ")}); err == nil {
			err = answers.Decode(&took)
		}
		return took, err
	}}
	for _, m := range messages {
		if err == nil {
			err = requests.Encode(map[string]string{"terms": termsOf(m), "body": m.Text})
		}
	}
	if err == nil {
		_, err = r.ask(messages[0].Text) // returns once all is indexed
	}
	if err != nil {
		stop()
		return nil, nil, fmt.Errorf("bleve: %w", err)
	}
	return r, stop, nil
}
