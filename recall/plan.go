package recall

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/dates"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// A plan is a query as it is understood before any index is read.
type plan struct {
	Query
	view     memory.View
	forModel bool // the rules of [Ranker.Recall] apply

	said   utterance // Text
	parts  []part    // Text first, then the other wordings and the borrowed turns
	spans  []span    // the times that Text names
	when   bool      // it asks when something was
	past   bool      // it asks how things used to be
	idle   bool      // small talk: nothing is looked up
	direct bool      // a question about something that it names
}

// A part is one text that a plan searches for.
type part struct {
	utterance
	raw    string
	weight float32
	dated  [][2]int // the bytes that name a time
}

// A span is a time from one Unix second up to another.
type span struct {
	from, to int64
	weight   float32
}

// clip keeps the start and the end of an overlong text.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+"\n"+text[len(text)-limit/2:], "")
}

// Of the other wordings and of the history, only so much is read.
const (
	maxWordings = 8
	maxBorrowed = 4
	maxPart     = 1 << 10
)

func newPlan(v memory.View, q Query, forModel bool) *plan {
	q.Text = clip(q.Text, maxQuery)
	p := &plan{Query: q, view: v, forModel: forModel, said: parse(q.Text)}
	said := &p.said
	unasked := forModel && !q.Asked
	p.when, p.past = holdsAny(said.text, whenPhrases), holdsAny(said.text, pastPhrases)
	p.parts = []part{{utterance: *said, raw: q.Text, weight: 1}}

	topics := said.topics
	named := dates.Find(said.text, q.Now, dates.Past)
	for _, m := range named {
		p.parts[0].dated = append(p.parts[0].dated, [2]int{m.Start, m.End})
	}
	for _, t := range said.tokens {
		if t.topical && t.kind != terms.Pair && p.parts[0].inDate(t) {
			topics--
		}
	}
	// A statement's date is that of its news, and "how was your day" asks nothing of the past.
	if len(named) > 0 && (!unasked || said.question && (topics > 0 || said.self || !named[0].To.After(q.Now))) {
		p.readSpans(named)
	}
	for _, text := range q.Also[:min(len(q.Also), maxWordings)] {
		text = clip(text, maxPart)
		p.parts = append(p.parts, part{utterance: parse(text), raw: text, weight: wordingWeight})
		topics += p.parts[len(p.parts)-1].topics
	}
	p.direct = !unasked || said.question && said.topics > 0
	if forModel && said.vague() {
		topics += p.borrow()
	}
	if topics == 0 && len(p.spans) == 0 && len(p.parts) == 1 && (!unasked || said.open && said.self && !said.greets) {
		// "What do I love?" has only weak words, and means them.
		for i, t := range said.tokens {
			said.tokens[i].topical = t.kind != terms.Edge
			topics++
		}
	}
	p.idle = unasked && topics == 0 && len(p.spans) == 0
	if unasked && len(p.parts) == 1 && len(p.spans) == 0 && said.passing(q.Text) {
		p.NoMessages = true // some old line always shares its word; a memory that does was worth keeping
	}
	return p
}

// borrow adds the last turns that have a topic, and returns how many words they name.
func (p *plan) borrow() (topics int) {
	weight := borrowedWeight
	for _, text := range slices.Backward(p.History[max(0, len(p.History)-maxBorrowed):]) {
		text = clip(text, maxPart)
		if u := parse(text); u.topics > 0 {
			p.parts = append(p.parts, part{utterance: u, raw: text, weight: weight})
			topics += u.topics
			weight *= 0.8
		}
	}
	return topics
}

func (p part) inDate(t token) bool {
	return slices.ContainsFunc(p.dated, func(at [2]int) bool { return t.at < at[1] && t.at+len(t.term) > at[0] })
}

// maxYears is how far back a date that names no year is looked for.
const maxYears = 12

// readSpans keeps both readings of a date such as "Friday", and every year's of one such as "in May".
func (p *plan) readSpans(named []dates.Mention) {
	named = named[:min(len(named), 4)]
	ahead := dates.Find(p.said.text, p.Now, dates.Future)
	add := func(from, to time.Time, weight float32) {
		if s := (span{from.Unix(), to.Unix(), weight}); !slices.Contains(p.spans, s) {
			p.spans = append(p.spans, s)
		}
	}
	for _, m := range named {
		add(m.From, m.To, 1)
		for back := 1; m.Yearly && back <= maxYears; back++ {
			add(m.From.AddDate(-back, 0, 0), m.To.AddDate(-back, 0, 0), float32(math.Pow(0.97, float64(back))))
		}
		if i := slices.IndexFunc(ahead, func(a dates.Mention) bool { return a.Start == m.Start }); i >= 0 {
			add(ahead[i].From, ahead[i].To, 1)
		}
	}
}

