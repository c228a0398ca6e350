package recall

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
)

// A slot is an item's place in an index. Slots only rise, so postings stay sorted.
type slot = int32

const none slot = -1

const pageSize = 1000 // changes read at once

// An item is what an index knows of a message or a memory. The text stays in the store.
type item struct {
	num        int64
	time       int64  // when it was said, in Unix seconds
	hash       uint64 // of its text
	prev, next slot   // its neighbours in the session
	session    int32  // 0 for a memory
	sensitive  bool   // it has that label
	question   bool   // the user only asks
}

// A brief holds what is read for every posting, kept small so that many fit the cache.
type brief struct {
	access  int32
	speaker int32
	length  uint16 // in terms
	flags   flags
}

type flags uint16

const (
	dead flags = 1 << iota
	isMemory
	byAssistant
	unreviewed
	asks        // it ends in a question
	inquires    // it holds one
	recounts    // it tells of the past
	tellsTime   // it says when
	names       // it holds a name
	firstPerson // its speaker talks of themselves

	// The standing of a memory, which passes to the messages that it quotes.
	outdated
	disputed
	frozen
	pending
	rejected
	forgetting

	withheld = pending | rejected | forgetting
	standing = outdated | disputed | frozen | withheld
)

type sessionKey struct{ Pool, Name string }

type speaker struct {
	id, name string
	terms    []string
	messages int
}

// An index holds all of one owner's items, whatever their pool. A search applies its view.
type index struct {
	owner string
	used  atomic.Int64 // when it was last searched, in Unix seconds
	// embedAfter is below the Num of every item that may lack a vector.
	embedAfter atomic.Int64

	embeddedTo int64 // every item up to this Num had a vector in the saved index

	opened       atomic.Bool  // its saved form has been looked for
	unsaved      atomic.Int64 // changes since it was saved
	savedForgets atomic.Int64 // the owner's count of forgets at that time, or -1

	feeding     chan struct{} // held while changes are read; guards the cursors
	cursor      memory.Cursor
	fed         bool
	epoch       int64 // of the store, once the index has been fed
	vectorsAt   memory.Cursor
	firstVector memory.Cursor // see [savedVectors]
	voided      int           // counts the vectors that a change has taken away
	vectors     vectorTable

	mu sync.RWMutex // guards the rest; a writer holds it for one item at a time
	postings
	items    []item
	briefs   []brief
	openings []opening
	periods  []period       // one for each block of slots
	slots    map[int64]slot // the live items, by Num
	accesses interned[memory.Access]
	sessions interned[sessionKey]
	turns    [][]slot // each session's messages, in order
	names    interned[[2]string]
	speakers []speaker
	notebook
}

// interned numbers values from 0 in order of arrival.
type interned[T comparable] struct {
	ids    map[T]int32
	values []T
}

func (in *interned[T]) id(value T) int32 {
	id, ok := in.ids[value]
	if !ok {
		if in.ids == nil {
			in.ids = map[T]int32{}
		}
		id = int32(len(in.values))
		in.ids[value], in.values = id, append(in.values, value)
	}
	return id
}

func (r *Ranker) newIndex(owner string) *index {
	ix := &index{owner: owner, feeding: make(chan struct{}, 1), vectors: r.newVectors(owner),
		postings: newPostings(), slots: map[int64]slot{}, notebook: newNotebook()}
	ix.sessions.id(sessionKey{Pool: "\n"}) // keeps 0 for memories
	ix.turns = [][]slot{nil}
	ix.speakerID("", "")
	ix.savedForgets.Store(-1)
	return ix
}

func hashOf(text string) uint64 { return xxhash.Sum64String(strings.TrimSpace(text)) }

