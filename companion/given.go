package companion

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/companion-go/companion/companion/model"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/prompt"
	"github.com/companion-go/companion/internal/standing"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
	"github.com/companion-go/companion/recall"
)

// maxGivenNums bounds one part of a trace.
const maxGivenNums = 1000

// Given is one part of what the model was sent. What was left out to fit the context is not among them.
type Given struct {
	// Source is persona, standing, history, clock, risk, recall, conflicts, plan, lore, tone
	// or pictures; or the name of a [NoteSource], or of a tool that was called.
	Source string   `json:"source"`
	Nums   []int64  `json:"nums,omitempty"`  // of the messages and memories that it showed
	Count  int      `json:"count,omitempty"` // of the earlier messages, the pictures, or the world book's entries
	Lore   []string `json:"lore,omitempty"`  // the names of those entries, for as long as the persona has them
	Text   string   `json:"text,omitempty"`  // of the mood alone, whose words are nobody's
	Cut    bool     `json:"cut,omitempty"`   // some of it was left out to fit the context
}

// A promptPart is a [Given] with the test of whether a fitted prompt still has it.
type promptPart struct {
	Given
	in func(prompt.Layout) bool
}

func numsOf[T any](items []T, num func(T) int64) []int64 {
	return lists.First(slices.DeleteFunc(lists.Map(items, num), isZero), maxGivenNums)
}

// parts lists what [compose] puts in a prompt besides the conversation, with what bears most on the message first.
func (k knowledge) parts(turn persona.TurnPart, changes, conflicts string) (all []promptPart) {
	add := func(has bool, g Given, in func(prompt.Layout) bool) {
		if has {
			all = append(all, promptPart{g, in})
		}
	}
	note := func(text string, g Given) {
		add(text != "", g, func(l prompt.Layout) bool { return slices.Contains(l.Notes, text) })
	}
	always := func(prompt.Layout) bool { return true }
	quoted := func(n sourcedNote) Given {
		g := Given{Source: n.source, Nums: numsOf(n.Quotes, func(q Quote) int64 { return q.Num })}
		if n.source == moodSource {
			g.Text = n.Text
		}
		return g
	}
	lineNum := func(line standing.Line) int64 { return line.Num }

	note(k.found.Text, Given{Source: "recall", Nums: numsOf(slices.Concat(k.found.Hits, k.found.Background), func(h recall.Hit) int64 { return h.Num })})
	note(changes, Given{Source: "standing", Nums: numsOf(k.pinned.changes, lineNum)})
	// Recall leaves out what the standing memory has, but knows which of that bears on the message.
	rank := map[int64]int{}
	for i, hit := range k.found.Known {
		rank[hit.Num] = i - len(k.found.Known)
	}
	lines := slices.SortedStableFunc(slices.Values(k.pinned.Lines), func(a, b standing.Line) int { return rank[a.Num] - rank[b.Num] })
	add(k.pinned.Text != "", Given{Source: "standing", Nums: numsOf(lines, lineNum)}, func(l prompt.Layout) bool { return l.Pinned != "" })
	var rivals []int64
	for _, pair := range k.unsettled.conflicts {
		rivals = append(rivals, pair[0].Num, pair[1].Num)
	}
	note(conflicts, Given{Source: "conflicts", Nums: rivals})
	for _, n := range k.notes {
		note(n.Text, quoted(n))
	}
	for _, n := range k.opening.notes {
		add(n.Text != "", quoted(n), always)
	}
	for _, caution := range k.cautions {
		note(caution, Given{Source: "risk"})
	}
	note(k.plan.Hint(k.writer.Language), Given{Source: "plan"})
	add(len(turn.Lore) > 0, Given{Source: "lore", Count: len(turn.Lore), Lore: lists.First(turn.Lore, maxStages), Cut: turn.LoreDropped > 0},
		func(l prompt.Layout) bool { return l.Before != "" || turn.Before == "" })
	add(turn.Tone != "", Given{Source: "tone"}, func(l prompt.Layout) bool { return l.After == turn.After })
	add(!k.card.MemoryOnly, Given{Source: "persona"}, always)
	note(k.writer.Clock(k.last), Given{Source: "clock"})
	return all
}

// noteSent enters in the trace what a fitted prompt holds. The results of tools stay.
func (p prepared) noteSent(l prompt.Layout) {
	sent := slices.Clone(p.trace.called)
	for _, part := range p.parts {
		if !part.in(l) {
			continue
		}
		part.Cut = part.Cut || part.Source == "lore" && l.Before != p.layout.Before
		if i := slices.IndexFunc(sent, func(g Given) bool { return g.Source == part.Source }); i >= 0 {
			sent[i].Nums = slices.Concat(sent[i].Nums, part.Nums)
		} else {
			sent = append(sent, part.Given)
		}
	}
	pictures := 0
	for _, m := range slices.Concat(l.Past, l.Turn) {
		pictures += len(slices.DeleteFunc(slices.Clone(m.Parts), func(p model.Part) bool { return p.Type != model.ImagePart }))
	}
	for _, g := range []Given{{Source: "pictures", Count: pictures}, {Source: "history", Count: len(l.Past), Cut: len(l.Past) < len(p.Past)}} {
		if g.Count > 0 {
			sent = append(sent, g)
		}
	}
	p.trace.Given = sent
}

// noteCalled enters a tool's result, which the next prompt holds.
func (t *tracer) noteCalled(name string, nums []int64) {
	if len(t.called) < maxStages {
		t.called = append(t.called, Given{Source: name, Nums: lists.First(nums, maxGivenNums)})
	}
}

// loreMark stands in a stored trace for an entry's name, which must not outlive its book.
func loreMark(name string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(name))) }

func withLoreMarks(given []Given) []Given {
	return lists.Map(given, func(g Given) Given {
		g.Lore = lists.Map(g.Lore, loreMark)
		return g
	})
}

// showGiven returns the parts of a stored trace with what v may see of them now.
func (e *Engine) showGiven(ctx context.Context, v memory.View, tr Trace) (shown []Given, err error) {
	for _, g := range tr.Given {
		messages, memories, err := e.store.Index().Fetch(ctx, v, g.Nums)
		if err != nil {
			return nil, err
		}
		var nums []int64
		for _, num := range g.Nums {
			if (messages[num].Num != 0 || memories[num].Num != 0) && !slices.Contains(nums, num) {
				nums = append(nums, num)
			}
		}
		if g.Nums, g.Lore = nums, e.loreNames(ctx, v, tr.Persona, g.Lore); e.opts.NoTraceText {
			g.Text, g.Lore = "", nil
		}
		shown = append(shown, g)
	}
	return shown, nil
}

func (e *Engine) loreNames(ctx context.Context, v memory.View, id string, marks []string) (names []string) {
	if len(marks) == 0 {
		return nil
	}
	p, err := e.opts.Personas.For(v.Scope.Owner, "").Get(ctx, id)
	if err != nil {
		return nil // it has been deleted, or was the caller's own
	}
	for _, name := range p.Renderer.LoreNames() {
		if slices.Contains(marks, loreMark(name)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
