package modeljson

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// An Object is a JSON object with its keys in lower case. Each getter takes the names
// that a field may go by, and returns the zero value where none fits.
type Object map[string]json.RawMessage

// AsObject returns value as an Object, or nil if it is something else.
func AsObject(value json.RawMessage) Object {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil || fields == nil {
		return nil
	}
	object := make(Object, len(fields))
	for key, field := range fields {
		name := strings.ToLower(strings.TrimSpace(key))
		if _, exact := fields[name]; !exact || name == key {
			object[name] = bytes.TrimSpace(field)
		}
	}
	return object
}

func (o Object) raw(names []string) json.RawMessage {
	for _, name := range names {
		if value, ok := o[name]; ok {
			return value
		}
	}
	return nil
}

// Has reports whether one of the fields is present.
func (o Object) Has(names ...string) bool { return o.raw(names) != nil }

// Text returns a string or a number, trimmed.
func (o Object) Text(names ...string) string {
	for _, name := range names {
		if text := AsText(o[name]); text != "" {
			return text
		}
	}
	return ""
}

// AsText returns a string or a number, trimmed, and "" for anything else.
func AsText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return strings.TrimSpace(text)
	}
	var number json.Number
	if json.Unmarshal(value, &number) == nil {
		return number.String()
	}
	return ""
}

// Bool reports whether a field is true, "true", "yes" or 1.
func (o Object) Bool(names ...string) bool {
	return string(o.raw(names)) == "true" || slices.Contains([]string{"true", "yes", "1", "是"}, strings.ToLower(o.Text(names...)))
}

// Items returns the items of a list. A lone value counts as a list of one.
func (o Object) Items(names ...string) []json.RawMessage {
	value := o.raw(names)
	var items []json.RawMessage
	if value != nil && json.Unmarshal(value, &items) != nil {
		return []json.RawMessage{value}
	}
	return items
}

// Words returns the distinct short texts of a list, or of one text with commas between them.
func (o Object) Words(names ...string) []string {
	var words []string
	seen := map[string]bool{"": true}
	for _, item := range o.Items(names...) {
		for word := range strings.FieldsFuncSeq(AsText(item), func(r rune) bool { return strings.ContainsRune(",，、;；\n", r) }) {
			if word = strings.TrimSpace(word); !seen[word] {
				seen[word], words = true, append(words, word)
			}
		}
	}
	return words
}
