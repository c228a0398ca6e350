// Command bleve is a peer of the benchmark, in a module of its own so that no user downloads it.
//
// It reads lines of {"terms","body"}, which it indexes in the folder that its argument names,
// and lines of {"query"}, for each of which it prints the nanoseconds that the search took.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/analyzer/custom"
	"github.com/blevesearch/bleve/v2/analysis/tokenizer/whitespace"
)

func main() {
	if err := run(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func open(dir string) (bleve.Index, error) {
	m := bleve.NewIndexMapping()
	if err := m.AddCustomAnalyzer("spaces", map[string]any{"type": custom.Name, "tokenizer": whitespace.Name}); err != nil {
		return nil, err
	}
	terms, body := bleve.NewTextFieldMapping(), bleve.NewTextFieldMapping()
	terms.Analyzer, terms.Store, terms.IncludeTermVectors, terms.IncludeInAll, terms.DocValues = "spaces", false, false, false, false
	body.Index, body.IncludeTermVectors, body.IncludeInAll, body.DocValues = false, false, false, false
	m.DefaultMapping.AddFieldMappingsAt("terms", terms)
	m.DefaultMapping.AddFieldMappingsAt("body", body)
	m.ScoringModel = "bm25"
	return bleve.New(dir, m)
}

func run(dir string) error {
	index, err := open(dir)
	if err != nil {
		return err
	}
	defer index.Close()
	batch := index.NewBatch()
	for n, lines := 0, json.NewDecoder(os.Stdin); lines.More(); n++ {
		var line map[string]string
		if err := lines.Decode(&line); err != nil {
			return err
		}
		text, isQuery := line["query"]
		if batch.Size() >= 20_000 || isQuery && batch.Size() > 0 {
			if err := index.Batch(batch); err != nil {
				return err
			}
			batch.Reset()
		}
		if !isQuery {
			if err := batch.Index(strconv.Itoa(n), line); err != nil {
				return err
			}
			continue
		}
		began := time.Now()
		query := bleve.NewMatchQuery(text)
		query.SetField("terms")
		request := bleve.NewSearchRequest(query)
		request.Fields = []string{"body"}
		result, err := index.Search(request)
		if err != nil {
			return err
		}
		if len(result.Hits) == 0 {
			return errors.New("a query found nothing")
		}
		fmt.Println(time.Since(began).Nanoseconds())
	}
	return nil
}
