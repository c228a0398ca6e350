package persona

import (
	"strings"

	"golang.org/x/text/width"
)

// fold removes the differences of letter case and of full and half width.
func fold(text string) string { return strings.ToLower(width.Fold.String(text)) }

// A keyIndex finds every key that occurs in a text in one pass over the text,
// however many keys there are (Aho-Corasick). Node 0 is the root.
type keyIndex struct {
	edges map[keyEdge]int32
	nodes []keyNode
}

type keyEdge struct {
	from int32
	char rune
}

type keyNode struct {
	entries  []int32 // the entries with a key that ends here
	fallback int32   // the longest proper suffix that is a node
	shorter  int32   // the longest proper suffix that is a key
}

// newKeyIndex indexes keys[i] as the keys of entry i.
func newKeyIndex(keys [][]string) *keyIndex {
	index := &keyIndex{edges: map[keyEdge]int32{}, nodes: make([]keyNode, 1)}
	var levels [][]keyEdge
	for entry, list := range keys {
		for _, key := range list {
			node := int32(0)
			for depth, char := range []rune(key) {
				edge := keyEdge{node, char}
				if node = index.edges[edge]; node != 0 {
					continue
				}
				node = int32(len(index.nodes))
				index.nodes = append(index.nodes, keyNode{})
				index.edges[edge] = node
				if depth == len(levels) {
					levels = append(levels, nil)
				}
				levels[depth] = append(levels[depth], edge)
			}
			index.nodes[node].entries = append(index.nodes[node].entries, int32(entry))
		}
	}
	for depth := 1; depth < len(levels); depth++ {
		for _, edge := range levels[depth] {
			node := &index.nodes[index.edges[edge]]
			node.fallback = index.step(index.nodes[edge.from].fallback, edge.char)
			if node.shorter = node.fallback; len(index.nodes[node.fallback].entries) == 0 {
				node.shorter = index.nodes[node.fallback].shorter
			}
		}
	}
	return index
}

func (index *keyIndex) step(node int32, char rune) int32 {
	for {
		if next := index.edges[keyEdge{node, char}]; next != 0 || node == 0 {
			return next
		}
		node = index.nodes[node].fallback
	}
}

// find returns the entries with a key in text. An entry appears once for each of its keys.
func (index *keyIndex) find(text string) []int32 {
	var entries []int32
	seen := map[int32]bool{}
	node := int32(0)
	for _, char := range text {
		node = index.step(node, char)
		for end := node; end != 0 && !seen[end]; end = index.nodes[end].shorter {
			seen[end] = true
			entries = append(entries, index.nodes[end].entries...)
		}
	}
	return entries
}
