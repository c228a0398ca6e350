package memory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Scope says whose data something is. Both parts are compared byte for byte.
type Scope struct {
	Owner string `json:"owner"`          // a user or a group; required
	Pool  string `json:"pool,omitempty"` // empty for the owner's default pool
}

// PersonaPool names the pool that is private to a persona.
func PersonaPool(id string) string { return "persona:" + id }

// WorkspacePool names the pool of a workspace.
func WorkspacePool(id string) string { return "workspace:" + id }

// SessionPool names the pool of one session.
func SessionPool(id string) string { return "session:" + id }

// View returns the view that reads and writes this one pool.
func (s Scope) View() View { return View{Scope: s} }

// Everything returns the owner's own view, which reads and changes every pool and writes to s.
func (s Scope) Everything() View { return View{Scope: s, EveryPool: true} }

// MainScene is the scene of a message that names none.
const MainScene = "main"

// A View is what one caller may read, and where it writes. It never spans two
// owners. The zero View sees nothing: using it gives [ErrNoScope].
type View struct {
	Scope      Scope    `json:"scope"`                // where writes go; always readable
	Pools      []string `json:"pools,omitempty"`      // further pools of the owner, read only
	EveryPool  bool     `json:"every_pool,omitempty"` // read and change all of the owner's pools
	Scene      string   `json:"scene,omitempty"`      // where the caller speaks; if empty, [MainScene]
	Scenes     []string `json:"scenes,omitempty"`     // if not empty, it reads only these and Scene, and writes only to Scene
	Deny       Labels   `json:"deny,omitempty"`       // anything with one of these labels is hidden
	Unreviewed bool     `json:"unreviewed,omitempty"` // with Deny, still show other scenes' messages that review has yet to label
	Persona    string   `json:"persona,omitempty"`    // if set, other personas' lines, promises and stories are hidden
	// PersonaPools lets a turn with a persona that keeps its own memory read and write that persona's
	// pool, as EveryPool does. It opens the pool to nothing else.
	PersonaPools bool `json:"persona_pools,omitempty"`
}

// Access is all that decides who may see a message or a memory. It is comparable
// and few values are in use, so an index can ask [View.Allows] once for each.
type Access struct {
	pool       string
	scenes     string // joined by sceneSeparator
	private    string // the one persona that may see it, if any
	labels     Labels
	unreviewed bool
}

// GobEncode lets a saved index hold a.
func (a Access) GobEncode() ([]byte, error) {
	return json.Marshal([]any{a.pool, a.scenes, a.private, uint8(a.labels), a.unreviewed})
}

// GobDecode is the reverse of [Access.GobEncode].
func (a *Access) GobDecode(data []byte) error {
	return json.Unmarshal(data, &[]any{&a.pool, &a.scenes, &a.private, (*uint8)(&a.labels), &a.unreviewed})
}

// Names cannot hold control characters, so these cannot clash with one.
const (
	sceneSeparator = "\n"
	noPersona      = "\n"
)

// privateTo returns the persona that alone may see something. A story with no persona is no persona's.
func privateTo(persona string, fiction bool) string {
	if fiction && persona == "" {
		return noPersona
	}
	return persona
}

// Allows reports whether v may see something of its owner's that has access a.
func (v View) Allows(a Access) bool {
	switch {
	case v.Scope.Owner == "", !v.reads(a.pool), a.labels&v.Deny != 0:
		return false
	case v.Persona != "" && a.private != "" && a.private != v.Persona:
		return false
	case v.Deny != 0 && a.unreviewed && !v.Unreviewed && a.scenes != v.scene():
		return false
	}
	for scene := range strings.SplitSeq(a.scenes, sceneSeparator) {
		if scene != "" && !v.readsScene(scene) {
			return false
		}
	}
	return true
}

// Key returns a text that is equal only for views that allow the same, for use in cache keys.
func (v View) Key() string {
	key := fmt.Sprintf("%q %q %q %t %q %q %d %t %q", v.Scope.Owner, v.Scope.Pool, v.Pools,
		v.EveryPool, v.scene(), v.Scenes, v.Deny, v.Unreviewed, v.Persona)
	if v.PersonaPools {
		key += " personas"
	}
	return key
}

func (v View) scene() string { return cmp.Or(v.Scene, MainScene) }

func (v View) readsScene(scene string) bool {
	return len(v.Scenes) == 0 || scene == v.scene() || slices.Contains(v.Scenes, scene)
}

func (v View) reads(pool string) bool { return v.writes(pool) || slices.Contains(v.Pools, pool) }

func (v View) writes(pool string) bool { return v.EveryPool || pool == v.Scope.Pool }

// whole reports whether v hides nothing of its owner's.
func (v View) whole() bool {
	return v.EveryPool && len(v.Scenes) == 0 && v.Deny == 0 && v.Persona == ""
}

func (v View) check() error {
	if strings.TrimSpace(v.Scope.Owner) == "" {
		return ErrNoScope
	}
	return checkNames("owner", v.Scope.Owner, "pool", v.Scope.Pool, "scene", v.Scene, "persona", v.Persona)
}

// Labels is a set of labels. As JSON it is a list of names.
type Labels uint8

// The labels that a [View] can deny.
const (
	Sensitive Labels = 1 << iota
	Work
)

var labelNames = []string{"sensitive", "work"}

// ParseLabels returns the set with the given names, in any letter case.
func ParseLabels(names ...string) (Labels, error) {
	var l Labels
	for _, name := range names {
		i := slices.Index(labelNames, fold(name))
		if i < 0 {
			return 0, invalid("unknown label %.40q: use sensitive or work", name)
		}
		l |= 1 << i
	}
	return l, nil
}

// Names lists the labels in l.
func (l Labels) Names() []string {
	names := []string{}
	for i, name := range labelNames {
		if l&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON implements [json.Marshaler].
func (l Labels) MarshalJSON() ([]byte, error) { return json.Marshal(l.Names()) }

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Labels) UnmarshalJSON(data []byte) (err error) {
	var names []string
	if err := json.Unmarshal(data, &names); err != nil {
		return invalid(`labels must be a list such as ["work"]`)
	}
	*l, err = ParseLabels(names...)
	return err
}

// A LabelRule labels every new message of a scene or a pool. An empty field matches all.
type LabelRule struct {
	Scene  string `json:"scene,omitempty"`
	Pool   string `json:"pool,omitempty"`
	Labels Labels `json:"labels"`
}
