package memory

import (
	"slices"
	"strconv"
	"time"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/plain"
)

// A messageRow is a message with what the store keeps beside it. See the schema.
type messageRow struct {
	Message
	seq, queued, digest, preceded, cut int64
	dated                              bool
}

const messageColumns = `num, seq, pool, session, id, parent, scene, speaker_id, speaker, persona, role, origin, said_at,
	utc_offset, dated, labels, fiction, state, review, queued, digest, preceded, cut, attachments, text`

// messages returns the owner's messages that match rest, which continues a WHERE clause. No view applies.
func (t *tx) messages(rest string, args ...any) (rows []messageRow) {
	t.query(`SELECT `+messageColumns+` FROM messages WHERE owner = ? `+rest, append([]any{t.owner}, args...), func(r backend.Row) {
		m := messageRow{
			Message: Message{
				Num: r.Int(0), Pool: r.Text(2), Session: r.Text(3), ID: r.Text(4), Parent: r.Text(5), Scene: r.Text(6),
				SpeakerID: r.Text(7), Speaker: r.Text(8), Persona: r.Text(9), Role: Role(r.Text(10)), Origin: Origin(r.Text(11)),
				Time: atOffset(r.Int(12), int(r.Int(13))), Labels: Labels(r.Int(15)), Fiction: r.Int(16) != 0,
				State: State(r.Text(17)), Review: ReviewState(r.Text(18)), Text: r.Text(24),
			},
			seq: r.Int(1), dated: r.Int(14) != 0, queued: r.Int(19), digest: r.Int(20), preceded: r.Int(21), cut: r.Int(22),
		}
		t.decode(r.Text(23), &m.Attachments)
		rows = append(rows, m)
	})
	return rows
}

func atOffset(micros int64, offset int) time.Time {
	if offset == 0 {
		return time.UnixMicro(micros).UTC()
	}
	return time.UnixMicro(micros).In(time.FixedZone("", offset))
}

func first[T any](rows []T) *T {
	if len(rows) == 0 {
		return nil
	}
	return &rows[0]
}

func (t *tx) messageByNum(num int64) *messageRow { return first(t.messages(`AND num = ?`, num)) }

func (t *tx) messageByID(pool, session, id string) *messageRow {
	return first(t.inSession(session, `AND id = ? AND pool = ?`, id, pool))
}

// inSession is messages for one session, with those that were erased along with its name.
func (t *tx) inSession(session, rest string, args ...any) []messageRow {
	rows := t.messages(`AND session IN (?, ?) `+rest, append([]any{session, alias(session)}, args...)...)
	for i := range rows {
		rows[i].Session = session
	}
	return rows
}

// children returns the messages that follow parent directly, in any state.
func (t *tx) children(parent *messageRow) []messageRow {
	return t.messages(`AND session = ? AND parent = ? AND parent <> '' AND pool = ?`, parent.Session, parent.ID, parent.Pool)
}

// repliesTo returns the companion's messages that directly follow m, in any state.
func (t *tx) repliesTo(m *messageRow) []messageRow {
	return slices.DeleteFunc(t.children(m), func(c messageRow) bool { return c.Origin != Companion })
}

// apparentReplies returns the replies to a user's message, and those that continue them. Where nothing names m
// as its parent, as in most imports, it takes the companion's line that follows within the hour for the reply.
func (t *tx) apparentReplies(m *messageRow) []messageRow {
	if m.Role != User {
		return nil
	}
	replies := t.repliesTo(m)
	for i := 0; i < len(replies); i++ {
		replies = append(replies, t.repliesTo(&replies[i])...)
	}
	if len(replies) > 0 {
		return replies
	}
	return slices.DeleteFunc(t.messages(`AND session = ? AND pool = ? AND num > ? ORDER BY num LIMIT 1`, m.Session, m.Pool, m.Num), func(next messageRow) bool {
		return next.Origin != Companion || next.Parent != "" || next.Scene != m.Scene || next.Time.Sub(m.Time).Abs() > time.Hour
	})
}

