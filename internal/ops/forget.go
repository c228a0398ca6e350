package ops

import (
	"context"
	"slices"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/memory"
)

// ErrTarget is returned by [Forget] unless exactly one kind of target is named.
var ErrTarget = httpx.Invalid("give exactly one of memories, messages, session and phrase")

// Forgotten is a [memory.Reach] for the user. Only a preview holds words that go.
type Forgotten struct {
	memory.Forgotten
	Gone     []Named             `json:"gone,omitempty" jsonschema:"The memories that go. Only a dry run gives their summaries."`
	Whole    []memory.MessageRef `json:"whole,omitempty" jsonschema:"In a dry run, the messages that go whole."`
	Cut      []memory.MessageRef `json:"cut,omitempty" jsonschema:"In a dry run, the messages that lose a part."`
	Replaced []Named             `json:"replaced,omitempty" jsonschema:"Earlier facts that those memories replaced. They stay."`

	Reminders     int      `json:"reminders,omitempty" jsonschema:"How many reminders go."`
	ReminderTexts []string `json:"reminder_texts,omitempty" jsonschema:"In a dry run, their words."`
}

// Named names a memory.
type Named struct {
	ID      string `json:"id"`
	Summary string `json:"summary,omitempty"`
}

// Forget is [memory.Store.Erase] for one kind of target. Two kinds would add up, where
// the user may have meant one to narrow the other.
func Forget(ctx context.Context, store *memory.Store, v memory.View, t memory.Target) (Forgotten, error) {
	kinds := []bool{len(t.Memories) > 0, len(t.Messages) > 0, t.Session != "", t.Phrase != "", t.Owner}
	if first := slices.Index(kinds, true); first < 0 || slices.Contains(kinds[first+1:], true) {
		return Forgotten{}, ErrTarget
	}
	reach, err := store.Erase(ctx, v, t)
	out := Forgotten{Forgotten: reach.Forgotten, Reminders: len(reach.Reminders)}
	for _, m := range reach.Gone {
		if !t.DryRun {
			m.Summary = ""
		}
		out.Gone = append(out.Gone, Named{m.ID, m.Summary})
	}
	for _, m := range reach.Replaced {
		out.Replaced = append(out.Replaced, Named{m.ID, m.Summary})
	}
	if t.DryRun {
		out.Whole, out.Cut, out.ReminderTexts = reach.Erased, reach.Cut, reach.Reminders
	}
	return out, err
}
