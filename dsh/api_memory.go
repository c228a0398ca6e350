package dsh

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/memory"
)

// An entry is a memory as the API shows it.
type entry struct {
	ID      string      `json:"id"`
	Content string      `json:"content"`
	Detail  string      `json:"detail,omitempty"`
	Kind    memory.Kind `json:"kind"`
	Updated time.Time   `json:"updated"`
}

func newEntry(m memory.Memory) entry { return entry{m.ID, m.Summary, m.Detail, m.Kind, m.Updated} }

type entryList struct {
	Entries []entry `json:"entries"`
}

type removed struct {
	ID string `json:"id"`
}

// entryBody is a new text for memory. Its other fields can stand in the query instead.
type entryBody struct {
	Content     string `json:"content"`
	AssistantID string `json:"assistantId,omitempty"`
	Cwd         string `json:"cwd,omitempty"`
	Global      bool   `json:"global,omitempty"`
}

// pool returns the pool that a request names: a persona's own, a workspace's, or else the global one.
func (s *Sidecar) pool(c *httpx.Call, body entryBody) (memory.View, error) {
	var global bool
	if err := c.Flag("global", &global); err != nil {
		return memory.View{}, err
	}
	ref, cwd := cmp.Or(body.AssistantID, c.Text("assistantId")), cmp.Or(body.Cwd, c.Text("cwd"))
	switch {
	case global || body.Global || ref == "" && cwd == "":
		return s.scope("").View(), nil
	case ref == "":
		return s.scope(memory.WorkspacePool(WorkspaceID(cwd))).View(), nil
	}
	p, err := s.shelf().Get(c, ref)
	if err != nil {
		return memory.View{}, err
	}
	return s.scope(memory.PersonaPool(p.ID)).View(), nil
}

func (s *Sidecar) listMemory(c *httpx.Call, _ httpx.None) (entryList, error) {
	view, err := s.pool(c, entryBody{})
	if err != nil {
		return entryList{}, err
	}
	active, err := lists.Collect(s.store.Memories(c, view, memory.MemoryQuery{Statuses: []memory.Status{memory.Active}}))
	return entryList{lists.Map(active, newEntry)}, err
}

func (s *Sidecar) addMemory(c *httpx.Call, body entryBody) (entry, error) {
	view, err := s.pool(c, body)
	if err = cmp.Or(err, body.check()); err != nil {
		return entry{}, err
	}
	m, err := s.store.Remember(c, view, body.Content)
	return newEntry(m), err
}

func (b entryBody) check() error {
	if strings.TrimSpace(b.Content) == "" {
		return httpx.Invalid("content is missing")
	}
	return nil
}

// versions returns the memory that stands today for the one that a request names, and the ids from that one to it.
// An edit gives an entry a new id, and a client may go on using the old one.
func (s *Sidecar) versions(c *httpx.Call) (current memory.Memory, ids []string, err error) {
	for id := c.Path("id"); id != "" && !slices.Contains(ids, id); id = current.SupersededBy {
		next, err := s.store.Memory(c, s.scope("").Everything(), id)
		if len(ids) > 0 && errors.Is(err, memory.ErrNotFound) {
			break // the successor was forgotten
		} else if err != nil {
			return current, nil, err
		}
		current, ids = next, append(ids, id)
	}
	return current, ids, nil
}

func (s *Sidecar) correctMemory(c *httpx.Call, body entryBody) (entry, error) {
	m, _, err := s.versions(c)
	if err = cmp.Or(err, body.check()); err != nil {
		return entry{}, err
	}
	m, err = s.store.Correct(c, s.scope(m.Pool).View(), m.ID, body.Content)
	return newEntry(m), err
}

func (s *Sidecar) forgetMemory(c *httpx.Call, _ httpx.None) (removed, error) {
	_, ids, err := s.versions(c)
	if err == nil {
		_, err = s.store.Forget(c, s.scope("").Everything(), memory.Target{Memories: ids})
	}
	return removed{c.Path("id")}, err
}
