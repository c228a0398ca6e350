package recall_test

import (
	"strings"
	"testing"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

func TestWhatIsUnderABoundaryComesOnlyWhenTheUserRaisesIt(t *testing.T) {
	w := newWorld(t, nil)
	w.everyday()
	w.remember(w.fact("Went kayaking at Windermere with Tobias", "we went kayaking at Windermere"))
	w.say("Tobias loved kayaking at Windermere")
	divorce := w.remember(w.fact("Her divorce hearing was in Carlisle", "the hearing in Carlisle is over"))
	cases := []struct {
		query recall.Query
		want  string
		found bool
	}{
		{recall.Query{Text: "thinking of kayaking at Windermere again"}, "Windermere", false},
		{recall.Query{Text: "took a train through Carlisle"}, "Carlisle", false},
		{recall.Query{Text: "Tobias texted about kayaking"}, "Windermere", true},
		{recall.Query{Text: "the divorce still hurts"}, "Carlisle", true},
		{recall.Query{Text: "where did I go kayaking?"}, "Windermere", true},
		{recall.Query{Text: "kayaking", Asked: true}, "Windermere", true},
	}
	check := func(bounded bool) {
		for _, c := range cases {
			if text := w.recall(c.query).Text; strings.Contains(text, c.want) != (c.found || !bounded) {
				t.Errorf("with boundaries %t, %q recalls:\n%s", bounded, c.query.Text, text)
			}
		}
	}
	check(false)
	ex, topic := w.fact("Never mention her ex", "never bring him up"), w.fact("Do not ask about the divorce", "stop asking")
	ex.Kind, ex.Entities, topic.Kind = memory.Boundary, []memory.Entity{{Name: "Tobias"}}, memory.Boundary
	w.remember(ex)
	id := w.remember(topic)
	if _, err := w.store.Apply(t.Context(), w.view, memory.Plan{Ops: []memory.Op{{Op: memory.OpLink, ID: id, With: []string{divorce}}}}); err != nil {
		t.Fatal(err)
	}
	check(true)
}

func TestACorrectedMemoryAndItsQuoteWereNeverTrue(t *testing.T) {
	for corrects, want := range map[bool]string{true: "never true", false: "no longer true"} {
		w := newWorld(t, nil)
		old := w.remember(w.fact("Works in Leeds", "my office is by the Leeds canal"))
		next := w.fact("Works in York", "it is York")
		next.Corrects = corrects
		w.apply(memory.Op{Op: memory.OpSupersede, ID: old, Content: next})
		for _, q := range []recall.Query{{NoMessages: true}, {NoMemories: true}} {
			q.Text, q.Asked = "Leeds", true
			if text := w.recall(q).Text; !strings.Contains(text, want) || strings.Count(text, " true") != 1 {
				t.Errorf("want only %q in:\n%s", want, text)
			}
		}
	}
}
