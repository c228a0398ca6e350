package api

import (
	"cmp"
	"slices"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

// partOf says where a memory stands in the account of the owner, or "" if it is not of their life as it is.
func partOf(m memory.Memory) string {
	switch {
	case m.Forgetting || m.Fiction || m.SpeakerID != "" || m.Subject == memory.AboutCompanion || m.Kind == memory.Diary:
		return ""
	case m.Kind == memory.Boundary:
		return "boundaries"
	case m.Kind == memory.Chapter:
		return "chapters"
	case m.Kind == memory.Episode || m.Closed:
		return "story"
	case m.Kind == memory.Thread:
		return "plans"
	case m.Kind == memory.Relation || m.Subject != memory.AboutUser:
		return "people"
	}
	return "self"
}

var parts = []string{"boundaries", "self", "people", "plans", "chapters", "story"}

// about lists a part with the core memories first, and then the latest. What a chapter sums up is left out of the story.
func (b *Backend) about(c *httpx.Call, w window) (page Page[memory.Memory], err error) {
	part := cmp.Or(c.Text("part"), "self")
	if !slices.Contains(parts, part) {
		return page, httpx.Invalid("part must be one of %s", parts)
	}
	all, err := lists.Collect(b.Store.Memories(c, only(c, c.Text("pool")), memory.MemoryQuery{Statuses: []memory.Status{memory.Active}}))
	summed := map[string]bool{}
	for _, m := range all {
		for _, id := range m.DerivedFrom {
			summed[id] = summed[id] || partOf(m) == "chapters"
		}
	}
	all = slices.DeleteFunc(all, func(m memory.Memory) bool { return partOf(m) != part || part == "story" && summed[m.ID] })
	slices.SortStableFunc(all, func(a, b memory.Memory) int {
		switch {
		case a.Core == b.Core || part == "story":
			return momentOf(b).At.Compare(momentOf(a).At)
		case a.Core:
			return -1
		}
		return 1
	})
	return cut(w, all), err
}
