package memory

import (
	"encoding/json"
	"slices"

	"github.com/companion-go/companion/internal/backend"
)

// Reminders are the one kind of record whose words are the user's own: they may have no source, and are wanted until their time.
const reminderKind = backend.OwnKinds + backend.ReminderKind

// dropReminders deletes the reminders that the view may change and whose words match, and the outbox's copies of such words.
func (t *tx) dropReminders(holds func(string) bool) {
	for _, r := range t.records(`owner = ? AND (kind = ? OR kind = ? AND name LIKE 'text/%')`, t.owner, reminderKind, backend.OwnKinds+"outbox") {
		var words struct{ Text string }
		if json.Unmarshal(r.Data, &words) != nil {
			_ = json.Unmarshal(r.Data, &words.Text) // the outbox's are plain strings
		}
		if holds(words.Text) && t.view.writes(r.Scope.Pool) && t.view.Allows(r.access()) {
			t.exec(`DELETE FROM records WHERE `+recordKey, t.owner, r.Scope.Pool, r.Kind, r.Key)
			if r.Kind == reminderKind {
				t.addTombstone(t.recordHash(r))
			}
		}
	}
}

// recordHash is the tombstone of a forgotten reminder, which may have no source whose loss would tell a restore.
func (t *tx) recordHash(r Record) int64 { return t.hash("record", r.Kind, r.Key) }

// dropRemindersLike deletes the reminders that another store has forgotten.
func (t *tx) dropRemindersLike(l *ledger) {
	for _, r := range t.records(`owner = ? AND kind = ?`, t.owner, reminderKind) {
		if l.tombstones[l.keyed.recordHash(r)] {
			t.exec(`DELETE FROM records WHERE `+recordKey, t.owner, r.Scope.Pool, r.Kind, r.Key)
		}
	}
}

// reminders returns the words of those that the view sees and that go, with their words, a source or their scope.
func (w *sweep) reminders(gone []Memory) (texts []string) {
	e := w.erasure
	goes := func(num int64) bool {
		return w.messages[num] != nil || slices.ContainsFunc(gone, func(m Memory) bool { return m.Num == num })
	}
	for _, r := range w.records(`owner = ? AND kind = ?`, w.owner, reminderKind) {
		var words struct{ Text string }
		if json.Unmarshal(r.Data, &words) != nil || words.Text == "" || !w.view.Allows(r.access()) {
			continue
		}
		emptied := e.Target.Owner || e.Target.Pool && r.Scope.Pool == w.view.Scope.Pool
		if emptied || slices.ContainsFunc(r.Sources, goes) || e.Words.Anywhere.in(words.Text) && w.view.writes(r.Scope.Pool) {
			texts = append(texts, words.Text)
		}
	}
	return texts
}

// keepReminders lets reminders outlast the messages that asked for them, which have expired. They take over their labels.
func (t *tx) keepReminders(expired map[int64]bool) {
	for _, r := range t.records(`owner = ? AND kind = ? AND sources <> ''`, t.owner, reminderKind) {
		rest := slices.DeleteFunc(slices.Clone(r.Sources), func(num int64) bool {
			if expired[num] {
				r.Labels |= t.messageByNum(num).Labels
			}
			return expired[num]
		})
		sources := ""
		if len(rest) > 0 {
			sources = t.encode(rest)
		}
		if len(rest) < len(r.Sources) {
			t.exec(`UPDATE records SET sources = ?, labels = ?, version = ? WHERE `+recordKey,
				sources, int(r.Labels), t.next(), t.owner, r.Scope.Pool, r.Kind, r.Key)
		}
	}
}
