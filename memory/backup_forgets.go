package memory

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/companion-go/companion/internal/backend"
)

// emptiedHash is the tombstone of one erasure of a whole owner or pool. The count
// of forgets tells it from an earlier one, after which the scope may have filled again.
func (t *tx) emptiedHash(owner bool, pool string, count int64) int64 {
	if owner {
		return t.hash("owner emptied", strconv.FormatInt(count, 10))
	}
	return t.hash("pool emptied", pool, strconv.FormatInt(count, 10))
}

// A ledger is what one store knows of an owner's forgetting. It holds no forgotten text.
type ledger struct {
	keyed      *tx // only hashes, under that store's key
	forgets    int64
	tombstones map[int64]bool
	cut        []messageRow // as they are now
}

// forgetAllLike makes s, an earlier or separate state of the store other, forget all that other has.
func (s *Store) forgetAllLike(ctx context.Context, other *Store) error {
	owners, err := other.strings(ctx, `SELECT owner FROM owners WHERE forgets > 0`)
	for _, owner := range owners {
		if err := s.forgetLike(ctx, other, owner); err != nil {
			return err
		}
	}
	return err
}

// forgetLike does so for one owner, and takes over the marks that keep the words from coming back.
func (s *Store) forgetLike(ctx context.Context, other *Store, owner string) error {
	v, l := Scope{Owner: owner}.Everything(), ledger{tombstones: map[int64]bool{}}
	var seq int64
	err := other.read(ctx, v, func(t *tx) error {
		t.query(`SELECT hash_key, seq, forgets FROM owners WHERE owner = ?`, []any{owner}, func(r backend.Row) {
			l.keyed, seq, l.forgets = &tx{key: r.Bytes(0)}, r.Int(1), r.Int(2)
		})
		for _, digest := range t.ints(`SELECT digest FROM tombstones WHERE owner = ?`, owner) {
			l.tombstones[digest] = true
		}
		l.cut = t.messages(`AND cut <> 0`)
		return nil
	})
	if err != nil || l.keyed == nil {
		return err
	}
	if err := s.catchUp(ctx, owner, l.keyed.key, seq, l.forgets); err != nil {
		return err
	}
	// Nothing waits for s, so one transaction may do it all.
	return s.write(ctx, v, func(t *tx) error {
		l.apply(t)
		t.exec(`DELETE FROM records WHERE owner = ? AND kind = ?`, owner, intentKind) // they hold words, and other sees to them
		return nil
	})
}

// catchUp gives s a row for an owner that another store has, with counters no lower than
// that one's, so that no Num or version that has been seen ever means something else.
func (s *Store) catchUp(ctx context.Context, owner string, key []byte, seq, forgets int64) error {
	return s.db().Write(ctx, owner, func(sql backend.Tx) error {
		_, err := sql.Exec(`INSERT INTO owners (owner, hash_key, seq, forgets) VALUES (?, ?, ?, ?) ON CONFLICT (owner) DO UPDATE SET
			seq = CASE WHEN excluded.seq > owners.seq THEN excluded.seq ELSE owners.seq END,
			forgets = CASE WHEN excluded.forgets > owners.forgets THEN excluded.forgets ELSE owners.forgets END`, owner, key, seq, forgets)
		return err
	})
}

