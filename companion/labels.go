package companion

import (
	"fmt"
	"slices"

	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// A reply that repeats something sensitive or about work would show it to views that deny
// those labels. So it takes the labels of each text in its prompt that it shares a word
// with, and of all that the memory tools found for it.

// A guarded is a text with labels that the model was shown.
type guarded struct {
	Labels memory.Labels `json:"labels"`
	Text   string        `json:"text"`
}

// shows notes that a text is in the prompt.
func (x *exchange) shows(labels memory.Labels, text string) {
	if labels != 0 {
		x.Guarded = append(x.Guarded, guarded{labels, text})
	}
}

// replyKey is the same over all tool steps that lead to one reply.
func (x *exchange) replyKey() string {
	return fmt.Sprintf("%s %q %d", x.View.Key(), x.session(), x.Time.UnixNano())
}

// consult notes that a tool found something with labels.
func (e *Engine) consult(x *exchange, labels memory.Labels) {
	if labels != 0 {
		earlier, _ := e.consulted.Get(x.replyKey())
		e.consulted.Add(x.replyKey(), earlier|labels)
	}
}

// replyLabels returns the labels that a reply takes from what it drew on.
func (e *Engine) replyLabels(x *exchange, reply string) memory.Labels {
	labels, _ := e.consulted.Get(x.replyKey())
	if len(x.Guarded) == 0 {
		return labels
	}
	said := map[string]bool{}
	for _, word := range words(reply) {
		said[word] = true
	}
	for _, g := range x.Guarded {
		if slices.ContainsFunc(words(g.Text), func(word string) bool { return said[word] }) {
			labels |= g.Labels
		}
	}
	return labels
}

// words returns the stems and character pairs of a text, without function words.
func words(text string) (all []string) {
	terms.Scan(terms.Fold(text), func(term string, kind terms.Kind, _ int) {
		if kind == terms.Word {
			term = terms.Stem(term)
		}
		if term != "" && (kind == terms.Word || kind == terms.Pair) {
			all = append(all, term)
		}
	})
	return all
}
