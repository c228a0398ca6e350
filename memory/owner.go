package memory

import (
	"context"
	"time"

	"github.com/companion-go/companion/internal/backend"
	"github.com/companion-go/companion/internal/problem"
)

// Owner holds what belongs to an owner rather than to one pool. Empty fields are unknown.
type Owner struct {
	Name     string `json:"name,omitempty"`     // what to call them
	Language string `json:"language,omitempty"` // a tag such as "zh" or "en"
	Zone     string `json:"zone,omitempty"`     // an IANA name such as "Asia/Shanghai"

	// Forgets rises with every erasure, so that a cache can tell when to drop its copies. The store sets it.
	Forgets int64 `json:"-"`
}

// Location returns the owner's time zone, or fallback if it is unknown.
func (o Owner) Location(fallback *time.Location) *time.Location {
	if loc, err := time.LoadLocation(o.Zone); o.Zone != "" && err == nil {
		return loc
	}
	return fallback
}

// Owner returns the settings of v's owner: the zero Owner for one never seen.
func (s *Store) Owner(ctx context.Context, v View) (o Owner, err error) {
	err = s.read(ctx, v, func(t *tx) error {
		t.query(`SELECT name, language, zone, forgets FROM owners WHERE owner = ?`, []any{t.owner}, func(r backend.Row) {
			o = Owner{r.Text(0), r.Text(1), r.Text(2), r.Int(3)}
		})
		return nil
	})
	return o, wrap("read owner", err)
}

func (t *tx) forgets() int64 { return t.int(`SELECT forgets FROM owners WHERE owner = ?`, t.owner) }

// countForget raises the owner's count of erasures and returns it.
func (t *tx) countForget() int64 {
	t.exec(`UPDATE owners SET forgets = forgets + 1 WHERE owner = ?`, t.owner)
	return t.forgets()
}

// SetOwner replaces the name, language and zone of v's owner.
func (s *Store) SetOwner(ctx context.Context, v View, o Owner) error {
	return wrap("set owner", s.write(ctx, v, func(t *tx) error {
		if err := checkNames("name", o.Name, "language", o.Language, "zone", o.Zone); err != nil {
			return err
		}
		if _, err := time.LoadLocation(o.Zone); err != nil {
			return problem.Want(invalid("unknown time zone %q: use a name such as Asia/Shanghai", o.Zone), "zone", "zone")
		}
		t.exec(`UPDATE owners SET name = ?, language = ?, zone = ? WHERE owner = ?`, o.Name, o.Language, o.Zone, t.owner)
		return nil
	}))
}

// ScopeInfo says how much one scope holds.
type ScopeInfo struct {
	Scope
	Messages int       `json:"messages"`
	Memories int       `json:"memories"`
	Last     time.Time `json:"last,omitzero"` // the time of the newest message
}

// Scopes lists every scope that holds a message or a memory, by owner and pool.
// It is for the program that runs the store: no view limits it.
func (a Admin) Scopes(ctx context.Context) ([]ScopeInfo, error) { return a.store.scopes(ctx, "") }

// Pools lists the scopes of one owner as [Admin.Scopes] does, without reading any other owner's rows.
func (a Admin) Pools(ctx context.Context, owner string) ([]ScopeInfo, error) {
	return a.store.scopes(ctx, "AND owner = ?", owner, owner)
}

// scopes applies the condition to messages and to memories, so args holds its arguments twice.
func (s *Store) scopes(ctx context.Context, condition string, args ...any) (scopes []ScopeInfo, err error) {
	err = s.readAll(ctx, func(t *tx) error {
		t.query(`SELECT owner, pool, CAST(sum(messages) AS BIGINT), CAST(sum(memories) AS BIGINT), max(newest) FROM (
			SELECT owner, pool, count(*) AS messages, 0 AS memories, max(said_at) AS newest FROM messages WHERE state = 'live' `+condition+` GROUP BY owner, pool
			UNION ALL
			SELECT owner, pool, 0, count(*), 0 FROM memories WHERE status <> '' `+condition+` GROUP BY owner, pool
		) AS counts GROUP BY owner, pool ORDER BY owner, pool`, args, func(r backend.Row) {
			scopes = append(scopes, ScopeInfo{Scope{r.Text(0), r.Text(1)}, int(r.Int(2)), int(r.Int(3)), fromMicros(r.Int(4))})
		})
		return nil
	})
	return scopes, wrap("list scopes", err)
}
