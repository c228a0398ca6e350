package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

var (
	// ErrNotFound is returned when no persona or book has the given ID, name or alias.
	ErrNotFound = errors.New("no such persona or book")
	// ErrExists is returned when a name is taken, or an import would replace something that it must not.
	ErrExists = errors.New("the name is taken")
	// ErrRefused is returned for a change that does not apply, such as deleting a built-in persona.
	ErrRefused = errors.New("not possible")
	// ErrNoStore is returned for a change to a catalog that has no store.
	ErrNoStore = errors.New("there is no store to keep personas in")
)

// maxPersonas is the most personas, and the most shared books, that one owner can have.
const maxPersonas = 2000

// Options configures a [Catalog]. A nil *Options means all defaults.
type Options struct {
	// Default, if not nil, is the program's own character. It stands in for
	// [persona.Default] for every owner, under that card's ID.
	Default *persona.Card
	// House, if not empty, names the owner who runs the program. Every other owner can choose and copy the house's
	// personas, with its shared books, but not change them, and has its default until they choose their own.
	House string
}

// A Catalog holds the personas of every owner. It is safe for concurrent use.
type Catalog struct {
	store *memory.Store
	own   *persona.Card
	house string

	indexes  cache[*index]    // by owner
	prepared cache[*prepared] // by owner, card and shared books
}

// New returns a catalog on store. With a nil store it has the built-in personas only.
func New(store *memory.Store, opts *Options) *Catalog {
	c := &Catalog{store: store}
	if opts == nil {
		return c
	}
	if c.house = opts.House; opts.Default != nil {
		c.own = new(*opts.Default)
		c.own.ID = persona.DefaultID
	}
	return c
}

// Info describes a persona without its card.
type Info struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Tags    []string `json:"tags,omitempty"`
	Version int64    `json:"version"` // rises with each change; 0 for a built-in persona that never changed
	Builtin bool     `json:"builtin"`
	Edited  bool     `json:"edited"`          // differs from what was built in or imported
	Default bool     `json:"default"`         // speaks where no other was chosen
	House   bool     `json:"house,omitempty"` // belongs to [Options.House]
}

// A Persona is a card that is ready for prompts. Card is shared between callers:
// change a [persona.Card.Clone] of it, and save that with [Shelf.Update].
type Persona struct {
	Info
	Card     *persona.Card     `json:"card"`
	Renderer *persona.Renderer `json:"-"` // includes the owner's shared books
}

// A Query says what is known of a turn.
type Query struct {
	Owner     string
	Name      string // an ID, name or alias; "", "companion" and "xi" leave the choice open
	Session   string
	Workspace string
	Language  string // of the built-in persona
}

// By says what chose a persona.
type By string

// What can choose a persona, the strongest first.
const (
	ByName      By = "name"
	BySession   By = "session"
	ByWorkspace By = "workspace"
	ByDefault   By = "default"
)

// A Resolution is the persona of a turn.
type Resolution struct {
	*Persona      // nil only if None is set
	None     bool // no persona was the choice: the request is to be left untouched
	By       By
	// Degraded is why the store could not be read. The persona is then the one
	// last seen under that name, or else a built-in one.
	Degraded error
}

// Resolve returns the persona for a turn. An unknown name gives [ErrNotFound]; a broken store gives no error.
func (c *Catalog) Resolve(ctx context.Context, q Query) (Resolution, error) {
	s := c.For(q.Owner, q.Language)
	var r Resolution
	err := s.read(ctx, func(ix *index) error {
		choice, err := s.sessionChoice(ctx, q.Session)
		if err == nil {
			r, err = s.resolve(ctx, ix, q, choice)
		}
		return err
	})
	switch {
	case err == nil:
		return r, nil
	case ctx.Err() != nil, errors.Is(err, ErrNotFound), errors.Is(err, memory.ErrNoScope), errors.Is(err, memory.ErrInvalid):
		return Resolution{}, fmt.Errorf("choose persona: %w", err)
	}
	last := c.lastIndex(q.Owner)
	if house := s.house(); house != nil {
		last = last.within(c.lastIndex(house.owner()))
	}
	r, lastErr := s.resolve(ctx, last, q, "")
	if lastErr != nil {
		if q.Name != "" && fold(q.Name) != persona.MemoryID {
			q.Name = ""
		}
		r, _ = s.resolve(ctx, &index{}, q, "") // reads nothing
	}
	r.Degraded = fmt.Errorf("read personas: %w", err)
	return r, nil
}

func (s *Shelf) resolve(ctx context.Context, ix *index, q Query, sessionChoice string) (r Resolution, err error) {
	id := ix.defaultID()
	switch name, ofWorkspace := fold(q.Name), ix.workspaceChoice(q.Workspace); {
	case name != "" && name != persona.DefaultID && name != defaultAlias:
		e, err := s.find(ix, q.Name)
		if err != nil {
			return r, err
		}
		id, r.By = e.ID, ByName
	case ix.offers(sessionChoice):
		id, r.By = sessionChoice, BySession
	case ix.offers(ofWorkspace):
		id, r.By = ofWorkspace, ByWorkspace
	default:
		r.By = ByDefault
	}
	if r.None = id == None; !r.None {
		r.Persona, err = s.persona(ctx, ix, s.entry(ix, id))
	}
	return r, err
}
