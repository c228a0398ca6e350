package api

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/companion-go/companion/internal/httpx"
	"github.com/companion-go/companion/internal/lists"
	"github.com/companion-go/companion/internal/ops"
	"github.com/companion-go/companion/memory"
)

// maxLimit is the most items that a page can have.
const maxLimit = 200

// A Page is part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" jsonschema:"Send it as the parameter after to get the next page. The last page has none."`
}

// All returns a list as its only page.
func All[T any](items []T) Page[T] { return Page[T]{Items: lists.NotNil(items)} }

func convert[From, To any](page Page[From], f func(From) To) Page[To] {
	return Page[To]{lists.Map(page.Items, f), page.Next}
}

func cursor(n int64) string { return strconv.FormatInt(n, 10) }

// A window says which page is wanted.
type window struct {
	limit int
	after int64
}

// paged serves do with the window that the query names.
func paged[T any](do func(*httpx.Call, window) (T, error)) func(*httpx.Call, httpx.None) (T, error) {
	return func(c *httpx.Call, _ httpx.None) (none T, err error) {
		limit, badLimit := c.Limit(maxLimit)
		after, badCursor := c.Number("after")
		if err := cmp.Or(badLimit, badCursor); err != nil {
			return none, err
		}
		return do(c, window{limit, after})
	}
}

// take reads a page from items, which start past the window's cursor. keep may be nil.
func take[T any](w window, items iter.Seq2[T, error], keep func(T) bool, place func(T) int64) (Page[T], error) {
	page := All[T](nil)
	for item, err := range items {
		switch {
		case err != nil:
			return page, err
		case keep != nil && !keep(item):
		case len(page.Items) == w.limit:
			page.Next = cursor(place(page.Items[w.limit-1]))
			return page, nil
		default:
			page.Items = append(page.Items, item)
		}
	}
	return page, nil
}

// cut returns a page of a whole list. Its cursor is a position.
func cut[T any](w window, items []T) Page[T] {
	start := int(min(w.after, int64(len(items))))
	end := min(start+w.limit, len(items))
	page := All(items[start:end])
	if end < len(items) {
		page.Next = strconv.Itoa(end)
	}
	return page
}

// names reads a parameter that lists names, with commas between them or by being repeated.
func names[S ~string](c *httpx.Call, name string) (values []S) {
	all := strings.ToLower(strings.Join(c.Request.URL.Query()[name], " "))
	for value := range strings.FieldsSeq(strings.ReplaceAll(all, ",", " ")) {
		values = append(values, S(value))
	}
	return values
}

// A period is the time from since and before until. A zero end is open.
type period struct{ since, until time.Time }

func (p period) holds(t time.Time) bool {
	return !t.Before(p.since) && (p.until.IsZero() || t.Before(p.until))
}

func (b *Backend) period(c *httpx.Call) (p period, err error) {
	for name, into := range map[string]*time.Time{"since": &p.since, "until": &p.until} {
		if text := c.Text(name); text != "" {
			if *into, err = ops.ParseTime(text, b.Now()); err != nil {
				return p, httpx.Invalid("%s must be a date or a time, such as 2026-01-31", name)
			}
		}
	}
	return p, nil
}

// writingTo returns the owner's view, writing to pool.
func writingTo(c *httpx.Call, pool string) memory.View {
	v := c.View
	v.Scope.Pool = pool
	return v
}

// only returns the owner's view of one pool.
func only(c *httpx.Call, pool string) memory.View {
	v := writingTo(c, pool)
	v.EveryPool = false
	return v
}

// poolView returns the view of the pool that the query names, or else of all.
func poolView(c *httpx.Call) memory.View {
	if c.Has("pool") {
		return only(c, c.Text("pool"))
	}
	return c.View
}
