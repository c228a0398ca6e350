package api

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/plain"
	"github.com/companion-go/companion/memory"
)

const (
	focusHops    = 2
	maxMentioned = 6 // entities of one memory that are joined to each other
	edgesPerNode = 4 // on average, in one answer
)

type graph struct {
	Nodes []node `json:"nodes"`
	Edges []edge `json:"edges"`
	More  bool   `json:"more" jsonschema:"Some were left out for the limit."`
}

type node struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Aliases  []string `json:"aliases,omitempty"`
	Memories int      `json:"memories"`

	age int // how many names were mentioned more recently
}

type edge struct {
	From      string `json:"from"`
	To        string `json:"to"`
	Type      string `json:"type" jsonschema:"Empty where a memory only names both."`
	Memory    string `json:"memory"`
	Summary   string `json:"summary"`
	Quote     string `json:"quote"`
	Confirmed bool   `json:"confirmed" jsonschema:"An active relation states it."`
}

func entityKey(name string) string {
	return strings.ToLower(plain.OneLine(norm.NFKC.String(name)))
}

// A web is the whole graph, of which an answer shows a part.
type web struct {
	nodes   map[string]*node
	aliases map[string]string // the key of the entity that each stands for
	edges   []edge
	joined  map[[3]string]int // the place in edges
}

func (b *Backend) entityGraph(c *httpx.Call, w window) (graph, error) {
	all := web{nodes: map[string]*node{}, aliases: map[string]string{}, joined: map[[3]string]int{}}
	var named []memory.Memory
	for m, err := range b.Store.Memories(c, poolView(c), memory.MemoryQuery{Statuses: []memory.Status{memory.Active, memory.Pending}, Newest: true}) {
		if err != nil {
			return graph{}, err
		}
		if !m.Forgetting && (m.Edge != nil || m.Entities != nil) {
			named = append(named, m)
			all.learnAliases(m)
		}
	}
	for _, m := range named {
		all.add(m)
	}
	return all.show(all.key(c.Text("focus")), folded(c.Text("q")), w.limit), nil
}

// learnAliases notes other names. One that two entities share, such as "the cat", stands for neither.
func (g *web) learnAliases(m memory.Memory) {
	for _, e := range m.Entities {
		for _, alias := range e.Aliases {
			key, target := entityKey(alias), entityKey(e.Name)
			if known, ok := g.aliases[key]; ok && known != target {
				target = key
			}
			g.aliases[key] = target
		}
	}
}

func (g *web) key(name string) string {
	key := entityKey(name)
	target, ok := g.aliases[key]
	if !ok || key == memory.AboutUser || g.aliases[target] == key && key < target { // each is the other's alias
		return key
	}
	return target
}

func (g *web) add(m memory.Memory) {
	var ids []string
	meet := func(name string, aliases ...string) string {
		if name == memory.AboutUser && m.SpeakerID != "" && len(m.Evidence) > 0 { // a group member, not the owner
			name = cmp.Or(m.Evidence[0].Speaker, m.SpeakerID)
		}
		id := g.key(name)
		if g.nodes[id] == nil {
			g.nodes[id] = &node{ID: id, Name: name, age: len(g.nodes)}
		}
		n := g.nodes[id]
		if entityKey(name) == id {
			n.Name = name
		}
		for _, alias := range aliases {
			if !slices.Contains(n.Aliases, alias) {
				n.Aliases = append(n.Aliases, alias)
			}
		}
		if !slices.Contains(ids, id) {
			n.Memories, ids = n.Memories+1, append(ids, id)
		}
		return id
	}
	for _, e := range m.Entities {
		meet(e.Name, e.Aliases...)
	}
	if m.Edge != nil {
		g.join(m, meet(m.Edge.From), m.Edge.Type, meet(m.Edge.To))
		return
	}
	if len(ids) == 1 { // it is then tied to whom the memory is about
		meet(cmp.Or(m.Subject, memory.AboutUser))
	}
	for i, from := range ids[:min(len(ids), maxMentioned)] {
		for _, to := range ids[:i] {
			g.join(m, min(from, to), "", max(from, to))
		}
	}
}

// join keeps one edge of each type between two nodes: the newest, or the newest confirmed one.
func (g *web) join(m memory.Memory, from, relation, to string) {
	e := edge{From: from, To: to, Type: relation, Memory: m.ID, Summary: m.Summary, Confirmed: relation != "" && m.Status == memory.Active}
	if n := len(m.Evidence); n > 0 {
		e.Quote = m.Evidence[n-1].Quote
	}
	key := [3]string{from, relation, to}
	if i, ok := g.joined[key]; !ok {
		g.joined[key], g.edges = len(g.edges), append(g.edges, e)
	} else if e.Confirmed && !g.edges[i].Confirmed {
		g.edges[i] = e
	}
}

// hops returns how far from focus the nodes near it are. Everything touches the user, so no way leads on from there.
func (g *web) hops(focus string) map[string]int {
	hops := map[string]int{}
	if g.nodes[focus] != nil {
		hops[focus] = 0
	}
	for hop := range focusHops {
		for _, e := range g.edges {
			for _, ends := range [][2]string{{e.From, e.To}, {e.To, e.From}} {
				at, near := hops[ends[0]]
				if _, known := hops[ends[1]]; near && at == hop && !known && (hop == 0 || ends[0] != memory.AboutUser) {
					hops[ends[1]] = hop + 1
				}
			}
		}
	}
	return hops
}

// called reports whether a name of n has part in it.
func (n *node) called(part string) bool {
	return slices.ContainsFunc(append([]string{n.Name}, n.Aliases...), func(name string) bool { return strings.Contains(folded(name), part) })
}

// show picks, of the nodes with part in a name, the nearest to focus, of those the most mentioned, and of those the latest.
func (g *web) show(focus, part string, limit int) graph {
	ids, hops := slices.Collect(maps.Keys(g.nodes)), map[string]int{}
	if focus != "" {
		hops = g.hops(focus)
		ids = slices.Collect(maps.Keys(hops))
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !g.nodes[id].called(part) })
	slices.SortFunc(ids, func(a, b string) int {
		return cmp.Or(hops[a]-hops[b], g.nodes[b].Memories-g.nodes[a].Memories, g.nodes[a].age-g.nodes[b].age)
	})
	out, shown := graph{Nodes: []node{}, Edges: []edge{}, More: len(ids) > limit}, map[string]bool{}
	for _, id := range ids[:min(len(ids), limit)] {
		out.Nodes, shown[id] = append(out.Nodes, *g.nodes[id]), true
	}
	stated := map[[2]string]bool{}
	for _, relations := range []bool{true, false} {
		for _, e := range g.edges {
			pair := [2]string{min(e.From, e.To), max(e.From, e.To)}
			switch {
			case (e.Type != "") != relations || !shown[e.From] || !shown[e.To] || !relations && stated[pair]:
			case len(out.Edges) == edgesPerNode*limit:
				out.More = true
			default:
				out.Edges, stated[pair] = append(out.Edges, e), true
			}
		}
	}
	return out
}
