package persona

import (
	"strings"

	"golang.org/x/text/width"
)

// fold removes the differences of letter case and of full and half width.
func fold(text string) string { return strings.ToLower(width.Fold.String(text)) }

// indexedBytes is how much of a key is indexed. It bounds the work at each place of a text.
const indexedBytes = 24

// A keyIndex finds the keys that may occur in a text, however many keys there are.
// It holds every start of a key, each with the entries whose key ends or is cut there.
type keyIndex map[string][]int32

// newKeyIndex indexes keys[i] as the keys of entry i.
func newKeyIndex(keys [][]string) keyIndex {
	index := keyIndex{}
	for entry, list := range keys {
		for _, key := range list {
			key = key[:min(len(key), indexedBytes)]
			for end := 1; end < len(key); end++ {
				if index[key[:end]] == nil {
					index[key[:end]] = []int32{}
				}
			}
			index[key] = append(index[key], int32(entry))
		}
	}
	return index
}

// find returns the entries with a key that text holds, as far as it is indexed. An entry may appear more than once.
func (index keyIndex) find(text string) (entries []int32) {
	seen := map[string]bool{}
	for start := range text {
		for end := start + 1; end <= len(text); end++ {
			found, ok := index[text[start:end]]
			if !ok {
				break
			}
			if len(found) > 0 && !seen[text[start:end]] {
				seen[text[start:end]], entries = true, append(entries, found...)
			}
		}
	}
	return entries
}
