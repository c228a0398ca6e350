package main

import (
	"fmt"
	"slices"

	"github.com/companion-go/companion/internal/terms"
)

// keyTerms returns the answer's search terms that the question does not give away.
func keyTerms(q question) []string {
	asked, key := terms.Of(q.Question), slices.Compact(slices.Sorted(slices.Values(terms.Of(q.Answer))))
	return slices.DeleteFunc(key, func(term string) bool { return slices.Contains(asked, term) })
}

// A tally scores replies by their words, with no model as judge. A paraphrase counts as wrong.
type tally struct {
	asked, whole int
	shares       float64
}

func (t *tally) add(q question, reply string) {
	key, said, found := keyTerms(q), terms.Of(reply), 0
	for _, term := range key {
		if slices.Contains(said, term) {
			found++
		}
	}
	if found == len(key) {
		t.whole++
	}
	t.asked, t.shares = t.asked+1, t.shares+float64(found)/float64(len(key))
}

func (t tally) String() string {
	return fmt.Sprintf("whole answer in %d of %d replies; mean share of its words %.2f", t.whole, t.asked, t.shares/float64(t.asked))
}
