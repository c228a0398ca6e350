package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// A reader takes known fields out of a JSON object. What is left is its Extra.
// It keeps the first error, which names the field and never quotes a value.
type reader struct {
	fields Extra
	err    error
}

func read(data []byte) *reader {
	r := &reader{}
	if json.Unmarshal(data, &r.fields) != nil {
		r.err = errors.New("want a JSON object")
	}
	return r
}

// kind returns the first byte of a field's value, or 0 if the field is missing.
func (r *reader) kind(key string) byte {
	if raw := r.fields[key]; len(raw) > 0 {
		return raw[0]
	}
	return 0
}

// take moves a field into v. A null counts as missing.
func (r *reader) take(key string, v any) {
	raw, ok := r.fields[key]
	delete(r.fields, key)
	if !ok || bytes.Equal(raw, []byte("null")) {
		return
	}
	err := json.Unmarshal(raw, v)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("cannot be a JSON %s", mismatch.Value)
	}
	r.fail(key, err)
}

func (r *reader) fail(key string, err error) {
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("%s: %w", key, err)
	}
}

// within lets fn take fields from the object at key, and leaves the others there.
func (r *reader) within(key string, fn func(*reader)) {
	raw, ok := r.fields[key]
	if !ok {
		return
	}
	delete(r.fields, key)
	inner := read(raw)
	fn(inner)
	r.fail(key, inner.err)
	if len(inner.fields) > 0 {
		rest, err := json.Marshal(inner.fields)
		r.fields[key] = rest
		r.fail(key, err)
	}
}

func (r *reader) rest() Extra {
	if len(r.fields) == 0 {
		return nil
	}
	return r.fields
}

// An object is a JSON object being written. Known fields overwrite extra ones.
type object map[string]any

func write(extra Extra) object {
	o := make(object, len(extra)+4)
	for key, raw := range extra {
		o[key] = raw
	}
	return o
}

// within returns the object at key, which starts with the extra fields that were kept for it.
func (o object) within(key string) object {
	raw, _ := o[key].(json.RawMessage)
	inner := write(read(raw).fields)
	o[key] = inner
	return inner
}

// set writes a field unless its value is zero.
func set[T comparable](o object, key string, v T) {
	var zero T
	if v != zero {
		o[key] = v
	}
}
