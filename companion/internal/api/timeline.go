package api

import (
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
}

func momentOf(m memory.Memory) *moment {
	switch {
	case !m.Occurred.IsZero():
		return &moment{m.Occurred.From, "occurred", m}
	case !m.Planned.IsZero():
		return &moment{m.Planned.From, "planned", m}
	}
	return &moment{m.Mentioned, "mentioned", m}
}

func (b *Backend) timeline(c *httpx.Call, w window) (page Page[moment], err error) {
	p, err := b.period(c)
	if err != nil {
		return page, err
	}
	q := memory.MemoryQuery{Kinds: names[memory.Kind](c, "kind"), Statuses: []memory.Status{memory.Active}, Newest: true}
	memories, err := lists.Collect(b.Store.Memories(c, poolView(c), q))
	moments := slices.DeleteFunc(lists.Map(memories, momentOf), func(m *moment) bool { return !p.holds(m.At) })
	slices.SortStableFunc(moments, func(a, b *moment) int { return b.At.Compare(a.At) })
	return convert(cut(w, moments), func(m *moment) moment { return *m }), err
}
