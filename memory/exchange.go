package memory

import (
	"context"
	"slices"
)

// An Exchange is a turn that [Chat.Place] has given its place, ready to be saved
// once it has a reply. It survives a trip through JSON.
type Exchange struct {
	Session  string    `json:"session"`
	Said     []Message `json:"said"` // with ids and parents; Num is set on those stored already
	ReplyID  string    `json:"reply_id"`
	Replaces []int64   `json:"replaces,omitempty"` // by Num, the stored turns that Said edits
	Follows  Line      `json:"follows,omitzero"`   // the client's line before Said; only a keyed hash of it is stored
	// Continues is the id of the stored reply that the new one follows, if Said is answered already.
	Continues string `json:"continues,omitempty"`
	// Basis, if set, keeps the exchange from bringing back what was forgotten while it was under way.
	Basis *Basis `json:"-"`
}

// SaveExchange stores the user's messages and the reply, queues them for review and
// replaces what they edit or regenerate, in one transaction. Of the reply it needs only
// Text. With a nil reply, as for a tool step, it stores the user's side alone.
//
// It returns the messages as stored. Saving an exchange again changes nothing,
// and a reply to words that have been forgotten is not stored. See also [Basis].
func (c Chat) SaveExchange(ctx context.Context, v View, x Exchange, reply *Message) (saved []Message, err error) {
	err = c.store.write(ctx, v, func(t *tx) error {
		if len(x.Said) == 0 || x.ReplyID == "" {
			return invalid("the exchange did not come from Place")
		}
		var last *messageRow
		since := t.forgottenSince(x.Basis)
		if since.emptied(x.Session) {
			return nil
		}
		forgotten, preceded := false, t.lineDigest(x.Follows)
		for i, m := range x.Said {
			if last, err = t.saveLine(m, preceded, since.inSaid); err != nil {
				return err
			}
			if i == 0 {
				t.revive(last)
			}
			preceded, forgotten = last.digest, forgotten || last.cut != 0 || last.State == Erased
			if last.State != Erased {
				saved = append(saved, last.Message)
			}
		}
		for _, num := range x.Replaces {
			if m := t.messageByNum(num); m != nil && m.Session == last.Session && m.Pool == last.Pool && v.Allows(m.Access()) {
				t.replaceBranch(m)
			}
		}
		if reply == nil || forgotten || since.taints(x.Session, reply.Text) {
			return nil
		}
		if earlier := t.messageByID(last.Pool, last.Session, x.Continues); x.Continues != "" && earlier != nil {
			if last = earlier; last.cut != 0 || last.State == Erased || !v.Allows(last.Access()) {
				return nil
			}
			t.revive(last)
		}
		m, err := t.saveReply(*reply, x.ReplyID, last)
		saved = append(saved, m)
		return err
	})
	if err != nil {
		return nil, wrap("save exchange", err)
	}
	return saved, nil
}

// saveLine stores m unless it is stored already, and returns the stored row. What forgotten finds is left out, if that is not nil.
func (t *tx) saveLine(m Message, preceded int64, forgotten func(string) []span) (*messageRow, error) {
	m, err := m.normal(t.view, t.store.rules)
	if err != nil {
		return nil, err
	}
	if m.ID == "" {
		return nil, invalid("the exchange did not come from Place")
	}
	if old := t.messageByID(m.Pool, m.Session, m.ID); old != nil {
		if old.State != Erased && old.digest != t.digest(m.Role, m.Text) {
			return nil, sameContent(old.Message, false, m)
		}
		return old, nil
	}
	if left := m; forgotten != nil && left.cutOut(forgotten) {
		return t.messageByNum(t.insertCut(messageRow{Message: left, digest: t.digest(m.Role, m.Text), preceded: preceded, cut: t.forgets()})), t.err
	}
	return t.messageByNum(t.insertMessage(m, preceded).Num), t.err
}

