package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/memory"
	"github.com/companion-go/companion/persona"
)

// findPartner returns the partner of chats that name none. A story with no persona named belongs to the default one.
func (j *job) findPartner(ctx context.Context) (partner, error) {
	if j.Persona == "" && !j.Fiction {
		return partner{pool: j.scope.Pool}, nil
	}
	found, err := j.personas.Resolve(ctx, catalog.Query{Owner: j.scope.Owner, Name: j.Persona})
	if err = cmp.Or(err, found.Degraded); err != nil {
		return partner{}, err
	}
	if found.None {
		return partner{}, fmt.Errorf("%w: %q", catalog.ErrNotFound, j.Persona)
	}
	return j.partnerOf(found.Card), nil
}

// partnerOf puts chats in the pool that the persona reads.
func (j *job) partnerOf(card *persona.Card) partner {
	with := partner{card.ID, j.scope.Pool, j.Fiction || card.Fiction}
	if card.OwnsMemory() {
		with.pool = memory.PersonaPool(card.ID)
	}
	return with
}

func (j *job) shelf() *catalog.Shelf { return j.personas.For(j.scope.Owner, "") }

// addPersona stores a card that the sources know by key. A persona of that name which
// was made or edited here is never replaced: the chats go to it.
func (p *pass) addPersona(ctx context.Context, key string, card *persona.Card) error {
	if err := card.Validate(); err != nil {
		return p.reject(0, err)
	}
	p.others++
	var stored *catalog.Persona
	var err error
	if p.writing {
		var outcome catalog.Outcome
		if stored, outcome, err = p.shelf().Import(ctx, card, false); outcome == catalog.Added {
			p.report.Personas++
		}
	}
	if errors.Is(err, catalog.ErrExists) {
		p.warnf("the card was left out, and its chats go to the persona of that name: %v", err)
	} else if err != nil {
		return err
	}
	if stored == nil {
		stored, err = p.shelf().Get(ctx, card.Name)
	}
	switch {
	case err == nil:
		card = stored.Card
	case !p.writing && errors.Is(err, catalog.ErrNotFound):
		card.ID = sessionName("new", key) // stands in for the id that it will get
		p.report.Personas++
	default:
		return err
	}
	p.partners[key] = p.partnerOf(card)
	return nil
}

// addBook stores a world book that all personas share.
func (p *pass) addBook(ctx context.Context, book *persona.Book) error {
	p.others++
	if !p.writing {
		if _, err := p.shelf().Book(ctx, "", book.Name); !errors.Is(err, catalog.ErrNotFound) {
			return err
		}
		p.report.Books++
		return nil
	}
	outcome, err := p.shelf().Attach(ctx, "", book, false)
	if errors.Is(err, catalog.ErrExists) {
		p.warnf("the world was left out: %v", err)
		return nil
	}
	if outcome == catalog.Added {
		p.report.Books++
	}
	return err
}