func (l *ledger) apply(t *tx) {
	// Tombstones mean something only under the key that made them.
	sameKey := bytes.Equal(t.key, l.keyed.key)
	e := &erasure{Words: &words{}, Cuts: map[int64]*cut{}, blind: true}
	if sameKey {
		l.emptyScopes(t, e)
	}
	named := map[string]string{} // by their aliases, the sessions that still have their names here
	t.query(`SELECT DISTINCT session FROM messages WHERE owner = ?`, []any{t.owner}, func(r backend.Row) {
		if name := r.Text(0); alias(name) != name {
			named[alias(name)] = name
		}
	})
	for _, m := range l.cut {
		name, unnamed := named[m.Session]
		twin := t.messageByID(m.Pool, cmp.Or(name, m.Session), m.ID)
		switch {
		case twin == nil:
			t.insertErased(m)
		case twin.cut == 0 && twin.digest != m.digest && l.keyed.digest(twin.Role, twin.Text) != m.digest:
			// Other words under the same id.
		case m.cut == partlyCut && twin.cut != 0:
			// The twin shows what was left.
		case m.State == Erased && (twin.State != Erased || twin.cut == 0 || unnamed):
			c := e.at(twin.Num)
			c.Whole, c.Session = true, c.Session || unnamed
		case twin.State != Erased && (twin.Text != m.Text || len(twin.Attachments) > len(m.Attachments) || lostName(twin.Message, m.Message)):
			e.at(twin.Num).downTo(twin.Message, m.Message)
		}
	}
	t.query(`SELECT id FROM memories WHERE owner = ? AND status <> ''`, []any{t.owner}, func(r backend.Row) {
		if id := r.Text(0); l.tombstones[l.keyed.hash("memory", id)] {
			e.Target.Memories = append(e.Target.Memories, id)
		}
	})
	if len(e.Cuts) > 0 || len(e.Target.Memories) > 0 || e.Target.Owner {
		e.commit(t, e.sweep(t, e.nums(), true), true)
	}
	t.dropRemindersLike(l)
	if sameKey {
		for digest := range l.tombstones {
			t.addTombstone(digest)
		}
	}
}

// emptyScopes repeats each erasure of the owner, or of a pool, that t has not seen.
func (l *ledger) emptyScopes(t *tx, e *erasure) {
	missed := func(owner bool, pool string) bool {
		for count := range l.forgets {
			if digest := t.emptiedHash(owner, pool, count+1); l.tombstones[digest] && !t.hasTombstone(digest) {
				return true
			}
		}
		return false
	}
	if e.Target.Owner = missed(true, ""); e.Target.Owner {
		for _, num := range t.ints(`SELECT num FROM messages WHERE owner = ?`, t.owner) {
			e.Cuts[num] = &cut{Whole: true, Session: true}
		}
		return
	}
	var pools []string
	t.query(`SELECT pool FROM records WHERE owner = ? UNION SELECT pool FROM jobs WHERE owner = ?`, []any{t.owner, t.owner},
		func(r backend.Row) { pools = append(pools, r.Text(0)) })
	for _, pool := range pools {
		if missed(false, pool) {
			t.emptyPool(pool)
		}
	}
}

// partlyCut, as the cut of an erased row, says that only a passage was forgotten, and the rest went with a restore.
const partlyCut = -1

// insertErased stores the id and hashes of a message that was both said and forgotten elsewhere.
func (t *tx) insertErased(m messageRow) {
	if m.State != Erased {
		m.cut = partlyCut
	}
	m.erase()
	t.insertCut(m)
}

// insertCut stores what is left of a message, with the digest of the whole. It returns the Num.
func (t *tx) insertCut(m messageRow) int64 {
	num := t.insertMessage(m.Message, m.preceded).Num
	t.exec(`UPDATE messages SET digest = ?, cut = ? WHERE owner = ? AND num = ?`, m.digest, m.cut, t.owner, num)
	return num
}

// lostName reports whether left, a copy of m, has lost its speaker's name.
func lostName(m, left Message) bool {
	return left.Speaker == "" && m.Speaker != "" || left.SpeakerID != m.SpeakerID && strings.HasPrefix(left.SpeakerID, aliasMark)
}

// downTo makes c take from m all that is missing in left, a copy of m from which passages were cut.
func (c *cut) downTo(m, left Message) {
	if lostName(m, left) {
		c.like = &left
	}
	for _, a := range m.Attachments {
		if a.Description != "" && !slices.Contains(left.Attachments, a) {
			c.Passages = union(c.Passages, a.Description)
		}
	}
	rest, parts := m.Text, strings.Split(left.Text, Cut)
	for i, part := range parts {
		var gap string
		var found bool
		if i == len(parts)-1 {
			gap, found = strings.CutSuffix(rest, part)
		} else {
			gap, rest, found = strings.Cut(rest, part)
		}
		if !found {
			c.Whole = true // m has lost other passages, and the two cannot be aligned
			return
		}
		if gap != "" && gap != Cut {
			c.Passages = union(c.Passages, gap)
		}
	}
}
