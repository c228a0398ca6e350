package prompt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/tokens"
)

// A Layout holds the pieces of a prompt in their order.
type Layout struct {
	System  string // the client's system text and the persona
	Pinned  string // the standing memory, which follows it in the one system message
	Opening []model.Message
	Past    []model.Message
	Turn    []model.Message
	Carrier int // as in [Conversation]

	// These ride with the carrier.
	Language               lang.Lang
	Notes                  []string // most needed first
	Before, Replace, After string   // the persona's text around, or in place of, the user's

	// Merge joins user messages that follow each other, which some chat templates require.
	Merge bool
}

// Context returns all that rides with the carrier, for a host that places it itself.
func (l Layout) Context() string {
	return plain.Paragraphs(frame(l.Language, l.Notes), l.Before, l.Replace, l.After)
}

// Messages returns the prompt. Only its first message can be a system message.
func (l Layout) Messages() []model.Message {
	out := make([]model.Message, 0, 1+len(l.Opening)+len(l.Past)+len(l.Turn))
	if system := plain.Paragraphs(l.System, l.Pinned); system != "" {
		out = append(out, model.Message{Role: model.System, Text: system})
	}
	out = append(out, l.Opening...)
	var run []model.Message // user messages that become one
	afterSystem := false
	for i, m := range slices.Concat(l.Past, l.Turn) {
		late := m.Role == model.System
		if late {
			m = model.Message{Role: model.User, Text: "[system]\n" + m.Content()}
		}
		if m.Role != model.User || !l.Merge && !late && !afterSystem {
			out, run = appendMerged(out, run), run[:0]
		}
		afterSystem = late
		if m.Role != model.User {
			out = append(out, m)
			continue
		}
		m = defuseMessage(m)
		if l.Carrier >= 0 && i == len(l.Past)+l.Carrier {
			m = l.carry(m)
		}
		run = append(run, m)
	}
	return appendMerged(out, run)
}

func (l Layout) carry(m model.Message) model.Message {
	notes := frame(l.Language, l.Notes)
	if notes != "" {
		notes += "\n" + l.Language.Pick(handOverEnglish, handOverChinese)
	}
	before := plain.Paragraphs(notes, l.Before)
	if m.Parts == nil {
		m.Text = plain.Paragraphs(before, cmp.Or(l.Replace, m.Text), l.After)
		return m
	}
	own := m.Parts
	if l.Replace != "" {
		own = append(textParts(l.Replace), slices.DeleteFunc(slices.Clone(own), isText)...)
	}
	m.Parts = slices.Concat(textParts(before), own, textParts(l.After))
	return m
}

func isText(p model.Part) bool { return p.Type == model.TextPart }

func textParts(text string) []model.Part {
	if text == "" {
		return nil
	}
	return []model.Part{{Type: model.TextPart, Text: text}}
}

func appendMerged(out, run []model.Message) []model.Message {
	if len(run) <= 1 {
		return append(out, run...)
	}
	merged := model.Message{Role: model.User}
	var texts []string
	for _, m := range run {
		texts = append(texts, m.Text)
		if m.Parts != nil {
			merged.Parts = append(merged.Parts, m.Parts...)
		} else {
			merged.Parts = append(merged.Parts, textParts(m.Text)...)
		}
	}
	if !slices.ContainsFunc(run, func(m model.Message) bool { return m.Parts != nil }) {
		merged.Text, merged.Parts = plain.Paragraphs(texts...), nil
	}
	return append(out, merged)
}

// Fit returns l within limit tokens, if it can be, and names what it left out.
// The system text and the newest turn always stay.
func (l Layout) Fit(limit int) (_ Layout, shed []string) {
	over := Cost(l.Messages()...) - limit
	step := func(name string, shrink func() bool) {
		if over > 0 && shrink() {
			over = Cost(l.Messages()...) - limit
			if !slices.Contains(shed, name) {
				shed = append(shed, name)
			}
		}
	}
	lore := func(floor int) func() bool {
		return func() bool {
			was := l.Before
			l.Before = clip(was, max(tokens.Count(was)-over-1, floor))
			return l.Before != was
		}
	}
	step("lore", lore(limit/8))
	step("history", func() bool {
		n := 0
		for freed := 0; n < len(l.Past) && (freed < over+messageTokens || l.Past[n].Role != model.User); n++ {
			freed += Cost(l.Past[n])
		}
		l.Past = l.Past[n:]
		return n > 0
	})
	step("lore", lore(0))
	for range len(l.Notes) {
		step("notes", func() bool {
			last := l.Notes[len(l.Notes)-1]
			l.Notes = l.Notes[:len(l.Notes)-1]
			return last != ""
		})
	}
	step("standing memory", func() bool {
		had := l.Pinned != ""
		l.Pinned = ""
		return had
	})
	return l, shed
}

// clip returns the start of text within limit tokens, ending at a line's end where there is one.
func clip(text string, limit int) string {
	head := tokens.Head(text, limit)
	if i := strings.LastIndexByte(head, '\n'); head != text && i > len(head)/2 {
		return strings.TrimSpace(head[:i])
	}
	return head
}
