package recall

import (
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/sight"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// A note is what an index knows of a memory beyond its [item].
type note struct {
	id, successor string
	kind          memory.Kind
	speakerID     string
	own           flags // its standing, but for what others dispute
	untrue        bool
	quotes        []int64
	conflicts     []string
	situations    []string      // the terms of [memory.Content.Situations]
	spans         []memory.Span // when it occurred or is planned

	entities [][]string // each one's name and aliases, as keys
	from, to string     // the ends of its edge, if it has one
	relation []string   // the terms of the edge's type
}

// A notebook holds an index's memories, with the ways from a message and from an entity to them.
type notebook struct {
	notes      map[slot]*note
	embedded   map[int64]uint64 // by Num, a hash of the text that the vector stands for
	byID       map[string]slot
	core       map[slot]bool
	boundaries map[slot]memory.Memory // those in force
	quotedBy   map[int64][]slot       // by a message's Num
	disputedBy map[string][]slot      // by a memory's id
	about      map[string][]slot      // by an entity's key
	keys       map[string][]string    // entities' keys by their first term
}

func newNotebook() notebook {
	return notebook{map[slot]*note{}, map[int64]uint64{}, map[string]slot{}, map[slot]bool{},
		map[slot]memory.Memory{}, map[int64][]slot{}, map[string][]slot{}, map[string][]slot{}, map[string][]string{}}
}

// selfKey is the key of the person who speaks: the owner, or a member of a group.
func selfKey(speakerID string) string { return "@" + speakerID }

func entityKey(name, speakerID string) string {
	if name == memory.AboutUser {
		return selfKey(speakerID)
	}
	return strings.Join(terms.Of(name), " ")
}

var levelFlags = [sight.Current + 1]flags{
	sight.Hidden: rejected, sight.Proposed: pending, sight.Disputed: disputed, sight.Past: outdated,
}

// standingOfMemory returns what m itself says of its standing.
func standingOfMemory(m *memory.Memory) (f flags) {
	shown := *m
	shown.Forgetting = false // a mark of its own, beside what it was before
	f = levelFlags[sight.Of(shown)]
	if m.Frozen {
		f |= frozen
	}
	if m.Forgetting {
		f |= forgetting
	}
	return f
}

// newNote returns m's note and all of its text that is searched.
func newNote(m *memory.Memory) (*note, string) {
	n := &note{id: m.ID, successor: m.SupersededBy, kind: m.Kind, speakerID: m.SpeakerID, own: standingOfMemory(m), untrue: m.Untrue}
	if n.own&(disputed|forgetting) == disputed {
		n.conflicts = m.Conflicts
	}
	for _, span := range []memory.Span{m.Occurred, m.Planned} {
		if !span.IsZero() {
			n.spans = append(n.spans, span)
		}
	}
	n.situations = terms.Of(strings.Join(m.Situations, "\n"))
	texts := slices.Concat([]string{m.Summary, m.Detail, m.Attribute}, m.Keywords, m.Situations)
	for _, e := range m.Evidence {
		n.quotes = append(n.quotes, e.Num)
		if !slices.Contains(texts, e.Quote) {
			texts = append(texts, e.Quote)
		}
	}
	entity := func(names ...string) {
		var keys []string
		for _, name := range names {
			if key := entityKey(name, m.SpeakerID); key != "" && name != memory.AboutCompanion {
				keys = append(keys, key)
				if name != memory.AboutUser {
					texts = append(texts, name)
				}
			}
		}
		if len(keys) > 0 && (len(keys) > 1 || !slices.ContainsFunc(n.entities, func(e []string) bool { return slices.Contains(e, keys[0]) })) {
			n.entities = append(n.entities, keys)
		}
	}
	for _, e := range m.Entities {
		entity(append([]string{e.Name}, e.Aliases...)...)
	}
	if m.Subject != memory.AboutUser {
		entity(m.Subject)
	}
	if e := m.Edge; e != nil {
		entity(e.From)
		entity(e.To)
		n.from, n.to, n.relation = entityKey(e.From, m.SpeakerID), entityKey(e.To, m.SpeakerID), terms.Of(e.Type)
		texts = append(texts, e.Type)
	}
	return n, strings.Join(texts, "\n")
}

func (ix *index) putMemory(m *memory.Memory, cut *cutter) {
	n, text := newNote(m)
	cut.read(text, "")
	embedded := hashOf(strings.Join(append([]string{m.Summary, m.Detail}, m.Situations...), "\n"))

	ix.mu.Lock()
	defer ix.mu.Unlock()
	s, known := ix.slots[m.Num]
	if known {
		ix.dropNote(s)
	}
	if !known || ix.items[s].hash != hashOf(text) {
		if known {
			ix.briefs[s].flags |= dead
			if ix.embedded[m.Num] != embedded {
				ix.voidVector(m.Num)
			}
		}
		s = ix.add(item{num: m.Num, hash: hashOf(text), time: m.Mentioned.Unix()}, cut)
	}
	ix.embedded[m.Num] = embedded
	ix.items[s].time, ix.items[s].sensitive = m.Mentioned.Unix(), m.Labels&memory.Sensitive != 0
	for _, e := range m.Evidence {
		ix.briefs[s].speaker = ix.speakerID(m.SpeakerID, e.Speaker)
	}
	ix.briefs[s].access = ix.accesses.id(m.Access())
	var boundary *memory.Memory
	if m.Kind == memory.Boundary && sight.Of(*m) == sight.Current {
		boundary = m
	}
	ix.addNote(s, n, m.Core, boundary)
	ix.restate(n)
}

// addNote files the note of the memory in s. Boundary is that memory if it is a boundary in force.
func (ix *index) addNote(s slot, n *note, core bool, boundary *memory.Memory) {
	ix.notes[s], ix.byID[n.id] = n, s
	if boundary != nil {
		ix.boundaries[s] = *boundary
	}
	if core {
		ix.core[s] = true
	}
	for _, num := range n.quotes {
		ix.quotedBy[num] = append(ix.quotedBy[num], s)
	}
	for _, id := range n.conflicts {
		ix.disputedBy[id] = append(ix.disputedBy[id], s)
	}
	for _, key := range slices.Concat(n.entities...) {
		if first, _, _ := strings.Cut(key, " "); !slices.Contains(ix.keys[first], key) {
			ix.keys[first] = append(ix.keys[first], key)
		}
		ix.about[key] = append(ix.about[key], s)
	}
}

func unlist[K comparable](lists map[K][]slot, key K, s slot) {
	if lists[key] = slices.DeleteFunc(lists[key], func(other slot) bool { return other == s }); len(lists[key]) == 0 {
		delete(lists, key)
	}
}

func (ix *index) dropNote(s slot) {
	n := ix.notes[s]
	delete(ix.notes, s)
	delete(ix.byID, n.id)
	delete(ix.core, s)
	delete(ix.boundaries, s)
	for _, num := range n.quotes {
		unlist(ix.quotedBy, num, s)
	}
	for _, id := range n.conflicts {
		unlist(ix.disputedBy, id, s)
	}
	for _, key := range slices.Concat(n.entities...) {
		unlist(ix.about, key, s)
	}
	ix.restate(n)
}

// restate works out again the standing of all that n, which has just come or gone, bears on.
func (ix *index) restate(n *note) {
	quotes := slices.Clone(n.quotes)
	for _, id := range append([]string{n.id}, n.conflicts...) {
		s, ok := ix.byID[id]
		if !ok {
			continue
		}
		other := ix.notes[s]
		ix.briefs[s].flags = isMemory | other.own
		if len(ix.disputedBy[id]) > 0 && other.own&outdated == 0 {
			ix.briefs[s].flags |= disputed
		}
		quotes = append(quotes, other.quotes...)
	}
	for _, num := range quotes {
		if s, ok := ix.slots[num]; ok {
			ix.briefs[s].flags = ix.briefs[s].flags&^standing | ix.inherited(num)
		}
	}
}

// inherited returns the standing that a message takes from the memories that quote it. The
// worst counts, but a message is frozen only if all are, and not outdated by a mere rewording.
func (ix *index) inherited(num int64) (f flags) {
	all := frozen
	for _, s := range ix.quotedBy[num] {
		own := ix.briefs[s].flags & standing
		if next, ok := ix.byID[ix.notes[s].successor]; ok && slices.Contains(ix.quotedBy[num], next) {
			own &^= outdated
		}
		f, all = f|own, all&own
	}
	return f &^ (frozen &^ all)
}
