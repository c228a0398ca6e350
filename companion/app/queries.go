package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/companion-go/companion/internal/jsonfile"
)

// A Query is one line of a file of searches.
type Query struct {
	ID   any // goes back with the answer as it was written; "" if the line has none
	Text string
}

// ReadQueries reads JSON Lines of {"id","query"} from the file at path, or from stdin for "-".
// Encoding is that of text with no byte order mark; if empty, UTF-8.
func ReadQueries(path string, stdin io.Reader, encoding string) ([]Query, error) {
	enc, err := jsonfile.Encoding(encoding)
	if err != nil {
		return nil, err
	}
	r := stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		r = f
	}
	var queries []Query
	for value, err := range jsonfile.Values(r, enc, "queries") {
		var line struct {
			ID    json.RawMessage
			Query *string
		}
		if err == nil && (json.Unmarshal([]byte(value.JSON), &line) != nil || line.Query == nil) {
			err = errors.New(`expected {"id":"...","query":"..."}`)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, value.Line, err)
		}
		q := Query{ID: line.ID, Text: *line.Query}
		if line.ID == nil {
			q.ID = ""
		}
		queries = append(queries, q)
	}
	return queries, nil
}
