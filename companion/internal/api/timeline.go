package api

import (
	"errors"
	"slices"
	"time"

	"github.com/companion-go/companion/internal/httpx"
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

func (b *Backend) timeline(c *httpx.Call, _ httpx.None) (page Page[moment], err error) {
	w, badWindow := windowOf(c)
	p, badPeriod := b.period(c)
	if err := errors.Join(badWindow, badPeriod); err != nil {
		return page, err
	}
	var moments []*moment
	q := memory.MemoryQuery{Kinds: names[memory.Kind](c, "kind"), Statuses: []memory.Status{memory.Active}, Newest: true}
	for m, err := range b.Store.Memories(c, poolView(c), q) {
		if err != nil {
			return page, err
		}
		if at := momentOf(m); p.holds(at.At) {
			moments = append(moments, at)
		}
	}
	slices.SortStableFunc(moments, func(a, b *moment) int { return b.At.Compare(a.At) })
	return convert(cut(w, moments), func(m *moment) moment { return *m }), nil
}