// meaning returns the text whose vector stands for the query.
func (p *plan) meaning() string {
	texts := make([]string, len(p.parts))
	for i, part := range p.parts {
		texts[i] = part.raw
	}
	return strings.Join(texts, "\n")
}

// A term is one thing that a search looks up in the postings.
type term struct {
	text   string
	list   []posting
	weight float32 // in the score, with its rarity
	proof  float32 // how far a match alone shows a hit to be relevant
	share  float32 // its part of the query's topic
	whole  float32 // 1 for a whole word of the topic, less for another form of one, 0 for a loose character
	linked bool    // the graph brought it in
}

// maxTerms bounds the work of a search: of a long text, the terms that weigh most are kept.
const maxTerms = 192

// rarity returns the inverse document frequency of a term that n items hold.
func (s *search) rarity(n int) float32 {
	return float32(math.Log(1 + (float64(len(s.items)-n)+0.5)/(float64(n)+0.5)))
}

// specificity is 1 for a term that one item holds and falls to 0 for one that all do.
// A small index is taken for part of a larger one, as its counts say little.
func (s *search) specificity(n int) float32 {
	size := float64(len(s.items) + 200)
	return float32(math.Log(size/float64(max(n, 1))) / math.Log(min(size, 2000)))
}

// weigh turns the plan's tokens into terms.
func (s *search) weigh() {
	type tally struct {
		token
		weight float32
		count  int
	}
	var tallies []tally
	at := map[string]int{}
	for _, part := range s.parts {
		for _, t := range part.tokens {
			weight := part.weight * [...]float32{terms.Word: 1, terms.Char: charWeight, terms.Pair: 1, terms.Edge: edgeWeight}[t.kind]
			switch {
			case part.inDate(t):
				weight, t.topical = weight*dateWordWeight, t.topical && len(s.spans) == 0
			case s.regulars[t.term]:
				weight, t.topical = weight*nameWeight, false
			case !t.topical && t.kind != terms.Edge:
				weight *= fillerWeight
			}
			i, ok := at[t.term]
			if !ok {
				i, at[t.term], tallies = len(tallies), len(tallies), append(tallies, tally{token: t})
			}
			tallies[i].topical = tallies[i].topical || t.topical
			tallies[i].weight = max(tallies[i].weight, weight)
			tallies[i].count++
		}
	}
	var topic float32
	for _, t := range tallies {
		found := term{text: t.term, list: s.list(t.term)}
		weight := t.weight * float32(math.Pow(float64(t.count), float64(repeatPower)))
		found.weight = weight * s.rarity(len(found.list))
		if t.topical {
			s.topical = true
			if found.proof = min(1, s.specificity(len(found.list))); t.kind == terms.Char && !strings.Contains(zhNouns, t.term) {
				if found.proof *= charProof; t.alone {
					found.proof *= 2
				}
			} else {
				found.whole = 1
			}
			if t.kind != terms.Pair {
				found.share = s.specificity(len(found.list))
				topic += found.share
			}
		}
		s.terms = append(s.terms, found)
		if !t.topical {
			continue
		}
		standIns := func(others []string, part float32) {
			for _, other := range others {
				if _, ok := at[other]; !ok {
					at[other] = -1
					list := s.list(other)
					s.terms = append(s.terms, term{text: other, list: list, proof: found.proof * kinProof, share: found.share * kinProof,
						whole: kinProof, weight: weight * part * min(s.rarity(len(list)), s.rarity(len(found.list)))})
				}
			}
		}
		standIns(terms.Related(t.term), relatedWeight)
		if t.kind == terms.Word {
			standIns(s.kinOf(t.term), kinWeight)
		}
	}
	for i := range s.terms {
		s.terms[i].share /= max(topic, 1e-6)
	}
}

// trimTerms drops the terms that find nothing, and puts the weightiest first.
func (s *search) trimTerms() {
	s.terms = slices.DeleteFunc(s.terms, func(t term) bool { return len(t.list) == 0 || t.weight <= 0 })
	slices.SortStableFunc(s.terms, func(a, b term) int { return cmp.Compare(b.weight, a.weight) })
	s.terms = s.terms[:min(len(s.terms), maxTerms)]
}
