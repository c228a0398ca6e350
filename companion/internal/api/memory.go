package api

import (
	"errors"
	"slices"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// maxChain bounds the corrections that are shown with a memory.
const maxChain = 100

func (b *Backend) memoryRoutes() []httpx.Route {
	return []httpx.Route{
		httpx.JSON("GET /api/memories", "List memories, newest first or, with q, best first", paged(b.memories)).
			Query("q", "kind", "status", "core", "pool", "since", "until", "limit", "after"),
		httpx.JSON("GET /api/memories/{id}", "Show a memory with its sources in context, its corrections and its conflicts",
			b.oneMemory),
		httpx.JSON("POST /api/memories", "Remember a text", func(c *httpx.Call, in note) (memory.Memory, error) {
			return b.Store.Remember(c, writingTo(c, in.Pool), in.Text)
		}),
		httpx.JSON("POST /api/memories/{id}/correct", "Replace a memory by a text; the old one stays as history",
			func(c *httpx.Call, in correction) (memory.Memory, error) {
				return b.Store.Correct(c, c.View, c.Path("id"), in.Text)
			}),
		httpx.JSON("POST /api/memories/{id}/date", "Change when a memory happened, or is planned for", b.redate),
		httpx.JSON("GET /api/search", "Find messages: those that hold the very words, newest first, and then the best of the rest",
			paged(b.searchMessages)).Query("q", "pool", "since", "until", "limit", "after"),
		httpx.JSON("GET /api/about", "List one part of what is known of the owner: boundaries, self, people, plans, chapters or story",
			paged(b.about)).Query("part", "pool", "limit", "after"),
		httpx.JSON("POST /api/forget", "Erase memories, messages, a session or a phrase, for good", b.forget),
		httpx.JSON("GET /api/timeline", "List active memories by when they happened, the latest first", paged(b.timeline)).
			Query("kind", "pool", "since", "until", "limit", "after"),
		httpx.JSON("GET /api/graph", "Show the entities, and the memories that join them", paged(b.entityGraph)).Query("focus",
			"q", "pool", "limit"),
		httpx.JSON("GET /api/explain", "Try a query, and show each hit's score and signals", paged(b.explain)).Query("q", "search",
			"limit"),
	}
}

type note struct {
	Text string `json:"text"`
	Pool string `json:"pool,omitempty"`
}

type correction struct {
	Text string `json:"text"`
}

func memoryNum(m memory.Memory) int64 { return m.Num }

func (b *Backend) memories(c *httpx.Call, w window) (page Page[memory.Memory], err error) {
	p, badPeriod := b.period(c)
	q := memory.MemoryQuery{Kinds: names[memory.Kind](c, "kind"), Statuses: names[memory.Status](c, "status"), Newest: true}
	if err := errors.Join(badPeriod, c.Flag("core", &q.Core)); err != nil {
		return page, err
	}
	dated := func(m memory.Memory) bool { return p.meets(momentOf(m)) }
	if c.Text("q") == "" {
		q.After = w.after
		return take(w, b.Store.Memories(c, poolView(c), q), dated, memoryNum)
	}
	return search[memory.Memory]{
		all:   b.Store.Memories(c, poolView(c), q),
		query: recall.Query{Kinds: q.Kinds, NoMessages: true},
		num:   memoryNum,
		text:  func(m memory.Memory) string { return m.Summary + "\n" + m.Detail },
		keep: func(m memory.Memory) bool {
			return dated(m) && (m.Core || !q.Core) && (q.Statuses == nil || slices.Contains(q.Statuses, m.Status))
		},
		fetch: func(nums []int64) (map[int64]memory.Memory, error) {
			_, found, err := b.Store.Index().Fetch(c, c.View, nums)
			return found, err
		},
	}.page(b, c, w)
}

type memoryDetail struct {
	Memory    memory.Memory   `json:"memory"`
	Sources   []source        `json:"sources"`
	Chain     []memory.Memory `json:"chain" jsonschema:"What it replaced and what replaced it, with itself, oldest first."`
	Conflicts []memory.Memory `json:"conflicts"`
	Links     []memory.Memory `json:"links"`
}

type source struct {
	Evidence memory.Evidence  `json:"evidence"`
	Context  []memory.Message `json:"context" jsonschema:"The quoted message among its neighbours. Empty once it has expired."`
}

func (b *Backend) oneMemory(c *httpx.Call, _ httpx.None) (d memoryDetail, err error) {
	if d.Memory, err = b.Store.Memory(c, c.View, c.Path("id")); err != nil {
		return d, err
	}
	d.Sources = make([]source, len(d.Memory.Evidence))
	for i, e := range d.Memory.Evidence {
		d.Sources[i].Evidence = e
		if d.Sources[i].Context, err = b.conversationAt(c, e.Num); err != nil {
			return d, err
		}
	}
	var errs [3]error
	d.Chain, errs[0] = b.chain(c, d.Memory)
	d.Conflicts, errs[1] = b.byID(c, d.Memory.Conflicts)
	d.Links, errs[2] = b.byID(c, d.Memory.Links)
	return d, errors.Join(errs[:]...)
}

// byID returns those of the memories that still exist.
func (b *Backend) byID(c *httpx.Call, ids []string) ([]memory.Memory, error) {
	found := []memory.Memory{}
	for _, id := range ids {
		m, err := b.Store.Memory(c, c.View, id)
		if err == nil {
			found = append(found, m)
		} else if !errors.Is(err, memory.ErrNotFound) {
			return nil, err
		}
	}
	return found, nil
}

func (b *Backend) chain(c *httpx.Call, m memory.Memory) ([]memory.Memory, error) {
	chain, seen := []memory.Memory{m}, map[string]bool{m.ID: true, "": true}
	for i := 0; i < len(chain) && len(chain) < maxChain; i++ {
		var ids []string
		for _, id := range slices.Concat(chain[i].Supersedes, []string{chain[i].SupersededBy}) {
			if !seen[id] {
				seen[id], ids = true, append(ids, id)
			}
		}
		next, err := b.byID(c, ids)
		if err != nil {
			return nil, err
		}
		chain = append(chain, next...)
	}
	slices.SortFunc(chain, func(a, b memory.Memory) int { return int(a.Num - b.Num) })
	return chain, nil
}

type explanation struct {
	Hits       []recall.Hit `json:"hits"`
	Background []recall.Hit `json:"background"`
	Text       string       `json:"text" jsonschema:"What a model would be shown."`
	Degraded   []string     `json:"degraded"`
}

func (b *Backend) explain(c *httpx.Call, w window) (out explanation, err error) {
	var weak bool
	if err := c.Flag("search", &weak); err != nil {
		return out, err
	}
	q, find := recall.Query{Text: c.Text("q"), Now: b.Now()}, b.Ranker.Recall
	if q.Text == "" {
		return out, httpx.Invalid("q is required")
	}
	if weak {
		find = b.Ranker.Search
	}
	if weak || c.Text("limit") != "" {
		q.Limit = w.limit
	}
	found, err := find(c, c.View, q)
	return explanation{lists.NotNil(found.Hits), lists.NotNil(found.Background), found.Text, lists.NotNil(found.Degraded)}, err
}
