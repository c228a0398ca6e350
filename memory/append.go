package memory

import (
	"context"
	"fmt"
	"slices"
)

// Appended counts what became of a list of messages.
type Appended struct {
	Added     int `json:"added"`
	Known     int `json:"known"`     // already stored
	Forgotten int `json:"forgotten"` // left out, because they were erased before
}

// Append stores messages in v's pool. A message whose id and content are already
// there is skipped, as is one that was forgotten, so a repeated call adds nothing.
//
// A message that v may not see is never compared with: the new one gets another id, with "~" in it.
//
// All are checked first: for a bad one, or an id in use with other content
// ([ErrConflict]), the error is an [*ItemError] and nothing is stored. A long
// list is then written in short transactions; if one fails, call again to resume.
func (s *Store) Append(ctx context.Context, v View, messages ...Message) (Appended, error) {
	given := messages
	messages, err := s.normalize(v, messages)
	if err == nil && len(messages) > batchSize {
		_, err = s.appendBatches(ctx, v, given, messages, false)
	}
	if err != nil {
		return Appended{}, wrap("append messages", err)
	}
	counts, err := s.appendBatches(ctx, v, given, messages, true)
	return counts, wrap("append messages", err)
}

// CheckMessages returns what [Store.Append] would, and stores nothing.
func (a Admin) CheckMessages(ctx context.Context, v View, messages ...Message) (Appended, error) {
	given := messages
	messages, err := a.store.normalize(v, messages)
	if err != nil {
		return Appended{}, wrap("check messages", err)
	}
	counts, err := a.store.appendBatches(ctx, v, given, messages, false)
	return counts, wrap("check messages", err)
}

type messageKey struct{ session, id string }

// normalize fills in defaults and ids, and checks the messages and that they agree with each other.
func (s *Store) normalize(v View, messages []Message) ([]Message, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	var numbering Numbering
	messages = slices.Clone(messages)
	seen := make(map[messageKey]int, len(messages))
	for i := range messages {
		m, err := messages[i].normal(v, s.rules)
		if err != nil {
			return nil, &ItemError{i, err}
		}
		numbering.Assign(&m)
		messages[i] = m
		key := messageKey{m.Session, m.ID}
		if j, ok := seen[key]; !ok {
			seen[key] = i
		} else if err := sameContent(messages[j], !messages[j].Time.IsZero(), m); err != nil {
			return nil, &ItemError{i, err}
		}
	}
	return messages, nil
}

// sameContent returns an [ErrConflict] that names the difference between two messages with one id, if there is any.
func sameContent(old Message, dated bool, m Message) error {
	var field string
	switch {
	case old.Text != m.Text:
		field = "text"
	case old.Role != m.Role:
		field = "role"
	case old.Speaker != m.Speaker || old.SpeakerID != m.SpeakerID:
		field = "speaker"
	case old.Scene != m.Scene:
		field = "scene"
	case dated && !m.Time.IsZero() && !old.Time.Equal(m.Time):
		field = "time"
	default:
		return nil
	}
	return fmt.Errorf("message %q: %w (the %s differs)", m.ID, ErrConflict, field)
}

// appendBatches stores messages, which are the given ones in normal form.
func (s *Store) appendBatches(ctx context.Context, v View, given, messages []Message, commit bool) (Appended, error) {
	run := s.read
	if commit {
		run = s.write
	}
	var done Appended
	seen := make(map[messageKey]bool, len(messages))
	for start := 0; start < len(messages); start += batchSize {
		counts := done
		err := run(ctx, v, func(t *tx) error {
			forgets := t.forgets() > 0
			for i, m := range messages[start:min(start+batchSize, len(messages))] {
				key := messageKey{m.Session, m.ID}
				id, old := t.idFor(m, given[start+i].ID == "")
				switch m.ID = id; {
				case seen[key]:
					counts.Known++
				case old != nil && (old.cut != 0 || old.State == Erased):
					counts.Forgotten++
				case old != nil && m.State == Erased:
					counts.Known++ // an import never erases
				case old != nil:
					if err := sameContent(old.Message, old.dated, m); err != nil {
						return &ItemError{start + i, err}
					}
					counts.Known++
				case forgets && !m.Time.IsZero() && slices.ContainsFunc(t.saidHashes(t.digest(m.Role, m.Text), m.Time), t.hasTombstone):
					counts.Forgotten++
				default:
					if commit {
						t.insertMessage(m, 0)
					}
					counts.Added++
				}
				seen[key] = true
			}
			return nil
		})
		if err != nil {
			return done, err
		}
		done = counts
	}
	return done, nil
}

// Attach replaces the attachments of the live message with the given Num, for
// example once a model has described a picture. A description that a memory quotes must stay.
func (c Chat) Attach(ctx context.Context, v View, num int64, attachments []Attachment) error {
	return wrap("attach", c.store.write(ctx, v, func(t *tx) error {
		m := t.messageByNum(num)
		if m == nil || m.State != Live || m.cut != 0 || !v.Allows(m.Access()) || !v.writes(m.Pool) {
			return ErrNotFound
		}
		m.Attachments = attachments
		if err := m.check(); err != nil {
			return err
		}
		for _, mem := range t.restingOn(num) {
			if slices.ContainsFunc(mem.Evidence, func(e Evidence) bool { return e.Num == num && !m.holds(e.Quote) }) {
				return invalid("memory %s quotes the description that would be replaced", mem.ID)
			}
		}
		t.updateMessage(m)
		t.dropVectors(num)
		return nil
	}))
}