// hold takes the right to move the cursors.
func (ix *index) hold(ctx context.Context) (release func(), err error) {
	select {
	case ix.feeding <- struct{}{}:
		return func() { <-ix.feeding }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// catchUp applies what has changed in the store. If ctx ends first, the next call goes on from there.
// It reports false if the store has gone back in time or been restored, which leaves the index of no use.
func (ix *index) catchUp(ctx context.Context, store *memory.Store) (ok bool, err error) {
	release, err := ix.hold(ctx)
	if err != nil {
		return false, err
	}
	defer release()
	return ix.follow(ctx, store)
}

// follow is catchUp for one who holds the cursors.
func (ix *index) follow(ctx context.Context, store *memory.Store) (ok bool, err error) {
	var cut cutter
	for more := true; more; {
		page, err := store.Index().Changes(ctx, ix.owner, ix.cursor, pageSize)
		if err != nil || page.Next < ix.cursor || ix.fed && page.Epoch != ix.epoch {
			return false, err
		}
		ix.fed, ix.epoch = true, page.Epoch
		for i := range page.Messages {
			ix.putMessage(&page.Messages[i], &cut)
		}
		for i := range page.Memories {
			ix.putMemory(&page.Memories[i], &cut)
		}
		for _, num := range page.Gone {
			ix.mu.Lock()
			ix.remove(num)
			ix.mu.Unlock()
		}
		ix.cursor, more = page.Next, page.More
		ix.unsaved.Add(int64(len(page.Messages) + len(page.Memories) + len(page.Gone)))
	}
	return true, nil
}

// wasteful reports whether most of the index is taken up by items that are gone.
func (ix *index) wasteful() bool {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return len(ix.items) > 2*len(ix.slots)+64
}

// textOf returns what a message says, in words or in pictures.
func textOf(m *memory.Message) string {
	text := m.Text
	for _, a := range m.Attachments {
		if a.Description != "" {
			text += " [" + a.Type + ": " + a.Description + "]"
		}
	}
	return strings.TrimSpace(text)
}

func (ix *index) putMessage(m *memory.Message, cut *cutter) {
	text := textOf(m)
	gone := m.State != memory.Live || m.Origin == memory.Host || text == ""
	var f flags
	if !gone {
		f = cut.read(text, m.Speaker)
	}
	if m.Role == memory.Assistant {
		f |= byAssistant
	}
	if m.Review != memory.Reviewed {
		f |= unreviewed
	}

	ix.mu.Lock()
	defer ix.mu.Unlock()
	s, known := ix.slots[m.Num]
	if gone || known && ix.items[s].hash != hashOf(text) {
		ix.remove(m.Num)
		known = false
	}
	if gone {
		return
	}
	if !known {
		s = ix.add(item{num: m.Num, time: m.Time.Unix(), hash: hashOf(text), session: ix.sessions.id(sessionKey{m.Pool, m.Session})}, cut)
		ix.briefs[s].speaker = ix.speakerID(m.SpeakerID, m.Speaker)
		ix.speakers[ix.briefs[s].speaker].messages++
		ix.link(s)
	}
	ix.items[s].sensitive, ix.items[s].question = m.Labels&memory.Sensitive != 0, cut.question && m.Role != memory.Assistant
	ix.briefs[s].access, ix.briefs[s].flags = ix.accesses.id(m.Access()), f|ix.inherited(m.Num)
}

func (ix *index) speakerID(id, name string) int32 {
	n := ix.names.id([2]string{id, name})
	if int(n) == len(ix.speakers) {
		ix.speakers = append(ix.speakers, speaker{id: id, name: name, terms: terms.Of(name)})
	}
	return n
}

// add gives a slot to an item whose text cut has just read.
func (ix *index) add(it item, cut *cutter) slot {
	s := slot(len(ix.items))
	it.prev, it.next = none, none
	ix.items = append(ix.items, it)
	ix.briefs = append(ix.briefs, brief{length: ix.post(s, cut)})
	ix.openings = append(ix.openings, cut.opening)
	ix.slots[it.num] = s
	ix.widenPeriod(s)
	ix.needsVector(it.num)
	return s
}

func (ix *index) needsVector(num int64) {
	for {
		if after := ix.embedAfter.Load(); after < num || ix.embedAfter.CompareAndSwap(after, num-1) {
			return
		}
	}
}

func (ix *index) voidVector(num int64) {
	ix.vectors.Remove(num)
	ix.voided++
}

// remove takes an item out of all searches. Its postings stay until the index is next loaded.
func (ix *index) remove(num int64) {
	ix.voidVector(num)
	s, ok := ix.slots[num]
	if !ok {
		return
	}
	delete(ix.slots, num)
	ix.briefs[s].flags |= dead
	it := ix.items[s]
	if it.session == 0 {
		ix.dropNote(s)
		delete(ix.embedded, num)
		return
	}
	ix.speakers[ix.briefs[s].speaker].messages--
	if it.prev != none {
		ix.items[it.prev].next = it.next
	}
	if it.next != none {
		ix.items[it.next].prev = it.prev
	}
	at := ix.place(s)
	ix.turns[it.session] = slices.Delete(ix.turns[it.session], at, at+1)
}

// place returns where a message belongs among its session's turns.
func (ix *index) place(s slot) int {
	at, _ := slices.BinarySearchFunc(ix.turns[ix.items[s].session], &ix.items[s], func(other slot, it *item) int {
		return cmp.Or(cmp.Compare(ix.items[other].time, it.time), cmp.Compare(ix.items[other].num, it.num))
	})
	return at
}

func (ix *index) link(s slot) {
	it := &ix.items[s]
	if int(it.session) == len(ix.turns) {
		ix.turns = append(ix.turns, nil)
	}
	at := ix.place(s)
	turns := slices.Insert(ix.turns[it.session], at, s)
	ix.turns[it.session] = turns
	if at > 0 {
		it.prev, ix.items[turns[at-1]].next = turns[at-1], s
	}
	if at+1 < len(turns) {
		it.next, ix.items[turns[at+1]].prev = turns[at+1], s
	}
}

// standingOf returns an item's standing. A reply takes that of the message it answers, which it tends to repeat.
func (ix *index) standingOf(s slot) flags {
	f := ix.briefs[s].flags
	if f&byAssistant != 0 && len(ix.quotedBy) > 0 {
		if prev := ix.items[s].prev; prev != none && ix.briefs[prev].flags&byAssistant == 0 {
			f |= ix.briefs[prev].flags
		}
	}
	return f & standing
}
