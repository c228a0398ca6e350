package persona

import (
	"cmp"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/plain"
)

// TurnPart is what a card adds to one turn. It rides with the newest user message.
type TurnPart struct {
	Before  string // goes before the user's text: lore, notes and injections
	Replace string // if not empty, is sent in place of the user's text
	After   string // goes after the user's text: injections, the post-history text and the tone

	Tone        string   // the tone that was drawn, if any; After includes it
	Lore        []string // names the entries that were triggered and included
	LoreDropped int      // counts the entries that were left out for the budget, or because their keys took too much work
}

// Wrap returns the user's text with the part around it.
func (p TurnPart) Wrap(userText string) string {
	if p.Before == "" && p.After == "" {
		return cmp.Or(p.Replace, userText)
	}
	return plain.Paragraphs(p.Before, cmp.Or(p.Replace, userText), p.After)
}

// LoreNames returns every name that [TurnPart.Lore] can hold.
func (r *Renderer) LoreNames() (names []string) {
	for _, e := range r.lore.entries {
		names = append(names, e.label())
	}
	return names
}

// Turn renders what changes from turn to turn. History is the whole visible
// conversation, oldest first, ending with the message to answer. The same
// arguments give the same result.
func (r *Renderer) Turn(env Env, history []Message) TurnPart {
	if r.card.MemoryOnly {
		return TurnPart{}
	}
	x := &expander{r: r, env: env}
	for _, m := range slices.Backward(history) {
		if m.Role == User {
			x.input = m.Text
			break
		}
	}
	var part TurnPart
	var known []string
	texts := map[Position][]string{}
	entries, dropped := r.lore.triggered(x, history)
	part.LoreDropped = dropped
	for _, e := range entries {
		part.Lore = append(part.Lore, e.label())
		if text := strings.TrimSpace(x.expand(e.Content)); e.Place == AtDepth {
			texts[byDepth(e.Depth)] = append(texts[byDepth(e.Depth)], r.aside(e.Role, text))
		} else {
			known = append(known, text)
		}
	}
	if note := r.card.Note; note != nil {
		texts[byDepth(note.Depth)] = append(texts[byDepth(note.Depth)], r.aside(note.Role, x.expand(note.Text)))
	}
	r.inject(x, texts)
	part.Tone = r.tone(x)

	pick := r.language.Pick
	part.Before = plain.Paragraphs(r.clock(x), headed(pick("[Background that you know]", "[你知道的背景]"), plain.Paragraphs(known...)), plain.Paragraphs(texts[Before]...))
	part.Replace = plain.Paragraphs(texts[Replace]...)
	part.After = plain.Paragraphs(plain.Paragraphs(texts[After]...), r.aside(System, x.expand(r.card.PostHistory)),
		headed(pick("[Your tone, for this reply only]", "[仅限这次回复的语气]"), part.Tone))
	return part
}

func byDepth(depth int) Position {
	if depth <= 0 {
		return After
	}
	return Before
}

// inject adds the injections that are not in the stable part to texts.
func (r *Renderer) inject(x *expander, texts map[Position][]string) {
	input := ""
	if len(r.card.Injections) > 0 {
		input = fold(x.input)
	}
	found := func(keyword string) bool {
		keyword = fold(strings.TrimSpace(x.expand(keyword)))
		return keyword != "" && strings.Contains(input, keyword)
	}
	for _, in := range r.card.Injections {
		if in.Disabled || in.always() && in.Role != User || !in.always() && !slices.ContainsFunc(in.Keywords, found) {
			continue
		}
		position, text := cmp.Or(in.Position, After), x.expand(in.Text)
		switch {
		case position != Replace || in.Role == User:
			text = r.aside(in.Role, text)
		case in.Role == Assistant:
			position, text = After, headed(r.language.Pick("[Reply with this]", "[这次就这样回复]"), text)
		default:
			position, text = After, headed(r.language.Pick(
				"[For this reply, follow this in place of your earlier instructions]", "[这次回复以下面的要求为准，取代之前的设定]"), text)
		}
		texts[position] = append(texts[position], text)
	}
}

// aside marks text that rides in a user message but is not in the user's voice.
func (r *Renderer) aside(role Role, text string) string {
	switch role {
	case User:
		return text
	case Assistant:
		return headed(r.language.Pick("[In your own words]", "[你自己的话]"), text)
	default:
		return headed(r.language.Pick("[Note to you, not from the user]", "[给你的提示，不是用户说的]"), text)
	}
}

// clock gives values to the labels that stand for clock variables in the stable part.
func (r *Renderer) clock(x *expander) string {
	var lines []string
	for i, v := range clockVariables {
		if r.labelled&(1<<i) == 0 {
			continue
		}
		if value, ok := x.variable(v.name); ok {
			lines = append(lines, r.language.Pick(v.english, v.chinese)+" "+value)
		}
	}
	return strings.Join(lines, "\n")
}

func (r *Renderer) tone(x *expander) string {
	tones, random := r.card.Tones, x.random(x.env.Seed)
	if len(tones) == 0 || x.env.NoTone || random.Float64() >= r.card.ToneProbability {
		return ""
	}
	return x.expand(weighted(tones, random.Float64(), func(t Tone) float64 { return cmp.Or(t.Weight, 1) }).Text)
}

// weighted picks one of items, given a chance in [0, 1).
func weighted[T any](items []T, chance float64, weight func(T) float64) T {
	total := 0.0
	for _, item := range items {
		total += weight(item)
	}
	left := chance * total
	for _, item := range items {
		if left -= weight(item); left < 0 {
			return item
		}
	}
	return items[len(items)-1]
}
