package memory

import (
	"context"
)

// Cut stands in a message where a passage was forgotten.
const Cut = "[…]"

// A Target says what to forget. At least one field other than Replaced and DryRun must be set.
type Target struct {
	Memories []string     // these memories, with the passages that they quote
	Messages []MessageRef // these messages
	Session  string       // every message of this session
	Phrase   string       // this phrase wherever it occurs, in any letter case, width or Chinese script
	Pool     bool         // everything in the view's own pool
	Owner    bool         // everything of the owner's, in every pool; needs [Scope.Everything]
	DryRun   bool         // change nothing
	Replaced bool         // also take what [Reach.Replaced] would list
}

// A MessageRef names a message. Session may be empty where the id alone is unambiguous.
type MessageRef struct {
	Session string `json:"session,omitempty"`
	ID      string `json:"id"`
}

// Forgotten counts what a forget takes away.
type Forgotten struct {
	Messages int `json:"messages"` // erased whole
	Passages int `json:"passages"` // messages that lost a part
	Memories int `json:"memories"`
}

// A Reach names all that a forget takes away. It lists only what the view may see.
type Reach struct {
	Forgotten
	Gone   []Memory     // the memories that go
	Erased []MessageRef // the messages that go whole
	Cut    []MessageRef // the messages that lose a part
	// Reminders holds the words of the reminders that go.
	Reminders []string
	// Replaced lists the earlier facts that were true until one of Gone took their place. They stay.
	Replaced []Memory
}

// Forget erases the target for good. With it go the companion's direct replies, its echoes
// elsewhere, the memories that rested on the erased words or derive from those, their other
// wordings and corrections, and their vectors, journal copies and records. When it returns nil,
// their bytes have left the store's files and the copies in [Options.Copies], and neither review,
// import, resent history nor a reply under way brings them back. Messages that also
// supported a memory which went along are queued for review, so that it is rebuilt.
//
// It works in short transactions, of which the first notes the intent. If it is interrupted
// after that, the next Forget, [Admin.SyncCopies] or opening of the store finishes it.
func (s *Store) Forget(ctx context.Context, v View, target Target) (Forgotten, error) {
	r, err := s.Erase(ctx, v, target)
	return r.Forgotten, err
}

// Erase is [Store.Forget] that also names what goes. With DryRun it is the preview: exactly that would go now.
func (s *Store) Erase(ctx context.Context, v View, target Target) (Reach, error) {
	if !target.DryRun {
		_ = s.finishForgets(ctx) // one that still fails must not keep this one from starting
	}
	e, err := s.survey(ctx, v, target)
	if err == nil && !target.DryRun {
		err = s.carryOut(ctx, &intent{Erasure: e})
	}
	if err != nil {
		return Reach{}, wrap("forget", err)
	}
	return e.reach, nil
}
