// Package lists adds to package slices. Its results are never nil, so none is written as JSON's null.
package lists

import "iter"

// NotNil returns items, or an empty list in place of nil.
func NotNil[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Map returns what f makes of each item.
func Map[From, To any](items []From, f func(From) To) []To {
	made := make([]To, len(items))
	for i, item := range items {
		made[i] = f(item)
	}
	return made
}

// Collect returns the items of seq, up to its first error.
func Collect[T any](seq iter.Seq2[T, error]) ([]T, error) {
	items := []T{}
	for item, err := range seq {
		if err != nil {
			return items, err
		}
		items = append(items, item)
	}
	return items, nil
}

// First returns the first n items or, unless n is positive, all of them.
func First[T any](items []T, n int) []T {
	if n > 0 && n < len(items) {
		return items[:n]
	}
	return NotNil(items)
}
