package catalog

import (
	"context"
	"slices"

	"github.com/companion-go/companion/memory"
)

// IsIndex reports whether r is the record that lists an owner's personas and books.
// Whoever copies records between stores gives that one to [Shelf.Merge], after the others.
func IsIndex(r memory.Record) bool { return r.Kind == indexRecords.Name() && r.Key == indexKey }

// Merge adds the personas, books and choices that another store's index lists and the shelf lacks.
// What is here already stays as it is. It returns the names that were left out because they are taken.
func (s *Shelf) Merge(ctx context.Context, r memory.Record) (taken []string, err error) {
	from, err := decodeIndex(r.Data)
	if err != nil {
		return nil, err
	}
	err = s.write(ctx, func(c *change) error {
		changed := false
		taken = nil
		for _, part := range []struct{ own, other *[]entry }{{&c.Personas, &from.Personas}, {&c.Books, &from.Books}} {
			for _, e := range *part.other {
				switch {
				case slices.ContainsFunc(*part.own, byID(e.ID)):
				case e.Name != "" && slices.ContainsFunc(*part.own, byName(e.Name)), len(*part.own) >= maxPersonas:
					taken = append(taken, e.Name)
				default:
					*part.own, changed = append(*part.own, e), true
				}
			}
		}
		if c.Default == "" && from.Default != "" {
			c.Default, changed = from.Default, true
		}
		for workspace, id := range from.Workspaces {
			if c.Workspaces[workspace] == "" {
				c.Workspaces[workspace], changed = id, true
			}
		}
		if !changed {
			return errNoChange
		}
		c.Revision = max(c.Revision, from.Revision+1) // versions are revisions, and must go on rising
		return nil
	})
	return taken, wrap("merge personas", err)
}
