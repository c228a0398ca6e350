package recall

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/flat"
	"github.com/companion-go/companion/memory"
)

// A snapshot is an index as it is saved. It has only the live items, in new slots, and only the terms and names that they use.
type snapshot struct {
	cursor, firstVector, vectorsAt memory.Cursor

	items    []item
	briefs   []brief
	openings []opening
	terms    string      // each ends in a zero byte
	lists    [][]posting // one for each term
	tables
}

// tables holds the parts of a snapshot that have pointers.
type tables struct {
	Accesses []memory.Access
	Sessions []sessionKey
	Names    [][2]string
	Notes    []savedNote
}

// A savedNote is a [note] with the rest of what a [notebook] knows of its memory.
type savedNote struct {
	Slot     slot
	Embedded uint64
	Core     bool
	Boundary *memory.Memory

	ID, Successor string
	Kind          memory.Kind
	SpeakerID     string
	Own           flags
	Untrue        bool
	Quotes        []int64
	Conflicts     []string
	Situations    []string
	Spans         []memory.Span
	Entities      [][]string
	From, To      string
	Relation      []string
}

// snapshot brings the index up to date and copies it. Searches wait only for the copying of the items.
func (ix *index) snapshot(ctx context.Context, store *memory.Store) (*snapshot, error) {
	release, err := ix.hold(ctx)
	if err != nil {
		return nil, err
	}
	if ok, err := ix.follow(ctx, store); err != nil || !ok {
		release()
		return nil, cmp.Or(err, memory.ErrStale)
	}
	s := &snapshot{cursor: ix.cursor, firstVector: ix.firstVector, vectorsAt: ix.vectorsAt}
	moved := s.takeItems(ix)
	// The postings that a list has never change, so the lists can be shared.
	lists, short, long := slices.Clone(ix.lists), maps.Clone(ix.short), maps.Clone(ix.long)
	release()

	names := make([]string, len(lists))
	for term, id := range long {
		names[id] = term
	}
	for key, id := range short {
		names[id] = strings.TrimLeft(string(binary.BigEndian.AppendUint64(nil, key)), "\x00")
	}
	var text strings.Builder
	for id, list := range lists {
		if len(s.items) < len(moved) {
			list = movePostings(list, moved)
		}
		if len(list) > 0 {
			text.WriteString(names[id] + "\x00")
			s.lists = append(s.lists, list)
		}
	}
	s.terms = text.String()
	return s, nil
}

func movePostings(list []posting, moved []slot) []posting {
	kept := make([]posting, 0, len(list))
	for _, p := range list {
		if to := moved[p.slot()]; to != none {
			kept = append(kept, posting(to)<<countBits|p&maxCount)
		}
	}
	return kept
}

// takeItems copies the live items, and returns the new slot of each old one.
func (s *snapshot) takeItems(ix *index) []slot {
	moved, live := make([]slot, len(ix.items)), slot(0)
	for at, b := range ix.briefs {
		if moved[at] = none; b.flags&dead == 0 {
			moved[at], live = live, live+1
		}
	}
	s.items, s.briefs, s.openings = make([]item, live), make([]brief, live), make([]opening, live)
	accesses := renumbering(ix.accesses.values, &s.Accesses)
	names := renumbering(ix.names.values, &s.Names)
	sessions := renumbering(ix.sessions.values, &s.Sessions)
	names(0)
	sessions(0)
	for at, to := range moved {
		if to == none {
			continue
		}
		it, b := ix.items[at], ix.briefs[at]
		it.session, b.speaker, b.access = sessions(it.session), names(b.speaker), accesses(b.access)
		if it.prev != none {
			it.prev = moved[it.prev]
		}
		if it.next != none {
			it.next = moved[it.next]
		}
		s.items[to], s.briefs[to], s.openings[to] = it, b, ix.openings[at]
		if b.flags&isMemory != 0 {
			s.Notes = append(s.Notes, ix.saveNote(slot(at), to))
		}
	}
	return moved
}

