package app_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
)

// A drawer makes up values that fit a schema, with real names mixed in. The scripted model shares it with the test.
type drawer struct {
	mu     sync.Mutex
	random *rand.Rand
	names  map[string][]string // by what they are a name of
}

func (d *drawer) below(n int) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.random.IntN(n)
}

func (d *drawer) chance(oneIn int) bool { return d.below(oneIn) == 0 }

func (d *drawer) pick(values ...string) string { return values[d.below(len(values))] }

// offer adds values for the fields that are called name, and for the ids below a path that has name in it.
func (d *drawer) offer(name string, values ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.names[name] = append(d.names[name], values...)
}

// text returns a value that was offered for the first of the names that has any. Now and then, and for other names, it is any value.
func (d *drawer) text(names ...string) string {
	wild, n := d.chance(12), d.below(1<<30)
	d.mu.Lock()
	defer d.mu.Unlock()
	all := slices.Sorted(maps.Keys(d.names))
	values := d.names[all[n%len(all)]]
	for _, name := range slices.Backward(names) {
		name = strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(name), "x-companion-"), "s")
		if d.names[name] != nil && !wild {
			values = d.names[name]
		}
	}
	return values[n/len(all)%len(values)]
}

// draw returns a value for the field name. Of an object's optional fields it fills one in sparse, and those that say what and when.
func (d *drawer) draw(ref *openapi3.SchemaRef, name string, sparse int) any {
	if ref == nil || ref.Value == nil {
		return map[string]any{}
	}
	switch s := ref.Value; {
	case len(s.Enum) > 0:
		return s.Enum[d.below(len(s.Enum))]
	case s.Format == "date-time":
		return time.Now().Format(time.RFC3339)
	case s.Type.Includes("string"):
		return d.text(name)
	case s.Type.Includes("boolean"):
		return d.chance(2)
	case s.Type.Includes("integer"), s.Type.Includes("number"):
		return []int{1, 12, 100}[d.below(3)]
	case s.Type.Includes("array"):
		return []any{d.draw(s.Items, name, sparse), d.draw(s.Items, name, sparse)}[:1+d.below(2)]
	case s.Type.Includes("object"):
		object := map[string]any{}
		for _, field := range slices.Sorted(maps.Keys(s.Properties)) {
			if slices.Contains(s.Required, field) || slices.Contains([]string{"text", "content", "query", "at"}, field) || d.chance(sparse) {
				object[field] = d.draw(s.Properties[field], nameOf(name, field), sparse+1)
			}
		}
		return object
	}
	// Anything goes, as for a line to ingest.
	return map[string]any{"text": d.text("text"), "id": d.text("id"), "session": d.text("session"), d.pick("scene", "pool", "persona"): d.pick("", d.text())}
}

// nameOf says what a field of parent holds: the id of a group is a group.
func nameOf(parent, field string) string {
	if field == "id" && parent == "group" {
		return parent
	}
	return field
}

func (d *drawer) parameter(path string, p *openapi3.Parameter) string {
	if p.In == openapi3.ParameterInPath {
		return d.text(append(strings.Split(path, "/"), p.Name)...)
	}
	return fmt.Sprint(d.draw(p.Schema, p.Name, 1))
}