// findMessage resolves a reference within the view. The view's own pool comes first.
func (t *tx) findMessage(session, id string) (*messageRow, error) {
	var f filter
	f.and("id = ?", id)
	if session != "" {
		f.and("session IN (?, ?)", session, alias(session))
	}
	var own, others []messageRow
	for _, m := range t.messages(f.sql, f.args...) {
		switch {
		case !t.view.Allows(m.Access()):
		case m.Pool == t.view.Scope.Pool:
			own = append(own, m)
		default:
			others = append(others, m)
		}
	}
	if own == nil {
		own = others
	}
	switch len(own) {
	case 0:
		return nil, wrap("message "+strconv.Quote(id), ErrNotFound)
	case 1:
		return &own[0], nil
	}
	return nil, invalid("message id %q is ambiguous: %d messages have it, so name its session", id, len(own))
}

func (t *tx) attachments(m Message) string {
	if len(m.Attachments) == 0 {
		return ""
	}
	return t.encode(m.Attachments)
}

// insertMessage stores m, which is in normal form, and returns it as stored.
func (t *tx) insertMessage(m Message, preceded int64) Message {
	dated := !m.Time.IsZero()
	if !dated {
		m.Time = t.now
	}
	_, offset := m.Time.Zone()
	m.Num = t.next()
	t.exec(`INSERT INTO messages (owner, `+messageColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.owner, m.Num, m.Num, m.Pool, m.Session, m.ID, m.Parent, m.Scene, m.SpeakerID, m.Speaker, m.Persona, string(m.Role),
		string(m.Origin), m.Time.UnixMicro(), offset, dated, int(m.Labels), m.Fiction, string(m.State), string(m.Review),
		micros(t.now), t.digest(m.Role, m.Text), preceded, 0, t.attachments(m), m.Text)
	return m
}

// updateMessage writes the fields of a message that can change.
func (t *tx) updateMessage(m *messageRow) {
	m.seq = t.next()
	t.exec(`UPDATE messages SET seq = ?, speaker_id = ?, speaker = ?, labels = ?, state = ?, review = ?, queued = ?, cut = ?, attachments = ?, text = ?
		WHERE owner = ? AND num = ?`, m.seq, m.SpeakerID, m.Speaker, int(m.Labels), string(m.State), string(m.Review), m.queued, m.cut,
		t.attachments(m.Message), m.Text, t.owner, m.Num)
}

// setReview opens a message to review again, as one that no job holds.
func (t *tx) setReview(m *messageRow, state ReviewState) {
	m.Review, m.queued = state, micros(t.now)
	t.updateMessage(m)
	t.exec(`UPDATE messages SET job = 0 WHERE owner = ? AND num = ?`, t.owner, m.Num)
}

// digest identifies a line of a conversation, whatever a client does to its white space.
func (t *tx) digest(role Role, text string) int64 {
	return t.hash("line", string(role), plain.OneLine(text))
}

// saidHashes identify words said at one moment, under whichever id they come again. The second
// goes by the clock on the wall, since a file that names no zone may be read again in another.
func (t *tx) saidHashes(digest int64, at time.Time) []int64 {
	words := strconv.FormatInt(digest, 16)
	return []int64{t.hash("said", words, strconv.FormatInt(at.Unix(), 10)), t.hash("said by the clock", words, at.Format(time.DateTime))}
}

// buryMessage keeps a forgotten message from being stored again.
func (t *tx) buryMessage(m *messageRow) {
	for _, hash := range t.saidHashes(m.digest, m.Time) {
		t.addTombstone(hash)
	}
}

func (t *tx) dropVectors(num int64) {
	t.exec(`DELETE FROM vectors WHERE owner = ? AND num = ?`, t.owner, num)
}

func (t *tx) addTombstone(digest int64) {
	t.exec(`INSERT INTO tombstones (owner, digest) VALUES (?, ?) ON CONFLICT DO NOTHING`, t.owner, digest)
}

func (t *tx) hasTombstone(digest int64) bool {
	return t.int(`SELECT 1 FROM tombstones WHERE owner = ? AND digest = ?`, t.owner, digest) != 0
}
