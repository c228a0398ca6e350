package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/companion-go/companion/internal/lang"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

const (
	cacheBytes   = 64 << 20 // of stored data behind the values of one cache
	cacheMinimum = 4 << 10  // what even the smallest value counts as
)

// A cache forgets arbitrary values when it is full. It is safe for concurrent use.
type cache[V any] struct {
	mu    sync.Mutex
	items map[string]cacheItem[V]
	size  int
}

type cacheItem[V any] struct {
	value V
	size  int
}

func (c *cache[V]) get(key string) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.items[key].value
}

func (c *cache[V]) put(key string, value V, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.items == nil {
		c.items = map[string]cacheItem[V]{}
	}
	size = max(size, cacheMinimum)
	c.size += size - c.items[key].size
	c.items[key] = cacheItem[V]{value, size}
	for other, item := range c.items {
		if c.size <= cacheBytes {
			break
		}
		if other != key {
			c.size -= item.size
			delete(c.items, other)
		}
	}
}

// lastIndex returns the owner's index as it was last read, or an empty one.
func (c *Catalog) lastIndex(owner string) *index { return cmp.Or(c.indexes.get(owner), &index{}) }

// prepared is a decoded card with its books indexed.
type prepared struct {
	card     *persona.Card
	renderer *persona.Renderer
	from     string // the bodies that it was made of
}

var errNoBody = errors.New("a stored card or book is missing")

// load decodes a body into value and returns its size.
func (s *Shelf) load(ctx context.Context, key string, value any) (int, error) {
	record, err := bodyRecords.Get(ctx, s.catalog.store, s.view, key)
	if errors.Is(err, memory.ErrNotFound) {
		return 0, errNoBody
	} else if err != nil {
		return 0, err
	}
	if err := json.Unmarshal(record.Data, value); err != nil {
		return 0, fmt.Errorf("a stored card or book is damaged: %w", err)
	}
	return len(record.Data), nil
}

// card returns a card of the caller's own, but for the lists inside a program's default card.
func (s *Shelf) card(ctx context.Context, e entry) (card *persona.Card, size int, err error) {
	if e.Body == "" {
		return s.builtin(e.ID), 0, nil
	}
	card = new(persona.Card)
	size, err = s.load(ctx, e.Body, card)
	card.ID = e.ID
	return card, size, err
}

func (s *Shelf) persona(ctx context.Context, ix *index, e entry) (*Persona, error) {
	c, key, from, books := s.catalog, e.ID, e.Body, ix.booksFor(e)
	for _, book := range books {
		from += " " + book.Body
	}
	if e.Body == "" {
		key += " " + string(lang.FromTag(s.language))
	}
	if len(ix.Books) > 0 || e.Body != "" && !e.lent { // all owners share a persona that has nothing of theirs
		key = strings.Join([]string{key, s.owner()}, "\n")
	} else if from != "" {
		key = strings.Join([]string{key, c.house}, "\n")
	}
	p := c.prepared.get(key)
	if p == nil || p.from != from {
		card, size, err := s.keeper(e).card(ctx, e)
		if err != nil {
			return nil, err
		}
		loaded := make([]persona.Book, len(books))
		for i, book := range books {
			n, err := s.keeper(book).load(ctx, book.Body, &loaded[i])
			if err != nil {
				return nil, err
			}
			size += n
		}
		p = &prepared{card, persona.NewRenderer(card, loaded...), from}
		c.prepared.put(key, p, size)
	}
	return &Persona{Info: info(ix, e), Card: p.card, Renderer: p.renderer}, nil
}
