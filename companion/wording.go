package companion

import (
	"slices"

	"github.com/companion-go/companion/internal/client"
	"github.com/companion-go/companion/internal/plain"
)

// A Wording is a text that a client program writes into its requests, and that no structure sets apart
// from what the user said.
type Wording struct {
	Text string `json:"text"`
	// Means is one of these:
	//   - "side-call": Text opens the instruction of a call that is passed on and not remembered.
	//   - "draft": Text is part of a closing instruction to write the user's next message. That is a side call too.
	//   - "nudge": Text opens a user message that only asks for more after a reply.
	//   - "injected": Text opens a user message, or a part of one, that the program wrote.
	//   - "before": Text opens a line, and the user's words follow it.
	//   - "after": Text opens a line, and the user's words end before it.
	Means string `json:"means"`
}

// Validate reports why w cannot be used. An engine logs such a wording, and ignores it.
func (w Wording) Validate() error {
	if plain.Blank(w.Text) {
		return invalid("a wording has no text")
	}
	if !slices.Contains(client.Meanings, client.Meaning(w.Means)) {
		return invalid("a wording means %.40q, which is none of %v", w.Means, client.Meanings)
	}
	return nil
}
