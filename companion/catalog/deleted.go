package catalog

import "context"

// DeletedName returns the name that a deleted persona had, for its replies that remain.
// It is empty for any other ID, and for a private persona, whose replies went with it.
func (s *Shelf) DeletedName(ctx context.Context, id string) (name string, err error) {
	err = s.read(ctx, func(ix *index) error {
		name = ix.Deleted[id]
		return nil
	})
	return name, wrap("read name", err)
}

func (ix *index) noteDeleted(id, name string) {
	if ix.Deleted == nil {
		ix.Deleted = map[string]string{}
	}
	ix.Deleted[id] = name
}
