package memory

import (
	"crypto/sha256"
	"fmt"
)

// idFor returns the id under which t's view stores m, and the message that has that id already, if any.
//
// Comparing m with a message that the view may not see would confirm a guess at its text. So m then gets
// an id of the view's own. An id that was derived from the content is such a guess in itself: a view
// that labels can hide things from gets its own for every new message.
func (t *tx) idFor(m Message, derived bool) (id string, old *messageRow) {
	old = t.messageByID(m.Pool, m.Session, m.ID)
	switch {
	case old == nil && (!derived || t.view.Deny == 0 && t.view.Persona == ""):
		return m.ID, nil
	case old != nil && (t.view.Allows(old.Access()) || old.cut != 0 || old.State == Erased):
		return m.ID, old
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q %s", t.view.Key(), m.ID, m.Role, m.Text))
	id = fmt.Sprintf("%.64s~%x", m.ID, sum[:8])
	return id, t.messageByID(m.Pool, m.Session, id)
}

// claimID settles the id that a caller gave to a turn's message. One in use with other text gives [ErrConflict].
func (t *tx) claimID(m *Message) error {
	if m.ID == "" || m.Session == "" {
		return nil
	}
	id, old := t.idFor(*m, false)
	if m.ID = id; old == nil {
		return nil
	}
	// With forgotten words that the view could not see, not even the hash is compared.
	hiddenAndGone := !t.view.Allows(old.Access()) && (old.cut != 0 || old.State == Erased)
	if hiddenAndGone || old.digest != 0 && old.digest != t.digest(m.Role, m.Text) {
		return fmt.Errorf("message %q: %w", id, ErrConflict)
	}
	return nil
}

// Check returns the rule or limit that storing the messages would break. It works while the store is away.
func (c Chat) Check(v View, messages ...Message) error {
	_, err := c.store.normalize(v, messages)
	return err
}
