package recall

import "sort"

// best returns the first n of all in the order that before gives. It reorders all.
func best[T any](all []T, n int, before func(a, b *T) bool) []T {
	all = pick(all, n, before)
	sort.Slice(all, func(i, j int) bool { return before(&all[i], &all[j]) })
	return all
}

// pick is [best] in no order, by quickselect.
func pick[T any](all []T, n int, before func(a, b *T) bool) []T {
	for low, high := 0, len(all)-1; n < len(all) && low < high; {
		pivot, i, j := all[(low+high)/2], low, high
		for i <= j {
			for before(&all[i], &pivot) {
				i++
			}
			for before(&pivot, &all[j]) {
				j--
			}
			if i <= j {
				all[i], all[j] = all[j], all[i]
				i, j = i+1, j-1
			}
		}
		if n <= j {
			high = j
		} else {
			low = i
			if n < i {
				break
			}
		}
	}
	return all[:min(n, len(all))]
}

// A scored is an item with a first, rough score.
type scored struct {
	slot  slot
	score float32
	num   int64
}

func (a *scored) before(b *scored) bool {
	return a.score > b.score || a.score == b.score && a.num > b.num
}

// A shortlist keeps the n best of many items. Whenever it fills up it is cut back, and its last then bars most of the rest.
type shortlist struct {
	n     int
	thin  func([]scored) []scored // if not nil, it drops some before each cut
	kept  []scored
	least float32 // an item that scores less need not be added
}

func (l *shortlist) add(e scored) {
	if l.kept = append(l.kept, e); len(l.kept) >= 3*l.n {
		l.cut()
	}
}

// cut returns the best so far, in no order.
func (l *shortlist) cut() []scored {
	if l.thin != nil {
		l.kept = l.thin(l.kept)
	}
	if l.kept = pick(l.kept, l.n, (*scored).before); len(l.kept) == l.n {
		l.least = l.kept[0].score
		for _, e := range l.kept {
			l.least = min(l.least, e.score)
		}
	}
	return l.kept
}
