package api

import (
	"cmp"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

type moment struct {
	At     time.Time     `json:"at"`
	Basis  string        `json:"basis" jsonschema:"One of occurred, planned and mentioned."`
	Memory memory.Memory `json:"memory"`

	end time.Time
}

func momentOf(m memory.Memory) *moment {
	switch {
	case !m.Occurred.IsZero():
		return &moment{m.Occurred.From, "occurred", m, m.Occurred.To}
	case !m.Planned.IsZero():
		return &moment{m.Planned.From, "planned", m, m.Planned.To}
	}
	return &moment{m.Mentioned, "mentioned", m, m.Mentioned}
}

// meets reports whether any of a moment falls in p.
func (p period) meets(m *moment) bool {
	return p.holds(m.At) || m.At.Before(p.since) && m.end.After(p.since)
}

func (b *Backend) timeline(c *httpx.Call, w window) (page Page[moment], err error) {
	p, err := b.period(c)
	if err != nil {
		return page, err
	}
	q := memory.MemoryQuery{Kinds: names[memory.Kind](c, "kind"), Statuses: []memory.Status{memory.Active}, Newest: true}
	memories, err := lists.Collect(b.Store.Memories(c, poolView(c), q))
	moments := slices.DeleteFunc(lists.Map(memories, momentOf), func(m *moment) bool { return !p.meets(m) })
	slices.SortStableFunc(moments, func(a, b *moment) int { return b.At.Compare(a.At) })
	return convert(cut(w, moments), func(m *moment) moment { return *m }), err
}

type dateChange struct {
	From string `json:"from" jsonschema:"The first day, as 2026-01-31, in the owner's zone."`
	To   string `json:"to,omitempty" jsonschema:"The last day; by default the first."`
}

func (b *Backend) redate(c *httpx.Call, in dateChange) (memory.Entry, error) {
	from, badFrom := time.ParseInLocation(time.DateOnly, in.From, b.Now().Location())
	last, badTo := time.ParseInLocation(time.DateOnly, cmp.Or(in.To, in.From), b.Now().Location())
	if badFrom != nil || badTo != nil || last.Before(from) {
		return memory.Entry{}, httpx.Invalid("from and to must be dates such as 2026-01-31, in that order")
	}
	m, err := b.Store.Memory(c, c.View, c.Path("id"))
	if err != nil {
		return memory.Entry{}, err
	}
	op, span := memory.Op{Op: memory.OpRefine, ID: m.ID}, memory.Span{From: from, To: last.AddDate(0, 0, 1)}
	if basis := momentOf(m).Basis; basis == "planned" || basis == "mentioned" && m.Kind == memory.Thread {
		op.Planned = span
	} else {
		op.Occurred = span
	}
	return entry(b.Store.Apply(c, writingTo(c, m.Pool), memory.Plan{Ops: []memory.Op{op}}))
}
