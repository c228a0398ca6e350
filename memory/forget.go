package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/tokens"
)

// Cut stands in a message where a passage was forgotten.
const Cut = "[…]"

// A Target says what to forget. At least one field other than DryRun must be set.
type Target struct {
	Memories []string     // these memories, with the passages that they quote
	Messages []MessageRef // these messages
	Session  string       // every message of this session
	Phrase   string       // this phrase wherever it occurs, in any letter case or width
	Pool     bool         // everything in the view's own pool
	Owner    bool         // everything of the owner's, in every pool; needs [Scope.Everything]
	DryRun   bool         // only count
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

// Forget erases the target for good. With it go the companion's direct replies, word-for-word
// echoes, the memories that rested on the erased words or derive from those, and their
// vectors, journal copies and records. When it returns nil, their bytes have left the store's
// files and the copies in [Options.Copies], and neither review, import nor resent history brings them back. Messages that
// also supported a memory which went along are queued for review, so that it is rebuilt.
//
// It works in short transactions. If it fails, call it again to finish.
func (s *Store) Forget(ctx context.Context, v View, target Target) (Forgotten, error) {
	e, err := s.survey(ctx, v, target)
	if err != nil {
		return Forgotten{}, wrap("forget", err)
	}
	if target.DryRun {
		err = s.read(ctx, v, func(t *tx) error {
			e.sweep(t, e.nums(), true)
			return nil
		})
		return e.counts, wrap("forget", err)
	}
	if err := s.erase(ctx, v, e); err != nil {
		return Forgotten{}, wrap("forget", err)
	}
	return e.counts, wrap("forget", errors.Join(s.forgetElsewhere(ctx, v, e), s.db().Scrub(ctx)))
}

// erase carries out a surveyed erasure.
func (s *Store) erase(ctx context.Context, v View, e *erasure) error {
	nums := e.nums()
	for last := false; !last; {
		batch := nums[:min(batchSize, len(nums))]
		nums = nums[len(batch):]
		last = len(nums) == 0
		err := s.write(ctx, v, func(t *tx) error {
			e.commit(t, e.sweep(t, batch, last), last)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A passage this many tokens long is taken to mean the same wherever it occurs.
// The companion's lines are held to a lower bar, since it repeats what it recalls.
const (
	distinctive = 6
	echoed      = 3
)

// survey finds the messages that a target reaches.
func (s *Store) survey(ctx context.Context, v View, target Target) (*erasure, error) {
	e := &erasure{target: target, cuts: map[int64]*cut{}}
	switch {
	case target.Owner && !v.whole():
		return nil, invalid("only the owner's own view can erase the owner")
	case target.Phrase != "" && strings.TrimSpace(target.Phrase) == "":
		return nil, invalid("the phrase is empty")
	case len(target.Memories) == 0 && len(target.Messages) == 0 && target.Session == "" && target.Phrase == "" && !target.Pool && !target.Owner:
		return nil, invalid("nothing is named: give a memory, a message, a session, a phrase or a scope")
	case target.Phrase != "":
		if err := checkLength("the phrase", target.Phrase, MaxSummary); err != nil {
			return nil, err
		}
		e.anywhere.phrase = phrasePattern(target.Phrase)
	}
	if err := s.read(ctx, v, e.surveyNamed); err != nil {
		return nil, err
	}
	return e, s.search(ctx, v, e)
}

// search adds the messages that hold the erasure's words, or lie in the session or scope that it names.
func (s *Store) search(ctx context.Context, v View, e *erasure) error {
	target, q := e.target, MessageQuery{AllStates: true}
	if e.anywhere.empty() && e.inReplies.empty() && !target.Pool && !target.Owner {
		if q.Session = target.Session; q.Session == "" {
			return nil
		}
	}
	for m, err := range s.Messages(ctx, v, q) {
		switch {
		case err != nil:
			return err
		case !v.writes(m.Pool):
		case target.Owner, target.Pool && m.Pool == v.Scope.Pool, target.Session != "" && m.Session == target.Session:
			e.at(m.Num).whole = true
		case e.anywhere.inMessage(m), m.Origin == Companion && e.inReplies.inMessage(m):
			e.at(m.Num)
		}
	}
	return nil
}

// surveyNamed finds the messages that are named or quoted, and the replies to them.
func (e *erasure) surveyNamed(t *tx) error {
	var named []*messageRow
	for _, ref := range e.target.Messages {
		m, err := t.findMessage(ref.Session, ref.ID)
		if err != nil {
			return err
		}
		if !t.view.writes(m.Pool) {
			return fmt.Errorf("message %q: %w", ref.ID, ErrNotFound)
		}
		e.at(m.Num).whole, named = true, append(named, m)
		if text := strings.TrimSpace(m.Text); tokens.Count(text) >= distinctive {
			e.inReplies.add(text)
		}
	}
	for _, id := range e.target.Memories {
		m := t.memoryByID(id)
		if m == nil || !t.view.Allows(m.Access()) || !t.view.writes(m.Pool) {
			return fmt.Errorf("memory %.40q: %w", id, ErrNotFound)
		}
		for _, ev := range m.Evidence {
			e.at(ev.Num).passages.add(ev.Quote)
			named = append(named, t.messageByNum(ev.Num))
		}
		for _, text := range append(m.quotes(), m.Summary) {
			if n := tokens.Count(text); n >= distinctive {
				e.anywhere.add(text)
			} else if n >= echoed {
				e.inReplies.add(text)
			}
		}
	}
	for _, m := range slices.DeleteFunc(named, func(m *messageRow) bool { return m == nil }) {
		e.at(m.Num).named = true
		for _, reply := range t.apparentReplies(m) {
			e.at(reply.Num).whole = true
		}
	}
	return nil
}
