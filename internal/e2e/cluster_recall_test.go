//go:build integration && linux

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/matryer/is"
	"github.com/tidwall/gjson"
)

// On the public conversations beside the project, both back ends give the same hits in the same order, and so the same score.
func TestClusterRecallsLikeSQLite(t *testing.T) {
	t.Parallel()
	is, database := is.New(t), startPostgreSQL(t)
	files, _ := filepath.Glob("../../../shared/eval/*/*/questions.jsonl")
	is.True(len(files) > 0)
	if !*full {
		files = []string{files[0], files[len(files)/2]}
	}
	asked := 0
	for _, file := range files {
		questions, err := os.ReadFile(file)
		is.NoErr(err)
		var queries strings.Builder
		for line := range strings.Lines(string(questions)) {
			is.NoErr(json.NewEncoder(&queries).Encode(object{"id": gjson.Get(line, "id").String(), "query": gjson.Get(line, "question").String()}))
			asked++
		}
		path := filepath.Join(t.TempDir(), "queries.jsonl")
		write(t, path, queries.String())
		hits := func(store string) string {
			c := newCompanion(t, "")
			c.env = append(c.env, "COMPANION_STORE="+store)
			c.runLong("import", filepath.Join(filepath.Dir(file), "messages.jsonl"))
			return c.runLong("recall", "--json", "--limit", "10", "--at", "2026-12-01", "--queries", path)
		}
		if want := hits(""); !strings.Contains(want, `"sources"`) || hits(database.URL(t)) != want {
			t.Errorf("the hits for %s are missing, or differ", file)
		}
	}
	t.Logf("%d questions on %d conversations", asked, len(files))
}
