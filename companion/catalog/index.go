package catalog

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/companion-go/companion/internal/record"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// Cards and books are records that never change, called bodies. An owner's index
// names the current ones, so one compare-and-swap of it commits any change, and
// a turn reads only this small record to know that its cached persona is current.
const (
	indexRecords  record.Kind[[]byte] = "persona-index"
	indexKey                          = "index"
	bodyRecords   record.Kind[[]byte] = "persona"
	choiceRecords record.Kind[[]byte] = "persona-choice" // by session
)

// defaultAlias is the other name under which clients ask for the default persona.
const defaultAlias = "xi"

type index struct {
	Revision   int64             `json:"revision"`
	Default    string            `json:"default,omitempty"`
	Workspaces map[string]string `json:"workspaces,omitempty"`
	Personas   []entry           `json:"personas,omitempty"`
	Books      []entry           `json:"books,omitempty"`
	Deleted    map[string]string `json:"deleted,omitempty"` // by ID, the names of those whose replies outlive them

	data  []byte // as stored
	house *index // the one that this owner borrows from, if any
}

type entry struct {
	ID string `json:"id"`
	state
	Version  int64  `json:"version"`
	Original *state `json:"original,omitempty"` // as imported
	Previous *state `json:"previous,omitempty"` // what Undo brings back

	lent bool // it is the house's
}

// state is one version of a card or book. That of a built-in persona that is not edited has no Body.
type state struct {
	Body      string   `json:"body,omitempty"` // the record's key
	Hash      string   `json:"hash,omitempty"`
	Name      string   `json:"name,omitempty"`
	Aliases   []string `json:"aliases,omitempty"`
	Tags      []string `json:"tags,omitempty"`
	Workspace string   `json:"workspace,omitempty"`
	Creator   string   `json:"creator,omitempty"`
}

func stateOf(card *persona.Card) state {
	s := state{Name: strings.TrimSpace(card.Name), Tags: card.Tags, Workspace: card.Workspace, Creator: card.Creator}
	if names := card.Names(); len(names) > 1 {
		s.Aliases = names[1:]
	}
	return s
}

func fold(name string) string { return cases.Fold().String(norm.NFKC.String(strings.TrimSpace(name))) }

func isBuiltin(id string) bool { return id == persona.DefaultID || id == persona.MemoryID }

func byID(id string) func(entry) bool { return func(e entry) bool { return e.ID == id } }

func byName(name string) func(entry) bool {
	name = fold(name)
	return func(e entry) bool { return fold(e.Name) == name }
}

// offers reports whether id can be chosen.
func (ix *index) offers(id string) bool {
	_, stored := ix.stored(id)
	return stored || id == None || isBuiltin(id)
}

func (ix *index) defaultID() string {
	if ix.offers(ix.Default) {
		return ix.Default
	}
	if ix.house != nil {
		return ix.house.defaultID()
	}
	return persona.DefaultID
}

// workspaceChoice returns the persona chosen for a workspace, or else the first that is bound to it.
func (ix *index) workspaceChoice(workspace string) string {
	if id := ix.Workspaces[workspace]; id != "" || workspace == "" {
		return id
	}
	if i := slices.IndexFunc(ix.Personas, func(e entry) bool { return e.Workspace == workspace }); i >= 0 {
		return ix.Personas[i].ID
	}
	return ""
}

// advance makes next the state of e, and puts e in list.
func (ix *index) advance(list *[]entry, e entry, next state) error {
	if previous := e.state; e.Version > 0 || isBuiltin(e.ID) {
		if previous.Body == "" {
			previous = state{}
		}
		e.Previous = &previous
	}
	e.state, e.Version = next, ix.Revision
	if i := slices.IndexFunc(*list, byID(e.ID)); i >= 0 {
		(*list)[i] = e
	} else if *list = append(*list, e); len(*list) > maxPersonas {
		return fmt.Errorf("%w: the limit is %d; delete some first", ErrRefused, maxPersonas)
	}
	return nil
}

// bodies returns the keys of the records that the index needs.
func (ix *index) bodies() map[string]bool {
	keys := map[string]bool{}
	for _, e := range slices.Concat(ix.Personas, ix.Books) {
		for _, s := range []*state{&e.state, e.Original, e.Previous} {
			if s != nil && s.Body != "" {
				keys[s.Body] = true
			}
		}
	}
	return keys
}

