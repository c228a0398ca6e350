package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/companion-go/companion/companion/catalog"
	"github.com/companion-go/companion/persona"
)

// CardOptions say how [ImportCard] stores a file.
type CardOptions struct {
	Name      string // in place of the one in the file
	Persona   string // whom a world book is for; if empty, all personas
	Overwrite bool   // replace what has the same name
	KeepBoth  bool   // add a number to a name that is taken
	DryRun    bool   // only say what the file holds, and whether its name is taken
}

// An ImportedCard says what became of a file.
type ImportedCard struct {
	Kind     string          `json:"kind" jsonschema:"Either persona or book."`
	ID       string          `json:"id,omitempty"`
	Name     string          `json:"name"`
	Taken    bool            `json:"taken,omitempty" jsonschema:"In a dry run: one of that name is there."`
	Outcome  catalog.Outcome `json:"outcome"`
	Warnings []string        `json:"warnings"`
}

// ImportCard puts the character card or the world book of a file on a shelf.
func ImportCard(ctx context.Context, shelf *catalog.Shelf, file *persona.File, o CardOptions) (out ImportedCard, err error) {
	out.Warnings = append([]string{}, file.Warnings...)
	var name *string
	if file.Book != nil {
		out.Kind, name = "book", &file.Book.Name
	} else {
		out.Kind, name = "persona", &file.Card.Name
	}
	given := cmp.Or(o.Name, *name)
	out.Name = given
	for n := 2; o.KeepBoth || o.DryRun; n++ {
		if out.Taken, err = taken(ctx, shelf, file, o.Persona, out.Name); err != nil || o.DryRun {
			return out, err
		}
		if !out.Taken {
			break
		}
		out.Name = fmt.Sprint(given, " ", n)
	}
	if *name = out.Name; file.Book != nil {
		out.Outcome, err = shelf.Attach(ctx, o.Persona, file.Book, o.Overwrite)
		return out, err
	}
	if out.Name != given { // the card's own text still calls it by its name
		file.Card.Nickname = cmp.Or(file.Card.Nickname, given)
	}
	p, outcome, err := shelf.Import(ctx, file.Card, o.Overwrite)
	if err == nil {
		out.ID, out.Name, out.Outcome = p.ID, p.Name, outcome
	}
	return out, err
}

// taken reports whether the place where file would go has one called name. An untouched built-in persona does not count.
func taken(ctx context.Context, shelf *catalog.Shelf, file *persona.File, ref, name string) (bool, error) {
	if file.Book != nil {
		_, err := shelf.Book(ctx, ref, name)
		if errors.Is(err, catalog.ErrNotFound) {
			return false, nil
		}
		return err == nil, err
	}
	all, err := shelf.List(ctx)
	for _, info := range all {
		if (!info.Builtin || info.Edited) && strings.EqualFold(info.Name, strings.TrimSpace(name)) {
			return true, err
		}
	}
	return false, err
}
