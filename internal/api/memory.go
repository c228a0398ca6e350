package api

import (
	"errors"
	"slices"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/recall"
)

// maxChain bounds the corrections that are shown with a memory.
const maxChain = 100

func memoryRoutes() []Route {
	return []Route{
		JSON("GET /api/memories", "List memories, newest first or, with q, best first", memories).
			Query("q", "kind", "status", "core", "pool", "since", "until", "limit", "after"),
		JSON("GET /api/memories/{id}", "Show a memory with its sources in context, its corrections and its conflicts", oneMemory),
		JSON("POST /api/memories", "Remember a text", func(c *Call, in note) (memory.Memory, error) {
			return c.Store.Remember(c, c.writingTo(in.Pool), in.Text)
		}),
		JSON("POST /api/memories/{id}/correct", "Replace a memory by a text; the old one stays as history", func(c *Call, in correction) (memory.Memory, error) {
			return c.Store.Correct(c, c.View, c.Request.PathValue("id"), in.Text)
		}),
		JSON("POST /api/forget", "Erase memories, messages, a session or a phrase, for good", forget),
		JSON("GET /api/timeline", "List active memories by when they happened, the latest first", timeline).
			Query("kind", "pool", "since", "until", "limit", "after"),
		JSON("GET /api/graph", "Show the entities, and the memories that join them", entityGraph).Query("focus", "pool", "limit"),
		JSON("GET /api/explain", "Try a query, and show each hit's score and signals", explain).Query("q", "search", "limit"),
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

func memories(c *Call, _ None) (page Page[memory.Memory], err error) {
	w, badWindow := c.window()
	p, badPeriod := c.period()
	q := memory.MemoryQuery{Kinds: names[memory.Kind](c, "kind"), Statuses: names[memory.Status](c, "status"), Newest: true}
	if err := errors.Join(badWindow, badPeriod, c.Flag("core", &q.Core)); err != nil {
		return page, err
	}
	if c.Text("q") == "" {
		q.After = w.after
		return take(w, c.Store.Memories(c, c.poolView(), q), func(m memory.Memory) bool { return p.holds(m.Mentioned) }, memoryNum)
	}
	if _, err := take(window{limit: 1}, c.Store.Memories(c, c.poolView(), q), nil, memoryNum); err != nil { // checks the names
		return page, err
	}
	found, err := c.Ranker.Search(c, c.poolView(), recall.Query{Text: c.Text("q"), Kinds: q.Kinds, NoMessages: true, Limit: recall.MaxLimit, Now: c.Now()})
	if err != nil {
		return page, err
	}
	// Only as many hits are read as the page needs. The cursor counts hits.
	page = All[memory.Memory](nil)
	for rest := w; ; rest.after += int64(w.limit) {
		hits := cut(rest, found.Hits)
		nums := convert(hits, func(h recall.Hit) int64 { return h.Num }).Items
		_, byNum, err := c.Store.Index().Fetch(c, c.View, nums)
		if err != nil {
			return page, err
		}
		for i, num := range nums {
			m, ok := byNum[num]
			if !ok || !p.holds(m.Mentioned) || q.Core && !m.Core || q.Statuses != nil && !slices.Contains(q.Statuses, m.Status) {
				continue
			}
			if len(page.Items) == w.limit {
				page.Next = cursor(rest.after + int64(i))
				return page, nil
			}
			page.Items = append(page.Items, m)
		}
		if hits.Next == "" {
			return page, nil
		}
	}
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

func oneMemory(c *Call, _ None) (d memoryDetail, err error) {
	if d.Memory, err = c.Store.Memory(c, c.View, c.Request.PathValue("id")); err != nil {
		return d, err
	}
	d.Sources = make([]source, len(d.Memory.Evidence))
	for i, e := range d.Memory.Evidence {
		d.Sources[i].Evidence = e
		if d.Sources[i].Context, err = c.conversationAt(e.Num); err != nil {
			return d, err
		}
	}
	var errs [3]error
	d.Chain, errs[0] = c.chain(d.Memory)
	d.Conflicts, errs[1] = c.byID(d.Memory.Conflicts)
	d.Links, errs[2] = c.byID(d.Memory.Links)
	return d, errors.Join(errs[:]...)
}

// byID returns those of the memories that still exist.
func (c *Call) byID(ids []string) ([]memory.Memory, error) {
	found := []memory.Memory{}
	for _, id := range ids {
		m, err := c.Store.Memory(c, c.View, id)
		if err == nil {
			found = append(found, m)
		} else if !errors.Is(err, memory.ErrNotFound) {
			return nil, err
		}
	}
	return found, nil
}

func (c *Call) chain(m memory.Memory) ([]memory.Memory, error) {
	chain, seen := []memory.Memory{m}, map[string]bool{m.ID: true, "": true}
	for i := 0; i < len(chain) && len(chain) < maxChain; i++ {
		var ids []string
		for _, id := range slices.Concat(chain[i].Supersedes, []string{chain[i].SupersededBy}) {
			if !seen[id] {
				seen[id], ids = true, append(ids, id)
			}
		}
		next, err := c.byID(ids)
		if err != nil {
			return nil, err
		}
		chain = append(chain, next...)
	}
	slices.SortFunc(chain, func(a, b memory.Memory) int { return int(a.Num - b.Num) })
	return chain, nil
}

type forgetRequest struct {
	Memories []string            `json:"memories,omitempty"`
	Messages []memory.MessageRef `json:"messages,omitempty"`
	Session  string              `json:"session,omitempty"`
	Phrase   string              `json:"phrase,omitempty"`
	DryRun   bool                `json:"dry_run,omitempty" jsonschema:"Only count."`
}

func forget(c *Call, in forgetRequest) (memory.Forgotten, error) {
	// Two targets would add up, where the caller may have meant one to narrow the other.
	named := slices.DeleteFunc([]int{len(in.Memories), len(in.Messages), len(in.Session), len(in.Phrase)}, func(n int) bool { return n == 0 })
	if len(named) != 1 {
		return memory.Forgotten{}, Invalid("give exactly one of memories, messages, session and phrase")
	}
	return c.Store.Forget(c, c.View, memory.Target{Memories: in.Memories, Messages: in.Messages, Session: in.Session, Phrase: in.Phrase, DryRun: in.DryRun})
}

type explanation struct {
	Hits       []recall.Hit `json:"hits"`
	Background []recall.Hit `json:"background"`
	Text       string       `json:"text" jsonschema:"What a model would be shown."`
	Degraded   []string     `json:"degraded"`
}

func explain(c *Call, _ None) (out explanation, err error) {
	var weak bool
	w, err := c.window()
	if err := errors.Join(err, c.Flag("search", &weak)); err != nil {
		return out, err
	}
	q, find := recall.Query{Text: c.Text("q"), Now: c.Now()}, c.Ranker.Recall
	if q.Text == "" {
		return out, Invalid("q is required")
	}
	if weak {
		find = c.Ranker.Search
	}
	if weak || c.Text("limit") != "" {
		q.Limit = w.limit
	}
	found, err := find(c, c.View, q)
	return explanation{list(found.Hits), list(found.Background), found.Text, list(found.Degraded)}, err
}
