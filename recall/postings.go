package recall

import (
	"math"
	"slices"
	"strings"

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
	termIDs map[string]int32
	lists   [][]posting
	kin     map[string][]string // Latin terms by their first letters
	length  int64               // of all items together
}

func newPostings() postings {
	return postings{termIDs: map[string]int32{}, kin: map[string][]string{}}
}

func (p *postings) list(term string) []posting {
	if id, ok := p.termIDs[term]; ok {
		return p.lists[id]
	}
	return nil
}

// post adds the terms that cut has read to s, which must be the newest slot, and returns their number.
func (p *postings) post(s slot, cut *cutter) uint16 {
	for _, term := range cut.terms {
		id, ok := p.termIDs[term]
		if !ok {
			id, term = int32(len(p.lists)), strings.Clone(term)
			p.termIDs[term], p.lists = id, append(p.lists, nil)
			if len(term) >= kinLength && 'a' <= term[0] && term[0] <= 'z' {
				p.kin[term[:kinLength]] = append(p.kin[term[:kinLength]], term)
			}
		}
		list := p.lists[id]
		if last := len(list) - 1; last < 0 || list[last].slot() != s {
			p.lists[id] = append(list, posting(s)<<countBits|1)
		} else if list[last].count() < maxCount {
			list[last]++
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
	terms []string // of the last text read
	words map[string]word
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
	c.terms = c.terms[:0]
	add := func(term string, kind terms.Kind, _ int) {
		if kind == terms.Word {
			w := c.word(term)
			term, f = w.stem, f|w.flags
		}
		if term != "" {
			c.terms = append(c.terms, term)
		}
	}
	for i := 2; i+1 < len(text); i++ {
		if text[i-1] == ' ' && 'A' <= text[i] && text[i] <= 'Z' && 'a' <= text[i+1] && text[i+1] <= 'z' && 'a' <= text[i-2] && text[i-2] <= 'z' {
			f |= names
			break
		}
	}
	text = terms.Fold(text)
	terms.Scan(text, add)
	terms.Scan(terms.Fold(name), add)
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
		if selfWords[text] {
			w.flags |= firstPerson
		}
		c.words[text] = w
	}
	return w
}
