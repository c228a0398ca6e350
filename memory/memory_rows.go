package memory

import (
	"slices"
	"strconv"
	"strings"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/lists"
)

// memories returns the owner's memories that match rest, which continues a WHERE clause. No view applies.
func (t *tx) memories(rest string, args ...any) (found []Memory) {
	t.query(`SELECT body, used FROM memories WHERE owner = ? AND status <> '' `+rest, append([]any{t.owner}, args...), func(r backend.Row) {
		found = append(found, t.scanMemory(r))
	})
	return found
}

func (t *tx) scanMemory(r backend.Row) (m Memory) {
	t.decode(r.Text(0), &m)
	m.Used = fromMicros(r.Int(1))
	return m
}

func (t *tx) memoryByID(id string) *Memory { return first(t.memories(`AND id = ?`, id)) }

func (t *tx) memoryByNum(num int64) *Memory { return first(t.memories(`AND num = ?`, num)) }

// restingOn returns the memories that quote the message, or derive from the memory, with the given Num.
func (t *tx) restingOn(num int64) (found []Memory) {
	for _, n := range t.ints(`SELECT memory FROM supports WHERE owner = ? AND source = ? ORDER BY memory`, t.owner, num) {
		if m := t.memoryByNum(n); m != nil {
			found = append(found, *m)
		}
	}
	return found
}

// gist is equal for two memories that say exactly the same of the same person and time.
func (t *tx) gist(m *Memory) int64 {
	says := strings.TrimRight(strings.ToLower(m.Summary), ".。!！ ")
	when := strconv.FormatInt(micros(m.Occurred.From), 10) + " " + strconv.FormatInt(micros(m.Planned.From), 10)
	return t.hash("gist", m.Pool, string(m.Kind), m.Subject, m.SpeakerID, privateTo(m.Persona, m.Fiction), says, when)
}

// putMemory stores after in place of before, either of which may be nil. It leaves Version as it is.
func (t *tx) putMemory(before, after *Memory) {
	if before != nil {
		t.exec(`DELETE FROM supports WHERE owner = ? AND memory = ?`, t.owner, before.Num)
		if after == nil || !slices.Equal(before.texts(), after.texts()) || !slices.Equal(before.quotes(), after.quotes()) {
			t.dropVectors(before.Num)
		}
	}
	if after == nil {
		t.exec(`UPDATE memories SET seq = ?, kind = '', status = '', core = 0, asks = 0, gist = 0, used = 0, body = '' WHERE owner = ? AND id = ?`,
			t.next(), t.owner, before.ID)
		return
	}
	m := *after
	m.Used = fromMicros(0) // it has a column of its own, since use is not a change
	t.exec(`INSERT INTO memories (owner, id, num, seq, pool, kind, status, core, asks, gist, used, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (owner, id) DO UPDATE SET seq = excluded.seq, pool = excluded.pool, kind = excluded.kind, status = excluded.status,
		core = excluded.core, asks = excluded.asks, gist = excluded.gist, body = excluded.body`,
		t.owner, m.ID, m.Num, t.next(), m.Pool, string(m.Kind), string(m.Status), m.Core, m.NeedsAnswer(), t.gist(&m), micros(after.Used), t.encode(m))
}

// putSupports notes what a memory that was just put rests on.
func (t *tx) putSupports(m *Memory) {
	sources := lists.Map(m.Evidence, func(e Evidence) int64 { return e.Num })
	for _, id := range m.DerivedFrom {
		sources = append(sources, t.ints(`SELECT num FROM memories WHERE owner = ? AND id = ?`, t.owner, id)...)
	}
	for _, source := range sources {
		t.exec(`INSERT INTO supports (owner, source, memory) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, t.owner, source, m.Num)
	}
}

func (c Content) quotes() []string {
	return lists.Map(c.Evidence, func(e Evidence) string { return e.Quote })
}
