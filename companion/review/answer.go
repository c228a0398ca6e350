package review

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/companion-go/companion/internal/modeljson"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/tokens"
	"github.com/companion-go/companion/memory"
)

const (
	maxProposals = 100 // in one answer
	maxSummary   = 300 // characters, as in the schema
	maxWords     = 12  // keywords, aliases or quotes in one proposal

	maxSituations   = 4
	situationTokens = 24
)

// A proposal is one operation as the model wrote it. Nothing in it is checked yet.
type proposal struct {
	op, kind, id           string
	with                   []string
	quotes                 []citation
	summary, detail        string
	about, attribute, when string
	date                   string // the model's reading of when
	name, relation         string
	keywords, aliases      []string
	situations             []string
	labels                 memory.Labels
	many, core, unsure     bool
	yearly, ended, died    bool
	wrong                  bool // what it replaces never was true
}

type citation struct{ message, quote string }

// The names that models give the operations and kinds, beside those that the prompt does.
var (
	opNames = map[string]string{"": "add", "create": "add", "new": "add", "insert": "add", "open": "add", "update": "refine",
		"revise": "refine", "supersede": "replace", "confirm": "same", "delete": "forget", "remove": "forget", "hide": "forget"}
	kindNames = map[string]string{"event": "episode", "plan": "thread", "preference": "fact", "relationship": "relation"}
	kinds     = []string{"fact", "episode", "relation", "thread", "profile", "promise", "expression", "boundary"}
)

func parseAnswer(answer string) ([]proposal, error) {
	items, err := modeljson.List(answer, []string{"ops", "operations", "memories", "facts"}, []string{"op", "summary"})
	var proposals []proposal
	for _, o := range items[:min(len(items), maxProposals)] {
		op, kind := strings.ToLower(o.Text("op", "action")), strings.ToLower(o.Text("kind", "type"))
		p := proposal{
			op: cmp.Or(opNames[op], op), kind: cmp.Or(kindNames[kind], kind), id: o.Text("id"), with: few(o.Words("with")),
			summary: plain.OneLine(o.Text("summary", "text", "fact", "content")), detail: o.Text("detail"),
			about: plain.OneLine(o.Text("about", "subject")), attribute: plain.OneLine(o.Text("attribute")),
			when: o.Text("when", "date"), date: o.Text("date"), yearly: o.Bool("yearly"),
			name: plain.OneLine(o.Text("name")), relation: plain.OneLine(o.Text("relation")),
			keywords: few(o.Words("keywords")), aliases: few(o.Words("aliases")),
			many: o.Bool("many"), core: o.Bool("core"), unsure: o.Bool("unsure", "pending"),
			wrong: o.Bool("wrong"), ended: o.Bool("ended"), died: o.Bool("died"),
		}
		for _, item := range o.Items("situations") {
			if text := tokens.Head(plain.OneLine(modeljson.AsText(item)), situationTokens); text != "" && len(p.situations) < maxSituations {
				p.situations = append(p.situations, text)
			}
		}
		for _, name := range o.Words("labels", "label") {
			label, _ := memory.ParseLabels(name) // an invented label is no reason to lose the memory
			p.labels |= label
		}
		for _, item := range few(o.Items("evidence", "quotes")) {
			p.quotes = append(p.quotes, citationOf(item))
		}
		if quote := o.Text("quote"); quote != "" {
			p.quotes = append(p.quotes, citation{o.Text("message"), quote})
		}
		proposals = append(proposals, p)
	}
	return proposals, err
}

func citationOf(item json.RawMessage) citation {
	if o := modeljson.AsObject(item); o != nil {
		return citation{o.Text("message", "id"), o.Text("quote", "text")}
	}
	return citation{quote: modeljson.AsText(item)}
}

func few[T any](items []T) []T { return items[:min(len(items), maxWords)] }