// indexRecord returns the stored index, or an empty record for an owner who has none.
func (s *Shelf) indexRecord(ctx context.Context) (memory.Record, error) {
	stored, err := indexRecords.Find(ctx, s.catalog.store, s.view, indexKey)
	if stored.Version == 0 {
		stored.Data = []byte("{}")
	}
	return stored.Record, err
}

func decodeIndex(data []byte) (*index, error) {
	ix := &index{data: data}
	if err := json.Unmarshal(data, ix); err != nil {
		return nil, fmt.Errorf("the list of personas is damaged: %w", err)
	}
	return ix, nil
}

// maxTries bounds the retries after another writer came first.
const maxTries = 50

// read calls fn with the current index, which it must not change, and again if a body was replaced meanwhile.
func (s *Shelf) read(ctx context.Context, fn func(*index) error) error {
	if s.catalog.store == nil {
		return fn(&index{})
	}
	var last [2]*index
	var lastErr error
	for range maxTries {
		own, err := s.current(ctx)
		if err != nil {
			return err
		}
		house, err := s.houseIndex(ctx)
		if err != nil {
			return err
		}
		if last == [2]*index{own, house} {
			break
		}
		if last, lastErr = [2]*index{own, house}, fn(own.within(house)); !errors.Is(lastErr, errNoBody) {
			break
		}
	}
	return lastErr
}

// current returns the stored index, which is the cached one if that has not changed.
func (s *Shelf) current(ctx context.Context) (*index, error) {
	record, err := s.indexRecord(ctx)
	if err != nil {
		return nil, err
	}
	ix := s.catalog.lastIndex(s.owner())
	if !bytes.Equal(ix.data, record.Data) {
		if ix, err = decodeIndex(record.Data); err != nil {
			return nil, err
		}
		s.catalog.indexes.put(s.owner(), ix, len(ix.data))
	}
	return ix, nil
}

// A change is one attempt at changing an index.
type change struct {
	*index
	fresh []memory.Record // the bodies to store
}

// errNoChange ends a change that has nothing to do.
var errNoChange = errors.New("no change")

// body returns st with value as its body. The body is stored only if the index comes to need it.
func (c *change) body(st state, value any) (state, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return st, err
	}
	sum := sha256.Sum256(data)
	st.Body, st.Hash = newID(), hex.EncodeToString(sum[:12])
	c.fresh = append(c.fresh, memory.Record{Key: st.Body, Data: data})
	return st, nil
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

// write applies fn to the index in one step, trying again if another writer came first.
func (s *Shelf) write(ctx context.Context, fn func(*change) error) error {
	if s.catalog.store == nil {
		return ErrNoStore
	}
	for try := 1; ; try++ {
		record, err := s.indexRecord(ctx)
		if err != nil {
			return err
		}
		c := new(change)
		if c.index, err = decodeIndex(record.Data); err != nil {
			return err
		}
		if c.house, err = s.houseIndex(ctx); err != nil {
			return err
		}
		if c.Workspaces == nil {
			c.Workspaces = map[string]string{}
		}
		before := c.bodies()
		c.Revision++
		if err = fn(c); errors.Is(err, errNoChange) {
			return nil
		} else if err == nil {
			err = s.commit(ctx, record, c, before)
		} else if !errors.Is(err, errNoBody) {
			return err
		}
		if try == maxTries || !errors.Is(err, memory.ErrStale) && !errors.Is(err, errNoBody) {
			return err
		}
	}
}

func (s *Shelf) commit(ctx context.Context, stored memory.Record, c *change, before map[string]bool) (err error) {
	store, needed := s.catalog.store, c.bodies()
	var unused []string
	for _, body := range c.fresh {
		if needed[body.Key] && err == nil {
			unused = append(unused, body.Key)
			_, err = bodyRecords.Put(ctx, store, s.view, record.Item[[]byte]{Record: body, Value: body.Data})
		}
	}
	if err == nil {
		data, _ := json.Marshal(c.index) // it holds only texts and numbers
		if err = indexRecords.Save(ctx, store, &stored, data); err != nil && !errors.Is(err, memory.ErrStale) {
			return err // it may have been written all the same, so its bodies stay
		}
	}
	if err == nil {
		unused = nil
		for key := range before {
			if !needed[key] {
				unused = append(unused, key)
			}
		}
	}
	for _, key := range unused {
		_ = bodyRecords.Delete(context.WithoutCancel(ctx), store, s.view.Scope, key) // one that stays behind is never read
	}
	return err
}
