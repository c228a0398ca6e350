package recall

import (
	"math"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/secret"
	"github.com/companion-go/companion/internal/terms"
)

// A posting packs a slot and how often a term occurs there.
type posting uint32

const (
	countBits = 3
	maxCount  = 1<<countBits - 1
)

func (p posting) slot() slot { return slot(p >> countBits) }
func (p posting) count() int { return int(p & maxCount) }

// kinLength is how many first letters two words must share to be compared as kin.
const kinLength = 4

// postings lists, for each term, the items that hold it.
type postings struct {
	short  map[uint64]int32 // the ids of terms that [packed] can hold, which spares a read of the key's bytes
	long   map[string]int32
	lists  [][]posting
	latest []slot              // the last slot of each list, which spares a read of the list
	kin    map[string][]string // Latin terms by their first letters
	length int64               // of all items together
}

func newPostings() postings {
	return postings{short: map[uint64]int32{}, long: map[string]int32{}, kin: map[string][]string{}}
}

// packed returns the bytes of a short term as a number. No term holds a zero byte.
func packed(term string) (key uint64, ok bool) {
	if len(term) > 8 {
		return 0, false
	}
	for i := range len(term) {
		key = key<<8 | uint64(term[i])
	}
	return key, true
}

func (p *postings) termID(term string) (id int32, ok bool) {
	if key, short := packed(term); short {
		id, ok = p.short[key]
	} else {
		id, ok = p.long[term]
	}
	return id, ok
}

func (p *postings) addTerm(term string) int32 {
	id := int32(len(p.lists))
	p.lists, p.latest = append(p.lists, nil), append(p.latest, none)
	if key, short := packed(term); short {
		p.short[key] = id
	} else {
		p.long[strings.Clone(term)] = id
	}
	if len(term) >= kinLength && 'a' <= term[0] && term[0] <= 'z' {
		term = strings.Clone(term)
		p.kin[term[:kinLength]] = append(p.kin[term[:kinLength]], term)
	}
	return id
}

func (p *postings) list(term string) []posting {
	if id, ok := p.termID(term); ok {
		return p.lists[id]
	}
	return nil
}

// post adds the terms that cut has read to s, which must be the newest slot, and returns their number.
func (p *postings) post(s slot, cut *cutter) uint16 {
	for _, term := range cut.terms {
		id, ok := p.termID(term)
		if !ok {
			id = p.addTerm(term)
		}
		if list := p.lists[id]; p.latest[id] != s {
			p.lists[id], p.latest[id] = append(list, posting(s)<<countBits|1), s
		} else if last := &list[len(list)-1]; last.count() < maxCount {
			*last++
		}
	}
	length := min(len(cut.terms), math.MaxUint16)
	p.length += int64(length)
	return uint16(length)
}

// kinOf returns a few other terms that look like forms of term, as "allerg" does beside "allergi".
func (p *postings) kinOf(term string) []string {
	if len(term) < kinLength {
		return nil
	}
	var kin []string
	for _, other := range p.kin[term[:kinLength]] {
		shared := kinLength
		for shared < min(len(term), len(other)) && term[shared] == other[shared] {
			shared++
		}
		if other != term && (shared == min(len(term), len(other)) || shared >= 6) {
			kin = append(kin, other)
		}
	}
	slices.Sort(kin)
	return kin[:min(len(kin), 8)]
}

// seek returns the rest of list from the first posting at or after s.
func seek(list []posting, s slot) []posting {
	want := posting(s) << countBits
	step := 1
	for step < len(list) && list[step] < want {
		step *= 2
	}
	at, _ := slices.BinarySearch(list[step/2:min(step, len(list))], want)
	return list[step/2+at:]
}

// A cutter cuts texts into terms. It remembers stems, which cost more than all the rest.
type cutter struct {
	terms    []string // of the last text read
	opening  opening
	question bool // see [onlyAsks]
	words    map[string]word
}

type word struct {
	stem  string
	flags flags
}

var (
	timeWords = set(`yesterday today tonight tomorrow ago last next recently week weeks weekend month months year years since
		monday tuesday wednesday thursday friday saturday sunday morning`)
	selfWords = set(`i i'm i've i'd i'll im my me we our we're we've`)
)

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

// read cuts a text and the name of its speaker, and returns what it noticed of the text's manner.
func (c *cutter) read(text, name string) (f flags) {
	c.terms, text = c.terms[:0], secret.Mask(text) // or a search could confirm a guess
	add := func(term string, kind terms.Kind, _ int) {
		if kind == terms.Word {
			w := c.word(term)
			term, f = w.stem, f|w.flags
		}
		if term != "" {
			c.terms = append(c.terms, term)
		}
	}
	if holdsName(text) {
		f |= names
	}
	text = terms.Fold(text)
	terms.Scan(text, add)
	c.opening, c.question = openingOf(c.terms), onlyAsks(text)
	terms.Scan(terms.Fold(name), add)
	if strings.Contains(text, "?") {
		f |= inquires
	}
	if strings.HasSuffix(text, "?") {
		f |= asks
	}
	if strings.Contains(text, "我") {
		f |= firstPerson
	}
	for _, w := range []string{"昨", "今天", "今晚", "明天", "上周", "下周", "周末", "去年"} {
		if strings.Contains(text, w) {
			return f | tellsTime
		}
	}
	return f
}

func (c *cutter) word(text string) word {
	w, ok := c.words[text]
	if !ok {
		if c.words == nil || len(c.words) > 1<<16 {
			c.words = map[string]word{}
		}
		text = strings.Clone(text)
		w.stem = terms.Stem(text)
		if timeWords[text] {
			w.flags |= tellsTime
		}
		if terms.IsPast(text) {
			w.flags |= recounts
		}
		if selfWords[text] {
			w.flags |= firstPerson
		}
		c.words[text] = w
	}
	return w
}
