package memory

import (
	"regexp"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/internal/tokens"
)

// This file decides where else some forgotten words count as the same words.

// words are all that a forget looks for.
type words struct {
	Phrase    needles `json:"phrase"`     // to go from the names of speakers too
	Anywhere  needles `json:"anywhere"`   // to go from every message, memory and record
	InTalk    needles `json:"in_talk"`    // to go from every message
	InReplies needles `json:"in_replies"` // to go from the companion's lines, since it repeats what it recalls
}

func (w *words) count() int { return len(w.Anywhere.all) + len(w.InTalk.all) + len(w.InReplies.all) }

// find returns the spans that go from a text of a message with that origin.
func (w *words) find(origin Origin, text string) []span {
	spans := append(w.Anywhere.find(text), w.InTalk.find(text)...)
	if origin == Companion {
		spans = append(spans, w.InReplies.find(text)...)
	}
	return spans
}

func (w *words) inMessage(m Message) bool {
	holds := func(text string) bool { return len(w.find(m.Origin, text)) > 0 }
	return holds(m.Text) || w.Phrase.in(m.Speaker) || w.Phrase.in(m.SpeakerID) ||
		slices.ContainsFunc(m.Attachments, func(a Attachment) bool { return holds(a.Description) })
}

// A weight says how much some words tell by themselves.
type weight int

const (
	trivial   weight = iota // such as "ok" or 嗯, which mean something else each time
	fragment                // such as a name, which other facts may share
	statement               // means the same wherever it occurs
)

func weigh(text string) weight {
	size := 0 // three Chinese characters count as two words
	for _, word := range plain.Words(text) {
		if size += 2; strings.ContainsFunc(word, spelt) {
			size++
		}
	}
	switch n := tokens.Count(text); {
	case n >= 12:
		return statement
	case len(terms.Distinctive(text)) == 0:
		return trivial
	case size >= 8 || n >= 6:
		return statement
	case size >= 6 || n >= 3:
		return fragment
	}
	return trivial
}

var (
	// A mark inside a number or an address ends no clause.
	clausePattern = regexp.MustCompile(`(?:[^，。！？；：…,.!?;:\n\[\]]|[,.:][0-9A-Za-z])+`)
	firstPerson   = regexp.MustCompile(`(?i)^(?:(?:i|we)(?:['’](?:m|re|ve|ll|d)| am| are| was| were)? |(?:my|our) |我们?的?)`)
	speaksOfSelf  = regexp.MustCompile(`\b(?:i|we|my|our)\b|我`)
)

// parts returns text and its clauses, without the marks around them.
func parts(text string) []string {
	all := append(clausePattern.FindAllString(text, -1), text)
	for i, part := range all {
		all[i] = strings.TrimFunc(part, func(r rune) bool { return !isWord(r) })
	}
	return union(all)
}

// core returns a clause without the everyday words that lead up to "I" or trail off, as "by the way" and "so much" do.
// A word that the summary shares is kept. Told says that the summary shares a distinctive one.
func core(clause, summary string) (_ string, told bool) {
	const longest = 400 // bytes; nobody says more than that again
	if len(clause) > longest {
		return clause, false
	}
	flat := flatten(clause, true, nil)
	telling, summed := terms.Distinctive(flat), terms.Of(summary)
	from, to := len(flat), 0
	terms.Scan(flat, func(text string, kind terms.Kind, at int) {
		term := terms.Fold(text)
		if kind == terms.Word {
			term = terms.Stem(term)
		}
		tells, shared := slices.Contains(telling, term), kind != terms.Edge && slices.Contains(summed, term)
		if told = told || tells && shared; tells || shared {
			from, to = min(from, at), max(to, at+len(text))
		}
	})
	if to == 0 {
		return flat, false
	}
	if self := speaksOfSelf.FindStringIndex(flat); self != nil && self[0] <= from {
		return flat[self[0]:to], told
	}
	return flat[:to], told
}

// addQuote looks for the words behind a memory that is to go, whoever says them.
func (w *words) addQuote(quote, summary string) {
	w.addEchoes(quote, summary)
	all := parts(quote)
	for _, part := range all {
		if short, told := core(part, summary); told && weigh(short) == statement {
			w.Anywhere.add(short, wholeWords)
		}
		if weight := weigh(part); weight == statement {
			w.Anywhere.add(part, wholeWords)
		} else if weight == fragment && len(all) == 1 {
			w.InTalk.add(part, wholeClause)
			w.InReplies.add(part, wholeWords)
		}
	}
}

// addSummary looks for what a memory that is to go says.
func (w *words) addSummary(summary string) {
	summary = strings.TrimFunc(summary, func(r rune) bool { return !isWord(r) })
	if weight := weigh(summary); weight == statement {
		w.Anywhere.add(summary, wholeWords)
	} else if weight == fragment {
		w.InReplies.add(summary, wholeWords)
	}
}

// addEchoes looks for the companion's repeats of what text states, also where "I" has become "you".
// Summary is that of a memory which quotes it, if there is one.
func (w *words) addEchoes(text, summary string) {
	all := parts(text)
	for _, part := range all {
		short, _ := core(part, summary)
		all = append(all, short)
	}
	for _, part := range all {
		if weigh(part) != statement {
			continue
		}
		if rest := firstPerson.ReplaceAllString(part, ""); weigh(rest) != trivial {
			w.InReplies.add(rest, wholeWords)
		}
		w.InReplies.add(part, wholeWords)
	}
}
