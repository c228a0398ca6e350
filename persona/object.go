package persona

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// An object is a JSON object of a card file. Reading a field removes it, so
// that what remains is what this package does not know. It forgives what other
// programs write: null, other letter case, numbers as text and text for a list.
type object struct {
	fields map[string]json.RawMessage
	path   string // for messages
	err    *error // the first field of a wrong type, shared with the objects inside
}

func newObject(data json.RawMessage, path string, err *error) *object {
	o := &object{path: path, err: err}
	// Programs written in PHP or Lua save an empty object as [].
	if len(data) > 0 && json.Unmarshal(data, &o.fields) != nil && string(data) != "[]" {
		o.wrongType("", "an object")
	}
	if o.fields == nil {
		o.fields = map[string]json.RawMessage{}
	}
	return o
}

func (o *object) wrongType(name, want string) {
	if *o.err == nil {
		*o.err = invalid("%s must be %s", strings.Trim(o.path+"."+name, "."), want)
	}
}

// spelling returns the name as the object spells it.
func (o *object) spelling(name string) (string, bool) {
	if _, ok := o.fields[name]; ok {
		return name, true
	}
	found := ""
	for key := range o.fields {
		if len(key) == len(name) && key > found && strings.EqualFold(key, name) {
			found = key
		}
	}
	return found, found != ""
}

func (o *object) has(name string) bool {
	key, ok := o.spelling(name)
	return ok && string(o.fields[key]) != "null"
}

func (o *object) isNull(name string) bool {
	key, ok := o.spelling(name)
	return ok && string(o.fields[key]) == "null"
}

// take removes a field and returns it, or nil if it is missing or null.
func (o *object) take(name string) json.RawMessage {
	var value json.RawMessage
	for key, ok := o.spelling(name); ok; key, ok = o.spelling(name) {
		if value == nil && string(o.fields[key]) != "null" {
			value = o.fields[key]
		}
		delete(o.fields, key)
	}
	return value
}

func (o *object) object(name string) *object {
	return newObject(o.take(name), o.path+"."+name, o.err)
}

func (o *object) text(name string) string { return o.scalar(name, o.take(name), "text") }

func (o *object) scalar(name string, value json.RawMessage, want string) string {
	var text string
	switch {
	case len(value) == 0 || json.Unmarshal(value, &text) == nil:
	case value[0] == '{' || value[0] == '[':
		o.wrongType(name, want)
	default:
		text = string(value)
	}
	return text
}

// texts reads a list. Given one text instead, it splits it at separator, unless that is empty.
func (o *object) texts(name, separator string) []string {
	var texts []string
	var items []json.RawMessage
	if value := o.take(name); json.Unmarshal(value, &items) != nil {
		text := o.scalar(name, value, "a list of texts")
		if text == "" {
			return nil
		} else if separator == "" {
			return []string{text}
		}
		for item := range strings.SplitSeq(text, separator) {
			texts = append(texts, strings.TrimSpace(item))
		}
	}
	for _, item := range items {
		texts = append(texts, o.scalar(name, item, "a list of texts"))
	}
	return texts
}

// number reads a whole number, or true and false as 1 and 0. It returns nil if there is none.
func (o *object) number(name string) *int {
	text := strings.ToLower(strings.TrimSpace(o.scalar(name, o.take(name), "a number")))
	switch text {
	case "":
		return nil
	case "true":
		return new(1)
	case "false":
		return new(0)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) {
		o.wrongType(name, "a number, true or false")
		return nil
	}
	return new(int(math.Round(min(max(f, -1e9), 1e9))))
}

func (o *object) flag(name string, fallback bool) bool {
	if n := o.number(name); n != nil {
		return *n != 0
	}
	return fallback
}

// set writes a field. The values of this package always encode.
func (o *object) set(name string, value any) {
	o.take(name)
	o.fields[name] = encode(value)
}

// setDefault writes a field unless the object has it.
func (o *object) setDefault(name string, value any) {
	if !o.has(name) {
		o.set(name, value)
	}
}

// keep puts an object back into o, unless nothing remains of it.
func (o *object) keep(name string, inner *object) {
	if len(inner.fields) > 0 {
		o.set(name, inner.fields)
	}
}

// rest returns the fields that were not read, or nil.
func (o *object) rest() json.RawMessage {
	if len(o.fields) == 0 {
		return nil
	}
	return encode(o.fields)
}

func encode(value any) json.RawMessage {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return json.RawMessage("null")
	}
	return bytes.TrimSpace(buf.Bytes())
}
