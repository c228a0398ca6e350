package importer

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/companion-go/companion/memory"
)

// seen holds hashes of the messages that a check has passed, since it stores nothing that a later batch could be
// compared with. It is all that grows with the size of an import, so an entry takes 12 bytes: half of what a map needs.
type seen struct {
	seed   maphash.Seed
	shards map[uint16][]fingerprint // by the first 16 bits of the key's hash; each sorted by the other 48
}

type fingerprint struct {
	keyHigh uint32
	keyLow  uint16
	time    uint16 // 0 if the message has none
	content uint32
}

func newSeen() seen { return seen{maphash.MakeSeed(), map[uint16][]fingerprint{}} }

// add reports whether m has come before. Its id with other content is an error.
func (s seen) add(m memory.Message) (again bool, err error) {
	if m.State == memory.Erased {
		return false, nil
	}
	key := maphash.Comparable(s.seed, [...]string{m.Pool, m.Session, m.ID})
	now := fingerprint{keyHigh: uint32(key >> 16), keyLow: uint16(key),
		content: uint32(maphash.Comparable(s.seed, [...]string{m.Text, string(m.Role), m.Speaker, m.SpeakerID, m.Scene}))}
	if !m.Time.IsZero() {
		now.time = max(uint16(maphash.Comparable(s.seed, m.Time.UnixMicro())), 1)
	}
	shard := s.shards[uint16(key>>48)]
	at, again := slices.BinarySearchFunc(shard, now, func(a, b fingerprint) int {
		return cmp.Or(cmp.Compare(a.keyHigh, b.keyHigh), cmp.Compare(a.keyLow, b.keyLow))
	})
	if !again {
		if len(shard) == cap(shard) { // append would double it
			shard = append(make([]fingerprint, 0, len(shard)+len(shard)/8+2), shard...)
		}
		s.shards[uint16(key>>48)] = slices.Insert(shard, at, now)
	} else if before := shard[at]; before.content != now.content || before.time != now.time && before.time != 0 && now.time != 0 {
		return false, badf("message %.60q: %w, earlier in this import", m.ID, memory.ErrConflict)
	}
	return again, nil
}
