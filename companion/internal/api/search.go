package api

import (
	"iter"
	"slices"
	"strings"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/internal/terms"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// A search finds memories or messages for a person. Those that hold the very words come
// first, since the ranker passes over everyday ones, as in "The Who". Then come the ranker's.
type search[T any] struct {
	all   iter.Seq2[T, error]
	query recall.Query
	num   func(T) int64
	text  func(T) string
	keep  func(T) bool
	fetch func(nums []int64) (map[int64]T, error)
}

// page reads only as much as the window needs. Its cursor is a position.
func (s search[T]) page(b *Backend, c *httpx.Call, w window) (page Page[T], err error) {
	var found []T
	phrase, listed := folded(c.Text("q")), map[int64]bool{}
	full := func() bool { return int64(len(found)-w.limit) > w.after }
	for item, err := range s.all {
		if err != nil {
			return page, err
		}
		if s.keep(item) && holdsPhrase(folded(s.text(item)), phrase) {
			if found, listed[s.num(item)] = append(found, item), true; full() {
				return cut(w, found), nil
			}
		}
	}
	s.query.Text, s.query.Limit, s.query.Now = c.Text("q"), recall.MaxLimit, b.Now()
	ranked, err := b.Ranker.Search(c, poolView(c), s.query)
	if err != nil {
		return page, err
	}
	for nums := range slices.Chunk(lists.Map(slices.DeleteFunc(ranked.Hits, onlyNearby), func(h recall.Hit) int64 { return h.Num }), w.limit+1) {
		byNum, err := s.fetch(nums)
		if err != nil {
			return page, err
		}
		for _, num := range nums {
			if item, ok := byNum[num]; ok && !listed[num] && s.keep(item) {
				found = append(found, item)
			}
		}
		if full() {
			break
		}
	}
	return cut(w, found), nil
}

// onlyNearby reports whether a hit was merely said near a match, which helps a model but not a reader.
func onlyNearby(h recall.Hit) bool {
	return h.Memory == "" && len(h.Why) > 0 && !slices.ContainsFunc(h.Why, func(s recall.Share) bool { return s.Signal != recall.Neighbours })
}

func folded(text string) string { return plain.OneLine(terms.Fold(text)) }

// holdsPhrase reports whether text has phrase other than inside a longer word or number.
func holdsPhrase(text, phrase string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && strings.IndexByte("abcdefghijklmnopqrstuvwxyz0123456789", text[i]) >= 0
	}
	splitsWord := func(i int) bool { return inWord(i-1) && inWord(i) }
	for at := 0; phrase != ""; at++ {
		i := strings.Index(text[at:], phrase)
		if i < 0 {
			break
		}
		if at += i; !splitsWord(at) && !splitsWord(at+len(phrase)) {
			return true
		}
	}
	return false
}

func (b *Backend) searchMessages(c *httpx.Call, w window) (page Page[memory.Message], err error) {
	p, err := b.period(c)
	if err != nil || plain.Blank(c.Text("q")) {
		return All[memory.Message](nil), err
	}
	return search[memory.Message]{
		all:   b.Store.Messages(c, poolView(c), memory.MessageQuery{Since: p.since, Until: p.until, ByTime: true, Newest: true}),
		query: recall.Query{NoMemories: true},
		num:   messageNum,
		text:  func(m memory.Message) string { return m.Text },
		keep:  func(m memory.Message) bool { return p.holds(m.Time) && m.Session != memory.NoteSession },
		fetch: func(nums []int64) (map[int64]memory.Message, error) {
			found, _, err := b.Store.Index().Fetch(c, c.View, nums)
			return found, err
		},
	}.page(b, c, w)
}
