package dsh

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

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

// entryBody is a new text for memory. Its other fields can stand in the query instead.
type entryBody struct {
	Content, AssistantID, Cwd string
	Global                    bool
}

// pool returns the pool that a request names: a persona's own, a workspace's, or else the global one.
func (s *Sidecar) pool(r *http.Request, body entryBody) (memory.View, error) {
	query := r.URL.Query()
	global, err := strconv.ParseBool(cmp.Or(query.Get("global"), "false"))
	if err != nil {
		return memory.View{}, invalidf("global must be true or false")
	}
	ref, cwd := cmp.Or(body.AssistantID, query.Get("assistantId")), cmp.Or(body.Cwd, query.Get("cwd"))
	switch {
	case global || body.Global || ref == "" && cwd == "":
		return s.scope("").View(), nil
	case ref == "":
		return s.scope(memory.WorkspacePool(WorkspaceID(cwd))).View(), nil
	}
	p, err := s.shelf().Get(r.Context(), ref)
	if err != nil {
		return memory.View{}, err
	}
	return s.scope(memory.PersonaPool(p.ID)).View(), nil
}

func (s *Sidecar) listMemory(r *http.Request) (any, error) {
	view, err := s.pool(r, entryBody{})
	if err != nil {
		return nil, err
	}
	entries := []entry{}
	for m, err := range s.store.Memories(r.Context(), view, memory.MemoryQuery{Statuses: []memory.Status{memory.Active}}) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, newEntry(m))
	}
	return object{"entries": entries}, nil
}

func (s *Sidecar) addMemory(r *http.Request, body entryBody) (any, error) {
	view, err := s.pool(r, body)
	if err = cmp.Or(err, body.check()); err != nil {
		return nil, err
	}
	m, err := s.store.Remember(r.Context(), view, body.Content)
	return newEntry(m), err
}

func (b entryBody) check() error {
	if strings.TrimSpace(b.Content) == "" {
		return invalidf("content is missing")
	}
	return nil
}

// versions returns the memory that stands today for the one that a request names, and the ids from that one to it.
// An edit gives an entry a new id, and a client may go on using the old one.
func (s *Sidecar) versions(r *http.Request) (current memory.Memory, ids []string, err error) {
	for id := r.PathValue("id"); id != "" && !slices.Contains(ids, id); id = current.SupersededBy {
		next, err := s.store.Memory(r.Context(), s.scope("").Everything(), id)
		if len(ids) > 0 && errors.Is(err, memory.ErrNotFound) {
			break // the successor was forgotten
		} else if err != nil {
			return current, nil, err
		}
		current, ids = next, append(ids, id)
	}
	return current, ids, nil
}

func (s *Sidecar) correctMemory(r *http.Request, body entryBody) (any, error) {
	m, _, err := s.versions(r)
	if err = cmp.Or(err, body.check()); err != nil {
		return nil, err
	}
	m, err = s.store.Correct(r.Context(), s.scope(m.Pool).View(), m.ID, body.Content)
	return newEntry(m), err
}

func (s *Sidecar) forgetMemory(r *http.Request) (any, error) {
	_, ids, err := s.versions(r)
	if err == nil {
		_, err = s.store.Forget(r.Context(), s.scope("").Everything(), memory.Target{Memories: ids})
	}
	return object{"id": r.PathValue("id")}, err
}
