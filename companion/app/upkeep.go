package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/companion-go/companion/memory"
)

// copiesName is the folder, in the data folder, for the copies that the store makes of itself.
const copiesName = "copies"

// withStoreFix adds to an error of the store what to do about it. Other errors stay as they are.
func (c *Config) withStoreFix(err error) error {
	switch {
	case errors.Is(err, memory.ErrInUse):
		return fmt.Errorf("%w\n%s", err, c.Text("stop every `companion serve`, `chat` and `mcp` that uses it, then try again"))
	case errors.Is(err, memory.ErrDamaged):
		return fmt.Errorf("%w\n%s", err, c.damageFix())
	}
	return err
}

func (c *Config) damageFix() string {
	return c.Text("`companion rebuild` mends a damaged index; if that fails, use `companion restore FILE`")
}

// UseStore opens the store alone, with no model or index, runs do and closes it.
func (c *Config) UseStore(ctx context.Context, exclusive bool, do func(*memory.Store) error) error {
	store, err := c.OpenStore(ctx, memory.Options{Exclusive: exclusive})
	if err != nil {
		return err
	}
	return errors.Join(c.withStoreFix(do(store)), store.Close())
}

// Restore replaces the store by the backup in file. It also replaces a SQLite store that is damaged.
func (c *Config) Restore(ctx context.Context, file string) (memory.Restored, error) {
	store, err := c.OpenStore(ctx, memory.Options{Exclusive: true})
	if err == nil {
		if err = store.Admin().Check(ctx); err == nil {
			restored, err := store.Admin().Restore(ctx, file)
			return restored, errors.Join(err, store.Close())
		}
		err = errors.Join(err, store.Close())
	}
	if errors.Is(err, memory.ErrDamaged) && c.Store == "" {
		return memory.Recover(ctx, c.storePath(), file, &memory.Options{Copies: c.Path(copiesName)})
	}
	return memory.Restored{}, err
}

// MoveStore moves everything from the data folder's SQLite store to the PostgreSQL
// store of the settings, or back. It returns the path of the copy that is kept.
func (c *Config) MoveStore(ctx context.Context, toPostgres bool) (kept string, err error) {
	if c.Store == "" {
		return "", errors.New(c.Text("set COMPANION_STORE to the PostgreSQL URL first"))
	}
	local := *c
	local.Store = ""
	from, to := c, &local
	if toPostgres {
		from, to = to, from
	}
	err = from.UseStore(ctx, true, func(source *memory.Store) error {
		target, err := to.OpenStore(ctx, memory.Options{Exclusive: true})
		if err != nil {
			return err
		}
		kept, err = source.Admin().MoveTo(ctx, target)
		return errors.Join(err, target.Close())
	})
	return kept, err
}