// saveReply stores a reply in place of the earlier ones to the same message that led nowhere.
func (t *tx) saveReply(reply Message, id string, to *messageRow) (Message, error) {
	reply.ID, reply.Session, reply.Parent, reply.Role, reply.Review = id, to.Session, to.ID, Assistant, Waiting
	reply.Scene, reply.Persona, reply.Fiction = to.Scene, to.Persona, to.Fiction
	reply.Labels |= to.Labels
	earlier := t.repliesTo(to)
	if i := slices.IndexFunc(earlier, func(m messageRow) bool { return m.ID == id }); i >= 0 {
		return earlier[i].Message, nil
	}
	digest := t.digest(Assistant, reply.Text)
	if i := slices.IndexFunc(earlier, func(m messageRow) bool { return m.State == Live && m.digest == digest }); i >= 0 {
		return earlier[i].Message, nil
	}
	row, err := t.saveLine(reply, to.digest, nil)
	if err != nil {
		return Message{}, err
	}
	t.replaceSiblings(row, earlier)
	return row.Message, nil
}

// replaceSiblings replaces the other replies to the same message that have no follow-up.
func (t *tx) replaceSiblings(chosen *messageRow, siblings []messageRow) {
	for _, m := range siblings {
		if m.Num != chosen.Num && m.State == Live && len(slices.DeleteFunc(t.children(&m), notLive)) == 0 {
			t.replaceBranch(&m)
		}
	}
}

// revive brings back the branch that leads to m, for a client that has returned to an earlier version.
func (t *tx) revive(m *messageRow) {
	for m != nil {
		parent := t.messageByID(m.Pool, m.Session, m.Parent)
		if m.State == Replaced {
			m.State = Live
			t.setReview(m, Waiting)
			if parent != nil && m.Role == Assistant {
				t.replaceSiblings(m, t.repliesTo(parent))
			}
		}
		if m = parent; m != nil && m.State != Replaced {
			return
		}
	}
}

// replaceBranch marks a message and all that follows it as replaced, and withdraws what rested on them alone.
func (t *tx) replaceBranch(root *messageRow) {
	d := t.draft()
	seen := map[int64]bool{}
	for queue := []messageRow{*root}; len(queue) > 0; queue = queue[1:] {
		m := queue[0]
		if seen[m.Num] || m.State == Replaced {
			continue
		}
		seen[m.Num], queue = true, append(queue, t.children(&m)...)
		if m.State != Live {
			continue
		}
		t.replaceMessage(&m)
		for _, resting := range d.quoting(m.Num) {
			d.withdraw(resting.ID, m.Num)
		}
	}
	d.keep()
	d.commit()
}

func (t *tx) replaceMessage(m *messageRow) {
	if m.State = Replaced; m.Review == Waiting {
		m.Review = Held
	}
	t.updateMessage(m)
	t.dropVectors(m.Num)
}

// withdraw takes a message from a memory's evidence. If none is left the memory goes, and what it superseded counts again.
func (d *draft) withdraw(id string, num int64) {
	m := d.edit(id)
	if m == nil { // a chapter that went with another of its sources
		return
	}
	m.Evidence = slices.DeleteFunc(slices.Clone(m.Evidence), func(e Evidence) bool { return e.Num == num })
	if len(m.Evidence) > 0 {
		m.Mentioned = lastMentioned(m.Evidence)
		return
	}
	d.removeWithChapters(m)
}

// removeWithChapters removes m and the chapters that retell it. What they superseded counts again.
func (d *draft) removeWithChapters(m *Memory) {
	d.removeChaptersOf(m)
	d.reinstate(m)
	d.remove(m.ID, "")
}

// removeChaptersOf removes the chapters that retell m, once what it says no longer stands.
func (d *draft) removeChaptersOf(m *Memory) {
	for _, other := range d.derivedFrom(m) {
		if chapter := d.get(other.ID); chapter != nil && chapter.Kind == Chapter {
			d.removeWithChapters(chapter)
		}
	}
}

// Withdraw marks messages of v's own pool, by Num, as [Replaced], as an edit at their source would. The
// messages that follow them, and the memories that rested on them alone, go out of use too. Nothing is
// erased, and a Num that v may not see is ignored.
func (c Chat) Withdraw(ctx context.Context, v View, nums ...int64) error {
	return wrap("withdraw messages", c.store.write(ctx, v, func(t *tx) error {
		for _, num := range nums {
			if m := t.messageByNum(num); m != nil && m.State == Live && m.Pool == v.Scope.Pool && v.Allows(m.Access()) {
				t.replaceBranch(m)
			}
		}
		return t.err
	}))
}
