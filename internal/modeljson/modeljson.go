// Package modeljson reads the JSON in a model's answer. Small models wrap it in
// fences and prose, think aloud first, use full-width punctuation and pick their
// own types. All of that is forgiven. An answer that stops early is not: mending
// it would turn half a sentence into a whole one.
package modeljson

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/kaptinlin/jsonrepair"
)

// MaxAnswer is the length, in bytes, of the longest answer that is read.
const MaxAnswer = 1 << 20

// The reasons for which an answer cannot be used. None quotes the answer.
var (
	ErrBlank   = errors.New("the answer is blank")
	ErrNoJSON  = errors.New("the answer holds no JSON of the shape asked for")
	ErrCut     = errors.New("the answer stops in the middle")
	ErrTooLong = errors.New("the answer is over 1 MiB long")
)

// List returns the objects of the list that answer holds: bare, under one of keys,
// or as loose objects that each have one of the fields in marks. An item that is no
// object comes back nil, so that it can be counted. Of several lists it takes the
// last that is not empty.
func List(answer string, keys, marks []string) ([]Object, error) {
	values, err := find(answer)
	if err != nil {
		return nil, err
	}
	var list, loose []Object
	found := false
	for _, value := range values {
		object := AsObject(value)
		switch {
		case object.Has(keys...):
			value = object.raw(keys)
		case object.Has(marks...):
			loose = append(loose, object)
			continue
		}
		var items []json.RawMessage
		if one := AsObject(value); one.Has(marks...) {
			items = append(items, value)
		} else if json.Unmarshal(value, &items) != nil {
			continue
		}
		found = true
		if len(items) > 0 {
			list = make([]Object, len(items))
			for i, item := range items {
				list[i] = AsObject(item)
			}
		}
	}
	switch {
	case list != nil:
		return list, nil
	case found || loose != nil:
		return loose, nil
	}
	return nil, ErrNoJSON
}

// find returns the objects, and the lists of objects, that stand outside any reasoning.
func find(answer string) ([]json.RawMessage, error) {
	answer = strings.TrimSpace(answer)
	switch {
	case len(answer) > MaxAnswer:
		return nil, ErrTooLong
	case answer == "":
		return nil, ErrBlank
	case strings.ContainsAny(answer[:1], "{[") && json.Valid([]byte(answer)):
		return []json.RawMessage{json.RawMessage(answer)}, nil
	}
	for _, tag := range []string{"think>", "thinking>"} {
		if end := strings.LastIndex(answer, "</"+tag); end >= 0 {
			answer = answer[end+len("</"+tag):]
		} else if strings.HasPrefix(answer, "<"+tag) {
			return nil, ErrCut
		}
	}
	var values []json.RawMessage
	for {
		start := opening(answer)
		if start < 0 {
			return values, nil
		}
		value, rest, err := balanced(answer[start:])
		if err != nil {
			return nil, err
		}
		if !json.Valid([]byte(value)) {
			// Passing over a broken value could leave an empty draft beside it to stand for the answer.
			if value, err = jsonrepair.Repair(value); err != nil || !json.Valid([]byte(value)) {
				return nil, ErrNoJSON
			}
		}
		values, answer = append(values, json.RawMessage(value)), rest
	}
}