// renumbering returns a function that adds one of all to kept, unless it is there, and returns its place.
func renumbering[T any](all []T, kept *[]T) func(int32) int32 {
	places := make([]int32, len(all)) // one more than the place
	return func(id int32) int32 {
		if places[id] == 0 {
			*kept = append(*kept, all[id])
			places[id] = int32(len(*kept))
		}
		return places[id] - 1
	}
}

func (ix *index) saveNote(at, to slot) savedNote {
	n := ix.notes[at]
	var boundary *memory.Memory
	if m, ok := ix.boundaries[at]; ok {
		boundary = &m
	}
	return savedNote{to, ix.embedded[ix.items[at].num], ix.core[at], boundary, n.id, n.successor, n.kind, n.speakerID, n.own, n.untrue,
		n.quotes, n.conflicts, n.situations, n.spans, n.entities, n.from, n.to, n.relation}
}

// note has no field names, so that a field which is added to a note cannot be missed here.
func (n *savedNote) note() *note {
	return &note{n.ID, n.Successor, n.Kind, n.SpeakerID, n.Own, n.Untrue, n.Quotes, n.Conflicts, n.Situations, n.Spans, n.Entities, n.From, n.To, n.Relation}
}

// holds returns a test of whether the snapshot has the item with a Num.
func (s *snapshot) holds() func(int64) bool {
	nums := make(map[int64]bool, len(s.items))
	for i := range s.items {
		nums[s.items[i].num] = true
	}
	return func(num int64) bool { return nums[num] }
}

func (s *snapshot) write(w *flat.Writer) {
	w.Encode(s.tables)
	flat.Write(w, s.items)
	flat.Write(w, s.briefs)
	flat.Write(w, s.openings)
	flat.Write(w, []byte(s.terms))
	for _, list := range s.lists {
		flat.Write(w, list)
	}
}

func (s *snapshot) read(r *flat.Reader) {
	r.Decode(&s.tables)
	s.items, s.briefs, s.openings = flat.Read[item](r), flat.Read[brief](r), flat.Read[opening](r)
	s.terms = string(flat.Read[byte](r))
	s.lists = make([][]posting, strings.Count(s.terms, "\x00"))
	for i := range s.lists {
		s.lists[i] = flat.Read[posting](r)
	}
}

// restore fills an empty index from a snapshot, whose arrays it keeps.
func (ix *index) restore(s *snapshot) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.cursor, ix.firstVector, ix.vectorsAt = s.cursor, s.firstVector, s.vectorsAt
	ix.items, ix.briefs, ix.openings = s.items, s.briefs, s.openings
	ix.short, ix.slots = make(map[uint64]int32, len(s.lists)), make(map[int64]slot, len(s.items))
	for _, a := range s.Accesses {
		ix.accesses.id(a)
	}
	for _, key := range s.Sessions {
		ix.sessions.id(key)
	}
	for _, name := range s.Names {
		ix.speakerID(name[0], name[1])
	}
	rest := s.terms
	for _, list := range s.lists {
		var term string
		term, rest, _ = strings.Cut(rest, "\x00")
		id := ix.addTerm(term)
		ix.lists[id], ix.latest[id] = list, list[len(list)-1].slot()
	}
	ix.turns = make([][]slot, len(s.Sessions))
	for at := range slot(len(s.items)) {
		it := &ix.items[at]
		ix.slots[it.num] = at
		ix.length += int64(ix.briefs[at].length)
		ix.widenPeriod(at)
		if it.session == 0 {
			continue
		}
		ix.speakers[ix.briefs[at].speaker].messages++
		for turn := at; it.prev == none && turn != none; turn = ix.items[turn].next {
			ix.turns[it.session] = append(ix.turns[it.session], turn)
		}
	}
	for i := range s.Notes {
		n := &s.Notes[i]
		ix.embedded[ix.items[n.Slot].num] = n.Embedded
		ix.addNote(n.Slot, n.note(), n.Core, n.Boundary)
	}
}
